"""Turns a request into jobs, or refuses it."""

from typing import Final

from msgspec import msgpack
from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.events import Change
from simcore.cluster.job_records import JobArray
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import NOT_RESERVED, RESERVED_TWICE, Refusal, RefusedError
from simcore.cluster.requests import JobRequest
from simcore.cluster.states import JobState, Reason
from simcore.engine.fleet import Fleet
from simcore.engine.log import Logged
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.table import JobTable
from simcore.engine.waiting import Waiting
from simcore.hardware.work import Work
from simcore.scheduling.demands import UnfitError
from simcore.scheduling.pool import Pool
from simcore.scheduling.precedence import has_nodes
from simcore.units import Millis

# These hold for driven jobs, whatever the cluster's own settings allow.
MAX_JOBS: Final = 10_000
MAX_LARGE_BYTES: Final = 8 << 20
_LARGE: Final = 1024  # bytes of an encoded request

# Slurm finds these out only after it has given the job an id.
_SPEND_AN_ID: Final = frozenset(
    {
        Refusal.CPUS_PER_NODE,
        Refusal.MEMORY_PER_NODE,
        Refusal.TMP_DISK,
        Refusal.NODE_CONFIGURATION,
        Refusal.INVALID_RESERVATION,
        Refusal.RESERVATION_ACCESS,
        Refusal.DEPENDENCY,
    }
)


@mypyc_attr(serializable=True)
class Submitter:
    def __init__(
        self, site: Site, table: JobTable, queue: JobQueue, waiting: Waiting, fleet: Fleet
    ) -> None:
        self._site, self._clock, self._table = site, site.clock, table
        self._queue, self._waiting, self._fleet = queue, waiting, fleet

    def submit(self, request: JobRequest, work: Work | None) -> Job:
        dependencies, array = request.dependencies, request.array
        self._site.charge(30 + 3 * len(dependencies))
        try:
            if work is None:
                self.check_size(request, len(array.tasks) if array else 1)
            job = self.new_job(request, self._table.next_id)
            if dependencies and any(each.job == job.id for each in dependencies):
                raise RefusedError(Refusal.DEPENDENCY)
            if request.deadline is not None and work is None:
                self._check_deadline(job, request.deadline)
            if dependencies and work is None:
                self._waiting.dependencies.check_known(dependencies)
            if request.reservation and work is None and not request.hold:
                self._check_reserved_nodes(job)
            others = self._other_parts(job) if request.components else ()
            if work is None or array or self._site.limiting:
                self._check_room(job, driven=work is None)
        except RefusedError as error:
            if work is None and isinstance(error, UnfitError):
                self._record_refusal(request, error.demand)
            self.refuse(error)
            raise
        self._clock.revision += 1
        self._add(job, work)
        for part in others:
            self._add(part, work)
        if dependencies:
            job.unmet = dict(enumerate(dependencies))
            self._waiting.dependencies.watch(job)
            self._waiting.check_dependencies(job)
        else:
            self._waiting.review(job)
        return job

    def _check_deadline(self, job: Job, deadline: Millis) -> None:
        """A limit that only the partition's MaxTime would give is not counted."""
        request, partition = job.request, self._site.partitions.get(job.demand.partition)
        least = request.time_min or request.time_limit or (partition and partition.default_time)
        if self._clock.now + (least or 0) > deadline:
            raise RefusedError(Refusal.INVALID_TIME_LIMIT)

    def _check_reserved_nodes(self, job: Job) -> None:
        """Slurm looks at a reservation's nodes only once it has begun."""
        calendar, now = self._site.calendar, self._clock.now
        own = calendar.bookings[job.request.reservation]
        usable = [each for each in job.demands or (job.demand,) if not each.obstacle]
        allowed = calendar.allowed(job, now)
        if usable and calendar.is_open(own, now) and not any(has_nodes(d, allowed) for d in usable):
            required, detail = job.demand.required, ""
            if nodesets.subtract(required, allowed):
                detail = NOT_RESERVED if nodesets.subtract(required, own.nodes) else RESERVED_TWICE
            raise UnfitError(Refusal.NODE_CONFIGURATION, job.demand, detail)

    def refuse(self, error: RefusedError) -> None:
        """Use up an id if Slurm would. A front end calls this for what it refuses itself."""
        self._table.next_id += error.refusal in _SPEND_AN_ID

    def _record_refusal(self, request: JobRequest, demand: Demand) -> None:
        """Slurm lists a job that no nodes could run as failed."""
        account, qos = self._site.accounts.choose(request.user, request.account, request.qos)
        limit = request.time_limit or self._site.admission.default_limit(
            demand.partition, request.user, account, qos
        )
        job_id, now = self._table.next_id, self._clock.now
        job = Job(job_id, replace(request, array=None), demand, account, qos, limit, now, 0, 0)
        job.state, job.exit_code = JobState.FAILED, 1
        job.noted_reason = Reason.BAD_CONSTRAINTS.value
        job.start = job.end = now
        job.eligible = None if request.array else now
        self._table.by_id[job.id] = job
        self._table.finished.append(job)
        self._clock.revision += 1

    def new_job(self, request: JobRequest, job_id: int) -> Job:
        terms = self._site.admission.terms(request)
        limit = request.time_limit or terms.default_limit
        nice, now = request.nice, self._clock.now
        order = terms.tier_offset + job_id + nice
        account, qos = terms.account, terms.qos
        job = Job(job_id, request, terms.demand, account, qos, limit, now, terms.size, order)
        job.demands, job.begin = terms.demands, request.begin or None
        if request.hold:
            job.held = Reason.HELD_BY_USER
        if request.time_min:
            if request.time_min > limit:
                raise RefusedError(Refusal.INVALID_TIME_MIN)
            job.limit = min(limit, max(request.time_min, terms.max_limit))
        if nice < 0 and not self._site.is_operator(request.user):
            raise RefusedError(Refusal.INVALID_NICE)
        if request.licenses or request.reservation:
            self._check_entitlements(job)
        return job

    def _check_entitlements(self, job: Job) -> None:
        request = job.request
        for name, count in request.licenses:
            if count > self._site.spec.licenses.get(name, -1):
                raise RefusedError(Refusal.INVALID_LICENSES, name)
        if request.reservation:
            booking = self._site.calendar.bookings.get(request.reservation)
            if booking is None:
                raise RefusedError(Refusal.INVALID_RESERVATION, request.reservation)
            if not booking.reservation.admits(job.user, job.account):
                raise RefusedError(Refusal.RESERVATION_ACCESS, request.reservation)

    def _other_parts(self, leader: Job) -> tuple[Job, ...]:
        requests = leader.request.components
        if any(each.array for each in (leader.request, *requests)):
            raise RefusedError(Refusal.INVALID_ARRAY)
        others = tuple(self.new_job(each, leader.id + n) for n, each in enumerate(requests, 1))
        for offset, part in enumerate((leader, *others)):
            part.het_id, part.het_offset, part.het_size = leader.id, offset, len(others) + 1
        leader.size += sum(part.size for part in others)
        self._check_fit_together((leader, *others))
        return others

    def _check_fit_together(self, parts: tuple[Job, ...]) -> None:
        """Parts that not even an empty cluster holds would block the queue for ever."""
        if any(part.demand.obstacle for part in parts):
            return
        pool = Pool(self._site.nodes, best_fit=self._queue.policy.best_fit)
        pool.tiers, left = self._site.pool.tiers, self._site.nodes.all
        for part in parts:
            usable = [each for each in part.demands or (part.demand,) if not each.obstacle]
            found = next(filter(None, [pool.find(each, left) for each in usable]), None)
            if found is None:
                raise RefusedError(Refusal.NODE_CONFIGURATION)
            left = nodesets.subtract(left, found[0])

    def check_size(self, request: JobRequest, copies: int, replacing: Job | None = None) -> None:
        """Every task of an array stores its own copy of the names, lists and dependencies."""
        if size := _large_size(request):
            jobs = [j for j in self._table.current().values() if j.driven and j is not replacing]
            held = sum([_large_size(job.request) * job.task_count for job in jobs])
            self._site.charge(2 * len(jobs) + held // 256)
            if held + size * copies > MAX_LARGE_BYTES:
                what = "of long names, comments, lists and dependencies"
                limit = f"a lab's jobs hold at most {MAX_LARGE_BYTES >> 20} MB {what}"
                raise RefusedError(Refusal.TOO_LARGE, limit)

    def _check_room(self, job: Job, *, driven: bool) -> None:
        count = job.het_size or 1
        if array := job.request.array:
            if not array.tasks or max(array.tasks) >= self._site.settings.max_array_size:
                raise RefusedError(Refusal.INVALID_ARRAY)
            count = len(array.tasks)
        if driven:
            jobs, arrays = self._table.current(), self._table.arrays.values()
            total = count + len(jobs) + sum([max(0, each.unstarted - 1) for each in arrays])
            self._site.charge(len(arrays) // 8)
            if total > self._site.settings.max_job_count:
                raise RefusedError(Refusal.QUEUE_FULL)
            if total > MAX_JOBS:
                self._site.charge(len(jobs) // 2)
                if count + sum([job.task_count for job in jobs.values() if job.driven]) > MAX_JOBS:
                    raise RefusedError(Refusal.TOO_LARGE, f"a lab holds at most {MAX_JOBS:,} jobs")
        if self._site.limiting:
            wanted = self._site.tres(job, requested=True)
            if breach := self._site.limits.at_submission(job, wanted, count):
                raise RefusedError(Refusal.LIMIT, breach.reason)

    def _add(self, job: Job, work: Work | None) -> None:
        self._table.by_id[job.id] = job
        self._table.next_id = job.id + 1
        if work is None:
            job.driven = True
            self._site.log.report(self._clock.now, Change.QUEUED, job.id)
        else:
            self._fleet.hardware.accept(job.id, work)
        if self._site.operators:
            self._site.log.write(self._clock.now, Logged.SUBMITTED, job.id, (), by=job.user)
        count = 1
        if array := job.request.array:
            tasks = nodesets.of(array.tasks)
            count = nodesets.count(tasks)
            # Each task's record would otherwise carry the whole list.
            job.request = replace(job.request, array=replace(array, tasks=()))
            job.array_id, job.array_waiting = job.id, tasks
            self._table.arrays[job.id] = JobArray(job.id, tasks, array.throttle, 0, count, count)
        if self._site.limiting:
            self._site.limits.count_submitted(job, count)


def _large_size(request: JobRequest) -> int:
    """The bytes that the request is stored in, or 0 if that is an ordinary number."""
    size = len(msgpack.encode(replace(request, array=None)))
    return size if size > _LARGE else 0
