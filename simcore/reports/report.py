"""The HTML report: runs side by side, and beside what the real machine did."""

from collections.abc import Callable, Iterator, Sequence
from typing import Final

from simcore.reports.charts import (
    MOST_SERIES,
    Axis,
    Points,
    duration,
    line_chart,
    number,
    schedule_chart,
)
from simcore.reports.digests import BOUNDS, POINTS, Digest, Series
from simcore.reports.figures import Summary
from simcore.reports.metrics import SHORTEST_RUN
from simcore.reports.page import Measure, folded, heading, listed, note, page, table
from simcore.reports.splits import match_table, split_blocks
from simcore.reports.text import figure_text, skipped_text

_MOST_WORKLOADS: Final = 12
_TIME: Final = Axis("time since the first submission", "time")
_METHOD: Final = (
    "Figures count the jobs that ran. Bounded slowdown is (wait + run) / max(run, "
    f"{SHORTEST_RUN} s), and at least 1. Utilisation is the share of all CPUs that jobs held, from "
    "the first submission to the last end."
)
_RECORDED: Final = " “recorded” starts the same jobs when the real machine did."


def report(title: str, digests: Sequence[Digest], opening: Sequence[str] = ()) -> str:
    """`opening` is blocks to show first."""
    workloads: dict[str, list[Digest]] = {}
    for each in digests:
        workloads.setdefault(each.workload, []).append(each)
    blocks = [*_caveat_list(workloads), *match_table(digests), *opening, _overview(workloads)]
    for name, runs in list(workloads.items())[:_MOST_WORKLOADS]:
        if len(workloads) > 1:
            blocks += [heading(name), note(_describe(runs[0]))]
        if len(runs) > MOST_SERIES:
            blocks.append(note(f"The charts show the first {MOST_SERIES} of {len(runs)} runs."))
        blocks += _comparison(runs[:MOST_SERIES])
    if len(workloads) > _MOST_WORKLOADS:
        blocks.append(note(f"Only the first {_MOST_WORKLOADS} workloads have charts."))
    blocks.append(note(_METHOD + _RECORDED * any(each.recorded for each in digests)))
    several = f"{len(digests):,} runs of {len(workloads):,} workloads"
    return page(title, _describe(digests[0]) if len(workloads) == 1 else several, blocks)


def series_by_name(runs: Sequence[Digest]) -> dict[str, Series]:
    """The series of one workload's runs, followed by that of the recorded schedule."""
    named = {each.name: each.simulated for each in runs}
    recorded = runs[0].recorded_series()
    return named | {"recorded": recorded} if recorded else named


def caveats(runs: Sequence[Digest]) -> list[str]:
    """What a reader must know before comparing the figures of one workload's runs."""
    alike: dict[tuple[str, int], list[str]] = {}
    for run in runs:
        if skipped := sum(run.skipped.values()):
            alike.setdefault((skipped_text(run.skipped), skipped), []).append(run.name)
    notes = list(dict.fromkeys(text for run in runs for text in run.caveats))
    for (causes, count), names in alike.items():
        figures = "The" if len(names) == len(runs) else f"Under {'; '.join(names)}, the"
        notes.append(f"{figures} figures leave out {count:,} of the trace's records ({causes}).")
    first = runs[0]
    if first.recorded and not first.recorded_cpus:
        notes.append("The size of the real machine is not known, so neither is its utilisation.")
    elif first.recorded and first.recorded_cpus != first.cpus:
        notes.append(
            f"The real machine had {first.recorded_cpus:,} processors, and this cluster has "
            f"{first.cpus:,}. The recorded utilisation is the share of the real machine that "
            "the replayed jobs held."
        )
    return notes


def _caveat_list(workloads: dict[str, list[Digest]]) -> list[str]:
    """What holds for every workload is said once."""
    where: dict[str, list[str]] = {}
    for name, runs in workloads.items():
        for text in caveats(runs):
            where.setdefault(text, []).append(name)
    items = [
        text if len(names) == len(workloads) else f"{'; '.join(names)}: {text}"
        for text, names in where.items()
    ]
    return [listed("What could change the answer", items)] if items else []


def _describe(run: Digest) -> str:
    return f"{sum(run.states.values()):,} jobs on {run.nodes:,} nodes with {run.cpus:,} CPUs in all"


def _overview(workloads: dict[str, list[Digest]]) -> str:
    head = ["Workload", "Run", "Jobs", "Mean wait", "Median wait", "95th percentile"]
    head += ["Longest wait", "Bounded slowdown", "Utilisation", "Makespan"]
    chains = any(runs[0].simulated.summary.critical_path for runs in workloads.values())
    head += ["Critical path", "Makespan / path"] * chains
    rows = [
        [workload, name, *_figures(series.summary)][: len(head)]
        for workload, runs in workloads.items()
        for name, series in series_by_name(runs).items()
    ]
    skip = int(len(workloads) == 1)
    return table("Summary", head[skip:], [row[skip:] for row in rows], 2 - skip)


def _figures(summary: Summary) -> list[str | Measure]:
    waits = (summary.mean_wait, summary.median_wait, summary.p95_wait, summary.max_wait)
    chain, share = summary.critical_path, summary.utilisation
    return [
        f"{summary.jobs:,}",
        *(Measure(duration(wait), wait) for wait in waits),
        Measure(number(summary.mean_bounded_slowdown), summary.mean_bounded_slowdown),
        "" if share is None else Measure(f"{share:.1%}", share),
        Measure(duration(summary.makespan), summary.makespan),
        duration(chain) if chain else "",
        f"{summary.makespan / chain:.2f}" if chain else "",
    ]


def _comparison(runs: list[Digest]) -> Iterator[str]:
    named = series_by_name(runs)
    zero = min(series.begin for series in named.values())

    def over_time(values: Callable[[Series], list[float]]) -> dict[str, Points]:
        return {
            name: [
                (series.begin - zero + (series.end - series.begin) * (step + 0.5) / POINTS, value)
                for step, value in enumerate(values(series))
            ]
            for name, series in named.items()
            if values(series)
        }

    def spread(shares: Callable[[Series], list[float]]) -> dict[str, Points]:
        needed = max(sum(share < 1 for share in shares(series)) for series in named.values()) + 1
        return {
            name: list(zip(BOUNDS, shares(series)[: max(needed, 17)], strict=False))
            for name, series in named.items()
        }

    yield from split_blocks({name: series.summary for name, series in named.items()})
    yield from _schedules(runs, zero)
    queued, busy = over_time(lambda each: each.queued), over_time(lambda each: each.busy)
    yield line_chart("Queue length", queued, _TIME, Axis("jobs waiting"), wide=True)
    yield line_chart("Utilisation", busy, _TIME, Axis("CPUs held", "share"), wide=True)
    waits, slowdowns = spread(lambda each: each.waits), spread(lambda each: each.slowdowns)
    jobs = Axis("jobs", "share")
    yield line_chart("Waits", waits, Axis("waited at most", "time", logarithmic=True), jobs)
    yield line_chart("Bounded slowdowns", slowdowns, Axis("at most", logarithmic=True), jobs)
    for run in runs:
        yield from _sections(run, zero)
    yield _outcomes(runs)


def _schedules(runs: list[Digest], zero: int) -> Iterator[str]:
    titles = ("Schedule", "Close-up of the longest queue")
    for index, run in enumerate(runs):
        charts = [
            schedule_chart(f"{title}: {run.name}", picture, run.nodes, zero)
            for title, picture in zip(titles, run.pictures, strict=False)
        ]
        yield from [folded(f"Schedule: {run.name}", "".join(charts))] if index else charts


def _sections(run: Digest, zero: int) -> Iterator[str]:
    for section in run.sections:
        title = f"{section.title}: {run.name}"
        figures = [figure_text(value) for value in section.figures.values()]
        yield table(title, list(section.figures), [figures], labels=0)
        if section.curves:
            curves = {
                name: [(at - zero, value) for at, value in steps]
                for name, steps in section.curves.items()
            }
            yield line_chart(title, curves, _TIME, Axis(""), wide=True)


def _outcomes(runs: list[Digest]) -> str:
    counts = [
        run.states | {f"skipped: {why}": count for why, count in run.skipped.items()}
        for run in runs
    ]
    names = dict.fromkeys(name for each in counts for name in each)
    rows = [[name, *(f"{each.get(name, 0):,}" for each in counts)] for name in names]
    return table("What became of the records", ["Outcome", *(run.name for run in runs)], rows)
