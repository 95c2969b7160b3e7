"""A file's content, which need not be in memory: bytes, blobs, and holes that read as zeros."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final, TypeAlias

_CHUNK: Final = 1 << 20


@dataclass(frozen=True, slots=True)
class Piece:
    """A whole blob. It is loaded only if its bytes are needed, and files can share it."""

    key: str
    size: int
    load: Callable[[str], bytes] = field(compare=False)

    def __len__(self) -> int:
        return self.size

    def __bytes__(self) -> bytes:
        return self.load(self.key)


Part: TypeAlias = bytes | Piece | int
"""A number is the length of a hole."""


def size_of(part: Part) -> int:
    return part if isinstance(part, int) else len(part)


class Extents:
    """It never changes. Cutting it or writing it to a file costs little, however large it is."""

    __slots__ = ("_starts", "parts", "size")

    def __init__(self, parts: Iterable[Part] = ()) -> None:
        self.parts: list[Part] = []
        for part in filter(None, parts):
            if isinstance(part, int) and self.parts and isinstance(last := self.parts[-1], int):
                self.parts[-1] = last + part
            else:
                self.parts.append(part)
        self._starts = [0, *accumulate(map(size_of, self.parts))]
        self.size = self._starts[-1]

    @property
    def stored(self) -> bytes:
        """The bytes without the holes."""
        return b"".join(bytes(part) for part in self.parts if not isinstance(part, int))

    @property
    def stored_size(self) -> int:
        return sum(len(part) for part in self.parts if not isinstance(part, int))

    def part_at(self, offset: int) -> Part:
        """From `offset` to the end of the part that holds it."""
        return self.cut(offset, self._starts[bisect_right(self._starts, offset)]).parts[0]

    def cut(self, start: int, stop: int) -> "Extents":
        """What lies between two offsets."""
        kept: list[Part] = []
        for index in range(max(bisect_right(self._starts, start) - 1, 0), len(self.parts)):
            part, at = self.parts[index], self._starts[index]
            low, high = max(start - at, 0), min(stop - at, size_of(part))
            if low >= high:
                break
            if isinstance(part, int):
                kept.append(high - low)
            else:
                kept.append(part if high - low == len(part) else bytes(part)[low:high])
        return Extents(kept)

    def resized(self, size: int) -> "Extents":
        return Extents([*self.cut(0, size).parts, max(size - self.size, 0)])

    def chunks(self) -> Iterator[bytes]:
        """Every byte, a megabyte or less at a time."""
        for part in self.parts:
            for at in range(0, size_of(part), _CHUNK):
                length = min(_CHUNK, size_of(part) - at)
                yield bytes(length) if isinstance(part, int) else bytes(part)[at : at + length]

    def __bytes__(self) -> bytes:
        return b"".join(map(bytes, self.parts))
