"""Preemption: makes room for important jobs, whatever the policy, and resumes those it stopped."""

from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import RUNNING, SUSPENDED, Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import PreemptMode
from simcore.engine.allocator import Allocator
from simcore.engine.lifecycle import JobLifecycle
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger
from simcore.scheduling.outlook import Outlook
from simcore.scheduling.pool import Pool
from simcore.scheduling.precedence import Precedence

_TRIAL_COST: Final = 20  # in microseconds, for each job that is tried as a victim


class _Place(NamedTuple):
    job: Job
    demand: Demand
    nodes: NodeSet
    victims: list[Job]


class _Round:
    """The cluster as it will be once the jobs chosen so far have left, for those who chose them."""

    def __init__(self, site: Site) -> None:
        self.pool: Pool = site.pool.copy()
        self.suspended = list(site.suspended.values())
        self.victims: dict[int, Job] = {}
        self.places: list[_Place] = []


@mypyc_attr(serializable=True)
class Preemptor:
    def __init__(
        self,
        site: Site,
        table: JobTable,
        queue: JobQueue,
        allocator: Allocator,
        lifecycle: JobLifecycle,
        state: ControllerState,
    ) -> None:
        self._site, self._clock, self._table, self._queue = site, site.clock, table, queue
        self._allocator, self._lifecycle = allocator, lifecycle
        # For each waiting job that has made room, the jobs that have yet to leave it.
        self.awaited = dict(state.awaited)

    def save(self, state: ControllerState) -> None:
        state.awaited = dict(self.awaited)

    def review(self) -> None:
        awaited, self.awaited = self.awaited, {}
        if self._site.preemption.active and (chosen := self._choose(awaited)):
            for victim in chosen.victims.values():
                if self._stays(victim) and not self._pauses(victim):
                    self._displace(victim)
            for place in chosen.places:
                self._start(place)
            self._lifecycle.take_started()
        suspended = self._site.suspended
        # The most important first, since several may want the same CPUs.
        for job in sorted(suspended.values(), key=self._site.preemption.order, reverse=True):
            if job.state is SUSPENDED and job.yielding and self._site.pool.is_free_for(job):
                self._lifecycle.apply(job, Trigger.RESUME)

    def _choose(self, awaited: dict[int, tuple[int, ...]]) -> _Round | None:
        """Among the jobs that may preempt, one that must wait holds up those behind it."""
        rules = self._site.preemption
        chosen: _Round | None = None
        passed: set[str] = set()  # the ranks of the jobs ahead
        self._queue.rank()
        self._site.charge(len(self._queue.jobs) // 4)
        left = sum([len(jobs) for kind, jobs in self._queue.kinds.items() if rules.prey_of(*kind)])
        if not left:
            return None
        precedence = Precedence(self._queue.policy.machine)
        for job in self._queue.jobs:
            if left <= 0:
                break
            demands = [each for each in job.demands or (job.demand,) if rules.prey(job, each)]
            left -= len(demands)
            if demands and not job.het_size and not precedence.is_behind(job):
                chosen = chosen or _Round(self._site)
                overtakes = bool(passed) and passed <= (rules.prey(job, demands[0]) or set())
                within = self._site.calendar.allowed(job, self._clock.now, precedence.open)
                if self._place_tasks(job, demands, within, chosen, overtakes or job.id in awaited):
                    continue
                precedence.pass_over(job)
                if precedence.holds_up_all():
                    break
            passed.add(rules.rank(job))
        if chosen and self._queue.policy.lets_preempt_out_of_turn(self._clock.now):
            self._choose_out_of_turn(chosen)
        return chosen

    def _choose_out_of_turn(self, chosen: _Round) -> None:
        """Slurm's backfill also preempts, for a job that delays none of those ahead of it."""
        site, rules, now = self._site, self._site.preemption, self._clock.now
        outlook = self._outlook_without_prey()
        if outlook is None or any(self._is_limited(place.job) for place in chosen.places):
            return
        jobs = self._queue.jobs[: site.settings.scheduler.bf_max_job_test]
        while jobs and not outlook.could_start_by(jobs[-1], now + 1):
            jobs.pop()
        for job in jobs:
            demands = [each for each in job.demands or (job.demand,) if rules.prey(job, each)]
            if not demands or job.het_size or job.id in self.awaited:
                continue
            plans = outlook.fit((job,))
            if plans and plans[0].start <= now + 1:
                within = site.calendar.allowed(job, now, outlook.unpromised(job))
                self._place_tasks(job, demands, within, chosen, False)
                if job.id in self.awaited and self._is_limited(job):
                    break
            else:
                outlook.promise(plans)
        site.charge(outlook.cost)

    def _outlook_without_prey(self) -> Outlook | None:
        """As if the jobs that every waiting preemptor may preempt ended at once, if any run."""
        site, rules, now = self._site, self._site.preemption, self._clock.now
        ranks = [prey for kind in self._queue.kinds if (prey := rules.prey_of(*kind))]
        exposed = ranks[0].intersection(*ranks)
        if not any(rules.rank(job) in exposed for _, _, job in self._allocator.running):
            return None
        running = [
            (now if rules.rank(job) in exposed else due, job_id, job)
            for due, job_id, job in self._allocator.running
        ]
        horizon = now + site.settings.scheduler.bf_window
        return Outlook(site.pool, site.calendar, sorted(running), now, None, horizon)

    def _is_limited(self, job: Job) -> bool:
        return self._site.limiting and self._site.limits.applies_to(job)

    def _place_tasks(
        self, job: Job, demands: list[Demand], within: NodeSet, chosen: _Round, entitled: bool
    ) -> bool:
        """False if some must wait. A job that fits as it is, is the policy's unless `entitled`."""
        if not entitled and self._allocator.fits(job, within):
            return False
        for _ in range(self._startable(job)):
            if not self._place(job, demands, within, chosen):
                return False
            if self._is_limited(job):
                return False  # each start may bring it, or those behind it, to a limit
        return True

    def _startable(self, job: Job) -> int:
        array = self._table.arrays.get(job.array_id)
        if array and array.throttle:
            planned = [other for other in self.awaited if other in array.jobs.values()]
            return min(job.task_count, array.throttle - array.running - len(planned))
        return job.task_count

    def _place(self, job: Job, demands: list[Demand], within: NodeSet, chosen: _Round) -> bool:
        for demand in demands:
            if not self._allocator.may_use(job, demand):
                continue
            candidates = self._candidates(job, demand, within, chosen)
            self._site.charge(len(self._allocator.running) + _TRIAL_COST * len(candidates))
            room = self._site.preemption.make_room(
                chosen.pool, job, demand, within, candidates, chosen.suspended
            )
            if room:
                (nodes, slices), victims = room
                chosen.pool.take(nodes, slices)
                chosen.places.append(_Place(job, demand, nodes, victims))
                chosen.victims.update({victim.id: victim for victim in victims})
                ids = tuple([victim.id for victim in victims])
                self.awaited[job.id] = self.awaited.get(job.id, ()) + ids
                return True
        return False

    def _candidates(self, job: Job, demand: Demand, within: NodeSet, chosen: _Round) -> list[Job]:
        """Those that are leaving anyway come first, so that no more are preempted than need be."""
        site, rules = self._site, self._site.preemption
        nodes, prey = nodesets.intersect(demand.eligible, within), rules.prey(job, demand) or set()
        leaving: list[Job] = []
        exposed: list[Job] = []
        for _, _, other in self._allocator.running:
            if not (other.leaving or rules.rank(other) in prey) or other.id in chosen.victims:
                continue
            if not nodesets.intersect(other.nodes, nodes):
                continue
            if other.leaving:
                leaving.append(other)
            elif (since := rules.exempt_until(other)) > self._clock.now:
                site.review_at = min(site.review_at, since)
            elif self._may_preempt(other, prey):
                exposed.append(other)
        return leaving + sorted(exposed, key=rules.order)

    def _may_preempt(self, job: Job, prey: set[str]) -> bool:
        """A heterogeneous job goes whole or not at all. Only a plain, launched job can pause."""
        rules = self._site.preemption
        if self._pauses(job):
            return not (job.het_size or job.configuring)
        return all(rules.rank(part) in prey for part in self._table.parts(job))

    def _pauses(self, job: Job) -> bool:
        return self._site.preemption.mode(job) is PreemptMode.SUSPEND

    def _stays(self, job: Job) -> bool:
        return job.state is RUNNING and not job.leaving

    def _displace(self, victim: Job) -> None:
        grace = self._site.preemption.grace_time(victim) and not victim.configuring
        for part in self._table.parts(victim):
            part.preempt_time = self._clock.now
            self._lifecycle.apply(part, Trigger.NOTICE if grace else Trigger.DISPLACE)

    def _start(self, place: _Place) -> None:
        """Suspension takes no time, so it waits until nothing else is in the job's way."""
        job = place.job
        pausing = [each for each in place.victims if self._stays(each) and self._pauses(each)]
        if not job.queued or (pausing and not self._fits_without(place, pausing)):
            return
        for victim in pausing:
            victim.yielding = True
            self._lifecycle.apply(victim, Trigger.SUSPEND)
        if self._allocator.start_aside(job, place.nodes) and not job.queued:
            self.awaited.pop(job.id, None)

    def _fits_without(self, place: _Place, pausing: list[Job]) -> bool:
        site, pool = self._site, self._site.pool.copy()
        for victim in pausing:
            pool.give(victim)
        suspended = [*site.suspended.values(), *pausing]
        found = site.preemption.find(pool, place.job, place.demand, place.nodes, suspended)
        return found is not None and self._allocator.may_use(place.job, place.demand)
