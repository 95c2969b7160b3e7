"""Copies of an interpreter's memory that cost nothing until they are written to."""

import ctypes
import mmap
import os
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Final
from weakref import finalize

from simcore.sandbox.wasm.engine import Fiber

STACK_BYTES: Final = 16 << 20
"""The C stack is at the bottom of the memory. Each fiber keeps its own, and it is never copied."""

_MAP_FIXED, _NO_ACCESS, _READ_WRITE = 0x10, 0, mmap.PROT_READ | mmap.PROT_WRITE
_CHUNK: Final = 65536

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
_libc.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long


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
        self._map(fiber, STACK_BYTES, self.size, _READ_WRITE, mmap.MAP_PRIVATE)

    def share_with(self, fiber: Fiber) -> None:
        """Also the part that the memory has yet to grow into, which wasmtime opens as it does."""
        size, most = len(fiber.memory.view), fiber.memory.most_bytes
        self._file.truncate(most)
        self._map(fiber, STACK_BYTES, size, _READ_WRITE, mmap.MAP_SHARED)
        if size < most:
            self._map(fiber, size, most, _NO_ACCESS, mmap.MAP_SHARED)

    def _map(self, fiber: Fiber, start: int, end: int, access: int, kind: int) -> None:
        address, fd = fiber.memory.address + start, self._file.fileno()
        if _libc.mmap(address, end - start, access, kind | _MAP_FIXED, fd, start) != address:
            raise OSError(ctypes.get_errno(), "cannot map an interpreter's memory")

    def changes(self, fiber: Fiber) -> list[slice]:
        """Where the fiber's memory differs."""
        view = fiber.memory.view
        chunks = (slice(at, at + _CHUNK) for at in range(STACK_BYTES, len(view), _CHUNK))
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as saved:
            return [chunk for chunk in chunks if saved[chunk] != bytes(view[chunk])]


def save(fiber: Fiber, file: IO[bytes]) -> None:
    file.seek(STACK_BYTES)
    file.write(fiber.memory.view[STACK_BYTES:])
    file.flush()
