"""Preemption: makes room for important jobs, whatever the policy, and resumes those it stopped."""

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import RUNNING, SUSPENDED, Job
from simcore.engine.allocator import Allocator
from simcore.engine.lifecycle import JobLifecycle
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger
from simcore.engine.victims import Place, Round, Victims
from simcore.scheduling.precedence import Precedence


@mypyc_attr(serializable=True)
class Preemptor:
    def __init__(
        self,
        site: Site,
        table: JobTable,
        queue: JobQueue,
        allocator: Allocator,
        victims: Victims,
        lifecycle: JobLifecycle,
        state: ControllerState,
    ) -> None:
        self._site, self._clock, self._table, self._queue = site, site.clock, table, queue
        self._allocator, self._victims, self._lifecycle = allocator, victims, lifecycle
        # For each waiting job that has made room, the jobs that have yet to leave it.
        self.awaited = dict(state.awaited)

    def save(self, state: ControllerState) -> None:
        state.awaited = dict(self.awaited)

    def review(self) -> None:
        awaited, self.awaited = self.awaited, {}
        in_turn = self._site.preemption.active and not self._queue.policy.makes_room
        if in_turn and (chosen := self._choose(awaited)):
            self._site.review_at = min(self._site.review_at, chosen.exempt_until)
            self._evict(chosen)
            for place in chosen.places:
                ids = tuple([victim.id for victim in place.victims])
                self.awaited[place.job.id] = self.awaited.get(place.job.id, ()) + ids
            for place in chosen.places:
                self._start(place)
            self._lifecycle.take_started()
        suspended = self._site.suspended
        # The most important first, since several may want the same CPUs.
        for job in sorted(suspended.values(), key=self._site.preemption.order, reverse=True):
            if job.state is SUSPENDED and job.yielding and self._site.pool.is_free_for(job):
                self._lifecycle.apply(job, Trigger.RESUME)

    def serve_claims(self) -> None:
        """The policy starts each job in a later pass, unless suspension lets it start at once."""
        claimed, self._victims.claimed = self._victims.claimed, []
        for chosen in claimed:
            self._evict(chosen)
            for place in chosen.places:
                if self._pausing(place):
                    self._start(place)
        self._lifecycle.take_started()

    def _choose(self, awaited: dict[int, tuple[int, ...]]) -> Round | None:
        """Among the jobs that may preempt, one that must wait holds up those behind it."""
        rules = self._site.preemption
        chosen: Round | None = None
        self._queue.rank()
        self._site.charge(len(self._queue.jobs) // 4)
        left = sum([len(jobs) for kind, jobs in self._queue.kinds.items() if rules.prey_of(*kind)])
        if not left:
            return None
        precedence = Precedence(self._queue.policy.machine)
        for job in self._queue.jobs:
            if left <= 0:
                break
            demands = rules.preempting_demands(job)
            left -= len(demands)
            if not demands or precedence.is_behind(job):
                continue
            chosen = chosen or Round(self._site)
            within = self._site.calendar.allowed(job, self._clock.now, precedence.open)
            # A job that fits as it is, is the policy's to start, unless it made that room.
            ours = job.id in awaited or not self._allocator.fits(job, within)
            if not (ours and self._victims.place_tasks(job, demands, within, chosen)):
                precedence.pass_over(job)
                if precedence.holds_up_all():
                    break
        return chosen

    def _evict(self, chosen: Round) -> None:
        for victim in chosen.victims.values():
            if self._stays(victim) and not self._site.preemption.pauses(victim):
                self._displace(victim)

    def _pausing(self, place: Place) -> list[Job]:
        return [
            job for job in place.victims if self._stays(job) and self._site.preemption.pauses(job)
        ]

    def _stays(self, job: Job) -> bool:
        return job.state is RUNNING and not job.leaving

    def _displace(self, victim: Job) -> None:
        grace = self._site.preemption.grace_time(victim) and not victim.configuring
        for part in self._table.parts(victim):
            part.preempt_time = self._clock.now
            self._lifecycle.apply(part, Trigger.NOTICE if grace else Trigger.DISPLACE)

    def _start(self, place: Place) -> None:
        """Suspension takes no time, so it waits until nothing else is in the job's way."""
        job, pausing = place.job, self._pausing(place)
        if not job.queued or (pausing and not self._fits_without(place, pausing)):
            return
        for victim in pausing:
            victim.yielding = True
            self._lifecycle.apply(victim, Trigger.SUSPEND)
        if self._allocator.start_aside(job, place.nodes) and not job.queued:
            self.awaited.pop(job.id, None)

    def _fits_without(self, place: Place, pausing: list[Job]) -> bool:
        site, pool = self._site, self._site.pool.copy()
        for victim in pausing:
            pool.give(victim)
        suspended = [*site.suspended.values(), *pausing]
        found = site.preemption.find(pool, place.job, place.demand, place.nodes, suspended)
        return found is not None and self._allocator.may_use(place.job, place.demand)
