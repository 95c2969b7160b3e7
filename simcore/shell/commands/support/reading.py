"""Reading a command's input files, whole or as they arrive."""

from collections.abc import Iterator
from typing import ClassVar, Final

from msgspec import field

from simcore.blobs import PIECE_BYTES
from simcore.shell.command import AGAIN, Progress, Task, Wait
from simcore.shell.commands.support.words import HUGE, complain
from simcore.shell.fs import Extents, FsError, Handle, Inode
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_GATHERED, OverLimit
from simcore.shell.kernel.streams import NULL
from simcore.shell.text import decode

_CHUNK: Final = 32768
_LIST_LINES: Final = 50_000
_LIST_BYTES: Final = 4 << 20


def split_lines(data: bytes, end: bytes = b"\n") -> list[bytes]:
    """Lines without their ends; the last need not have one."""
    lines = data.split(end)
    return lines if lines[-1] else lines[:-1]


def lines_of(proc: Process, data: bytes, cost: int = 1, end: str = "\n") -> list[str]:
    """Decoded lines, after charging `cost` for each."""
    proc.charge(data.count(end.encode()) * cost + (0 if data.isascii() else len(data) // 8))
    lines = decode(data).split(end)
    return lines if lines[-1] else lines[:-1]


def items_of(proc: Process, data: bytes, end: str = "\n") -> list[str]:
    """The lines of a list of names, URLs or patterns, each of which is work for the command."""
    if len(data) > _LIST_BYTES or data.count(end.encode()) > _LIST_LINES:
        raise OverLimit(f"a list of more than {_LIST_LINES:,} lines or {_LIST_BYTES >> 20} MB")
    return lines_of(proc, data, 10, end)


def afford(proc: Process, size: int, held: int = 0) -> None:
    """Call this before building `size` bytes in memory, or adding them to make `held` in all."""
    if max(size, held) > MAX_GATHERED:
        raise OverLimit(f"more than {MAX_GATHERED >> 20} MB of data at once")
    proc.charge(size // 64)


def rest_of_file(proc: Process, fd: int, most: int = HUGE) -> Extents | None:
    """Read on in a regular file without loading it. None if `fd` is anything else."""
    file = proc.open_file(fd)
    if not file or file.handle.device or file.handle.generated is not None:
        return None
    inode = proc.kernel.fs.inode(file.handle.inode)
    if not (inode.is_file and file.handle.readable):
        return None
    content = proc.kernel.fs.extents(inode, file.handle.position, most)
    proc.charge(2 * len(content.parts) + min(content.stored_size, 2 * PIECE_BYTES) // 64)
    file.handle.position += content.size
    return content


def content_of(proc: Process, path: str) -> Extents:
    """As `proc.read_all`, but a large file is not loaded. Pay for what you read of it."""
    inode = None if path == "-" else proc.files.find(path)
    if inode and (inode.sparse or inode.length > PIECE_BYTES):
        return proc.files.extents(path)
    if path == "-" and (content := rest_of_file(proc, 0)):
        proc.charge(content.stored_size // 64)
        return content
    return Extents([proc.read_all(path)])


def _is_at_end(handle: Handle, inode: Inode) -> bool:
    return handle.append or handle.position >= inode.size


def write_extents(proc: Process, content: Extents, fd: int = 1) -> None:
    """Holes stay holes at the end of a regular file, and are written as zeros anywhere else."""
    file = proc.open_file(fd)
    inode = file and proc.kernel.fs.find(file.handle.inode)
    for part in content.parts:
        if not isinstance(part, int):
            proc.write(bytes(part), fd)
        elif file and inode and inode.is_file and _is_at_end(file.handle, inode):
            handle, appends = file.handle, file.handle.append
            handle.position = (inode.size if appends else handle.position) + part - 1
            handle.append = False
            try:
                proc.write(b"\0", fd)
            finally:
                handle.append = appends
        elif proc.fds.get(fd) != NULL:
            afford(proc, 0, part)
            proc.write(bytes(part), fd)


class Inputs:
    """Iterating gives each file's name and content, and reports those that cannot be read."""

    def __init__(self, proc: Process, paths: list[str]) -> None:
        self._proc = proc
        self._paths = paths or ["-"]
        self.status = 0

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        total = 0
        for index, path in enumerate(self._paths):
            try:
                is_spent = path == "-" and "-" in self._paths[:index]
                data = b"" if is_spent else self._proc.read_all(path)
            except FsError as error:
                complain(self._proc, path, error)
                self.status = 1
                continue
            total += len(data)
            if total > MAX_GATHERED:
                raise OverLimit(f"more than {MAX_GATHERED >> 20} MB of input")
            yield path, data


class Reader(Task, kw_only=True):
    """Hands each of `paths` in turn to `take`, a piece at a time, so that pipelines flow."""

    whole_lines: ClassVar[bool] = True
    """Each piece ends with a newline, unless it is the end of a file that does not."""

    paths: list[str]
    line_end: bytes = b"\n"
    index: int = 0
    fd: int = -1
    partial: bytearray = field(default_factory=bytearray)
    status: int = 0

    @property
    def path(self) -> str:
        return self.paths[self.index] if self.paths else "-"

    def begin(self, proc: Process) -> bool:
        """The next file is open. Return False to pass over it."""
        return True

    def take(self, proc: Process, data: bytes) -> bool:
        """Return False to leave the rest of this file unread."""
        raise NotImplementedError

    def end(self, proc: Process) -> None:
        """The file is done with."""

    def finish(self, proc: Process) -> Progress:
        return self.status

    def failed(self, proc: Process, error: FsError) -> None:
        complain(proc, self.path, error)
        self.status = 1

    def step(self, proc: Process) -> Progress:
        while self.index < (len(self.paths) or 1):
            try:
                is_new = self.fd < 0
                if is_new:
                    self.fd = 0 if self.path == "-" else proc.open(self.path)
            except FsError as error:
                self.failed(proc, error)
                self.index += 1
                continue
            if is_new and not self.begin(proc):
                self._close(proc)
            elif pause := self._advance(proc):
                return pause
        return self.finish(proc)

    def _advance(self, proc: Process) -> Progress | None:
        try:
            data = proc.read(self.fd, _CHUNK)
        except FsError as error:
            self.failed(proc, error)
            self._close(proc)
            return None
        if data is None:
            return Wait(read=(self.fd,))
        piece = self._complete_lines(data) if self.whole_lines else data
        wants_more = not piece or self.take(proc, piece)
        if not (data and wants_more):
            self.end(proc)
            self._close(proc)
        return AGAIN if proc.kernel.step_fuel > 500 or proc.kernel.preempted else None

    def _complete_lines(self, data: bytes) -> bytes:
        end = data.rfind(self.line_end) + 1
        if data and not end:
            self.partial += data
            if len(self.partial) > MAX_GATHERED:
                raise OverLimit(f"a line of more than {MAX_GATHERED >> 20} MB")
            return b""
        piece, self.partial = bytes(self.partial) + data[:end], bytearray(data[end:])
        return piece

    def _close(self, proc: Process) -> None:
        if self.fd:
            proc.close(self.fd)
        self.index, self.fd, self.partial = self.index + 1, -1, bytearray()
