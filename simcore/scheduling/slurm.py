"""Slurm's own two loops: the main scheduler, and periodic backfill."""

from collections import Counter
from typing import ClassVar, Final

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.headcount import Headcount
from simcore.scheduling.outlook import Outlook, Planned
from simcore.scheduling.policy import Machine, Policy, PolicyState
from simcore.scheduling.precedence import Precedence
from simcore.units import SECOND, Millis

PHASE: Final = SECOND // 2
"""The two loops tick independently, so on average half a second apart."""

NAMED_NODES: Final = 64
"""Beyond so many interchangeable nodes, backfill plans with counts of nodes."""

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
        if job.request.batch:
            self._ask_for_main()
        else:
            self.disturbed()

    def released(self, job: Job) -> None:
        if self.machine.queue:
            self._ask_for_main()

    def _ask_for_main(self) -> None:
        """The main loop looks once a second, but not within batch_sched_delay of its last pass."""
        if self.main_due == NEVER:
            soonest = self.last_main + self.machine.spec.settings.scheduler.batch_sched_delay
            self.main_due = self._next(SECOND, max(self.machine.now, soonest))
            self.wake = min(self.wake, self.main_due)
        self._changed()

    def _changed(self) -> None:
        settings = self.machine.spec.settings.scheduler
        if self.backfill_due == NEVER and settings.backfill:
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
                if precedence is None and self._any_nodes_do(job):
                    break
                if index < len(queue):
                    precedence = precedence or Precedence(machine)
                    precedence.pass_over(job)
                    if not precedence.open:
                        break
        return True

    def _any_nodes_do(self, job: Job) -> bool:
        return job.demand.anywhere and not (
            job.het_size or job.demands or self.machine.calendar.bookings
        )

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
        machine, pool = self.machine, self.machine.pool
        jobs = self._tested()
        self.backfill_cycles += 1
        self.backfill_depth += len(jobs)
        free = pool.free_cpus
        hopeful = [index for index, job in enumerate(jobs) if job.size <= free]
        outlook: Outlook | Headcount | None = None
        index, any_started = 0, False
        for _ in range(machine.spec.settings.scheduler.bf_max_job_test):
            # Planning for those behind the last job that might start now would change nothing.
            while hopeful and not (
                (last := jobs[hopeful[-1]]).size <= pool.free_cpus
                and (outlook is None or outlook.could_start_now(last))
            ):
                hopeful.pop()
            if not hopeful or index > hopeful[-1]:
                break
            job = jobs[index]
            started = machine.start(job) if outlook is None else None
            if job.queued and not started:
                outlook = (
                    outlook
                    or self._headcount(jobs[index : hopeful[-1] + 1], now)
                    or self._outlook(now)
                )
                started = self._start_or_promise(job, outlook, now)
            if started:
                started.backfilled = any_started = True
            if not (started and job.queued):
                index += 1
        return any_started

    def _headcount(self, jobs: list[Job], now: Millis) -> Headcount | None:
        machine, pool = self.machine, self.machine.pool
        if pool.table.count <= NAMED_NODES or pool.rooms or pool.out or machine.calendar.bookings:
            return None
        if [job for job in jobs if not job.demand.anywhere or job.het_size or job.demands]:
            return None
        step = machine.spec.settings.scheduler.bf_resolution
        shortest = min([job.limit for job in jobs])
        return Headcount(nodesets.count(pool.idle), machine.running, now, step, shortest)

    def _start_or_promise(self, job: Job, outlook: Outlook | Headcount, now: Millis) -> Job | None:
        machine = self.machine
        horizon = now + machine.spec.settings.scheduler.bf_window
        if isinstance(outlook, Headcount):
            return machine.start(job) if outlook.book(job, horizon) == now else None
        plans = outlook.fit(machine.parts(job))
        if not plans or plans[0].start > horizon:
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
