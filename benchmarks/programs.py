"""What students' own programs cost the server: python -m benchmarks.programs

Each figure is the median CPU time of this process and of the sandbox's children together.
"""

import os
from pathlib import Path
from statistics import median
from time import process_time

from benchmarks.classroom.usage import family
from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.calls import run_call
from simcore.lab.inputs import Line, Resume, SkipUntilDone
from simcore.lab.setup import Setup, create_lab
from simcore.sandbox.preparation import prepare

SOURCE = b"""#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    double sum = 0;
    long terms = atol(argv[1]);
    for (long i = 1; i <= terms; i++) sum += 1.0 / i;
    for (int line = atoi(argv[2]); line--;) printf("%d: %f\\n", VERSION, sum);
}
"""
# {run} makes each build differ from the last, so that its translation is never at hand.
LINES = {
    "compile and run a C program": "gcc -O2 -DVERSION={run} sum.c -o sum && ./sum 1000 1",
    "run it again": "./sum 1000 1",
    "run it for 10^9 terms": "./sum 1000000000 1",
    "write 200,000 lines to a file": "./sum 1 200000 > lines",
    "run 32 copies with srun": "srun -n32 ./sum 1000 1",
    "start python3": "python3 -c 'print({run})'",
    "start python3 with numpy": "python3 -c 'import numpy; print({run})'",
}
RUNS = 5


def children_seconds():
    """From the scheduler's own count, which is far finer than /proc/PID/stat."""
    pids = [pid for pid in family(os.getpid()) if pid != os.getpid()]
    files = [file for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def measure(lab, line):
    """The seconds in all, those of them in the lab's worker, and the number of calls."""
    began, in_worker, calls = process_time() + children_seconds(), 0.0, 0
    for given in Line(line), SkipUntilDone():
        while given:
            before = process_time()
            lab.apply(given)
            given, call = Resume() if lab.busy else None, lab.call() if lab.waits else None
            in_worker += process_time() - before
            if call:
                given, calls = run_call(call, lab.blobs.get), calls + 1
    return process_time() + children_seconds() - began, in_worker, calls


def main():
    assert prepare()
    lab, _ = create_lab(Setup(builtin_cluster("campus"), files={"sum.c": SOURCE}))
    print(f"{'':32}{'in all':>10}{'lab worker':>12}{'calls':>7}")
    for name, line in LINES.items():
        runs = [measure(lab, line.format(run=run)) for run in range(RUNS + 1)][1:]
        assert lab.world.programs.runs()[-1].result == "finished"
        total, in_worker, calls = map(median, zip(*runs, strict=True))
        print(f"{name:32}{total * 1000:7.0f} ms{in_worker * 1000:9.1f} ms{calls:7}", flush=True)


if __name__ == "__main__":
    main()
