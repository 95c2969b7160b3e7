"""One cycle of Slurm's backfill: plan jobs afresh by priority, and start those planned for now."""

from collections.abc import Iterator

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.endings import NAMED_NODES
from simcore.scheduling.grain import Grain
from simcore.scheduling.headcount import Headcount
from simcore.scheduling.outlook import Outlook, asks_alike
from simcore.scheduling.policy import Machine
from simcore.scheduling.records import Planned
from simcore.units import MINUTE, Millis


class Cycle:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._settings = settings = machine.spec.settings.scheduler
        self._horizon = machine.now + settings.bf_window
        self._preempting = machine.preemption.any_may_preempt(machine.kinds)
        self._starts_left = settings.bf_max_job_test
        self.jobs = self._within_user_limit() if settings.bf_max_job_user else machine.queue
        self.jobs = self.jobs[: settings.bf_max_job_test]
        self.cost = len(self.jobs)  # roughly the microseconds that `run` took

    def _within_user_limit(self) -> list[Job]:
        each, most = self._settings.bf_max_job_user, self._settings.bf_max_job_test
        seen: dict[str, int] = {}
        jobs = []
        request, user, count = None, "", 0  # of the last job: one user's often come together
        for job in self._machine.queue:
            if job.request is not request:
                request, seen[user] = job.request, count
                user = request.user
                count = seen.get(user, 0)
            if count < each:
                count += 1
                jobs.append(job)
                if len(jobs) == most:
                    break
        return jobs

    def plan(self) -> Iterator[Planned]:
        """What the cycle would decide, without starting anything."""
        outlook = self._outlook(NEVER)
        for job in self.jobs:
            plans = self._fit(job, outlook)
            outlook.promise([each for each in plans if each.start <= self._horizon])
            yield from plans

    def run(self) -> bool:
        """True if any job started."""
        jobs, pool = self.jobs, self._machine.pool
        index = 0
        while index < len(jobs) and self._start(jobs[index]):
            index += not jobs[index].queued
        lent = self._preemptable_cpus() if self._preempting else 0
        free = pool.free_cpus + lent
        candidates = [place for place, job in enumerate(jobs) if job.size <= free]
        # The job at `index` could not start, but may with a shorter limit or by preempting.
        if candidates and (
            candidates[-1] > index
            or (candidates[-1] == index and (lent or jobs[index].request.time_min))
        ):
            planned = jobs[index : candidates[-1] + 1]
            headcount = None if lent else self._headcount(planned)
            planner = headcount or self._outlook(self._horizon, preempting=bool(lent))
            # Planning for those behind the last job that might start now would change nothing.
            while candidates and index <= candidates[-1] and self._starts_left:
                last = jobs[candidates[-1]]
                if last.size > pool.free_cpus + lent or not _could_start_now(last, planner):
                    candidates.pop()
                elif not jobs[index].queued:
                    index += 1
                elif isinstance(planner, Headcount):
                    index = self._count_in(index, candidates[-1], planner)
                else:
                    index = self._fit_in(index, planner)
            self.cost += planner.cost if isinstance(planner, Outlook) else index
        return self._starts_left < self._settings.bf_max_job_test

    def _preemptable_cpus(self) -> int:
        """Those of the running jobs that some waiting job may preempt."""
        machine, rules = self._machine, self._machine.preemption
        prey = {rank for partition, qos in machine.kinds for rank in rules.prey_of(partition, qos)}
        return sum([job.cpus for _, _, job in machine.running if rules.rank(job) in prey])

    def _start(
        self, job: Job, within: nodesets.NodeSet | None = None, limit: Millis = NEVER
    ) -> Job | None:
        asked, job.limit = job.limit, min(job.limit, limit)
        started = self._machine.start(job, within) if self._starts_left else None
        if started is not job:  # it still waits, or the rest of its array does
            job.limit = asked
        if started:
            started.backfilled = True
            self._starts_left -= 1
        return started

    def _outlook(self, horizon: Millis, *, preempting: bool = False) -> Outlook:
        machine, grain = self._machine, Grain(self._machine.spec.settings)
        rules = machine.preemption if preempting else None
        return Outlook(
            machine.pool, machine.calendar, machine.running, machine.now, grain, horizon, rules
        )

    def _fit(self, job: Job, outlook: Outlook) -> list[Planned]:
        """A job with --time-min gets its earliest start, and the longest limit that allows it."""
        trial = _shortest(job)
        if trial is job:
            return outlook.fit(self._machine.parts(job))
        best = outlook.fit((trial,))
        low, high = trial.limit // MINUTE, job.limit // MINUTE
        while best and low < high:
            middle = (low + high + 1) // 2
            trial.limit = middle * MINUTE
            plans = outlook.fit((trial,))
            if plans and plans[0].start <= best[0].start:
                best, low = plans, middle
            else:
                high = middle - 1
        return [replace(plan, job=job) for plan in best]

    def _fit_in(self, index: int, outlook: Outlook) -> int:
        """Deal with the job at `index`, and return the index of the next."""
        job, machine = self.jobs[index], self._machine
        plans, now = self._fit(job, outlook), machine.now
        start = plans[0].start if plans else NEVER
        if not plans or start > self._horizon:
            return self._next_unlike(index)
        started = None
        if start == now:
            within = nodesets.join(plan.nodes for plan in plans)
            started = self._start(job, within, plans[0].end - now)
        may_preempt = self._preempting and start == now + 1
        if may_preempt and (nodes := machine.make_room(job, outlook.unpromised(job))):
            # It is promised its victims' nodes, whole, and starts in a later pass.
            plans = [replace(plans[0], nodes=nodes)]
        if started:
            plans = [
                replace(plan, job=part, nodes=part.nodes, slices=part.slices)
                for plan, part in zip(plans, machine.parts(started), strict=True)
            ]
        outlook.promise(plans)
        return index if started and job.queued else index + 1

    def _next_unlike(self, index: int) -> int:
        """Where a job finds no place, neither do its copies."""
        jobs, job = self.jobs, self.jobs[index]
        for place in range(index + 1, len(jobs)):
            other = jobs[place]
            if other.request is not job.request or other.limit != job.limit:
                return place
            if not asks_alike(other, job):
                return place
        return len(jobs)

    def _headcount(self, jobs: list[Job]) -> Headcount | None:
        machine, pool = self._machine, self._machine.pool
        if pool.table.count <= NAMED_NODES or pool.rooms or machine.calendar.bookings:
            return None
        # Reading a struct's field is slow, and neighbours often share their structs.
        shortest, demand, request = jobs[0].limit, None, None
        for job in jobs:
            if job.het_size or job.demands or not (job.demand is demand or job.demand.anywhere):
                return None
            if job.request is not request and job.request.time_min:
                return None
            shortest, demand, request = min(shortest, job.limit), job.demand, job.request
        return Headcount(pool, machine.running, machine.now, Grain(machine.spec.settings), shortest)

    def _count_in(self, index: int, last: int, headcount: Headcount) -> int:
        """Deal with the job at `index` and those like it that follow."""
        jobs, now = self.jobs, self._machine.now
        job, end = jobs[index], index + 1
        size, limit = job.size, job.limit
        while end <= last and jobs[end].size == size and jobs[end].limit == limit:
            end += 1
        while index < end:
            start, booked = headcount.book(
                job, 1 if job.array_waiting else end - index, self._horizon
            )
            if start == now:
                for each in jobs[index : index + booked]:
                    self._start(each)
                if job.queued and self._starts_left:  # the rest of an array
                    return index
            index += booked
        return index


def _could_start_now(job: Job, planner: Headcount | Outlook) -> bool:
    if isinstance(planner, Headcount):  # which is never used for jobs with --time-min
        return planner.could_start_now(job)
    return job is planner.hopeful or planner.could_start_now(_shortest(job))


def _shortest(job: Job) -> Job:
    """The job, or a copy with the least time limit that it accepts."""
    least = job.request.time_min
    if not least or least >= job.limit or job.het_size:
        return job
    trial = job.copy()
    trial.limit = least
    return trial
