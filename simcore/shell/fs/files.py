"""The system calls on paths."""

from typing import Literal

from simcore.shell.fs.errors import Errno, FsError
from simcore.shell.fs.extents import Extents
from simcore.shell.fs.hosts import generate
from simcore.shell.fs.model import EXECUTE, MOUNT, READ, STICKY, WRITE, Handle, Inode, Kind
from simcore.shell.fs.paths import MAX_PATH, Walker
from simcore.shell.fs.store import MAX_WHOLE_BYTES, binary_content
from simcore.units import Millis

OpenMode = Literal["r", "w", "a", "x", "r+"]


def _check_storable(name: str) -> None:
    try:
        name.encode()
    except UnicodeEncodeError:
        raise FsError(Errno.EILSEQ) from None
    if "\0" in name:
        raise FsError(Errno.EINVAL)


def _refuse_fifo(inode: Inode) -> None:
    """Only the kernel can open one."""
    if inode.kind is Kind.FIFO:
        raise FsError(Errno.ENOTSUP)


class Files(Walker):
    """`Files(fs, user, host, cwd, umask)` is cheap to make; `Files(fs)` acts as root."""

    __slots__ = ()

    def listdir(self, path: str) -> list[str]:
        """Sorted names, without . and .."""
        inode = self.stat(path)
        if not inode.is_dir:
            raise FsError(Errno.ENOTDIR)
        self._require(inode, READ)
        self.fs.spend(len(inode.entries) // 4)
        if inode.source == "commands":
            return sorted({*inode.entries, *self.commands})
        if inode.source == "logs":
            return sorted({*inode.entries, *self.fs.local_logs(self.host)})
        return sorted(inode.entries)

    def enter(self, path: str) -> None:
        """Fail unless `path` can be a working directory."""
        inode = self.stat(path)
        if not inode.is_dir:
            raise FsError(Errno.ENOTDIR)
        self._require(inode, EXECUTE)

    def open(self, path: str, mode: OpenMode = "r") -> Handle:
        """Modes are those of < (r), > (w), >> (a), > under noclobber (x) and <> (r+)."""
        readable, writable = mode in ("r", "r+"), mode != "r"
        inode = self._for_writing(path, exclusive=mode == "x") if writable else self.stat(path)
        if readable:
            self._require(inode, READ)
        _refuse_fifo(inode)
        handle = Handle(inode.number, readable, writable, append=mode == "a")
        if inode.kind is Kind.DEVICE:
            handle.device = inode.source
        elif inode.is_file and inode.source:
            facts = self.fs.hosts.facts(self.host)
            handle.generated = generate(inode.source, self.host, facts).encode()
        elif inode.number < 0:
            handle.generated = bytes(inode.tail)
        else:
            if mode == "w":
                self.fs.replace(inode, b"")
            inode.opens += 1
            self.fs.keep(inode)
        return handle

    def extents(self, path: str) -> Extents:
        """The whole content, however large. A device gives nothing: open it instead."""
        inode = self.stat(path)
        self._require(inode, READ)
        if inode.is_dir:
            raise FsError(Errno.EISDIR)
        _refuse_fifo(inode)
        self.fs.spend(min(inode.length, MAX_WHOLE_BYTES) // 500)
        if inode.is_file and inode.source:
            return Extents([self.fs.read(self.open(path), MAX_WHOLE_BYTES)])
        return self.fs.extents(inode)

    def read(self, path: str) -> bytes:
        """The whole content, or EFBIG if that is too much to hold."""
        content = self.extents(path)
        if content.size > MAX_WHOLE_BYTES:
            raise FsError(Errno.EFBIG)
        return bytes(content)

    def write(self, path: str, data: bytes | Extents, *, mode: int | None = None) -> Inode:
        """Create or replace a file. A failure leaves the old content."""
        inode = self._for_writing(path)
        if inode.is_file:
            self.fs.replace(inode, data)
            if mode is not None:
                inode.mode = mode
        return inode

    def append(self, path: str, data: bytes) -> None:
        handle = self.open(path, "a")
        try:
            self.fs.write(handle, data)
        finally:
            self.fs.close(handle)

    def install(self, path: str, program: str, mode: int = 0o755) -> Inode:
        """Make a binary that runs a registered command. Writing to it makes it a plain file."""
        inode = self.write(path, binary_content(program), mode=mode)
        inode.program = program
        return inode

    def copy(self, source: str, path: str) -> Inode:
        """Copy one file's content, with its holes and the program that it names."""
        original, data = self.stat(source), self.extents(source)
        program = original.program
        inode = self._for_writing(path, mode=original.mode & 0o777)
        if inode.is_file:
            self.fs.replace(inode, data)
            inode.program = program
        return inode

    def _for_writing(self, path: str, *, exclusive: bool = False, mode: int = 0o666) -> Inode:
        trail, names, inode = self._walk(path, True)
        if path[-1] == "/" or (inode and inode.is_dir):
            raise FsError(Errno.EISDIR)
        if inode is None:
            return self._create(trail[-1], names[-1], Kind.FILE, mode & ~self.umask)
        if exclusive and inode.is_file:
            raise FsError(Errno.EEXIST)
        if inode.is_file and (inode.source or inode.number < 0):
            raise FsError(Errno.EACCES)
        self._require(inode, WRITE)
        _refuse_fifo(inode)
        return inode

    def _create(self, directory: Inode, name: str, kind: Kind, mode: int) -> Inode:
        self._require(directory, WRITE | EXECUTE)
        _check_storable(name)
        if directory.source.startswith(MOUNT):  # The folder that it showed has been removed.
            raise FsError(Errno.ENOENT)
        inode = self.fs.allocate(kind, mode, self._user_at(directory), directory.area)
        self._attach(directory, name, inode)
        return inode

    def _attach(self, directory: Inode, name: str, inode: Inode) -> None:
        directory.entries[name] = inode.number
        self.fs.modified(directory)

    def _vacancy(self, path: str) -> tuple[Inode, str]:
        trail, names, inode = self._walk(path.rstrip("/") or path, False)
        if inode:
            raise FsError(Errno.EEXIST)
        return trail[-1], names[-1]

    def mkdir(self, path: str, mode: int = 0o777) -> Inode:
        return self._create(*self._vacancy(path), Kind.DIRECTORY, mode & ~self.umask)

    def mkfifo(self, path: str, mode: int) -> Inode:
        return self._create(*self._vacancy(path), Kind.FIFO, mode)

    def makedirs(self, path: str) -> None:
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            prefix = "/".join(parts[:depth]) or "/"
            inode = self.find(prefix)
            if inode is None or (depth == len(parts) and not inode.is_dir):
                self.mkdir(prefix)

    def symlink(self, target: str, path: str) -> None:
        _check_storable(target)
        if not target or len(target) >= MAX_PATH:
            raise FsError(Errno.ENAMETOOLONG if target else Errno.ENOENT)
        self._create(*self._vacancy(path), Kind.SYMLINK, 0o777).target = target

    def link(self, existing: str, path: str) -> None:
        inode = self.stat(existing, follow=False)
        directory, name = self._vacancy(path)
        self._require(directory, WRITE | EXECUTE)
        _check_storable(name)
        if inode.area != directory.area or inode.number < 0:
            raise FsError(Errno.EXDEV)
        if inode.is_dir or inode.links >= 1000 or not self._owns(inode):
            raise FsError(Errno.EPERM)
        inode.links += 1
        self.fs.set_times(inode)
        self._attach(directory, name, inode)

    def _removable(self, path: str) -> tuple[Inode, str, Inode]:
        trail, names, inode = self._walk(path.rstrip("/") or path, False)
        if inode is None:
            raise FsError(Errno.ENOENT)
        if path[-1] == "/" and not inode.is_dir:
            raise FsError(Errno.ENOTDIR)
        if not names or path.rstrip("/").rpartition("/")[2] in (".", ".."):
            raise FsError(Errno.EINVAL if names else Errno.EBUSY)
        directory = trail[-1]
        self._require(directory, WRITE | EXECUTE)
        if directory.mode & STICKY and not (self._owns(inode) or self._owns(directory)):
            raise FsError(Errno.EPERM)
        if directory.entries.get(names[-1]) != inode.number:
            raise FsError(Errno.EBUSY)
        return directory, names[-1], inode

    def _detach(self, directory: Inode, name: str, inode: Inode) -> None:
        del directory.entries[name]
        self.fs.modified(directory)
        inode.links -= 1
        self.fs.release(inode)

    def unlink(self, path: str) -> None:
        directory, name, inode = self._removable(path)
        if inode.is_dir:
            raise FsError(Errno.EISDIR)
        self._detach(directory, name, inode)

    def rmdir(self, path: str) -> None:
        directory, name, inode = self._removable(path)
        if not inode.is_dir:
            raise FsError(Errno.ENOTDIR)
        if inode.entries:
            raise FsError(Errno.ENOTEMPTY)
        self._detach(directory, name, inode)

    def rename(self, old: str, new: str) -> None:
        """As on Linux, this fails with EXDEV between home, scratch and /tmp."""
        directory, name, inode = self._removable(old)
        trail, names, replaced = self._walk(new, False)
        if replaced is inode:
            return
        if trail[-1].area != directory.area:
            raise FsError(Errno.EXDEV)
        self._require(trail[-1], WRITE | EXECUTE)
        if any(ancestor is inode for ancestor in trail):
            raise FsError(Errno.EINVAL)
        if new[-1] == "/" and not inode.is_dir:
            raise FsError(Errno.ENOTDIR)
        if replaced:
            (self.rmdir if inode.is_dir else self.unlink)(new)
        _check_storable(names[-1])
        del directory.entries[name]
        self.fs.modified(directory)
        self._attach(trail[-1], names[-1], inode)
        self.fs.set_times(inode)

    def _owns(self, inode: Inode) -> bool:
        return self._user_at(inode) in ("root", inode.owner)

    def _owned(self, path: str, follow: bool = True) -> Inode:
        inode = self.stat(path, follow)
        if not self._owns(inode):
            raise FsError(Errno.EPERM)
        self.fs.set_times(inode)
        return inode

    def chmod(self, path: str, mode: int) -> None:
        self._owned(path).mode = mode & 0o7777

    def chown(self, path: str, owner: str) -> None:
        if self.user not in ("root", owner):
            raise FsError(Errno.EPERM)
        self._owned(path).owner = owner

    def set_mtime(self, path: str, mtime: Millis, follow: bool = True) -> None:
        inode = self._owned(path, follow)
        self.fs.set_times(inode, mtime)
        inode.dated = True

    def _covered(self, path: str) -> Inode | None:
        """The folder at `path` itself, whatever is mounted on it."""
        trail, names, _ = self._walk(path, True)
        number = trail[-1].entries.get(names[-1]) if names else None
        return None if number is None else self.fs.inode(number)

    def mount(self, path: str, folder: Inode, user: str) -> None:
        """Show `folder` at `path`, with the rights of `user`."""
        point = self.stat(path)
        point.source, self.fs.mounted_as = f"{MOUNT}{folder.number}", user
        self.fs.modified(point)

    def is_mount_point(self, path: str) -> bool:
        point = self._covered(path)
        return point is not None and point.source.startswith(MOUNT)

    def unmount(self, path: str) -> None:
        point = self._covered(path)
        assert point
        point.source = ""
        self.fs.modified(point)
