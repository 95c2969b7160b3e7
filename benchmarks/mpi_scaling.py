"""Speed-ups and CPU cost of MPI programs here and, if it is installed, under SimGrid's SMPI.

    python -m benchmarks.mpi_scaling {speedup,cpu} SOURCE.c... [--ranks N...] [--smpi FOLDER]

Each program prints "elapsed SECONDS". FOLDER holds SimGrid's platform.xml and hosts.txt. The two
sides take turns. The CPU seconds are the median of --runs, each of compiling and running once, in
all processes. Our sandbox is running already, as on a server, but it has never seen the program.

SMPI times real work, so its speed-ups depend on the machine. They are from the shortest of --runs,
and --faster says how much faster this machine's core is than the one that we model.
"""

import argparse
import re
import resource
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import Final, NamedTuple

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import SaveFile
from simcore.lab.setup import Setup, create_lab

# SMPI times real work, so for speed-ups it does each piece this often, at a fraction of the price.
_REPEAT: Final = 50
_serial_numbers: Final = count()


class Run(NamedTuple):
    elapsed: float
    cpu_seconds: float


Side = Callable[[Path, int], Run]


def cpu_seconds() -> float:
    """Of this process and its children, living or not."""
    lists = Path("/proc/self/task").glob("*/children")
    pids = [pid for each in lists for pid in each.read_text().split()]
    stats = (stat for pid in pids for stat in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    living = sum(int(stat.read_text().split()[0]) for stat in stats) / 1e9
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return living + sum(usage.ru_utime + usage.ru_stime for usage in usages)


def elapsed(output: str) -> float:
    if not (match := re.search(r"elapsed ([\d.]+)", output)):
        raise SystemExit(output)
    return float(match[1])


def here(source: Path, ranks: int) -> Run:
    lab, _ = create_lab(Setup(builtin_cluster("campus")))
    # The sandbox would keep the machine code of a program that it has run.
    unique = f"const int serial __attribute__((used, retain)) = {next(_serial_numbers)};\n"
    finish(lab, SaveFile("kernel.c", source.read_bytes() + unique.encode()))
    for header in source.parent.glob("*.h"):
        finish(lab, SaveFile(header.name, header.read_bytes()))
    type_lines(lab, "module load gcc openmpi")
    began = cpu_seconds()
    launch = f"srun -t 1 -N {-(-ranks // 32)} -n {ranks} --mem-per-cpu=500M ./kernel"
    output = printed(type_lines(lab, f"mpicc -O2 -o kernel kernel.c -lm && {launch}"))
    return Run(elapsed(output), cpu_seconds() - began)


def smpi(folder: Path, repeat: int, faster: float, source: Path, ranks: int) -> Run:
    with tempfile.TemporaryDirectory() as build:
        began, kernel = cpu_seconds(), f"{build}/kernel"
        repeating = [f"-DREPEAT={repeat}"] * (repeat > 1)
        subprocess.run(["smpicc", "-O2", *repeating, "-o", kernel, source, "-lm"], check=True)
        given = folder.resolve()
        options = ["-platform", f"{given}/platform.xml", "-hostfile", f"{given}/hosts.txt"]
        options += [
            f"--cfg=smpi/host-speed:{1000 * faster / repeat}Mf",
            "--log=root.thres:critical",
        ]
        command = ["smpirun", "-np", str(ranks), *options, kernel]
        output = subprocess.run(command, cwd=build, capture_output=True, text=True, check=True)
        return Run(elapsed(output.stdout), cpu_seconds() - began)


def measured(sides: Sequence[Side], source: Path, ranks: int, runs: int) -> list[Run]:
    turns = [[side(source, ranks) for side in sides] for _ in range(runs)]
    return [
        Run(min(run.elapsed for run in each), median(run.cpu_seconds for run in each))
        for each in zip(*turns, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["speedup", "cpu"])
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--ranks", nargs="+", type=int)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--smpi", type=Path)
    parser.add_argument("--faster", type=float, default=1.0)
    wishes = parser.parse_args()
    is_cpu = wishes.measure == "cpu"
    sides: list[Side] = [here]
    if wishes.smpi:
        sides.append(partial(smpi, wishes.smpi, 1 if is_cpu else _REPEAT, wishes.faster))
    here(wishes.sources[0], 2)  # starts the sandbox
    for source in wishes.sources:
        alone = [] if is_cpu else measured(sides, source, 1, wishes.runs)
        for ranks in wishes.ranks or ([64, 128] if is_cpu else [4, 16, 32, 64, 128]):
            runs = measured(sides, source, ranks, wishes.runs)
            if is_cpu:
                figures = [run.cpu_seconds for run in runs]
            else:
                figures = [one.elapsed / run.elapsed for one, run in zip(alone, runs, strict=True)]
            ratio = [f"ours/SMPI {figures[0] / other:.2f}" for other in figures[1:]]
            columns = (f"{figure:8.3f}" for figure in figures)
            print(f"{source.stem:12} {ranks:4}", *columns, *ratio, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
