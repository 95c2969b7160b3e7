"""All that a report shows of one run, in a size that does not grow with the number of jobs."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, repeat
from operator import sub
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.reports.figures import Summary
from simcore.reports.metrics import Runs, summarise
from simcore.reports.pictures import Picture, draw_schedule
from simcore.reports.recorded import recorded_runs
from simcore.reports.results import Result
from simcore.reports.sections import Section

POINTS: Final = 300
MOST_GROUPS: Final = 200
# The bounds of the distributions: eight to each factor of ten, up to about three years.
BOUNDS: Final = tuple(10 ** (step / 8) for step in range(65))
_CROWDED: Final = 3000
_CLOSE_UP_JOBS: Final = 600


class Series(Struct, frozen=True):
    """Means over equal steps of time, and the share of jobs up to each of BOUNDS."""

    summary: Summary
    begin: int
    end: int
    queued: list[float]
    busy: list[float]  # as a share of the cluster
    waits: list[float]
    slowdowns: list[float]


class Digest(Struct, frozen=True):
    workload: str
    name: str
    nodes: int
    cpus: int
    states: dict[str, int]
    skipped: dict[str, int]
    simulated: Series
    recorded: Series | None = None
    pictures: tuple[Picture, ...] = ()  # the whole schedule, and a close-up of a crowded one
    sections: tuple[Section, ...] = ()
    recorded_cpus: int = 0  # of the real machine, if known
    caveats: tuple[str, ...] = ()
    recorded_makespan: int | None = None  # of a workflow

    def recorded_series(self) -> Series | None:
        """Without the size of the real machine, it has no utilisation."""
        if self.recorded is None or self.recorded_cpus:
            return self.recorded
        summary = replace(self.recorded.summary, utilisation=None)
        return replace(self.recorded, summary=summary, busy=[])


def digest(result: Result, workload: str, name: str = "") -> Digest:
    """Runs with the same `workload` are compared with one another."""
    cpus, runs = result.cluster_cpus, result.runs
    recorded, real_cpus = recorded_runs(result)
    divisor = real_cpus or cpus
    series = _series(runs, result.summary, cpus)
    windows = [(series.begin, series.end)]
    if len(runs.start) > _CROWDED:
        # Long enough for some hundreds of jobs to start, and for long ones to end.
        whole, times = series.end - series.begin, sorted(map(sub, runs.end, runs.start))
        length = max(whole * _CLOSE_UP_JOBS // len(times), 3 * times[len(times) * 99 // 100])
        length = max(1, min(length, whole // 4))
        peak = (series.queued.index(max(series.queued)) + 0.5) / POINTS
        begin = series.begin + int(peak * (series.end - series.begin)) - length // 2
        begin = max(series.begin, min(begin, series.end - length))
        windows.append((begin, begin + length))
    return Digest(
        workload,
        name or result.policy,
        result.schedule.controller.nodes.count,
        cpus,
        dict(result.states.most_common()),
        dict(result.skipped.most_common()),
        series,
        _series(recorded, summarise(recorded, divisor), divisor) if recorded.start else None,
        tuple(draw_schedule(result, *window) for window in windows),
        tuple(_thinned(section, series) for section in result.sections),
        real_cpus,
        result.caveats,
        result.recorded_makespan,
    )


def _series(runs: Runs, summary: Summary, cpus: int) -> Series:
    begin = min(runs.submit, default=0)
    end = max(begin + 1, max(runs.end, default=0))
    waits = runs.waits()
    queued = step_means(zip(runs.submit, runs.start, repeat(1)), begin, end)
    busy = step_means(zip(runs.start, runs.end, runs.cpus, strict=True), begin, end)
    return Series(
        replace(
            summary,
            by_user=summary.by_user[:MOST_GROUPS],
            by_account=summary.by_account[:MOST_GROUPS],
            by_qos=summary.by_qos[:MOST_GROUPS],
        ),
        begin,
        end,
        [round(mean, 3) for mean in queued],
        [round(mean / cpus, 4) for mean in busy],
        _shares(waits),
        _shares(runs.slowdowns(waits)),
    )


def step_means(spans: Iterable[tuple[int, int, float]], begin: int, end: int) -> list[float]:
    """The mean sum of the weights of the spans (from, to, weight) in each of POINTS steps."""
    length = end - begin
    changes = [0.0] * (POINTS + 1)
    parts = [0.0] * (POINTS + 1)
    for low, high, weight in spans:
        if low < high:
            step, into = divmod((low - begin) * POINTS, length)
            changes[step] += weight
            parts[step] -= weight * into
            step, into = divmod((high - begin) * POINTS, length)
            changes[step] -= weight
            parts[step] += weight * into
    levels = accumulate(changes[:POINTS])
    return [level + part / length for level, part in zip(levels, parts, strict=False)]


def _shares(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [round(bisect_right(ordered, bound) / max(1, len(ordered)), 4) for bound in BOUNDS]


def _thinned(section: Section, series: Series) -> Section:
    """Its curves as means over the same steps as the series', without its files."""
    begin, end = series.begin, series.end
    curves = {}
    for name, steps in section.curves.items():
        within = [(min(max(at, begin), end), value) for at, value in steps] + [(end, 0)]
        spans = ((at, until, value) for (at, value), (until, _) in pairwise(within))
        curves[name] = [
            (begin + (end - begin) * step // POINTS, round(mean, 3))
            for step, mean in enumerate(step_means(spans, begin, end))
        ]
    return Section(section.title, section.figures, curves)
