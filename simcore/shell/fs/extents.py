"""The content of a sparse file: stored bytes, and holes that read as zeros."""

from collections.abc import Iterable, Iterator
from typing import Final

_CHUNK: Final = 1 << 20


class Extents:
    """`parts` are bytes, and the lengths of holes. Nothing here costs more for a longer hole."""

    __slots__ = ("parts", "size")

    def __init__(self, parts: Iterable[bytes | int] = ()) -> None:
        self.parts: list[bytes | int] = []
        for part in filter(None, parts):
            if isinstance(part, int) and self.parts and isinstance(last := self.parts[-1], int):
                self.parts[-1] = last + part
            else:
                self.parts.append(part)
        self.size = sum(part if isinstance(part, int) else len(part) for part in self.parts)

    @property
    def stored(self) -> bytes:
        """The bytes without the holes."""
        return b"".join(part for part in self.parts if not isinstance(part, int))

    def cut(self, start: int, stop: int) -> "Extents":
        """What lies between two offsets."""
        kept: list[bytes | int] = []
        for part in self.parts:
            size = part if isinstance(part, int) else len(part)
            low, high = max(start, 0), min(stop, size)
            if low < high:
                kept.append(high - low if isinstance(part, int) else part[low:high])
            start, stop = start - size, stop - size
        return Extents(kept)

    def resized(self, size: int) -> "Extents":
        return Extents([*self.cut(0, size).parts, max(size - self.size, 0)])

    def chunks(self) -> Iterator[bytes]:
        """Every byte, a megabyte or less at a time."""
        for part in self.parts:
            size = part if isinstance(part, int) else len(part)
            for at in range(0, size, _CHUNK):
                length = min(_CHUNK, size - at)
                yield bytes(length) if isinstance(part, int) else part[at : at + length]

    def __bytes__(self) -> bytes:
        return b"".join(map(bytes, self.parts))
