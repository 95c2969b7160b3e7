"""Who may preempt whom, and which running jobs must make way for a waiting one."""

from collections.abc import Iterable
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import ClusterSpec, PreemptMode, Qos
from simcore.scheduling import tres
from simcore.scheduling.placement import Placement, spell_out
from simcore.scheduling.pool import Pool
from simcore.units import Millis

_UNKNOWN_QOS: Final = Qos("")
_NO_PREY: Final[frozenset[str]] = frozenset()


@mypyc_attr(serializable=True)
class PreemptRules:
    """A job's *rank* is what PreemptType compares: the name of its partition, or of its QOS."""

    def __init__(self, spec: ClusterSpec) -> None:
        self._settings = settings = spec.settings.preemption
        self._by_qos = settings.by == "qos"
        self._qos = {each.name: each for each in spec.qos}
        self._modes: dict[str, PreemptMode] = {}
        self._grace: dict[str, Millis] = {}
        self._level: dict[str, int] = {}
        below: dict[str, list[str]] = {}
        for qos in spec.qos if self._by_qos else ():
            # Slurm cannot tell a QOS that says OFF from one that says nothing.
            own = None if qos.preempt_mode is PreemptMode.OFF else qos.preempt_mode
            self._modes[qos.name], self._grace[qos.name] = own or settings.mode, qos.grace_time
            self._level[qos.name], below[qos.name] = qos.priority, list(qos.preempt)
        for part in spec.partitions if settings.by == "partition_prio" else ():
            self._modes[part.name] = part.preempt_mode or settings.mode
            self._grace[part.name], self._level[part.name] = part.grace_time, part.priority_tier
            below[part.name] = [
                each.name for each in spec.partitions if each.priority_tier < part.priority_tier
            ]
        exposed = {name for name, mode in self._modes.items() if mode is not PreemptMode.OFF}
        self._prey: dict[str, frozenset[str]] = {}
        for name, others in below.items():
            if prey := exposed.intersection(others) - {name}:
                self._prey[name] = frozenset(prey)
        self.active = bool(self._prey)
        self.exempts = bool(settings.exempt_time) or any(q.preempt_exempt_time for q in spec.qos)

    def qos_depths(self) -> dict[str, int]:
        """A job goes ahead of those that it may preempt, so a deeper QOS queues behind.

        A QOS that has no part in preemption goes with the one that is nearest in priority.
        """
        if not (self._by_qos and self.active):
            return {}
        depths = dict.fromkeys(self._prey, 0)
        for _ in self._prey:  # no chain is longer than that
            before = depths.copy()
            for name, prey in self._prey.items():
                depths.update({each: max(depths.get(each, 0), depths[name] + 1) for each in prey})
            if depths == before:
                break
        related = [(self._level[name], depth) for name, depth in depths.items()]
        for name, own in self._level.items():
            if name not in depths:
                depths[name] = min([(abs(level - own), depth) for level, depth in related])[1]
        return depths

    def rank(self, job: Job, demand: Demand | None = None) -> str:
        """`demand` chooses among the partitions of a waiting job."""
        return job.qos if self._by_qos else (demand or job.demand).partition

    def prey(self, job: Job, demand: Demand) -> frozenset[str]:
        """The ranks that the job may preempt."""
        return self.prey_of(demand.partition, job.qos)

    def prey_of(self, partition: str, qos: str) -> frozenset[str]:
        return self._prey.get(qos if self._by_qos else partition, _NO_PREY)

    def preempting_demands(self, job: Job) -> list[Demand]:
        """One for each partition in which the job may preempt. A heterogeneous job never does."""
        demands = () if job.het_size else job.demands or (job.demand,)
        return [each for each in demands if self.prey(job, each)]

    def any_may_preempt(self, kinds: Iterable[tuple[str, str]]) -> bool:
        """`kinds` are pairs of a partition and a QOS."""
        return self.active and any(self.prey_of(partition, qos) for partition, qos in kinds)

    def is_exposed(self, job: Job, prey: frozenset[str], now: Millis) -> bool:
        return self.rank(job) in prey and self.exempt_until(job) <= now

    def outranks(self, job: Job, demand: Demand, other: Job) -> bool:
        return self.rank(other) in self.prey(job, demand)

    def mode(self, job: Job) -> PreemptMode:
        return self._modes.get(self.rank(job), PreemptMode.OFF)

    def pauses(self, job: Job) -> bool:
        return self.mode(job) is PreemptMode.SUSPEND

    def grace_time(self, job: Job) -> Millis:
        return self._grace.get(self.rank(job), 0)

    def exempt_until(self, job: Job) -> Millis:
        """When a running job may first be preempted. Nothing exempts it from suspension."""
        if self.pauses(job):
            return job.start or 0
        own = self._qos.get(job.qos, _UNKNOWN_QOS).preempt_exempt_time
        return (job.start or 0) + (self._settings.exempt_time if own is None else own)

    def order(self, job: Job) -> tuple[int, int, int]:
        """Lower goes first: the least important, then the smallest or the youngest."""
        size = -(job.start or 0) if self._settings.youngest_first else job.node_count
        return self._level.get(self.rank(job), 0), size, job.id

    def find(
        self, pool: Pool, job: Job, demand: Demand, within: NodeSet, suspended: Iterable[Job]
    ) -> Placement | None:
        """As `pool.find`, but leaving the `suspended` jobs what they keep."""
        while found := pool.find(demand, within):
            there = [each for each in suspended if nodesets.intersect(each.nodes, found[0])]
            clashes = self._clashes(pool, job, demand, found, there) if there else ()
            if not clashes:
                return found
            within = nodesets.subtract(within, clashes)
        return None

    def _clashes(
        self, pool: Pool, job: Job, demand: Demand, place: Placement, suspended: list[Job]
    ) -> NodeSet:
        """A suspended job keeps memory and GPUs. A preempted one lends its CPUs only upwards."""
        table = pool.table
        wanted = {part.node: part for part in place[1] or spell_out(demand, table, place[0])}
        memory: dict[int, int] = {}
        clashes: set[int] = set()
        for other in suspended:
            keeps_cpus = other.yielding and not self.outranks(job, demand, other)
            keeps_gres = _uses_gres(demand) and _uses_gres(other.demand)
            for kept in tres.slices(other, table):
                if part := wanted.get(kept.node):
                    memory[kept.node] = memory.get(kept.node, part.memory) + kept.memory
                    if _overlap(part, kept, cpus=keeps_cpus, gres=keeps_gres):
                        clashes.add(kept.node)
        for node, needed in memory.items():
            room = pool.rooms.get(node)
            if demand.counts_memory and needed > (
                room.memory if room else table.group(node).memory
            ):
                clashes.add(node)
        return nodesets.of(clashes)

    def make_room(
        self,
        pool: Pool,
        job: Job,
        demand: Demand,
        within: NodeSet,
        candidates: list[Job],
        suspended: list[Job],
    ) -> tuple[Placement, list[Job]] | None:
        """A place for the job, and those of `candidates`, tried in order, that are in its way.

        `pool` is a copy to work on. Those in the way are taken off it, and join `suspended` if
        that is their fate.
        """
        gone: list[Job] = []
        found = self.find(pool, job, demand, within, suspended)
        for other in candidates:
            if found:
                break
            self._lift(pool, other, suspended)
            gone.append(other)
            found = self.find(pool, job, demand, within, suspended)
        victims: list[Job] = []
        for other in reversed(gone):
            pool.take_back(other)
            if other in suspended:
                suspended.remove(other)
            if found and nodesets.intersect(other.nodes, found[0]):
                if beside := self.find(pool, job, demand, found[0], suspended):
                    found = beside
                else:
                    self._lift(pool, other, suspended)
                    victims.append(other)
        return (found, victims) if found else None

    def _lift(self, pool: Pool, job: Job, suspended: list[Job]) -> None:
        pool.give(job)
        if not job.leaving and self.pauses(job):
            suspended.append(job)


def _uses_gres(demand: Demand) -> bool:
    return bool(demand.gres or demand.gpus or demand.gpus_per_task)


def _overlap(one: Slice, other: Slice, *, cpus: bool, gres: bool) -> bool:
    if cpus and nodesets.intersect(one.cpu_ids, other.cpu_ids):
        return True
    return gres and any(map(nodesets.intersect, one.gres, other.gres))
