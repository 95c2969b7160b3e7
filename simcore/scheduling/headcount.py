"""An outlook for many interchangeable nodes, which plans how many and never which.

A *hole* is a stretch of time in which so many nodes are free of running and planned jobs.
"""

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.scheduling.grain import Grain, Windows
from simcore.scheduling.pool import Pool
from simcore.units import Millis


class _Hole:
    def __init__(self, begin: Millis, end: Millis, nodes: int) -> None:
        self.begin = begin
        self.end = end
        self.nodes = nodes
        self.offered = 0  # its nodes when it was last found to suit a job


class Headcount:
    def __init__(
        self,
        pool: Pool,
        running: list[tuple[Millis, int, Job]],
        now: Millis,
        grain: Grain,
        shortest: Millis,
    ) -> None:
        """`shortest` is the least time limit of the jobs to be planned."""
        self._now = now
        self._grain = grain
        self._shortest = shortest
        self._holes = [_Hole(now, NEVER, nodesets.count(pool.idle))]  # sorted; none is short
        self._short: list[_Hole] = []  # kept aside until a job is brief enough for one
        self._longest_short: Millis = 0
        self._hopeless = NEVER, NEVER  # nodes and limit of a job that found no start
        if running:
            self._add_endings(running, pool.out)

    def _add_endings(self, running: list[tuple[Millis, int, Job]], out: NodeSet) -> None:
        windows = Windows(running[0][0])
        horizon, last, nodes = windows.next_end(), 0, 0
        for end, _, job in running:
            if end > horizon:
                self._add(max(last, self._now + 1), NEVER, nodes)
                nodes = 0
                while end > horizon:
                    horizon = windows.next_end()
            last = end
            nodes += job.node_count
            if out and (lost := nodesets.intersect(job.nodes, out)):
                nodes -= nodesets.count(lost)
        self._add(max(last, self._now + 1), NEVER, nodes)

    def could_start_now(self, job: Job) -> bool:
        found, now = 0, self._now
        until = now + job.limit
        for hole in self._holes:
            if hole.begin > now:
                break
            if hole.end >= until:
                found += hole.nodes
        return found >= job.demand.nodes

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
            begin, last = hole.begin, hole.end - limit
            if last < begin:
                continue
            if begin > start and (found >= wanted or begin > horizon):
                break
            if begin > latest:
                fitting = [each for each in fitting if each.end - limit >= begin]
                found, latest = 0, NEVER
                for each in fitting:
                    found += each.nodes
                    latest = min(latest, each.end - limit)
            fitting.append(hole)
            hole.offered = hole.nodes
            found += hole.nodes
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
        shortest, now = self._shortest, self._now
        start, finish = self._grain.rounded(start, limit) if start > now else (start, start + limit)
        unbounded = 0
        for hole in fitting:
            begin, end = hole.begin, hole.end
            taken = (2 * wanted * hole.offered + found) // (2 * found)
            found -= hole.offered
            if not taken:
                continue
            wanted -= taken
            hole.nodes -= taken
            if not hole.nodes:
                self._holes.pop(self._place_of(begin, end))
            if (length := start - begin) >= shortest:
                if begin == now:
                    self._add(begin, start, taken)
                else:
                    self._short.append(_Hole(begin, start, taken))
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
            if (length := hole.end - hole.begin) >= limit:
                self._add(hole.begin, hole.end, hole.nodes)
            else:
                self._short.append(hole)
                self._longest_short = max(self._longest_short, length)

    def _add(self, begin: Millis, end: Millis, nodes: int) -> None:
        holes, index = self._holes, self._place_of(begin, end)
        if index < len(holes) and holes[index].begin == begin and holes[index].end == end:
            holes[index].nodes += nodes
        else:
            holes.insert(index, _Hole(begin, end, nodes))

    def _place_of(self, begin: Millis, end: Millis) -> int:
        holes = self._holes
        low, high = 0, len(holes)
        while low < high:
            middle = (low + high) >> 1
            hole = holes[middle]
            if hole.begin < begin or (hole.begin == begin and hole.end < end):
                low = middle + 1
            else:
                high = middle
        return low
