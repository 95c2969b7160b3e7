"""The figures by which schedules are compared. Times are in seconds."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import mul, sub
from typing import Final, TypeVar

from msgspec import Struct

from simcore.units import SECOND
from simcore.workloads.replaying import Schedule

SHORTEST_RUN: Final = 10
"""Bounded slowdown counts a shorter job as this long."""

K = TypeVar("K")


class Runs(Struct):
    """Jobs that ran, as columns."""

    submit: list[int]
    start: list[int]
    end: list[int]
    nodes: list[int]
    cpus: list[int]
    user: list[str]

    def waits(self) -> list[int]:
        return list(map(sub, self.start, self.submit))

    def slowdowns(self, waits: list[int]) -> list[float]:
        least = SHORTEST_RUN
        return [
            (wait + run) / run if run >= least else max(1.0, (wait + run) / least)
            for wait, run in zip(waits, map(sub, self.end, self.start), strict=True)
        ]


class Group(Struct, frozen=True):
    name: str
    jobs: int
    mean_wait: float
    mean_bounded_slowdown: float


class Summary(Struct, frozen=True):
    """Of the jobs that ran. `utilisation` is the share of all CPUs held over the makespan."""

    jobs: int = 0
    mean_wait: float = 0.0
    median_wait: int = 0
    p95_wait: int = 0
    max_wait: int = 0
    mean_bounded_slowdown: float = 0.0
    utilisation: float = 0.0
    makespan: int = 0
    critical_path: int | None = None  # of a workflow
    by_size: tuple[Group, ...] = ()  # in nodes
    by_user: tuple[Group, ...] = ()  # those with the most jobs first


def summarise(runs: Runs, cluster_cpus: int, critical_path: int | None = None) -> Summary:
    if not runs.start:
        return Summary()
    waits = runs.waits()
    slowdowns = runs.slowdowns(waits)
    bands = {nodes: (nodes - 1).bit_length() for nodes in set(runs.nodes)}
    by_size = _groups(map(bands.__getitem__, runs.nodes), waits, slowdowns, _band_name)
    by_user = _groups(runs.user, waits, slowdowns, str)
    makespan = max(runs.end) - min(runs.submit)
    used = sum(map(mul, map(sub, runs.end, runs.start), runs.cpus))
    waits.sort()
    return Summary(
        jobs=len(waits),
        mean_wait=sum(waits) / len(waits),
        median_wait=waits[(len(waits) - 1) // 2],
        p95_wait=waits[(95 * len(waits) - 1) // 100],
        max_wait=waits[-1],
        mean_bounded_slowdown=sum(slowdowns) / len(waits),
        utilisation=used / (cluster_cpus * makespan) if makespan else 0.0,
        makespan=makespan,
        critical_path=critical_path,
        by_size=tuple(by_size),
        by_user=tuple(sorted(by_user, key=lambda group: -group.jobs)),
    )


def _groups(
    keys: Iterable[K], waits: list[int], slowdowns: list[float], name: Callable[[K], str]
) -> list[Group]:
    members: defaultdict[K, list[float]] = defaultdict(list)
    for values, wait, slowdown in zip(
        map(members.__getitem__, keys), waits, slowdowns, strict=True
    ):
        values.append(wait)
        values.append(slowdown)
    groups = []
    for key, values in sorted(members.items()):
        jobs = len(values) // 2
        groups.append(Group(name(key), jobs, sum(values[::2]) / jobs, sum(values[1::2]) / jobs))
    return groups


def _band_name(band: int) -> str:
    return str(1 << band) if band < 2 else f"{(1 << band - 1) + 1}-{1 << band}"


def critical_path(schedule: Schedule) -> int:
    """The longest chain of jobs that wait for one another: no cluster could be quicker."""
    finishes: dict[int, int] = {}
    for arrival, job in zip(schedule.arrivals, schedule.jobs, strict=True):
        before = [finishes.get(each.job, 0) for each in arrival.request.dependencies]
        finishes[arrival.id] = max(before, default=0) + job.elapsed(0)
    return max(finishes.values(), default=0) // SECOND
