"""The bound on what all of a lab's processes hold together."""

from collections.abc import Iterable
from typing import Final

from msgspec import Struct
from msgspec.structs import astuple

from simcore.shell.kernel.process import BYTES_PER_FUEL, Process
from simcore.shell.kernel.stored import Shared
from simcore.shell.kernel.streams import Streams

LIMIT: Final = 64 << 20
_OBJECT_BYTES: Final = 32
_PROCESS_BYTES: Final = 2000


class Memory(Struct):
    """Weighing is slow, so each process has an upper estimate until the sum looks too high."""

    estimate: int = 0
    weigh_above: int = LIMIT

    def add(self, proc: Process, size: int) -> None:
        proc.memory += size
        self.estimate += size

    def spend(self, proc: Process, fuel: int) -> None:
        """Whatever a process comes to hold, it has paid fuel to read or to make."""
        self.add(proc, fuel * BYTES_PER_FUEL)
        proc.weighed = False

    def weigh(self, processes: Iterable[Process], streams: Streams) -> None:
        scale = Scale()
        for proc in processes:
            if not proc.weighed:
                # What is in a pipe counts against both of its ends.
                ends = [streams.outlet_of(n) or streams.entries.get(n) for n in proc.fds.values()]
                size = scale.weigh([proc, proc.task, ends])
                self.add(proc, _PROCESS_BYTES + size - proc.memory)
                proc.weighed = True
        self.weigh_above = max(LIMIT, min(self.estimate, LIMIT) + LIMIT // 8)


class Scale:
    """Roughly the bytes that plain data takes. A restored lab weighs the same as its original."""

    def __init__(self) -> None:
        self._known: set[Shared] = set()
        self._contents: set[bytes] = set()

    def weigh(self, value: object) -> int:
        if isinstance(value, str | bytes | bytearray):
            return _OBJECT_BYTES + len(value)
        if isinstance(value, Struct):
            return self._weigh_all(astuple(value))
        if isinstance(value, dict):
            return self._weigh_all(list(value)) + self._weigh_all(list(value.values()))
        if isinstance(value, list | tuple | set):
            return self._weigh_all(list(value))
        return self._weigh_shared(value) if isinstance(value, Shared) else 0

    def _weigh_all(self, items: list[object] | tuple[object, ...]) -> int:
        kinds = set(map(type, items))
        if kinds == {str}:
            return _OBJECT_BYTES * len(items) + sum(map(len, items))  # type: ignore[arg-type]
        if kinds <= {int, float}:
            return _OBJECT_BYTES * len(items)
        return 8 * len(items) + sum(self.weigh(item) for item in items if item)

    def _weigh_shared(self, value: Shared) -> int:
        """Each content counts once, however many processes hold it."""
        if value in self._known:
            return 0
        self._known.add(value)
        content = value.to_bytes()
        if content in self._contents:
            return 0
        self._contents.add(content)
        return len(content) * value.growth
