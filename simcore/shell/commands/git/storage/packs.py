"""Pack files. dulwich's own reader inflates without bound, and cannot be charged for its work."""

import struct
import zlib
from collections.abc import Callable
from io import BytesIO
from itertools import islice
from typing import Final, NamedTuple

from dulwich.object_format import SHA1
from dulwich.objects import RawObjectID
from dulwich.pack import PackIndex2

from simcore.shell.commands.git.storage.basics import MAX_OBJECT, Charge, fatal, too_large

KINDS: Final = {1: "commit", 2: "tree", 3: "blob", 4: "tag"}
_BY_OFFSET, _BY_NAME = 6, 7
_MAX_CHAIN: Final = 4096
_MAX_CACHED: Final = 16 << 20


class Object(NamedTuple):
    kind: str
    data: bytes


class _Packed(NamedTuple):
    kind: int
    base: int | str
    data: bytes
    end: int


def inflate(read: Callable[[int, int], bytes], at: int, charge: Charge) -> tuple[bytes, int]:
    """The zlib stream that starts at `at`, and where it ends."""
    stream, plain, size = zlib.decompressobj(), bytearray(), 1024
    while not stream.eof:
        packed = read(at, size)
        if not packed:
            raise ValueError("the stream is cut short")
        piece = stream.decompress(packed, MAX_OBJECT + 64 - len(plain))
        charge(5 + (len(packed) + len(piece)) // 150)
        plain += piece
        if len(plain) > MAX_OBJECT + 32:
            raise too_large()
        at, size = at + len(packed), min(size * 8, 1 << 20)
    return bytes(plain), at - len(stream.unused_data)


def _skip_number(data: bytes, at: int) -> int:
    """A number ends with the first byte whose top bit is clear."""
    return at + [byte < 128 for byte in data[at : at + 10]].index(True) + 1


def _patched(base: bytes, delta: bytes, charge: Charge) -> bytes:
    at, result = _skip_number(delta, _skip_number(delta, 0)), bytearray()
    while at < len(delta):
        order, at = delta[at], at + 1
        if order < 128:
            piece, at = delta[at : at + order], at + order
        else:
            fields = 0  # four bytes of offset, then three of length; a bit says which are given
            for bit in range(7):
                if order >> bit & 1:
                    fields, at = fields | delta[at] << 8 * bit, at + 1
            start = fields & 0xFFFFFFFF
            piece = base[start : start + (fields >> 32 or 0x10000)]
        charge(2 + len(piece) // 2000)
        result += piece
        if len(result) > MAX_OBJECT:
            raise too_large()
    return bytes(result)


class PackIndex:
    """A `.idx` file."""

    def __init__(self, data: bytes) -> None:
        try:
            self._index = PackIndex2("", SHA1, BytesIO(), data, len(data))
        except (AssertionError, struct.error):
            raise fatal("a pack's index is corrupt") from None
        self.count = len(self._index)
        if max(struct.unpack_from(">256L", data, 8)) > self.count:  # a search would run that far
            raise fatal("a pack's index is corrupt")

    def starting(self, prefix: str) -> list[str]:
        """The names that share the whole bytes of `prefix`."""
        start = bytes.fromhex(prefix[: len(prefix) // 2 * 2])
        return [name.hex() for name in islice(self._index.iter_prefix(start), 100)]

    def offset(self, sha: str) -> int | None:
        try:
            return self._index.object_offset(RawObjectID(bytes.fromhex(sha)))
        except (KeyError, AssertionError, struct.error):
            return None


class Pack:
    def __init__(
        self, read: Callable[[int, int], bytes], locate: Callable[[str], int | None], charge: Charge
    ) -> None:
        self.locate = locate
        self._read = read
        self._charge = charge
        self._cache: dict[int, Object] = {}
        self._cached_bytes = 0

    def packed(self, offset: int) -> _Packed:
        head = self._read(offset, 32)
        kind, at = head[0] >> 4 & 7, _skip_number(head, 0)
        base: int | str = ""
        if kind == _BY_NAME:
            base, at = head[at : at + 20].hex(), at + 20
        elif kind == _BY_OFFSET:
            back, end = -1, _skip_number(head, at)
            for byte in head[at:end]:
                back = (back + 1) << 7 | byte & 127
            base, at = max(offset - back, 0), end
        self._charge(15)
        return _Packed(kind, base, *inflate(self._read, offset + at, self._charge))

    def object(self, offset: int) -> Object:
        """Raises `LookupError` if a delta's base is not in the pack."""
        deltas, held = list[tuple[int, bytes]](), 0
        while (found := self._cache.get(offset)) is None:
            kind, base, data, _ = self.packed(offset)
            if kind in KINDS:
                found = self._remember(offset, Object(KINDS[kind], data))
                break
            deltas.append((offset, data))
            held += len(data)
            if len(deltas) > _MAX_CHAIN or held > MAX_OBJECT:
                raise ValueError("the chain of deltas is too long")
            following = base if isinstance(base, int) else self.locate(base)
            if following is None:
                raise LookupError(base)
            offset = following
        for offset, delta in reversed(deltas):
            data = _patched(found.data, delta, self._charge)
            found = self._remember(offset, Object(found.kind, data))
        return found

    def _remember(self, offset: int, found: Object) -> Object:
        self._cached_bytes += len(found.data) + 200
        if self._cached_bytes > _MAX_CACHED:
            self._cache, self._cached_bytes = {}, len(found.data)
        self._cache[offset] = found
        return found
