"""Reads a schedule's jobs out as columns and rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final

from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.reports.metrics import Runs
from simcore.units import SECOND
from simcore.workloads.replaying import Schedule

_PAGE: Final = 2048


def other_parts(schedule: Schedule) -> dict[int, list[Job]]:
    """Of each heterogeneous job, by the id of its first."""
    parts: dict[int, dict[int, Job]] = {}
    if leaders := {job.id for job in schedule.jobs if job.het_size}:
        for job in schedule.controller.history(leaders):
            if job.het_offset:
                parts.setdefault(job.het_id, {})[job.id] = job
    return {leader: list(others.values()) for leader, others in parts.items()}


def states(schedule: Schedule) -> Counter[str]:
    counts = Counter([job.state for job in schedule.jobs])
    return Counter({str(state): count for state, count in counts.items()})


def every_job(schedule: Schedule, others: Callable[[Job], list[Job]]) -> Runs:
    """Those that never ran too."""
    runs = Runs()
    for index, job in enumerate(schedule.jobs):
        end, nodes, cpus = job.end or 0, job.node_count, job.cpus
        if job.het_size:
            for part in others(job):
                end = max(end, part.end or 0)
                nodes += part.node_count
                cpus += part.cpus
        arrival = schedule.arrivals[index]
        recorded = arrival.recorded_wait
        runs.submit.append(arrival.at // SECOND)
        runs.start.append((job.start or 0) // SECOND)
        runs.end.append(end // SECOND)
        runs.nodes.append(nodes)
        runs.cpus.append(cpus)
        runs.recorded_wait.append(-1 if recorded is None else recorded // SECOND)
        runs.job.append(job)
    return runs


def pages(
    schedule: Schedule, every: Runs, policy: str, cell: Callable[[str | None], object]
) -> Iterator[list[Any]]:
    """The fields of each JobRow, in order of id. `cell` is given all that is not a number."""
    arrivals = schedule.arrivals
    order: Sequence[int] = range(len(arrivals))
    if any(arrivals[index].id < arrivals[index - 1].id for index in range(1, len(arrivals))):
        order = sorted(order, key=[arrival.id for arrival in arrivals].__getitem__)
    cells = _Cells(cell)
    for first in range(0, len(order), _PAGE):
        yield [_row(schedule, every, n, policy, cells) for n in order[first : first + _PAGE]]


class _Cells:
    def __init__(self, make: Callable[[str | None], object]) -> None:
        self._make = make
        self._made: dict[str, object] = {}
        self.blank = make(None)

    def of(self, text: str) -> object:
        cell = self._made.get(text)
        if cell is None:
            cell = self._made[text] = self._make(text)
        return cell


def _row(schedule: Schedule, every: Runs, index: int, policy: str, cells: _Cells) -> object:
    arrival, job = schedule.arrivals[index], schedule.jobs[index]
    recorded = arrival.recorded_wait
    return (
        arrival.id,
        every.submit[index],
        every.start[index],
        every.end[index],
        every.nodes[index],
        cells.of(arrival.label),
        cells.of(job.state),
        cells.of(job.request.user),
        cells.of(job.demand.partition),
        every.cpus[index],
        job.limit // SECOND if job.limit < UNLIMITED else cells.blank,
        cells.blank if recorded is None else recorded // SECOND,
        cells.of(policy),
    )
