"""The variables that Slurm gives to batch scripts, salloc's command and tasks."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Final, NamedTuple, TypeAlias

from simcore.cluster import hostlists, nodesets
from simcore.cluster.allocations import Host
from simcore.cluster.jobs import Job
from simcore.engine.controller import Controller
from simcore.execution.executor import components
from simcore.execution.placement import task_slots
from simcore.execution.records import StepRecord
from simcore.slurm.launch.per_task import tres_binding, tres_per_task
from simcore.slurm.launch.submissions import Submission, Submissions
from simcore.slurm.text.ids import sluid
from simcore.units import DAY, SECOND

Environment: TypeAlias = dict[str, str]

_CONF = "/etc/slurm/slurm.conf"
_ITEM = re.compile(r"""(?:'[^']*'|"[^"]*"|[^,])+""")
_ECHOED_OPTIONS: Final = (
    "cpus-per-gpu", "cpus-per-task", "gpu-bind", "gpu-freq", "gpus", "gpus-per-node",
    "gpus-per-socket", "ntasks-per-core", "ntasks-per-gpu", "ntasks-per-node",
    "ntasks-per-socket", "threads-per-core", "distribution",
)  # fmt: skip
_SET_BY_SRUN: Final = (
    "JOB_ACCOUNT", "JOB_CPUS_PER_NODE", "JOB_ID", "JOB_NODELIST", "JOB_PARTITION", "JOB_QOS",
)  # fmt: skip
_OF_EACH_COMPONENT: Final = (
    *_SET_BY_SRUN, "CPUS_PER_TASK", "JOB_NAME", "JOB_NUM_NODES", "MEM_PER_CPU", "MEM_PER_NODE",
    "NPROCS", "NTASKS", "NTASKS_PER_NODE", "TASKS_PER_NODE",
)  # fmt: skip
_FOR_MPI_LAUNCHERS: Final = {
    "HYDRA_BOOTSTRAP": "slurm",
    "HYDRA_LAUNCHER_EXTRA_ARGS": "--external-launcher",
    "I_MPI_HYDRA_BOOTSTRAP": "slurm",
    "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS": "--external-launcher",
    "OMPI_MCA_plm_slurm_args": "--external-launcher",
    "PRTE_MCA_plm_slurm_args": "--external-launcher",
}
# A job submitted from within another inherits every other variable, also those of memory.
NOT_INHERITED: Final = ("SLURM_GPUS_ON_NODE", "SLURM_JOB_GPUS")


def echoed(options: Mapping[str, str]) -> Environment:
    names = (key for key in options if key in _ECHOED_OPTIONS)
    return {"SLURM_" + key.upper().replace("-", "_"): options[key] for key in names}


def repeated(counts: Iterable[int]) -> str:
    """`4(x2),1`."""
    runs = [(count, len(list(same))) for count, same in groupby(counts)]
    return ",".join(f"{count}(x{times})" if times > 1 else str(count) for count, times in runs)


def exported(environment: Mapping[str, str], export: str) -> Environment:
    """What `--export` lets through. Slurm's own variables always pass."""
    items = [item[1:-1] if item[0] == item[-1] in "'\"" else item for item in _ITEM.findall(export)]
    passed = {
        name: value
        for name, value in environment.items()
        if name.startswith("SLURM_") or name in items or not items
    }
    for name, equals, value in (item.partition("=") for item in items):
        if name and equals:
            passed[name] = value
        elif name.upper() == "ALL":
            passed |= environment
    return passed


def exported_to_step(environment: Mapping[str, str], export: str) -> Environment:
    """Unlike sbatch, srun sets nothing after NONE, and with ALL it overrides no variable."""
    words = export.upper().split(",")
    passed = exported(environment, "NONE" if words[0] == "NONE" else export)
    return passed | dict(environment) if "ALL" in words else passed


def per_task_variables(options: Mapping[str, str]) -> Environment:
    found = {
        "SLURM_TRES_PER_TASK": tres_per_task(options),
        "SLURM_TRES_BIND": tres_binding(options),
    }
    return {name: value for name, value in found.items() if value}


def job_variables(
    controller: Controller, job: Job, hosts: Sequence[Host], submission: Submission
) -> Environment:
    """What every process of a job is told."""
    names = controller.nodes.hostlist(job.nodes)
    variables = {
        **_FOR_MPI_LAUNCHERS,
        "SLURM_CONF": _CONF,
        "SLURM_CLUSTER_NAME": controller.spec.name,
        "SLURM_SUBMIT_DIR": submission.submit_dir,
        "SLURM_SUBMIT_HOST": job.request.submit_host,
        "SLURM_JOB_ID": str(job.id),
        "SLURM_JOBID": str(job.id),
        "SLURM_JOB_NAME": job.name,
        "SLURM_JOB_ACCOUNT": job.account,
        "SLURM_JOB_QOS": job.qos,
        "SLURM_JOB_PARTITION": job.partition,
        "SLURM_JOB_NODELIST": names,
        "SLURM_NODELIST": names,
        "SLURM_JOB_NUM_NODES": str(len(hosts)),
        "SLURM_NNODES": str(len(hosts)),
        "SLURM_JOB_CPUS_PER_NODE": repeated(host.cpus for host in hosts),
    }
    if job.request.reservation:
        variables["SLURM_JOB_RESERVATION"] = job.request.reservation
    if licenses := submission.options.get("licenses"):
        variables["SLURM_JOB_LICENSES"] = licenses
    if submission.options.get("dependency"):
        variables["SLURM_JOB_DEPENDENCY"] = submission.options["dependency"]
    return variables


def _request_variables(job: Job, hosts: Sequence[Host], submission: Submission) -> Environment:
    """What sbatch and salloc pass on of the request, for srun to pick up."""
    options, resources = submission.options, job.request.resources
    variables = echoed(options) | per_task_variables(options)
    tasks = task_slots(job, hosts)
    if resources.tasks or resources.tasks_per_node:
        variables["SLURM_NTASKS"] = variables["SLURM_NPROCS"] = str(resources.tasks or sum(tasks))
    variables["SLURM_TASKS_PER_NODE"] = repeated(tasks)
    if resources.threads_per_core:
        variables["SLURM_THREADS_PER_CORE"] = str(resources.threads_per_core)
        variables |= {"SLURM_HINT": options["hint"]} if "hint" in options else {}
    if resources.overcommit:
        variables["SLURM_OVERCOMMIT"] = "1"
    memory = job.demand if submission.tool == "sbatch" else resources
    if resources.memory_per_gpu:
        variables["SLURM_MEM_PER_GPU"] = str(resources.memory_per_gpu)
    elif memory.memory_per_cpu:
        variables["SLURM_MEM_PER_CPU"] = str(memory.memory_per_cpu)
    elif memory.memory_per_node:
        variables["SLURM_MEM_PER_NODE"] = str(memory.memory_per_node)
    return variables


def allocation_variables(controller: Controller, submissions: Submissions, job: Job) -> Environment:
    """What sbatch's script and salloc's command are told of their job."""
    parts = []
    for part in components(controller, job):
        if submission := submissions.of(part):
            hosts = controller.layout(part)
            own = job_variables(controller, part, hosts, submission)
            parts.append(own | _request_variables(part, hosts, submission))
    return parts[0] | component_variables(parts) if job.het_id else parts[0]


def component_variables(parts: Sequence[Environment], *, srun: bool = False) -> Environment:
    """For a job of its own, srun sets fewer, and only under their older names."""
    variables = {"SLURM_HET_SIZE": str(len(parts)), "SLURM_PACK_SIZE": str(len(parts))}
    for offset, own in enumerate(parts):
        for name in (f"SLURM_{name}" for name in (_SET_BY_SRUN if srun else _OF_EACH_COMPONENT)):
            if name in own:
                for word in ("PACK",) if srun else ("HET", "PACK"):
                    variables[f"{name}_{word}_GROUP_{offset}"] = own[name]
    return variables


def array_variables(controller: Controller, job: Job, typed: str) -> Environment:
    edges = controller.arrays[job.array_id].tasks
    count, first, last = nodesets.count(edges), edges[0], edges[-1] - 1
    stride = re.search(r":0*([0-9]+)", typed)
    return {
        "SLURM_ARRAY_JOB_ID": str(job.array_id),
        "SLURM_ARRAY_TASK_ID": str(job.array_task),
        "SLURM_ARRAY_TASK_COUNT": str(count),
        "SLURM_ARRAY_TASK_MIN": str(first),
        "SLURM_ARRAY_TASK_MAX": str(last),
        "SLURM_ARRAY_TASK_STEP": stride[1] if stride else "1",
    }


def node_variables(
    controller: Controller, step: StepRecord, index: int, ranks: Sequence[int], user: str, uid: int
) -> Environment:
    """What the daemon on the step's node number `index` adds; `ranks` are those that run there."""
    name, job = step.nodes[index], controller.jobs[step.job]
    start = job.start or 0
    variables = {
        "SLURMD_NODENAME": name,
        "SLURM_TOPOLOGY_ADDR": name,
        "SLURM_TOPOLOGY_ADDR_PATTERN": "node",
        "SLURM_NODEID": str(index),
        "SLURM_CPUS_ON_NODE": str(step.cpus[index]),
        "SLURM_GTIDS": ",".join(map(str, ranks)),
        "SLURM_JOB_USER": user,
        "SLURM_JOB_UID": str(uid),
        "SLURM_JOB_GID": str(uid),
        "SLURM_PRIO_PROCESS": "0",
        "SLURM_OOM_KILL_STEP": "0",
        "SLURM_JOB_SLUID": sluid(job),
        "SLURM_JOB_START_TIME": str(start // SECOND),
        "SLURM_JOB_END_TIME": str((start + min(job.limit, 365 * DAY)) // SECOND),
    }
    if step.id >= 0:
        variables |= {"SLURM_JOB_GROUP": user, "SLURMD_DEBUG": "2"}
    if gpus := step.gpus[index]:
        listed = "SLURM_STEP_GPUS" if step.id >= 0 else "SLURM_JOB_GPUS"
        variables[listed] = variables["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, gpus))
        variables["SLURM_GPUS_ON_NODE"] = str(len(gpus))
    return variables


def step_variables(step: StepRecord, tasks: int, umask: int, *, counts: bool = True) -> Environment:
    """`tasks` counts those of every component. Without `counts`, the job's figures stay."""
    port = str(35000 + (step.job * 37 + step.id) % 10000)
    variables = {
        "SLURM_STEP_ID": str(step.id),
        "SLURM_STEPID": str(step.id),
        "SLURM_STEP_NODELIST": hostlists.compress(step.nodes),
        "SLURM_STEP_NUM_NODES": str(len(step.nodes)),
        "SLURM_STEP_NUM_TASKS": str(tasks),
        "SLURM_STEP_TASKS_PER_NODE": repeated(step.tasks),
        "SLURM_STEP_LAUNCHER_PORT": port,
        "SLURM_SRUN_COMM_PORT": port,
        "SLURM_SRUN_COMM_HOST": "10.77.0.1",
        "SLURM_LAUNCH_NODE_IPADDR": "10.77.0.1",
        "SLURM_UMASK": f"{umask:04o}",
        "SRUN_DEBUG": "3",
    }
    if counts:
        variables["SLURM_NTASKS"] = variables["SLURM_NPROCS"] = str(tasks)
        variables["SLURM_NNODES"] = str(len(step.nodes))
        variables["SLURM_TASKS_PER_NODE"] = repeated(step.tasks)
    return variables


class PlannedTask(NamedTuple):
    """Where one task runs. `rank` counts within its own step."""

    rank: int
    node: int  # an index into its step's nodes
    local: int  # its place among the tasks of that node
    env: dict[str, str]


def planned_tasks(
    controller: Controller,
    step: StepRecord,
    user: str,
    uid: int,
    base: Mapping[str, str],
    nodes: Sequence[int],
    first_rank: int = 0,
) -> Iterator[PlannedTask]:
    """Each task in the order of rank, with its environment. `nodes` says where each runs."""
    ranks: list[list[int]] = [[] for _ in step.nodes]
    for rank, node in enumerate(nodes):
        ranks[node].append(first_rank + rank)
    common = {"TMPDIR": "/tmp", **base}
    for name in ("CUDA_VISIBLE_DEVICES", "SLURM_GPUS_ON_NODE", "SLURM_STEP_GPUS"):
        common.pop(name, None)
    on_node = [
        common | node_variables(controller, step, node, here, user, uid)
        for node, here in enumerate(ranks)
    ]
    for rank, node in enumerate(nodes):
        local = ranks[node].index(first_rank + rank)
        own = {
            "SLURM_PROCID": str(first_rank + rank),
            "SLURM_LOCALID": str(local),
        }
        yield PlannedTask(rank, node, local, on_node[node] | own)
