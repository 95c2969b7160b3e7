"""rsync's protocol 29, which both macOS's rsync and the newest speak. Files always go whole."""

import struct
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable
from enum import IntEnum, IntFlag

from Cryptodome.Hash import MD4

from simcore.remote.rsync.options import RsyncError
from simcore.shell.text import encode

VERSION, SEED, END = 29, 1, -1
BROKEN = 12
PIECE_BYTES = 32 * 1024
# The kinds of token in a compressed file. The low bits of _DEFLATED start a length.
_DEFLATED, _MOST_DEFLATED, _FLUSHED = 0x40, 16383, b"\0\0\xff\xff"


class Tag(IntEnum):
    DATA = 0
    FAILURE = 1
    INFO = 2
    ARRIVED = 100
    DELETED = 101


class Item(IntFlag):
    """What is to happen to an entry, and what -i shows of it."""

    CHANGED = 1 << 1
    SIZE = 1 << 2
    TIME = 1 << 3
    PERMISSIONS = 1 << 4
    HAS_BASIS = 1 << 11
    HAS_NAME = 1 << 12
    NEW = 1 << 13
    LOCAL = 1 << 14
    TRANSFER = 1 << 15


def broken(what: str) -> RsyncError:
    return RsyncError(f"rsync: the client sent {what}", BROKEN)


def ints(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)


def long(number: int) -> bytes:
    return ints(number) if number < 2**31 else struct.pack("<iq", -1, number)


def item(index: int, flags: int) -> bytes:
    return struct.pack("<iH", index, flags)


def checksum(*, seeded: bool = True) -> MD4.MD4Hash:
    return MD4.new(ints(SEED) if seeded else b"")


class Wire:
    """`receive` gives b"" at the end. What the server sends is framed, and what it gets is not."""

    def __init__(
        self,
        receive: Callable[[], Awaitable[bytes]],
        transmit: Callable[[bytes], Awaitable[None]],
    ) -> None:
        self._receive, self._transmit = receive, transmit
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._data = bytearray()
        self.bytes_read = self.bytes_written = 0
        self.status = 0

    async def greet(self) -> None:
        self._outgoing += ints(VERSION)
        if (version := await self.number(0, 1000)) < VERSION:
            raise RsyncError(f"rsync: protocol {version} is too old: use rsync 2.6.4 or later", 2)
        self._outgoing += ints(SEED)

    def write(self, data: bytes) -> None:
        self._data += data

    def _frame(self, tag: Tag, data: bytes | bytearray) -> None:
        self._outgoing += struct.pack("<I", (7 + tag) << 24 | len(data)) + data

    def _frame_data(self) -> None:
        for at in range(0, len(self._data), PIECE_BYTES):
            self._frame(Tag.DATA, self._data[at : at + PIECE_BYTES])
        self._data.clear()

    def tell(self, tag: Tag, data: bytes) -> None:
        self._frame_data()
        self._frame(tag, data)

    def say(self, text: str) -> None:
        self.tell(Tag.INFO, encode(text)[:4000] + b"\n")

    def fail(self, text: str) -> None:
        """The run goes on, and ends with rsync's status for a partial transfer."""
        self.tell(Tag.FAILURE, encode(text)[:4000] + b"\n")
        self.status = 23

    async def flush(self) -> None:
        self._frame_data()
        data, self._outgoing = bytes(self._outgoing), bytearray()
        if data:
            self.bytes_written += len(data)
            await self._transmit(data)

    async def read(self, size: int) -> bytes:
        while len(self._incoming) < size:
            await self.flush()
            if not (more := await self._receive()):
                raise RsyncError("rsync: connection unexpectedly closed", BROKEN)
            self._incoming += more
        data = bytes(self._incoming[:size])
        del self._incoming[:size]
        self.bytes_read += size
        return data

    async def unsigned(self, size: int) -> int:
        return int.from_bytes(await self.read(size), "little")

    async def number(self, least: int, most: int) -> int:
        number = int.from_bytes(await self.read(4), "little", signed=True)
        if not least <= number <= most:
            raise broken(f"the number {number}, which is out of range")
        return number

    async def size(self) -> int:
        size = await self.number(-1, 2**31)
        if size < 0 and (size := await self.unsigned(8)) >= 2**63:
            raise broken("a negative size")
        return size

    async def item_flags(self) -> tuple[Item, bytes]:
        """The flags, and the fields that they announce."""
        flags, extra = Item(await self.unsigned(2)), b""
        if Item.HAS_BASIS in flags:
            extra += await self.read(1)
        if Item.HAS_NAME in flags:
            length = await self.read(1)
            length += await self.read(length[0] >> 7)
            extra += length + await self.read(int.from_bytes(length, "big") & 0x7FFF)
        return flags, extra

    async def content(self, *, compressed: bool) -> AsyncIterator[bytes]:
        """One file, in pieces of a bounded size."""
        if not compressed:
            while left := await self.number(0, 2**31):
                for at in range(0, left, PIECE_BYTES):
                    yield await self.read(min(left - at, PIECE_BYTES))
            return
        inflater, is_over = zlib.decompressobj(-zlib.MAX_WBITS), False
        is_empty = True
        while not is_over:
            token = await self.unsigned(1)
            if is_over := not token:
                data = b"" if is_empty else _FLUSHED
            elif token & 0xC0 == _DEFLATED:
                data = await self.read((token & 0x3F) << 8 | await self.unsigned(1))
                is_empty = False
            else:
                raise broken("a part of a file that was never offered")
            try:
                while piece := inflater.decompress(data, PIECE_BYTES):
                    data = inflater.unconsumed_tail
                    yield piece
            except zlib.error:
                raise broken("data that cannot be decompressed") from None
            if inflater.eof:
                raise broken("data past the end of a file")


class Packer:
    """Turns one file into the tokens that `Wire.content` reads."""

    def __init__(self, *, compressed: bool) -> None:
        self._deflater = zlib.compressobj(1, wbits=-zlib.MAX_WBITS) if compressed else None
        self._is_empty = True

    def pack(self, data: bytes) -> bytes:
        self._is_empty &= not data
        if self._deflater:
            return _deflated(self._deflater.compress(data))
        pieces = (data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES))
        return b"".join(ints(len(piece)) + piece for piece in pieces)

    def finish(self) -> bytes:
        if not self._deflater:
            return ints(0)
        rest = b"" if self._is_empty else self._deflater.flush(zlib.Z_SYNC_FLUSH)
        return _deflated(rest.removesuffix(_FLUSHED)) + b"\0"


def _deflated(data: bytes) -> bytes:
    pieces = (data[at : at + _MOST_DEFLATED] for at in range(0, len(data), _MOST_DEFLATED))
    return b"".join(struct.pack(">H", _DEFLATED << 8 | len(piece)) + piece for piece in pieces)
