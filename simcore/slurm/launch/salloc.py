"""salloc: hold nodes while a command, usually a shell, runs where salloc was typed."""

from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.execution.executor import Executor, components, job_changed
from simcore.shell.command import Outcome, Progress, Wait
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.signals import SIGHUP, SIGTERM, parse_signal
from simcore.slurm.launch import submitting
from simcore.slurm.launch.environment import allocation_variables
from simcore.slurm.launch.options import from_environment, layered
from simcore.slurm.launch.submissions import Submissions
from simcore.slurm.launch.submitting import launch_command
from simcore.slurm.launch.waiting import JobOwner, Queued, request_allocation

_MANUAL = """\
salloc waits for an allocation and then runs COMMAND, or a new shell, on the machine where you \
typed it. Use srun there to run programs on the allocated nodes. The nodes are given back when \
the command ends, so leave the shell with exit. For a shell on the node itself: srun --pty bash."""


class QueuedSalloc(Queued, tag="salloc_queued"):
    command: list[str]

    def granted(self, proc: Process, job: Job) -> Progress:
        executor = proc.service(Executor)
        submitting.inform(proc, self.options, f"Granted job allocation {job.id}")
        for part in components(executor.controller, job):
            nodes = executor.controller.nodes.hostlist(part.nodes)
            submitting.inform(proc, self.options, f"Nodes {nodes} are ready for job")
        if "no-shell" in self.options:
            return 0
        env = proc.env | allocation_variables(executor.controller, proc.service(Submissions), job)
        try:
            proc.files.enter(job.request.work_dir)
            child = proc.spawn(self.command, env=env, cwd=job.request.work_dir)
        except FsError:
            proc.error(f'error: _fork_command: Unable to find command "{self.command[0]}"')
            submitting.inform(proc, self.options, f"Relinquishing job allocation {job.id}")
            executor.release(job.id, 0, 1)
            return 1
        return RunningSalloc(job.id, self.options, child)


class RunningSalloc(JobOwner, tag="salloc"):
    child: int
    revoked: bool = False

    def step(self, proc: Process) -> Progress:
        executor = proc.service(Executor)
        job = executor.controller.job(self.job)
        assert job is not None
        if SIGHUP in proc.take_signals():
            proc.kernel.signal(self.child, SIGHUP)
        if job.finished and not self.revoked:
            self._revoke(proc, job)
        if (ended := proc.reap(self.child)) is None:
            return Wait(child=True, on=(job_changed(self.job),))
        if not self.revoked:
            submitting.inform(proc, self.options, f"Relinquishing job allocation {job.id}")
            executor.release(job.id, ended.signal, ended.code)
        return 1 if ended.signal else ended.code

    def _revoke(self, proc: Process, job: Job) -> None:
        self.revoked = True
        message = f"Job allocation {job.id} has been revoked."
        if job.state is JobState.TIMEOUT:
            message = (
                f"Job {job.id} has exceeded its time limit and its allocation has been revoked."
            )
        submitting.inform(proc, self.options, message)
        if "kill-command" in self.options:
            usual = SIGHUP if proc.isatty(0) else SIGTERM
            proc.kernel.signal(self.child, parse_signal(self.options["kill-command"]) or usual)


@launch_command(
    "salloc",
    "get an allocation and run a command while holding it",
    usage="[OPTION]... [COMMAND [ARGUMENT]...]",
    manual=_MANUAL,
    operands="command",
)
def salloc(proc: Process, typed: list[Args]) -> Outcome:
    variables = from_environment("salloc", proc.env)
    parts = [layered({}, variables, args.options) for args in typed]
    submitting.inherit(parts)
    for options in parts:
        submitting.check_options(proc, options)
    name = "no-shell" if "no-shell" in parts[0] else "interactive"
    command = typed[-1].operands or [proc.env.get("SHELL") or "/bin/bash"]
    job = request_allocation(proc, "salloc", [(each, name, command[0]) for each in parts])
    assert job is not None
    return QueuedSalloc(job.id, parts[0], proc.now, False, command)
