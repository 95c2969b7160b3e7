"""D'Amico, Jokanovic and Corbalan's consistency test: the same log gives the same bytes.

Every run is a process with a PYTHONHASHSEED of its own. The first is `batchlab replay`. The
others stop at a random moment, and go on from a snapshot.
"""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec import msgpack

from benchmarks.processes import BATCHLAB
from simcore.blobs import Blobs
from simcore.cluster.spec import uniform_cluster
from simcore.engine.controller import Controller
from simcore.engine.state import ControllerState
from simcore.experiments.api import load_policy, load_workload
from simcore.reports.results import CSV_HEADER, Result
from simcore.workloads.cirne import PATTERNS, Cirne
from simcore.workloads.replaying import Schedule
from simcore.workloads.swf import write_swf

JOBS, NODES, RUNS, LOAD = 5000, 3456, 10, 0.95
ROOT = Path(__file__).resolve().parents[1]


def tables(
    pattern: str, policy: str = "slurm", jobs: int = JOBS, nodes: int = NODES, runs: int = RUNS
) -> list[bytes]:
    """The CSV of each run."""
    workload = Cirne(jobs=jobs, nodes=nodes, pattern=pattern, load=LOAD).workload(1)
    random = Random(pattern)
    with TemporaryDirectory() as folder:
        log = Path(folder) / "log.swf"
        log.write_text("".join(write_swf(workload.arrivals, workload.header)))
        commands = [(*BATCHLAB, "replay", log, "--nodes", nodes, "--policy", policy, "--out", "-")]
        for _ in range(runs - 1):
            moment = random.randrange(1, workload.arrivals[-1].at)
            commands.append((sys.executable, "-m", __spec__.name, log, nodes, policy, moment))
        return [
            subprocess.run(
                list(map(str, command)),
                env=os.environ | {"PYTHONHASHSEED": str(seed)},
                cwd=ROOT,
                capture_output=True,
                check=True,
            ).stdout
            for seed, command in enumerate(commands)
        ]


def interrupted(log: str, nodes: int, policy: str, moment: int) -> bytes:
    spec, blobs = uniform_cluster(nodes, policy), Blobs()
    arrivals = load_workload(log, spec, load_policy(policy)).arrivals
    controller, stop = Controller(spec, blobs=blobs), moment
    for arrival in arrivals:
        if stop and arrival.at >= stop:
            controller.advance(stop, False)
            state = msgpack.decode(msgpack.encode(controller.freeze()), type=ControllerState)
            controller, stop = Controller.restore(state, Blobs(blobs.take_unsaved().__getitem__)), 0
        controller.advance(arrival.at, False)
        controller.submit(arrival.request, arrival.work)
    controller.run_dry()
    schedule = Schedule(controller, arrivals, controller.history(), Counter())
    return CSV_HEADER + Result(schedule, policy).csv_rows()


def main() -> int:
    if sys.argv[1:]:
        log, nodes, policy, moment = sys.argv[1:]
        sys.stdout.buffer.write(interrupted(log, int(nodes), policy, int(moment)))
        return 0
    differing = 0
    for pattern in PATTERNS:
        found = tables(pattern)
        same = found.count(found[0])
        differing += len(found) - same
        print(f"{pattern}: {same} of {len(found)} runs are identical", flush=True)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
