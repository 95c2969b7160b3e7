"""CPU time of the everyday commands inside simcore, on a small and on a large input.

Run `python -m benchmarks.commands`. Each figure is a median. Work that the
sandbox's children do is not in this process's CPU time, so wall time is given too.
"""

from benchmarks.timing import Timing, timed
from simcore.blobs import Blobs
from simcore.shell.catalog import declared_in
from simcore.shell.fs import Files, standard_tree
from simcore.shell.kernel import Kernel

LINES = (
    "ls -l", "cat data", "head data", "tail data", "wc data", "grep 7 data", "sort -k2n data",
    "uniq -c data", "cut -f2 data", "tr a-z A-Z", "cp data copy", "find . -name *.out",
    "diff data other", "tar -czf /tmp/a.tgz data", "date", "sed s/job/task/ data",
    "awk {s+=$2}END{print(s)} data",
)  # fmt: skip


def measure(line: str, rows: int, files: int, runs: int) -> Timing:
    blobs = Blobs()
    fs = standard_tree(blobs, "student", 0)
    kernel, home = (
        Kernel(fs, blobs, declared_in("simcore.shell")),
        Files(fs, "student", "login1", "/home/student"),
    )
    data = "".join(f"job{row}\t{row * 7919 % 1000}\tCOMPLETED\n" for row in range(rows)).encode()
    home.write("data", data)
    home.write("other", data.replace(b"job15\t", b"changed\t"))
    for number in range(files):
        home.write(f"slurm-{number}.out", b"done\n")
    argv = line.split()

    def run() -> None:
        stdin = kernel.open(home, "data", "r")
        kernel.spawn(
            argv, user="student", host="login1", cwd=home.cwd, env={}, streams=(stdin, 0, 0)
        )
        kernel.release(stdin)
        kernel.run(1 << 40)
        (ended,) = kernel.take_exits()
        assert ended.status == line.startswith("diff"), line

    # An interrupt gives the next command a fresh allowance.
    return timed(run, runs=runs, prepare=kernel.interrupt)


if __name__ == "__main__":
    print(f"{'ms, CPU (wall)':32}{'20 lines, 10 files':>20}{'50,000 lines, 5,000 files':>28}")
    for line in LINES:
        cells = measure(line, 20, 10, 101), measure(line, 50_000, 5000, 5)
        small, large = (f"{cpu * 1000:.2f} ({wall * 1000:.2f})" for cpu, wall, _ in cells)
        print(f"{line:32}{small:>20}{large:>28}")
