"""srun: run tasks as a step of a job, which it first asks for if it is not in one."""

import posixpath
import re
from contextlib import suppress

from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.states import JobState
from simcore.execution.executor import Executor, components
from simcore.shell.command import Outcome, Progress
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.slurm.errors import RejectedError, rejection
from simcore.slurm.launch import environment, submitting
from simcore.slurm.launch.launcher import Component, Launcher
from simcore.slurm.launch.lookup import jobs_named
from simcore.slurm.launch.options import (
    MEMORY_OPTIONS,
    Options,
    from_environment,
    layered,
    number,
)
from simcore.slurm.launch.per_task import check_variables_agree
from simcore.slurm.launch.requests import chosen_hosts, hints_one_thread, listed_nodes, megabytes
from simcore.slurm.launch.step_requests import check_step_gres, step_request, with_features
from simcore.slurm.launch.submissions import Submissions
from simcore.slurm.launch.submitting import launch_command
from simcore.slurm.launch.values import parse_node_range
from simcore.slurm.launch.waiting import Queued, request_allocation
from simcore.slurm.text.ids import parse_job_id, parse_ranges

_MPI_TYPES = ("none", "pmi2", "pmix")
_BINDING = re.compile(
    r"q|quiet|v|verbose|no|none|rank|rank_ldom|(socket|core|thread|ldom|board)s?"
    r"|(map|mask)_(cpu|ldom):.*|[0-9a-fx*]+",
    re.IGNORECASE,
)
_SHAPE_OF_OWN_STEP = ("cpus-per-task", "distribution", "gpus-per-task", "overcommit")
_FLAG_VARIABLES = {"label": "SLURM_LABELIO", "overcommit": "SLURM_OVERCOMMIT"}
_BOUND_TO_THREADS = {
    "SLURM_CPU_BIND": "quiet,threads", "SLURM_CPU_BIND_LIST": "", "SLURM_CPU_BIND_TYPE": "threads",
    "SLURM_CPU_BIND_VERBOSE": "quiet",
}  # fmt: skip
_MANUAL = """\
srun starts COMMAND once for each task, on the nodes of a job, and waits for them all. In a \
batch script or under salloc, the tasks are a step of that job, and srun takes its counts from \
the job. Elsewhere it first asks for a job of its own, and waits in the queue.

A step takes all of the job's CPUs on its nodes, so steps in the background wait for each other \
unless they are given --exact or -c. srun inherits -c (--cpus-per-task) from sbatch and salloc.

srun --pty bash gives you a shell on a compute node. Leave it with exit."""


def _component(
    proc: Process, job: Job, options: Options, shape: Options, command: list[str]
) -> Component:
    hosts = proc.service(Executor).controller.layout(job)
    try:
        check_step_gres(shape, job, hosts, proc.service(Executor).controller.spec)
        asked = step_request(shape, hosts, lambda text: submitting.inform(proc, options, text))
    except RefusedError as error:
        raise rejection(error, f"Unable to create step for job {job.id}") from None
    if shape.get("constraint"):
        asked = with_features(asked, shape["constraint"], proc.service(Executor).controller.nodes)
    resources = job.request.resources
    counted = asked.gpus is not None or asked.gpus_per_node is not None or asked.gpus_per_task
    if job.demand.whole and not (counted or resources.gpus or resources.gpus_per_task):
        # A job on whole nodes holds all their GPUs, but its steps get those that it asked for.
        wanted = sum(gres.count for gres in resources.gres if gres.name == "gpu")
        asked = asked._replace(gpus_per_node=wanted)
    return Component(job.id, options, asked, command, _option_variables(options))


def _option_variables(options: Options) -> dict[str, str]:
    variables = environment.echoed(options) | environment.per_task_variables(options)
    variables |= {name: "1" for key, name in _FLAG_VARIABLES.items() if key in options}
    if "job-name" in options:
        variables["SLURM_JOB_NAME"] = options["job-name"]
    if binding := variables.get("SLURM_TRES_BIND"):
        variables["SLURMD_TRES_BIND"] = binding
    if hints_one_thread(options):
        variables["SLURM_THREADS_PER_CORE"] = "1"
    if "SLURM_THREADS_PER_CORE" in variables and "cpu-bind" not in options:
        variables |= _BOUND_TO_THREADS
    return variables


def _name_distribution(component: Component, cpus_per_task: int = 1) -> None:
    """Slurm calls a step of one CPU for each node cyclic."""
    one_each = component.asked.tasks * cpus_per_task <= component.asked.nodes
    component.variables.setdefault("SLURM_DISTRIBUTION", "cyclic" if one_each else "block")


class QueuedSrun(Queued, tag="srun_queued"):
    components: list[tuple[Options, list[str]]]

    def granted(self, proc: Process, job: Job) -> Progress:
        executor, parts = proc.service(Executor), []
        for part, (options, command) in zip(
            components(executor.controller, job), self.components, strict=True
        ):
            hosts, resources = executor.controller.layout(part), part.request.resources
            shape = {key: options[key] for key in _SHAPE_OF_OWN_STEP if key in options}
            counted = resources.tasks or resources.tasks_per_node
            shape["ntasks"] = str(
                max(len(hosts), sum(host.tasks for host in hosts) if counted else 0)
            )
            if chosen := chosen_hosts(options):
                shape.update(nodelist=options["nodelist"], ntasks=str(len(chosen)))
            if "exclusive" in options and counted:
                shape["exact"] = ""
            elif "exclusive" in options and "cpus-per-task" in options:
                del shape["ntasks"]  # as many as fit
            component = _component(proc, part, options, shape, command)
            component.asked = component.asked._replace(tasks_per_node=resources.tasks_per_node)
            if submission := proc.service(Submissions).of(part):
                component.variables |= environment.job_variables(
                    executor.controller, part, hosts, submission
                )
            if "mem" in options or "mem-per-cpu" in options:
                _name_distribution(component)
            for key, name in zip(MEMORY_OPTIONS, ("NODE", "CPU", "GPU"), strict=True):
                if key in options:
                    component.variables[f"SLURM_MEM_PER_{name}"] = str(megabytes(options, key))
            parts.append(component)
        if job.het_id:
            shared = environment.component_variables([each.variables for each in parts], srun=True)
            for component in parts:
                component.variables |= shared
        return Launcher(parts, job.id, proc.now)


def _running_job(proc: Process, job_id: str) -> Job:
    jobs = jobs_named(proc.service(Executor).controller, named := parse_job_id(job_id))
    job = next((job for job in jobs if job.id == named.job), jobs[0] if jobs else None)
    hint = f"srun: Check SLURM_JOB_ID environment variable. Expired or invalid job {job_id}"
    unconfirmed = f"Unable to confirm allocation for job {job_id}"
    if job is None:
        raise RejectedError(f"{unconfirmed}: Invalid job id specified", after=hint)
    if job.finished or job.completing:
        raise RejectedError(f"Slurm job {job_id} has expired", after=hint)
    if job.state is JobState.PENDING or job.configuring:
        raise RejectedError(f"{unconfirmed}: Job is pending execution", after=hint)
    if job.user != proc.user or not job.driven:
        raise RejectedError(f"Unable to create step for job {job_id}: Access/permission denied")
    return job


def _options(proc: Process, args: Args, offset: int | None = None) -> Options:
    env = proc.env
    if offset is not None:
        suffix = f"_HET_GROUP_{offset}"
        own = {
            name.removesuffix(suffix): value for name, value in env.items() if name.endswith(suffix)
        }
        env = {name: value for name, value in env.items() if f"{name}_HET_GROUP_0" not in env} | own
        env.pop("SLURM_NNODES", None)
    if not ("cpus-per-task" in args or "tres-per-task" in args):
        check_variables_agree(env)
    variables = from_environment("srun", env)
    ignored = {"job-name"} if "jobid" in args or "jobid" in dict(variables) else set()
    if any(key in args for key in ("gpus", "gpus-per-task")) or args.get("gres") == "none":
        ignored.add("gpus-per-node")
    recounts = "nodes" in args and "ntasks-per-node" in dict([*variables, *args.options])
    if recounts or args.get("distribution") == "arbitrary":
        ignored.add("ntasks")
    options = layered({}, [item for item in variables if item[0] not in ignored], args.options)
    if sum(key in options and key not in args for key in MEMORY_OPTIONS) > 1:
        names = "SLURM_MEM_PER_CPU, SLURM_MEM_PER_GPU, and SLURM_MEM_PER_NODE"
        raise RejectedError(f"{names} are mutually exclusive.", level="fatal: ")
    return options


def _trim_nodelist(options: Options) -> None:
    most = parse_node_range(options["nodes"])[1]
    with suppress(RefusedError):
        if most and len(listed := listed_nodes(options)) > most:
            options["nodelist"] = ",".join(listed[:most])


def _check_binding(proc: Process, options: Options) -> None:
    binds = "TaskPlugin" in proc.service(Executor).controller.spec.extra
    if binds and {"v", "verbose"} & set(options["cpu-bind"].lower().split(",")):
        proc.error("this simulator does not bind tasks to CPUs, so it has no masks to show")
    for item in options["cpu-bind"].split(","):
        if not _BINDING.fullmatch(item):
            raise RejectedError(
                f'unrecognized --cpu-bind argument "{item}"',
                after="srun: fatal: Failed to parse --cpu-bind= values.",
            )


def _check_for_tasks(proc: Process, options: Options) -> None:
    if options.get("mpi", "none").partition("_")[0] not in _MPI_TYPES:
        raise RejectedError(f"Invalid MPI type '{options['mpi']}', --mpi=list for acceptable types")
    if "nodes" in options and "jobid" not in options and "arbitrary" not in options.values():
        _trim_nodelist(options)
    if "cpu-bind" in options:
        _check_binding(proc, options)
    if "pty" in options and not proc.isatty(0):
        proc.error("error: ioctl(TIOCGWINSZ): Inappropriate ioctl for device")
        proc.error("error: Not using a pseudo-terminal, disregarding --pty option")
        del options["pty"]


def _part_of(proc: Process, job: Job, offset: int) -> Job:
    parts = components(proc.service(Executor).controller, job)
    if offset < len(parts):
        return parts[offset]
    if job.het_id:
        highest = f"exceeds highest hetjob index ({offset} > {len(parts) - 1})"
        raise RejectedError(f"Requested het-group offset {highest}")
    raise RejectedError(
        f"Attempt to run a job step with het group value of {offset}, but the job allocation has "
        "maximum value of 0"
    )


def _warn_of_cpus(proc: Process, job: Job, options: Options) -> None:
    if (each := number(options, "cpus-per-task")) is None:
        return
    if "whole" in options:
        submitting.inform(proc, options, "Ignoring --whole since -c/--cpus-per-task used")
    if each > (granted := job.request.resources.cpus_per_task or each):
        excess = f"Job step's --cpus-per-task value exceeds that of job ({each} > {granted})."
        submitting.inform(proc, options, f"{excess} Job step may never run.")


def _in_existing_job(proc: Process, job: Job, options: Options, args: Args) -> Component:
    executor = proc.service(Executor)
    submitting.check_options(proc, options)
    _check_for_tasks(proc, options)
    _warn_of_cpus(proc, job, options)
    component = _component(proc, job, options, options, args.operands)
    hosts, variables = executor.controller.layout(job), component.variables
    if proc.env.get("SLURM_JOB_ID") != str(job.id) and (
        submission := proc.service(Submissions).of(job)
    ):
        variables |= environment.job_variables(executor.controller, job, hosts, submission)
        variables["SLURM_JOB_ID"] = variables["SLURM_JOBID"] = str(job.het_id or job.id)
    _name_distribution(component, component.asked.cpus_per_task)
    return component


def _step_components(proc: Process, job: Job, typed: list[Args]) -> list[Component]:
    found: list[Component] = []
    for position, args in enumerate(typed):
        groups = args.get("het-group") or str(position + job.het_offset)
        for offset in sorted({offset for span in parse_ranges(groups) for offset in span}):
            part = _part_of(proc, job, offset)
            if any(other.job == part.id for other in found):
                raise RejectedError("Duplicate het groups in single srun not supported")
            options = _options(proc, args, offset if job.het_id else None)
            if found:
                # Each component's step has its own component's memory.
                earlier = {key: value for key, value in found[-1].options.items() if key != "mem"}
                submitting.inherit([earlier, options])
            found.append(_in_existing_job(proc, part, options, args))
    return found


@launch_command(
    "srun",
    "run tasks in parallel on the nodes of a job",
    usage="[OPTION]... COMMAND [ARGUMENT]...",
    manual=_MANUAL,
    operands="command",
)
def srun(proc: Process, typed: list[Args]) -> Outcome:
    if typed[0].get("mpi") == "list":
        proc.write("MPI plugin types are...\n" + "".join(f"\t{name}\n" for name in _MPI_TYPES))
        return 0
    parts = [_options(proc, args) for args in typed]
    for later, earlier in zip(typed[::-1], typed[-2::-1], strict=False):
        earlier.operands = earlier.operands or later.operands
    if not typed[-1].operands:
        raise RejectedError("No command given to execute.", level="fatal: ")
    if "jobid" in parts[0] and "test-only" not in parts[0]:
        job = _running_job(proc, parts[0]["jobid"])
        return Launcher(_step_components(proc, job, typed), 0, proc.now)
    submitting.inherit(parts)
    asked, name = [], posixpath.basename(typed[0].operands[0])
    for options, args in zip(parts, typed, strict=True):
        submitting.check_options(proc, options)
        _check_for_tasks(proc, options)
        asked.append((options, name, args.operands[0]))
    if (own := request_allocation(proc, "srun", asked)) is None:
        return 0
    commands = [(options, args.operands) for options, args in zip(parts, typed, strict=True)]
    return QueuedSrun(own.id, parts[0], proc.now, False, commands)
