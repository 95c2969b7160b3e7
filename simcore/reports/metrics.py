"""The figures by which schedules are compared. Times are in seconds."""

from collections.abc import Sequence
from itertools import compress
from typing import Final

from simcore.cluster.jobs import Job
from simcore.cluster.requests import Resources
from simcore.reports.figures import Group, Summary
from simcore.units import SECOND
from simcore.workloads.replaying import Schedule

SHORTEST_RUN: Final = 10
"""Bounded slowdown counts a shorter job as this long."""


class Runs:
    """Jobs that ran, as columns."""

    def __init__(self) -> None:
        self.submit: list[int] = []
        self.start: list[int] = []
        self.end: list[int] = []
        self.nodes: list[int] = []
        self.cpus: list[int] = []
        self.recorded_wait: list[int] = []  # -1 where the trace has none
        self.job: list[Job] = []

    def only(self, wanted: Sequence[object]) -> "Runs":
        kept = Runs()
        for name in ("submit", "start", "end", "nodes", "cpus", "recorded_wait", "job"):
            setattr(kept, name, list(compress(getattr(self, name), wanted)))
        return kept

    def waits(self) -> list[int]:
        return [self.start[index] - self.submit[index] for index in range(len(self.start))]

    def slowdowns(self, waits: list[int]) -> list[float]:
        return [_slowdown(wait, self.end[n] - self.start[n]) for n, wait in enumerate(waits)]


def _slowdown(wait: int, run: int) -> float:
    return max(1.0, (wait + run) / max(run, SHORTEST_RUN))


class _Tally:
    def __init__(self) -> None:
        self.jobs = self.wait = self.recorded_jobs = self.recorded_wait = 0
        self.slowdown = 0.0

    def add(self, wait: int, slowdown: float, recorded_wait: int) -> None:
        self.jobs += 1
        self.wait += wait
        self.slowdown += slowdown
        if recorded_wait >= 0:
            self.recorded_jobs += 1
            self.recorded_wait += recorded_wait

    def include(self, other: "_Tally") -> None:
        self.jobs += other.jobs
        self.wait += other.wait
        self.slowdown += other.slowdown
        self.recorded_jobs += other.recorded_jobs
        self.recorded_wait += other.recorded_wait

    def means(self, name: str) -> Group:
        recorded = self.recorded_wait / self.recorded_jobs if self.recorded_jobs else None
        return Group(name, self.jobs, self.wait / self.jobs, self.slowdown / self.jobs, recorded)


def summarise(runs: Runs, cluster_cpus: int, critical_path: int | None = None) -> Summary:
    if not runs.start:
        return Summary()
    waits, whole, used = runs.waits(), _Tally(), 0
    bands = [_Tally() for _ in range((max(runs.nodes) - 1).bit_length() + 1)]
    kinds: dict[tuple[str, ...], _Tally] = {}
    for index, wait in enumerate(waits):
        run, job = runs.end[index] - runs.start[index], runs.job[index]
        slowdown, recorded = _slowdown(wait, run), runs.recorded_wait[index]
        whole.add(wait, slowdown, recorded)
        bands[(runs.nodes[index] - 1).bit_length()].add(wait, slowdown, recorded)
        request = job.request
        kind = request.user, job.demand.partition, job.account, job.qos, _gpu(request.resources)
        tally = kinds.get(kind)
        if tally is None:
            tally = kinds[kind] = _Tally()
        tally.add(wait, slowdown, recorded)
        used += run * runs.cpus[index]
    makespan, means = max(runs.end) - min(runs.submit), whole.means("")
    waits.sort()
    return Summary(
        jobs=whole.jobs,
        mean_wait=means.mean_wait,
        median_wait=waits[(len(waits) - 1) // 2],
        p95_wait=waits[(95 * len(waits) - 1) // 100],
        max_wait=waits[-1],
        mean_bounded_slowdown=means.mean_bounded_slowdown,
        utilisation=used / (cluster_cpus * makespan) if makespan else 0.0,
        makespan=makespan,
        critical_path=critical_path,
        by_size=tuple([each.means(_band_name(n)) for n, each in enumerate(bands) if each.jobs]),
        by_user=_split(kinds, 0),
        by_partition=_split(kinds, 1),
        by_account=_split(kinds, 2),
        by_qos=_split(kinds, 3),
        by_gpu=_split(kinds, 4),
        recorded_mean_wait=means.recorded_mean_wait,
    )


def _gpu(asked: Resources) -> str:
    gpus = asked.gpus or asked.gpus_per_task
    for gres in asked.gres:
        if gres.name == "gpu":
            gpus = gres
    return "none" if gpus is None else gpus.type or "any"


def _split(kinds: dict[tuple[str, ...], _Tally], place: int) -> tuple[Group, ...]:
    """The groups with the most jobs come first."""
    tallies = {name: _Tally() for name in sorted({kind[place] for kind in kinds})}
    for kind, tally in kinds.items():
        tallies[kind[place]].include(tally)
    groups = [tally.means(name) for name, tally in tallies.items()]
    return tuple(sorted(groups, key=lambda group: -group.jobs))


def _band_name(band: int) -> str:
    return str(1 << band) if band < 2 else f"{(1 << band - 1) + 1}-{1 << band}"


def critical_path(schedule: Schedule) -> int:
    """The longest chain of jobs that wait for one another: no cluster could be quicker."""
    finishes: dict[int, int] = {}
    for arrival, job in zip(schedule.arrivals, schedule.jobs, strict=True):
        before = [finishes.get(each.job, 0) for each in arrival.request.dependencies]
        finishes[arrival.id] = max(before, default=0) + job.elapsed(0)
    return max(finishes.values(), default=0) // SECOND
