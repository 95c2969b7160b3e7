"""The CPU time of one `python3` in the sandbox: python -m benchmarks.python_start"""

from statistics import median

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import type_lines
from simcore.lab.setup import Setup, create_lab
from simcore.sandbox import Sandbox

PROGRAMS = ("pass", "import numpy", "import pandas, matplotlib.pyplot")
RUNS = 20


def main() -> None:
    lab, spent, take_turn = create_lab(Setup(builtin_cluster("campus")))[0], [], Sandbox.take_turn

    def measured(*args, **options):
        spent.append((progress := take_turn(*args, **options)).cpu_seconds)
        return progress

    Sandbox.take_turn = measured
    for program in PROGRAMS:
        runs = []
        for _ in range(RUNS):
            spent.clear()
            type_lines(lab, f"python3 -c '{program}'")
            runs.append(sum(spent))
        print(f"{program:35} {1000 * median(runs):5.1f} ms")


if __name__ == "__main__":
    main()
