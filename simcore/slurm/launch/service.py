"""Slurm as the kernel and the lab see it: it turns the controller's decisions into processes."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct, field, msgpack

from simcore.blobs import Blobs
from simcore.cluster.allocations import Host
from simcore.cluster.events import Change, JobEvent
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.shell.fs import Files
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel import Kernel, Process
from simcore.shell.signals import SIGCONT, SIGKILL, SIGSTOP, SIGTERM
from simcore.slurm.launch import environment, mail
from simcore.slurm.launch.batch import start_script
from simcore.slurm.launch.filenames import output_paths
from simcore.slurm.launch.ledger import Ledger, LedgerState
from simcore.slurm.launch.nodes import Allocation, Nodes, job_changed
from simcore.slurm.launch.records import BATCH_STEP, OUT_OF_MEMORY_SIGNAL, Mail, Step, Submission
from simcore.units import Millis

MAILBOX_SIZE = 100
_CAUSES = {
    JobState.TIMEOUT: " DUE TO TIME LIMIT",
    JobState.DEADLINE: " DUE TO TIME LIMIT",
    JobState.REQUEUED: " DUE TO JOB REQUEUE",
    JobState.PREEMPTED: " DUE TO PREEMPTION",
    JobState.NODE_FAIL: " DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS",
}
_KILL = 0


class Timer(Struct, frozen=True, array_like=True, order=True):
    at: Millis
    job: int
    percent: int  # of the time limit, for a warning by mail; or _KILL


class SlurmState(Struct, omit_defaults=True):
    allocations: dict[int, Allocation] = field(default_factory=dict)
    steps: LedgerState = field(default_factory=LedgerState)
    timers: list[Timer] = field(default_factory=list)
    mailbox: list[Mail] = field(default_factory=list)
    mail_count: int = 0
    mail_seen: int = 0
    begun_arrays: list[int] = field(default_factory=list)  # of those that asked for mail


class Slurm:
    def __init__(
        self, controller: Controller, kernel: Kernel, blobs: Blobs, state: SlurmState | None = None
    ) -> None:
        self.controller = controller
        self.kernel = kernel
        self.state = state or SlurmState()
        self.measure: Callable[[int], None] | None = None
        """Brings the usage of a job's running steps up to date; programs supply it."""
        self._blobs = blobs
        self._finished = Ledger(Step, self.state.steps, blobs)
        self.nodes = Nodes(kernel, self.state.allocations, self._finished)
        self._load = lru_cache(64)(lambda key: msgpack.decode(blobs.get(key), type=Submission))
        kernel.attach(self)

    def freeze(self) -> SlurmState:
        self.state.steps = self._finished.freeze()
        return self.state

    def store(self, submission: Submission) -> str:
        """The value of `JobRequest.submission`."""
        return self._blobs.put(msgpack.encode(submission))

    def submission(self, job: Job) -> Submission | None:
        """None for a job that no command submitted."""
        return self._load(job.request.submission) if job.request.submission else None

    def steps(self, job_id: int) -> list[Step]:
        """Those of every run of the job, each run's batch step first."""
        steps = self._finished.get(job_id)
        if allocation := self.state.allocations.get(job_id):
            if self.measure:
                self.measure(job_id)
            steps += [step.record for step in allocation.steps.values()]
        return sorted(steps, key=lambda step: (step.restart, step.id))

    def mail_since(self, count: int) -> list[Mail]:
        """What has come since `state.mail_count` was `count`."""
        return self.mailbox[max(0, len(self.mailbox) - self.state.mail_count + count) :]

    def output_paths(self, job: Job) -> tuple[str, str, str]:
        return output_paths(job, self.controller.nodes.names[job.nodes[0]] if job.nodes else "%N")

    @property
    def mailbox(self) -> list[Mail]:
        """The latest messages. `state.mail_count` counts all that ever came."""
        return self.state.mailbox

    @cached_property
    def _uids(self) -> dict[str, int]:
        return user_ids(self.kernel.fs)

    def uid(self, user: str) -> int:
        return self._uids.get(user, 65534)

    def open_output(
        self, files: Files, path: str, append: bool, proc: Process | None = None
    ) -> int:
        """Always appending, as Slurm's are, so that jobs can share a file."""
        if not append:
            self.kernel.release(self.kernel.open(files, path, "w", proc))
        return self.kernel.open(files, path, "a", proc)

    def components(self, job: Job) -> list[Job]:
        if not job.het_id:
            return [job]
        return sorted(self.controller.find(job.het_id), key=lambda part: part.het_offset)

    def allocation(self, job: Job) -> Allocation | None:
        """None unless the job holds nodes."""
        if job.state is JobState.RUNNING and not job.configuring and job.driven:
            return self.state.allocations.setdefault(job.id, Allocation())
        return self.state.allocations.get(job.id)

    def allocation_variables(self, job: Job, hosts: Sequence[Host]) -> dict[str, str]:
        """What sbatch's script and salloc's command are told of their job."""
        parts = []
        for part in self.components(job):
            layout = hosts if part is job else self.controller.layout(part)
            if submission := self.submission(part):
                own = environment.job_variables(self.controller, part, layout, submission)
                parts.append(own | environment.request_variables(part, layout, submission))
        return parts[0] | environment.component_variables(parts) if job.het_id else parts[0]

    def release(self, job: Job, signal: int, code: int) -> None:
        """srun or salloc gives up its job, whether that still waits or runs."""
        if job.state is JobState.PENDING or job.configuring:
            self.controller.cancel(job, job.user)
        elif allocation := self.allocation(job):
            allocation.result = allocation.result or (signal, code)
            self._wind_up(job, allocation)

    def signal(self, job: Job, signal: int, *, batch: bool = False, full: bool = False) -> None:
        """Signal a job's steps, or with `batch` its script alone, or with `full` everything."""
        allocation = self.allocation(job)
        if allocation and signal in (SIGSTOP, SIGCONT):
            allocation.paused = signal == SIGSTOP
        for step in list(allocation.steps.values()) if allocation else ():
            is_script = step.record.id == BATCH_STEP
            if not full and batch != is_script:
                continue
            if signal in (SIGTERM, SIGKILL):
                self.nodes.announce_end(step)
            if full or not is_script:
                self.nodes.signal_step(step, signal)
            elif step.tasks:
                self.kernel.signal(step.tasks[0], signal)

    def pump(self) -> list[JobEvent]:
        """Act on what the kernel and the controller have done, and return the latter's news."""
        self.kernel.take_exits()
        news: list[JobEvent] = []
        while True:
            while self.nodes.emptied:
                emptied, self.nodes.emptied = self.nodes.emptied, {}
                for job_id in emptied:
                    self._end_if_over(job_id)
            if not (events := self.controller.take_events()):
                return news
            last = {
                self._job(item).array_id: item for item in events if item.change is Change.ENDED
            }
            for event in events:
                job = self._job(event)
                self._react(job, event)
                if job.request.mail_types and not job.het_offset:
                    self._mail(job, event.change, last.get(job.array_id) is event)
            news += events

    @property
    def next_wake(self) -> Millis | None:
        return min(self.state.timers).at if self.state.timers else None

    def advance(self, now: Millis) -> None:
        for timer in sorted(timer for timer in self.state.timers if timer.at <= now):
            self.state.timers.remove(timer)
            job = self.controller.jobs[timer.job]
            if timer.percent == _KILL:
                self._kill(job)
            else:
                self._deliver(job, mail.warning_subject(job, timer.percent, now))

    def _end_if_over(self, job_id: int) -> None:
        allocation = self.state.allocations.get(job_id)
        job = self.controller.jobs.get(job_id)
        leader = self.controller.jobs.get(job.het_id) if job and job.het_offset else None
        # Components that stop together are freed together, so that they can be requeued as one.
        if (
            job
            and allocation
            and allocation.result is not None
            and not (leader and leader.completing)
        ):
            self._wind_up(job, allocation)
        if leader:
            self._end_if_over(leader.id)

    def _job(self, event: JobEvent) -> Job:
        job = self.controller.job(event.job)
        assert job is not None
        return job

    def _react(self, job: Job, event: JobEvent) -> None:
        match event.change:
            case Change.STARTED if job.state is JobState.RUNNING:
                self.allocation(job)
                submission = self.submission(job)
                if submission and submission.script and not job.het_offset:
                    start_script(self, job, submission)
                if job.request.mail_types:
                    self.state.timers += [Timer(at, job.id, p) for at, p in mail.warning_times(job)]
            case Change.WARNED if warning := job.request.warning:
                self.signal(job, warning.signal, batch=warning.batch_only)
            case Change.MUST_STOP if job.completing:
                self._stop(job, event.cause or JobState.CANCELLED)
            case Change.MUST_DIE if job.completing:
                self._stop(job, event.cause or JobState.CANCELLED)
                self._kill(job)
            case Change.ENDED if job.array_id:
                array = self.controller.arrays.get(job.array_id)
                if array is None or not array.unfinished:
                    self.kernel.wake(job_changed(job.array_id))
        self.kernel.wake(job_changed(job.id))

    def _stop(self, job: Job, cause: JobState) -> None:
        allocation = self.state.allocations.setdefault(job.id, Allocation())
        if allocation.stopped_for:
            return
        allocation.stopped_for = cause
        self._abort_steps(allocation, _CAUSES.get(cause, ""))
        if BATCH_STEP not in allocation.steps:
            allocation.result = allocation.result or (0, 0)
        self.nodes.emptied[job.id] = None

    def _abort_steps(self, allocation: Allocation, why: str = "") -> None:
        steps = [step for step in reversed(allocation.steps.values()) if not step.forced]
        for step in steps:
            self.nodes.abort_step(step, why, kill_wait=self.controller.spec.settings.kill_wait)
        for step in steps:
            self.nodes.signal_step(step, SIGTERM)

    def _kill(self, job: Job) -> None:
        for part in [job] if job.het_offset else self.components(job):
            for proc in reversed(self.kernel.members((part.id,))):
                self.kernel.signal(proc.pid, SIGKILL)

    def _wind_up(self, job: Job, allocation: Allocation) -> None:
        """The job's work is over: end the steps that it left behind, then free its nodes."""
        parts = [job] if job.het_offset else self.components(job)
        for part in parts:
            if part.id in self.state.allocations:
                self._abort_steps(self.state.allocations[part.id])
        if any(self.kernel.members((part.id,)) for part in parts):
            if not any(t.job == job.id and t.percent == _KILL for t in self.state.timers):
                at = self.kernel.now + self.controller.spec.settings.kill_wait
                self.state.timers.append(Timer(at, job.id, _KILL))
            return
        held = [self.state.allocations.pop(part.id, allocation) for part in parts]
        if self.state.timers:
            self.state.timers = [timer for timer in self.state.timers if timer.job != job.id]
        signal, code = allocation.result or (0, 0)
        if any(part.out_of_memory for part in held) and not allocation.stopped_for:
            self.controller.finish(job, 0, OUT_OF_MEMORY_SIGNAL, JobState.OUT_OF_MEMORY)
        else:
            self.controller.finish(job, code, signal)

    def _mail(self, job: Job, change: Change, last_end: bool) -> None:
        begun, first = self.state.begun_arrays, False
        if job.array_id and change is Change.STARTED and job.array_id not in begun:
            begun.append(job.array_id)
            first = True
        elif job.array_id and last_end and not self.controller.arrays[job.array_id].unfinished:
            self.state.begun_arrays = [array for array in begun if array != job.array_id]
            first = True
        for subject in mail.subjects(self.controller, job, change, first=first):
            self._deliver(job, subject)

    def _deliver(self, job: Job, subject: str) -> None:
        self.state.mail_count += 1
        self.mailbox.append(Mail(self.kernel.now, job.request.mail_user or job.user, subject))
        del self.mailbox[:-MAILBOX_SIZE]
