"""What scontrol says after it has given an order for each record of a job."""

from typing import Final

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.slurm.text.ids import task_ranges
from simcore.slurm.views.view import View

FINE: Final = "No error"
NO_SUCH_JOB: Final = "Invalid job id specified"


def _tasks(job: Job) -> nodesets.NodeSet:
    return job.array_waiting or nodesets.of([job.array_task or 0])


def tell(view: View, word: str, outcomes: list[tuple[str, Job]], *, whole: bool = False) -> str:
    """Print what went wrong with the job that `word` names, and return it.

    An array gets a line for each outcome, and with `whole` also one for the tasks that were fine.
    """
    troubles = [text for text, _ in outcomes if text != FINE] if outcomes else [NO_SUCH_JOB]
    if not troubles:
        return ""
    array, _, tasks = word.partition("_")
    if not outcomes and tasks and any(job.array_id for job in view.jobs_named(array)):
        view.proc.warn(f"{array}_[{tasks.strip('[]')}]: {NO_SUCH_JOB}\n")
    elif not outcomes or array != str(outcomes[0][1].array_id):
        view.proc.warn(f"{troubles[-1]} for job {word}\n")
    else:
        in_order = sorted(outcomes, key=lambda each: _tasks(each[1]))
        for text in dict.fromkeys(text for text, _ in in_order):
            if whole or text != FINE:
                named = nodesets.join(_tasks(job) for its, job in outcomes if its == text)
                view.proc.warn(f"{array}_[{task_ranges(named)}]: {text}\n")
    return troubles[-1]
