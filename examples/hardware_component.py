"""The experiment of "The Computer as Software Component" (Desai and others, Argonne).

python -m examples.hardware_component [REPORT.HTML]

On a machine of aligned blocks, 90% of jobs run properly and 10% meet a control-system failure.
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from simcore.cluster.spec import uniform_cluster
from simcore.experiments.scenarios import read_scenario_file, run_scenario
from simcore.hardware.ledger import HardwareError
from simcore.reports.charts import Axis, line_chart
from simcore.reports.page import heading, note, page
from simcore.scheduling.easy import Easy
from simcore.scheduling.fcfs import Fcfs
from simcore.units import SECOND, Millis
from simcore.workloads.cirne import Cirne
from simcore.workloads.injections import Blocks, JobOutcome, TimedInjection
from simcore.workloads.scenario import Scenario
from simcore.workloads.workload import Workload

NODES = 1024
MACHINE = uniform_cluster(NODES, "easy")
TIME = Axis("time since the first submission", "time")


class Forgetful(Fcfs):
    """A deliberately wrong policy, which takes the nodes of running jobs for free."""

    def schedule(self, now: Millis) -> None:
        for _, _, job in self.machine.running:
            self.machine.pool.give(job)
        super().schedule(now)


def workload(seed: int) -> Workload:
    return Cirne(jobs=1000, nodes=NODES, load=0.4).workload(seed)


def failing(repair_minutes: int | None) -> Scenario:
    blocks = Blocks((32, 64, 128, 256, 512, 1024))
    faults = JobOutcome("control_failure", percent=10, repair_minutes=repair_minutes)
    return Scenario(seed=1, events=(TimedInjection(do=blocks), TimedInjection(do=faults)))


def unusable_nodes() -> list[str]:
    jobs, dead, ended = workload(1), {}, {}
    zero = jobs.arrivals[0].at // SECOND
    for name, minutes in (("never repaired", None), ("repaired after 12 hours", 720)):
        schedule, (faults,) = run_scenario(failing(minutes), jobs, MACHINE, Easy)
        dead[name] = [
            (at - zero, nodes)
            for (begin, nodes), (end, _) in pairwise(faults.curves["dead nodes"])
            for at in (begin, end)
        ]
        ends = sorted((job.end or 0) // SECOND - zero for job in schedule.jobs)
        ended[name] = [(at, count) for count, at in enumerate(ends, 1)]
    return [
        heading("A growing pool of unusable nodes"),
        line_chart(f"Unusable nodes, of {NODES:,}", dead, TIME, Axis("nodes")),
        line_chart("Jobs that have ended", ended, TIME, Axis("jobs")),
    ]


def playback() -> list[str]:
    first, (faults,) = run_scenario(failing(720), workload(1), MACHINE, Easy, record=True)
    with tempfile.TemporaryDirectory() as folder:
        (trace := Path(folder) / "faults.jsonl").write_bytes(faults.files["faults"])
        recorded = read_scenario_file(trace)
    again, _ = run_scenario(recorded, workload(1), MACHINE, Easy)
    same = sum(
        (one.start, one.end, one.nodes, one.state) == (two.start, two.end, two.nodes, two.state)
        for one, two in zip(first.jobs, again.jobs, strict=True)
    )
    other = run_scenario(recorded, workload(2), MACHINE, Easy)[1][0]
    return [
        heading("Playing a fault trace back"),
        note(
            f"On the same workload, {same:,} of {len(first.jobs):,} jobs have the same nodes, "
            f"times and state. {faults.figures['node failures']:,} nodes failed in the recording, "
            f"and {other.figures['node failures']:,} under another workload."
        ),
    ]


def consistency() -> list[str]:
    try:
        run_scenario(failing(720), workload(1), MACHINE, Forgetful)
    except HardwareError as error:
        return [heading("The hardware checks the scheduler"), note(f"A wrong policy: {error}.")]
    raise SystemExit("the hardware let a double allocation pass")


if __name__ == "__main__":
    out = Path(sys.argv[1] if sys.argv[1:] else "hardware-component.html")
    lead = "After Desai, Lusk, Cherry and Voran: one job in ten leaves its block unusable"
    blocks = [*unusable_nodes(), *playback(), *consistency()]
    out.write_text(page("The computer as a software component", lead, blocks), "utf-8")
    print(f"Wrote {out}")
