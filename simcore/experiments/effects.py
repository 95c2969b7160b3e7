"""Charts a sweep's results against each thing that it varied."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev
from typing import Final

from simcore.reports.charts import MOST_SERIES, Axis, line_chart
from simcore.reports.figures import Summary
from simcore.reports.page import heading, note

Labels = Mapping[str, str]

_RESULTS: Final = {
    "Mean wait": ("mean_wait", Axis("", "time")),
    "95th percentile of waits": ("p95_wait", Axis("", "time")),
    "Bounded slowdown": ("mean_bounded_slowdown", Axis("")),
    "Utilisation": ("utilisation", Axis("", "share")),
}
_NOISE: Final = "Whiskers reach one standard deviation over the seeds."
_NO_NOISE: Final = (
    "Nothing here differs by seed, so the noise is not known and a small difference may be chance. "
    "To measure it, give the sweep several seeds and, for a recorded trace, a jitter."
)


def describe(labels: Labels, names: Sequence[str]) -> str:
    bare = ("trace", "cluster", "policy")
    return ", ".join(labels[name] if name in bare else f"{name} {labels[name]}" for name in names)


def effect_charts(runs: Sequence[tuple[Labels, Summary]]) -> Iterator[str]:
    """Each line holds everything else fixed. Traces and policies are lines, and never an axis."""
    values = {name: list(dict.fromkeys(each[name] for each, _ in runs)) for name in runs[0][0]}
    varied = [name for name in values if len(values[name]) > 1 and name != "seed"]
    recorded = None if "trace" in varied else runs[0][1].recorded_mean_wait
    for name in (name for name in varied if name not in ("trace", "policy")):
        others = [other for other in varied if other != name] or ["policy"]
        lines: dict[str, dict[str, list[Summary]]] = {}
        for labels, summary in runs:
            line = lines.setdefault(describe(labels, others), {})
            line.setdefault(labels[name], []).append(summary)
        yield heading(f"The effect of {name}")
        yield from _charts(name, values[name], dict(list(lines.items())[:MOST_SERIES]), recorded)
        if len(lines) > MOST_SERIES:
            yield note(f"The charts show the first {MOST_SERIES} of {len(lines):,} lines.")


def _charts(
    name: str, steps: list[str], lines: dict[str, dict[str, list[Summary]]], recorded: float | None
) -> Iterator[str]:
    noisy = False
    for title, (figure, axis) in _RESULTS.items():
        samples = {
            line: {
                place: [getattr(summary, figure) for summary in by_step[step]]
                for place, step in enumerate(steps, 1)
                if step in by_step
            }
            for line, by_step in lines.items()
        }
        means = {line: [(at, fmean(each[at])) for at in each] for line, each in samples.items()}
        noise = {
            line: [stdev(seeds) if seeds[1:] else 0.0 for seeds in each.values()]
            for line, each in samples.items()
        }
        noisy |= any(map(any, noise.values()))
        if figure == "mean_wait" and recorded is not None:
            means["recorded"] = [(place, recorded) for place in range(1, len(steps) + 1)]
        yield line_chart(title, means, Axis(name), axis, noise=noise, steps=steps)
    yield note(_NOISE if noisy else _NO_NOISE)
