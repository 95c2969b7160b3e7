"""A guest's calls on files and descriptors, as one process of the lab makes them.

Each is made twice: on a copy of the lab while the guest runs ahead, and then, unless it changes
nothing, on the lab itself when its time has come.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from simcore.sandbox.launches import Locking
from simcore.shell.fs import Errno, FsError, Handle, Inode, Kind
from simcore.shell.fs.extents import Extents
from simcore.shell.fs.files import OpenMode
from simcore.shell.kernel import Process, locks
from simcore.shell.kernel.process import Blocked
from simcore.shell.kernel.streams import NULL, FileLock, OpenFile

LOOKUPS: Final = frozenset({"open", "stat", "list", "readlink", "lock", "rival_lock"})
"""Their answers depend on what other processes have done by then."""
CHANGE_NOTHING: Final = frozenset(
    {"stat", "stat_open", "list", "readlink", "load", "identity", "permissions", "group_of"}
    | {"access_of", "rival_lock"}
)

_KINDS: Final = {
    Kind.FILE: "file", Kind.DIRECTORY: "folder", Kind.SYMLINK: "link", Kind.DEVICE: "device",
    Kind.FIFO: "device",
}  # fmt: skip
_ALL_OR_NOTHING: Final = b"\0" + b"\xff" * 255
_LAST_DATE: Final = 1 << 43
_MOST_LOADED: Final = 32 << 20


def kind_of(proc: Process, fd: int) -> str:
    if file := proc.open_file(fd):
        return "device" if file.handle.device else "file"
    return "terminal" if proc.isatty(fd) else "device" if proc.fds[fd] == NULL else "pipe"


def _describe(inode: Inode) -> list[str | int]:
    return [_KINDS[inode.kind], abs(inode.number), inode.links, inode.size, max(inode.mtime, 0)]


class FileCalls:
    """Its methods raise `FsError`, and `read` raises `Blocked` if nothing has come yet."""

    def __init__(self, proc: Process) -> None:
        self._proc, self._files = proc, proc.files

    def _file(self, fd: int) -> OpenFile:
        if file := self._proc.open_file(fd):
            return file
        raise FsError(Errno.EINVAL)

    def _handle(self, fd: int) -> Handle:
        return self._file(fd).handle

    @contextmanager
    def _at(self, fd: int, position: int | None) -> Iterator[None]:
        if position is None:
            yield
            return
        handle = self._handle(fd)
        before, handle.position = handle.position, max(position, 0)
        try:
            yield
        finally:
            handle.position = before

    def open(self, fd: int, path: str, wishes: list[str]) -> str:
        proc, inode = self._proc, self._files.find(path)
        is_job_script = proc.spool and path == proc.spool[0]  # which is in no file system
        if inode is None and "create" not in wishes and not is_job_script:
            self._files.stat(path)
        if inode and inode.is_dir and ("folder" in wishes or "write" not in wishes):
            return "folder"
        if inode and "folder" in wishes:
            raise FsError(Errno.ENOTDIR)
        mode: OpenMode = "r+" if "write" in wishes or not (inode or is_job_script) else "r"
        if "exclusive" in wishes or "truncate" in wishes or "append" in wishes:
            mode = "x" if "exclusive" in wishes else "w" if "truncate" in wishes else "a"
        stream = proc.kernel.open(self._files, path, mode, proc)
        proc.close(fd)
        proc.fds[fd] = stream
        if (file := proc.open_file(fd)) and file.holders == 1:
            file.handle.readable = "read" in wishes or "write" not in wishes
            file.handle.append = "append" in wishes
        return kind_of(proc, fd)

    def close(self, fd: int) -> None:
        self._proc.close(fd)

    def renumber(self, fd: int, new: int) -> None:
        if fd != new and fd in self._proc.fds:
            self._proc.close(new)
            self._proc.fds[new] = self._proc.fds.pop(fd)

    def duplicate(self, fd: int, new: int) -> None:
        if fd != new and fd in self._proc.fds:
            self._proc.kernel.streams.hold(stream := self._proc.fds[fd])
            self._proc.close(new)
            self._proc.fds[new] = stream

    def load(self, path: str) -> bytes | None:
        """A whole file, for the compiler. None for a folder."""
        inode = self._files.stat(path)
        if inode.size > _MOST_LOADED:
            raise FsError(Errno.EFBIG)
        return None if inode.is_dir else self._files.read(path) if inode.is_file else b""

    def save(self, path: str, data: bytes, is_program: bool) -> str:
        """What went wrong, if anything did."""
        try:
            mode = (0o777 if is_program else 0o666) & ~self._proc.umask
            self._files.write(path, data, mode=mode)
        except FsError as error:
            return str(error)
        return ""

    def set_append(self, fd: int, appends: bool) -> None:
        self._handle(fd).append = appends

    def read(self, fd: int, size: int, position: int | None) -> bytes:
        with self._at(fd, position):
            data = self._proc.read(fd, size)
        if data is None:
            raise Blocked(fd)
        return data

    def write(self, fd: int, data: bytes, position: int | None) -> None:
        with self._at(fd, position):
            self._proc.write(data, fd)

    def merge(self, fd: int, position: int, old: bytes, new: bytes) -> None:
        """Write only the bytes that differ from `old`, since others may have written the rest."""
        current = self.read(fd, len(old), position)
        size = len(current)
        was, now = int.from_bytes(old[:size]), int.from_bytes(new[:size])
        changed = int.from_bytes((was ^ now).to_bytes(size).translate(_ALL_OR_NOTHING))
        self.write(
            fd, (int.from_bytes(current) & ~changed | now & changed).to_bytes(size), position
        )

    def access_of(self, fd: int) -> list[bool]:
        handle = self._handle(fd)
        return [handle.readable, handle.writable]

    def _wish(self, how: int, span: list[int]) -> FileLock:
        """Without a `span` of bytes it is a lock of `flock`."""
        start, size = span or (0, 0)
        end = min(start + size, locks.WHOLE_FILE) if size else locks.WHOLE_FILE
        return FileLock(self._proc.pid if span else 0, how == Locking.EXCLUSIVE, start, end)

    def lock(self, fd: int, how: int, span: list[int]) -> bool:
        file, wish = self._file(fd), self._wish(how, span)
        if how == Locking.FREE:
            locks.release(self._proc, file, wish)
            return True
        if span and not (file.handle.writable if wish.is_exclusive else file.handle.readable):
            raise FsError(Errno.EBADF)
        return locks.take(self._proc, file, wish)

    def rival_lock(self, fd: int, how: int, span: list[int]) -> list[int]:
        """Its kind, start, size and owner."""
        if not (held := locks.rival(self._proc, self._file(fd), self._wish(how, span))):
            return [Locking.FREE, *span, 0]
        size = held.end - held.start if held.end < locks.WHOLE_FILE else 0
        return [int(held.is_exclusive), held.start, size, held.owner]

    def seek(self, fd: int, offset: int, whence: int) -> int:
        if kind_of(self._proc, fd) != "file":
            return 0
        handle = self._handle(fd)
        start = int(self.stat_open(fd)[3]) if whence == 2 else handle.position if whence else 0
        if not 0 <= start + offset < 1 << 50:
            raise FsError(Errno.EINVAL)
        handle.position = start + offset
        return handle.position

    def truncate(self, fd: int, size: int) -> None:
        handle, fs = self._handle(fd), self._files.fs
        if size < 0 or not handle.writable or handle.device:
            raise FsError(Errno.EINVAL)
        inode = fs.inode(handle.inode)
        kept = fs.extents(inode, 0, size)
        fs.replace(inode, Extents([*kept.parts, size - kept.size]))

    def stat(self, path: str, follow: bool) -> list[str | int]:
        return _describe(self._files.stat(path, follow))

    def stat_open(self, fd: int) -> list[str | int]:
        handle = self._handle(fd)
        if handle.generated is not None:
            return ["file", abs(handle.inode), 1, len(handle.generated), self._proc.now]
        return _describe(self._files.fs.inode(handle.inode))

    def set_mtime(self, path: str, time: int | None) -> None:
        self._files.set_mtime(path, self._proc.now if time is None else min(time, _LAST_DATE))

    def mkdir(self, path: str) -> None:
        self._files.mkdir(path)

    def rmdir(self, path: str) -> None:
        self._files.rmdir(path)

    def unlink(self, path: str) -> None:
        self._files.unlink(path)

    def rename(self, old: str, new: str) -> None:
        self._files.rename(old, new)

    def link(self, existing: str, path: str) -> None:
        self._files.link(existing, path)

    def symlink(self, target: str, path: str) -> None:
        self._files.symlink(target, path)

    def readlink(self, path: str) -> str:
        inode = self._files.stat(path, follow=False)
        if not inode.is_link:
            raise FsError(Errno.EINVAL)
        return inode.target

    def list(self, path: str) -> "Listing":
        names = self._files.listdir(path)
        return [[name, *self.stat(f"{path}/{name}", False)[:2]] for name in names]


Listing = list[list[str | int]]
