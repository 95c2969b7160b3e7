"""Speed-ups and CPU cost of an MPI program here and, if it is installed, under SimGrid's SMPI.

    python -m benchmarks.mpi_scaling SOURCE.c [--args WORD...] [--ranks N...] [--smpi FOLDER]

The program prints "elapsed SECONDS". Each of --args is one run's argument. FOLDER holds SimGrid's
platform.xml and hosts.txt. The CPU seconds are those of compiling and running once.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import SaveFile
from simcore.lab.setup import Setup, create_lab


def cpu_seconds() -> float:
    """Of this process and its children, living or not."""
    tasks = Path("/proc/self/task").glob("*/children")
    pids = [pid for task in tasks for pid in task.read_text().split()]
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    living = sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")
    return sum(os.times()[:4]) + living


def elapsed(output: str) -> float:
    if not (match := re.search(r"elapsed ([\d.]+)", output)):
        raise SystemExit(output)
    return float(match[1])


def here(source: Path, argument: str, ranks: int) -> tuple[float, float]:
    lab, _ = create_lab(Setup(builtin_cluster("campus")))
    unique = f'const char *run __attribute__((used, retain)) = "{argument} {ranks}";\n'
    finish(lab, SaveFile("kernel.c", source.read_bytes() + unique.encode()))  # or it is cached
    type_lines(lab, "module load gcc openmpi")
    began = cpu_seconds()
    launch = f"srun -t 1 -N {-(-ranks // 32)} -n {ranks} --mem-per-cpu=500M ./kernel {argument}"
    output = printed(type_lines(lab, f"mpicc -O2 -o kernel kernel.c && {launch}"))
    return elapsed(output), cpu_seconds() - began


def smpi(source: Path, argument: str, ranks: int, folder: Path, repeat: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as build:
        began, kernel = cpu_seconds(), f"{build}/kernel"
        subprocess.run(["smpicc", "-O2", f"-DREPEAT={repeat}", "-o", kernel, source], check=True)
        options = ["-platform", "platform.xml", "-hostfile", "hosts.txt"]
        options += [f"--cfg=smpi/host-speed:{1000 / repeat}Mf", "--log=root.thres:critical"]
        command = ["smpirun", "-np", str(ranks), *options, kernel, *argument.split()]
        output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        return elapsed(output.stdout), cpu_seconds() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--args", nargs="+", default=[""])
    parser.add_argument("--ranks", nargs="+", type=int, default=[1, 4, 16, 64, 128])
    parser.add_argument("--smpi", type=Path)
    parser.add_argument("--repeat", type=int, default=1, help="50 for SMPI's times, 1 for its CPU")
    wishes = parser.parse_args()
    here(wishes.source, wishes.args[0], 2)  # starts the sandbox
    for argument in wishes.args:
        first: list[float] = []
        for ranks in wishes.ranks:
            runs = [here(wishes.source, argument, ranks)]
            if wishes.smpi:
                runs.append(smpi(wishes.source, argument, ranks, wishes.smpi, wishes.repeat))
            first = first or [time for time, _cpu in runs]
            columns = (
                f"{time * 1e6:9.1f} us  x{base / time:6.2f}  cpu {cpu:5.2f}"
                for base, (time, cpu) in zip(first, runs, strict=True)
            )
            print(f"{argument or wishes.source.stem:10} {ranks:4}", *columns, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
