"""Job priority: by submission, or Slurm's weighted sum of factors."""

from typing import Final, TypeAlias

from mypy_extensions import mypyc_attr

from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.spec import ClusterSpec
from simcore.scheduling.accounts import Accounts
from simcore.scheduling.records import Factors
from simcore.units import Millis

FIRST_PRIORITY: Final = 4_294_901_760
"""Without multifactor priority, Slurm counts down from here."""

_TIER: Final = 1 << 34

_Terms: TypeAlias = tuple[float, float, float, float, float]  # the first five of `Factors`


@mypyc_attr(serializable=True)
class Priorities:
    def __init__(
        self, spec: ClusterSpec, table: NodeTable, accounts: Accounts, qos_depths: dict[str, int]
    ) -> None:
        self._qos_depths = qos_depths
        self._weights = spec.settings.priority
        self._weight_age, self._max_age = self._weights.weight_age, self._weights.max_age
        self._accounts = accounts
        self._nodes = max(1, table.count)
        self._cpus = max(1, table.cpus(table.all))
        self._partitions = {each.name: each for each in spec.partitions}
        self._top_factor = max((each.priority_factor for each in spec.partitions), default=1) or 1
        self._top_tier = max((each.priority_tier for each in spec.partitions), default=1)
        self._top_qos = max((qos.priority for qos in spec.qos), default=1) or 1

    def factors(self, job: Job, demand: Demand, now: Millis) -> Factors:
        weights, nice = self._weights, job.request.nice
        if job.fixed_priority is not None:
            return Factors(total=job.fixed_priority)
        if not weights.multifactor:
            return Factors(nice=nice, total=FIRST_PRIORITY - (job.array_id or job.id) - nice)
        terms = self._terms(job, demand, now)
        age, share, size, partition, qos = terms
        return Factors(age, share, size, partition, qos, nice, _total(terms, nice))

    def _terms(self, job: Job, demand: Demand, now: Millis) -> _Terms:
        weights = self._weights
        size = min(1.0, (demand.min_nodes / self._nodes + demand.cpus / self._cpus) / 2)
        partition = self._partitions.get(demand.partition)
        qos = self._accounts.qos.get(job.qos)
        share = 0.0
        if weights.weight_fairshare:
            share = self._accounts.fairshare(job.request.user, job.account, now)
        return (
            self._age(job, self._accounts.tick(now if job.start is None else job.start)),
            weights.weight_fairshare * share,
            weights.weight_job_size * (1 - size if weights.favor_small else size),
            weights.weight_partition * partition.priority_factor / self._top_factor
            if partition
            else 0.0,
            weights.weight_qos * qos.priority / self._top_qos if qos else 0.0,
        )

    def _age(self, job: Job, tick: Millis) -> float:
        waited = 0 if job.eligible is None else min(max(0, tick - job.eligible), self._max_age)
        return self._weight_age * waited / (self._max_age or 1)

    def tier_offset(self, partition: str, qos: str) -> int:
        known = self._partitions.get(partition)
        tiers_above = self._top_tier - (known.priority_tier if known else 0)
        return (self._qos_depths.get(qos, 0) * (self._top_tier + 1) + tiers_above) * _TIER

    def order(self, job: Job, now: Millis) -> int:
        """Lower goes first: a QOS that preempts, a higher partition tier, a higher priority."""
        return min(
            self.tier_offset(each.partition, job.qos)
            + FIRST_PRIORITY
            - self.factors(job, each, now).total
            for each in job.demands or (job.demand,)
        )

    def reorder(self, jobs: list[Job], tick: Millis) -> None:
        """Set each waiting job's multifactor `order`. Like neighbours differ only in age."""
        model: Job | None = None
        share = size = partition = qos = 0.0
        base = nice = 0
        for job in jobs:
            if job.demands or job.fixed_priority is not None:
                job.order = self.order(job, tick)
                continue
            if model is None or not _alike(job, model):
                _, share, size, partition, qos = self._terms(job, job.demand, tick)
                base = self.tier_offset(job.demand.partition, job.qos) + FIRST_PRIORITY
                nice = job.request.nice
            model = job
            job.order = base - _total((self._age(job, tick), share, size, partition, qos), nice)


def _alike(job: Job, other: Job) -> bool:
    if job.demand is not other.demand or job.account != other.account or job.qos != other.qos:
        return False
    one, two = job.request, other.request
    return one is two or (one.user == two.user and one.nice == two.nice)


def _total(terms: _Terms, nice: int) -> int:
    return max(1, int(terms[0] + terms[1] + terms[2] + terms[3] + terms[4]) - nice)


def nice_changes(priorities: dict[Job, int], first: list[Job]) -> dict[Job, int]:
    """What to add to each nice, so that `first` take the best of these priorities, in order.

    The other jobs share the cost evenly, and all fall behind them.
    """
    changes: dict[Job, int] = {}
    ranked = sorted(priorities.values(), reverse=True)
    lowest = ranked[0] + 1
    for job, priority in zip(first, ranked, strict=False):
        lowest = min(priority, lowest - 1)
        changes[job] = priorities[job] - lowest
    owed = -sum(changes.values())
    others = sorted(priorities.keys() - changes.keys(), key=lambda job: (-priorities[job], job.id))
    for done, job in enumerate(others):
        changes[job] = max(owed // (len(others) - done), priorities[job] - lowest + 1, 0)
        owed -= changes[job]
    return changes
