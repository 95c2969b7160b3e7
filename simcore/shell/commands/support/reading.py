"""Reading a command's input files, whole or as they arrive."""

from collections.abc import Iterator
from typing import ClassVar, Final

from msgspec import field

from simcore.shell.command import AGAIN, Progress, Task, Wait
from simcore.shell.commands.support.words import complain
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_GATHERED, OverLimit
from simcore.shell.text import decode

_CHUNK: Final = 32768


def split_lines(data: bytes, end: bytes = b"\n") -> list[bytes]:
    """Lines without their ends; the last need not have one."""
    lines = data.split(end)
    return lines if lines[-1] else lines[:-1]


def lines_of(proc: Process, data: bytes, cost: int = 1, end: str = "\n") -> list[str]:
    """Decoded lines, after charging `cost` for each."""
    proc.charge(data.count(end.encode()) * cost + (0 if data.isascii() else len(data) // 8))
    lines = decode(data).split(end)
    return lines if lines[-1] else lines[:-1]


def afford(proc: Process, size: int) -> None:
    """Call this before building `size` bytes of output in memory."""
    if size > MAX_GATHERED:
        raise OverLimit(f"more than {MAX_GATHERED >> 20} MB of output at once")
    proc.charge(size // 64)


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
        end = data.rfind(b"\n") + 1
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
