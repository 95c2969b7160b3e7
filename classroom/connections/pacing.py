"""The rule that shares the lab workers between everyone on one web process.

What a person asks for goes to a worker at once, as long as they have used little CPU lately.
All other requests wait and go one at a time, so a typed line never finds more than one of them
ahead of it. They are the later slices of long work, and news, such as an injection or a running
clock's next event. The two kinds take turns. Times are the event loop's, in seconds.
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


class Pacer:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.allowances: defaultdict[int, Allowance] = defaultdict(
            lambda: Allowance(BURST_CPU_SECONDS, STEADY_CPU_SHARE)
        )
        self._work: dict[Start, float] = {}
        self._news: dict[Start, float] = {}
        self._in_turn = [self._work, self._news]
        self._current: tuple[Start, asyncio.TimerHandle] | None = None

    def join(self, start: Start, deadline: float, *, is_news: bool = False) -> None:
        """Call `start` in its turn. The earliest deadline goes first, so nobody waits for ever."""
        queue = self._news if is_news else self._work
        queue[start] = min(deadline, queue.get(start, inf))
        if not self._current:
            self._start_next()

    def leave(self, start: Start) -> None:
        self._work.pop(start, None)
        self._news.pop(start, None)

    def answered(self, start: Start) -> None:
        if self._current and self._current[0] == start:
            self._current[1].cancel()
            self._start_next()

    def _start_next(self) -> None:
        self._current = None
        self._in_turn.reverse()
        if queue := self._in_turn[0] or self._in_turn[1]:
            start = min(queue, key=queue.__getitem__)
            self.leave(start)
            self._current = start, self._loop.call_later(LONGEST_HOLD_SECONDS, self._start_next)
            start()
