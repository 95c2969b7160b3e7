"""Copies of an interpreter's memory that cost nothing until they are written to."""

import mmap
import os
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Final
from weakref import WeakSet, finalize

from simcore.sandbox.wasm.engine import Fiber
from simcore.sandbox.wasm.mapping import NO_ACCESS, READ_WRITE, map_file

STACK_BYTES: Final = 16 << 20
"""The C stack is at the bottom of the memory. Each fiber keeps its own, and it is never copied."""

MOST_COPIED_BYTES: Final = 2 << 30
"""On disk, for the forks of one launch. Launches that wait for a turn have as much between them."""

_CHUNK: Final = 65536


class Snapshot:
    """A memory in a file, each byte at its own address."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.size = file, os.fstat(file.fileno()).st_size
        finalize(self, file.close)

    @classmethod
    def of(cls, fiber: Fiber) -> "Snapshot":
        with ExitStack() as failing:
            save(fiber, file := failing.enter_context(TemporaryFile()))
            failing.pop_all()
        return cls(file)

    def copy_into(self, fiber: Fiber) -> None:
        fiber.grow_memory(self.size)
        self._map(fiber, STACK_BYTES, self.size, READ_WRITE, mmap.MAP_PRIVATE)

    def share_with(self, fiber: Fiber) -> None:
        """Also the part that the memory has yet to grow into, which wasmtime opens as it does."""
        size, most = len(fiber.memory.view), fiber.memory.most_bytes
        self._file.truncate(most)
        self._map(fiber, STACK_BYTES, size, READ_WRITE, mmap.MAP_SHARED)
        if size < most:
            self._map(fiber, size, most, NO_ACCESS, mmap.MAP_SHARED)

    def _map(self, fiber: Fiber, start: int, end: int, access: int, kind: int) -> None:
        map_file(fiber.memory.address + start, end - start, access, kind, self._file, start)

    def changes(self, fiber: Fiber) -> list[slice]:
        """Where the fiber's memory differs."""
        view = fiber.memory.view
        chunks = (slice(at, at + _CHUNK) for at in range(STACK_BYTES, len(view), _CHUNK))
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as saved:
            return [chunk for chunk in chunks if saved[chunk] != bytes(view[chunk])]


class ForkCopies(WeakSet[Snapshot]):
    """A launch's snapshots for forks. Each takes up disk while an interpreter refers to it."""

    def __init__(self, launch: object) -> None:
        super().__init__()

    @property
    def bytes(self) -> int:
        return sum(each.size for each in self)


def save(fiber: Fiber, file: IO[bytes]) -> None:
    file.seek(STACK_BYTES)
    file.write(fiber.memory.view[STACK_BYTES:])
    file.flush()
