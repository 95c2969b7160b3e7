"""Slurm's own two loops: the main scheduler, and periodic backfill."""

from collections import Counter
from typing import ClassVar

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.outlook import Outlook, Planned
from simcore.scheduling.policy import Machine, Policy, PolicyState
from simcore.scheduling.precedence import Precedence
from simcore.units import SECOND, Millis

PHASE = SECOND // 2

_FROZEN = ("main_due", "full_due", "backfill_due", "last_main", "last_backfill")
_COUNTERS = ("main_cycles", "backfill_cycles", "backfill_depth")


class Slurm(Policy):
    """A periodic pass is only run if something changed since the last one."""

    best_fit: ClassVar[bool] = True
    precedes_ends: ClassVar[bool] = True

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.main_due = self.full_due = self.backfill_due = NEVER
        self.last_main = self.last_backfill = -NEVER
        self.main_cycles = self.backfill_cycles = self.backfill_depth = 0

    def queued(self, job: Job) -> None:
        now = self.machine.now
        if job.request.batch:
            delay = self.machine.spec.settings.scheduler.batch_sched_delay
            now = self._next(SECOND, max(now, self.last_main + delay))
        self.main_due = min(self.main_due, now)
        self.wake = min(self.wake, now)
        self._changed()

    def released(self, job: Job) -> None:
        if self.machine.queue:
            self.main_due = min(self.main_due, self._next(SECOND, self.machine.now))
            self.wake = min(self.wake, self.main_due)
            self._changed()

    def _changed(self) -> None:
        settings = self.machine.spec.settings.scheduler
        if settings.backfill and self.backfill_due == NEVER:
            due = self._next(settings.bf_interval, self.machine.now + 1 - PHASE) + PHASE
            self.backfill_due = min(due, NEVER)
            self.wake = min(self.wake, self.backfill_due)

    def disturbed(self) -> None:
        if self.machine.queue:
            self.wake = self.main_due = self.machine.now
        else:
            self.wake = self.main_due = self.full_due = self.backfill_due = NEVER

    def schedule(self, now: Millis) -> None:
        machine = self.machine
        settings = machine.spec.settings.scheduler
        if now >= self.main_due or now >= self.full_due:
            depth = NEVER if now >= self.full_due else settings.default_queue_depth
            self.main_due, self.last_main = NEVER, now
            finished = self._main(depth)
            self.full_due = NEVER if finished else self._next(settings.sched_interval, now + 1)
            if machine.pool.free_cpus:
                self._changed()
        if now >= self.backfill_due and machine.queue:
            self.last_backfill, self.backfill_due = now, NEVER
            if self._backfill(now):
                self._changed()
        if not machine.queue:
            self.main_due = self.full_due = self.backfill_due = NEVER
        self.wake = min(self.main_due, self.full_due, self.backfill_due)

    def has_yet_to_look(self, now: Millis) -> bool:
        return min(self.main_due, self.full_due) != NEVER

    def _next(self, interval: Millis | None, since: Millis) -> Millis:
        return since + (self.machine.started_at - since) % interval if interval else NEVER

    def _main(self, depth: int) -> bool:
        """Start jobs in strict priority order. False if `depth` cut the pass short."""
        machine = self.machine
        queue = machine.queue
        self.main_cycles += 1
        precedence: Precedence | None = None
        index = 0
        while index < len(queue) and machine.pool.free_cpus:
            job = queue[index]
            if precedence and precedence.is_behind(job):
                index += 1
                continue
            if not depth:
                return False
            depth -= 1
            if not machine.start(job, precedence.open if precedence else None):
                index += 1
                if index < len(queue):
                    precedence = precedence or Precedence(machine)
                    precedence.pass_over(job)
                    if not precedence.open:
                        break
        return True

    def _tested(self) -> list[Job]:
        settings = self.machine.spec.settings.scheduler
        if not settings.bf_max_job_user:
            return self.machine.queue[: settings.bf_max_job_test]
        seen: Counter[str] = Counter()
        jobs = []
        for job in self.machine.queue:
            seen[job.request.user] += 1
            if seen[job.request.user] <= settings.bf_max_job_user:
                jobs.append(job)
                if len(jobs) == settings.bf_max_job_test:
                    break
        return jobs

    def _outlook(self, now: Millis) -> Outlook:
        machine = self.machine
        step = machine.spec.settings.scheduler.bf_resolution
        return Outlook(
            machine.pool, machine.calendar, machine.running, now, coarse=True, resolution=step
        )

    def _backfill(self, now: Millis) -> bool:
        """Plan jobs afresh in priority order, starting those planned for now. True if any did."""
        machine = self.machine
        settings = machine.spec.settings.scheduler
        jobs = self._tested()
        self.backfill_cycles += 1
        self.backfill_depth += len(jobs)
        outlook: Outlook | None = None
        tests, index, any_started = settings.bf_max_job_test, 0, False
        while tests:
            # Planning for those behind the last job that might start now would change nothing.
            while len(jobs) > index and not (
                jobs[-1].size <= machine.pool.free_cpus
                and (outlook is None or outlook.could_start_now(jobs[-1]))
            ):
                jobs.pop()
            if index >= len(jobs):
                break
            job = jobs[index]
            tests -= 1
            started = machine.start(job) if job.queued and outlook is None else None
            if job.queued and not started:
                outlook = outlook or self._outlook(now)
                started = self._start_or_promise(job, outlook)
            if started:
                started.backfilled = any_started = True
            if not (started and job.queued):
                index += 1
        return any_started

    def _start_or_promise(self, job: Job, outlook: Outlook) -> Job | None:
        machine, now = self.machine, outlook.now
        plans = outlook.fit(machine.parts(job))
        if not plans or plans[0].start > now + machine.spec.settings.scheduler.bf_window:
            return None
        started = None
        if plans[0].start == now:
            started = machine.start(job, nodesets.join(plan.nodes for plan in plans))
        if started:
            plans = [
                replace(plan, nodes=part.nodes, slices=part.slices)
                for plan, part in zip(plans, machine.parts(started), strict=True)
            ]
        outlook.promise(plans)
        return started

    def plan(self, now: Millis) -> list[Planned]:
        if not self.machine.spec.settings.scheduler.backfill:
            return super().plan(now)
        outlook = self._outlook(now)
        horizon = now + self.machine.spec.settings.scheduler.bf_window
        plan: list[Planned] = []
        for job in self._tested():
            plans = outlook.fit(self.machine.parts(job))
            outlook.promise(each for each in plans if each.start <= horizon)
            plan += plans
        return plan

    def freeze(self) -> PolicyState:
        return PolicyState(self.wake, {name: getattr(self, name) for name in _FROZEN + _COUNTERS})

    def thaw(self, state: PolicyState) -> None:
        super().thaw(state)
        for name, value in state.values.items():
            setattr(self, name, value)
