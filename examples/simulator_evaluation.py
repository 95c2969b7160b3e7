"""The experiments of "SLURM Simulator improvements and evaluation" (D'Amico and others, 2018).

python -m examples.simulator_evaluation [REPORT.HTML]
"""

import csv
import sys
import time
from pathlib import Path
from statistics import fmean

import simcore
from benchmarks import consistency
from simcore.reports.charts import Axis, bar_chart, line_chart
from simcore.reports.page import heading, note, page
from simcore.workloads.cirne import PATTERNS, Cirne, daily_rates

POLICIES = ("fcfs", "easy", "conservative", "slurm")
WAIT = Axis("mean wait", "time")
RECORDED = Path(__file__).resolve().parents[1] / "tests/engine/recorded"
WITH_DEFAULT_SETTINGS = (404, 505)


def mean_wait(table: str) -> float:
    rows = csv.DictReader(table.splitlines())
    return fmean(float(row["start"]) - float(row["submit"]) for row in rows)


def repeatability() -> list[str]:
    tables = {pattern.upper(): consistency.tables(pattern) for pattern in PATTERNS}
    waits = {
        name: [(run, mean_wait(table.decode())) for run, table in enumerate(found, 1)]
        for name, found in tables.items()
    }
    rates = {
        pattern.upper(): [
            (minute * 60, rate / fmean(daily_rates(pattern)))
            for minute, rate in list(enumerate(daily_rates(pattern)))[::10]
        ]
        for pattern in PATTERNS
    }
    same = sum(found.count(found[0]) for found in tables.values())
    return [
        heading("Consistency"),
        note(
            f"Four logs of {consistency.JOBS:,} jobs on {consistency.NODES:,} nodes: {same} of "
            f"{len(tables) * consistency.RUNS} runs give the same bytes as their log's first."
        ),
        line_chart("Arrival patterns", rates, Axis("time of day", "time"), Axis("rate / its mean")),
        line_chart("Ten runs of each log", waits, Axis("run"), WAIT),
    ]


def accuracy() -> list[str]:
    bars = {}
    for number in WITH_DEFAULT_SETTINGS:
        waits = bars[f"workload {number}"] = {}
        for policy in POLICIES:
            result = simcore.replay(RECORDED / f"workload-{number}.swf", nodes=10, policy=policy)
            waits[policy] = result.summary.mean_wait
        waits["recorded"] = mean_wait((RECORDED / f"real-{number}.csv").read_text())
    return [heading("Accuracy"), bar_chart("The policies beside real Slurm", bars, "", WAIT)]


def performance() -> list[str]:
    sizes = {"Intrepid": (68_936, 40_960), "Curie": (198_509, 5040)}
    bars: dict[str, dict[str, float]] = {}
    for name, (jobs, nodes) in sizes.items():
        workload = Cirne(jobs=jobs, nodes=nodes, widest=nodes // 2).workload(1)
        seconds = bars[f"{name}: {jobs:,} jobs, {nodes:,} nodes"] = {}
        for policy in ("easy", "slurm"):
            began = time.process_time()
            simcore.replay(workload, nodes=nodes, policy=policy)
            seconds[policy] = time.process_time() - began
    title = "Cirne workloads of the sizes of the paper's two traces"
    return [heading("Performance"), bar_chart(title, bars, "", Axis("CPU time", "time"))]


if __name__ == "__main__":
    out = Path(sys.argv[1] if sys.argv[1:] else "simulator-evaluation.html")
    blocks = [*repeatability(), *accuracy(), *performance()]
    lead = "After D'Amico, Jokanovic and Corbalan, Slurm User Group meeting, 2018"
    out.write_text(page("Evaluating the simulator", lead, blocks), "utf-8")
    print(f"Wrote {out}")
