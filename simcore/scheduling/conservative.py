"""Conservative backfilling."""

from collections.abc import Iterator
from operator import itemgetter

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.outlook import Outlook
from simcore.scheduling.policy import Ignored, Machine, Policy
from simcore.scheduling.profile import Profile
from simcore.scheduling.records import Planned, PolicyState
from simcore.units import Millis


@mypyc_attr(allow_interpreted_subclasses=True)
class Conservative(Policy):
    """Every job is promised a start when it arrives, and that start only moves earlier."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._starts: dict[Job, Millis] = {}
        self._soonest = NEVER  # of the starts
        self._profile = Profile(machine.now, 0)
        self._stale = True  # the profile must be built again
        self._freed = False  # waiting jobs may be able to move up
        self._outlook: Outlook | None = None

    def released(self, job: Job) -> None:
        now, pool = self.machine.now, self.machine.pool
        if not self._stale and job.due > now:
            self._profile.add(now, job.due, pool.returning(job))
        if self.machine.queue:
            self._freed = True
            self.next_pass = now

    def withdrawn(self, job: Job) -> None:
        self._starts.pop(job, None)
        self.disturbed()

    def disturbed(self) -> Ignored:
        self._stale = self._freed = True
        super().disturbed()

    def schedule(self, now: Millis) -> None:
        machine, starts = self.machine, self._starts
        queue = machine.queue
        self._outlook = None
        if self._stale or self._soonest < now:
            self._rebuild(now)
        self._profile.forget(now)
        if self._freed:
            self._freed = False
            self._move_up(now)
        if len(starts) < len(queue):
            arrivals = [job for job in queue[len(starts) :] if job not in starts]
            if len(starts) + len(arrivals) < len(queue):
                arrivals = [job for job in queue if job not in starts]
            for job in arrivals:
                self._promise(job, now)
        if self._soonest == now:
            for job in [job for job in queue if starts[job] == now]:
                if job.queued:
                    self._start(job)
            self._soonest = min(starts.values()) if starts else NEVER
        if not machine.running and now < self._soonest < self.next_pass:
            self.next_pass = self._soonest

    def _start(self, job: Job) -> None:
        machine = self.machine
        overtakes = job is not machine.queue[0]
        if started := machine.start(job):
            started.backfilled = overtakes
            self._starts.pop(job, None)
            if started.cpus != job.size or job.demands:
                self._stale = True

    def _move_up(self, now: Millis) -> None:
        profile, starts = self._profile, self._starts
        for job in self.machine.queue:
            old = starts.get(job, now)
            new = profile.earliest(job.size, job.limit, now, old)
            if new < old and (new := self._feasible(job, new, old)) < old:
                starts[job], end = new, new + job.limit
                profile.add(new, old if old < end else end, -job.size)
                if old < NEVER:
                    profile.add(end if old < end else old, old + job.limit, job.size)
                if new < self._soonest:
                    self._soonest = new

    def _promise(self, job: Job, since: Millis) -> None:
        start = self._feasible(job, self._profile.earliest(job.size, job.limit, since), NEVER)
        self._starts[job] = start
        if start < NEVER:
            self._profile.add(start, start + job.limit, -job.size)
            if start < self._soonest:
                self._soonest = start

    def _feasible(self, job: Job, start: Millis, held: Millis) -> Millis:
        """The profile counts CPUs. A job that needs more than a count may have to wait longer."""
        if job.demand.anywhere and not (job.het_size or self.machine.calendar.bookings):
            return start
        while start < held and (bound := self._bound(job, start)) != start:
            start = self._profile.earliest(job.size, job.limit, bound, held)
        return start

    def _bound(self, job: Job, since: Millis) -> Millis:
        machine = self.machine
        if self._outlook is None:
            self._outlook = Outlook(machine.pool, machine.calendar, machine.running, machine.now)
        plans = self._outlook.fit(machine.parts(job), since)
        if plans:
            return plans[0].start
        return since if job.het_size else NEVER

    def _rebuild(self, now: Millis) -> None:
        """Keep each promise that can still be kept, the soonest first."""
        self._count_running(now)
        self._soonest = NEVER
        for job, start in sorted(self._starts.items(), key=lambda each: (each[1], each[0].id)):
            self._promise(job, now if start >= NEVER else max(start, now))

    def _count_running(self, now: Millis) -> None:
        pool = self.machine.pool
        self._stale = False
        self._profile = Profile(now, pool.free_cpus)
        for end, _, job in self.machine.running:
            self._profile.add(max(end, now), NEVER, pool.returning(job))

    def plan(self, now: Millis) -> Iterator[Planned]:
        machine = self.machine
        outlook = Outlook(machine.pool, machine.calendar, machine.running, now)
        starts = [(job, self._starts.get(job, NEVER)) for job in machine.queue]
        for job, start in sorted(starts, key=itemgetter(1)):
            yield from outlook.book(machine.parts(job), start)

    def _plannable(self) -> list[Job]:
        return self.machine.queue

    def plan_basis(self) -> list[object]:
        return [*super().plan_basis(), self._starts.copy()]

    def freeze(self) -> PolicyState:
        starts = {job.id: start for job, start in self._starts.items()}
        return PolicyState(
            self.next_pass, {"stale": int(self._stale), "freed": int(self._freed)}, starts
        )

    def thaw(self, state: PolicyState) -> None:
        super().thaw(state)
        now = self.machine.now
        promised = [job for job in self.machine.queue if job.id in state.jobs]
        self._starts = {job: min(state.jobs[job.id], NEVER) for job in promised}
        self._count_running(now)
        for job, start in self._starts.items():
            if now <= start < NEVER:
                self._profile.add(start, start + job.limit, -job.size)
        self._soonest = min(self._starts.values(), default=NEVER)
        self._stale, self._freed = bool(state.values["stale"]), bool(state.values["freed"])
