"""Child processes, pipes and signals, for any guest. The calls are in the module "batchlab".

Arguments and results are i64. A negative result is minus a WASI errno.

    pipe(out)                   Stores two i64 descriptors: one to read and one to write.
    spawn(strings, size, argc, stdin, stdout, stderr)
                                Starts a command as execvp would, and returns its pid. `strings`
                                are the folder, `argc` arguments and then the environment, each
                                ending in a zero byte. A descriptor of -1 is /dev/null.
    usage(pid, out)             Stores two i64 for a child that has ended and is not reaped yet:
                                its CPU time in nanoseconds, and its memory in kB.
    reap(pid)                   The child's status as waitpid gives it, or EAGAIN while it runs.
    poll(items, count, until)   Waits for one of the items, for a caught signal, or for the date
                                `until` in nanoseconds (-1 for never). An item is three i64: its
                                kind, its subject and a flag that is set if it is ready. Returns
                                how many are.
    kill(pid, signal)
    set_signal(signal, action)  0 is the default action, 1 ignores it and 2 catches it.
    take_signal()               The oldest caught signal, or 0. One that arrives ends a `poll`, and
                                ends a waiting fd_read with EINTR.
    set_alarm(delay, interval)  SIGALRM after `delay` nanoseconds; 0 cancels. Returns what was left.
"""

from collections.abc import Callable
from itertools import count
from typing import Final, TypeVar

from simcore.sandbox.launches import MILLISECOND, PollKind
from simcore.sandbox.wasm.launch import LabError, Launch, Process, Thread
from simcore.sandbox.wasm.wasi import ERRNO, HANDLERS
from simcore.sandbox.wasm.wasi_files import Descriptor, Descriptors

SIGKILL, SIGALRM, SIGSTOP = 9, 14, 19
LAST_SIGNAL: Final = 64
START_TIME: Final = MILLISECOND // 2
"""What starting a process costs its parent."""

_IGNORE, _CATCH = 1, 2
_MOST_ITEMS: Final = 4096
_MOST_STRING_BYTES: Final = 2 << 20
_LONGEST_WAIT: Final = 1 << 58

Call = TypeVar("Call", bound=Callable[..., int | None])


def host_call(function: Call) -> Call:
    """Declare a call that fails by raising `LabError`."""

    def handler(thread: Thread, *args: int) -> int | None:
        try:
            return function(thread, *args)
        except LabError as error:
            return -ERRNO.get(error.args[0], ERRNO["EIO"])

    HANDLERS["batchlab", function.__name__] = handler
    return function


class Family:
    """What the processes of one launch know of each other without asking the lab."""

    def __init__(self, launch: Launch) -> None:
        # The lab may start other processes before this launch's effects reach it, so children get
        # pids from a range of their own.
        self._pids = count(1_000_000 + launch.processes[0].spec.pid * 997 % 3_000_000)
        self.forks: dict[int, Process] = {}
        self.statuses: dict[int, int] = {}
        self.reaped: set[int] = set()
        self.successors: dict[int, int] = {}
        """By the pid of a process that has called exec, that of the program that it started."""
        self.is_ready: dict[int, Callable[[int], bool]] = {}
        """By kind, for the items of `poll` that the lab does not know."""
        self._polling: dict[Thread, tuple[int, list[tuple[int, int]]]] = {}
        self._watchers: dict[tuple[int, int], dict[Thread, None]] = {}

    def start(self, thread: Thread, call: str, *args: object) -> int:
        thread.clock += START_TIME
        while True:
            try:
                thread.ask(call, pid := next(self._pids), *args)
            except LabError as error:
                if error.args[0] != "EBUSY":
                    raise
            else:
                return pid

    def unreaped(self) -> set[int]:
        return self.forks.keys() - self.reaped

    def knows(self, kind: int, subject: int) -> bool:
        return kind in self.is_ready or (kind == PollKind.CHILD and subject in self.forks)

    def find_ready(self, items: list[tuple[int, int]]) -> set[tuple[int, int]]:
        return {
            (kind, subject)
            for kind, subject in items
            if self.knows(kind, subject)
            and self.is_ready.get(kind, self.statuses.__contains__)(subject)
        }

    def watch(self, thread: Thread, address: int, items: list[tuple[int, int]]) -> object:
        """Returns what identifies this wait."""
        self._polling[thread] = wait = address, items
        for item in items:
            self._watchers.setdefault(item, {})[thread] = None
        return wait

    def forget(self, thread: Thread) -> None:
        for item in self._polling.pop(thread, (0, ()))[1]:
            watchers = self._watchers.get(item, {})
            watchers.pop(thread, None)
            if not watchers:
                self._watchers.pop(item, None)

    def notify(self, kind: int, subject: int, *, only_first: bool = False) -> None:
        for thread in list(self._watchers.get((kind, subject), ()))[: 1 if only_first else None]:
            self.end_poll(thread)

    def end_poll(self, thread: Thread, wait: object = None) -> None:
        current = self._polling.get(thread)
        if current and (wait is None or wait is current):
            self.forget(thread)
            if not thread.process.has_ended:
                ready = _mark(thread.process, *current, self.find_ready(current[1]))
                thread.launch.unpark(thread)
                thread.launch.wake(thread, ready, thread.launch.now)


def _mark(
    process: Process, address: int, items: list[tuple[int, int]], ready: set[tuple[int, int]]
) -> int:
    for index, item in enumerate(items):
        process.pack("q", address + 24 * index + 16, item in ready)
    return len(ready)


@host_call
def poll(thread: Thread, address: int, number: int, until: int) -> int | None:
    process, launch = thread.process, thread.launch
    family = launch.part(Family)
    family.forget(thread)
    if not 0 <= number <= _MOST_ITEMS:
        raise LabError("EINVAL")
    items: list[tuple[int, int]] = [process.unpack("2q", address + 24 * n) for n in range(number)]
    ready = family.find_ready(items)
    if until >= 0:
        until = min(max(until - launch.description.origin * MILLISECOND, 0), _LONGEST_WAIT)
    if ready or process.signals:
        until = 0
    wait = family.watch(thread, address, items)
    if others := [item for item in items if not family.knows(*item)]:
        ready.update(map(tuple, thread.ask("poll", others, until)))
    elif not 0 <= until <= thread.clock:
        if until - thread.clock >= MILLISECOND and not items:
            thread.note_sleep(until)
        if until > 0:
            launch.call_at(until, lambda: family.end_poll(thread, wait))
        thread.waits_for = "a call that needs another thread or process"
        return None
    family.forget(thread)
    return _mark(process, address, items, ready)


@host_call
def pipe(thread: Thread, out: int) -> int:
    descriptors, ends = thread.process.part(Descriptors), []
    for _ in range(2):
        ends.append(descriptors.vacancy())
        descriptors[ends[-1]] = Descriptor("pipe")
    thread.ask("pipe", *ends)
    thread.process.pack("2q", out, *ends)
    return 0


@host_call
def spawn(thread: Thread, address: int, size: int, argc: int, *streams: int) -> int:
    if size > _MOST_STRING_BYTES:
        raise LabError("E2BIG")
    folder, *words = str(thread.process.span(address, size), "utf-8", "replace").split("\0")
    if not 0 < argc < len(words) or len(streams) != 3:
        raise LabError("EINVAL")
    env = dict(word.partition("=")[::2] for word in words[argc:-1])
    return thread.launch.part(Family).start(thread, "spawn", words[:argc], env, folder, streams)


@host_call
def usage(thread: Thread, pid: int, out: int) -> int:
    if fork := thread.launch.part(Family).forks.get(pid):
        thread.process.pack("2q", out, fork.cpu_time, fork.peak_memory >> 10)
    else:
        millis, memory_kb = thread.ask("usage", pid)
        thread.process.pack("2q", out, millis * MILLISECOND, memory_kb)
    return 0


@host_call
def reap(thread: Thread, pid: int) -> int:
    family = thread.launch.part(Family)
    status: int | None = (
        family.statuses.get(pid) if pid in family.forks else thread.ask("reap", pid)
    )
    if status is None:
        raise LabError("EAGAIN")
    family.reaped.add(pid)
    return status


@host_call
def kill(thread: Thread, pid: int, signal: int) -> int:
    launch = thread.launch
    if not 0 <= signal <= LAST_SIGNAL or pid <= 0:
        raise LabError("EINVAL")
    pid = launch.part(Family).successors.get(pid, pid)
    target = next((each for each in launch.processes if each.spec.pid == pid), None)
    if target is None:
        thread.ask("kill", pid, signal)
    elif target.has_ended and pid not in launch.part(Family).unreaped():
        raise LabError("ESRCH")
    elif signal:
        launch.call_at(thread.clock, lambda: launch.signal(target, signal))
    return 0


@host_call
def set_signal(thread: Thread, signal: int, action: int) -> int:
    if not 0 < signal <= LAST_SIGNAL or signal in (SIGKILL, SIGSTOP):
        raise LabError("EINVAL")
    thread.ask("set_signal", signal, action == _CATCH, action == _IGNORE)
    process = thread.process
    process.part(interrupting)
    process.catches.pop(signal, None)
    if action in (_CATCH, _IGNORE):
        process.catches[signal] = action == _CATCH
    return 0


def interrupting(process: Process) -> None:
    """As a part of a process, it has a caught signal end what the first thread waits for."""

    def interrupt() -> None:
        thread, launch = process.threads[0], process.launch
        launch.part(Family).end_poll(thread)
        request = thread.fiber.request
        if request and request[0][1] == "fd_read" and launch.unpark(thread):
            launch.wake(thread, ERRNO["EINTR"], launch.now)

    process.on_signal.append(interrupt)


@host_call
def take_signal(thread: Thread) -> int:
    return thread.process.signals.pop(0) if thread.process.signals else 0


class _Alarm:
    def __init__(self, process: Process) -> None:
        self._process, self.due, self.interval = process, 0, 0

    def set(self, due: int) -> None:
        self.due = due
        if due:
            self._process.launch.call_at(due, lambda: self._ring(due))

    def _ring(self, due: int) -> None:
        if due == self.due and not self._process.has_ended:
            self.set(self.interval and due + self.interval)
            self._process.launch.signal(self._process, SIGALRM)


@host_call
def set_alarm(thread: Thread, delay: int, interval: int) -> int:
    if not (0 <= delay < _LONGEST_WAIT and 0 <= interval < _LONGEST_WAIT):
        raise LabError("EINVAL")
    alarm = thread.process.part(_Alarm)
    left, alarm.interval = max(alarm.due - thread.clock, 0), interval
    alarm.set(delay and thread.clock + delay)
    return left
