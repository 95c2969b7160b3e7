"""The controller's fifth layer: what users ask it to do with jobs."""

from collections.abc import Iterable
from typing import Final

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.events import Change
from simcore.cluster.job_records import JobArray
from simcore.cluster.jobs import COMPLETED, PENDING, RUNNING, Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import JobRequest
from simcore.cluster.states import JobState, Reason
from simcore.engine.fleet import Fleet
from simcore.engine.log import Logged
from simcore.hardware.work import Work
from simcore.scheduling.demands import UnfitError
from simcore.scheduling.pool import Pool

# Slurm finds these out only after it has given the job an id.
_SPEND_AN_ID: Final = frozenset(
    {
        Refusal.CPUS_PER_NODE,
        Refusal.MEMORY_PER_NODE,
        Refusal.TMP_DISK,
        Refusal.NODE_CONFIGURATION,
        Refusal.INVALID_FEATURE,
        Refusal.INVALID_RESERVATION,
        Refusal.RESERVATION_ACCESS,
        Refusal.DEPENDENCY,
    }
)
_WHILE_RUNNING: Final = frozenset(
    {"time_limit", "name", "comment", "nice", "requeue", "mail_user", "mail_types", "wckey"}
)


@mypyc_attr(allow_interpreted_subclasses=True)
class Orders(Fleet):
    def submit(self, request: JobRequest, work: Work | None = None) -> Job:
        """Accept a job or raise RefusedError. Without `work` it is driven: see `finish`.

        For an array this returns the record of its unstarted tasks, and for a heterogeneous
        job its first part.
        """
        try:
            job = self._new_job(request, self._next_id)
            if request.dependencies and any(each.job == job.id for each in request.dependencies):
                raise RefusedError(Refusal.DEPENDENCY)
            others = self._other_parts(job) if request.components else ()
            if work is None or request.array or self._limiting:
                self._check_room(job, driven=work is None)
        except RefusedError as error:
            if work is None and isinstance(error, UnfitError):
                self._record_refusal(request, error.demand)
            self.refuse(error)
            raise
        self.revision += 1
        self._enrol(job, work)
        for part in others:
            self._enrol(part, work)
        if request.dependencies:
            job.unmet = dict(enumerate(request.dependencies))
            self._dependencies.watch(job)
            self._check_dependencies(job)
        else:
            self._review(job)
        if not request.batch:
            self._try_at_once(job)
        return job

    def refuse(self, error: RefusedError) -> None:
        """Use up an id if Slurm would. A front end calls this for what it refuses itself."""
        self._next_id += error.refusal in _SPEND_AN_ID

    def _record_refusal(self, request: JobRequest, demand: Demand) -> None:
        """Slurm lists a job that no nodes could run as failed."""
        account, qos = self.accounts.choose(request.user, request.account, request.qos)
        limit = request.time_limit or self._admission.default_limit(demand.partition, qos)
        job = Job(
            self._next_id, replace(request, array=None), demand, account, qos, limit, self.now, 0, 0
        )
        job.state, job.exit_code = JobState.FAILED, 1
        job.noted_reason = Reason.BAD_CONSTRAINTS.value
        job.start = job.end = self.now
        job.eligible = None if request.array else self.now
        self._jobs[job.id] = job
        self._finished.append(job)
        self.revision += 1

    def _new_job(self, request: JobRequest, job_id: int) -> Job:
        terms = self._admission.terms(request)
        limit = request.time_limit or terms.default_limit
        order = terms.tier_offset + job_id + request.nice
        job = Job(
            job_id,
            request,
            terms.demand,
            terms.account,
            terms.qos,
            limit,
            self.now,
            terms.size,
            order,
        )
        if terms.demands:
            job.demands = terms.demands
        if request.hold:
            job.held = Reason.HELD_BY_USER
        if request.begin:
            job.begin = request.begin
        if request.time_min:
            if request.time_min > limit:
                raise RefusedError(Refusal.INVALID_TIME_MIN)
            job.limit = request.time_min if limit > terms.max_limit else limit
        if request.nice < 0 and not self._is_operator(request.user):
            raise RefusedError(Refusal.INVALID_NICE)
        if request.licenses or request.reservation:
            self._check_entitlements(job)
        return job

    def _check_entitlements(self, job: Job) -> None:
        request = job.request
        for name, count in request.licenses:
            if count > self.spec.licenses.get(name, -1):
                raise RefusedError(Refusal.INVALID_LICENSES, name)
        if request.reservation:
            reservation = self.reservations.get(request.reservation)
            if reservation is None:
                raise RefusedError(Refusal.INVALID_RESERVATION, request.reservation)
            if job.user not in reservation.users and job.account not in reservation.accounts:
                raise RefusedError(Refusal.RESERVATION_ACCESS, request.reservation)

    def _other_parts(self, leader: Job) -> tuple[Job, ...]:
        requests = leader.request.components
        if any(each.array for each in (leader.request, *requests)):
            raise RefusedError(Refusal.INVALID_ARRAY)
        others = tuple(self._new_job(each, leader.id + n) for n, each in enumerate(requests, 1))
        for offset, part in enumerate((leader, *others)):
            part.het_id, part.het_offset, part.het_size = leader.id, offset, len(others) + 1
        leader.size += sum(part.size for part in others)
        self._check_fit_together((leader, *others))
        return others

    def _check_fit_together(self, parts: tuple[Job, ...]) -> None:
        """Parts that not even an empty cluster holds would block the queue for ever."""
        if any(part.demand.obstacle for part in parts):
            return
        pool = Pool(self.nodes, best_fit=self.policy.best_fit)
        pool.tiers, left = self.pool.tiers, self.nodes.all
        for part in parts:
            usable = [each for each in part.demands or (part.demand,) if not each.obstacle]
            found = next(filter(None, [pool.find(each, left) for each in usable]), None)
            if found is None:
                raise RefusedError(Refusal.NODE_CONFIGURATION)
            left = nodesets.subtract(left, found[0])

    def _check_room(self, job: Job, *, driven: bool) -> None:
        count = job.het_size or 1
        if array := job.request.array:
            if not array.tasks or max(array.tasks) >= self.settings.max_array_size:
                raise RefusedError(Refusal.INVALID_ARRAY)
            count = len(array.tasks)
        if driven:
            known = len(self.jobs) + sum(max(0, a.unstarted - 1) for a in self.arrays.values())
            if known + count > self.settings.max_job_count:
                raise RefusedError(Refusal.QUEUE_FULL)
        if self._limiting:
            wanted = self.tres(job, requested=True)
            if breach := self._limits.at_submission(job, wanted, count):
                raise RefusedError(Refusal.LIMIT, breach.reason)

    def _enrol(self, job: Job, work: Work | None) -> None:
        self._jobs[job.id] = job
        self._next_id = job.id + 1
        if work is None:
            job.driven = True
            self._tell(Change.QUEUED, job)
        else:
            self.hardware.accept(job.id, work)
        if self.operators:
            self._note(Logged.SUBMITTED, job.id, by=job.user)
        count = 1
        if array := job.request.array:
            tasks = nodesets.of(array.tasks)
            count = nodesets.count(tasks)
            # Each task's record would otherwise carry the whole list.
            job.request = replace(job.request, array=replace(array, tasks=()))
            job.array_id, job.array_waiting = job.id, tasks
            self.arrays[job.id] = JobArray(job.id, tasks, array.throttle, 0, count, count)
        if self._limiting:
            self._limits.count_submitted(job, count)

    def _try_at_once(self, job: Job) -> None:
        if self.policy.next_pass <= self.now:
            self._schedule()
        if job.request.immediate and job.state is PENDING:
            job.exit_code, reason = 1, "" if job.queued else job.noted_reason
            self._abandon(job, JobState.FAILED)
            self._events = [each for each in self._events if each.job < job.id]
            raise RefusedError(Refusal.NODES_BUSY, reason)

    def finish(
        self, job: Job, exit_code: int = 0, signal: int = 0, state: JobState | None = None
    ) -> None:
        """A driven job's processes are gone. The first part finishes a heterogeneous job."""
        self.revision += 1
        for part in (job,) if job.het_offset else self.parts(job):
            if part.state is RUNNING:
                part.exit_code, part.exit_signal, part.configuring = exit_code, signal, False
                failed = JobState.FAILED if exit_code or signal else COMPLETED
                self._mark_ended(part, state or failed)
                self._vacate(part)
            elif part.completing and part.alarm:
                self._vacate(part)

    def cancel(self, job: Job, by: str) -> None:
        self._permit(job, by)
        for part in (job,) if job.het_offset and job.state is RUNNING else self.parts(job):
            if part.finished:
                continue
            part.cancelled_by = by
            if part.state is RUNNING:
                self._stop(part, JobState.CANCELLED)
            elif part.completing:
                self._mark_ended(part, JobState.CANCELLED)
            else:
                self._abandon(part, JobState.CANCELLED)

    def cancel_tasks(self, job: Job, tasks: Iterable[int], by: str) -> None:
        """Drop unstarted tasks from an array's record. As in Slurm, they get no id or record."""
        self._permit(job, by)
        dropped = nodesets.intersect(job.array_waiting, nodesets.of(tasks))
        if dropped and dropped == job.array_waiting:
            self.cancel(job, by)
        elif dropped:
            gone = job.copy()
            gone.array_waiting = dropped
            self._count_unfinished(gone, -1)
            self.arrays[job.array_id].unstarted -= nodesets.count(dropped)
            job.array_waiting = nodesets.subtract(job.array_waiting, dropped)
            self._spread_news(job)

    def hold(self, job: Job, by: str) -> None:
        self._permit(job, by)
        for part in self.parts(job):
            if part.held is not Reason.HELD_BY_ADMIN:
                part.held = Reason.HELD_BY_USER if by == job.user else Reason.HELD_BY_ADMIN
        self._review(job)

    def release(self, job: Job, by: str) -> None:
        self._permit(job, by)
        if job.held is Reason.HELD_BY_ADMIN and not self._is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        for part in self.parts(job):
            part.held = None
        self._check_dependencies(self.parts(job)[0])

    def requeue(self, job: Job, by: str, hold: bool = False) -> None:
        """Run a running or finished batch job again."""
        self._permit(job, by, finished=True)
        parts = self.parts(job)
        if not job.request.batch:
            raise RefusedError(Refusal.BATCH_ONLY)
        if not (self.settings.requeue if job.request.requeue is None else job.request.requeue):
            raise RefusedError(Refusal.REQUEUE_DISABLED)
        if any(part.state is PENDING or part.completing for part in parts):
            raise RefusedError(Refusal.JOB_PENDING)
        if job.array_waiting or not job.size or len(parts) < job.het_size:
            raise RefusedError(Refusal.JOB_FINISHED)
        for part in parts:
            part.held = Reason.REQUEUED_HELD if hold else None
            self._requeue(part, JobState.REQUEUED)

    def update(self, job: Job, by: str, **changes: object) -> None:
        """Change fields of the job's request. A refusal leaves the job as it was."""
        self._permit(job, by)
        request = replace(job.request, **changes)
        if request.nice < min(0, job.request.nice) and not self._is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        if job.state is RUNNING or job.completing:
            if not _WHILE_RUNNING.issuperset(changes):
                raise RefusedError(Refusal.JOB_NOT_PENDING)
            self._update_running(job, request, by)
            return
        trial = self._new_job(replace(request, nice=0, hold=bool(job.held)), job.id)
        if "dependencies" in changes and self._dependencies.reaches(request.dependencies, job.id):
            itself = any(each.job == job.id for each in request.dependencies)
            raise RefusedError(Refusal.DEPENDENCY if itself else Refusal.CIRCULAR_DEPENDENCY)
        leader = self.parts(job)[0]
        self._withdraw(leader)
        self._unfile(leader)
        self._dependencies.unwatch(job)
        tasks = nodesets.count(job.array_waiting) or 1
        self._limits.count_submitted(job, -tasks)
        job.request, job.demand = request, trial.demand
        job.account, job.qos = trial.account, trial.qos
        self._limits.count_submitted(job, tasks)
        if "time_limit" in changes or "time_min" in changes:
            job.limit = trial.limit
        if "begin" in changes:
            job.begin, job.eligible = request.begin, None
        if "dependencies" in changes:
            job.unmet = dict(enumerate(request.dependencies)) or None
        self._dependencies.watch(job)
        self._readmit(job)
        if job.state is PENDING:
            self._check_dependencies(job)

    def _update_running(self, job: Job, request: JobRequest, by: str) -> None:
        limit = request.time_limit or job.limit
        if limit > job.limit and not self._is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        job.request = request
        if limit == job.limit or job.start is None:
            return
        self._retime(job, job.start, limit)
        if job.driven and not (job.configuring or job.completing):
            self._watch_limit(job)
        for _, number, _, work, end in self._alarms:
            if number == job.alarm and work:
                self._set_end(job, end, work)
                break

    def set_throttle(self, job: Job, by: str, throttle: int) -> None:
        self._permit(job, by)
        if not job.array_id:
            raise RefusedError(Refusal.INVALID_ARRAY)
        self.arrays[job.array_id].throttle = throttle
        for record in self.find(job.array_id):
            self._review(record)

    def set_priority(self, job: Job, by: str, priority: int) -> None:
        """Fix a job's priority, as only an operator may. 0 holds it."""
        self._permit(job, by)
        if not priority:
            self.hold(job, by)
        elif not self._is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        else:
            job.fixed_priority, job.held = priority, None
            if job.state is PENDING and not job.completing:
                self._readmit(job)
                self._check_dependencies(job)

    def split(self, job: Job, tasks: Iterable[int]) -> list[Job]:
        """Give those of `tasks` that still wait in an array's record their own records."""
        self.revision += 1
        wanted = () if job.finished else nodesets.intersect(job.array_waiting, nodesets.of(tasks))
        records = [self._detach(job, task) for task in nodesets.members(wanted)]
        for record in records:
            self._check_dependencies(record)
        return records

    def find(self, job_id: int, task: int | None = None) -> list[Job]:
        """The records of a job, array or heterogeneous job; or the one that holds `task`."""
        jobs = self.jobs
        job, array = jobs.get(job_id), self.arrays.get(job_id)
        if array is None:
            if job is None or task is not None:
                return []
            return [job] if job.het_offset else list(self.parts(job))
        waiting = [job] if job and job.array_waiting else []
        if task is None:
            return waiting + [jobs[each] for _, each in sorted(array.jobs.items())]
        if task in array.jobs:
            return [jobs[array.jobs[task]]]
        return [each for each in waiting if nodesets.contains(each.array_waiting, task)]

    def _is_operator(self, user: str) -> bool:
        return user == "root" or user in self.operators

    def _permit(self, job: Job, by: str, *, finished: bool = False) -> None:
        if by != job.user and not self._is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        if job.finished and not (finished and self.jobs.get(job.id) is job):
            raise RefusedError(Refusal.JOB_FINISHED)
        self.revision += 1
