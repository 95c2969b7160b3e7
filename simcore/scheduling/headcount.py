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
        self._holes: list[_Hole] = [(now, NEVER, idle)]  # sorted, but for those cut short
        self._short: list[_Hole] = []  # kept aside until a job is brief enough for one
        self._longest_short: Millis = 0
        self._hopeless = NEVER, NEVER  # nodes and limit of a job that found no start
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
        if wanted >= self._hopeless[0] and limit >= self._hopeless[1]:
            return NEVER, copies
        if limit <= self._longest_short:
            self._bring_back(limit)
        fitting: list[_Hole] = []
        found, latest = 0, NEVER  # their nodes, and the last start that suits them all
        start = horizon
        for hole in self._holes:
            begin, end, nodes = hole
            last = end - limit
            if last < begin:
                continue
            if begin > start and (found >= wanted or begin > horizon):
                break
            if begin > latest:
                fitting = [each for each in fitting if each[1] - limit >= begin]
                found, latest = 0, NEVER
                for each in fitting:
                    found += each[2]
                    if each[1] - limit < latest:
                        latest = each[1] - limit
            fitting.append(hole)
            found += nodes
            start = begin
            if last < latest:
                latest = last
        if found < wanted:
            self._hopeless = wanted, limit
            return NEVER, copies
        if wanted * copies > found:
            copies = found // wanted
        self._cut(fitting, found, wanted * copies, start, limit)
        return start, copies

    def _cut(
        self, fitting: list[_Hole], found: int, wanted: int, start: Millis, limit: Millis
    ) -> None:
        """Slurm picks nodes by position, which favours no hole: each gives its share."""
        holes, shortest, now = self._holes, self._shortest, self._now
        start, finish = rounded(start, limit, self._resolution if start > now else 1)
        unbounded = 0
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
            if (length := start - begin) >= shortest:
                if begin == now:
                    self._add(begin, start, taken)
                else:
                    self._short.append((begin, start, taken))
                    if length > self._longest_short:
                        self._longest_short = length
            if end == NEVER:
                unbounded += taken
            elif end - finish >= shortest:
                self._add(finish, end, taken)
        if unbounded:
            self._add(finish, NEVER, unbounded)

    def _bring_back(self, limit: Millis) -> None:
        short, self._short, self._longest_short = self._short, [], 0
        for hole in short:
            if (length := hole[1] - hole[0]) >= limit:
                self._add(*hole)
            else:
                self._short.append(hole)
                self._longest_short = max(self._longest_short, length)

    def _add(self, begin: Millis, end: Millis, nodes: int) -> None:
        holes = self._holes
        index = bisect_left(holes, (begin, end))
        if index < len(holes) and (there := holes[index])[0] == begin and there[1] == end:
            holes[index] = begin, end, there[2] + nodes
        else:
            holes.insert(index, (begin, end, nodes))
