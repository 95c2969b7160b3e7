"""Strict priority order: a job that must wait blocks its nodes for the jobs behind it."""

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.states import Reason
from simcore.scheduling.policy import Machine


class Precedence:
    """One pass over the queue. `open` is the nodes that no waiting job has blocked yet."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._closed: set[str] = set()
        self._in_service = nodesets.subtract(machine.pool.table.all, machine.pool.out)
        self.open: NodeSet = self._in_service

    def is_behind(self, job: Job) -> bool:
        """Whether a job ahead of it waits in each of its partitions."""
        if job.demands:
            return all(demand.partition in self._closed for demand in job.demands)
        return job.demand.partition in self._closed

    def holds_up_all(self) -> bool:
        """Whether no queued job can start any more in this pass."""
        kinds = self._machine.kinds
        return not self.open or (bool(kinds) and all(name in self._closed for name, _ in kinds))

    def pass_over(self, job: Job) -> Reason:
        """Note that a job cannot start, and say why."""
        machine = self._machine
        allowed = machine.calendar.allowed(job, machine.now, self.open)
        demands = job.demands or (job.demand,)
        possible = [demand for demand in demands if has_nodes(demand, allowed)]
        if not possible:
            if job.request.reservation and self._reservation_has_nodes(job):
                return Reason.PRIORITY
            if any(has_nodes(demand, self.open) for demand in demands):
                return Reason.RESERVATION if job.request.reservation else self._reserved(job)
            if job.demand.required:
                return Reason.NODES_UNAVAILABLE
            # A job that only lacks nodes kept for another partition still holds up its own.
            self._closed.update(d.partition for d in demands if has_nodes(d, self._in_service))
            return Reason.NODES_DOWN
        for demand in possible:
            if job.request.reservation:
                kept = allowed
            elif nodesets.count(demand.required) == demand.nodes:
                kept = demand.required
            else:
                self._closed.add(demand.partition)
                kept = machine.pool.table.partitions[demand.partition]
            self.open = nodesets.subtract(self.open, kept)
        return Reason.RESOURCES

    def _reservation_has_nodes(self, job: Job) -> bool:
        own = self._machine.calendar.allowed(job, self._machine.now, self._in_service)
        return any(has_nodes(demand, own) for demand in job.demands or (job.demand,))

    def _reserved(self, job: Job) -> Reason:
        """Slurm speaks of maintenance only if that takes the whole partition."""
        now = self._machine.now
        members = self._machine.pool.table.partitions[job.demand.partition]
        for booking in self._machine.calendar.overlapping(now, now + job.limit):
            spared = nodesets.subtract(members, booking.nodes)
            if "MAINT" in booking.reservation.flags and not spared:
                return Reason.NODES_RESERVED
        return Reason.NODES_BOOKED


def has_nodes(demand: Demand, nodes: NodeSet) -> bool:
    """Whether `nodes` might hold the job if they were idle."""
    return (
        not demand.obstacle
        and nodesets.count(nodesets.intersect(demand.eligible, nodes)) >= demand.nodes
        and not nodesets.subtract(demand.required, nodes)
    )
