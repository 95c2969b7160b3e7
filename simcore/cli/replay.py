"""`batchlab replay`: schedule a workload and write the result."""

import gc
import sys
from importlib import import_module
from pathlib import Path

from simcore.cli.arguments import Parser, positive
from simcore.cluster.spec import ClusterSpec, uniform_cluster
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.scheduling.policies import POLICIES, built_in
from simcore.scheduling.policy import Policy
from simcore.units import SECOND
from simcore.workloads.replaying import Schedule, replay
from simcore.workloads.swf import is_swf, read_swf


def main(argv: list[str]) -> int:
    parser = Parser(prog="batchlab replay", description="Schedule a workload on a cluster.")
    parser.add_argument("trace", type=Path, help="an SWF trace, plain or gzipped")
    machine = parser.add_mutually_exclusive_group(required=True)
    machine.add_argument("--nodes", type=positive, help="so many nodes of one processor")
    machine.add_argument("--cluster", type=Path, metavar="SLURM.CONF")
    parser.add_argument("--policy", help=f"{', '.join(POLICIES)}, or your own as module:Class")
    parser.add_argument("--out", type=Path, metavar="JOBS.CSV", help="a row for each job")
    options = parser.parse_args(argv)

    spec = (
        _read_cluster(options.cluster)
        if options.cluster
        else uniform_cluster(options.nodes, "slurm")
    )
    name = options.policy or spec.policy
    policy = _load_policy(name)
    # Nothing that a replay makes is garbage before the end, so collecting only costs time.
    gc.disable()
    try:
        data = options.trace.read_bytes()
        if not is_swf(data):
            raise InputError("this is not an SWF trace")
        workload = read_swf(data, detailed=name == "slurm")
    except InputError as error:
        raise InputError(f"{options.trace}: {error}") from None
    schedule = replay(workload, Controller(spec, policy=policy))
    if options.out:
        _write_csv(schedule, options.out)
    _print_summary(schedule)
    return 0


def _read_cluster(path: Path) -> ClusterSpec:
    from simcore.cluster.conf.reader import read_cluster

    return read_cluster(path.read_text(encoding="utf-8-sig", errors="replace"))


def _load_policy(name: str) -> type[Policy]:
    module, colon, attribute = name.partition(":")
    if not colon:
        return built_in(name)
    sys.path.insert(0, "")
    try:
        policy = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError, ValueError, TypeError) as error:
        raise InputError(f"cannot load the policy {name}: {error}") from None
    if not (isinstance(policy, type) and issubclass(policy, Policy)):
        raise InputError(f"{name} is not a subclass of simcore.scheduling.policy.Policy")
    return policy


def _write_csv(schedule: Schedule, path: Path) -> None:
    ids = [arrival.id for arrival in schedule.arrivals]
    rows = [
        f"{job_id},{arrival.at // SECOND},{(job.start or 0) // SECOND},"
        f"{(job.end or 0) // SECOND},{job.node_count}\n"
        for job_id, arrival, job in zip(ids, schedule.arrivals, schedule.jobs, strict=True)
    ]
    with path.open("w", encoding="ascii", newline="") as out:
        out.write("job_id,submit,start,end,nodes\n")
        out.write("".join(map(rows.__getitem__, sorted(range(len(ids)), key=ids.__getitem__))))


def _print_summary(schedule: Schedule) -> None:
    ran = [job for job in schedule.jobs if job.nodes]
    print(f"jobs: {len(schedule.jobs):,}")
    if ran:
        wait = sum([(job.start or 0) - job.submit for job in ran]) / len(ran)
        makespan = max([job.end or 0 for job in ran]) - schedule.arrivals[0].at
        print(f"mean wait: {wait / SECOND:.3f} s\nmakespan: {makespan // SECOND} s")
    for reason, count in schedule.skipped.most_common():
        print(f"skipped ({reason}): {count:,}")
