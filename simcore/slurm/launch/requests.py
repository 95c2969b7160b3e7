"""From a tool's options to what the controller is asked for."""

from collections import Counter
from collections.abc import Callable
from math import prod
from typing import TypeVar

from msgspec.structs import replace

from simcore.cluster import hostlists
from simcore.cluster.conf.values import parse_memory, parse_time_limit
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import UNLIMITED, JobRequest, Resources
from simcore.cluster.spec import ClusterSpec, Gres
from simcore.errors import InputError
from simcore.slurm.errors import (
    BAD_GRES,
    BAD_OPTION,
    BAD_TRES,
    WRONG_SHAPE,
    RejectedError,
    not_simulated,
)
from simcore.slurm.launch import values
from simcore.slurm.launch.option_table import Tool
from simcore.slurm.launch.options import Options, niceness, number
from simcore.slurm.launch.submissions import Submission
from simcore.slurm.text.dates import parse_date
from simcore.units import Millis

_Parsed = TypeVar("_Parsed")
_ONE_THREAD_HINTS = {"nomultithread", "compute_bound", "memory_bound"}


def _parsed(
    options: Options, key: str, parse: Callable[[str], _Parsed], refusal: Refusal
) -> _Parsed | None:
    """Some values pass the tool unchecked, and it is the controller that refuses them."""
    try:
        return parse(options[key]) if options.get(key) else None
    except (ValueError, InputError):
        raise RefusedError(refusal) from None


def _date(options: Options, key: str, now: Millis) -> Millis | None:
    try:
        return parse_date(options[key], now) if key in options else None
    except ValueError:
        raise RejectedError(f"Invalid --{key} specification", status=BAD_OPTION) from None


def megabytes(options: Options, key: str) -> int | None:
    return parse_memory(options[key]) if key in options else None


def time_limit(options: Options, key: str = "time") -> Millis | None:
    return (parse_time_limit(options[key]) or UNLIMITED) if key in options else None


def listed_nodes(options: Options, key: str = "nodelist") -> list[str]:
    if options.get(key, "").count("[") > options.get(key, "").count("]"):
        raise RejectedError("Invalid node list specified", level="fatal: ")
    names = _parsed(options, key, hostlists.expand, Refusal.INVALID_NODE_NAME)
    return list(dict.fromkeys(names or ()))


def chosen_hosts(options: Options) -> tuple[str, ...]:
    """The node of each rank under --distribution=arbitrary. Otherwise there are none."""
    if not options.get("distribution", "").lower().startswith("arbitrary"):
        return ()
    if not (hosts := _parsed(options, "nodelist", hostlists.expand, Refusal.INVALID_NODE_NAME)):
        raise RejectedError(
            "With Arbitrary distribution you need to specify a nodelist or hostfile with the -w "
            "option"
        )
    if (tasks := number(options, "ntasks") or len(hosts)) > len(hosts):
        raise RefusedError(Refusal.INVALID_TASK_COUNT)
    return tuple(hosts[:tasks])


def _even_layout(hosts: tuple[str, ...]) -> Options:
    counts = set(Counter(hosts).values())
    if len(counts) > 1:
        raise not_simulated("A new job whose arbitrary layout has more tasks on some nodes")
    return {"ntasks-per-node": str(counts.pop())}


def _resource(options: Options, key: str, parse: Callable[[str], _Parsed]) -> _Parsed | None:
    try:
        return _parsed(options, key, parse, Refusal.INVALID_GRES)
    except RefusedError:
        raise RejectedError(BAD_TRES) from None


def gpus_of(options: Options, key: str) -> Gres | None:
    gpus = _resource(options, key, values.parse_gpus)
    return gpus if gpus and gpus.count else None


def gres_per_node(options: Options) -> tuple[Gres, ...]:
    if options.get("gres", "").lstrip(":").isdecimal():
        raise RefusedError(Refusal.INVALID_TRES)
    gres = _resource(options, "gres", values.parse_gres) or ()
    gpus = gpus_of(options, "gpus-per-node")
    if per_socket := gpus_of(options, "gpus-per-socket"):
        if not (sockets := number(options, "sockets-per-node")):
            message = "--gpus-per-socket option requires --sockets-per-node specification"
            raise RejectedError(message, BAD_GRES)
        gpus = replace(per_socket, count=min(per_socket.count * sockets, 2**31))
    return (*(item for item in gres if item.name != "gpu"), gpus) if gpus else gres


def _counts(
    options: Options, warn: Callable[[str], None]
) -> tuple[tuple[int, int] | None, int | None]:
    """The range of nodes and the number of tasks, made to agree as Slurm's tools do it."""
    nodes = values.parse_node_range(options["nodes"]) if "nodes" in options else None
    tasks, per_node = number(options, "ntasks"), number(options, "ntasks-per-node")
    listed = len(listed_nodes(options))
    listed = min(listed, nodes[1]) if nodes else listed
    if listed > (nodes[0] if nodes else 1):
        nodes = (listed, nodes[1] if nodes else listed if tasks is None else max(listed, tasks))
    if nodes and tasks and tasks < nodes[0]:
        warn(f"warning: can't run {tasks} processes on {nodes[0]} nodes, setting nnodes to {tasks}")
        nodes = (tasks, tasks)
    fixed = nodes[0] == nodes[1] if nodes else "extra-node-info" in options
    if nodes and per_node and not tasks and fixed:
        tasks = min(nodes[0] * per_node, 2**31)
    elif not (tasks or per_node) and fixed and any((shape := _node_shape(options))[:2]):
        tasks = min(prod(filter(None, shape), start=nodes[0] if nodes else 1), 2**31)
    return nodes, tasks


def honoured_per_node(
    per_node: int | None, tasks: int | None, nodes: int | None, warn: Callable[[str], None]
) -> int | None:
    """srun drops an --ntasks-per-node that leaves no room for its tasks."""
    if not (per_node and tasks and nodes) or tasks <= per_node * nodes:
        return per_node
    warn(
        f"warning: can't honor --ntasks-per-node set to {per_node} which doesn't match the "
        f"requested tasks {tasks} with the maximum number of requested nodes {nodes}. "
        "Ignoring --ntasks-per-node."
    )
    return None


def _with_gpus(resources: Resources, options: Options) -> Resources:
    gres, gpus = gres_per_node(options), gpus_of(options, "gpus")
    per_task, tasks = gpus_of(options, "gpus-per-task"), resources.tasks
    on_node = sum(item.count for item in gres if item.name == "gpu")
    if per_gpu := number(options, "ntasks-per-gpu"):
        total = gpus.count if gpus else on_node * (resources.min_nodes or 1)
        if not total and not tasks:
            message = "--ntasks-per-tres needs either a GRES GPU specification or a node/ntask"
            raise RejectedError(f"gres_job_state_validate: {message} specification", BAD_GRES)
        tasks = tasks or min(total * per_gpu, 2**31)
        gpus = gpus if total else Gres(count=-(-tasks // per_gpu))
    if per_task and gpus and not tasks:
        tasks = max(1, gpus.count // per_task.count)
    elif per_task and not (resources.tasks_per_node or resources.max_nodes):
        tasks = tasks or resources.min_nodes
    problem, most_nodes = "", resources.max_nodes or resources.min_nodes or 0
    if per_task and not tasks:
        problem = (
            "Failed to validate job spec. --gpus-per-task or --tres-per-task used without either "
            "--gpus or -n/--ntasks is not allowed."
        )
    elif gpus and gpus.count < (resources.min_nodes or 0):
        problem = "Failed to validate job spec, --gpus < -N"
    elif gpus and on_node and resources.min_nodes and gpus.count // on_node > most_nodes:
        problem = (
            "Failed to validate job spec. Based on --gpu and --gres=gpu/--gpus-per-node required "
            f"nodes ({gpus.count // on_node}) doesn't fall between min_nodes "
            f"({resources.min_nodes}) and max_nodes ({most_nodes}) boundaries."
        )
    elif resources.memory_per_gpu and not (on_node or gpus or per_task):
        asked = f"mem_per_tres=gres/gpu:{resources.memory_per_gpu}"
        problem = f"Requested {asked} but did not request any GPU."
    if problem:
        raise RejectedError(problem, BAD_GRES)
    return replace(resources, gres=gres, gpus=gpus, gpus_per_task=per_task, tasks=tasks)


def hints_one_thread(options: Options) -> bool:
    """A hint yields to the options that say the same exactly."""
    hints = options.get("hint", "").split(",")
    return "ntasks-per-core" not in options and not _ONE_THREAD_HINTS.isdisjoint(hints)


def _node_shape(options: Options) -> list[int]:
    """The sockets, cores and threads that each node must have; 0 for any number."""
    shape = [*options.get("extra-node-info", "").replace("*", "").split(":"), "", ""]
    keys = ("sockets-per-node", "cores-per-socket", "threads-per-core")
    return [number(options, key) or int(part or 0) for key, part in zip(keys, shape, strict=False)]


def unfit_nodes(options: Options, spec: ClusterSpec) -> list[str]:
    """The controller knows no sockets, so nodes of the wrong shape are excluded by name."""
    sockets, cores, threads = _node_shape(options)
    return [
        group.names
        for group in spec.nodes
        if group.sockets < sockets
        or group.cores_per_socket < cores
        or group.threads_per_core < threads
    ]


def _with_topology(resources: Resources, options: Options, spec: ClusterSpec) -> Resources:
    unfit, threads = unfit_nodes(options, spec), _node_shape(options)[2]
    if len(unfit) == len(spec.nodes) and "hold" not in options:
        raise RefusedError(Refusal.NODE_CONFIGURATION, WRONG_SHAPE)
    if hints_one_thread(options):
        threads = 1
    per_node = resources.tasks_per_node
    if not per_node and resources.tasks and (per_socket := number(options, "ntasks-per-socket")):
        per_node = per_socket * max(group.sockets for group in spec.nodes)
    return replace(
        resources,
        exclude=",".join(filter(None, [resources.exclude, *unfit])),
        threads_per_core=threads or None,
        tasks_per_node=per_node,
    )


def _resources(
    options: Options, tool: Tool, spec: ClusterSpec, warn: Callable[[str], None]
) -> Resources:
    nodes, tasks = _counts(options, warn)
    if nodes and not nodes[1]:
        raise RefusedError(Refusal.INVALID_NODE_COUNT)
    listed, excluded = listed_nodes(options), listed_nodes(options, "exclude")
    if not set(listed).isdisjoint(excluded):
        raise RefusedError(Refusal.INVALID_NODE_NAME)
    listed = listed[: nodes[1]] if nodes else listed
    if hosts := chosen_hosts(options):
        options = options | _even_layout(hosts)
        nodes, tasks, listed = None, len(hosts), [*dict.fromkeys(hosts)]
    if "nodes" not in options and len(listed) <= (tasks or len(listed)):
        nodes = None
    per_node, least_cpus = number(options, "ntasks-per-node"), number(options, "mincpus") or 0
    if tool == "srun":
        per_node = honoured_per_node(per_node, tasks, nodes and nodes[0], warn)
    elif per_node and tasks and "overcommit" not in options:
        # Every node has room for --ntasks-per-node, even if there are fewer tasks than that.
        least_cpus = max(least_cpus, per_node * (number(options, "cpus-per-task") or 1))
    resources = Resources(
        min_nodes=nodes and max(nodes[0], 1),
        max_nodes=nodes[1]
        if nodes and nodes[1] > nodes[0] and "use-min-nodes" not in options
        else None,
        tasks=tasks,
        cpus_per_task=number(options, "cpus-per-task"),
        tasks_per_node=per_node,
        tasks_per_core=number(options, "ntasks-per-core") or None,
        min_cpus_per_node=least_cpus or None,
        memory_per_node=megabytes(options, "mem"),
        memory_per_cpu=megabytes(options, "mem-per-cpu"),
        memory_per_gpu=megabytes(options, "mem-per-gpu"),
        tmp_disk=megabytes(options, "tmp") or 0,
        cpus_per_gpu=number(options, "cpus-per-gpu"),
        constraint=options.get("constraint", ""),
        nodelist=hostlists.compress(listed[:tasks]),
        exclude=hostlists.compress(sorted(excluded, key=hostlists.sort_key)),
        exclusive=options.get("exclusive", "no").lower() in ("", "exclusive"),
        contiguous="contiguous" in options,
        overcommit="overcommit" in options,
        spread="spread-job" in options,
        node_counts=values.listed_node_counts(options.get("nodes", "")),
        prefer=options.get("prefer", ""),
    )
    return checked_size(_with_topology(_with_gpus(resources, options), options, spec))


def checked_size(asked: Resources) -> Resources:
    """Each count is in range by itself, but the totals must also fit in 64 bits."""
    nodes = max(asked.min_nodes or 1, asked.max_nodes or 1)
    tasks = max(asked.tasks or 1, nodes * (asked.tasks_per_node or 1))
    kinds = filter(None, (*asked.gres, asked.gpus, asked.gpus_per_task))
    gpus = tasks * max((gres.count for gres in kinds), default=1)
    cpus = tasks * max(asked.cpus_per_task or 1, asked.min_cpus_per_node or 1)
    memory = max(asked.memory_per_node or 1, asked.memory_per_cpu or 1, asked.memory_per_gpu or 1)
    if max(cpus, gpus * (asked.cpus_per_gpu or 1)) * memory >= 2**60:
        raise RejectedError("The totals of this request are too large for the simulator to count")
    return asked


def sharing_of(options: Options) -> str:
    word = options.get("exclusive", "").upper()
    return word if word in ("USER", "MCS", "TOPO") else ""


def build_request(
    base: JobRequest,
    submission: Submission,
    spec: ClusterSpec,
    now: Millis,
    warn: Callable[[str], None],
) -> JobRequest:
    """`base` says who asks and from where. Raises RefusedError or RejectedError."""
    options = submission.options
    if options.get("account") == "":
        raise RefusedError(Refusal.INVALID_ACCOUNT)
    is_early = "R" in options.get("signal", "").upper().rpartition(":")[0]
    if is_early and spec.settings.preemption.by == "none":
        raise RefusedError(Refusal.NO_PREEMPTION)
    if options.get("qos") == "":
        raise RefusedError(Refusal.INVALID_QOS)
    if "reboot" in options:
        warn("error: rebooting of nodes is only allowed for admins")
        raise RefusedError(Refusal.ACCESS_DENIED)
    begin, deadline = _date(options, "begin", now), _date(options, "deadline", now)
    if begin and deadline and begin > deadline:
        raise RejectedError("Incompatible begin and deadline time specification")
    dependencies = _parsed(options, "dependency", values.parse_dependency, Refusal.DEPENDENCY)
    size_limit = spec.settings.max_array_size
    mail_types = values.parse_mail_types(options.get("mail-type", "none"))
    kill = options.get("kill-on-invalid-dep")
    return replace(
        base,
        resources=_resources(options, submission.tool, spec, warn),
        time_limit=time_limit(options),
        time_min=time_limit(options, "time-min"),
        name=options.get("job-name", base.name),
        partitions=tuple(filter(None, options.get("partition", "").split(","))),
        account=options.get("account", "").lower(),
        qos=options.get("qos", "").lower(),
        reservation=options.get("reservation", ""),
        licenses=_parsed(options, "licenses", values.parse_licenses, Refusal.INVALID_LICENSES)
        or (),
        begin=begin,
        deadline=deadline,
        nice=niceness(options["nice"]) if "nice" in options else 0,
        hold="hold" in options,
        dependencies=dependencies[0] if dependencies else (),
        any_dependency=bool(dependencies and dependencies[1]),
        kill_on_invalid_dependency=None if kill is None else kill.lower() == "yes",
        array=_parsed(
            options,
            "array",
            lambda text: values.parse_array(text, size_limit),
            Refusal.INVALID_ARRAY,
        ),
        requeue=True if "requeue" in options else False if "no-requeue" in options else None,
        no_kill=options.get("no-kill", "off").lower() in ("", "set"),
        warning=values.parse_warning(options["signal"]) if "signal" in options else None,
        comment=options.get("comment", ""),
        wckey=options.get("wckey", ""),
        mail_user=options.get("mail-user", base.user if mail_types else ""),
        mail_types=mail_types,
        oversubscribe="oversubscribe" in options,
        shares_with=sharing_of(options),
        extra=options.get("extra", ""),
    )
