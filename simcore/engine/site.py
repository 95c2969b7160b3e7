"""The cluster's configuration, and all that is built from it."""

from collections.abc import Callable
from copy import copy

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Host
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import node_table
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import ClusterSpec
from simcore.engine.admission import Admission
from simcore.engine.clock import Clock
from simcore.engine.log import Log
from simcore.engine.state import ControllerState
from simcore.scheduling import tres
from simcore.scheduling.accounts import Accounts
from simcore.scheduling.calendar import Calendar
from simcore.scheduling.fairtree import Share
from simcore.scheduling.limits import LimitUsage
from simcore.scheduling.pool import Pool
from simcore.scheduling.preemption import PreemptRules
from simcore.scheduling.priority import Priorities
from simcore.scheduling.records import Factors, Usage


@mypyc_attr(serializable=True)
class Site:
    """Every part of the controller has this, and reaches the clock and the log through it."""

    def __init__(self, state: ControllerState, *, best_fit: bool) -> None:
        self.clock = Clock(state)
        self.log = Log(state.log, state.logged, state.events)
        self.operators = set(state.operators)
        self.meter: Callable[[int], None] | None = None
        self.suspended: dict[int, Job] = {}  # they have nodes, but the pool has their CPUs
        # When preemption, resumption and magnetic reservations are next looked at.
        self.review_at = state.review_at
        self._build(state.spec, [copy(usage) for usage in state.usages], state.spent, best_fit)
        self.calendar.bookings = {each.reservation.name: each for each in state.bookings}
        self.reviewing = False  # whether there is anything of that kind to look at

    def _build(
        self, spec: ClusterSpec, usages: list[Usage], spent: dict[str, int], best_fit: bool
    ) -> None:
        self.spec, self.settings = spec, spec.settings
        self.nodes = node_table(spec)
        self.partitions = {each.name: each for each in spec.partitions}
        self.pool = Pool(self.nodes, best_fit=best_fit)
        self.calendar = Calendar(self.nodes)
        self.accounts = Accounts(spec, self.clock.started_at, usages)
        self.preemption = PreemptRules(spec)
        self.priorities = Priorities(spec, self.nodes, self.accounts, self.preemption.qos_depths())
        self.limits = LimitUsage(spec, self.accounts, spent)
        self.admission = Admission(spec, self.nodes, self.accounts, self.priorities)
        self.ranks_differ = len(spec.partitions) > 1 or self.preemption.active
        self.multifactor = spec.settings.priority.multifactor
        self.limiting = self.limits.active

    def check_change(self, spec: ClusterSpec) -> None:
        """Nodes may be added at the end. None may be removed, or changed while it has a job."""
        old, new = self.nodes, node_table(spec)
        if spec.settings.power.exclude_nodes:
            new.parse(spec.settings.power.exclude_nodes)
        if new.names[: old.count] != old.names:
            raise RefusedError(Refusal.NODE_CONFIGURATION, "nodes were removed or renamed")
        for group, nodes in old.by_group(nodesets.subtract(old.all, self.vacant())):
            for other, _ in new.by_group(nodes):
                if (other.cpus, other.memory, other.gres) != (group.cpus, group.memory, group.gres):
                    raise RefusedError(Refusal.NODE_CONFIGURATION, f"{other.names} is in use")

    def change(self, spec: ClusterSpec, *, best_fit: bool) -> None:
        """Past usage and reservations stay. The pool and the limits start again with no jobs."""
        bookings = self.calendar.bookings
        self._build(spec, list(self.accounts.usages.values()), self.limits.spent, best_fit)
        self.calendar.bookings = bookings

    def vacant(self) -> NodeSet:
        """Nodes without a job, not even a suspended one."""
        nodes = self.pool.unused()
        for job in self.suspended.values():
            nodes = nodesets.subtract(nodes, job.nodes)
        return nodes

    def update_reviewing(self) -> None:
        flags = [
            flag for each in self.calendar.bookings.values() for flag in each.reservation.flags
        ]
        self.reviewing = self.preemption.active or bool(self.suspended) or "MAGNETIC" in flags

    def ask_for_review(self) -> None:
        if self.reviewing:
            self.review_at = self.clock.now

    def charge(self, microseconds: int) -> None:
        """Tell the meter of costly work. The amount must be the same after a restore."""
        if self.meter is not None:
            self.meter(microseconds)

    def is_operator(self, user: str) -> bool:
        return user == "root" or user in self.operators

    def may_requeue(self, job: Job) -> bool:
        return self.settings.requeue if job.request.requeue is None else job.request.requeue

    def tres(self, job: Job, requested: bool = False) -> dict[str, int]:
        """What the job holds or held; what it asks for if `requested`, or if it never ran."""
        partition = self.partitions.get(job.demand.partition)
        if requested or not job.nodes:
            return tres.requested(job.demand, partition)
        return tres.allocated(job, self.nodes, partition)

    def layout(self, job: Job) -> list[Host]:
        return tres.hosts(job, self.nodes)

    def priority(self, job: Job) -> int:
        return 0 if job.held or job.set_aside else self.priority_factors(job).total

    def priority_factors(self, job: Job, partition: str | None = None) -> Factors:
        demand = next((each for each in job.demands if each.partition == partition), job.demand)
        return self.priorities.factors(job, demand, self.clock.now)

    def shares(self) -> list[Share]:
        return self.accounts.shares(self.clock.now)

    def save(self, state: ControllerState) -> None:
        self.clock.save(state)
        log = self.log
        state.log, state.logged, state.events = tuple(log.entries), log.written, tuple(log.events)
        state.review_at = self.review_at
        state.operators = tuple(sorted(self.operators))
        state.usages, state.spent = tuple(self.accounts.usages.values()), dict(self.limits.spent)
        state.bookings = tuple(self.calendar.bookings.values())
