"""When each node will be free, for planning the queued jobs one after another.

A planned job is promised whole nodes, as it is by Slurm's backfill.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.scheduling.calendar import Calendar
from simcore.scheduling.endings import NAMED_NODES, Endings
from simcore.scheduling.grain import Grain
from simcore.scheduling.pool import Pool
from simcore.scheduling.preemption import PreemptRules
from simcore.scheduling.records import Planned
from simcore.scheduling.vacancies import Mask, mask_of, nodes_of
from simcore.units import Millis

_MOST_LENGTHS: Final = 16


@mypyc_attr(serializable=True)
class Outlook:
    def __init__(
        self,
        pool: Pool,
        calendar: Calendar,
        running: list[tuple[Millis, int, Job]],
        now: Millis,
        grain: Grain | None = None,
        horizon: Millis = NEVER,
        preemption: PreemptRules | None = None,
    ) -> None:
        """With a `grain`, times are as coarse as in Slurm's backfill; without, exact.

        A `horizon` is for starting jobs: it ends the search, and later plans get no slices.
        With `preemption`, a job is planned as if those that it may preempt had left. If that alone
        lets it start now, it is planned for the next millisecond.
        """
        self._horizon = horizon
        self._now = now
        self._calendar = calendar
        self._grain = grain
        self._partitions = pool.table.partitions
        self._margin = 1 if grain else 0  # Slurm passes over a gap that fits exactly
        self._endings = Endings(pool, running, now, grain)
        self._preemption = preemption
        self._without: dict[frozenset[str], Endings] = {}  # by the ranks that are overlooked
        # From times[i] on, unpromised[i] are promised to nobody.
        self._times = [now, NEVER]
        self._unpromised: list[Mask] = [mask_of(nodesets.subtract(pool.table.all, pool.out)), 0]
        # The promises that begin at begins[i] leave out spared[i]. Many begin together.
        self._begins = [NEVER]
        self._spared: list[Mask] = [0]
        self._free_for: dict[Millis, Mask] = {}  # the nodes unpromised from now, by length of time
        self._retries = sorted({time for time in calendar.changes() if time > now} | {NEVER})
        # On a large cluster, the search for a job takes up where that for the last like it ended.
        is_large = pool.table.count > NAMED_NODES
        self._in_turn = is_large and grain is not None and not calendar.bookings
        self._no_room_before: dict[tuple[Demand, Millis, Endings], Millis] = {}

    @property
    def cost(self) -> int:
        others = [each.cost for each in self._without.values() if each is not self._endings]
        return self._endings.cost + sum(others)

    def _seen_by(self, job: Job, demand: Demand) -> Endings:
        rules = self._preemption
        if rules is None or job.het_size or not (prey := rules.prey(job, demand)):
            return self._endings
        if prey not in self._without:
            self._without[prey] = self._endings.without(prey, rules)
        return self._without[prey]

    def could_start_now(self, job: Job) -> bool:
        """A quick test that may wrongly say yes."""
        length = job.limit + self._margin
        if not self._free_for.get(length, -1):
            return False
        for demand in job.demands or (job.demand,):
            if demand.obstacle:
                continue
            endings = self._seen_by(job, demand)
            search = endings.search(demand)
            nodes = self._throughout(endings.usable_now(search), self._now, length)
            if nodes and endings.may_fit_now(search, nodes):
                return True
        return False

    def unpromised(self, job: Job) -> NodeSet:
        """The nodes that no promise needs before the job would end, if it started now."""
        return nodes_of(self._throughout(-1, self._now, job.limit + self._margin))

    def book(self, parts: Sequence[Job], not_before: Millis = 0) -> list[Planned]:
        plans = self.fit(parts, not_before)
        self.promise(plans)
        return plans

    def fit(self, parts: Sequence[Job], not_before: Millis = 0) -> list[Planned]:
        """The earliest start for all the parts of a job together, or [] if there is none."""
        start = max(not_before, self._now)
        plans: list[Planned] = []
        taken: Mask = 0
        while len(plans) < len(parts):
            job = parts[len(plans)]
            best = None
            for demand in job.demands or (job.demand,):
                plan = None if demand.obstacle else self._fit(job, demand, start, taken)
                if plan and not (best and best.start <= plan.start):
                    best = plan
            if best is None:
                return []
            if plans and best.start > start:
                plans, taken = [], 0
            else:
                plans.append(best)
                taken |= mask_of(best.nodes)
            start = best.start
        return plans

    def promise(self, plans: Iterable[Planned]) -> None:
        for plan in plans:
            if plan.start == self._now:
                job = plan.job
                if job.nodes is not plan.nodes:  # it has not really started
                    job = job.copy()
                    job.nodes, job.slices = plan.nodes, plan.slices
                self._occupy(job, plan.end)
                continue
            start, end = plan.start, plan.end
            if self._grain:
                start, end = self._grain.rounded(start, end - start)
            start, others = max(start, self._now), ~mask_of(plan.nodes)
            for index in range(self._split(start), self._split(end)):
                self._unpromised[index] &= others
            if start < end:
                if self._begins[index := bisect_left(self._begins, start)] != start:
                    self._begins.insert(index, start)
                    self._spared.insert(index, -1)
                self._spared[index] &= others
                self._note_promised(start - self._now, others)
            if self._retries[index := bisect_left(self._retries, end)] != end:
                self._retries.insert(index, end)

    def _note_promised(self, delay: Millis, others: Mask) -> None:
        for length in [each for each in self._free_for if each > delay]:
            self._free_for[length] &= others

    def _occupy(self, job: Job, end: Millis) -> None:
        self._endings.occupy(job, end)
        if rules := self._preemption:
            for prey, endings in list(self._without.items()):
                if rules.is_exposed(job, prey, self._now):
                    if endings is self._endings:
                        del self._without[prey]
                elif endings is not self._endings:
                    endings.occupy(job, end)

    def _split(self, time: Millis) -> int:
        index = bisect_left(self._times, time)
        if self._times[index] != time:
            self._times.insert(index, time)
            self._unpromised.insert(index, self._unpromised[index - 1])
        return index

    def _throughout(self, nodes: Mask, start: Millis, length: Millis) -> Mask:
        """Those of `nodes` that are promised to nobody for all that time."""
        if start == self._now:
            if length not in self._free_for and len(self._free_for) < _MOST_LENGTHS:
                self._free_for[length] = self._spared_from(-1, start, length)
            if (free := self._free_for.get(length)) is not None:
                return nodes & free
        return self._spared_from(nodes, start, length)

    def _spared_from(self, nodes: Mask, start: Millis, length: Millis) -> Mask:
        nodes &= self._unpromised[bisect_right(self._times, start) - 1]
        begins, spared = self._begins, self._spared
        index, end = bisect_right(begins, start), start + length
        while index < len(begins) and begins[index] < end and nodes:
            nodes &= spared[index]
            index += 1
        return nodes

    def _fit(self, job: Job, demand: Demand, since: Millis, taken: Mask) -> Planned | None:
        endings, now = self._seen_by(job, demand), self._now
        plan = self._search(job, demand, since, taken, endings, self._horizon)
        if plan is None or plan.start > now or endings is self._endings:
            return plan
        as_it_is = self._search(job, demand, now, taken, self._endings, now)
        if as_it_is and as_it_is.start == now:
            return as_it_is
        return Planned(job, now + 1, plan.end + 1, plan.nodes, plan.partition)

    def _search(
        self, job: Job, demand: Demand, since: Millis, taken: Mask, endings: Endings, until: Millis
    ) -> Planned | None:
        """Try from `since`, then from each time when a promise or reservation ends."""
        limit, retries = job.limit, self._retries
        search = endings.search(demand)
        shared = self._grain is not None and self._grain.shared
        scope = mask_of(self._partitions[demand.partition]) if shared else search.eligible
        if taken:
            scope &= ~taken
        # Promises are only ever added, so a time that had no room need not be tried again.
        remember = since == self._now and not taken
        since = max(since, self._no_room_before.get((demand, limit, endings), since))
        while since < NEVER and since <= until:
            retry = retries[bisect_right(retries, since)]
            nodes = endings.usable_by(search, retry)
            if not search.has_enough(self._throughout(nodes, since, limit + self._margin)):
                since = retry
                continue
            if remember:
                self._no_room_before[demand, limit, endings], remember = since, self._in_turn
            nodes = self._throughout(scope, since, limit + self._margin)
            nodes &= self._unreserved(job, since)
            found = endings.soonest(search, nodes, since, retry, sliced=self._horizon == NEVER)
            if found is None:
                since = retry
                continue
            start, (chosen, slices) = max(found[0], since), found[1]
            mask = mask_of(chosen)
            if self._throughout(mask, start, limit) & self._unreserved(job, start) == mask:
                return Planned(job, start, start + limit, chosen, demand.partition, slices)
            since = start
        if remember:
            self._no_room_before[demand, limit, endings] = since
        return None

    def _unreserved(self, job: Job, start: Millis) -> Mask:
        return mask_of(self._calendar.allowed(job, start)) if self._calendar.bookings else -1
