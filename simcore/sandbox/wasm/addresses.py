"""Reading and writing a guest's memory at the addresses that it hands over."""

from struct import calcsize, pack, unpack_from
from typing import Any

from simcore.sandbox.wasm.engine import Memory


class AddressSpace:
    def __init__(self, memory: Memory, is_64_bit: bool) -> None:
        self.memory = memory
        self.word = "Q" if is_64_bit else "I"
        """The `struct` format of a pointer or a size."""

    def span(self, address: int, size: int) -> memoryview:
        """Raises IndexError outside the memory, which crashes the process."""
        memory = self.memory
        if memory.is_writable(address, size):
            return memory.view[address : address + size]
        if not memory.is_readable(address, size):
            raise IndexError(address)
        return memory.view[address : address + size].toreadonly()

    def room(self, address: int, size: int) -> memoryview:
        """The same for bytes that will be written later."""
        if size and not self.memory.is_writable(address, size):
            raise IndexError(address)
        return self.span(address, size)

    def store(self, address: int, data: bytes | memoryview) -> None:
        if len(data):
            self.room(address, len(data))[:] = data

    def pack(self, layout: str, address: int, *values: int | float) -> None:
        self.store(address, pack(f"<{layout}", *values))

    def unpack(self, layout: str, address: int) -> tuple[Any, ...]:
        return unpack_from(f"<{layout}", self.span(address, calcsize(f"<{layout}")))
