"""The part of a report that sets waits beside the recorded ones, in all and by kind of job."""

from collections.abc import Iterator, Mapping, Sequence

from simcore.reports.charts import Axis, bar_chart, duration, number
from simcore.reports.digests import Digest
from simcore.reports.figures import Group, Summary
from simcore.reports.page import Measure, folded, note, table
from simcore.reports.text import error_text

_ByRun = dict[str, dict[str, Group]]  # by the group's name, then the run's
_MOST_ROWS_OPEN = 8
_WHAT_IF = (
    "Only a run with the real machine's nodes, settings and policy shows the error of the replay. "
    "For any other, that column also holds the effect of the change."
)


def match_table(runs: Sequence[Digest]) -> list[str]:
    """Nothing, if no trace says what really happened. A sweep's would bury its charts."""
    several, rows = len({run.workload for run in runs}) > 1, []
    for run in runs:
        summary, name = run.simulated.summary, f"{run.workload}, " * several + run.name
        for figure, here, there in (
            ("Mean wait", summary.mean_wait, summary.recorded_mean_wait),
            ("Makespan", summary.makespan, run.recorded_makespan),
        ):
            if there is not None:
                rows.append(
                    [name, figure, duration(here), duration(there), error_text(here, there)]
                )
    head = ["Run", "Figure", "Replayed", "Recorded", "Error"]
    blocks = [table("How well the replay matches the past", head, rows, 2)] if rows else []
    blocks += [note(_WHAT_IF)] * (len(rows) > 1 and len(runs) > 1)
    if len(rows) > _MOST_ROWS_OPEN:
        return [
            folded(f"How each of the {len(runs):,} runs compares with the past", "".join(blocks))
        ]
    return blocks


def split_blocks(summaries: Mapping[str, Summary]) -> Iterator[str]:
    """`summaries` is by run. Long tables are folded."""
    splits: dict[str, _ByRun] = {}
    for run, summary in summaries.items():
        for title, groups in summary.splits().items():
            for group in groups:
                splits.setdefault(title, {}).setdefault(group.name, {})[run] = group
    runs, sizes = list(summaries), splits.pop("nodes", {})
    sizes = dict(sorted(sizes.items(), key=lambda item: int(item[0].partition("-")[0])))
    for title, groups_by_run in splits.items():
        block = _table(title, groups_by_run, runs)
        long = title == "user" or len(groups_by_run) > 12
        yield folded(f"By {title}, for those with the most jobs", block) if long else block
    yield folded("By size", _table("nodes", sizes, runs))
    # A large machine's bands leave no room to name both their ends.
    bars = {
        size.rpartition("-")[2]: {run: group.mean_wait for run, group in by_run.items()}
        for size, by_run in sizes.items()
    }
    if len(bars) > 1:
        yield bar_chart("Mean wait by size", bars, "nodes, up to", Axis("", "time"))


def _table(title: str, groups: _ByRun, runs: list[str]) -> str:
    rows: list[list[str | Measure]] = []
    for name, by_run in groups.items():
        rows.append([name, f"{max(group.jobs for group in by_run.values()):,}"])
        for group in map(by_run.get, runs):
            if group:
                text = f"{duration(group.mean_wait)} ({number(group.mean_bounded_slowdown)})"
            rows[-1].append(Measure(text, group.mean_wait) if group else "")
    head = [title[0].upper() + title[1:], "Jobs", *runs]
    return table(f"Mean wait (and bounded slowdown) by {title}", head, rows)
