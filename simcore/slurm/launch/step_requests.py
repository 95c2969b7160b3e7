"""From the options of srun to what its step asks of the job."""

from collections.abc import Callable, Sequence

from simcore.cluster.allocations import Host
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import ClusterSpec, Gres
from simcore.execution.placement import StepRequest
from simcore.scheduling.features import Constraint
from simcore.slurm.errors import BAD_GRES, RejectedError, not_simulated
from simcore.slurm.launch import requests
from simcore.slurm.launch.options import Options, number
from simcore.slurm.launch.requests import gpus_of, gres_per_node
from simcore.slurm.launch.values import parse_distribution, parse_node_range


def _exceeds(asked: Gres | None, granted: Sequence[Gres | None]) -> bool:
    return any(
        asked and held and held.name == asked.name and asked.count > held.count for held in granted
    )


def check_step_gres(options: Options, job: Job, hosts: Sequence[Host], spec: ClusterSpec) -> None:
    per_node, resources = gres_per_node(options), job.request.resources
    total, per_task = gpus_of(options, "gpus"), gpus_of(options, "gpus-per-task")
    held = [gres for host in hosts for gres in host.gres if gres.count]
    known = {*spec.settings.gres_types, *(gres.name for group in spec.nodes for gres in group.gres)}
    problems = [_exceeds(asked, resources.gres) for asked in per_node]
    problems += _exceeds(total, [resources.gpus]), _exceeds(per_task, [resources.gpus_per_task])
    for asked in filter(None, (*per_node, total, per_task)):
        if asked.name not in known:
            raise RefusedError(Refusal.INVALID_GRES)
        alike = (gres for gres in held if asked.name == gres.name and asked.type in ("", gres.type))
        problems.append(not any(alike))
    if any(problems):
        raise RejectedError(f"Unable to create step for job {job.id}: {BAD_GRES}")


def _check_enough(options: Options, names: list[str], nodes: int, excluded: list[str]) -> None:
    if (first := number(options, "relative")) and first + nodes > len(names):
        problem = "--relative and --nodes option incompatible with count of allocated nodes"
        raise RejectedError(f"{problem} ({first}+{nodes}>{len(names)})")
    if (left := len(set(names).difference(excluded))) < nodes:
        raise RejectedError(
            f"Only allocated {left} nodes asked for {nodes}",
            "Are required nodes explicitly excluded?",
        )


def step_request(
    options: Options, hosts: Sequence[Host], warn: Callable[[str], None]
) -> StepRequest:
    names = [host.name for host in hosts]
    required, excluded = requests.listed_nodes(options), requests.listed_nodes(options, "exclude")
    allowed = [name for name in names[number(options, "relative") or 0 :] if name not in excluded]
    least, most = parse_node_range(options.get("nodes", str(len(hosts))))
    tasks, per_node = number(options, "ntasks"), number(options, "ntasks-per-node")
    if chosen := requests.chosen_hosts(options):
        required, tasks, per_node = [*dict.fromkeys(chosen)], len(chosen), None
        least = most = len(required)
    if min(least, tasks or least) > len(hosts):
        raise RejectedError(f"Only allocated {len(hosts)} nodes asked for {least}")
    nodes = max(1, len(required), min(most, len(hosts)))
    if not (tasks or per_node) and (each := number(options, "cpus-per-task")):
        tasks = max(nodes, sum(host.cpus // each for host in hosts[:nodes]))
    if tasks and tasks < least:
        warn(f"warning: can't run {tasks} processes on {least} nodes, setting nnodes to {tasks}")
    if tasks and tasks < nodes:
        nodes, required = tasks, required[:tasks]
    _check_enough(options, names, nodes, excluded)
    per_node = requests.honoured_per_node(per_node, tasks, nodes, warn)
    if per_node and tasks and any(host.cpus < per_node for host in hosts) and nodes == len(hosts):
        per_node = None
    gpus, per_task = (gpus_of(options, key) for key in ("gpus", "gpus-per-task"))
    per_task = None if options.get("gres") == "none" else per_task
    on_node = sum(item.count for item in gres_per_node(options) if item.name == "gpu")
    counted_by_node = any(key in options for key in ("gres", "gpus-per-node"))
    layout, size = parse_distribution(options.get("distribution", "block"))
    return StepRequest(
        nodes=nodes,
        tasks=tasks or nodes * (per_node or 1),
        cpus_per_task=number(options, "cpus-per-task") or 1,
        exact=any(key in options for key in ("cpus-per-task", "exact", "exclusive")),
        overcommit="overcommit" in options,
        overlap="overlap" in options,
        tasks_per_node=per_node and max(per_node, -(-(tasks or 0) // nodes)),
        required=required,
        allowed=allowed,
        memory_per_node=requests.megabytes(options, "mem"),
        memory_per_cpu=requests.megabytes(options, "mem-per-cpu"),
        gpus=gpus.count if gpus else 0 if "gpus" in options else None,
        gpus_per_node=on_node if counted_by_node else None,
        gpus_per_task=per_task.count if per_task else 0,
        plane=0 if layout == "block" else size,
        packed="pack" in options.get("distribution", "").lower().split(","),
        hosts=chosen,
    )


def with_features(asked: StepRequest, features: str, nodes: NodeTable) -> StepRequest:
    try:
        fitting = set(nodes.names_of(Constraint(features, nodes).nodes))
    except RefusedError:
        fitting = set()
    allowed = [name for name in asked.allowed if name in fitting]
    if len(allowed) < asked.nodes:
        raise not_simulated(f"A step that waits for ever for nodes with the feature {features}")
    return asked._replace(allowed=allowed)
