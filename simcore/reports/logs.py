"""A replayed schedule in the formats that other tools read."""

from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from simcore.cluster.requests import Resources
from simcore.hardware.work import Work
from simcore.reports.results import Result
from simcore.slurm.text.jobcomp import completion_line
from simcore.workloads.swf import write_swf
from simcore.workloads.workload import Arrival

_FIRST_UID: Final = 1000


def completion_log(result: Result) -> Iterator[str]:
    """As Slurm's jobcomp/filetxt: a line for each run, in the order in which they ended."""
    schedule = result.schedule
    ids = {job.id: each.id for each, job in zip(schedule.arrivals, schedule.jobs, strict=True)}
    last = max(ids.values())
    uids: dict[str, int] = {}
    ended = [job for job in schedule.controller.history(duplicates=True) if job.end is not None]
    for job in sorted(ended, key=lambda job: (job.end, job.id)):
        # Under the workload's own numbers, as in the CSV. A scenario's jobs come after those.
        number = ids.get(job.het_id or job.id, last + job.id)
        run = job.copy()
        run.id, run.het_id = number + job.het_offset, job.het_id and number
        uid = uids.setdefault(job.user, _FIRST_UID + len(uids))
        yield completion_line(schedule.controller, run, uid)


def swf_log(result: Result) -> Iterator[str]:
    """The trace that this cluster would have recorded."""
    schedule = result.schedule
    arrivals = (
        Arrival(
            arrival.id,
            arrival.at,
            replace(
                arrival.request,
                resources=Resources(tasks=job.size if job.het_size else job.cpus or job.size),
                time_limit=job.limit,
            ),
            Work(job.elapsed(0), job.state),
            recorded_wait=(job.start or 0) - arrival.at,
            cancel_at=None if job.nodes else job.end,
        )
        for arrival, job in zip(schedule.arrivals, schedule.jobs, strict=True)
    )
    header = {
        "Computer": f"batchlab, policy {result.policy}",
        "MaxJobs": str(len(schedule.jobs)),
        "MaxNodes": str(schedule.controller.nodes.count),
        "MaxProcs": str(result.cluster_cpus),
    }
    return write_swf(arrivals, header)
