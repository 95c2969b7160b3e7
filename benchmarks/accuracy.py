"""The error in mean wait on each recording of real Slurm with shared nodes and preemption.

python -m benchmarks.accuracy
"""

import re
from pathlib import Path
from statistics import mean

import simcore

RECORDED = Path(__file__).resolve().parents[1] / "tests/engine/recorded"


def main():
    for title, pattern in (("Used for tuning", "*.sacct"), ("Never tuned on", "unseen/*.gz")):
        print(title)
        errors = []
        for dump in sorted(RECORDED.glob(pattern)):
            summary = simcore.replay(
                dump, cluster=RECORDED / re.split("[-.]", dump.name)[0]
            ).summary
            real = summary.recorded_mean_wait
            errors.append(summary.mean_wait / real - 1)
            print(f"  {dump.name:<22}{summary.jobs:5} jobs{real:8.1f} s{errors[-1]:+8.1%}")
        print(f"  mean error: {mean(errors):+.1%}")


if __name__ == "__main__":
    main()
