"""A replay's summary, for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Final

from simcore.reports.figures import Group
from simcore.reports.results import Result

_GROUPS_SHOWN: Final = 10


def summary_text(result: Result) -> str:
    summary = result.summary
    figures = {
        "policy": result.policy,
        "jobs": f"{len(result.schedule.jobs):,}",
        "states": ", ".join(f"{count:,} {state}" for state, count in result.states.most_common()),
        "mean wait": f"{summary.mean_wait:.3f} s",
        "median wait": f"{summary.median_wait} s",
        "95% wait at most": f"{summary.p95_wait} s",
        "longest wait": f"{summary.max_wait} s",
        "mean bounded slowdown": f"{summary.mean_bounded_slowdown:.4f}",
        "utilisation": f"{summary.utilisation:.1%}",
        "makespan": f"{summary.makespan} s",
    }
    if (recorded := summary.recorded_mean_wait) is not None:
        figures["recorded mean wait"] = f"{recorded:.3f} s"
        figures["error in mean wait"] = error_text(summary.mean_wait, recorded) or "undefined"
    if result.recorded_makespan:
        figures["recorded makespan"] = f"{result.recorded_makespan} s"
    if summary.critical_path:
        figures["critical path"] = f"{summary.critical_path} s"
        figures["makespan / critical path"] = f"{summary.makespan / summary.critical_path:.3f}"
    figures |= {f"skipped ({why})": f"{count:,}" for why, count in result.skipped.most_common()}
    caveats = "".join(_printable(f"note: {text}") + "\n" for text in result.caveats)
    blocks = [caveats + _listed(figures)]
    for section in result.sections:
        shown = {name: figure_text(value) for name, value in section.figures.items()}
        blocks.append(f"{section.title}\n{_listed(shown)}")
    blocks += [_grouped(title, groups) for title, groups in summary.splits().items()]
    return "\n".join(blocks)


def error_text(simulated: float, recorded: float) -> str:
    """Empty if nothing waited on the real machine and something did here."""
    return f"{simulated / recorded - 1:+.1%}" if recorded else "" if simulated else "+0.0%"


def skipped_text(skipped: Mapping[str, int]) -> str:
    """The commonest cause first."""
    causes = sorted(skipped.items(), key=lambda cause: -cause[1])
    return ", ".join(f"{count:,} {why}" for why, count in causes)


def figure_text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"


def aligned(rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """A table whose first `labels` columns are text and whose others are numbers."""
    rows = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join(
        "  ".join(
            cell.ljust(width) if index < labels else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        + "\n"
        for row in rows
    )


def _listed(figures: dict[str, str]) -> str:
    return "".join(_printable(f"{name}: {value}") + "\n" for name, value in figures.items())


def _grouped(title: str, groups: Sequence[Group]) -> str:
    shown = groups if title == "nodes" else groups[:_GROUPS_SHOWN]
    rows = [(title, "jobs", "wait (s)", "slowdown", "recorded wait (s)")]
    rows += [
        (
            each.name,
            f"{each.jobs:,}",
            f"{each.mean_wait:,.1f}",
            f"{each.mean_bounded_slowdown:.2f}",
            "" if each.recorded_mean_wait is None else f"{each.recorded_mean_wait:,.1f}",
        )
        for each in shown
    ]
    recorded = any(row[-1] for row in rows[1:])
    more = len(groups) - len(shown)
    text = aligned(rows if recorded else [row[:-1] for row in rows])
    return text + (f"and {more:,} more with fewer jobs\n" if more else "")


def _printable(text: str) -> str:
    """A name from a file must not send escape sequences to the terminal."""
    return text if text.isprintable() else ascii(text)[1:-1]
