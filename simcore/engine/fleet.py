"""The controller's fourth layer: the health and power of nodes, and reservations."""

from collections.abc import Callable
from typing import Final

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.jobs import RUNNING, Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import NEVER
from simcore.cluster.states import JobState, NodeCondition, Power, Reason, Reservation
from simcore.engine.lifecycle import Lifecycle
from simcore.engine.log import Logged
from simcore.hardware import reports
from simcore.hardware.interface import Hardware
from simcore.scheduling.records import Booking
from simcore.units import Millis

HEALTHY: Final = NodeCondition()


@mypyc_attr(allow_interpreted_subclasses=True)
class Fleet(Lifecycle):
    def __init__(self, now: Millis, blobs: Blobs, hardware: Hardware) -> None:
        super().__init__(now, blobs, hardware)
        self.conditions: dict[NodeCondition, NodeSet] = {}  # of every node that is not HEALTHY
        self._unpowered: NodeSet = ()
        self._suspendable: NodeSet = ()
        self._power_due: dict[int, Millis] = {}  # to power down, to be off, or to have booted
        self._chores_due = NEVER

    @property
    def reservations(self) -> dict[str, Reservation]:
        return {name: booking.reservation for name, booking in self.calendar.bookings.items()}

    def jobs_on(self, nodes: NodeSet) -> list[Job]:
        """The jobs that hold any part of these nodes, by id."""
        held = [(id_, job) for _, id_, job in self.running if nodesets.intersect(job.nodes, nodes)]
        return [job for _, job in sorted(held)]

    def nodes_that(self, test: Callable[[NodeCondition], bool]) -> NodeSet:
        """The nodes whose condition passes a test that a healthy node fails."""
        return nodesets.join(nodes for each, nodes in self.conditions.items() if test(each))

    def drain(self, nodes: NodeSet, reason: str, by: str = "root") -> None:
        """Start nothing more on them."""
        self._note(Logged.NODES_DRAINED, 0, nodes, reason, by)
        self._alter(nodes, drain=True, reason=reason, reason_by=by, reason_at=self.now)

    def set_down(
        self, nodes: NodeSet, reason: str, by: str = "root", *, responding: bool = True
    ) -> None:
        """Their jobs are requeued if they allow it, and otherwise end as NODE_FAIL."""
        self._note(Logged.NODES_DOWN, 0, nodes, reason, by)
        self._alter(
            nodes,
            down=True,
            not_responding=not responding,
            reason=reason,
            reason_by=by,
            reason_at=self.now,
        )
        self._evict(nodes, JobState.NODE_FAIL)

    def resume(self, nodes: NodeSet, by: str = "root") -> None:
        self.hardware.resumed(nodes, self.now)
        self._note(Logged.NODES_RESUMED, 0, nodes, "", by)
        self._alter(
            nodes,
            down=False,
            drain=False,
            not_responding=False,
            future=False,
            reason="",
            reason_by="",
            reason_at=0,
        )

    def _evict(self, nodes: NodeSet, cause: JobState) -> None:
        for job in self.jobs_on(nodes):
            lost = nodesets.intersect(job.nodes, nodes)
            survives = job.request.no_kill and lost[0] != job.nodes[0] and not job.configuring
            if job.state is not RUNNING or survives:
                continue
            allowed = self.settings.requeue if job.request.requeue is None else job.request.requeue
            name = self.nodes.names[lost[0]]
            for part in self.parts(job):
                if part.state is not RUNNING:
                    continue
                if job.request.batch and allowed and self._all_live(job):
                    self._requeue(part, cause, name)
                else:
                    self._stop(part, cause, node=name)

    def _all_live(self, job: Job) -> bool:
        parts = self.parts(job)
        return len(parts) == (job.het_size or 1) and not any(part.finished for part in parts)

    def _alter(self, nodes: NodeSet, **changes: object) -> None:
        """Change some fields of these nodes' conditions."""
        if not nodes:
            return
        healthy = nodesets.subtract(nodes, nodesets.join(self.conditions.values()))
        altered: dict[NodeCondition, NodeSet] = {}
        for old, held in (*self.conditions.items(), (HEALTHY, healthy)):
            hit = nodesets.intersect(held, nodes)
            new = replace(old, **changes) if hit else old
            for condition, part in ((old, nodesets.subtract(held, hit)), (new, hit)):
                if part and condition != HEALTHY:
                    altered[condition] = nodesets.join((altered.get(condition, ()), part))
        self.conditions = altered
        self.revision += 1
        before = self.pool.out
        self._apply_conditions()
        if self.pool.out != before:
            self._review_for_nodes()

    def _apply_conditions(self) -> None:
        out = self.nodes_that(lambda each: not each.in_service)
        if out != self.pool.out:
            self.pool.set_out(out)
        self._unpowered = self.nodes_that(lambda each: each.power is not Power.ON)
        self._managed = nodesets.union(self._suspendable, self._unpowered)
        # Slurm takes the nodes of least weight, and wakes none if those awake will do.
        tiers = [
            nodesets.join(span for group, span in self.nodes.spans if group.weight <= weight)
            for weight in sorted({group.weight for group in self.nodes.groups})
        ]
        awake = [nodesets.subtract(tier, self._unpowered) for tier in tiers if self._unpowered]
        self.pool.tiers = awake + tiers[:-1]

    def _find_suspendable(self) -> None:
        power = self.settings.power
        nodes = nodesets.join(span for group, span in self.nodes.spans if group.state == "cloud")
        for kept in (
            self.nodes.parse(power.exclude_nodes) if power.exclude_nodes else (),
            *(self.nodes.partitions.get(name, ()) for name in power.exclude_partitions),
        ):
            nodes = nodesets.subtract(nodes, kept)
        self._suspendable = () if power.suspend_time is None else nodes

    def _review_for_nodes(self) -> None:
        verdicts: dict[object, bool] = {}
        affected = list(self._parked.values())
        for job in self.queue:
            key = job if job.het_size or job.request.reservation else job.demands or job.demand
            if key not in verdicts:
                verdicts[key] = self._lacks_nodes(job) is not None
            if verdicts[key]:
                affected.append(job)
        for job in sorted(affected, key=lambda job: job.id):
            self._review(job)
        self.policy.disturbed()

    def power_up(self, nodes: NodeSet) -> None:
        """Boot those that are off."""
        nodes = nodesets.intersect(nodes, self.nodes_that(lambda each: each.power is Power.OFF))
        if nodes:
            self._note(Logged.POWERING_UP, 0, nodes)
            if self.hardware.power_up(nodes, self.now):
                self._powered_up(nodes)
            else:
                self._alter(nodes, power=Power.BOOTING)
                self._set_power_timers(nodes, self.now + self.settings.power.resume_timeout)

    def power_down(self, nodes: NodeSet) -> None:
        """Switch off those that are not off. Jobs on them are evicted as PREEMPTED."""
        off = self.nodes_that(lambda each: each.power in (Power.OFF, Power.STOPPING))
        if nodes := nodesets.subtract(nodes, off):
            self._note(Logged.POWERING_DOWN, 0, nodes)
            self._alter(nodes, power=Power.STOPPING)
            self._set_power_timers(nodes, self.now + self.settings.power.suspend_timeout)
            self._evict(nodes, JobState.PREEMPTED)
            self.hardware.power_down(nodes, self.now)

    def _powered_up(self, nodes: NodeSet) -> None:
        self._note(Logged.POWERED_UP, 0, nodes)
        self._alter(nodes, power=Power.ON)
        self._set_power_timers(nodes, NEVER)
        self._start_idle_timers(nodes)

    def _booted(self, nodes: NodeSet) -> None:
        nodes = nodesets.intersect(nodes, self.nodes_that(lambda each: each.power is Power.BOOTING))
        if not nodes:
            return
        self._powered_up(nodes)
        for job in self.jobs_on(nodes):
            if job.configuring and not nodesets.intersect(job.nodes, self._unpowered):
                self._retime(job, self.now, job.limit)
                job.configuring = False
                self._set_up(job)

    def _wake_nodes(self, job: Job) -> bool:
        awake = nodesets.subtract(nodesets.intersect(job.nodes, self._managed), self._unpowered)
        self._set_power_timers(awake, NEVER)
        self.power_up(job.nodes)
        return bool(nodesets.intersect(job.nodes, self._unpowered))

    def _rest_nodes(self, job: Job) -> None:
        self._start_idle_timers(job.nodes)

    def _start_idle_timers(self, nodes: NodeSet) -> None:
        nodes = nodesets.subtract(nodesets.intersect(nodes, self._suspendable), self._unpowered)
        if nodes:
            idle = nodesets.intersect(nodes, self.pool.unused())
            self._set_power_timers(idle, self.now + (self.settings.power.suspend_time or 0))

    def _set_power_timers(self, nodes: NodeSet, due: Millis) -> None:
        for node in nodesets.members(nodes):
            if due >= NEVER:
                self._power_due.pop(node, None)
            else:
                self._power_due[node] = due
        if nodes:
            self._plan_chores()

    def reserve(self, reservation: Reservation, by: str = "root") -> None:
        """Make a reservation, or replace the one of that name."""
        nodes = self.nodes.parse(reservation.nodes)
        if reservation.partition in self.partitions:
            nodes = nodesets.intersect(nodes, self.nodes.partitions[reservation.partition])
        if not nodes or reservation.end <= max(reservation.start, self.now):
            raise RefusedError(Refusal.INVALID_RESERVATION, reservation.name)
        flags = {flag.upper() for flag in reservation.flags}
        for other in self.calendar.overlapping(reservation.start, reservation.end):
            shared = other.reservation.name != reservation.name and not flags & {"MAINT", "OVERLAP"}
            if shared and nodesets.intersect(other.nodes, nodes):
                raise RefusedError(Refusal.RESERVATION_OVERLAP, other.reservation.name)
        for job in () if "IGNORE_JOBS" in flags else self.jobs_on(nodes):
            inside = job.request.reservation == reservation.name
            if not inside and (job.start or 0) + job.limit > reservation.start:
                raise RefusedError(Refusal.NODES_BUSY, str(job.id))
        self.calendar.bookings[reservation.name] = Booking(reservation, nodes)
        self._note(Logged.RESERVED, 0, nodes, reservation.name, by)
        self._calendar_changed()

    def unreserve(self, name: str, by: str = "root") -> None:
        if name not in self.calendar.bookings:
            raise RefusedError(Refusal.INVALID_RESERVATION, name)
        if any(job.request.reservation == name for *_, job in self.running):
            raise RefusedError(Refusal.RESERVATION_IN_USE, name)
        self._note(Logged.UNRESERVED, 0, self.calendar.bookings.pop(name).nodes, name, by)
        self._calendar_changed()

    def _calendar_changed(self) -> None:
        self.revision += 1
        self._review_for_nodes()
        self._plan_chores()

    def _plan_chores(self) -> None:
        # A chore that is due now has not been done yet, unless `_do_chores` is the caller.
        since = self.now - 1 if self._chores_due <= self.now else self.now
        power = min(self._power_due.values(), default=NEVER)
        self._chores_due = min(power, self.calendar.next_change(since))

    def _do_chores(self) -> None:
        now = self.now
        self._chores_due = NEVER
        if due := nodesets.of(node for node, time in self._power_due.items() if time <= now):
            self._set_power_timers(due, NEVER)
            late = nodesets.intersect(due, self.nodes_that(lambda c: c.power is Power.BOOTING))
            stopped = nodesets.intersect(due, self.nodes_that(lambda c: c.power is Power.STOPPING))
            if late:
                self.set_down(late, "ResumeTimeout reached", "slurm", responding=False)
            self.power_down(nodesets.subtract(due, stopped))
            self._set_power_timers(late, NEVER)
            self._alter(nodesets.join((stopped, late)), power=Power.OFF)
        if now in self.calendar.changes():
            for name, reservation in self.reservations.items():
                if reservation.end <= now:
                    del self.calendar.bookings[name]
            self._review_for_nodes()
        self._plan_chores()

    def _hear(self, report: reports.Report) -> None:
        match report:
            case reports.NodesFailed():
                self._failed(report.nodes, report.reason)
            case reports.NodesRepaired():
                self._repaired(report.nodes)
            case reports.NodesBooted():
                self._booted(report.nodes)
            case reports.PrologEnded():
                self._prolog_ended(report)
            case reports.EpilogEnded():
                if report.failed:
                    self.drain(report.failed, "Epilog error", "slurm")
                self._release(self._jobs[report.job])
            case reports.JobKilled():
                job = self._jobs.get(report.job)
                if job and job.state is RUNNING:
                    outcome = report.outcome
                    job.exit_code, job.exit_signal = outcome.exit_code, outcome.exit_signal
                    self._stop(job, outcome.state)

    def _failed(self, nodes: NodeSet, reason: str) -> None:
        """An operator's reason for taking a node out of service outlasts its failure."""
        withheld = nodesets.intersect(nodes, self.nodes_that(_withheld))
        self._alter(withheld, down=True, not_responding=True)
        if others := nodesets.subtract(nodes, withheld):
            self.set_down(others, reason, "slurm", responding=False)
        self._evict(withheld, JobState.NODE_FAIL)

    def _repaired(self, nodes: NodeSet) -> None:
        """What an operator took out of service stays out until an operator resumes it."""
        ours = self.nodes_that(lambda c: (c.down or c.drain) and c.reason_by == "slurm")
        if resumed := nodesets.intersect(nodes, ours):
            self.resume(resumed, "slurm")
        silent = nodesets.intersect(
            nodes, self.nodes_that(lambda c: c.not_responding and _withheld(c))
        )
        self._alter(nodesets.intersect(silent, self.nodes_that(lambda c: c.drain)), down=False)
        self._alter(silent, not_responding=False)

    def _prolog_ended(self, report: reports.PrologEnded) -> None:
        job = self._jobs.get(report.job)
        if report.failed:
            self.drain(report.failed, "Prolog error", "slurm")
        if not (job and job.configuring):
            return
        if not report.failed:
            job.configuring = False
            self._launch(job)
            return
        again = job.request.batch and self._all_live(job)
        for part in self.parts(job):
            if part.state is RUNNING and again:
                part.held = Reason.LAUNCH_FAILED_HELD
                self._requeue(part, JobState.REQUEUED)
            elif part.state is RUNNING:
                self._stop(part, JobState.CANCELLED)


def _withheld(condition: NodeCondition) -> bool:
    """Whether a person took the node out of service, and not the cluster or its cloud."""
    return (condition.down or condition.drain) and condition.reason_by not in ("slurm", "cloud")
