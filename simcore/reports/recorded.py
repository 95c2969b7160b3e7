"""What the real machine did with the jobs that were replayed, if the trace says."""

from itertools import accumulate

from simcore.reports.metrics import Runs
from simcore.reports.results import Result
from simcore.units import SECOND


def recorded_runs(result: Result) -> tuple[Runs, int]:
    """The jobs as they really ran, and the machine's processors, or 0 if that is not known.

    An SWF header gives the size. Otherwise the cluster of the replay is taken to be the real
    one, unless the jobs really held more CPUs at once than it has.
    """
    written = (result.header.get("MaxProcs") or result.header.get("MaxNodes") or "").split()[:1]
    stated = int(written[0]) if written and written[0].isdecimal() else 0
    runs, schedule = Runs(), result.schedule
    for arrival, job in zip(schedule.arrivals, schedule.jobs, strict=True):
        if job.nodes and arrival.recorded_wait is not None:
            parts, asked = (job, *result.other_parts(job)), arrival.request.resources
            start = (arrival.at + arrival.recorded_wait) // SECOND
            runs.submit.append(arrival.at // SECOND)
            runs.start.append(start)
            length = max(work.run_time for work in (arrival.work, *arrival.parts))
            runs.end.append(start + length // SECOND)
            runs.nodes.append(sum(part.node_count for part in parts))
            processors = asked.tasks or asked.min_nodes or 1
            runs.cpus.append(processors if stated else sum(part.cpus for part in parts))
            runs.recorded_wait.append(-1)
            runs.job.append(job)
    if not runs.start:
        return runs, 0
    if stated:
        # Logs have small overlaps, so only a header that the totals contradict is not believed.
        spans = zip(runs.start, runs.end, runs.cpus, strict=True)
        used = sum((end - start) * cpus for start, end, cpus in spans)
        return runs, stated if used <= stated * (max(runs.end) - min(runs.submit)) else 0
    return runs, result.cluster_cpus if _most_held(runs) <= result.cluster_cpus else 0


def _most_held(runs: Runs) -> int:
    taken = zip(runs.start, runs.cpus, strict=True)
    given_back = zip(runs.end, (-cpus for cpus in runs.cpus), strict=True)
    return max(accumulate(change for _, change in sorted((*taken, *given_back))))
