"""The rule that shares the lab workers between everyone on one web process.

What a person asks for goes to a worker at once, as long as they have used little CPU lately.
Everything else waits in one of two queues, each of which lets one request go at a time. So a typed
line never finds more than two of them ahead of it. One queue is for work that is long or has no
allowance left. The other is for news, such as an injection or a running clock's next event.
Times are the event loop's, in seconds.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from math import inf

from classroom.lib.allowance import Allowance

BURST_CPU_SECONDS = 0.3
STEADY_CPU_SHARE = 0.01
# A request that is not answered by then waits for something other than the CPU, or is lost.
LONGEST_HOLD_SECONDS = 0.1

Start = Callable[[], None]


class Queue:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[Start, float] = {}
        self._current: tuple[Start, asyncio.TimerHandle] | None = None

    def join(self, start: Start, deadline: float) -> None:
        """Call `start` in its turn. The earliest deadline goes first, so nobody waits for ever."""
        self._waiting[start] = min(deadline, self._waiting.get(start, inf))
        if not self._current:
            self._start_next()

    def leave(self, start: Start) -> None:
        self._waiting.pop(start, None)

    def answered(self, start: Start) -> None:
        if self._current and self._current[0] == start:
            self._current[1].cancel()
            self._start_next()

    def _start_next(self) -> None:
        self._current = None
        if self._waiting:
            start = min(self._waiting, key=self._waiting.__getitem__)
            self.leave(start)
            self._current = start, self._loop.call_later(LONGEST_HOLD_SECONDS, self._start_next)
            start()


class Pacer:
    def __init__(self) -> None:
        self.allowances: defaultdict[int, Allowance] = defaultdict(
            lambda: Allowance(BURST_CPU_SECONDS, STEADY_CPU_SHARE)
        )
        self.work, self.news = Queue(), Queue()

    def leave(self, start: Start) -> None:
        self.work.leave(start)
        self.news.leave(start)

    def answered(self, start: Start) -> None:
        self.work.answered(start)
        self.news.answered(start)
