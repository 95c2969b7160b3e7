"""Times `batchlab replay` beside other simulators, as whole processes, and at growing sizes.

It uses what it finds of these, and leaves out the rest:
  TRACES  a folder with the archive's traces and refsched.py (default: ../shared/traces)
  OCS     the ocs executable
  PYSS    pyss's run_simulator.py, and PYPY the PyPy 2 that runs it
  WEEK    tutorials/medium_cluster in a clone of ubccr-slurm-simulator/slurm_sim_tools (default: in
          ../slurm_sim_tools), or any site's folder with a sacct dump as jobs.txt
"""

import argparse
import gzip
import os
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import real_week, shared_nodes
from benchmarks.processes import BATCHLAB, Cost, best_of, measure

BESIDE = Path(__file__).resolve().parents[2]
TRACES = Path(os.environ.get("TRACES") or BESIDE / "shared/traces")
WEEK = Path(os.environ.get("WEEK") or BESIDE / "slurm_sim_tools/tutorials/medium_cluster")
MACHINES = {"NASA": 128, "KTH": 100, "SDSC": 128, "CTC": 338, "Curie": 93_312}
POLICIES = ("fcfs", "easy", "conservative", "slurm")
STRAINS = {
    "90% load": (0.9, None),
    "failures": (0.7, "{kind: random_failures, mtbf: 365d, repair_minutes: 240}"),
    "a cloud": (0.7, "{kind: cloud, add_nodes: 100, boot_time: 5min}"),
}
PYSS_SETTINGS = """scheduler = {"name": "easy_backfill_scheduler"}
num_processors = None
stats = False
"""


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder, self.repeats = folder, repeats
        self.missed = 0
        self.not_run: list[str] = []

    def ours(self, trace: Path, nodes: int, policy: str, *more: object) -> tuple[object, ...]:
        options = ("--nodes", nodes, "--policy", policy, "--out", self.folder / f"{policy}.csv")
        return (*BATCHLAB, "replay", trace, *options, *more)

    def rivals(self, trace: Path, name: str, policy: str) -> dict[str, tuple[object, ...]]:
        found: dict[str, tuple[object, ...]] = {}
        if (plain := TRACES / "refsched.py").exists():
            options = ("--nodes", MACHINES[name], "--policy", policy)
            out = self.folder / "refsched.csv"
            found["refsched.py"] = (sys.executable, plain, trace, *options, "--out", out)
        if policy == "easy":
            if ocs := os.environ.get("OCS"):
                found["ocs"] = (ocs, "fixed", trace, "--output", self.folder / "ocs.swf")
            if (pyss := os.environ.get("PYSS")) and (pypy := os.environ.get("PYPY")):
                (settings := self.folder / "easy.py").write_text(PYSS_SETTINGS)
                found["pyss on PyPy"] = (pypy, "-O", pyss, trace, settings, self.folder / "pyss")
        return found

    def time(self, title: str, commands: dict[str, tuple[object, ...]]) -> dict[str, Cost]:
        print(f"\n{title}")
        costs = best_of(self.repeats, commands)
        for name, cost in costs.items():
            print(f"  {name:<34}{cost.seconds:8.2f} s{cost.megabytes:7.0f} MB", flush=True)
        return costs

    def goal(self, what: str, value: float, least: float = 0, most: float = 1e9) -> None:
        met = least <= value <= most
        self.missed += not met
        bound = f"at least {least:g}" if least else f"at most {most:g}"
        print(f"  {'met   ' if met else 'MISSED'} {what}: {value:.2f} ({bound})", flush=True)

    def check_schedule(self, policy: str) -> None:
        if starts(self.folder / f"{policy}.csv") != starts(self.folder / "refsched.csv"):
            sys.exit("the schedule is not that of refsched.py")

    def trace(self, name: str) -> None:
        source = next(TRACES.glob(f"*{name}*.swf.gz"), None)
        if source is None:
            self.not_run.append(f"{name}, which is not in {TRACES}")
            return
        nodes, trace = MACHINES[name], self.folder / f"{name}.swf"
        clean(source, nodes, trace)
        ours = {policy: self.ours(trace, nodes, policy) for policy in ("easy", "slurm")}
        costs = self.time(f"{name}, {nodes:,} nodes", ours | self.rivals(trace, name, "easy"))
        easy, slurm = costs.pop("easy"), costs.pop("slurm")
        if plain := costs.pop("refsched.py", None):
            self.check_schedule("easy")
            if name in ("CTC", "Curie"):
                self.goal("refsched.py / easy", plain.seconds / easy.seconds, least=1)
        if costs:
            self.goal("fastest peer / easy", min(costs.values()).seconds / easy.seconds, least=2)
        if name == "Curie":
            self.goal("slurm / easy", slurm.seconds / easy.seconds, most=10)
            self.goal("MB", max(easy.megabytes, slurm.megabytes), most=500)
        if name == "CTC":
            commands = {"conservative": self.ours(trace, nodes, "conservative")}
            commands |= self.rivals(trace, name, "conservative")
            costs = self.time(f"{name}, conservative", commands)
            if plain := costs.get("refsched.py"):
                self.check_schedule("conservative")
                ratio = plain.seconds / costs["conservative"].seconds
                self.goal("refsched.py / conservative", ratio, least=4)

    def generated(self, model: str, jobs: int, nodes: int, *more: object) -> Path:
        out = self.folder / f"{model}-{jobs}-{nodes}"
        measure(*BATCHLAB, "generate", model, "--jobs", jobs, "--nodes", nodes, "--out", out, *more)
        return out

    def intrepid(self) -> None:
        trace = self.generated("cirne", 68_936, 40_960, "--pattern", "anl", "--widest", 32_768)
        commands = {policy: self.ours(trace, 40_960, policy) for policy in POLICIES}
        self.time("Cirne at Intrepid's size: 68,936 jobs, 40,960 nodes", commands)

    def growth(self) -> None:
        sizes = ((20_000, 1000), (200_000, 1000), (20_000, 10_000))
        traces = {size: self.generated("cirne", *size) for size in sizes}
        for policy in ("easy", "slurm"):
            commands = {
                f"{jobs:,} jobs, {nodes:,} nodes": self.ours(trace, nodes, policy)
                for (jobs, nodes), trace in traces.items()
            }
            base, longer, wider = self.time(f"Cirne at 70% load, {policy}", commands).values()
            self.goal("ten times the jobs", longer.seconds / base.seconds, most=13)
            self.goal("ten times the nodes", wider.seconds / base.seconds, most=2)

    def strain(self) -> None:
        for title, (load, event) in STRAINS.items():
            (scenario := self.folder / "scenario.yaml").write_text(f"events: [{{do: {event}}}]")
            more = ("--scenario", scenario) if event else ()
            sizes = (10_000, 100_000)
            traces = {n: self.generated("cirne", n, 1000, "--load", load) for n in sizes}
            for policy in POLICIES:
                commands = {f"{n:,} jobs": self.ours(traces[n], 1000, policy, *more) for n in sizes}
                small, large = self.time(f"1,000 nodes with {title}, {policy}", commands).values()
                self.goal("ten times the jobs", large.seconds / small.seconds, most=13)

    def on_site(self, title: str, trace: Path, site: Path, most: float) -> None:
        options = ("--site", site, "--out", self.folder / "slurm.csv")
        costs = self.time(title, {"slurm": (*BATCHLAB, "replay", trace, *options)})
        self.goal("seconds", costs["slurm"].seconds, most=most)

    def shared(self) -> None:
        (site := self.folder / "shared").mkdir()
        (site / "slurm.conf").write_text(shared_nodes.CONF)
        (trace := self.folder / "shared.txt").write_text(shared_nodes.dump(20_000, 0.8))
        self.on_site("20,000 mixed jobs on 200 shared nodes at 80% load", trace, site, 15)

    def week(self) -> None:
        if not (site := WEEK).exists():
            self.not_run.append(f"the real site's week, which is not in {WEEK}")
            return
        if not (site / "jobs.txt").exists():
            real_week.write_site(WEEK, site := self.folder / "week")
        self.on_site("A real site's week", site / "jobs.txt", site, 10)

    def dag(self) -> None:
        commands = {
            f"{jobs:,} jobs": self.ours(
                self.generated("dag", jobs, 10_000), 10_000, "slurm", "--cores", 64
            )
            for jobs in (10_000, 100_000)
        }
        small, large = self.time("A DAG on 10,000 nodes of 64 cores, slurm", commands).values()
        self.goal("seconds", large.seconds, most=20)
        self.goal("MB", large.megabytes, most=500)
        self.goal("ten times the jobs", large.seconds / small.seconds, most=13)


def clean(source: Path, nodes: int, target: Path) -> None:
    """Apply the skip and clamp rules, so that every simulator gets the same jobs."""
    with gzip.open(source, "rt", encoding="latin-1") as lines, target.open("w") as out:
        out.write(f"; MaxNodes: {nodes}\n; MaxProcs: {nodes}\n")
        for fields in map(str.split, lines):
            if not fields or fields[0].startswith(";"):
                continue
            submit, run, given, asked, limit = (int(fields[n]) for n in (1, 3, 4, 7, 8))
            size, limit = asked if asked > 0 else given, limit if limit > 0 else run
            if submit >= 0 and run > 0 and 1 <= size <= nodes:
                print(*fields[:3], min(run, limit), size, -1, 1, size, limit, 1, end=" ", file=out)
                print(*fields[10:], file=out)


def starts(table: Path) -> bytes:
    found = sha256()
    with table.open("rb") as rows:
        for row in rows:
            found.update(b",".join(row.split(b",")[:3:2]) + b"\n")
    return found.digest()


def main() -> None:
    parts = [*MACHINES, "intrepid", "growth", "strain", "shared", "week", "dag"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=3, help="the least time counts")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.repeats)
        for part in options.only:
            bench.trace(part) if part in MACHINES else getattr(bench, part)()
    print(f"\nGoals missed: {bench.missed}")
    for what in bench.not_run:
        print(f"NOT RUN: {what} (see --help)")


if __name__ == "__main__":
    main()
