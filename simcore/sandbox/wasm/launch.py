"""The processes of a launch and their threads, each of which has a clock of its own."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from random import Random
from struct import error as struct_error
from typing import Any, Final, TypeAlias, TypeVar

from simcore.sandbox.launches import PACE, Answer, Description, Question, Rank, Usage
from simcore.sandbox.toolchain.crashes import describe_crash
from simcore.sandbox.toolchain.target import GUARD_BYTES, STACK_BYTES
from simcore.sandbox.wasm.addresses import AddressSpace
from simcore.sandbox.wasm.deadlocks import Stuck, describe_deadlock
from simcore.sandbox.wasm.engine import Crash, Fiber, Import, Module
from simcore.sandbox.wasm.lanes import Lanes
from simcore.sandbox.wasm.laps import BehindError, Laps, MustWaitError, check_topic
from simcore.sandbox.wasm.pace import Node, nanoseconds_per_fuel

Handler: TypeAlias = Callable[..., int | None]
"""Serves a guest's call, given its thread and arguments. None leaves the thread to `wake`."""
AHEAD: Final[dict[Import, Handler]] = {}
"""Serve the calls that no other process can notice yet, so a rank need not wait for its turn.
One that gives None, or fails, has changed nothing, and the call is then served as usual."""
Part = TypeVar("Part")

SLICE_FUEL: Final = 20_000_000
MOST_MEMORY: Final = 1 << 30
"""The bytes that all of a launch's processes may hold together."""
MEMORY_LIMIT: Final = f"a program gets {MOST_MEMORY >> 30} GB of real memory in all"
_FUEL_PER_COST: Final = 6
_MOST_CALLS_AHEAD: Final = 16
_AHEAD_COST: Final = 4000
_BAD_ARGUMENTS: Final = LookupError, TypeError, ValueError, OverflowError, struct_error
SIGABRT, SIGFPE, SIGSEGV = 6, 8, 11
_HARMLESS_SIGNALS: Final = frozenset({17, 18, 19, 20, 21, 22, 23, 28})

_SIGNALS: Final = {
    "UNREACHABLE": SIGABRT, "INTEGER_DIVISION_BY_ZERO": SIGFPE, "INTEGER_OVERFLOW": SIGFPE,
}  # fmt: skip


class LabError(Exception):
    """The lab refused a call. The argument is the name of an errno."""


class Thread:
    def __init__(self, process: "Process", fiber: Fiber, clock: int) -> None:
        self.process, self.launch, self.fiber, self.clock = process, process.launch, fiber, clock
        self.number, self.result = process.threads_started, 0
        self.track = self.launch.lanes.add(process.rank, self.number, clock)
        self.is_sending = False
        """Whether the call that it is blocked in sends a message."""
        self.has_waited = False  # for the lab, in its current call
        self.is_served = True
        self.waits_for = ""
        """Why it is blocked, in words for a report of a deadlock."""
        self.describe_wait: Callable[[], str] | None = None
        """Gives those words instead, where they would cost too much to make at each call."""
        self.fuel_charged = fiber.fuel
        self.prepaid_fuel = 0
        """Of a library whose time the host has counted already."""

    def explain_wait(self) -> str:
        return self.describe_wait() if self.describe_wait else self.waits_for

    def ask(self, name: str, *args: Any) -> Any:
        """Call on the lab. Ask before changing anything: this may raise `MustWaitError`."""
        if self.process.before_asking:
            self.process.before_asking(self, name, args)
        answer = self.launch.answer(Question(self.clock, self.process.rank, name, list(args)))
        self.clock = max(self.clock, answer.time)
        if answer.error:
            raise LabError(answer.error)
        return answer.value

    def note_sleep(self, until: int) -> None:
        """Tell the lab, so that its clock does not hurry there and others may have the CPUs."""
        self.ask("sleep", until)
        if not self.process.runnable:
            self.launch.note_usage(self.process, self.clock, cpus=0)
            self.launch.note_usage(self.process, until)


class Process(AddressSpace):
    """A rank: its threads and its memory. Other parts keep their state in `part`."""

    def __init__(self, launch: "Launch", rank: int, spec: Rank) -> None:
        self.module = launch.other_modules.get(spec.program, launch.module)
        super().__init__(self.module.new_memory(MOST_MEMORY), self.module.is_64_bit)
        self.launch, self.rank, self.spec = launch, rank, spec
        self._random: Random | None = None
        self.threads: list[Thread] = []
        self.threads_started = 0
        self.runnable = self.cpu_time = self.counted_memory = self.noted_memory = 0
        self.peak_memory = 0
        self.node, self.cpus_wanted = launch.nodes.setdefault(spec.host, Node()), 0
        self.want_cpus(int(rank < len(launch.description.ranks)))
        self.nanoseconds_per_fuel = nanoseconds_per_fuel(launch.description, spec)
        self.time_scale = launch.description.time_scale
        self.unscaled_memory = 1 << 20
        """What it takes to start, which the exercise's scale leaves alone."""
        self.has_ended = False
        self.crash_signal = 0
        """What its next trap stands for, if it has said."""
        self.uncounted_memory = GUARD_BYTES + STACK_BYTES if launch.module.is_64_bit else 0
        """Bytes of its memory that a real process would not have, or would share."""
        self.resume: Callable[[Thread], bool] | None = None
        """Runs one of its threads for a while, if the fiber's own way will not do."""
        self.before_asking: Callable[[Thread, str, tuple[Any, ...]], None] | None = None
        """It is told of each call on the lab, and may make some of its own first."""
        self.prelude: deque[Answer] = deque()
        """The answers that it had in a launch of its own, up to where it started MPI."""
        self.on_cpus = [self]
        """The living processes that share its CPUs: it and its forks."""
        self.catches: dict[int, bool] = {}
        """The signals that it catches (True) or ignores."""
        self.signals: list[int] = []
        self.after_handler: Callable[[], None] | None = None
        """How it ends, if it has crashed and its handler returns."""
        self.signal_handler: Thread | None = None
        """While there is one, the first thread does not go on: it `is_interrupted`."""
        self.is_interrupted = False
        self.on_signal: list[Callable[[], None]] = []
        self.on_end: list[Callable[[int], None]] = []
        """Each is given the status, as waitpid gives it."""
        self._parts: dict[object, Any] = {}

    def part(self, make: Callable[["Process"], Part]) -> Part:
        if make not in self._parts:
            self._parts[make] = make(self)
        found: Part = self._parts[make]
        return found

    @property
    def random(self) -> Random:
        self._random = self._random or Random(f"{self.launch.description.seed}:{self.spec.pid}")
        return self._random

    def want_cpus(self, number: int) -> None:
        if number != self.cpus_wanted:
            self.node.want(number - self.cpus_wanted)
            self.cpus_wanted = number

    @property
    def used_memory(self) -> int:
        return max(len(self.memory.view) - self.uncounted_memory, 0)

    def scaled(self, memory: int) -> int:
        excess = max(memory - self.unscaled_memory, 0)
        return memory + int(excess * (self.launch.description.memory_scale - 1))


class Launch(Laps[Thread]):
    def __init__(
        self,
        description: Description,
        module: Module,
        handlers: Mapping[Import, Handler],
        record: Iterable[Answer],
        other_modules: Mapping[str, Module] = {},
    ) -> None:
        """`other_modules` are those of the ranks that name a program of their own."""
        super().__init__(record)
        self.other_modules = other_modules
        self.description, self.module, self._handlers = description, module, handlers
        self.nodes: dict[str, Node] = {}
        self.processes = [Process(self, rank, spec) for rank, spec in enumerate(description.ranks)]
        self.used_memory = 0
        self.heard: list[Answer] = []
        """What would be its prelude, if it may join others."""
        self.lanes = Lanes()
        self._usage: list[Usage] = []
        self._parts: dict[object, Any] = {}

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
        return self.add_thread(process, Fiber(process.module, process.memory, slice_fuel), clock)

    def add_thread(self, process: Process, fiber: Fiber, clock: int) -> Thread:
        thread = Thread(process, fiber, clock)
        process.threads.append(thread)
        process.threads_started += 1
        self.wake(thread, 0, clock)
        return thread

    def wake(self, thread: Thread, result: int, at: int) -> None:
        """End the call that a thread is blocked in, no earlier than its own clock."""
        thread.result, thread.is_served, thread.waits_for = result, True, ""
        thread.describe_wait = None
        if thread.is_sending and thread.track:
            thread.track.sending.fill(thread.clock, at, 1.0)
        thread.clock, thread.is_sending = max(thread.clock, at), False
        thread.process.runnable += 1
        self._plan(thread.clock, thread)

    def answer(self, question: Question) -> Answer:
        if prelude := self.processes[question.rank].prelude:
            return check_topic(question, prelude.popleft())
        answer = self._hear(question)
        if self.description.may_join:
            self.heard.append(answer)
        return answer

    def _learn_pace(self) -> bool:
        if not self.module.metered:
            return False
        answer = self._hear(Question(self.now, 0, PACE, []))
        if answer.time > self.now:
            self._not_before = answer.time
        for host, pools in (answer.value or {}).items():
            self.nodes[host].share(pools)
        return any(node.is_contended for node in self.nodes.values())

    def _deliver(self, signal: Answer) -> None:
        self.signal(self.processes[signal.rank], signal.value)

    def _ask_again(self, thread: Thread, time: int) -> None:
        self.wake(thread, 0, time)
        thread.is_served = False

    @property
    def has_ended(self) -> bool:
        return all(process.has_ended for process in self.processes)

    def _serve(self, thread: Thread) -> bool:
        process, fiber = thread.process, thread.fiber
        if process.has_ended:
            return False
        if not thread.is_served:
            process.runnable -= 1
            self._handle(thread)
            return False
        if process.signal_handler and thread is process.threads[0]:
            process.runnable, process.is_interrupted = process.runnable - 1, True
            return False
        is_over = self._compute(thread)
        if len(self.description.ranks) > 1 and len(process.threads) == 1:
            for _ in range(_MOST_CALLS_AHEAD):
                if not self._serve_ahead(thread):
                    break
                is_over = self._compute(thread)
        if not is_over:
            thread.is_served = fiber.request is None
            self._plan(thread.clock, thread)
        elif fiber.crash or thread is process.threads[0]:
            self.call_at(thread.clock, lambda: self._end_with_fiber(thread))
        else:
            process.runnable -= 1
            self.remove_thread(thread)
            if thread is process.signal_handler:
                self._end_interruption(process, thread.clock)
        return fiber.request is None

    def _compute(self, thread: Thread) -> bool:
        """Up to the thread's next call, or for a slice. True if it is over."""
        process, fiber = thread.process, thread.fiber
        is_over = process.resume(thread) if process.resume else fiber.resume(thread.result)
        fuel, thread.fuel_charged = fiber.fuel - thread.fuel_charged, fiber.fuel
        self.cost += fuel // _FUEL_PER_COST
        prepaid = min(fuel, thread.prepaid_fuel)
        fuel, thread.prepaid_fuel = fuel - prepaid, thread.prepaid_fuel - prepaid
        self.work(thread, fuel * process.nanoseconds_per_fuel * process.time_scale)
        if len(process.memory.view) - process.uncounted_memory > process.counted_memory:
            self.count_memory(thread, process.used_memory)
        return is_over

    def _serve_ahead(self, thread: Thread) -> bool:
        request = thread.fiber.request
        if request is None or (handler := AHEAD.get(request[0])) is None:
            return False
        try:
            result = handler(thread, *request[1])
        except _BAD_ARGUMENTS:
            return False
        if result is not None:
            thread.result, self.cost = result, self.cost + _AHEAD_COST
        return result is not None

    def _end_interruption(self, process: Process, time: int) -> None:
        if process.after_handler:
            self.call_at(time, process.after_handler)
        elif process.is_interrupted:
            self.wake(process.threads[0], process.threads[0].result, time)
        process.signal_handler, process.is_interrupted = None, False

    def remove_thread(self, thread: Thread) -> None:
        """One that has ended, and is not its process's first."""
        thread.process.threads.remove(thread)
        thread.fiber.close()
        if thread.track:
            thread.track.end = thread.clock

    def work(self, thread: Thread, nanoseconds: float) -> None:
        """Take CPU time, which lasts longer if there are too few CPUs."""
        process, cpus, rivals = thread.process, thread.process.spec.cpus, thread.process.runnable
        if len(process.on_cpus) > 1:
            rivals = sum(each.runnable for each in process.on_cpus)
        process.cpu_time += int(nanoseconds)
        process.on_cpus[0].want_cpus(min(rivals, cpus) or 1)
        slowdown = max(rivals, cpus) / cpus * process.node.crowding
        start = max(thread.clock, 0 if process.prelude else self._not_before)
        thread.clock = start + int(nanoseconds * slowdown)
        if thread.track:
            thread.track.computing.fill(start, thread.clock, 1 / slowdown)

    def count_memory(self, thread: Thread, memory: int) -> None:
        """The thread's process has come to use this much, or wants to."""
        process = thread.process
        self.used_memory += memory - process.counted_memory
        process.counted_memory = memory
        if self.used_memory > MOST_MEMORY or memory > process.noted_memory * 17 // 16:
            self.note_usage(process, thread.clock)
        if self.used_memory > MOST_MEMORY:
            self.stop(thread.clock, MEMORY_LIMIT)

    def stop(self, time: int, reason: str) -> None:
        """End the whole launch at once, for a limit of the simulator."""
        if not self.has_ended:
            self.now = max(self.now, time)
            self.answer(Question(self.now, 0, "limit", [reason]))
        for process in self.processes:
            process.has_ended = True
        self._agenda.clear()

    def _handle(self, thread: Thread) -> None:
        assert thread.fiber.request
        name, args = thread.fiber.request
        try:
            result = self._handlers[name](thread, *args)
        except BehindError:
            thread.process.runnable += 1
            raise
        except MustWaitError:
            if not thread.has_waited:
                thread.has_waited, self._parked_since = True, self.now
            self._parked.append(thread)
        except (*_BAD_ARGUMENTS, LabError):
            self.exit(thread, 0, SIGSEGV, Crash("", f"a bad argument was given to {name[1]}", []))
        else:
            thread.has_waited = False
            if result is not None:
                self.wake(thread, result, 0)

    def _end_with_fiber(self, thread: Thread) -> None:
        crash = thread.fiber.crash
        signal = (thread.process.crash_signal or _SIGNALS.get(crash.code, SIGSEGV)) if crash else 0
        if crash and self.module.is_64_bit:
            cause = describe_crash(
                self._binary(thread.process.spec.program), signal, crash.code, crash.frames
            )
            crash = Crash("", cause, crash.frames)
        end = partial(self.exit, thread, 0 if crash else thread.fiber.returned or 0, signal, crash)
        process = thread.process
        is_fault = signal in (SIGSEGV, SIGFPE) and self.module.is_64_bit
        if is_fault and process.catches.get(signal) and not process.signal_handler:
            process.runnable, process.after_handler = process.runnable - 1, end
            self.signal(process, signal)
        else:
            end()

    def _binary(self, program: str) -> bytes:
        binary: bytes = self._ask_lab(Question(0, 0, f".binary {program}", [])).value
        return binary

    def _end_deadlock(self) -> None:
        stuck = [
            Stuck(
                process.rank,
                thread.number,
                thread.explain_wait(),
                thread.fiber,
                process.spec.program,
            )
            for process in self.processes
            if not process.has_ended
            for thread in process.threads
        ]
        report = describe_deadlock(stuck, self._binary if self.module.is_64_bit else lambda _: b"")
        self.answer(Question(self.now, stuck[0].rank, "deadlock", [report]))
        for process in self.processes:
            process.has_ended = True

    def exit(self, thread: Thread, code: int, signal: int = 0, crash: Crash | None = None) -> None:
        """End the thread's whole process."""
        process = thread.process
        if not process.has_ended:
            self.note_usage(process, thread.clock, cpus=0)
            thread.ask("exit", code & 255, signal, crash)
            process.has_ended = True
            process.want_cpus(0)
            self.used_memory -= process.counted_memory
            self._parked = [each for each in self._parked if each.process is not process]
            for track in filter(None, (each.track for each in process.threads)):
                track.end = thread.clock
            process.on_cpus.remove(process)
            for action in process.on_end:
                action(signal or (code & 255) << 8)

    def note_usage(self, process: Process, time: int, cpus: int | None = None) -> None:
        process.noted_memory, threads = process.counted_memory, len(process.threads)
        memory = process.scaled(process.counted_memory)
        process.peak_memory = max(process.peak_memory, memory)
        cpus = process.cpus_wanted if cpus is None else cpus
        self._usage.append(Usage(time, process.rank, process.cpu_time, memory, threads, cpus))

    def take_usage(self) -> list[Usage]:
        """Up to now, although a thread may have run on a little beyond."""
        usage = sorted(self._usage, key=lambda each: each.time)
        due = [each for each in usage if each.time <= self.now]
        self._usage = usage[len(due) :]
        has_grown = {each.rank for each in self._usage}
        for process in self.processes:
            if not process.has_ended:
                ahead = sum(max(thread.clock - self.now, 0) for thread in process.threads)
                memory = 0 if process.rank in has_grown else process.scaled(process.counted_memory)
                used = max(process.cpu_time - ahead, 0), memory
                cpus = process.cpus_wanted if process.runnable else 0
                due.append(Usage(self.now, process.rank, *used, len(process.threads), cpus))
        return due

    def close(self) -> None:
        for process in self.processes:
            for thread in process.threads:
                thread.fiber.close()
            process.memory.release()
