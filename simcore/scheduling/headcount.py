"""An outlook for many interchangeable nodes, which plans how many and never which.

A *hole* is a stretch of time in which so many nodes are free of running and planned jobs.
"""

from bisect import bisect_left, bisect_right
from typing import TypeAlias

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.endings import horizons
from simcore.scheduling.outlook import rounded
from simcore.units import Millis

_Hole: TypeAlias = tuple[Millis, Millis, int]  # begin, end and nodes


class Headcount:
    def __init__(
        self,
        idle: int,
        running: list[tuple[Millis, int, Job]],
        now: Millis,
        resolution: Millis,
        shortest: Millis,
    ) -> None:
        """`shortest` is the least time limit of the jobs to be planned."""
        self._now = now
        self._resolution = resolution
        self._shortest = shortest
        self._holes: list[_Hole] = [(now, NEVER, idle)]  # sorted
        counts, done = [entry[2].node_count for entry in running], 0
        for horizon in horizons(running[0][0]) if running else ():
            if running[done][0] <= horizon:
                upto = bisect_right(running, (horizon + 1,), done)
                self._add(max(running[upto - 1][0], now + 1), NEVER, sum(counts[done:upto]))
                if (done := upto) == len(running):
                    break

    def could_start_now(self, job: Job) -> bool:
        lacking, now = job.demand.nodes, self._now
        until = now + job.limit
        for begin, end, nodes in self._holes:
            if begin > now:
                break
            if end >= until:
                lacking -= nodes
        return lacking <= 0

    def book(self, job: Job, copies: int, horizon: Millis) -> tuple[Millis, int]:
        """Promise the earliest start to as many as can have it of so many jobs just like this.

        Returns that start and how many it holds for. None is promised past `horizon`.
        """
        limit, wanted = job.limit, job.demand.nodes
        fitting: list[_Hole] = []
        found, latest = 0, NEVER  # their nodes, and the last start that suits them all
        start = horizon
        for hole in self._holes:
            begin, end, nodes = hole
            if end - begin < limit:
                continue
            if begin > start and (found >= wanted or begin > horizon):
                break
            if begin > latest:
                fitting = [each for each in fitting if each[1] - limit >= begin]
                found = sum([each[2] for each in fitting])
                latest = min([each[1] for each in fitting], default=NEVER) - limit
            fitting.append(hole)
            found += nodes
            start = begin
            if end - limit < latest:
                latest = end - limit
        if found < wanted:
            return NEVER, copies
        copies = min(copies, found // wanted)
        step = self._resolution if start > self._now else 1
        self._cut(fitting, found, wanted * copies, *rounded(start, limit, step))
        return start, copies

    def _cut(
        self, fitting: list[_Hole], found: int, wanted: int, start: Millis, finish: Millis
    ) -> None:
        """Slurm picks nodes by position, which favours no hole: each gives its share."""
        holes, shortest = self._holes, self._shortest
        after: dict[Millis, int] = {}
        for begin, end, nodes in fitting:
            taken = (2 * wanted * nodes + found) // (2 * found)
            found -= nodes
            if not taken:
                continue
            wanted -= taken
            index = bisect_left(holes, (begin, end))
            if left := holes[index][2] - taken:
                holes[index] = begin, end, left
            else:
                del holes[index]
            if start - begin >= shortest:
                self._add(begin, start, taken)
            after[end] = after.get(end, 0) + taken
        for end, nodes in after.items():
            if end - finish >= shortest:
                self._add(finish, end, nodes)

    def _add(self, begin: Millis, end: Millis, nodes: int) -> None:
        holes = self._holes
        index = bisect_left(holes, (begin, end))
        if index < len(holes) and (there := holes[index])[0] == begin and there[1] == end:
            holes[index] = begin, end, there[2] + nodes
        else:
            holes.insert(index, (begin, end, nodes))
