"""The hardware's own record of which job holds what, kept to check the scheduler."""

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.allocations import Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import Data
from simcore.errors import InputError


class HardwareError(InputError):
    """The scheduler asked for something that no machine could do."""


class Holding(Data, frozen=True):
    label: str
    nodes: NodeSet
    slices: tuple[Slice, ...] = ()
    run: int = 0
    slowdown: float = 1.0
    owed_to: int | None = None  # the rule that chose it for a fault that has not happened yet
    suspended: bool = False

    @classmethod
    def of(cls, job: Job) -> "Holding":
        label = f"job {job.id}" if job.name in ("", str(job.id)) else f"job {job.id} ({job.name})"
        return cls(label, job.nodes, job.slices, job.restarts, suspended=job.in_pause)


class AllocationLedger:
    def __init__(self, table: NodeTable, holdings: dict[int, Holding]) -> None:
        self._table, self._holdings = table, holdings
        self.in_use: list[int] = []
        self._sharers: dict[int, dict[int, Slice]] = {}  # by node, then by job
        for job_id, holding in holdings.items():
            if not holding.suspended:
                self._index(job_id, holding)

    def enter(self, job: Job, dead: NodeSet, off: NodeSet) -> None:
        """Record the job's allocation. Raise HardwareError if it cannot have that."""
        holding = Holding.of(job)
        for nodes, state in ((dead, "dead"), (off, "switched-off")):
            if nodes and (hit := nodesets.intersect(job.nodes, nodes)):
                where = self._table.hostlist(hit)
                raise HardwareError(f"{holding.label} was started on the {state} node {where}")
        if job.id in self._holdings:
            raise HardwareError(f"{holding.label} was started twice")
        self._hold(job, holding)

    def suspend(self, job_id: int) -> None:
        holding = self._holdings[job_id]
        self._unindex(job_id, holding)
        self._holdings[job_id] = replace(holding, suspended=True)

    def resume(self, job: Job) -> None:
        self._hold(job, replace(self._holdings[job.id], suspended=False))

    def _hold(self, job: Job, holding: Holding) -> None:
        if contested := self._contested(job):
            holders = [
                other.label
                for other in self._holdings.values()
                if nodesets.intersect(other.nodes, contested) and not other.suspended
            ]
            raise HardwareError(
                f"double allocation: {holding.label} was started on "
                f"{self._table.hostlist(contested)}, held by {' and '.join(holders)}"
            )
        self._holdings[job.id] = holding
        self._index(job.id, holding)

    def remove(self, job_id: int) -> None:
        holding = self._holdings.pop(job_id)
        if not holding.suspended:
            self._unindex(job_id, holding)

    def _unindex(self, job_id: int, holding: Holding) -> None:
        if not holding.slices:
            nodesets.toggle(self.in_use, holding.nodes)
        for part in holding.slices:
            del self._sharers[part.node][job_id]
            if not self._sharers[part.node]:
                del self._sharers[part.node]
                nodesets.toggle(self.in_use, (part.node, part.node + 1))

    def _index(self, job_id: int, holding: Holding) -> None:
        if not holding.slices:
            nodesets.toggle(self.in_use, holding.nodes)
        for part in holding.slices:
            if part.node not in self._sharers:
                nodesets.toggle(self.in_use, (part.node, part.node + 1))
            self._sharers.setdefault(part.node, {})[job_id] = part

    def _contested(self, job: Job) -> NodeSet:
        used = nodesets.intersect(self.in_use, job.nodes)
        if not used or not job.slices:
            return used
        return nodesets.of(
            part.node
            for part in job.slices
            if nodesets.contains(used, part.node) and self._clashes(part)
        )

    def _clashes(self, part: Slice) -> bool:
        others = self._sharers.get(part.node)
        return not others or any(
            nodesets.intersect(part.cpu_ids, other.cpu_ids)
            or any(map(nodesets.intersect, part.gres, other.gres))
            for other in others.values()
        )
