"""Which process runs next, and what wakes the others."""

from collections import deque
from heapq import heappop, heappush

from simcore.shell.command import Wait
from simcore.shell.kernel.process import Process
from simcore.shell.kernel.streams import TERMINAL_ERROR, TERMINAL_IN, TERMINAL_OUT, Streams
from simcore.units import Millis


class Scheduler:
    """A process whose `wait` is None is in the run queue, unless it is running or stopped."""

    def __init__(self, processes: dict[int, Process], ready: list[int], streams: Streams) -> None:
        self._streams = streams
        self.ready = deque(ready)
        self._processes = processes
        self._timers: list[tuple[Millis, int]] = []
        self._sleepers: dict[int | str, set[int]] = {}
        for proc in processes.values():
            if proc.wait:
                self.block(proc, proc.wait)

    def _keys(self, proc: Process, wait: Wait) -> list[int | str]:
        """Named conditions, and the numbers of streams."""
        keys: list[int | str] = [*wait.on, *wait.streams]
        for fd in wait.read:
            stream = self._streams.read_end(proc.fds.get(fd, 0))
            keys.append(TERMINAL_IN if stream in (TERMINAL_OUT, TERMINAL_ERROR) else stream)
        if proc.full_pipe:
            keys.append(proc.full_pipe)
        return keys

    def block(self, proc: Process, wait: Wait) -> None:
        proc.wait = wait
        if wait.until is not None:
            heappush(self._timers, (wait.until, proc.pid))
        if wait.on or wait.read or wait.streams or proc.full_pipe:
            for key in self._keys(proc, wait):
                self._sleepers.setdefault(key, set()).add(proc.pid)

    def forget(self, proc: Process) -> None:
        wait, proc.wait = proc.wait, None
        if wait and (wait.on or wait.read or wait.streams or proc.full_pipe):
            for key in self._keys(proc, wait):
                sleepers = self._sleepers.get(key, set())
                sleepers.discard(proc.pid)
                if not sleepers:
                    self._sleepers.pop(key, None)

    def resume(self, proc: Process) -> None:
        if proc.wait is not None:
            self.forget(proc)
            if not proc.stopped:
                self.ready.append(proc.pid)

    def sleepers(self, key: int | str) -> list[Process]:
        return [self._processes[pid] for pid in sorted(self._sleepers.get(key, ()))]

    def wake(self, key: int | str) -> None:
        if key in self._sleepers:
            for proc in self.sleepers(key):
                self.resume(proc)

    @property
    def next_wake(self) -> Millis | None:
        while self._timers:
            until, pid = self._timers[0]
            proc = self._processes.get(pid)
            if proc and proc.wait and proc.wait.until == until:
                return until
            heappop(self._timers)
        return None

    def advance(self, now: Millis) -> None:
        while (due := self.next_wake) is not None and due <= now:
            self.resume(self._processes[heappop(self._timers)[1]])
