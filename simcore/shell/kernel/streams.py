"""Open files, pipes and the terminal: what descriptors refer to."""

from collections.abc import Callable
from typing import Final, TypeAlias

from msgspec import Struct

from simcore.shell.fs import FileSystem, Handle
from simcore.shell.fs.files import OpenMode

PIPE_CAPACITY: Final = 65536

# These always exist and are never closed.
NULL: Final = 0
TERMINAL_IN: Final = 1
TERMINAL_OUT: Final = 2
TERMINAL_ERROR: Final = 3


class FileLock(Struct, array_like=True):
    """On the bytes from `start` up to `end`. `owner` is a pid, or 0 for a lock of `flock`."""

    owner: int
    is_exclusive: bool
    start: int
    end: int


class OpenFile(Struct, tag="file", array_like=True):
    handle: Handle
    path: str
    holders: int = 1
    locks: tuple[FileLock, ...] = ()


class PipeOutlet(Struct, tag="outlet", array_like=True):
    """The end that is read. Its inlet has the next number, and it has ended once that is gone."""

    data: bytearray
    holders: int = 1

    @property
    def holds_up_writer(self) -> bool:
        return len(self.data) >= PIPE_CAPACITY or not self.holders


class PipeInlet(Struct, tag="inlet", array_like=True):
    holders: int = 1


class BothEnds(Struct, tag="both_ends", array_like=True):
    """A named pipe that is open for reading and for writing. It holds both of its ends."""

    outlet: int
    holders: int = 1


Stream: TypeAlias = OpenFile | PipeOutlet | PipeInlet | BothEnds


class StreamTable(Struct):
    entries: dict[int, Stream] = {}
    next_number: int = TERMINAL_ERROR + 1
    fifos: dict[int, int] = {}
    """By its inode, the outlet of each named pipe that is in use."""


def take(buffer: bytearray, limit: int, delimiter: bytes) -> bytes:
    """Remove and return up to `limit` bytes, stopping after the delimiter if there is one."""
    end = (delimiter and buffer.find(delimiter, 0, limit) + 1) or limit
    data = bytes(buffer[:end])
    del buffer[:end]
    return data


class Streams:
    """Streams by number. Whoever opens or holds one releases it once."""

    def __init__(self, table: StreamTable, fs: FileSystem, wake: Callable[[int], None]) -> None:
        self.entries = table.entries
        self._table = table
        self._fs = fs
        self._wake = wake

    def _add(self, stream: Stream, numbers: int = 1) -> int:
        number = self._table.next_number
        self._table.next_number += numbers
        self.entries[number] = stream
        return number

    def add_file(self, handle: Handle, path: str) -> int:
        return self._add(OpenFile(handle, path))

    def add_pipe(self) -> tuple[int, int]:
        outlet = self._add(PipeOutlet(bytearray()))
        return outlet, self._add(PipeInlet())

    def add_data(self, data: bytes) -> int:
        """A stream that gives `data` and then ends."""
        return self._add(PipeOutlet(bytearray(data)), numbers=2)

    def open_fifo(self, inode: int, mode: OpenMode) -> int:
        """Opening never waits. The first read or write does, until the other end is opened.

        Until then that end has no holders.
        """
        outlet = self._table.fifos.get(inode, 0)
        if outlet not in self.entries:
            self._table.fifos = {k: n for k, n in self._table.fifos.items() if n in self.entries}
            outlet = self._table.fifos[inode] = self._add(PipeOutlet(bytearray(), holders=0))
            self._add(PipeInlet(holders=0))
        if mode in ("r", "r+"):
            self.hold(outlet)
            self._wake(outlet + 1)
        if mode != "r":
            self.entries.setdefault(outlet + 1, PipeInlet(holders=0)).holders += 1
        return self._add(BothEnds(outlet)) if mode == "r+" else outlet + (mode != "r")

    def abandon(self, inlet: int) -> None:
        """Its writer has given up waiting, so a later reader must not get what it wrote."""
        if (outlet := self.outlet_of(inlet)) and not outlet.holders:
            outlet.data.clear()
            if inlet not in self.entries:
                del self.entries[inlet - 1]

    def read_end(self, number: int) -> int:
        stream = self.entries.get(number)
        return stream.outlet if isinstance(stream, BothEnds) else number

    def hold(self, number: int) -> None:
        if number > TERMINAL_ERROR:
            self.entries[number].holders += 1

    def release(self, number: int) -> None:
        if number <= TERMINAL_ERROR:
            return
        stream = self.entries[number]
        stream.holders -= 1
        if stream.holders:
            return
        del self.entries[number]
        if isinstance(stream, OpenFile):
            self._fs.close(stream.handle)
        elif isinstance(stream, BothEnds):
            self.release(stream.outlet + 1)
            self.release(stream.outlet)
        elif isinstance(stream, PipeOutlet):
            if (inlet := self.entries.get(number + 1)) and not inlet.holders:
                del self.entries[number + 1]
            self._wake(number + 1)
        else:
            self._wake(number - 1)

    def outlet_of(self, inlet: int) -> PipeOutlet | None:
        outlet = self.entries.get(inlet - 1)
        return outlet if isinstance(outlet, PipeOutlet) else None

    def would_block(self, number: int) -> bool:
        stream = self.entries.get(number := self.read_end(number))
        return isinstance(stream, PipeOutlet) and not stream.data and number + 1 in self.entries

    def read_pipe(self, number: int, outlet: PipeOutlet, limit: int, end: bytes) -> bytes | None:
        if not outlet.data:
            return None if number + 1 in self.entries else b""
        data = take(outlet.data, limit, end)
        if len(outlet.data) < PIPE_CAPACITY:
            self._wake(number + 1)
        return data

    def read_file(self, handle: Handle, limit: int, delimiter: bytes) -> bytes:
        data = self._fs.read(handle, min(limit, 1024) if delimiter else limit)
        end = delimiter and data.find(delimiter) + 1
        if not end or handle.device:
            return data[: end or None]
        handle.position -= len(data) - end
        return data[:end]
