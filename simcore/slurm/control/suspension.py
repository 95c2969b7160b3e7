"""scontrol suspend, resume, top and wait_job."""

import re
from collections.abc import Callable

from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.execution.executor import Executor, job_changed
from simcore.shell.command import Outcome, Progress, Task, Wait
from simcore.shell.kernel import Process
from simcore.slurm.control.job_changes import listed
from simcore.slurm.control.outcomes import FINE, NO_SUCH_JOB, tell
from simcore.slurm.errors import refusal_text
from simcore.slurm.text.ids import split_list
from simcore.slurm.views.view import View, failure

_FUEL_FOR_A_JOB = 100


def _outcome(order: Callable[[Job, str], None], job: Job, user: str) -> str:
    try:
        order(job, user)
    except RefusedError as error:
        return refusal_text(error)
    return FINE


def _order_each(view: View, words: list[str], order: Callable[[Job, str], None]) -> int:
    status = 0
    for word in listed(view, words):
        jobs = view.jobs_named(word)
        view.proc.charge(_FUEL_FOR_A_JOB * len(jobs))
        outcomes = [(_outcome(order, job, view.proc.user), job) for job in jobs]
        if not jobs and word.isdecimal():
            view.proc.warn(f"Unexpected message received for job {word}\n")
            status = 1
        elif tell(view, word, outcomes, whole=True):
            status = 1
    return status


def suspend(view: View, words: list[str]) -> int:
    return _order_each(view, words, view.controller.suspend_job)


def resume(view: View, words: list[str]) -> int:
    def order(job: Job, user: str) -> None:
        was_preempted = job.yielding
        view.controller.resume_job(job, user)
        if job.in_pause and not was_preempted:
            view.proc.error(
                f"job {job.id} will resume when its CPUs are free. Real Slurm would run two jobs "
                "on them, which this simulator does not model"
            )

    return _order_each(view, words, order)


def top(view: View, words: list[str]) -> int:
    allowed = view.is_operator or view.spec.settings.scheduler.user_top
    named = [view.jobs_named(word, split=allowed) for word in split_list(words[0])]
    view.proc.charge(30 * len(view.controller.jobs))
    if not (named and all(named)):
        raise failure(f"{NO_SUCH_JOB} for job {words[0]}")
    try:
        view.controller.top([job for jobs in named for job in jobs], view.proc.user)
    except RefusedError as error:
        raise failure(f"{refusal_text(error)} for job {words[0]}") from None
    return 0


class AwaitNodes(Task, tag="scontrol_wait_job"):
    """It waits only for nodes that boot or run a prolog, and not for a job's turn."""

    job: int

    def step(self, proc: Process) -> Progress:
        job = proc.service(Executor).controller.jobs.get(self.job)
        if job and job.configuring:
            return Wait(on=(job_changed(job.id),))
        if job is None:
            proc.error(f"Problem running job {self.job}")
        elif job.active:
            proc.error(f"Nodes are ready for job {job.id}")
        else:
            proc.error(f"Job {job.id} no longer running")
        return int(not (job and job.active))


def wait_job(view: View, words: list[str]) -> Outcome:
    if not re.fullmatch("[0-9]{1,9}", words[0]):
        raise failure(f"Invalid job_id {words[0]}")
    return AwaitNodes(int(words[0]))
