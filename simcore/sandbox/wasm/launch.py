"""Runs the threads of a launch, each with a clock of its own, in order of simulated time."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from heapq import heappop, heappush
from itertools import count
from random import Random
from struct import error as struct_error
from struct import pack_into, unpack_from
from time import process_time
from typing import Any, Final, TypeAlias, TypeVar

from simcore.sandbox.launches import SIGNAL, WAIT, Answer, Description, Question, Rank, Usage
from simcore.sandbox.wasm.engine import Crash, Fiber, Import, Module

Handler: TypeAlias = Callable[..., int | None]
"""Serves a guest's call, given its thread and arguments. None leaves the thread to `wake`."""
Part = TypeVar("Part")

NANOSECONDS_PER_FUEL: Final = 0.1
SLICE_FUEL: Final = 20_000_000
MOST_MEMORY: Final = 1 << 30
TURN_SECONDS: Final = 0.5
TURN_BYTES: Final = 1 << 20
SIGABRT, SIGFPE, SIGSEGV = 6, 8, 11
_HARMLESS_SIGNALS: Final = frozenset({17, 18, 19, 20, 21, 22, 23, 28})

_SIGNALS: Final = {
    "UNREACHABLE": SIGABRT, "INTEGER_DIVISION_BY_ZERO": SIGFPE, "INTEGER_OVERFLOW": SIGFPE,
}  # fmt: skip


class LabError(Exception):
    """The lab refused a call. The argument is the name of an errno."""


class MustWaitError(Exception):
    """The lab cannot answer yet. The handler is called again later, from its start."""


class Thread:
    def __init__(self, process: "Process", fiber: Fiber, clock: int) -> None:
        self.process, self.launch, self.fiber, self.clock = process, process.launch, fiber, clock
        self.result = 0
        self.is_served = True
        self.waits_for = ""
        """Why it is blocked, in words for a report of a deadlock."""
        self.fuel_charged = fiber.fuel

    def ask(self, name: str, *args: Any) -> Any:
        """Call on the lab. Ask before changing anything: this may raise `MustWaitError`."""
        answer = self.launch.answer(Question(self.clock, self.process.rank, name, list(args)))
        self.clock = max(self.clock, answer.time)
        if answer.error:
            raise LabError(answer.error)
        return answer.value


class Process:
    """A rank: its threads and its memory. Other parts keep their state in `part`."""

    def __init__(self, launch: "Launch", rank: int, spec: Rank) -> None:
        self.launch, self.rank, self.spec = launch, rank, spec
        self.memory = launch.module.new_memory(MOST_MEMORY)
        self.word = "Q" if launch.module.is_64_bit else "I"
        """The `struct` format of a pointer or a size."""
        self.random = Random(f"{launch.description.seed}:{spec.pid}")
        self.threads: list[Thread] = []
        self.runnable = self.cpu_time = self.reported_memory = 0
        self.has_ended = False
        self.crash_signal = 0
        """What its next trap stands for, if it has said."""
        self.uncounted_memory = 0
        """Bytes of its memory that a real process would not have, or would share."""
        self.on_cpus = [self]
        """The living processes that share its CPUs: it and its forks."""
        self.catches: dict[int, bool] = {}
        """The signals that it catches (True) or ignores."""
        self.signals: list[int] = []
        self.on_signal: list[Callable[[], None]] = []
        self.on_end: list[Callable[[int], None]] = []
        """Each is given the status, as waitpid gives it."""
        self._parts: dict[object, Any] = {}

    def part(self, make: Callable[["Process"], Part]) -> Part:
        if make not in self._parts:
            self._parts[make] = make(self)
        found: Part = self._parts[make]
        return found

    def span(self, address: int, size: int) -> memoryview:
        """Raises IndexError outside the memory, which crashes the process."""
        if address < 0 or size < 0 or address + size > len(self.memory.view):
            raise IndexError(address)
        return self.memory.view[address : address + size]

    def store(self, address: int, data: bytes | memoryview) -> None:
        self.span(address, len(data))[:] = data

    def pack(self, layout: str, address: int, *values: int | float) -> None:
        self.span(address, 0)  # a negative address would count from the end
        pack_into(f"<{layout}", self.memory.view, address, *values)

    def unpack(self, layout: str, address: int) -> tuple[Any, ...]:
        self.span(address, 0)
        return unpack_from(f"<{layout}", self.memory.view, address)


class Launch:
    def __init__(
        self,
        description: Description,
        module: Module,
        handlers: Mapping[Import, Handler],
        record: Iterable[Answer],
    ) -> None:
        """`record` holds the answers of earlier turns, which are used before the lab is asked."""
        self.description, self.module, self._handlers = description, module, handlers
        self.processes = [Process(self, rank, spec) for rank, spec in enumerate(description.ranks)]
        self.now = 0
        self._record: list[deque[Answer]] = [deque() for _ in self.processes]
        self._answered = 0
        self._signals: dict[int, list[Answer]] = {}  # by how many answers come before them
        self._agenda: list[tuple[int, int, Thread | Callable[[], None]]] = []
        self._order = count()
        self._parked: list[Thread] = []
        self._may_be_answered = False  # one of them was told to wait in an earlier turn
        self._usage: list[Usage] = []
        self._parts: dict[object, Any] = {}
        self._ask_lab: Callable[[Question], Answer]
        self._traffic = 0
        self.expect(record)

    def expect(self, record: Iterable[Answer]) -> None:
        """Add to the record. A signal stays off the agenda until the answers before it are used."""
        position = self._answered + sum(map(len, self._record))
        for answer in record:
            if answer.error == SIGNAL:
                self._signals.setdefault(position, []).append(answer)
            else:
                self._record += [deque() for _ in range(answer.rank + 1 - len(self._record))]
                self._record[answer.rank].append(answer)
                position += 1
        self._plan_signals()

    def _plan_signals(self) -> None:
        for each in self._signals.pop(self._answered, ()):
            self.call_at(each.time, partial(self.signal, self.processes[each.rank], each.value))

    def signal(self, process: Process, signal: int) -> None:
        if process.has_ended:
            return
        if process.catches.get(signal):
            process.signals += [signal] * (signal not in process.signals)
            for action in process.on_signal:
                action()
        elif signal not in process.catches and signal not in _HARMLESS_SIGNALS:
            thread = process.threads[0]
            thread.clock = self.now
            self.exit(thread, 0, signal)

    def add_process(self, spec: Rank) -> Process:
        """A fork, which the lab has been told of."""
        self.processes.append(process := Process(self, len(self.processes), spec))
        self._record += [deque() for _ in range(len(self.processes) - len(self._record))]
        return process

    def part(self, make: Callable[["Launch"], Part]) -> Part:
        if make not in self._parts:
            self._parts[make] = make(self)
        found: Part = self._parts[make]
        return found

    def set_part(self, make: Callable[["Launch"], Part], part: Part) -> None:
        self._parts[make] = part

    def new_thread(self, process: Process, clock: int, slice_fuel: int = SLICE_FUEL) -> Thread:
        """The caller then starts a call on its fiber."""
        return self.add_thread(process, Fiber(self.module, process.memory, slice_fuel), clock)

    def add_thread(self, process: Process, fiber: Fiber, clock: int) -> Thread:
        thread = Thread(process, fiber, clock)
        process.threads.append(thread)
        self.wake(thread, 0, clock)
        return thread

    def wake(self, thread: Thread, result: int, at: int) -> None:
        """End the call that a thread is blocked in, no earlier than its own clock."""
        thread.result, thread.is_served, thread.waits_for = result, True, ""
        thread.clock = max(thread.clock, at)
        thread.process.runnable += 1
        heappush(self._agenda, (thread.clock, next(self._order), thread))

    def call_at(self, time: int, action: Callable[[], None]) -> None:
        heappush(self._agenda, (time, next(self._order), action))

    def answer(self, question: Question) -> Answer:
        if record := self._record[question.rank]:
            answer = record.popleft()
            self._may_be_answered |= answer.error == WAIT
        else:
            answer = self._ask_lab(question)
            carried = (*question.args, answer.value)
            self._traffic += 100 + sum(len(each) for each in carried if isinstance(each, bytes))
        self._answered += 1
        if self._signals:
            self._plan_signals()
        if answer.error == WAIT:
            raise MustWaitError
        return answer

    def run(self, ask_lab: Callable[[Question], Answer], reached: int) -> bool:
        """Take a turn, which goes at least to `reached`. True if it ends blocked on the lab."""
        self._ask_lab, self._traffic, ends_at = ask_lab, 0, process_time() + TURN_SECONDS
        self._may_be_answered = bool(self._parked)
        while not self.has_ended:
            for _ in range(64):
                if not self._agenda:
                    break
                self.now, _order, item = heappop(self._agenda)
                if not isinstance(item, Thread):
                    item()
                elif not item.process.has_ended and self._serve(item):
                    break
            if self._agenda or self.has_ended:
                is_over = process_time() > ends_at or self._traffic > TURN_BYTES
                if is_over and self.now >= reached and not any(self._record):
                    return False
            elif not self._parked:
                self._end_deadlock()
            elif self._may_be_answered:
                self._unpark()
            else:
                return True
        return False

    @property
    def has_ended(self) -> bool:
        return all(process.has_ended for process in self.processes)

    def unpark(self, thread: Thread) -> bool:
        """Stop waiting for the lab on this thread's behalf. False if it was not waiting."""
        if is_parked := thread in self._parked:
            self._parked.remove(thread)
        return is_parked

    def _unpark(self) -> None:
        parked, self._parked, self._may_be_answered = self._parked, [], False
        for thread in parked:
            self.wake(thread, 0, 0)
            thread.is_served = False

    def _serve(self, thread: Thread) -> bool:
        """Serve the thread's call, or let it compute up to its next. True if that took long."""
        process, fiber = thread.process, thread.fiber
        if not thread.is_served:
            process.runnable -= 1
            self._handle(thread)
            return False
        is_over = fiber.resume(thread.result)
        work = int((fiber.fuel - thread.fuel_charged) * NANOSECONDS_PER_FUEL)
        thread.fuel_charged = fiber.fuel
        process.cpu_time += work
        rivals = process.runnable
        if len(process.on_cpus) > 1:
            rivals = sum(each.runnable for each in process.on_cpus)
        thread.clock += work * max(rivals, process.spec.cpus) // process.spec.cpus
        if len(process.memory.view) - process.uncounted_memory != process.reported_memory:
            self._note_usage(process, thread.clock)
        if not is_over:
            thread.is_served = fiber.request is None
            heappush(self._agenda, (thread.clock, next(self._order), thread))
        elif fiber.crash or thread is process.threads[0]:
            self.call_at(thread.clock, lambda: self._end_with_fiber(thread))
        else:
            process.runnable -= 1
            process.threads.remove(thread)
            fiber.close()
        return fiber.request is None

    def _handle(self, thread: Thread) -> None:
        assert thread.fiber.request
        name, args = thread.fiber.request
        try:
            result = self._handlers[name](thread, *args)
        except MustWaitError:
            self._parked.append(thread)
        except (IndexError, struct_error):
            self.exit(thread, 0, SIGSEGV, Crash("", f"a bad address was given to {name[1]}", []))
        else:
            if result is not None:
                self.wake(thread, result, 0)

    def _end_with_fiber(self, thread: Thread) -> None:
        crash = thread.fiber.crash
        signal = (thread.process.crash_signal or _SIGNALS.get(crash.code, SIGSEGV)) if crash else 0
        self.exit(thread, 0 if crash else thread.fiber.returned or 0, signal, crash)

    def _end_deadlock(self) -> None:
        stuck = [
            (process.rank, thread.waits_for)
            for process in self.processes
            if not process.has_ended
            for thread in process.threads
        ]
        self.answer(Question(self.now, stuck[0][0], "deadlock", [stuck]))
        for process in self.processes:
            process.has_ended = True

    def exit(self, thread: Thread, code: int, signal: int = 0, crash: Crash | None = None) -> None:
        """End the thread's whole process."""
        process = thread.process
        if not process.has_ended:
            self._note_usage(process, thread.clock)
            thread.ask("exit", code & 255, signal, crash)
            process.has_ended = True
            self._parked = [each for each in self._parked if each.process is not process]
            process.on_cpus.remove(process)
            for action in process.on_end:
                action(signal or (code & 255) << 8)

    def _note_usage(self, process: Process, time: int) -> None:
        process.reported_memory = len(process.memory.view) - process.uncounted_memory
        self._usage.append(Usage(time, process.rank, process.cpu_time, process.reported_memory))

    def take_usage(self) -> list[Usage]:
        for process in self.processes:
            if not process.has_ended:
                self._note_usage(process, self.now)
        usage, self._usage = self._usage, []
        return sorted(usage, key=lambda each: each.time)

    def close(self) -> None:
        for process in self.processes:
            for thread in process.threads:
                thread.fiber.close()
