"""What is free as running jobs reach their limits, one after another."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.grain import Grain, Windows
from simcore.scheduling.placement import Placement, place
from simcore.scheduling.pool import Pool
from simcore.scheduling.preemption import PreemptRules
from simcore.scheduling.rooms import Room
from simcore.scheduling.vacancies import NOW, Ending, Mask, Openings, Vacancies, mask_of, nodes_of
from simcore.units import SECOND, Millis

NAMED_NODES: Final = 64
"""On a cluster with more nodes than this, planning takes short cuts."""

_BLOCK: Final = 32
_ORDER: Final = itemgetter(0, 1)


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

    def __init__(self, demand: Demand, vacancies: Vacancies, nodes: int) -> None:
        self.demand = demand
        self.nodes = demand.nodes
        self.eligible = mask_of(demand.eligible)
        self.usable: dict[Ending, Mask] = {}  # of the eligible nodes, after that ending
        self.any_share: Openings | None = None  # the shared nodes that may hold a part of it
        self.largest_share: Openings | None = None  # of which it needs one
        # Any usable node will do, and later plans take the first.
        self.takes_first = demand.first_fit and (demand.interchangeable or not demand.whole)
        if not (demand.whole or demand.interchangeable):
            tasks = max(1, -(-demand.tasks // demand.max_nodes))
            self.any_share = self.largest_share = vacancies.openings(demand, tasks)
            if demand.max_nodes == 1 and (nodes > NAMED_NODES or demand.first_fit):
                particular = demand.gpus or demand.required or demand.alternatives or demand.quotas
                self.takes_first = not (particular or demand.least_loaded)
            elif tasks > 1:
                self.any_share = vacancies.openings(demand, 1)

    def has_enough(self, nodes: Mask) -> bool:
        return bool(nodes) and (self.nodes == 1 or nodes.bit_count() >= self.nodes)


@mypyc_attr(serializable=True)
class Endings:
    """Step `n` is the cluster after the first `n` running jobs have ended."""

    def __init__(
        self, pool: Pool, running: list[tuple[Millis, int, Job]], now: Millis, grain: Grain | None
    ) -> None:
        self._pool = pool
        self._known = pool.vacancies(frozenset())
        self._now = now
        self._grain = grain
        self._coarse, self._shared = grain is not None, grain is not None and grain.shared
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
        return Endings, (self._pool, self._running, self._now, self._grain)

    def without(self, prey: frozenset[str], rules: PreemptRules) -> "Endings":
        """The cluster as a job sees it that may preempt those ranks: as if they had left."""
        staying: list[tuple[Millis, int, Job]] = []
        left: Mask = 0
        for entry in self._running:
            if rules.is_exposed(entry[2], prey, self._now):
                left |= mask_of(entry[2].nodes)
            else:
                staying.append(entry)
        if not left:
            return self
        for _, _, job in staying:
            left &= ~mask_of(job.nodes)
        other = Endings(self._pool, staying, self._now, self._grain)
        other._known, other._idle = self._pool.vacancies(prey), self._idle | left
        return other

    def _vacancies(self) -> Vacancies:
        """Another plan may have used them since this one did."""
        vacancies = self._known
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
            found = self._searches[demand] = Search(demand, self._known, self._count)
        return found

    def occupy(self, job: Job, end: Millis) -> None:
        """Count a job, which has its nodes and slices, as running from now."""
        index = bisect_right(self._running, (end, job.id), key=_ORDER)
        self._running.insert(index, (end, job.id, job))
        if self._known.source is self._running:
            self._known.insert(index, Ending(end, job.id, job.nodes, job.slices))
        self._searches.clear()
        self._idle_later.clear()
        self._idle &= ~mask_of(job.nodes)
        self._blocks.clear()

    def usable_now(self, search: Search) -> Mask:
        """The nodes that have room for a part of the job."""
        return self._usable(search, NOW)

    def usable_by(self, search: Search, until: Millis) -> Mask:
        """The nodes among which `soonest` can find a place."""
        self.cost += 1
        endings = self._known.endings
        step = _first_from(endings, min(self._latest(until) + 1, NEVER), 0)
        return self._usable(search, endings[step - 1] if step else NOW)

    def may_fit_now(self, search: Search, allowed: Mask) -> bool:
        """A quick test that may wrongly say yes."""
        return self._suffice(search, self._usable(search, NOW) & allowed, NOW)

    def _latest(self, until: Millis) -> Millis:
        """Slurm's clock has whole seconds."""
        return until + SECOND - 1 if self._coarse and until < NEVER else until

    def soonest(
        self, search: Search, allowed: Mask, since: Millis, until: Millis, *, sliced: bool
    ) -> tuple[Millis, Placement] | None:
        """When, from `since` to `until`, running jobs first leave room on the `allowed` nodes.

        Unless `sliced`, a place that is not free now has only its nodes.
        """
        endings, until = self._known.endings, self._latest(until)
        over = _first_from(endings, since + 1, 0) if self._shared and since > self._now else 0
        last = endings[over - 1] if over else NOW
        if found := self._place(search, allowed, last, sliced=sliced or not over):
            return since, found
        on = _Allowed(allowed, self._count)
        steps = (
            self._batches(endings, on, over, until)
            if self._coarse
            else self._instants(endings, on, until)
        )
        for step in steps:
            last = endings[step - 1]
            if found := self._place(search, allowed, last, sliced=sliced):
                end = self._known.last_due_on(found[0], last) if self._shared else last.due
                if end > until:
                    return None
                return max(end - end % SECOND if self._coarse else end, self._now + 1), found
        return None

    def _instants(self, endings: list[Ending], allowed: _Allowed, until: Millis) -> Iterator[int]:
        step = 0
        while (step := self._next_on(endings, allowed, step)) < len(endings):
            if endings[step].due > until:
                return
            step = _first_from(endings, endings[step].due + 1, step)
            yield step

    def _batches(
        self, endings: list[Ending], allowed: _Allowed, step: int, until: Millis
    ) -> Iterator[int]:
        """As recorded from Slurm, a batch always closes with a job on the allowed nodes."""
        is_open = False
        windows: Windows | None = None
        horizon = 0
        while (found := self._next_on(endings, allowed, step)) < len(endings):
            end = endings[found].due
            if end > until and not (is_open and self._shared):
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
            if self._shared or endings[step].due <= until:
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
            nodes = self._idle_later[last] = self._idle | self._known.emptied(last)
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
        if search.takes_first and (last is not NOW or search.demand.first_fit):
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
        vacancies, edges = self._known, nodes_of(nodes)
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
