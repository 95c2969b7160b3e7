"""Slurm's own two loops: the main scheduler, and periodic backfill."""

from collections.abc import Iterator
from typing import ClassVar, Final

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.backfill import Cycle
from simcore.scheduling.policy import Ignored, Machine, Policy
from simcore.scheduling.precedence import Precedence
from simcore.scheduling.records import Planned, PolicyState
from simcore.units import SECOND, Millis

PHASE: Final = SECOND // 2
"""The two loops tick independently, so on average half a second apart."""

_SAVED_TIMES = ("main_due", "full_due", "backfill_due", "last_main", "last_backfill")
_COUNTERS = ("main_cycles", "backfill_cycles", "backfill_depth")


@mypyc_attr(allow_interpreted_subclasses=True)
class Slurm(Policy):
    """A periodic pass is only run if something changed since the last one."""

    best_fit: ClassVar[bool] = True
    precedes_ends: ClassVar[bool] = True
    makes_room: ClassVar[bool] = True

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.main_due = self.full_due = self.backfill_due = NEVER
        self.last_main = self.last_backfill = -NEVER
        self.main_cycles = self.backfill_cycles = self.backfill_depth = 0
        self._cost = 0

    def queued(self, job: Job) -> None:
        if job.request.batch:
            self._ask_for_main(job, self.machine.now)
        else:
            self.disturbed()

    def released(self, job: Job) -> None:
        if job.preempt_time is not None:
            self.disturbed()
        elif self.machine.queue:
            # A job that runs for whole seconds from a tick ends just after another, and misses it.
            self._ask_for_main(job, self.machine.now + (not job.driven))

    def _ask_for_main(self, job: Job, since: Millis) -> None:
        """The main loop looks once a second, but not within batch_sched_delay of its last pass."""
        if self.main_due >= NEVER or job.driven:
            soonest = self.last_main + self.machine.spec.settings.scheduler.batch_sched_delay
            # A lab's clock may stand still between two ticks.
            due = max(since, soonest) if job.driven else self._next(SECOND, max(since, soonest))
            self.main_due = min(self.main_due, due)
            self.next_pass = min(self.next_pass, due)
        self._changed()

    def _changed(self) -> None:
        if self.backfill_due < NEVER:
            return
        settings = self.machine.spec.settings.scheduler
        if settings.backfill:
            due = self._next(settings.bf_interval, self.machine.now + 1 - PHASE) + PHASE
            self.backfill_due = min(due, NEVER)
            self.next_pass = min(self.next_pass, self.backfill_due)

    def disturbed(self) -> Ignored:
        if self.machine.queue:
            self.next_pass = self.main_due = self.machine.now
        else:
            self.next_pass = self.main_due = self.full_due = self.backfill_due = NEVER

    def schedule(self, now: Millis) -> None:
        machine = self.machine
        settings = machine.spec.settings.scheduler
        self._cost = 0
        preempting = machine.preemption.any_may_preempt(machine.kinds)
        # Nothing tells the loops when a running job stops being exempt from preemption.
        polling = preempting and machine.preemption.exempts
        if now >= self.main_due or now >= self.full_due:
            depth = NEVER if now >= self.full_due else settings.default_queue_depth
            self.main_due, self.last_main = NEVER, now
            finished = self._main(depth, preempting=preempting) and not polling
            self.full_due = NEVER if finished else self._next(settings.sched_interval, now + 1)
            if machine.pool.free_cpus or preempting:
                self._changed()
        if now >= self.backfill_due and machine.queue:
            self.last_backfill, self.backfill_due = now, NEVER
            cycle = Cycle(machine)
            self.backfill_cycles += 1
            self.backfill_depth += len(cycle.jobs)
            if cycle.run() or polling:
                self._changed()
            self._cost = cycle.cost
        if not machine.queue:
            self.main_due = self.full_due = self.backfill_due = NEVER
        self.next_pass = min(self.main_due, self.full_due, self.backfill_due)

    def last_pass_cost(self) -> int:
        return self._cost

    def is_pass_due(self, now: Millis) -> bool:
        return min(self.main_due, self.full_due) < NEVER

    def _next(self, interval: Millis | None, since: Millis) -> Millis:
        return since + (self.machine.started_at - since) % interval if interval else NEVER

    def _main(self, depth: int, *, preempting: bool) -> bool:
        """Start jobs in strict priority order. False if `depth` cut the pass short."""
        machine = self.machine
        queue = machine.queue
        self.main_cycles += 1
        precedence: Precedence | None = None
        index = 0
        while index < len(queue) and (machine.pool.free_cpus or preempting):
            job = queue[index]
            if precedence and precedence.is_behind(job):
                index += 1
                continue
            if not depth:
                return False
            depth -= 1
            within = precedence.open if precedence else None
            if not machine.start(job, within):
                if preempting:
                    machine.make_room(job, within)
                index += 1
                if precedence is None and self._any_nodes_do(job):
                    break
                if index < len(queue):
                    precedence = precedence or Precedence(machine)
                    precedence.pass_over(job)
                    if precedence.holds_up_all():
                        break
        return True

    def _any_nodes_do(self, job: Job) -> bool:
        particular = job.het_size or job.demands or self.machine.calendar.bookings
        return job.demand.anywhere and not particular

    def plan(self, now: Millis) -> Iterator[Planned]:
        if self.machine.spec.settings.scheduler.backfill:
            return Cycle(self.machine).plan()
        return super().plan(now)

    def _plannable(self) -> list[Job]:
        if self.machine.spec.settings.scheduler.backfill:
            return Cycle(self.machine).jobs
        return super()._plannable()

    def freeze(self) -> PolicyState:
        return PolicyState(
            self.next_pass, {name: getattr(self, name) for name in _SAVED_TIMES + _COUNTERS}
        )

    def thaw(self, state: PolicyState) -> None:
        super().thaw(state)
        for name, value in state.values.items():
            setattr(self, name, value)
