"""Why each pending job waits, and when it should start. Nothing here uses a true run time."""

from collections.abc import Iterator

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.jobs import NO_REASON, PENDING, Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.states import Reason
from simcore.engine.allocator import Allocator
from simcore.engine.answers import Explanation
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.table import JobTable
from simcore.engine.waiting import Waiting
from simcore.scheduling.precedence import Precedence
from simcore.scheduling.records import Planned
from simcore.units import Millis


@mypyc_attr(serializable=True)
class Planner:
    def __init__(
        self, site: Site, table: JobTable, queue: JobQueue, waiting: Waiting, allocator: Allocator
    ) -> None:
        self._site, self._clock, self._table = site, site.clock, table
        self._queue, self._waiting, self._allocator = queue, waiting, allocator
        self._planned_at = (-1, 0)  # the revision and time of the three below
        self._plan_basis: object = None
        self._planned: dict[int, Planned] = {}
        self._unplanned: Iterator[Planned] = iter(())
        self._reasons: tuple[tuple[int, Millis], dict[int, str]] = ((-1, 0), {})

    def reason(self, job: Job) -> str:
        if job.state is not PENDING:
            return job.held.value if job.held and not job.finished else job.noted_reason
        if job.het_offset:
            job = self._table.parts(job)[0]
        if not job.queued:
            return job.noted_reason
        if self._reasons[0] != (self._clock.revision, self._clock.now):
            self._reasons = (self._clock.revision, self._clock.now), self._queue_reasons()
        return self._reasons[1].get(job.id, Reason.PRIORITY.value)

    def _queue_reasons(self) -> dict[int, str]:
        """The reason of each job that is first in line in a partition. The rest have Priority."""
        self._queue.rank()
        precedence = Precedence(self._queue.policy.machine)
        reasons: dict[int, str] = {}
        known: dict[object, str] = {}
        for job in self._queue.jobs:
            if precedence.is_behind(job):
                continue
            key = job.demands or job.demand, job.limit, job.request.reservation, job.het_id
            if key in known:
                reasons[job.id] = known[key]
            elif not job.het_size and self._allocator.fits(job, precedence.open):
                unseen = self._queue.policy.is_pass_due(self._clock.now)
                reasons[job.id] = known[key] = NO_REASON if unseen else Reason.PRIORITY.value
            else:
                reasons[job.id] = known[key] = precedence.pass_over(job).value
                if reasons[job.id] == Reason.RESOURCES:
                    known.clear()
        return reasons

    def plan(self) -> list[Planned]:
        """Where and when queued jobs should start, if every job runs to its limit."""
        return list(self._planning())

    def expected(self, job: Job) -> Planned | None:
        if job.state is not PENDING or not self._table.parts(job)[0].queued:
            return None
        self._refresh_plan()
        while job.id not in self._planned and (planned := next(self._unplanned, None)):
            self._planned[planned.job.id] = planned
        return self._planned.get(job.id)

    def _planning(self) -> Iterator[Planned]:
        """The plan, worked out only as far as it is read."""
        self._refresh_plan()
        yield from list(self._planned.values())
        for planned in self._unplanned:
            self._planned[planned.job.id] = planned
            yield planned

    def _refresh_plan(self) -> None:
        """Discard the cached plan if anything that it depends on has changed."""
        if self._planned_at == (self._clock.revision, self._clock.now):
            return
        self._queue.rank()
        site, policy, now = self._site, self._queue.policy, self._clock.now
        self._planned_at = self._clock.revision, now
        cluster = site.spec, site.pool.out, site.pool.tiers, site.calendar.bookings.copy()
        basis = now, cluster, self._allocator.running.copy(), policy.plan_basis()
        if basis != self._plan_basis:
            self._plan_basis, self._planned = basis, {}
            self._unplanned = policy.plan(now) if self._queue.jobs else iter(())

    def kept_idle(self, nodes: NodeSet) -> NodeSet:
        """Those of `nodes` that have idle CPUs, and are promised to a job that has to wait."""
        wanted: NodeSet = ()
        for eligible in {
            each.eligible
            for job in self._queue.jobs
            for part in self._table.parts(job)
            for each in part.demands or (part.demand,)
        }:
            wanted = nodesets.union(wanted, eligible)
        pool = self._site.pool
        mixed = nodesets.of([node for node, room in pool.rooms.items() if room.cpus])
        spare = nodesets.union(pool.idle, nodesets.subtract(mixed, pool.out))
        left = idle = nodesets.intersect(nodesets.intersect(spare, nodes), wanted)
        planning = self._planning()
        while left and (planned := next(planning, None)):
            if planned.start > self._clock.now:
                left = nodesets.subtract(left, planned.nodes)
        return nodesets.subtract(idle, left)

    def unavailable_nodes(self, job: Job) -> NodeSet:
        """The nodes behind the reason ReqNodeNotAvail."""
        wanted = job.demand.required or job.demand.eligible
        return nodesets.intersect(wanted, self._site.pool.out)

    def explain(self, job: Job) -> Explanation:
        site, job = self._site, self._table.parts(job)[0] if job.state is PENDING else job
        found = Explanation(self.reason(job), self.expected(job))
        if job.in_pause:
            others = [each for each in self._allocator.jobs_on(job.nodes) if not each.in_pause]
            return replace(found, running=tuple([each.id for each in others]))
        if job.state is not PENDING or job.held:
            return found
        if job.unmet:
            return replace(found, dependencies=tuple(self._waiting.dependencies.awaited(job)))
        if job.queued:
            return self._explain_queued(job, found)
        if job.id in self._waiting.parked:
            lost = nodesets.intersect(job.demand.required or job.demand.eligible, site.pool.out)
            return replace(found, reservation=job.request.reservation, unavailable=lost)
        if found.reason == Reason.ARRAY_TASK_LIMIT:
            tasks = [task for task in self._table.find(job.array_id) if not task.finished]
            return replace(found, running=tuple(task.id for task in tasks if task.nodes))
        breach = site.limits.at_start(job, self._waiting.wanted(job), self._clock.now)
        if breach and breach.reason == found.reason:
            using = [] if breach.lasting else self._allocator.holding()
            ids = [other.id for other in using if site.limits.counts_against(other, breach)]
            return replace(found, breach=breach, running=tuple(sorted(ids)))
        return found

    def _explain_queued(self, job: Job, found: Explanation) -> Explanation:
        pool, now = self._site.pool, self._clock.now
        own, end = found.planned, now + job.limit
        if own and own.start <= now and not self._site.suspended:
            return found
        nodes = own.nodes if own else job.demand.eligible
        others = [each for each in self.plan() if each.job is not job]
        fits = pool.find(job.demand) is not None
        shared = nodesets.of(node for node, _ in pool.open_rooms(job.demand, pool.table.all))
        free = nodesets.intersect(nodesets.union(pool.idle, shared), job.demand.eligible)
        in_the_way = [
            booking.reservation.name
            for booking in self._site.calendar.overlapping(now, max(end, own.start if own else 0))
            if nodesets.intersect(booking.nodes, nodesets.union(nodes, free))
        ]
        return replace(
            found,
            running=tuple(
                other.id
                for other in self._allocator.jobs_on(nodes)
                if not own or other.in_pause or other.due <= own.start
            ),
            ahead=tuple(
                each.job.id
                for each in others
                if (not own or each.start < own.start) and nodesets.intersect(each.nodes, nodes)
            ),
            preempted=tuple(
                other.id for other in self._allocator.jobs_on(nodes) if other.grace_end < NEVER
            ),
            would_delay=tuple(
                each.job.id
                for each in others
                if fits and each.start < end and nodesets.intersect(each.nodes, free)
            ),
            reservation=next((name for name in in_the_way if name != job.request.reservation), ""),
        )
