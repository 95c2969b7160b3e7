"""Gives nodes to the jobs that the policy starts, and takes them back."""

from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import PENDING, Job
from simcore.cluster.nodesets import NodeSet
from simcore.engine.log import Logged
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger, next_state
from simcore.engine.waiting import Waiting
from simcore.scheduling.placement import Placement
from simcore.units import Millis

_MOST_PAUSE_EDGES: Final = 200


@mypyc_attr(serializable=True)
class Allocator:
    """It knows nothing of the hardware: `JobLifecycle` takes the `started` jobs from here."""

    def __init__(self, site: Site, table: JobTable, queue: JobQueue, waiting: Waiting) -> None:
        self._site, self._clock = site, site.clock
        self._table, self._queue, self._waiting = table, queue, waiting
        holding = [job for job in table.by_id.values() if job.active or job.completing]
        self.running = sorted([(job.due, job.id, job) for job in holding if not job.in_pause])
        site.suspended = {job.id: job for job in holding if job.in_pause}
        self.started: list[Job] = []
        self.count_jobs()

    def count_jobs(self) -> None:
        """Enter the live jobs in a new pool and new limits."""
        site = self._site
        for _, _, job in self.running:
            site.pool.take(job.nodes, job.slices)
        for job in self.holding() if site.limiting else []:
            site.limits.count_running(job, site.tres(job), 1)
        for job in self._table.live() if site.limiting else []:
            site.limits.count_submitted(job, job.task_count)
        site.update_reviewing()

    def holding(self) -> list[Job]:
        """The jobs that have nodes, running or suspended."""
        return [job for _, _, job in self.running] + list(self._site.suspended.values())

    def jobs_on(self, nodes: NodeSet) -> list[Job]:
        """The jobs that hold any part of these nodes, by id."""
        held = [(job.id, job) for job in self.holding() if nodesets.overlap(job.nodes, nodes)]
        return [job for _, job in sorted(held)]

    def start(self, job: Job, within: NodeSet | None = None) -> Job | None:
        """Start a queued job now if it fits: see `Machine.start`."""
        if not job.queued:
            return None
        if job.het_size:
            return self._start_together(job, within)
        found = self._claim(job, within)
        if found is None:
            return None
        if job.array_waiting:
            self._queue.policy.next_pass = self._clock.now
            job = self._waiting.detach(job, job.array_waiting[0])
        if job.queued:
            self._queue.remove(job)
            self._waiting.unlist(job)
        self._assign(job, found)
        self._begin(job)
        return job

    def start_aside(self, job: Job, within: NodeSet | None = None) -> Job | None:
        """Start a job that the policy did not choose."""
        started = self.start(job, within)
        if started is job:
            self._queue.policy.withdrawn(job)
        elif started:
            self._queue.policy.disturbed()
        return started

    def fits(self, job: Job, within: NodeSet) -> bool:
        """Whether there is room for the job now."""
        site = self._site
        within = site.calendar.allowed(job, self._clock.now, within)
        return any(
            site.preemption.find(site.pool, job, each, within, site.suspended.values())
            for each in job.demands or (job.demand,)
            if not each.obstacle
        )

    def _claim(self, job: Job, within: NodeSet | None) -> tuple[Demand, Placement] | None:
        if self._site.calendar.bookings:
            within = self._site.calendar.allowed(job, self._clock.now, within)
            first = nodesets.intersect(within, self._site.calendar.preferred(job))
            if first and first != within and (found := self._claim(job, first)):
                return found
        if not job.demands:
            placement = self._take(job, job.demand, within)
            return (job.demand, placement) if placement else None
        for demand in job.demands:
            if self.may_use(job, demand) and (placement := self._take(job, demand, within)):
                return demand, placement
        return None

    def _take(self, job: Job, demand: Demand, within: NodeSet | None) -> Placement | None:
        site = self._site
        if not (site.reviewing and site.suspended):
            return site.pool.claim(demand, within)
        within = site.nodes.all if within is None else within
        if found := site.preemption.find(site.pool, job, demand, within, site.suspended.values()):
            site.pool.take(*found)
        return found

    def may_use(self, job: Job, demand: Demand) -> bool:
        """Whether a queued job may start in that one of its partitions."""
        return not (demand.obstacle or self._barred(job, demand))

    def _barred(self, job: Job, demand: Demand) -> bool:
        """Whether the limits of another of its partitions keep a queued job out of that one."""
        if not self._site.limiting or demand.partition == job.demand.partition:
            return False
        there = job.copy()
        there.demand = demand
        wanted = self._waiting.wanted(there)
        return self._site.limits.at_start(there, wanted, self._clock.now) is not None

    def _assign(self, job: Job, found: tuple[Demand, Placement]) -> None:
        demand, (job.nodes, slices) = found
        if slices:
            job.slices = slices
            job.node_count, job.cpus = len(slices), sum([part.cpus for part in slices])
        else:
            job.node_count = demand.nodes
            job.cpus = self._site.nodes.cpus(job.nodes) if demand.aligned else demand.size
        if job.demands:
            job.demand = demand
            if job.request.time_limit is None:
                job.limit = self._site.admission.default_limit(
                    demand.partition, job.user, job.account, job.qos
                )

    def _start_together(self, job: Job, within: NodeSet | None) -> Job | None:
        """Each part gets nodes that no other part has."""
        parts = self._table.parts(job)
        trials = [part.copy() for part in parts]
        places = []
        for trial in trials:
            if not (found := self._claim(trial, within)):
                break
            self._assign(trial, found)
            places.append(found)
            within = nodesets.subtract(
                self._site.nodes.all if within is None else within, trial.nodes
            )
        if len(places) < len(parts):
            for trial in trials[: len(places)]:
                self._site.pool.give(trial)
            return None
        self._queue.remove(job)
        self._waiting.unlist(job)
        for part, place in zip(parts, places, strict=True):
            self._assign(part, place)
            part.eligible = job.eligible
        for part in parts:
            self._begin(part)
        return job

    def _begin(self, job: Job) -> None:
        site, now = self._site, self._clock.now
        job.state, job.start = next_state(job, Trigger.START), now
        self._list(job)
        self.started.append(job)
        owners = self._account(job, 1)
        if site.operators:
            site.log.write(now, Logged.STARTED, job.id, job.nodes)
        if job.array_id:
            array = self._table.arrays[job.array_id]
            array.running += 1
            array.unstarted -= 1
            array.last_start = now
            if array.running >= array.throttle:
                self._waiting.review_throttled(array.id)
        self._waiting.review_limited(owners)
        self._waiting.notify_dependents(job)

    def release(self, job: Job) -> None:
        """Take back the job's nodes. It has then ended, or waits for its next run."""
        job.completing = False
        if job.in_pause:
            del self._site.suspended[job.id]
            self._site.update_reviewing()
            self._queue.policy.disturbed()
        else:
            self.running.pop(self._place_of(job))
            self._site.pool.give(job)
            self._queue.policy.released(job)
        self._site.ask_for_review()
        owners = self._account(job, -1)
        if job.array_id:
            self._table.arrays[job.array_id].running -= 1
            self._waiting.review_throttled(job.array_id)
        if job.state is PENDING:
            self._waiting.return_to_queue(job)
        else:
            self._waiting.conclude(job)
        self._waiting.review_limited(owners)

    def suspend(self, job: Job) -> None:
        """Lend the job's CPUs to the pool. It still counts against limits."""
        site = self._site
        self.running.pop(self._place_of(job))
        site.pool.give(job)
        self.count_usage(job, -1)
        # Only charts need the early pauses, so a job that is suspended without end forgets them.
        job.pauses = (*job.pauses[-_MOST_PAUSE_EDGES:], self._clock.now)
        site.suspended = dict(sorted([*site.suspended.items(), (job.id, job)]))
        site.update_reviewing()
        self._queue.policy.disturbed()

    def resume(self, job: Job) -> None:
        now = self._clock.now
        job.paused += now - job.pauses[-1]
        job.pauses, job.yielding = (*job.pauses, now), False
        del self._site.suspended[job.id]
        self._site.update_reviewing()
        self._site.pool.take_back(job)
        self._list(job)
        self.count_usage(job, 1)
        self._queue.policy.disturbed()

    def retime(self, job: Job, start: Millis, limit: Millis, grace_end: Millis) -> None:
        site, due = self._site, job.due
        if not job.in_pause:
            self.running.pop(self._place_of(job))
        job.start, job.limit, job.grace_end = start, limit, grace_end
        if site.limiting:
            site.limits.spend(job, site.tres(job), job.due - due)
        if not job.in_pause:
            self._list(job)
        self._queue.policy.disturbed()

    def count_usage(self, job: Job, sign: int) -> None:
        """Start (1) or stop (-1) adding a running job to its owner's fair-share usage."""
        if self._site.multifactor and not job.in_pause:
            billing = sign * self._site.tres(job)["billing"]
            self._site.accounts.charge(job.user, job.account, job.qos, billing, self._clock.now)

    def _account(self, job: Job, sign: int) -> set[str] | None:
        """Returns those whose limits it counts against, if the cluster has any limits."""
        self.count_usage(job, sign)
        if not self._site.limiting:
            return None
        limits = self._site.limits
        if limits.applies_to(job):
            held = self._site.tres(job)
            left = job.due - (job.pauses[-1] if job.in_pause else self._clock.now)
            limits.count_running(job, held, sign)
            limits.spend(job, held, sign * left)
        return limits.owners(job)

    def _list(self, job: Job) -> None:
        self.running.insert(self._place_of(job), (job.due, job.id, job))

    def _place_of(self, job: Job) -> int:
        """Compiled, this search is quicker than `bisect`."""
        low, high, end = 0, len(self.running), job.due
        while low < high:
            middle = (low + high) >> 1
            other_end, other_id, _ = self.running[middle]
            if other_end < end or (other_end == end and other_id < job.id):
                low = middle + 1
            else:
                high = middle
        return low
