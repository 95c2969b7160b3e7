"""Slurm as a lab sees it. Another scheduler's front end would offer the same members.

Advice, views and an operator's files are imported on first use, as commands are. Importing them
here would slow the start of every `batchlab shell`.
"""

from collections.abc import Callable
from functools import partial

from msgspec import Struct, field

from simcore.advice import Diagnosis, Explanation, Mark
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import NodeGroup
from simcore.cluster.states import JobState, NodeStatus
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.execution.executor import Executor
from simcore.execution.front_end import Origin
from simcore.execution.messages import NodeMessages
from simcore.programs.records import Run
from simcore.shell.kernel import Kernel, Process
from simcore.slurm.launch.crontabs import Crontabs
from simcore.slurm.launch.mail import Mailbox, MailState
from simcore.slurm.launch.slurmstepd import Slurmstepd
from simcore.slurm.launch.submissions import Submissions, SubmissionsState
from simcore.slurm.text.ids import job_label, parse_job_id


class SlurmState(Struct):
    mail: MailState = field(default_factory=MailState)
    submissions: SubmissionsState = field(default_factory=SubmissionsState)
    crontabs: Crontabs = field(default_factory=Crontabs)
    node_messages: NodeMessages = field(default_factory=NodeMessages)


class Slurm:
    def __init__(self, controller: Controller, kernel: Kernel, state: SlurmState) -> None:
        self._controller, self._kernel, self.state = controller, kernel, state
        self._submissions = Submissions(kernel.blobs, state.submissions)
        self.hooks = Slurmstepd(controller, kernel, self._submissions)
        self.mailbox = Mailbox(controller, state.mail)
        for service in (self._submissions, self.hooks, self.mailbox, state.crontabs):
            kernel.attach(service)
        kernel.attach(state.node_messages)
        kernel.fs.local_logs, kernel.fs.is_node = self._local_logs, self._is_node
        kernel.completers.update(job=self._own_jobs, partition=self._partitions)

    def label(self, job: Job) -> str:
        return job_label(self._controller, job)

    def node_state(self, group: NodeGroup, status: NodeStatus, nodes: NodeSet) -> str:
        from simcore.slurm.views.nodes import SimilarNodes

        return SimilarNodes(group, status, nodes).state()

    def job_named(self, text: str) -> Job | None:
        """For an array, a waiting task is preferred. Raises InputError if `text` is no job id."""
        try:
            wanted = parse_job_id(text)
        except ValueError:
            raise InputError(f"{text} is not a job id") from None
        jobs = self._controller.history([wanted.job])
        named = [job for job in jobs if wanted.has_task(job.array_task)]
        return min(named or jobs, key=lambda job: job.state is not JobState.PENDING, default=None)

    def origin(self, job: Job) -> Origin | None:
        from simcore.slurm.launch.values import parse_dependency

        if (asked := self._submissions.of(job)) is None:
            return None
        mode, after = asked.options.get("open-mode", ""), asked.options.get("dependency", "")
        return Origin(asked.tool, asked.submit_dir, asked.script, mode, parse_dependency(after)[0])

    def explain(self, job: Job, user: str) -> Explanation:
        from simcore.slurm.advice.waiting import explain

        return explain(self._controller, job, user)

    def diagnose(self, executor: Executor, job: Job, runs: list[Run]) -> Diagnosis:
        from simcore.slurm.advice.diagnosis import diagnose

        return diagnose(executor, job, self._submissions.of(job), runs)

    def lint(self, script: str) -> list[Mark]:
        from simcore.slurm.launch.directives import lint

        return lint(script)

    def appoint_operator(self, user: str) -> None:
        from simcore.slurm.admin.operators import appoint

        appoint(self._kernel.service(Executor), user)

    def write_logs(self) -> None:
        if self._controller.operators:
            from simcore.slurm.admin.operators import write_logs

            write_logs(self._kernel.service(Executor))

    def _local_logs(self, host: str) -> dict[str, Callable[[], bytes]]:
        from simcore.slurm.admin.node_logs import slurmd_log

        log = partial(slurmd_log, self._kernel, host)
        return {"slurmd.log": log} if self._is_node(host) else {}

    def _is_node(self, host: str) -> bool:
        return host in self._controller.nodes.numbers

    def _own_jobs(self, proc: Process) -> list[str]:
        jobs = (job for job in self._controller.jobs.values() if job.user == proc.user)
        return sorted({str(job.array_id or job.id) for job in jobs})

    def _partitions(self, _: Process) -> list[str]:
        return [each.name for each in self._controller.spec.partitions if not each.hidden]
