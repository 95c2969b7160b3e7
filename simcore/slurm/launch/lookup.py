"""From a job id as typed to the controller's records."""

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.engine.controller import Controller
from simcore.slurm.text.ids import JobId


def jobs_named(controller: Controller, named: JobId, *, split: bool = False) -> list[Job]:
    """The records that `7`, `7_3`, `7_[1-3]` or `7+1` means.

    With `split`, named tasks that have not started get records of their own, so that a change
    to them leaves the rest of their array alone.
    """
    jobs = controller.find(named.job)
    if named.offset is not None:
        return [job for job in jobs if job.het_id and job.het_offset == named.offset]
    if named.tasks is None:
        return jobs
    found = []
    for job in jobs:
        waiting = list(nodesets.members(job.array_waiting))
        tasks = [task for task in waiting if named.has_task(task)]
        if tasks and split and tasks != waiting:
            found += controller.split(job, tasks)
        elif tasks or named.has_task(job.array_task):
            found.append(job)
    return found
