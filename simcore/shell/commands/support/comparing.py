"""Comparing content without loading more of it than is needed."""

from collections.abc import Iterator

from simcore.blobs import PIECE_BYTES
from simcore.shell.fs import Extents
from simcore.shell.fs.extents import Part, size_of
from simcore.shell.kernel import Process


def _shared_start(one: bytes, other: bytes) -> bytes:
    low, high = 0, len(one)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return one[:low]


def common_parts(proc: Process, a: Extents, b: Extents, at: int = 0) -> Iterator[Part]:
    """What both have from `at` on, up to their first difference. Shared blobs stay unread."""
    while at < min(a.size, b.size):
        proc.charge(5)
        one, other = a.part_at(at), b.part_at(at)
        size = min(size_of(one), size_of(other))
        if isinstance(one, int) and isinstance(other, int):
            yield size
        elif one == other and not isinstance(one, bytes):
            yield one
        else:
            size = min(size, PIECE_BYTES)
            proc.charge(size // 500)
            proc.kernel.fs.note_bulk(a.size, size)
            ours, theirs = (
                bytes(size) if isinstance(part, int) else bytes(part)[:size]
                for part in (one, other)
            )
            if ours != theirs:
                yield _shared_start(ours, theirs)
                return
            yield ours
        at += size


def are_same(proc: Process, a: Extents, b: Extents) -> bool:
    return a.size == b.size and sum(map(size_of, common_parts(proc, a, b))) == a.size
