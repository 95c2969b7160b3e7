"""How srun and salloc get a job of their own and wait for it to start."""

from collections.abc import Sequence

from simcore.cluster.jobs import Job
from simcore.cluster.requests import JobRequest
from simcore.cluster.states import Reason
from simcore.engine.controller import Controller
from simcore.execution.executor import Executor, job_changed
from simcore.shell.command import Progress, Task, Wait
from simcore.shell.kernel import Process
from simcore.shell.signals import SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2
from simcore.slurm.errors import WAITING_NOTICES, RejectedError, immediate_rejection
from simcore.slurm.launch import submitting
from simcore.slurm.launch.filenames import real_folder
from simcore.slurm.launch.option_table import Tool
from simcore.slurm.launch.options import Options, check_length, number
from simcore.slurm.launch.submissions import Submission
from simcore.units import SECOND, Millis

FORWARDED = (SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2)


def request_allocation(
    proc: Process, tool: Tool, components: Sequence[tuple[Options, str, str]]
) -> Job | None:
    """Each component has its options, its default name and its command."""
    parts, folder = [], real_folder(proc.files, proc.cwd)
    for options, name, command in components:
        check_length("a command's name", command)
        immediate = "immediate" in options and (number(options, "immediate") or 1) == 1
        base = JobRequest(proc.user, name=name, command=command, batch=False, immediate=immediate)
        parts.append((base, Submission(tool, proc.parent, folder, options=options)))
    return submitting.submit(proc, parts)


def _lasting_reason(controller: Controller, job: Job) -> str:
    """Nodes that are only kept for a job of another partition do not count as unavailable."""
    reason = controller.reason(job)
    return "" if job.queued and reason in (Reason.NODES_DOWN, Reason.NODES_UNAVAILABLE) else reason


class JobOwner(Task):
    """A command whose allocation ends with it."""

    job: int
    options: Options

    def killed(self, proc: Process, signal: int) -> None:
        proc.service(Executor).release(self.job, signal, 0)


class Queued(JobOwner):
    """A subclass says what to do with the allocation."""

    since: Millis
    announced: bool

    def granted(self, proc: Process, job: Job) -> Progress:
        raise NotImplementedError

    def step(self, proc: Process) -> Progress:
        executor = proc.service(Executor)
        job = executor.controller.job(self.job)
        assert job is not None
        proc.catch(*FORWARDED)
        if job.finished:
            return self._cancelled(proc)
        if proc.take_signals():
            executor.release(job.id, 0, 0)
            if proc.program == "srun":
                self._say(proc, f"Force Terminated JobId={job.id}")
            self._revoked(proc)
            if proc.program == "salloc":
                self._say(proc, "Job aborted due to signal")
            return 1
        if job.het_id and not self.announced:  # Slurm always queues one, however free it is
            self._announce(proc, job)
        if job.active and not job.configuring:
            if self.announced:
                self._say(proc, f"job {job.id} has been allocated resources")
            return self.granted(proc, job)
        if not self.announced:
            self._announce(proc, job)
        patience = number(self.options, "immediate")
        deadline = self.since + patience * SECOND if patience else None
        if deadline is not None and proc.now >= deadline:
            executor.release(job.id, 0, 0)
            late = RejectedError("Unable to allocate resources: Connection timed out")
            busy = immediate_rejection("", "")
            return submitting.report(proc, late if proc.program == "salloc" else busy)
        return Wait(until=deadline, on=(job_changed(job.id),))

    def _say(self, proc: Process, message: str) -> None:
        submitting.inform(proc, self.options, message)

    def _announce(self, proc: Process, job: Job) -> None:
        reason = _lasting_reason(proc.service(Executor).controller, job)
        self.announced = True
        if job.held:
            self._say(proc, "Job is in held state, pending scheduler release")
        elif reason in WAITING_NOTICES:
            self._say(proc, WAITING_NOTICES[reason])
        if proc.program == "salloc":
            self._say(proc, f"Pending job allocation {job.id}")
        self._say(proc, f"job {job.id} queued and waiting for resources")

    def _revoked(self, proc: Process) -> None:
        stop = "." if proc.program == "salloc" else ""
        self._say(proc, f"Job allocation {self.job} has been revoked{stop}")

    def _cancelled(self, proc: Process) -> int:
        if proc.program == "salloc":
            self._revoked(proc)
        self._say(proc, "Job has been cancelled")
        failure = submitting.FAILURES[proc.program]
        proc.error(f"error: {failure}: Job/step already completing or completed")
        return 1
