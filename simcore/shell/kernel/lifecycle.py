"""The life of a process: its turns, signals and end."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Final

from msgspec import Struct, field

from simcore.shell.command import AGAIN, CommandError, Progress, Task, UsageError, Wait
from simcore.shell.fs import FileSystem, FsError
from simcore.shell.kernel import memory, meters
from simcore.shell.kernel.events import KernelEvent, LimitReached
from simcore.shell.kernel.loader import Start
from simcore.shell.kernel.memory import Memory
from simcore.shell.kernel.process import (
    MAX_PROCESSES,
    MAX_STEP_FUEL,
    Blocked,
    Exit,
    Group,
    Killed,
    LongStep,
    OverLimit,
    Process,
)
from simcore.shell.kernel.scheduler import Scheduler
from simcore.shell.kernel.stored import SavedTask
from simcore.shell.kernel.streams import (
    TERMINAL_ERROR,
    TERMINAL_IN,
    Streams,
    StreamTable,
)
from simcore.shell.kernel.terminal import Terminal
from simcore.shell.signals import (
    HARMLESS,
    SIGCHLD,
    SIGCONT,
    SIGKILL,
    SIGPIPE,
    SIGSTOP,
    SIGXCPU,
    STOPPING,
)
from simcore.shell.text import encode
from simcore.units import Millis

FIRST_PID: Final = 4100
STEP_FUEL: Final = 8
_FOR_PIPE: Final = Wait()


class Tables(Struct):
    terminal: Terminal
    now: Millis
    seed: int
    next_pid: int = FIRST_PID
    processes: dict[int, Process] = {}
    tasks: dict[int, SavedTask] = {}
    ready: list[int] = []
    streams: StreamTable = field(default_factory=StreamTable)
    fuel: meters.Meters = field(default_factory=meters.Meters)
    exits: list[Exit] = []
    memory: Memory = field(default_factory=Memory)
    requests: dict[int, str] = {}
    """The key of the outside result that each process waits for, oldest first."""
    results: dict[int, bytes] = {}
    requests_made: int = 0


class Finished(Task, tag="finished"):
    """A command that is done, but whose last output still overfills a pipe."""

    status: int

    def step(self, proc: Process) -> Progress:
        return self.status


class Lifecycle:
    def __init__(self, fs: FileSystem, tables: Tables) -> None:
        self.fs = fs
        self.now = fs.now = tables.now
        self.seed = tables.seed
        self.terminal = tables.terminal
        self.processes = tables.processes
        self.requests, self.results = tables.requests, tables.results
        self.events: list[KernelEvent] = []
        self.exit_watchers: list[Callable[[Process, Exit], None]] = []
        self.step_fuel = self.step_writes = 0
        self.preempted = False
        """Set when the running process should end its step as soon as it can."""
        self.is_hurried = self.gave_up = False
        self.held_output: list[tuple[int, bytearray]] | None = None
        """If it is a list, writes go there, each with its descriptor."""
        self._tables = tables
        self.streams = Streams(tables.streams, fs, lambda stream: self._scheduler.wake(stream))
        self._scheduler: Scheduler = Scheduler(tables.processes, tables.ready, self.streams)
        self._running: Process | None = None
        self._fatal_signal = 0
        self._members: dict[int | None, dict[int, Process]] = {}
        self._sizes: dict[Group, int] = {}

    def write(self, stream: int, data: bytes) -> bool:
        raise NotImplementedError

    @contextmanager
    def hurrying(self, is_hurried: bool = True) -> Iterator[None]:
        """Meanwhile a long step raises `LongStep`."""
        before, self.is_hurried = self.is_hurried, is_hurried
        try:
            yield
        finally:
            self.is_hurried, gave_up, self.gave_up = before, self.gave_up, False
            if gave_up:  # Another exception may have taken its place as the step unwound.
                raise LongStep

    @property
    def busy(self) -> bool:
        """Whether `run` has anything to do before the clock moves."""
        return bool(self._scheduler.ready)

    @property
    def next_wake(self) -> Millis | None:
        return self._scheduler.next_wake

    def advance(self, now: Millis) -> None:
        """Set the clock, no further than `next_wake`, and wake the processes that are due."""
        if now != self.now:
            self._tables.fuel.line = self._tables.fuel.shown = 0
        self.now = self.fs.now = now
        self._scheduler.advance(now)

    def wake(self, condition: str) -> None:
        """Step the tasks that returned `Wait(on=(condition,))`."""
        self._scheduler.wake(condition)

    def run(self, fuel: int) -> int:
        """Give turns until nothing can run or `fuel` is spent. Returns what was spent."""
        spent, ready = 0, self._scheduler.ready
        while ready and spent < fuel:
            proc = self.processes[ready.popleft()]
            self._turn(proc)
            spent += self.step_fuel
            if proc.pid in self.processes:
                self._tables.memory.spend(proc, self.step_fuel)
            if self._tables.memory.estimate > self._tables.memory.weigh_above:
                self._free_memory()
        return spent

    @property
    def memory(self) -> int:
        """At least as many bytes as the processes hold."""
        return self._tables.memory.estimate

    def _free_memory(self) -> None:
        """As Linux does when memory runs out, end the largest processes until the rest fit."""
        held = self._tables.memory
        held.weigh(self.processes.values(), self.streams)
        cause = f"the lab's processes hold more than {memory.LIMIT >> 20} MB"
        for proc in sorted(self.processes.values(), key=lambda proc: (-proc.memory, -proc.pid)):
            if held.estimate > memory.LIMIT and proc.pid in self.processes:
                self._stop_runaway(proc, cause)
                if proc.pid in self.processes and proc.memory > memory.LIMIT // 2:
                    self.signal(proc.pid, SIGKILL)  # a shell at its prompt, too large to spare

    def request_outside(self, proc: Process) -> None:
        if proc.pid not in self.requests:
            self._tables.requests_made += 1
            self.requests[proc.pid] = f"{self._tables.requests_made}:{proc.pid}:{self.now}"

    def end(self, proc: Process, code: int, signal: int) -> None:
        """End a process that another one acts for."""
        self._unqueue(proc)
        self._scheduler.forget(proc)
        self._end(proc, code, signal)

    def deliver(self, answers: Mapping[str, bytes | None]) -> None:
        """Hand over outside results. One that no process waits for any more is dropped."""
        for pid, key in list(self.requests.items()):
            if key in answers and pid in self.requests:
                del self.requests[pid]
                proc, answer = self.processes[pid], answers[key]
                if answer is None:
                    self._stop_runaway(proc, "its sandbox failed")
                    continue
                self.results[pid] = answer
                if proc.wait and proc.wait.until is None:  # else it is serving a delay
                    self._scheduler.resume(proc)

    def take_exits(self) -> list[Exit]:
        """The ends of the processes that `spawn` started, since the last call."""
        exits, self._tables.exits = self._tables.exits, []
        return exits

    def members(self, group: Group) -> list[Process]:
        """The processes whose group starts with `group`, oldest first; () is the login session."""
        fellows = self._members.get(group[0] if group else None, {})
        return [proc for proc in fellows.values() if proc.group[: len(group)] == group]

    def offspring(self, proc: Process) -> int:
        """How many processes share its group."""
        return self._sizes[proc.group]

    def _enrol(self, proc: Process) -> None:
        self._sizes[proc.group] = self._sizes.get(proc.group, 0) + 1
        self._members.setdefault(proc.group[0] if proc.group else None, {})[proc.pid] = proc
        if proc.group and proc.group[0] not in self._tables.fuel.jobs:
            self._tables.fuel.jobs[proc.group[0]] = meters.Meter()

    def _turn(self, proc: Process) -> None:
        self._running, self._fatal_signal, self.preempted = proc, 0, False
        self.step_fuel, self.step_writes = STEP_FUEL, 0
        self.fs.writer, self.fs.bulk = proc.group, 0
        try:
            step = self._step(proc)
        except Killed as killed:
            step, self._fatal_signal = AGAIN, killed.signal
        except OverLimit as excess:
            self._running = None
            self._scheduler.ready.append(proc.pid)
            self.step_fuel = min(self.step_fuel, MAX_STEP_FUEL)
            self._tables.fuel.line += self.step_fuel
            self._stop_runaway(proc, str(excess))
            return
        self._running = None
        self.fs.writer = ()
        if self._fatal_signal:
            self._kill(proc, self._fatal_signal)
            return
        if isinstance(step, int) and proc.full_pipe:
            proc.task, step = Finished(step), AGAIN
        self._settle(proc, step)

    def _step(self, proc: Process) -> Progress:
        if proc.full_pipe and self._pipe_still_full(proc):
            return AGAIN
        try:
            while True:
                step = proc.task.step(proc)
                if proc.gathered and not isinstance(step, Wait):
                    proc.forget_gathered(keeps_unfinished=isinstance(step, Task))
                if not isinstance(step, Task):
                    return step
                proc.task, self.step_writes = step, 0
                proc.charge(STEP_FUEL)
        except Blocked as blocked:
            if isinstance(proc.task, Start):
                proc.writes_done = self.step_writes
            return Wait(read=(blocked.fd,))
        except (CommandError, UsageError, FsError) as error:
            proc.writes_done = 0
            if str(error):
                proc.error(str(error))
            return error.status if isinstance(error, CommandError) else 1

    def _pipe_still_full(self, proc: Process) -> bool:
        outlet = self.streams.outlet_of(proc.full_pipe)
        if outlet and outlet.holds_up_writer and not proc.signals:
            return True
        self.streams.abandon(proc.full_pipe)
        proc.full_pipe = 0
        if outlet is None and not (proc.ignored | proc.caught) >> SIGPIPE - 1 & 1:
            raise Killed(SIGPIPE)
        return False

    def _settle(self, proc: Process, step: Progress) -> None:
        attended = not proc.group or (proc.pgid == self.terminal.foreground and not proc.remote)
        fuel, delay = self._tables.fuel, 0
        owed = fuel.owed(self.step_fuel, self.fs.bulk)
        if attended:
            fuel.line += owed
        else:
            delay = fuel.delay_for(proc, self.step_fuel, owed)
        if isinstance(step, int):
            self._end(proc, step & 255, 0)
            return
        if proc.full_pipe:
            self._scheduler.block(proc, _FOR_PIPE)
        elif delay:
            self._throttle(proc, delay, step)
        elif isinstance(step, Wait) and not self._is_over(proc, step):
            self._scheduler.block(proc, step)
        elif not proc.stopped:
            self._scheduler.ready.append(proc.pid)
        if attended and proc.reading != "command":
            if fuel.shown > meters.LINE_OUTPUT:
                fuel.shown = 0
                most = meters.LINE_OUTPUT >> 20
                self._stop_runaway(proc, f"over {most} MB of output; send it to a file or to less")
            elif fuel.line > meters.LINE_ALLOWANCE:
                self._stop_runaway(proc, "too much computation")

    def _is_over(self, proc: Process, wait: Wait) -> bool:
        if wait.until is not None and wait.until <= self.now:
            return True
        return bool(wait.read) and any(self.readable(proc, fd) for fd in wait.read)

    def readable(self, proc: Process, fd: int) -> bool:
        """Whether a read would return at once."""
        stream = proc.fds.get(fd, 0)
        if 0 < stream <= TERMINAL_ERROR:
            return bool(self.terminal.typed) and self.may_read_terminal(proc)
        return not self.streams.would_block(stream)

    def may_read_terminal(self, proc: Process) -> bool:
        return proc.pgid == self.terminal.foreground or not self.terminal.is_tty

    def _throttle(self, proc: Process, delay: Millis, step: Progress) -> None:
        meter = self._tables.fuel.jobs[proc.group[0]]
        if delay == meters.ENDLESS and meter.endless_since is None:
            meter.endless_since, meter.limit = self.now, meters.ENDLESS_LOOP
            if (notice := LimitReached(meters.ENDLESS_NOTICE)) not in self.events:
                self.events.append(notice)
        if meter.endless_since is not None and self.now - meter.endless_since >= meters.ENDLESS:
            self._kill(proc, SIGXCPU)
        else:
            self._scheduler.block(proc, Wait(until=self.now + delay))

    def _stop_runaway(self, culprit: Process, cause: str) -> None:
        """End the whole command line that `culprit` belongs to.

        An interactive shell survives: it finds SIGKILL among its signals, and prompts again.
        """
        text = f"batchlab: stopped: {cause} (a limit of the simulator)"
        if culprit.group:
            self._tables.fuel.jobs[culprit.group[0]].limit = cause
            self.events.append(LimitReached(f"Job {culprit.group[0]} was stopped: {cause}."))
        stream = culprit.fds.get(2, 0) if culprit.group or culprit.detached else TERMINAL_ERROR
        with suppress(FsError):
            self.write(stream, encode(text + "\n"))
        fuel = self._tables.fuel
        fuel.line = min(fuel.line, meters.LINE_ALLOWANCE - meters.QUANTUM)
        members, foreground = self.members(culprit.group[:1]), self.terminal.foreground
        prompts = [proc for proc in members if proc.takes_terminal_from]
        is_bomb = self.offspring(culprit) >= MAX_PROCESSES
        is_in_front = culprit.pgid == foreground or culprit in prompts[-1:]
        doomed = (culprit.pgid, foreground if is_in_front else 0)
        for proc in members:
            if (is_bomb or proc.pgid in doomed) and not proc.takes_terminal_from:
                self.signal(proc.pid, SIGKILL)
        if prompts and is_in_front:
            prompts[-1].signals.append(SIGKILL)
            self._scheduler.resume(prompts[-1])

    def signal(self, pid: int, signal: int) -> bool:
        """Send a signal, which takes effect at once. False if there is no such process."""
        proc = self.processes.get(pid)
        if proc is None or not signal:
            return proc is not None
        bit = 0 if signal in (SIGKILL, SIGSTOP) else 1 << signal - 1
        if proc is self._running:
            self.preempted = True
        if signal == SIGCONT and proc.stopped:
            proc.stopped = 0
            proc.task.paused(proc)
            if proc.wait is None and proc is not self._running:
                self._scheduler.ready.append(pid)
            self._scheduler.resume(proc)
        if proc.caught & bit:
            if signal not in proc.signals:
                proc.signals.append(signal)
            self._scheduler.resume(proc)
        elif proc.ignored & bit or signal in HARMLESS:
            pass
        elif signal in STOPPING:
            if pid == self.terminal.shell:
                return True  # nothing could ever continue it
            self._unqueue(proc)
            proc.stopped = signal
            proc.task.paused(proc)
            self._tell_parent(proc)
        elif proc is self._running:
            self._fatal_signal = self._fatal_signal or signal
        else:
            self._unqueue(proc)
            self._kill(proc, signal)
        return True

    def signal_pgid(self, pgid: int, signal: int) -> bool:
        """Signal a process group, which is a job in the shell's sense."""
        pids = [p.pid for p in self.processes.values() if p.pgid == pgid and not p.remote]
        for pid in pids:
            self.signal(pid, signal)
        return bool(pids)

    def _unqueue(self, proc: Process) -> None:
        if proc.wait is None and not proc.stopped and proc is not self._running:
            self._scheduler.ready.remove(proc.pid)

    def _kill(self, proc: Process, signal: int) -> None:
        self._scheduler.forget(proc)
        del self.processes[proc.pid]
        outer = self._running, self.step_fuel, self.step_writes
        self._running, self.step_fuel, proc.writes_done = None, 0, 0
        with suppress(Killed, OverLimit, FsError):
            proc.task.killed(proc, signal)
        self._running, self.step_fuel, self.step_writes = outer
        self._end(proc, 0, signal)

    def _end(self, proc: Process, code: int, signal: int) -> None:
        self.processes.pop(proc.pid, None)
        self.requests.pop(proc.pid, None)
        self.results.pop(proc.pid, None)
        self._tables.memory.add(proc, -proc.memory)
        payer = proc.group[0] if proc.group else None
        limit = "" if payer is None else self._tables.fuel.jobs[payer].limit
        del self._members[payer][proc.pid]
        self._sizes[proc.group] -= 1
        if not self._sizes[proc.group]:
            del self._sizes[proc.group]
        if payer is not None and not self._members[payer]:
            del self._members[payer], self._tables.fuel.jobs[payer]
        for stream in proc.fds.values():
            self.streams.release(stream)
        self.streams.abandon(proc.full_pipe)
        ended = Exit(proc.pid, code, signal, proc.group, proc.cpu_time, proc.peak_memory_kb, limit)
        if proc.takes_terminal_from:
            self.give_terminal(proc.takes_terminal_from)
        if proc.pid == self.terminal.shell:
            self.terminal.exit_status = ended.status
        elif not proc.parent:
            self._tables.exits.append(ended)
        elif parent := self.processes.get(proc.parent):
            parent.exits[proc.pid] = ended
            if parent.host == proc.host:
                parent.cpu_time += proc.cpu_time
                parent.peak_memory_kb = max(parent.peak_memory_kb, proc.peak_memory_kb)
            self._tell_parent(proc)
        for watcher in self.exit_watchers:
            watcher(proc, ended)

    def _tell_parent(self, proc: Process) -> None:
        parent = self.processes.get(proc.parent)
        if parent and parent.caught >> SIGCHLD - 1 & 1:
            self.signal(parent.pid, SIGCHLD)
        if parent and parent.wait and parent.wait.child:
            self._scheduler.resume(parent)

    def give_terminal(self, pgid: int) -> None:
        self.terminal.foreground = pgid
        self._scheduler.wake(TERMINAL_IN)
