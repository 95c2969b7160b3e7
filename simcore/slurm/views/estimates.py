"""The size that Slurm reports for a request: plain arithmetic, which a real start may exceed."""

from simcore.cluster.jobs import Job
from simcore.engine.controller import Controller
from simcore.scheduling.tres import billing


def _least_nodes(job: Job) -> int:
    asked = job.request.resources
    is_implied = asked.nodelist or asked.tasks_per_node
    return asked.min_nodes or (job.demand.min_nodes if is_implied else 1)


def tasks(job: Job) -> int:
    return job.demand.tasks or _least_nodes(job) * (job.demand.tasks_per_node or 1)


def cpus(job: Job) -> int:
    if job.request.resources.cpus_per_gpu:
        return job.demand.cpus
    is_range = (job.request.resources.max_nodes or 0) > _least_nodes(job)
    if is_range and not (job.demand.tasks or job.demand.tasks_per_node):
        return job.demand.cpus_per_task
    return _least_nodes(job) if job.demand.overcommit else tasks(job) * job.demand.cpus_per_task


def nodes(controller: Controller, job: Job) -> int:
    """Slurm has tried a waiting job against the nodes, unless it is held."""
    demand, table = job.demand, controller.nodes
    if not job.held or demand.aligned:
        return demand.max_nodes if demand.grows else demand.nodes
    if demand.tasks_per_node:
        return max(_least_nodes(job), tasks(job) // demand.tasks_per_node)
    groups = table.by_group(table.partitions.get(demand.partition, ()))
    room = max((group.cpus for group, _ in groups), default=1)
    return max(_least_nodes(job), -(-tasks(job) // room), tasks(job) * demand.cpus_per_task // room)


def tres(controller: Controller, job: Job) -> dict[str, int]:
    demand, counts = job.demand, dict(controller.tres(job, requested=True))
    counts["cpu"] = cpus(job)
    if demand.memory_per_cpu:
        counts["mem"] = demand.memory_per_cpu * counts["cpu"]
    elif demand.memory_per_node:
        counts["mem"] = demand.memory_per_node * _least_nodes(job)
    counts["node"] = _least_nodes(job)
    for gres in demand.gres:
        for name in {f"gres/{gres.name}", f"gres/{gres.name}:{gres.type}"} & counts.keys():
            counts[name] = min(counts[name], gres.count * counts["node"])
    if partition := controller.partitions.get(demand.partition):
        counts["billing"] = billing(counts, partition)
    return counts
