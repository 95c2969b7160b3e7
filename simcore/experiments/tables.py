"""What came out of a sweep, as one table and one report."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Final

from msgspec.structs import replace

from simcore.experiments.effects import describe, effect_charts
from simcore.experiments.runs import RunResult
from simcore.reports.charts import duration, number
from simcore.reports.digests import Digest
from simcore.reports.page import Measure, note, table
from simcore.reports.report import report
from simcore.reports.results import csv_cell
from simcore.reports.text import aligned

Labels = Mapping[str, str]
Rows = Sequence[tuple[Labels, RunResult]]

_FIGURES: Final = (
    "jobs",
    "mean_wait",
    "median_wait",
    "p95_wait",
    "max_wait",
    "mean_bounded_slowdown",
    "utilisation",
    "makespan",
    "critical_path",
)
_PRINTED: Final = (
    "jobs",
    "skipped",
    "mean_wait",
    "mean_bounded_slowdown",
    "utilisation",
    "makespan",
)
_WORKLOAD: Final = ("trace", "cluster", "seed")


def _figures(outcome: RunResult) -> dict[str, float | str | None]:
    if not (digest := outcome.digest):
        return {}
    figures = {name: getattr(digest.simulated.summary, name) for name in _FIGURES}
    figures["skipped"] = sum(digest.skipped.values())
    figures["recorded_mean_wait"] = digest.recorded and digest.recorded.summary.mean_wait
    for section in digest.sections:
        figures |= section.figures
    return figures


def _written(value: float | str | None) -> str:
    if isinstance(value, str):
        return csv_cell(value)
    return "" if value is None else str(round(value, 4))


def table_csv(rows: Rows) -> str:
    records = [
        {**labels, **_figures(outcome), "error": outcome.error or None} for labels, outcome in rows
    ]
    names = dict.fromkeys(name for record in records for name in record if name != "error")
    head = [*names, "error"]
    lines = [map(csv_cell, head), *(map(_written, map(record.get, head)) for record in records)]
    return "".join(",".join(line) + "\n" for line in lines)


def table_text(rows: Rows) -> str:
    names = _varied(rows)
    lines = [
        [*(labels[name] for name in names), *map(_written, map(_figures(outcome).get, _PRINTED))]
        for labels, outcome in rows
    ]
    return aligned([[*names, *_PRINTED], *lines], len(names))


def _varied(rows: Rows) -> list[str]:
    """The labels that tell runs apart."""
    shown = {"trace", "policy", *_differing(rows)}
    return [name for name in rows[0][0] if name in shown]


def _differing(rows: Rows) -> list[str]:
    return [name for name in rows[0][0] if len({labels[name] for labels, _ in rows}) > 1]


def named_digests(rows: Rows) -> list[Digest]:
    names = _varied(rows)
    return [
        replace(
            outcome.digest,
            workload=describe(labels, [name for name in names if name in _WORKLOAD]),
            name=describe(labels, [name for name in names if name not in _WORKLOAD]),
        )
        for labels, outcome in rows
        if outcome.digest
    ]


def sweep_report(title: str, rows: Rows) -> str:
    """At least one of the runs must have succeeded."""
    names = _varied(rows)
    opening = [
        note(f"Failed: {describe(labels, names)}: {outcome.error}")
        for labels, outcome in rows
        if outcome.error
    ]
    if "seed" in names:
        differing = [name for name in _differing(rows) if name != "seed"]
        opening.append(_over_seeds(rows, differing or ["policy"]))
    done = [(labels, each.digest.simulated.summary) for labels, each in rows if each.digest]
    opening += effect_charts(done)
    return report(title, named_digests(rows), opening)


def _over_seeds(rows: Rows, names: list[str]) -> str:
    groups: dict[tuple[str, ...], list[Digest]] = {}
    for labels, outcome in rows:
        if outcome.digest:
            groups.setdefault(tuple(labels[name] for name in names), []).append(outcome.digest)
    columns = {
        "Mean wait": ("mean_wait", duration),
        "Bounded slowdown": ("mean_bounded_slowdown", number),
        "Utilisation": ("utilisation", "{:.1%}".format),
        "Makespan": ("makespan", duration),
    }
    lines: list[list[str | Measure]] = []
    for group, digests in groups.items():
        lines.append([*group, str(len(digests))])
        for figure, write in columns.values():
            values = [getattr(each.simulated.summary, figure) for each in digests]
            spread = f" ± {write(stdev(values))}" if len(values) > 1 else ""
            lines[-1].append(Measure(write(fmean(values)) + spread, fmean(values)))
    title = "Mean and standard deviation over the seeds"
    return table(title, [*names, "Seeds", *columns], lines, len(names))
