"""Trackable resources: what a job asks for or holds, and what that is billed as."""

from collections.abc import Iterable

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Host, Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.spec import Gres, NodeGroup, Partition
from simcore.scheduling.placement import spell_out
from simcore.scheduling.rooms import whole_slice


def requested(demand: Demand, partition: Partition | None) -> dict[str, int]:
    tasks = demand.tasks or demand.nodes * (demand.tasks_per_node or 1)
    gres = [(each, demand.nodes) for each in demand.gres]
    gres += [(each, n) for each, n in ((demand.gpus, 1), (demand.gpus_per_task, tasks)) if each]
    return _totals(demand.cpus, demand.memory, demand.min_nodes, gres, partition)


def allocated(job: Job, table: NodeTable, partition: Partition | None) -> dict[str, int]:
    parts = [(part, table.group(part.node), 1) for part in job.slices] or [
        (whole_slice(job.demand, group), group, nodesets.count(nodes))
        for group, nodes in table.by_group(job.nodes)
    ]
    memory = sum([part.memory * times for part, _, times in parts])
    gres = [(each, n) for part, group, n in parts if part.gres for each in _gres(part, group)]
    return _totals(job.cpus, memory, job.node_count, gres, partition)


def billing(tres: dict[str, int], partition: Partition | None) -> int:
    if not (partition and partition.billing_weights):
        return tres["cpu"]
    return int(sum(tres.get(name, 0) * w for name, w in partition.billing_weights.items()))


def slices(job: Job, table: NodeTable) -> tuple[Slice, ...]:
    return job.slices or (spell_out(job.demand, table, job.nodes) if job.nodes else ())


def hosts(job: Job, table: NodeTable) -> list[Host]:
    return [_host(part, table) for part in slices(job, table)]


def _host(part: Slice, table: NodeTable) -> Host:
    group = table.group(part.node)
    gpus = [ids for each, ids in zip(group.gres, part.gres, strict=False) if each.name == "gpu"]
    return Host(
        part.node,
        table.names[part.node],
        part.tasks,
        part.cpus,
        tuple(nodesets.members(part.cpu_ids)),
        part.memory,
        tuple(nodesets.members(nodesets.join(gpus))) if gpus else (),
        tuple(_gres(part, group)),
    )


def _gres(part: Slice, group: NodeGroup) -> list[Gres]:
    return [
        Gres(each.name, each.type, nodesets.count(ids))
        for each, ids in zip(group.gres, part.gres, strict=False)
        if ids
    ]


def _totals(
    cpus: int,
    memory: int,
    nodes: int,
    gres: Iterable[tuple[Gres, int]],
    partition: Partition | None,
) -> dict[str, int]:
    tres = {"cpu": cpus, "mem": memory, "node": nodes, "billing": 0}
    for each, times in gres:
        plain = f"gres/{each.name}"
        for name in [plain, f"{plain}:{each.type}"] if each.type else [plain]:
            tres[name] = tres.get(name, 0) + each.count * times
    tres["billing"] = billing(tres, partition)
    return tres
