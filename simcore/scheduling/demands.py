"""Turns a job's request into its demand on one partition, with the site's defaults."""

from typing import Final

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import NEVER, Resources
from simcore.cluster.spec import Gres, NodeGroup, Partition, Settings
from simcore.cluster.states import Reason
from simcore.scheduling.features import Constraint
from simcore.scheduling.placement import place
from simcore.scheduling.rooms import capacity, empty_room, needs

_PENDS_FOR_EVER: Final = {
    Reason.PARTITION_CONFIG: Refusal.TOO_MANY_CPUS,
    Reason.PARTITION_NODE_LIMIT: Refusal.INVALID_NODE_COUNT,
}


class UnfitError(RefusedError):
    """No nodes could ever serve the job. `demand` says so, for a job that is kept all the same."""

    def __init__(self, refusal: Refusal, demand: Demand, detail: str = "") -> None:
        super().__init__(refusal, detail)
        self.demand = replace(demand, obstacle=Reason.BAD_CONSTRAINTS)


def resolve(asked: Resources, partition: Partition, settings: Settings, table: NodeTable) -> Demand:
    """Raises RefusedError if no node could ever serve; a job that is only too large pends."""
    demand = _shape(asked, partition, settings, table)
    members = table.partitions[partition.name]
    allowed = nodesets.subtract(members, table.parse(asked.exclude)) if asked.exclude else members
    if asked.constraint:
        constraint = Constraint(asked.constraint, table)
        allowed = nodesets.intersect(allowed, constraint.nodes)
        least = max(demand.min_nodes, sum(count for _, count in constraint.quotas))
        demand = replace(
            demand, alternatives=constraint.alternatives, quotas=constraint.quotas, min_nodes=least
        )
    if asked.prefer and not demand.alternatives:
        demand = replace(demand, alternatives=(Constraint(asked.prefer, table).nodes, allowed))
    kinds = [
        (group, nodes, *room)
        for group, nodes in table.by_group(allowed)
        if _suits(group, asked, settings) and (room := capacity(demand, empty_room(group)))[0]
    ]
    demand = _sized(demand, asked, settings, kinds)
    if members and (not kinds or nodesets.subtract(demand.required, allowed)):
        groups = [group for group, _ in table.by_group(members)]
        raise UnfitError(_lack(demand, asked, groups), demand)
    if demand.cpus > table.cpus(members) and not demand.aligned:
        return replace(demand, obstacle=Reason.PARTITION_CONFIG)
    most = min(nodesets.count(members), partition.max_nodes or table.count)
    too_large = demand.nodes > most if demand.aligned or partition.max_nodes else False
    if too_large or demand.min_nodes > most or demand.max_nodes < partition.min_nodes:
        return replace(demand, obstacle=Reason.PARTITION_NODE_LIMIT)
    if demand.max_nodes > most:
        demand = replace(demand, max_nodes=most)
    anywhere = demand.interchangeable and not demand.aligned and demand.eligible == table.all
    if demand.nodes > demand.max_nodes or not (
        anywhere or place(demand, table, demand.eligible, ())
    ):
        raise UnfitError(Refusal.NODE_CONFIGURATION, demand)
    on_whole_nodes = settings.whole_nodes or partition.exclusive
    return replace(
        demand, anywhere=anywhere, first_fit=not on_whole_nodes and _takes_first(asked, demand)
    )


def _takes_first(asked: Resources, demand: Demand) -> bool:
    """Slurm compares no nodes for a job that says -N 1 or -n 1."""
    particular = demand.gpus or demand.required or demand.alternatives or demand.quotas
    one_node = demand.max_nodes == 1 and 1 in (asked.min_nodes, asked.tasks)
    return one_node and not (particular or demand.least_loaded or demand.aligned)


def _suits(group: NodeGroup, asked: Resources, settings: Settings) -> bool:
    # An exclusive job gets every CPU, and so the memory for each.
    per_cpu = asked.memory_per_cpu if asked.exclusive and settings.track_memory else None
    return group.tmp_disk >= asked.tmp_disk and group.cpus * (per_cpu or 0) <= group.memory


def refusal_for(obstacle: Reason) -> Refusal:
    """What a site that enforces partition limits says, where others let the job pend."""
    return _PENDS_FOR_EVER.get(obstacle, Refusal.INVALID_TIME_LIMIT)


def _shape(asked: Resources, partition: Partition, settings: Settings, table: NodeTable) -> Demand:
    required = table.parse(asked.nodelist) if asked.nodelist else ()
    least = max(asked.min_nodes or partition.min_nodes or 1, nodesets.count(required))
    if asked.max_nodes and asked.max_nodes < least:
        raise RefusedError(Refusal.INVALID_NODE_COUNT)
    if asked.tasks and asked.tasks < partition.min_nodes and not asked.min_nodes:
        raise RefusedError(Refusal.INVALID_TASK_COUNT)
    gres = tuple(each for each in asked.gres if each.count)
    gpus = asked.gpus if asked.gpus and asked.gpus.count else None
    per_task = asked.gpus_per_task if asked.gpus_per_task and asked.gpus_per_task.count else None
    tasks = asked.tasks or 0
    if gpus and per_task:
        tasks, gpus = tasks or max(1, gpus.count // per_task.count), None
    # For a single task all nodes with room are equally good, so it takes the first.
    is_single = tasks == 1 or (not (tasks or asked.max_nodes) and asked.min_nodes == 1)
    tasks_per_node = asked.tasks_per_node or int(is_single and not (asked.exclusive or per_task))
    # GPUs on each node are the same ones as those for the job or for its tasks.
    if on_each := sum(each.count for each in gres if each.name == "gpu"):
        least = max(least, -(-gpus.count // on_each)) if gpus else least
        if per_task and tasks:
            tasks_per_node = tasks_per_node or max(1, on_each // per_task.count)
        gpus = per_task = None
    if tasks and tasks_per_node and not asked.min_nodes:
        least = max(least, -(-tasks // tasks_per_node))
    uses_gpus = bool(gpus or per_task or any(each.name == "gpu" for each in gres))
    cpus_per_gpu = 0
    if uses_gpus and not asked.cpus_per_task:
        cpus_per_gpu = (
            asked.cpus_per_gpu
            or partition.default_cpus_per_gpu
            or settings.default_cpus_per_gpu
            or 0
        )
    per_node, per_cpu, per_gpu = _memory(asked, partition, settings, uses_gpus=uses_gpus)
    cpus_per_task, min_cpus = asked.cpus_per_task or 1, asked.min_cpus_per_node or 1
    if asked.tasks_per_node and not asked.overcommit:
        min_cpus = max(min_cpus, cpus_per_task * min(asked.tasks_per_node, tasks or NEVER))
    node_cap = partition.max_memory_per_node or settings.max_memory_per_node
    if node_cap and max(per_node or 0, (per_cpu or 0) * cpus_per_task) > node_cap:
        raise RefusedError(Refusal.MEMORY_LIMIT)
    # Past MaxMemPerCPU, Slurm adds CPUs until the memory is covered.
    if cpu_cap := partition.max_memory_per_cpu or settings.max_memory_per_cpu:
        if per_cpu and per_cpu > cpu_cap:
            factor = -(-per_cpu // cpu_cap)
            cpus_per_task, per_cpu = cpus_per_task * factor, -(-per_cpu // factor)
        min_cpus = max(min_cpus, -(-(per_node or 0) // cpu_cap))
    return Demand(
        partition.name,
        eligible=(),
        nodes=least,
        cpus=0,
        size=0,
        memory=0,
        min_nodes=least,
        tasks=max(tasks, least) if tasks else 0,
        tasks_per_node=tasks_per_node,
        cpus_per_task=cpus_per_task,
        min_cpus_per_node=min_cpus,
        whole_cores=settings.allocate_cores,
        one_thread=1 in (asked.threads_per_core, asked.tasks_per_core),
        counts_memory=settings.track_memory,
        memory_per_node=per_node,
        memory_per_cpu=per_cpu,
        memory_per_gpu=per_gpu,
        cpus_per_gpu=cpus_per_gpu,
        gres=gres,
        gpus=gpus,
        gpus_per_task=per_task,
        required=required,
        node_counts=asked.node_counts,
        whole=bool(
            asked.exclusive or partition.exclusive or settings.whole_nodes or settings.block_sizes
        ),
        contiguous=asked.contiguous,
        overcommit=asked.overcommit and tasks > 0,
        spread=asked.spread,
        least_loaded=partition.least_loaded and not asked.contiguous,
    )


def _memory(
    asked: Resources, partition: Partition, settings: Settings, *, uses_gpus: bool
) -> tuple[int | None, int | None, int]:
    """Memory for each node, CPU and GPU, of which only one is set."""
    choices = [(asked.memory_per_node, asked.memory_per_cpu, asked.memory_per_gpu)]
    choices += [
        (site.default_memory_per_node, site.default_memory_per_cpu, site.default_memory_per_gpu)
        for site in (partition, settings)
    ]
    for per_node, per_cpu, per_gpu in choices:
        if per_gpu and uses_gpus:
            return None, None, per_gpu
        if per_node is not None:
            return per_node, None, 0
        if per_cpu is not None:
            return (None, per_cpu, 0) if per_cpu else (0, None, 0)
    return 0, None, 0


def _sized(
    demand: Demand,
    asked: Resources,
    settings: Settings,
    kinds: list[tuple[NodeGroup, NodeSet, int, int]],
) -> Demand:
    """Fill in the totals, given each usable group's nodes and room for tasks and GPUs."""
    groups = [group for group, *_ in kinds] or [NodeGroup("")]
    gpus = demand.gpus.count if demand.gpus else 0
    fewest = max(
        demand.min_nodes,
        -(-demand.tasks // max((kind[2] for kind in kinds), default=demand.tasks or 1)),
        -(-gpus // max((kind[3] for kind in kinds), default=gpus)) if gpus else 0,
    )
    splits = min(demand.tasks or gpus or fewest, gpus or demand.tasks or fewest)
    if asked.max_nodes or asked.min_nodes:
        most = max(demand.min_nodes, asked.max_nodes or 0)
        most = max(demand.min_nodes, min(most, splits)) if demand.tasks or gpus else most
    else:
        most = max(fewest, splits)
    grows = most > fewest and bool(asked.max_nodes or asked.spread) and not demand.gpus_per_task
    if sizes := settings.block_sizes:
        fewest = most = min((size for size in sizes if size >= fewest), default=1 << 30)
    tasks = demand.tasks or fewest * (demand.tasks_per_node or 1)
    cpus, memory = min(_totals(demand, group, fewest, tasks, gpus) for group in groups)
    node_cpus = min(group.cpus for group in groups)
    size = max(cpus, fewest * node_cpus) if demand.whole else cpus
    alike = len({(kind[0].cpus, *kind[2:]) for kind in kinds}) == 1
    particular = demand.required or demand.alternatives or demand.quotas or demand.contiguous
    even = not (tasks % fewest or gpus % fewest)
    fills_nodes = demand.whole or (even and most == fewest and cpus == fewest * node_cpus)
    return replace(
        demand,
        eligible=nodesets.join(kind[1] for kind in kinds),
        nodes=fewest,
        cpus=cpus,
        size=size,
        memory=memory,
        max_nodes=most,
        grows=grows and not sizes,
        aligned=bool(sizes),
        interchangeable=bool(sizes) or (alike and fills_nodes and not (grows or particular)),
    )


def _totals(demand: Demand, group: NodeGroup, nodes: int, tasks: int, gpus: int) -> tuple[int, int]:
    """The least CPUs and memory in all."""
    cpus, memory = needs(demand, group, tasks, gpus)
    node_cpus, node_memory = needs(demand, group, max(1, tasks // nodes), gpus // nodes)
    cpus = max(cpus, nodes * node_cpus)
    if demand.memory_per_cpu is not None:
        return cpus, cpus * demand.memory_per_cpu
    return cpus, max(memory, nodes * node_memory)


def _lack(demand: Demand, asked: Resources, groups: list[NodeGroup]) -> Refusal:
    """What every node of the partition has too little of."""
    if all(max(demand.cpus_per_task, demand.min_cpus_per_node) > group.cpus for group in groups):
        return Refusal.CPUS_PER_NODE
    if all((demand.memory_per_node or demand.memory_per_cpu or 0) > g.memory for g in groups):
        return Refusal.MEMORY_PER_NODE
    if all(asked.tmp_disk > group.tmp_disk for group in groups):
        return Refusal.TMP_DISK
    return Refusal.NODE_CONFIGURATION


def named_gres(asked: Resources) -> list[Gres]:
    return [each for each in (*asked.gres, asked.gpus, asked.gpus_per_task) if each]
