"""What is free as running jobs reach their limits, one after another."""

from bisect import insort
from collections.abc import Iterator
from functools import partial
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.placement import Placement, place
from simcore.scheduling.pool import Pool
from simcore.scheduling.rooms import Room
from simcore.scheduling.vacancies import NOW, Ending, Mask, Openings, Vacancies, mask_of, nodes_of
from simcore.units import SECOND, Millis

NAMED_NODES: Final = 64
"""On a cluster with more nodes than this, planning takes short cuts."""

_WINDOW: Final = 30 * SECOND
_BLOCK: Final = 32


class Windows:
    """Slurm's backfill lets jobs end in batches, in windows that double in length."""

    def __init__(self, first_end: Millis) -> None:
        self._end, self._length = (first_end // _WINDOW + 2) * _WINDOW, _WINDOW

    def next_end(self) -> Millis:
        end = self._end
        self._end += self._length
        self._length *= 2
        return end


class _Allowed:
    """Nodes as a mask and as bytes, in which a single node is far quicker to look up."""

    def __init__(self, mask: Mask, count: int) -> None:
        self.mask = mask
        self._bytes: bytes = mask.to_bytes(count // 8 + 1, "little")

    def meets(self, ending: Ending) -> bool:
        node = ending.only_node
        if node < 0:
            return bool(ending.mask & self.mask)
        return self._bytes[node >> 3] >> (node & 7) & 1 == 1


class Search:
    """What the search for a demand's nodes needs to know, looked up once."""

    def __init__(self, demand: Demand, pool: Pool) -> None:
        self.demand = demand
        self.nodes = demand.nodes
        self.eligible = mask_of(demand.eligible)
        self.usable: dict[Ending, Mask] = {}  # of the eligible nodes, after that ending
        self.any_share: Openings | None = None  # the shared nodes that may hold a part of it
        self.largest_share: Openings | None = None  # of which it needs one
        self.takes_first = False  # any usable node will do, so later plans take the first
        if not (demand.whole or demand.interchangeable):
            tasks = max(1, -(-demand.tasks // demand.max_nodes))
            self.any_share = self.largest_share = pool.vacancies.openings(demand, tasks)
            if demand.max_nodes == 1 and pool.table.count > NAMED_NODES:
                particular = demand.gpus or demand.required or demand.alternatives or demand.quotas
                self.takes_first = not (particular or demand.least_loaded)
            elif tasks > 1:
                self.any_share = pool.vacancies.openings(demand, 1)

    def has_enough(self, nodes: Mask) -> bool:
        return bool(nodes) and (self.nodes == 1 or nodes.bit_count() >= self.nodes)


@mypyc_attr(serializable=True)
class Endings:
    """Step `n` is the cluster after the first `n` running jobs have ended."""

    def __init__(
        self, pool: Pool, running: list[tuple[Millis, int, Job]], now: Millis, *, coarse: bool
    ) -> None:
        self._pool = pool
        self._now = now
        self._coarse = coarse
        self._count = pool.table.count
        self._running = running.copy()
        self._idle = mask_of(tuple(pool.idle))
        self._tiers: list[Mask] = [*map(mask_of, pool.tiers), -1]
        self._idle_later: dict[Ending, Mask] = {}
        self._searches: dict[Demand, Search] = {}
        self._blocks: dict[int, Mask] = {}  # the nodes of runs of jobs
        self.cost = len(running)  # roughly the microseconds spent so far

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts without what was looked up, whose compiled classes cannot be copied."""
        return partial(Endings, coarse=self._coarse), (self._pool, self._running, self._now)

    def _vacancies(self) -> Vacancies:
        """Another plan may have used them since this one did."""
        vacancies = self._pool.vacancies
        if vacancies.source is not self._running:
            vacancies.follow(self._running)
            self._searches.clear()
            self._idle_later.clear()
        return vacancies

    def search(self, demand: Demand) -> Search:
        """It holds until the next `occupy`."""
        self._vacancies()
        found = self._searches.get(demand)
        if found is None:
            found = self._searches[demand] = Search(demand, self._pool)
        return found

    def occupy(self, job: Job, end: Millis) -> None:
        """Count a job, which has its nodes and slices, as running from now."""
        self._running = self._running.copy()
        insort(self._running, (end, job.id, job), key=lambda entry: entry[:2])
        self._idle &= ~mask_of(job.nodes)
        self._blocks.clear()

    def usable_now(self, search: Search) -> Mask:
        """The nodes that have room for a part of the job."""
        return self._usable(search, NOW)

    def usable_by(self, search: Search, until: Millis) -> Mask:
        """The nodes among which `soonest` can find a place."""
        self.cost += 1
        endings = self._pool.vacancies.endings
        step = _first_from(endings, min(self._latest(until) + 1, NEVER), 0)
        return self._usable(search, endings[step - 1] if step else NOW)

    def may_fit_now(self, search: Search, allowed: Mask) -> bool:
        """A quick test that may wrongly say yes."""
        return self._suffice(search, self._usable(search, NOW) & allowed, NOW)

    def _latest(self, until: Millis) -> Millis:
        """Slurm's clock has whole seconds."""
        return until + SECOND - 1 if self._coarse and until < NEVER else until

    def soonest(
        self, search: Search, allowed: Mask, until: Millis, *, sliced: bool
    ) -> tuple[Millis, Placement] | None:
        """When, no later than `until`, running jobs first leave room on the `allowed` nodes.

        Unless `sliced`, a place that is not free now has only its nodes.
        """
        if found := self._place(search, allowed, NOW, sliced=True):
            return self._now, found
        endings, until = self._pool.vacancies.endings, self._latest(until)
        on = _Allowed(allowed, self._count)
        steps = (
            self._batches(endings, on, until)
            if self._coarse
            else self._instants(endings, on, until)
        )
        for step in steps:
            if found := self._place(search, allowed, endings[step - 1], sliced=sliced):
                end = endings[step - 1].due
                return max(end - end % SECOND if self._coarse else end, self._now + 1), found
        return None

    def _instants(self, endings: list[Ending], allowed: _Allowed, until: Millis) -> Iterator[int]:
        step = 0
        while (step := self._next_on(endings, allowed, step)) < len(endings):
            if endings[step].due > until:
                return
            step = _first_from(endings, endings[step].due + 1, step)
            yield step

    def _batches(self, endings: list[Ending], allowed: _Allowed, until: Millis) -> Iterator[int]:
        """As recorded from Slurm, a batch always closes with a job on the allowed nodes."""
        step, is_open = 0, False
        windows: Windows | None = None
        horizon = 0
        while (found := self._next_on(endings, allowed, step)) < len(endings):
            end = endings[found].due
            if end > until:
                return
            windows = windows or Windows(end)
            while not is_open and horizon + SECOND <= end:
                horizon = windows.next_end()
            step = _first_from(endings, horizon + SECOND, found) - 1
            is_open = step > found
            if not is_open:
                step = found + 1
                yield step
                horizon = windows.next_end()
        if is_open:
            while not allowed.meets(endings[step]):
                step -= 1
            if endings[step].due <= until:
                yield step + 1

    def _next_on(self, endings: list[Ending], allowed: _Allowed, index: int) -> int:
        """The first running job from `index` on that holds an allowed node."""
        while index < len(endings):
            if not index % _BLOCK and not self._block(endings, index) & allowed.mask:
                index += _BLOCK
            elif allowed.meets(endings[index]):
                return index
            else:
                index += 1
        return index

    def _block(self, endings: list[Ending], first: int) -> Mask:
        nodes = self._blocks.get(first, 0)
        if not nodes:
            for ending in endings[first : first + _BLOCK]:
                nodes |= ending.mask
            self._blocks[first] = nodes
        return nodes

    def _idle_after(self, last: Ending) -> Mask:
        nodes = self._idle_later.get(last)
        if nodes is None:
            nodes = self._idle_later[last] = self._idle | self._pool.vacancies.emptied(last)
        return nodes

    def _usable(self, search: Search, last: Ending) -> Mask:
        nodes = search.usable.get(last)
        if nodes is None:
            nodes = self._idle_after(last)
            if share := search.any_share:
                nodes = nodes & share.suited | share.after(last)
            nodes = search.usable[last] = nodes & search.eligible
        return nodes

    def _suffice(self, search: Search, usable: Mask, last: Ending) -> bool:
        if not search.has_enough(usable):
            return False
        share = search.largest_share
        if share is None or share is search.any_share:
            return True
        return bool(usable & (self._idle_after(last) & share.suited | share.after(last)))

    def _place(
        self, search: Search, allowed: Mask, last: Ending, *, sliced: bool
    ) -> Placement | None:
        self.cost += 1
        nodes = self._usable(search, last) & allowed
        if not self._suffice(search, nodes, last):
            return None
        if search.takes_first and last is not NOW:
            nodes = self._preferred(nodes)
            nodes &= -nodes
            if not sliced:
                self.cost += 3
                end: int = nodes.bit_length()
                return (end - 1, end), ()
        idle, demand = self._idle_after(last) & nodes, search.demand
        shared = nodes ^ idle
        for tier in self._tiers:
            if not nodes & tier:
                continue
            self.cost += 3 if demand.interchangeable else 40 + 8 * min(shared.bit_count(), 64)
            rooms = self._rooms_at(shared & tier, last)
            if found := place(demand, self._pool.table, nodes_of(idle & tier), rooms, sliced):
                return found
        return None

    def _preferred(self, nodes: Mask) -> Mask:
        for tier in self._tiers:
            if found := nodes & tier:
                return found
        return nodes

    def _rooms_at(self, nodes: Mask, last: Ending) -> Iterator[tuple[int, Room]]:
        vacancies, edges = self._pool.vacancies, nodes_of(nodes)
        for index in range(0, len(edges), 2):
            for node in range(edges[index], edges[index + 1]):
                yield node, vacancies.room(node, last)


def _first_from(endings: list[Ending], time: Millis, low: int) -> int:
    """The first from `low` on that is due at that time or later."""
    high = len(endings)
    while low < high:
        middle = (low + high) >> 1
        if endings[middle].due < time:
            low = middle + 1
        else:
            high = middle
    return low
