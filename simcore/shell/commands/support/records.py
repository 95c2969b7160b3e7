"""Input read one record at a time, by a command that can pause anywhere in its program."""

from typing import Final

from msgspec import Struct

from simcore.shell.bash.errors import Suspend
from simcore.shell.command import Wait
from simcore.shell.commands.support.reading import afford
from simcore.shell.kernel import Process

_CHUNK: Final = 32768


class Records(Struct):
    fd: int
    data: bytes = b""
    at: int = 0
    ended: bool = False
    terminator: bytes = b""
    """What ended the last record: nothing, if the input ended first."""

    def fill(self, proc: Process) -> None:
        """Read more, or set `ended`. Raises `Suspend` or `FsError`."""
        unread = self.data[self.at :]
        chunk = proc.read(self.fd, max(_CHUNK, len(unread)))
        if chunk is None:
            raise Suspend(Wait(read=(self.fd,)))
        afford(proc, len(unread) // 16, len(unread))
        self.data, self.at, self.ended = unread + chunk, 0, not chunk

    def is_at_end(self, proc: Process) -> bool:
        if self.at == len(self.data) and not self.ended:
            self.fill(proc)
        return self.at == len(self.data)

    def take(self, start: int, end: int) -> bytes:
        """The record whose terminator lies between these offsets."""
        record, self.terminator, self.at = self.data[self.at : start], self.data[start:end], end
        return record

    def next(self, proc: Process, terminator: bytes) -> bytes | None:
        while (start := self.data.find(terminator, self.at)) < 0:
            if self.ended:
                return None if self.is_at_end(proc) else self.take(len(self.data), len(self.data))
            self.fill(proc)
        record, self.at = self.data[self.at : start], start + len(terminator)
        self.terminator = terminator
        return record

    def close(self, proc: Process) -> None:
        """The next command to read the same file goes on after the last record taken."""
        if (file := proc.open_file(self.fd)) and not file.handle.device:
            file.handle.position -= len(self.data) - self.at
        self.data, self.at = b"", 0
        if self.fd:
            proc.close(self.fd)
