"""CPython as the scheduler sees it: one fiber, since only one of its threads runs at a time.

This build has no threads, no signals and one import for all calls on the host. Here each thread is
an instance of its own on the same memory, and a switch exchanges the interpreter's thread state.
The addresses below belong to the pinned guest.
"""

from struct import pack_into, unpack_from
from typing import Any, Final

from simcore.sandbox.wasm.cpython.memory import (
    MOST_COPIED_BYTES,
    STACK_BYTES,
    ForkCopies,
    Snapshot,
)
from simcore.sandbox.wasm.engine import Fiber, Import, Memory, Module
from simcore.sandbox.wasm.history import History
from simcore.sandbox.wasm.launch import MOST_MEMORY, SLICE_FUEL, Process

# A PyThreadState.
_STATE: Final = 26333280
_EVAL_BREAKER, _DEPTH_LEFT, _DEPTH_LIMIT = _STATE + 12, _STATE + 36, _STATE + 40
_FRAME, _BASE_FRAME, _CONTEXT_VERSION = _STATE + 56, _STATE + 60, _STATE + 144
_HANDLING, _BASE_HANDLING = _STATE + 92, _STATE + 176
_DATA_STACK: Final = (_STATE + 160, _STATE + 164, _STATE + 168)
# Its dictionary, its context variables, and the key and the sentinel of its `threading.local`s.
_LOCALS: Final = (_STATE + 96, _STATE + 136, _STATE + 200, _STATE + 204)
_OF_A_THREAD: Final = (_DEPTH_LEFT, _FRAME, _HANDLING, _BASE_HANDLING, *_DATA_STACK, *_LOCALS)
# Where the C stack raises RecursionError, and where it is fatal. The build allows only 200 calls
# through C, such as those of `functools.cache`. With more room, wasmtime's own stack ends first.
_STACK_LIMITS: Final = {
    _STATE + 788: STACK_BYTES - (1 << 20),
    _STATE + 792: STACK_BYTES - (2 << 20),
}
# The flags that say that signal 64 has come, and that any has.
_BELL, _ANY_SIGNAL = 26153132 + 8 * 64, 26153660
_SIGNALS_PENDING: Final = 2
# While this is set, the export `turn` refuses to be called.
_IS_IN_TURN: Final = 27524508

# With this, a plain loop takes about as long as it does natively.
_FUEL_WEIGHT: Final = 0.51
_SLICES_BETWEEN_SWITCHES: Final = 6
_MOST_THREADS: Final = 256
_MOST_CHANGED_CHUNKS: Final = 64
_NAME_BYTES: Final = 24


class Interpreter(Fiber):
    """`request` is a call of the module "batchlab" if the guest's frame names one.

    A frame is that name and then i64 arguments. The result overwrites its first bytes.
    """

    def __init__(self, module: Module, image: Snapshot | None) -> None:
        self._module, self._image = module, image
        self._process: Process | None = None
        self._history: History | None = None
        self.request, self.crash, self.returned, self.fuel = None, None, None, 0
        self.slice_fuel = SLICE_FUEL
        self._threads: dict[int, Fiber] = {}
        self._states: dict[int, list[int]] = {}
        self._frames: dict[int, int] = {}
        self._number = self._slices = 0
        self._shared: Snapshot | None = None
        self._forked: Snapshot | None = None
        self.current = self._new_fiber(0)
        self.memory = self.current.memory
        if image:
            image.copy_into(self.current)
            for address, limit in _STACK_LIMITS.items():
                self._set(address, limit)

    def attach(self, process: Process) -> None:
        self._process, process.memory = process, self.memory
        process.nanoseconds_per_fuel *= _FUEL_WEIGHT
        process.on_signal.append(self._ring)
        if (history := process.part(History)).new_fiber:
            self._history, self.memory.lent = history, history.lent

    def _note(self, method: str, *args: object) -> None:
        if self._history:
            self._history.note(0, method, *args)

    @property
    def memories(self) -> list[Memory]:
        return [fiber.memory for fiber in self._threads.values()]

    def _new_fiber(self, number: int) -> Fiber:
        memory = self._module.new_memory(MOST_MEMORY)
        self._threads[number] = fiber = Fiber(self._module, memory, SLICE_FUEL)
        return fiber

    def _get(self, address: int) -> int:
        value: int = unpack_from("<I", self.memory.view, address)[0]
        return value

    def _set(self, address: int, value: int) -> None:
        pack_into("<I", self.memory.view, address, value & 0xFFFFFFFF)

    def _ring(self) -> None:
        """Have the guest's handler of signal 64 called, as a C signal handler would."""
        self._note("_ring")
        self._set(_BELL, 1)
        self._set(_ANY_SIGNAL, 1)
        self._set(_EVAL_BREAKER, self._get(_EVAL_BREAKER) | _SIGNALS_PENDING)

    def _forget_calls(self) -> None:
        """Make the thread state that of a thread in which no Python code is running yet."""
        for address in (_IS_IN_TURN, _BASE_HANDLING, *_DATA_STACK):
            self._set(address, 0)
        self._set(_DEPTH_LEFT, self._get(_DEPTH_LIMIT))
        self._set(_FRAME, self._get(_BASE_FRAME))
        self._set(_HANDLING, _BASE_HANDLING)

    def start(self, function: str, *args: int) -> None:
        self._note("start", function, *args)
        self.current.start(function, *args)

    def resume(self, result: int = 0) -> bool:
        self._note("resume", result)
        fiber = self.current
        if (frame := self._frames.pop(self._number, None)) is not None:
            pack_into("<q", self.memory.view, frame, result)
            result = 0
        before = fiber.fuel
        is_over = fiber.resume(result)
        self.fuel += fiber.fuel - before
        self.crash, self.returned, self.request = fiber.crash, fiber.returned, fiber.request
        if self.request and self.request[0] == ("host", "call"):
            self.request = self._read_frame(*self.request[1])
        elif not self.request and not is_over and len(self._threads) > 1:
            self._slices += 1
            if self._slices >= _SLICES_BETWEEN_SWITCHES:
                self._ring()
        return is_over

    def _read_frame(self, frame: int, size: int, *answer: int) -> tuple[Import, tuple[Any, ...]]:
        words, end = (size - _NAME_BYTES) // 8, len(self.memory.view)
        if not 0 <= words <= 32 or frame + size > end or max(answer) + 4 > end:
            return ("host", "call"), ()
        for address in answer:
            self._set(address, 0)
        name, *args = unpack_from(f"<{_NAME_BYTES}s{words}q", self.memory.view, frame)
        self._frames[self._number] = frame
        return ("batchlab", name.rstrip(b"\0").decode("latin-1")), tuple(args)

    def add_thread(self, number: int) -> bool:
        """It starts when it is first switched to. False if there are too many."""
        if number in self._threads or len(self._threads) >= _MOST_THREADS:
            return False
        self._note("add_thread", number)
        if not self._shared:
            self._shared = Snapshot.of(self.current)
            self._shared.share_with(self.current)
        self._shared.share_with(fiber := self._new_fiber(number))
        fiber.start("turn", 0, 0)
        return True

    def switch(self, number: int, has_ended: bool) -> None:
        self._note("switch", number, has_ended)
        self._slices = 0
        if number == self._number or number not in self._threads:
            return
        size, left = len(self.memory.view), self._number
        self._states[left] = list(map(self._get, _OF_A_THREAD))
        self._number, self.current = number, self._threads[number]
        if len(self.current.memory.view) < size:
            self.current.grow_memory(size)
        self.current.memory.lent, self.memory = self.memory.lent, self.current.memory
        if self._process:
            self._process.memory = self.memory
        if has_ended:
            self._threads.pop(left).close()
            del self._states[left]
            self._frames.pop(left, None)
        if state := self._states.pop(number, None):
            for address, value in zip(_OF_A_THREAD, state, strict=True):
                self._set(address, value)
        else:
            self._forget_calls()
            for address in _LOCALS:
                self._set(address, 0)
        self._set(_CONTEXT_VERSION, self._get(_CONTEXT_VERSION) + 1)

    def end_other_threads(self) -> None:
        """In a twin. The one that is left is the first from then on."""
        self._note("end_other_threads")
        for number in self._threads.keys() - {self._number}:
            self._threads.pop(number).close()
        self._threads, self._frames = {0: self.current}, {0: self._frames[self._number]}
        self._number, self._states = 0, {}

    def fork(self, copies: ForkCopies) -> "Interpreter | None":
        """Quicker than making a twin: the child has this memory, and starts a new call.

        None if that would take too much disk.
        """
        changes = self._forked.changes(self.current) if self._forked else []
        if not self._forked or len(changes) > _MOST_CHANGED_CHUNKS:
            self._forked = None
            if copies.bytes + len(self.memory.view) > MOST_COPIED_BYTES:
                return None
            self._forked, changes = Snapshot.of(self.current), []
            copies.add(self._forked)
        copy = Interpreter(self._module, self._forked)
        copy.current.grow_memory(len(self.memory.view))
        for chunk in changes:
            copy.memory.view[chunk] = self.memory.view[chunk]
        copy._forget_calls()
        copy.start("turn", 0, 0)
        return copy

    def close(self) -> None:
        while self._threads:
            self._threads.popitem()[1].close()
        self._shared = self._forked = self._image = None
