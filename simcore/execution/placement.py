"""Which of a job's nodes, CPUs, memory and GPUs a step gets, and where each task runs."""

from collections.abc import Sequence
from operator import le
from typing import NamedTuple

from simcore.cluster.allocations import Host
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.errors import InputError
from simcore.execution.records import StepRecord

MAX_TASKS = 2048


class NodeShare(NamedTuple):
    """Part of one node: what is free of it, or what a step takes."""

    name: str
    cpus: int
    memory: int
    gpus: tuple[int, ...]
    tasks: int = 0


class StepRequest(NamedTuple):
    nodes: int
    tasks: int
    cpus_per_task: int
    exact: bool  # it takes only the CPUs that its tasks need, and not all of the job's
    overcommit: bool
    overlap: bool  # it may share CPUs with other steps
    tasks_per_node: int | None
    required: list[str]  # names of nodes
    allowed: list[str]
    memory_per_node: int | None
    memory_per_cpu: int | None
    gpus: int | None  # in the whole step; None is all that the job has on its nodes
    gpus_per_node: int | None
    gpus_per_task: int
    plane: int  # 0 for a block layout, 1 for a cyclic one
    packed: bool  # each node is filled before the next is used
    hosts: tuple[str, ...] = ()  # the node of each rank, if the user chose them


def step_record(job: Job, number: int, name: str, on: Sequence[NodeShare], at: int) -> StepRecord:
    nodes, cpus, memory, gpus, tasks = zip(*on, strict=True)
    return StepRecord(job.id, number, name, nodes, tasks, cpus, memory, gpus, at, job.restarts)


def _capacity(asked: StepRequest, share: NodeShare) -> int:
    """How many tasks fit."""
    if asked.overcommit:
        return asked.tasks_per_node or asked.tasks
    fits = [share.cpus // asked.cpus_per_task, asked.tasks_per_node or asked.tasks]
    if asked.gpus_per_task:
        fits.append(len(share.gpus) // asked.gpus_per_task)
    return min(fits)


def _task_counts(asked: StepRequest, shares: list[NodeShare]) -> list[int] | None:
    """One task for each node, then in turn as far as their CPUs go, then beyond those."""
    counts, left = [1] * len(shares), asked.tasks - len(shares)
    most = [_capacity(asked, share) for share in shares]
    if asked.hosts:
        counts = [asked.hosts.count(share.name) for share in shares]
        return counts if all(map(le, counts, most)) else None
    if sum(most) < asked.tasks:
        return None
    by_cpus = [
        min(top, share.cpus // asked.cpus_per_task) for top, share in zip(most, shares, strict=True)
    ]
    for limits, stride in ((by_cpus, asked.tasks if asked.packed else asked.plane or 1), (most, 1)):
        while left and any(count < limit for count, limit in zip(counts, limits, strict=True)):
            for index, limit in enumerate(limits):
                more = max(0, min(stride - counts[index] % stride, limit - counts[index], left))
                counts[index] += more
                left -= more
    return counts


def _in_turn(
    asked: StepRequest, shares: Sequence[NodeShare], whole: dict[str, NodeShare], first: int
) -> list[NodeShare]:
    """Nodes are offered in a circle from number `first`, and those too small for a share last."""
    turns = {name: (number - first) % len(whole) for number, name in enumerate(whole)}
    need = asked.tasks * asked.cpus_per_task / asked.nodes
    return sorted(shares, key=lambda share: (whole[share.name].cpus < need, turns[share.name]))


def next_node(
    asked: StepRequest, hosts: Sequence[Host], taken: Sequence[NodeShare], first: int
) -> int:
    """The circle goes on after the last node that a step was offered and took."""
    whole = _whole(hosts)
    offered = [s for s in _in_turn(asked, taken, whole, first) if s.name not in asked.required]
    return ([*whole].index(offered[-1].name) + 1) % len(whole) if offered else first


def _whole(hosts: Sequence[Host]) -> dict[str, NodeShare]:
    return {host.name: NodeShare(host.name, host.cpus, host.memory, host.gpu_ids) for host in hosts}


def _choose(
    asked: StepRequest, free: list[NodeShare], whole: dict[str, NodeShare], first: int
) -> list[NodeShare] | Refusal:
    """What the step takes of `free`, or why it does not fit."""
    usable = [
        share
        for share in _in_turn(asked, free, whole, first)
        if share.name in asked.allowed
        and (share.cpus > 0 or asked.overcommit)
        and (asked.exact or share.cpus == whole[share.name].cpus)
    ]
    if len(usable) < asked.nodes or not {share.name for share in usable} >= set(asked.required):
        return Refusal.NODE_CONFIGURATION
    usable = [share for share in usable if len(share.gpus) >= (asked.gpus_per_node or 0)]
    if len(usable) < asked.nodes:
        return Refusal.INVALID_GRES
    usable.sort(key=lambda share: share.cpus < whole[share.name].cpus)  # idle nodes first
    usable.sort(key=lambda share: (share.name not in asked.required, not _capacity(asked, share)))
    if sum(_capacity(asked, share) for share in usable[: asked.nodes]) < asked.tasks:
        usable.sort(key=lambda share: (share.name not in asked.required, -_capacity(asked, share)))
    names = {share.name for share in usable[: asked.nodes]}
    shares = [share for share in free if share.name in names]
    counts = _task_counts(asked, shares)
    if counts is None:
        return Refusal.TOO_MANY_CPUS
    if asked.gpus and asked.gpus < len(shares) and not asked.gpus_per_task:
        return Refusal.INVALID_GRES
    taken: list[NodeShare] = []
    gpus_left = asked.gpus or 0
    for share, tasks in zip(shares, counts, strict=True):
        cpus = max(1, min(share.cpus, tasks * asked.cpus_per_task)) if asked.exact else share.cpus
        memory = cpus * (asked.memory_per_cpu or 0) or asked.memory_per_node or 0
        # Slurm checks only the memory of the CPUs that the tasks need.
        least = min(memory, tasks * asked.cpus_per_task * (asked.memory_per_cpu or memory))
        if least > share.memory and whole[share.name].memory:
            return Refusal.TOO_MANY_CPUS if asked.memory_per_cpu else Refusal.MEMORY_LIMIT
        spare = max(0, gpus_left - (len(shares) - len(taken) - 1))
        gpus = _gpus_on(asked, share, tasks, spare, len(whole[share.name].gpus))
        if gpus > len(share.gpus):
            return Refusal.INVALID_GRES
        gpus_left -= gpus
        taken.append(NodeShare(share.name, cpus, memory, share.gpus[:gpus], tasks))
    counted_otherwise = asked.gpus_per_task or asked.gpus_per_node is not None
    return Refusal.INVALID_GRES if gpus_left > 0 and not counted_otherwise else taken


def _gpus_on(asked: StepRequest, share: NodeShare, tasks: int, left: int, of_job: int) -> int:
    if asked.gpus_per_task:
        return asked.gpus_per_task * tasks
    if asked.gpus_per_node is not None:
        return asked.gpus_per_node
    return of_job if asked.gpus is None else min(left, len(share.gpus))


def _never_fits(asked: StepRequest, hosts: Sequence[Host]) -> bool:
    """If no node has room for one task, Slurm lets the step wait until its job ends.

    It notices only if the step is to have some of several equal nodes.
    """
    sizes = {host.cpus for host in hosts}
    noticed = len(sizes) == 1 and asked.nodes < len(hosts)
    return max(sizes) < asked.cpus_per_task and not (noticed or asked.overcommit)


def place(
    asked: StepRequest, hosts: Sequence[Host], running: Sequence[StepRecord], first: int = 0
) -> list[NodeShare] | None:
    """The step's part of each of its nodes, or None while `running` steps leave no room."""
    if asked.tasks > MAX_TASKS:
        raise InputError(f"this simulator runs at most {MAX_TASKS} tasks in one step")
    whole = _whole(hosts)
    if _never_fits(asked, hosts):
        return None
    alone = _choose(asked, list(whole.values()), whole, first)
    largest = sorted((host.cpus for host in hosts), reverse=True)[: asked.nodes]
    each = asked.cpus_per_task
    if (
        alone is Refusal.TOO_MANY_CPUS
        and sum(n // each for n in largest) < asked.tasks <= sum(largest) // each
    ):
        raise InputError(f"this simulator needs the {each} CPUs of each task to be on one node")
    if isinstance(alone, Refusal):
        raise RefusedError(alone)
    if not running:
        return alone
    free = dict(whole)
    for step in running:
        for name, cpus, memory, gpus in zip(
            step.nodes, step.cpus, step.memory_mb, step.gpus, strict=True
        ):
            share = free[name]
            left = tuple(gpu for gpu in share.gpus if gpu not in gpus)
            free[name] = NodeShare(name, share.cpus - cpus, share.memory - memory, left)
    if asked.overlap:
        # It shares CPUs, but the memory of one CPU must still be free.
        needed = asked.memory_per_cpu or 0
        if any(whole[share.name].memory and free[share.name].memory < needed for share in alone):
            raise RefusedError(Refusal.MEMORY_LIMIT)
        return alone
    if asked.memory_per_node:
        free = {
            name: share for name, share in free.items() if share.memory >= asked.memory_per_node
        }
    beside = _choose(asked, list(free.values()), whole, first)
    return None if isinstance(beside, Refusal) else beside


def rank_nodes(counts: Sequence[int], plane: int) -> list[int]:
    """For each rank in turn, the index of its node."""
    left, nodes = list(counts), []
    while any(left):
        for index, count in enumerate(left):
            dealt = min(count, plane or count)
            nodes += [index] * dealt
            left[index] -= dealt
    return nodes


def task_slots(job: Job, hosts: Sequence[Host]) -> list[int]:
    """The tasks that were asked for on each node, or else as many as its CPUs allow."""
    resources = job.request.resources
    if resources.tasks or resources.tasks_per_node:
        return [host.tasks for host in hosts]
    return [max(1, host.cpus // (resources.cpus_per_task or 1)) for host in hosts]
