"""Nodes that fail, boot or power down, and what that does to the jobs on them."""

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.jobs import RUNNING
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.states import NodeCondition, Power, Reason
from simcore.engine.allocator import Allocator
from simcore.engine.fleet import Fleet
from simcore.engine.lifecycle import JobLifecycle
from simcore.engine.log import Logged
from simcore.engine.site import Site
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger
from simcore.hardware import reports


@mypyc_attr(serializable=True)
class Outages:
    def __init__(
        self,
        site: Site,
        table: JobTable,
        allocator: Allocator,
        fleet: Fleet,
        lifecycle: JobLifecycle,
    ) -> None:
        self._site, self._clock, self._table = site, site.clock, table
        self._allocator, self._fleet, self._lifecycle = allocator, fleet, lifecycle

    def set_down(
        self, nodes: NodeSet, reason: str, by: str = "root", *, responding: bool = True
    ) -> None:
        """Their jobs are requeued if they allow it, and otherwise end as NODE_FAIL."""
        self._site.log.write(self._clock.now, Logged.NODES_DOWN, 0, nodes, reason, by)
        why = {"reason": reason, "reason_by": by, "reason_at": self._clock.now}
        self._fleet.alter(nodes, down=True, not_responding=not responding, **why)
        self._evict(nodes, Trigger.NODE_FAILURE)

    def power_down(self, nodes: NodeSet) -> None:
        """Switch off those that are not off. Their jobs are preempted."""
        fleet, now = self._fleet, self._clock.now
        if nodes := nodesets.subtract(nodes, fleet.powered(nodes, Power.OFF, Power.STOPPING)):
            self._site.log.write(now, Logged.POWERING_DOWN, 0, nodes)
            fleet.alter(nodes, power=Power.STOPPING)
            fleet.set_power_timers(nodes, now + self._site.settings.power.suspend_timeout)
            self._evict(nodes, Trigger.PREEMPTION)
            fleet.hardware.power_down(nodes, now)

    def _evict(self, nodes: NodeSet, trigger: Trigger) -> None:
        for job in self._allocator.jobs_on(nodes):
            lost = nodesets.intersect(job.nodes, nodes)
            survives = job.request.no_kill and lost[0] != job.nodes[0] and not job.configuring
            if job.active and not survives:
                for part in self._table.parts(job):
                    self._lifecycle.apply(part, trigger, node=self._site.nodes.names[lost[0]])

    def power_timers_expired(self) -> None:
        """Idle nodes start to power down, stopping ones are off, and booting ones are too late."""
        fleet, now = self._fleet, self._clock.now
        due = nodesets.of([node for node, time in fleet.power_timers.items() if time <= now])
        fleet.set_power_timers(due, NEVER)
        late, stopped = fleet.powered(due, Power.BOOTING), fleet.powered(due, Power.STOPPING)
        if late:
            self.set_down(late, "ResumeTimeout reached", "slurm", responding=False)
        self.power_down(nodesets.subtract(due, stopped))
        fleet.set_power_timers(late, NEVER)
        fleet.alter(nodesets.join((stopped, late)), power=Power.OFF)

    def handle(self, report: reports.Report) -> None:
        match report:
            case reports.NodesFailed():
                self._failed(report.nodes, report.reason)
            case reports.NodesRepaired():
                self._repaired(report.nodes)
            case reports.NodesBooted():
                self._booted(self._fleet.powered(report.nodes, Power.BOOTING))
            case reports.PrologEnded():
                self._prolog_ended(report)
            case reports.EpilogEnded():
                if report.failed:
                    self._fleet.drain(report.failed, "Epilog error", "slurm")
                self._lifecycle.release(self._table.by_id[report.job])
            case reports.JobKilled():
                job, outcome = self._table.by_id.get(report.job), report.outcome
                if job and job.active:
                    job.exit_code, job.exit_signal = outcome.exit_code, outcome.exit_signal
                    self._lifecycle.apply(job, Trigger.KILL, outcome.state)

    def _failed(self, nodes: NodeSet, reason: str) -> None:
        """An operator's reason for taking a node out of service outlasts its failure."""
        withheld = nodesets.intersect(nodes, self._fleet.nodes_that(_withheld))
        self._fleet.alter(withheld, down=True, not_responding=True)
        if others := nodesets.subtract(nodes, withheld):
            self.set_down(others, reason, "slurm", responding=False)
        self._evict(withheld, Trigger.NODE_FAILURE)

    def _repaired(self, nodes: NodeSet) -> None:
        """What an operator took out of service stays out until an operator resumes it."""
        fleet = self._fleet
        ours = fleet.nodes_that(lambda c: (c.down or c.drain) and c.reason_by == "slurm")
        if resumed := nodesets.intersect(nodes, ours):
            fleet.resume(resumed, "slurm")
        silent = fleet.nodes_that(lambda c: c.not_responding and _withheld(c))
        silent = nodesets.intersect(nodes, silent)
        fleet.alter(nodesets.intersect(silent, fleet.nodes_that(lambda c: c.drain)), down=False)
        fleet.alter(silent, not_responding=False)

    def _booted(self, nodes: NodeSet) -> None:
        if nodes:
            self._fleet.powered_up(nodes)
        for job in self._allocator.jobs_on(nodes):
            if job.configuring and not nodesets.intersect(job.nodes, self._fleet.unpowered):
                self._allocator.retime(job, self._clock.now, job.limit, job.grace_end)
                self._lifecycle.set_up(job)

    def _prolog_ended(self, report: reports.PrologEnded) -> None:
        job = self._table.by_id.get(report.job)
        if report.failed:
            self._fleet.drain(report.failed, "Prolog error", "slurm")
        if not (job and job.configuring):
            return
        if not report.failed:
            self._lifecycle.launch(job)
            return
        again = self._lifecycle.can_restart(job)
        for part in self._table.parts(job):
            if part.state is RUNNING:
                part.held = Reason.LAUNCH_FAILED_HELD if again else part.held
                self._lifecycle.apply(part, Trigger.REQUEUE if again else Trigger.CANCEL)


def _withheld(condition: NodeCondition) -> bool:
    """Whether a person took the node out of service, and not the cluster or its cloud."""
    return (condition.down or condition.drain) and condition.reason_by not in ("slurm", "cloud")
