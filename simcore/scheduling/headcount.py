"""An outlook for many interchangeable nodes, which knows how many are in each hole, not which."""

from bisect import bisect_left
from typing import TypeAlias

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.outlook import batches, rounded
from simcore.units import SECOND, Millis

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
        for batch in batches(running, 0):
            end = max(batch[-1][0], now + SECOND)
            self._add(end, NEVER, sum([entry[2].node_count for entry in batch]))

    def could_start_now(self, job: Job) -> bool:
        lacking, now = job.demand.nodes, self._now
        for begin, end, nodes in self._holes:
            if begin > now:
                break
            if end - now >= job.limit:
                lacking -= nodes
        return lacking <= 0

    def book(self, job: Job, horizon: Millis) -> Millis:
        """Promise the job its earliest start, unless that is past `horizon`, and return it."""
        limit, wanted = job.limit, job.demand.nodes
        fitting: list[_Hole] = []
        found, latest = 0, NEVER  # their nodes, and the last start that suits them all
        start = NEVER
        for hole in self._holes:
            begin, end, nodes = hole
            if found >= wanted and begin > start:
                break
            last = end - limit
            if last < begin:
                continue
            if begin > latest:
                fitting = [each for each in fitting if each[1] - limit >= begin]
                found = sum([each[2] for each in fitting])
                latest = min([each[1] for each in fitting], default=NEVER) - limit
            fitting.append(hole)
            found += nodes
            start = begin
            if last < latest:
                latest = last
        if found < wanted:
            return NEVER
        if start <= horizon:
            step = self._resolution if start > self._now else 1
            self._cut(fitting, found, wanted, *rounded(start, limit, step))
        return start

    def _cut(
        self, fitting: list[_Hole], found: int, wanted: int, start: Millis, finish: Millis
    ) -> None:
        """Slurm picks nodes by position, which favours no hole: each gives its share."""
        holes = self._holes
        after: dict[Millis, int] = {}
        for hole in fitting:
            begin, end, nodes = hole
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
            if start - begin >= self._shortest:
                self._add(begin, start, taken)
            after[end] = after.get(end, 0) + taken
        for end, nodes in after.items():
            if end - finish >= self._shortest:
                self._add(finish, end, nodes)

    def _add(self, begin: Millis, end: Millis, nodes: int) -> None:
        holes = self._holes
        index = bisect_left(holes, (begin, end))
        if index < len(holes) and (there := holes[index])[0] == begin and there[1] == end:
            holes[index] = begin, end, there[2] + nodes
        else:
            holes.insert(index, (begin, end, nodes))
