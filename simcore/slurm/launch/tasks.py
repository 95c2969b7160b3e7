"""Creating a step and starting its tasks, for srun and mpirun."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from simcore.cluster.jobs import Job
from simcore.shell.kernel import Process
from simcore.slurm.launch import environment
from simcore.slurm.launch.nodes import RunningStep
from simcore.slurm.launch.placement import Room, rank_nodes
from simcore.slurm.launch.records import Step
from simcore.slurm.launch.refusals import RejectedError
from simcore.slurm.launch.service import Slurm

MOST_STEPS = 40_000
_TASK_FUEL = 60


class Seat(NamedTuple):
    """Where one task runs. `rank` counts within its own step."""

    rank: int
    node: int
    local: int
    env: dict[str, str]


def next_step_id(slurm: Slurm, job: Job) -> int:
    """The components of a heterogeneous job count their steps together."""
    allocation = slurm.allocation(slurm.components(job)[0]) or slurm.nodes.allocations[job.id]
    if allocation.next_step >= MOST_STEPS:
        raise RejectedError(
            f"Unable to create step for job {job.id}: Step limit reached for this job"
        )
    allocation.next_step += 1
    return allocation.next_step - 1


def new_step(
    proc: Process, job: Job, step_id: int, name: str, rooms: Sequence[Room]
) -> RunningStep:
    names, cpus, memory, gpus, tasks = zip(*rooms, strict=True)
    proc.charge(_TASK_FUEL * sum(tasks))
    record = Step(job.id, step_id, name, names, tasks, cpus, memory, gpus, proc.now, job.restarts)
    record.line = " ".join(proc.argv)[:200]
    return RunningStep(record, proc.pid)


def seats(
    slurm: Slurm, step: Step, user: str, base: Mapping[str, str], plane: int, first_rank: int = 0
) -> Iterator[Seat]:
    """Each task in the order of rank, with its environment."""
    nodes = rank_nodes(step.tasks, plane)
    ranks: list[list[int]] = [[] for _ in step.nodes]
    for rank, node in enumerate(nodes):
        ranks[node].append(first_rank + rank)
    common = {"TMPDIR": "/tmp", **base}
    for name in ("CUDA_VISIBLE_DEVICES", "SLURM_GPUS_ON_NODE", "SLURM_STEP_GPUS"):
        common.pop(name, None)
    on_node = [
        common
        | environment.node_variables(slurm.controller, step, node, here, user, slurm.uid(user))
        for node, here in enumerate(ranks)
    ]
    for rank, node in enumerate(nodes):
        local = ranks[node].index(first_rank + rank)
        own = {
            "SLURM_PROCID": str(first_rank + rank),
            "SLURM_LOCALID": str(local),
        }
        yield Seat(rank, node, local, on_node[node] | own)
