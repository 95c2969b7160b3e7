"""The benchmark of "An Exascale Slurm Testing and Evaluation Environment" (Hunhold, Wesner, 2024).

    python -m examples.exascale_dag [REPORT.HTML]

They run a day's workflow on 10,000 emulated nodes with its jobs shortened up to 200 times, and ask
how far the makespan, scaled back, is off. Slurm's own delays do not shrink with the jobs.
"""

import sys
import time
from pathlib import Path
from statistics import fmean

import simcore
from simcore.reports.charts import Axis, line_chart
from simcore.reports.digests import digest
from simcore.reports.report import report
from simcore.workloads.dag import Dag

NODES, CORES = 10_000, 64
SPEED_UPS = (1, *range(10, 201, 10))
REPETITIONS = 20
DAY, RANKS = 86_400, 10


def makespan(speed_up: int, seed: int) -> int:
    dag = Dag(ranks=RANKS, jobs_per_rank="5-15", run_time=DAY / RANKS / speed_up)
    return simcore.replay(dag.workload(seed), nodes=NODES, cores=CORES).summary.makespan * speed_up


def main(out: Path) -> None:
    means = {each: fmean(makespan(each, seed) for seed in range(REPETITIONS)) for each in SPEED_UPS}
    deviations = [(each, abs(mean / means[1] - 1)) for each, mean in means.items()]
    costs = []
    for jobs in (1000, 3000, 10_000, 30_000, 100_000):
        workload = Dag(jobs=jobs, nodes=NODES).workload(1)
        began = time.process_time()
        result = simcore.replay(workload, nodes=NODES, cores=CORES)
        costs.append((jobs, time.process_time() - began))
    charts = [
        line_chart(
            "Shortening a day's workflow",
            {f"mean of {REPETITIONS} workflows": deviations},
            Axis("speed-up"),
            Axis("makespan off by", "share"),
        ),
        line_chart("The cost of a replay", {"slurm": costs}, Axis("jobs"), Axis("CPU", "time")),
    ]
    out.write_text(report("Workflows at exascale", [digest(result, "dag")], charts), "utf-8")
    print(f"Wrote {out}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "exascale-dag.html"))
