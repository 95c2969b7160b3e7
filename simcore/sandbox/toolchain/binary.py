"""Reads and writes the bytes of a WebAssembly module."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

CUSTOM, TYPES, IMPORTS, FUNCTIONS, TABLES, _, GLOBALS, EXPORTS, START, ELEMENTS, CODE = range(11)
_HEADER: Final = b"\0asm\1\0\0\0"


class Reader:
    """Raises IndexError or ValueError where the bytes are not what they should be."""

    def __init__(self, data: bytes, at: int = 0, size: int = 0) -> None:
        self.data, self.at, self.end = data, at, at + size if size else len(data)

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def fixed(self, size: int, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def number(self, *, signed: bool = False) -> int:
        """LEB128."""
        value = 0
        for shift in range(0, 70, 7):
            value |= ((byte := self.byte()) & 127) << shift
            if byte < 128:
                return value - (128 << shift if signed and byte & 64 else 0)
        raise ValueError("a number without end")

    def name(self) -> str:
        return self.take(self.number()).decode(errors="replace")

    def text(self) -> str:
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode(errors="replace")


def sections(module: bytes) -> Iterator[tuple[int, Reader]]:
    """The kind of each, and a reader of the module that stands at its content."""
    reader = Reader(module, len(_HEADER))
    while reader.at < len(module):
        kind, size = reader.byte(), reader.number()
        yield kind, Reader(module, reader.at, size)
        reader.at += size


def encoded(number: int, size: int = 0) -> bytes:
    """LEB128, padded to `size` bytes."""
    size = size or max(-(-number.bit_length() // 7), 1)
    return bytes(number >> 7 * place & 127 | 128 * (place < size - 1) for place in range(size))


def joined(parts: Iterable[tuple[int, bytes]]) -> bytes:
    """The module that has these sections."""
    return _HEADER + b"".join(bytes([kind]) + encoded(len(data)) + data for kind, data in parts)


def vector(entries: Sequence[bytes]) -> bytes:
    return encoded(len(entries)) + b"".join(entries)


def replaced(module: bytes, contents: Mapping[int, bytes]) -> bytes:
    """The module with other contents in some of its sections."""
    parts = sections(module)
    return joined((kind, contents.get(kind, module[part.at : part.end])) for kind, part in parts)
