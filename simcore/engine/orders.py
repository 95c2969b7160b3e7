"""What users and operators ask the controller to do with existing jobs."""

from collections.abc import Iterable
from typing import Final

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import COMPLETED, PENDING, RUNNING, SUSPENDED, Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import JobRequest
from simcore.cluster.states import JobState, Reason
from simcore.engine.lifecycle import JobLifecycle
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.submission import Submitter
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger
from simcore.engine.waiting import Waiting
from simcore.scheduling.priority import nice_changes

_WHILE_RUNNING: Final = frozenset(
    {"time_limit", "name", "comment", "nice", "requeue", "mail_user", "mail_types", "wckey"}
    | {"cron", "extra", "time_min"}
)


class Orders:
    """`by` is who asks. An order that is not allowed raises RefusedError."""

    def __init__(
        self,
        site: Site,
        table: JobTable,
        queue: JobQueue,
        waiting: Waiting,
        lifecycle: JobLifecycle,
        submitter: Submitter,
    ) -> None:
        self._site, self._clock, self._table, self._queue = site, site.clock, table, queue
        self._waiting, self._lifecycle, self._submitter = waiting, lifecycle, submitter

    def finish(
        self, job: Job, exit_code: int = 0, signal: int = 0, state: JobState | None = None
    ) -> None:
        """A driven job's processes are gone. The first part finishes a heterogeneous job."""
        self._clock.revision += 1
        for part in (job,) if job.het_offset else self._table.parts(job):
            if part.active:
                part.exit_code, part.exit_signal = exit_code, signal
            elif not part.timer:
                continue  # its epilog is already running
            outcome = JobState.FAILED if exit_code or signal else COMPLETED
            self._lifecycle.apply(part, Trigger.EXIT, state or outcome)

    def cancel(self, job: Job, by: str) -> None:
        self._permit(job, by)
        for part in (job,) if job.het_offset and job.state is RUNNING else self._table.parts(job):
            if not part.finished:
                part.cancelled_by = by
                self._lifecycle.apply(part, Trigger.CANCEL)

    def cancel_tasks(self, job: Job, tasks: Iterable[int], by: str) -> None:
        """Drop unstarted tasks from an array's record. As in Slurm, they get no id or record."""
        self._permit(job, by)
        dropped = nodesets.intersect(job.array_waiting, nodesets.of(tasks))
        if dropped and dropped == job.array_waiting:
            self.cancel(job, by)
        elif dropped:
            gone = job.copy()
            gone.array_waiting = dropped
            self._waiting.count_unfinished(gone, -1)
            self._table.arrays[job.array_id].unstarted -= nodesets.count(dropped)
            job.array_waiting = nodesets.subtract(job.array_waiting, dropped)
            self._waiting.notify_dependents(job)

    def hold(self, job: Job, by: str) -> None:
        self._permit(job, by)
        for part in self._table.parts(job):
            if part.held is not Reason.HELD_BY_ADMIN:
                part.held = Reason.HELD_BY_USER if by == job.user else Reason.HELD_BY_ADMIN
        self._waiting.review(job)

    def release(self, job: Job, by: str) -> None:
        self._permit(job, by)
        if job.held is Reason.HELD_BY_ADMIN and not self._site.is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        for part in self._table.parts(job):
            if part.held is Reason.RESERVATION_DELETED:
                part.request = replace(part.request, reservation="")
            part.held = None
        self._waiting.check_dependencies(self._table.parts(job)[0])

    def requeue(self, job: Job, by: str, hold: bool = False) -> None:
        """Run a running or finished batch job again."""
        self._permit(job, by, finished=True)
        parts = self._table.parts(job)
        if not job.request.batch:
            raise RefusedError(Refusal.BATCH_ONLY)
        if not self._site.may_requeue(job):
            raise RefusedError(Refusal.REQUEUE_DISABLED)
        if any(part.state is PENDING or part.completing for part in parts):
            raise RefusedError(Refusal.JOB_PENDING)
        if job.array_waiting or not job.size or len(parts) < job.het_size:
            raise RefusedError(Refusal.JOB_FINISHED)
        for part in parts:
            stays = Reason.HELD_BY_ADMIN if part.set_aside else None
            part.held = Reason.REQUEUED_HELD if hold else stays
            self._lifecycle.apply(part, Trigger.REQUEUE)

    def suspend(self, job: Job, by: str) -> None:
        """Stop a running job until `resume`. It keeps its memory, and others may use its CPUs."""
        self._permit(job, by)
        if job.state is PENDING:
            raise RefusedError(Refusal.JOB_PENDING)
        if job.het_size or job.configuring or job.leaving:
            raise RefusedError(Refusal.NOT_SUPPORTED)
        job.yielding = False
        self._lifecycle.apply(job, Trigger.SUSPEND)

    def resume(self, job: Job, by: str) -> None:
        """It goes on at once, or else as soon as its CPUs are free again."""
        self._permit(job, by)
        if job.state is PENDING:
            raise RefusedError(Refusal.JOB_PENDING)
        if job.state is not SUSPENDED:
            raise RefusedError(Refusal.JOB_NOT_SUSPENDED)
        job.yielding = True
        if self._site.pool.is_free_for(job):
            self._lifecycle.apply(job, Trigger.RESUME)

    def update(self, job: Job, by: str, **changes: object) -> None:
        """Change fields of the job's request. A refusal leaves the job as it was."""
        self._permit(job, by)
        request = replace(job.request, **changes)
        if job.driven:
            self._submitter.check_size(request, job.task_count, replacing=job)
        if request.nice < min(0, job.request.nice) and not self._site.is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        if job.active or job.completing:
            if not _WHILE_RUNNING.issuperset(changes):
                raise RefusedError(Refusal.JOB_NOT_PENDING)
            self._update_running(job, request, by)
            return
        trial = self._submitter.new_job(replace(request, nice=0, hold=bool(job.held)), job.id)
        if "dependencies" in changes:
            self._waiting.dependencies.check_known(request.dependencies)
        if "dependencies" in changes and self._waiting.dependencies.reaches(
            request.dependencies, job.id
        ):
            itself = any(each.job == job.id for each in request.dependencies)
            raise RefusedError(Refusal.DEPENDENCY if itself else Refusal.CIRCULAR_DEPENDENCY)
        leader = self._table.parts(job)[0]
        self._queue.withdraw(leader)
        self._waiting.unlist(leader)
        self._waiting.dependencies.unwatch(job)
        tasks = job.task_count
        self._site.limits.count_submitted(job, -tasks)
        job.request, job.demand = request, trial.demand
        job.account, job.qos = trial.account, trial.qos
        self._site.limits.count_submitted(job, tasks)
        if "time_limit" in changes or "time_min" in changes:
            job.limit = trial.limit
        if "begin" in changes:
            job.begin, job.eligible = request.begin, None
        if "dependencies" in changes:
            job.unmet = dict(enumerate(request.dependencies)) or None
        self._waiting.dependencies.watch(job)
        self._waiting.readmit(job)
        if job.state is PENDING:
            self._waiting.check_dependencies(job)

    def _update_running(self, job: Job, request: JobRequest, by: str) -> None:
        limit = request.time_limit or job.limit
        if limit > job.limit and not self._site.is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        job.request = request
        if limit != job.limit:
            self._lifecycle.set_limit(job, limit)

    def set_throttle(self, job: Job, by: str, throttle: int) -> None:
        self._permit(job, by)
        if not job.array_id:
            raise RefusedError(Refusal.INVALID_ARRAY)
        self._table.arrays[job.array_id].throttle = throttle
        for record in self._table.find(job.array_id):
            self._waiting.review(record)

    def set_priority(self, job: Job, by: str, priority: int) -> None:
        """Fix a job's priority, as only an operator may. 0 holds it."""
        self._permit(job, by)
        if not priority:
            self.hold(job, by)
        elif not self._site.is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        else:
            job.fixed_priority, job.held = priority, None
            if job.state is PENDING and not job.completing:
                self._waiting.readmit(job)
                self._waiting.check_dependencies(job)

    def top(self, jobs: list[Job], by: str) -> None:
        """Put these first among their owner's like jobs, which pay for it with a higher nice."""
        if not (self._site.settings.scheduler.user_top or self._site.is_operator(by)):
            raise RefusedError(Refusal.ACCESS_DENIED)
        for job in jobs:
            self._permit(job, by)
            if job.state is not PENDING or job.completing:
                raise RefusedError(Refusal.JOB_NOT_PENDING)
            if job.held:
                raise RefusedError(Refusal.JOB_HELD)
            if _kind(job) != _kind(jobs[0]):
                raise RefusedError(Refusal.NOT_SUPPORTED)
        pending = [job for job in self._table.live() if job.state is PENDING and not job.completing]
        alike = [job for job in pending if not job.held and _kind(job) == _kind(jobs[0])]
        priorities = {job: self._site.priority(job) for job in alike}
        for job, nice in nice_changes(priorities, list(dict.fromkeys(jobs))).items():
            job.request = replace(job.request, nice=job.request.nice + nice)
            self._waiting.readmit(job)

    def split(self, job: Job, tasks: Iterable[int]) -> list[Job]:
        """Give those of `tasks` that still wait in an array's record their own records."""
        self._clock.revision += 1
        wanted = () if job.finished else nodesets.intersect(job.array_waiting, nodesets.of(tasks))
        records = [self._waiting.detach(job, task) for task in nodesets.members(wanted)]
        for record in records:
            self._waiting.check_dependencies(record)
        return records

    def _permit(self, job: Job, by: str, *, finished: bool = False) -> None:
        if by != job.user and not self._site.is_operator(by):
            raise RefusedError(Refusal.ACCESS_DENIED)
        if job.finished and not (finished and self._table.current().get(job.id) is job):
            raise RefusedError(Refusal.JOB_FINISHED)
        self._clock.revision += 1


def _kind(job: Job) -> tuple[str, ...]:
    return job.user, job.account, job.qos, job.partition
