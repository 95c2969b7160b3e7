"""When each node will be free, for planning the queued jobs one after another.

A planned job is promised whole nodes, as it is by Slurm's backfill.
"""

from collections.abc import Sequence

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
from simcore.scheduling.promises import Promises
from simcore.scheduling.records import Planned
from simcore.scheduling.vacancies import Mask, mask_of, nodes_of
from simcore.units import Millis


@mypyc_attr(serializable=True)
class _Kind:
    """What the searches for like jobs have in common."""

    def __init__(self, demand: Demand, limit: Millis, endings: Endings, scope: Mask) -> None:
        self.demand = demand
        self.limit = limit
        self.endings = endings
        self.scope = scope  # the nodes whose running jobs count
        # Promises are only ever added, so a time that had no room need not be tried again.
        self.no_room_before: Millis = 0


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
        in_service = mask_of(nodesets.subtract(pool.table.all, pool.out))
        changes = [time for time in calendar.changes() if time > now] if calendar.bookings else []
        self._promises = Promises(in_service, now, changes, horizon)
        # On a large cluster, the search for a job takes up where that for the last like it ended.
        is_large = pool.table.count > NAMED_NODES
        self._in_turn = is_large and grain is not None and not calendar.bookings
        self._kinds: dict[tuple[Demand, Millis, Endings], _Kind] = {}
        self._kind: _Kind | None = None  # of the last search
        self.hopeful: Job | None = None  # it could start now, and its nodes are still unpromised
        self._hoped_nodes: Mask = 0
        self._hopeless: Job | None = None  # the last that could not start now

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
        other, now = self._hopeless, self._now
        if other and job.limit >= other.limit and asks_alike(job, other):
            return False
        for demand in job.demands or (job.demand,):
            if demand.obstacle:
                continue
            endings = self._seen_by(job, demand)
            search = endings.search(demand)
            usable = endings.usable_now(search)
            nodes = usable and self._promises.spared(usable, now, now + job.limit + self._margin)
            if nodes and endings.may_fit_now(search, nodes):
                self.hopeful, self._hoped_nodes = job, nodes
                return True
        self._hopeless = job
        return False

    def unpromised(self, job: Job) -> NodeSet:
        """The nodes that no promise needs before the job would end, if it started now."""
        return nodes_of(self._promises.spared(-1, self._now, self._now + job.limit + self._margin))

    def book(self, parts: Sequence[Job], not_before: Millis = 0) -> list[Planned]:
        plans = self.fit(parts, not_before)
        self.promise(plans)
        return plans

    def fit(self, parts: Sequence[Job], not_before: Millis = 0) -> list[Planned]:
        """The earliest start for all the parts of a job together, or [] if there is none."""
        start = max(not_before, self._now)
        if len(parts) == 1:
            only = self._soonest(parts[0], start, 0)
            return [] if only is None else [only]
        plans: list[Planned] = []
        taken: Mask = 0
        while len(plans) < len(parts):
            best = self._soonest(parts[len(plans)], start, taken)
            if best is None:
                return []
            if plans and best.start > start:
                plans, taken = [], 0
            else:
                plans.append(best)
                taken |= mask_of(best.nodes)
            start = best.start
        return plans

    def _soonest(self, job: Job, since: Millis, taken: Mask) -> Planned | None:
        """In any of the job's partitions."""
        best: Planned | None = None
        for demand in job.demands or (job.demand,):
            plan = None if demand.obstacle else self._fit(job, demand, since, taken)
            if plan is not None and (best is None or plan.start < best.start):
                best = plan
        return best

    def promise(self, plans: list[Planned]) -> None:
        for plan in plans:
            start, end = plan.start, plan.end
            if start == self._now:
                job = plan.job
                if job.nodes is not plan.nodes:  # it has not really started
                    job = job.copy()
                    job.nodes, job.slices = plan.nodes, plan.slices
                self._occupy(job, end)
                continue
            if self._grain:
                start, end = self._grain.rounded(start, end - start)
            nodes, hopeful = mask_of(plan.nodes), self.hopeful
            self._promises.add(nodes, max(start, self._now), end)
            if hopeful and start <= self._now + hopeful.limit and nodes & self._hoped_nodes:
                self.hopeful = None

    def _occupy(self, job: Job, end: Millis) -> None:
        self.hopeful = None
        self._endings.occupy(job, end)
        if rules := self._preemption:
            for prey, endings in list(self._without.items()):
                if rules.is_exposed(job, prey, self._now):
                    if endings is self._endings:
                        del self._without[prey]
                elif endings is not self._endings:
                    endings.occupy(job, end)

    def _fit(self, job: Job, demand: Demand, since: Millis, taken: Mask) -> Planned | None:
        endings, now = self._seen_by(job, demand), self._now
        plan = self._search(job, demand, since, taken, endings, self._horizon)
        if plan is None or endings is self._endings or plan.start > now:
            return plan
        as_it_is = self._search(job, demand, now, taken, self._endings, now)
        if as_it_is and as_it_is.start == now:
            return as_it_is
        return Planned(job, now + 1, plan.end + 1, plan.nodes, plan.partition)

    def _search(
        self, job: Job, demand: Demand, since: Millis, taken: Mask, endings: Endings, until: Millis
    ) -> Planned | None:
        """Try from `since`, then from each time when a promise or reservation ends."""
        limit, promises = job.limit, self._promises
        search, kind = endings.search(demand), self._kind_of(demand, limit, endings)
        scope = kind.scope & ~taken if taken else kind.scope
        remember = since == self._now and not taken
        since = max(since, kind.no_room_before)
        while since < NEVER and since <= until:
            retry, end = promises.next_retry(since), since + limit + self._margin
            if not search.has_enough(promises.spared(endings.usable_by(search, retry), since, end)):
                since = retry
                continue
            if remember:
                kind.no_room_before, remember = since, self._in_turn
            nodes = self._unreserved(scope & promises.all_spared(since, end), job, since)
            found = endings.soonest(search, nodes, since, retry, sliced=self._horizon == NEVER)
            if found is None:
                since = retry
                continue
            start, (chosen, slices) = max(found[0], since), found[1]
            if start == since or start > self._horizon or self._stay_free(job, chosen, start, end):
                return Planned(job, start, start + limit, chosen, demand.partition, slices)
            since = start
        if remember:
            kind.no_room_before = since
        return None

    def _kind_of(self, demand: Demand, limit: Millis, endings: Endings) -> _Kind:
        kind = self._kind
        if kind and kind.demand is demand and kind.limit == limit and kind.endings is endings:
            return kind
        kind = self._kinds.get((demand, limit, endings))
        if kind is None:
            shared = self._grain is not None and self._grain.shared
            scope = mask_of(self._partitions[demand.partition] if shared else demand.eligible)
            kind = self._kinds[demand, limit, endings] = _Kind(demand, limit, endings, scope)
        self._kind = kind
        return kind

    def _stay_free(self, job: Job, chosen: NodeSet, start: Millis, known: Millis) -> bool:
        """Whether the job may have these nodes from `start`. They are unpromised until `known`."""
        nodes, end = mask_of(chosen), start + job.limit
        if start <= known:
            free = self._promises.not_taken(nodes, known, end)
        else:
            free = self._promises.spared(nodes, start, end)
        return bool(self._unreserved(free, job, start) == nodes)

    def _unreserved(self, nodes: Mask, job: Job, start: Millis) -> Mask:
        if self._calendar.bookings:
            return nodes & mask_of(self._calendar.allowed(job, start))
        return nodes


def asks_alike(job: Job, other: Job) -> bool:
    """Whether two jobs differ for a plan in nothing but their time limits and their owners."""
    if job.demand is not other.demand or job.demands or other.demands:
        return False
    return job.qos == other.qos and not (job.het_size or other.het_size)
