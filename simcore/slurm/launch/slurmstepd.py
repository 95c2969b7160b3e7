"""Slurm's side of running a job: a script's surroundings, and what slurmstepd prints."""

import errno
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import product

from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.execution.front_end import Hooks, Script
from simcore.execution.records import BATCH_STEP, RunningStep, StepRecord
from simcore.shell.fs import Files, FsError
from simcore.shell.fs.layout import UserIds
from simcore.shell.kernel import Kernel
from simcore.shell.kernel.loader import BadInterpreterError
from simcore.shell.kernel.stored import SharedText
from simcore.shell.kernel.streams import NULL
from simcore.shell.signals import describe_signal
from simcore.shell.text import decode, encode
from simcore.slurm.launch import environment
from simcore.slurm.launch.customs import Customs, remove_folder
from simcore.slurm.launch.filenames import output_paths, real_folder
from simcore.slurm.launch.login import Login, wants_login
from simcore.slurm.launch.submissions import Submission, Submissions
from simcore.slurm.text.sharing import exclusive, oversubscribe
from simcore.slurm.text.times import iso_date
from simcore.units import SECOND, Millis

_BATCH_STEP_ID = "-5"
_CAUSES: dict[JobState | None, str] = {
    JobState.TIMEOUT: " DUE TO TIME LIMIT",
    JobState.FAILED: " DUE TO TASK FAILURE",
    JobState.DEADLINE: " DUE TO TIME LIMIT",
    JobState.REQUEUED: " DUE TO JOB REQUEUE",
    JobState.PREEMPTED: " DUE TO PREEMPTION",
    JobState.NODE_FAIL: " DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS",
}


def errno_number(error: FsError) -> int:
    return int(getattr(errno, error.errno.name, 1))


class Slurmstepd(Hooks):
    def __init__(self, controller: Controller, kernel: Kernel, submissions: Submissions) -> None:
        self._controller, self._kernel, self._submissions = controller, kernel, submissions

    @cached_property
    def uids(self) -> UserIds:
        return UserIds(self._kernel.fs)

    def script(self, job: Job, step: StepRecord) -> Script | None:
        submission, request = self._submissions.of(job), job.request
        if not (submission and submission.script):
            return None
        env, host = self._environment(job, step, submission), step.nodes[0]
        # A shell keeps the name by which its folder was reached, symbolic links and all.
        files, typed = Files(self._kernel.fs, job.user, host), env.get("PWD", "")
        same = typed == request.work_dir or real_folder(files, typed) == request.work_dir
        stdin, stdout, stderr = output_paths(job, host)
        stdout = "/dev/null" if request.stdout.lower() == "none" else stdout
        stderr = "/dev/null" if (request.stderr or request.stdout).lower() == "none" else stderr
        text = decode(submission.script)
        return Script(
            argv=[f"/var/spool/slurmd/job{job.id:05}/slurm_script", *submission.arguments],
            text=text,
            folder=typed if same and typed.startswith("/") else request.work_dir,
            env=env,
            pid_variable="SLURM_TASK_PID",
            umask=submission.umask,
            paths=(stdin, stdout, stderr),
            append=submission.options.get("open-mode", "").lower().startswith("a"),
            prologue=Login(SharedText(text)) if wants_login(submission.options) else None,
        )

    def _environment(self, job: Job, step: StepRecord, submission: Submission) -> dict[str, str]:
        controller = self._controller
        own = environment.allocation_variables(controller, self._submissions, job)
        env = {"TMPDIR": "/tmp", **submission.environment, **own}
        env |= environment.node_variables(controller, step, 0, (0,), job.user, self.uids[job.user])
        on_node = Files(self._kernel.fs, job.user, step.nodes[0])
        env |= self._kernel.service(Customs).variables_on_node(on_node, env)
        env.update(ENVIRONMENT="BATCH", HOSTNAME=step.nodes[0], SLURM_PROCID="0", SLURM_LOCALID="0")
        env["SLURM_STEP_ID"] = env["SLURM_STEPID"] = _BATCH_STEP_ID
        env["SLURM_JOB_EXCLUSIVE"] = exclusive(job)
        env["SLURM_JOB_OVERSUBSCRIBE"] = oversubscribe(job, controller.partitions)
        if "SLURM_CPUS_PER_TASK" in env:  # also when it came from the job that submitted this one
            env["SLURM_CPUS_PER_TASK"] = str(job.demand.cpus_per_task)
        if job.array_id:
            env |= environment.array_variables(controller, job, submission.options.get("array", ""))
        if job.restarts:
            env["SLURM_RESTART_COUNT"] = str(job.restarts)
        return env

    def job_in(self, env: Mapping[str, str]) -> int:
        named = env.get("SLURM_JOB_ID", "")
        return int(named) if named.isdecimal() and len(named) < 10 else 0

    def clean_up(self, job: Job, steps: Callable[[], list[StepRecord]]) -> None:
        folders = self._kernel.service(Customs).local_folders(job.user, job.id)
        hosts = {host: None for step in steps() for host in step.nodes} if folders else {}
        for host, folder in product(hosts, folders):
            remove_folder(Files(self._kernel.fs, job.user, host), folder)

    def error(self, stream: int, message: str, delay: Millis = 0) -> None:
        now = self._kernel.now + delay
        stamp = f"{iso_date(now)}.{now % SECOND:03}"
        with suppress(FsError):
            self._kernel.write(stream, encode(f"[{stamp}] error: {message}\n"))

    def step_aborted(self, step: RunningStep) -> None:
        launcher = self._kernel.processes.get(step.launcher)
        if launcher and launcher.program == "srun":
            seconds = self._controller.spec.settings.kill_wait // SECOND + 2
            waiting = f"Waiting up to {seconds} seconds for job step to finish."
            with suppress(FsError):
                stream = launcher.fds.get(2, NULL)
                self._kernel.write(stream, encode(f"srun: Job step aborted: {waiting}\n"))

    def step_cancelled(self, step: RunningStep, cause: JobState | None, signal: int) -> None:
        record = step.record
        what = f"JOB {record.job}" if record.id == BATCH_STEP else f"STEP {record.job}.{record.id}"
        where = f"ON {record.nodes[0]} CANCELLED AT {iso_date(self._kernel.now)}"
        why = _CAUSES.get(cause, f" DUE to SIGNAL {describe_signal(signal)}")
        # The script is told just after its steps, which shows when the lines are sorted.
        self.error(step.errors, f"*** {what} {where}{why} ***", int(record.id == BATCH_STEP))

    def out_of_memory(self, step: RunningStep) -> None:
        record = step.record
        self.error(
            step.errors,
            f"Detected {step.oom_kills} oom_kill event{'s' * (step.oom_kills > 1)} in "
            f"StepId={record.job}.{record.label}. Some of the step tasks have been OOM Killed.",
        )

    def cannot_enter(self, stream: int, folder: str, error: FsError) -> None:
        message = f"couldn't chdir to `{folder}': {error}: going to /tmp instead"
        for _ in range(2):  # slurmstepd tries twice
            self.error(stream, message)

    def cannot_execute(self, stream: int, path: str, error: FsError) -> int:
        if isinstance(error, BadInterpreterError):
            path = f"bad interpreter({error.interpreter})"
        self.error(stream, f"execve(): {path}: {error}")
        return errno_number(error)
