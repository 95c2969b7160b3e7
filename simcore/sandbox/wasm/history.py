"""What has been done to a process, so that a twin of it can be made for a fork.

A native stack cannot be copied. But a guest is a pure function of what the host does to it, so a
new instance to which the same is done again ends up with the same stack.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, Final
from weakref import finalize

from simcore.sandbox.wasm.engine import Fiber, Memory
from simcore.sandbox.wasm.launch import Process

_MOST_BYTES: Final = 96 << 20
_STEP_BYTES: Final = 200
_STEP_COST, _FUEL_PER_COST = 8000, 6
_CHUNK: Final = 1 << 20
_STORE: Final = "store"


class History:
    """Each step is the number of a fiber, one of its methods and the arguments."""

    def __init__(self, process: Process) -> None:
        self._process, self.size = process, 0
        self.steps: list[tuple[int, str, tuple[Any, ...]]] = []
        self.new_fiber: Callable[[Memory], Fiber] | None = None
        """None unless it is kept, and has been since the process began."""
        self.lent: list[tuple[int, int]] = []
        """Where the host may have written since the last step."""
        self.shared: dict[tuple[int, int], bytes] = {}
        """Where other processes may write, and what was last there."""
        self.twin: Twin | None = None

    def note(self, number: int, method: str, *args: object) -> None:
        if self.new_fiber:
            self.note_stores()
            self.steps.append((number, method, args))
            self._grow(_STEP_BYTES)

    def note_stores(self) -> None:
        view = self._process.memory.view
        for address, size in self.lent:
            self._store(address, bytes(view[address : address + size]))
        self.lent.clear()
        for (address, size), before in self.shared.items():
            self._grow(size // 16)  # looking takes time
            if (data := bytes(view[address : address + size])) != before:
                self.shared[address, size] = data
                self._store(address, data)

    def _store(self, address: int, data: bytes) -> None:
        self.steps.append((0, _STORE, (address, data)))
        self._grow(len(data) + _STEP_BYTES)

    def _grow(self, size: int) -> None:
        self.size += size
        self._process.launch.charge(size // 4)
        if self.size > _MOST_BYTES:
            self.abandon()

    def abandon(self) -> None:
        self.new_fiber, self.steps = None, []
        self._process.memory.lent = None

    def inherit(self, parent: "History") -> None:
        self.new_fiber, self.steps, self.size = parent.new_fiber, parent.steps[:], parent.size


class Twin:
    def __init__(self, process: Process, new_fiber: Callable[[Memory], Fiber]) -> None:
        self._process, self._done = process, 0
        memory = process.launch.module.new_memory(process.memory.most_bytes)
        self._fibers: defaultdict[int, Fiber] = defaultdict(lambda: new_fiber(memory))
        self.fiber = self._fibers[0]
        self.close = finalize(self, _close, self._fibers)
        """Detach it to keep the fiber."""

    def catch_up(self, history: History) -> bool:
        """Repeat a few steps. True once none is left."""
        launch = self._process.launch
        enough = launch.cost + 100 * _STEP_COST
        history.note_stores()
        while self._done < len(history.steps) and launch.cost < enough:
            number, method, args = history.steps[self._done]
            fiber, self._done = self._fibers[number], self._done + 1
            if method == _STORE:
                fiber.memory.view[args[0] : args[0] + len(args[1])] = args[1]
                continue
            began = fiber.fuel
            if getattr(fiber, method)(*args) and method == "resume" and number:
                self._fibers.pop(number).close()
            launch.charge(_STEP_COST + (fiber.fuel - began) // _FUEL_PER_COST)
        return self._done == len(history.steps)

    def is_like(self, original: Fiber) -> bool:
        """It is not if the host has written to the memory in a way that was not noted."""
        one, other = self.fiber.memory.view, original.memory.view
        self._process.launch.charge(len(other) // 4)
        chunks = (
            slice(at, at + _CHUNK) for at in range(original.memory.lowest, len(other), _CHUNK)
        )
        return (
            (self.fiber.fuel, self.fiber.request) == (original.fuel, original.request)
            and len(one) == len(other)
            and all(bytes(one[chunk]) == bytes(other[chunk]) for chunk in chunks)
        )


def _close(fibers: dict[int, Fiber]) -> None:
    for fiber in fibers.values():
        fiber.close()
