"""Content that is too large to hold, kept in files without a name and moved a slice at a time."""

from typing import Final, Self

from msgspec import Struct

from simcore.blobs import PIECE_BYTES
from simcore.shell.command import AGAIN, Again, Outcome, Progress, Task, Wait
from simcore.shell.commands.support.reading import rest_of_file, write_extents
from simcore.shell.fs import Errno, Extents, FsError, Inode
from simcore.shell.fs.extents import Part
from simcore.shell.kernel import Process

SLICE: Final = 10_000
"""The fuel after which a command that works through large content lets others have a turn."""


def is_slice_over(proc: Process) -> bool:
    return proc.kernel.step_fuel > SLICE or proc.kernel.preempted


def spool(proc: Process, content: Extents | None = None) -> int:
    """The descriptor of a new file that goes when it is closed. Writing adds to its end."""
    fs = proc.kernel.fs
    fd = proc.adopt(proc.kernel.streams.add_file(fs.temporary(), ""))
    if content:
        proc.charge(3 * len(content.parts))
        fs.replace(_inode(proc, fd), content)
    return fd


def _inode(proc: Process, fd: int) -> Inode:
    file = proc.open_file(fd)
    assert file
    return proc.kernel.fs.inode(file.handle.inode)


def spooled_size(proc: Process, fd: int) -> int:
    return _inode(proc, fd).size


def spooled(
    proc: Process, fd: int, start: int = 0, size: int | None = None, *, is_charged: bool = True
) -> Extents:
    """Part of a spool. A given `size` counts as work on a large file."""
    inode, kernel = _inode(proc, fd), proc.kernel
    fuel = kernel.step_fuel
    content = kernel.fs.extents(inode, start, inode.size if size is None else size)
    if size is not None:
        kernel.fs.note_bulk(inode.size, content.size)
    if is_charged:
        proc.charge(2 * len(content.parts))
    else:
        kernel.step_fuel = fuel
    return content


def extend(proc: Process, fd: int, content: Extents) -> None:
    """Add to a spool. Whole pieces are shared, and not copied."""
    loose = sum(len(part) for part in content.parts if isinstance(part, bytes))
    proc.charge(3 * len(content.parts) + loose // 64)
    inode = _inode(proc, fd)
    proc.kernel.fs.extend(inode, content)
    proc.kernel.fs.note_bulk(inode.size, loose)


def next_part(proc: Process, fd: int, start: int) -> Part:
    """A whole hole, or a piece's worth of bytes. Nothing at the end."""
    content = spooled(proc, fd, start, PIECE_BYTES)
    if not _inode(proc, fd).sparse:
        return bytes(content)
    if content.stored_size:
        return bytes(content.cut(0, content.size - _final_hole(content)))
    return spooled(proc, fd, start).parts[0] if content.size else b""


def _final_hole(content: Extents) -> int:
    return last if isinstance(last := content.parts[-1], int) else 0


class Intake(Struct):
    """Brings all of an input into the spool `fd`. A regular file is there at once."""

    fd: int
    source: int = -1

    @classmethod
    def of(cls, proc: Process, path: str) -> Self:
        """The path - is standard input. Raises `FsError`."""
        source = 0 if path == "-" else proc.open(path)
        if source and proc.files.stat(path).is_dir:
            proc.close(source)
            raise FsError(Errno.EISDIR)
        if (content := rest_of_file(proc, source)) is None:
            # Releases up to 0.2.0 may have stored a command while it gathered its input.
            begun = bytes(proc.gathered.pop(proc.fds.get(source, -1), b""))
            return cls(spool(proc, Extents([begun])), source)
        if source:
            proc.close(source)
        return cls(spool(proc, content))

    def advance(self, proc: Process) -> Wait | Again | None:
        """None once all is there."""
        while self.source >= 0:
            if is_slice_over(proc):
                return AGAIN
            if (data := proc.read(self.source)) is None:
                return Wait(read=(self.source,))
            proc.write(data, self.fd)
            if not data:
                if self.source:
                    proc.close(self.source)
                self.source = -1
        return None


class Pour(Task, tag="pour"):
    """Writes a spool to standard output, and ends with `status`."""

    fd: int
    status: int = 0
    at: int = 0

    def step(self, proc: Process) -> Progress:
        while part := next_part(proc, self.fd, self.at):
            self.at += write_part(proc, part)
            if is_slice_over(proc):
                return AGAIN
        return self.status


def write_part(proc: Process, part: Part) -> int:
    """Gives how much was written: only a file can take a long hole at once."""
    if isinstance(part, int) and not proc.open_file(1):
        part = min(part, PIECE_BYTES)
    content = Extents([part])
    write_extents(proc, content)
    return content.size


class Outbox:
    """Standard output for a command that finishes at once, however much it has to write."""

    def __init__(self, proc: Process) -> None:
        self._proc = proc
        self._waiting: list[Part] = []

    def add(self, content: Extents) -> None:
        if self._waiting or content.size > PIECE_BYTES:
            self._waiting += content.parts
        else:
            write_extents(self._proc, content)

    def close(self, status: int) -> Outcome:
        return Pour(spool(self._proc, Extents(self._waiting)), status) if self._waiting else status
