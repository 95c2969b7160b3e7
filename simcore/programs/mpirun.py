"""mpirun and mpiexec, after Open MPI's: they start one process for each slot of the job."""

import posixpath
import re
from collections import Counter

from msgspec import Struct

from simcore.cluster.jobs import Job
from simcore.errors import InputError
from simcore.execution.executor import Executor
from simcore.execution.placement import MAX_TASKS, NodeShare, rank_nodes, task_slots
from simcore.programs.hosts import LOGIN_NODE
from simcore.shell.command import CommandError, Outcome, Progress, Task, Wait, command
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Exit, Process
from simcore.shell.kernel.loader import locate
from simcore.shell.kernel.streams import NULL
from simcore.shell.options import Args, Option
from simcore.shell.signals import SIGKILL, SIGTERM, describe_signal

_RULE = "-" * 74
_RANK_FUEL = 60
_VERSION = "mpirun (Open MPI) 4.1.4"
# Open MPI takes one dash or two before any option. The number is how many values follow.
_ARITY = {
    **dict.fromkeys(("n", "np", "c", "N", "npernode", "ppn", "x", "map-by", "wdir"), 1),
    **dict.fromkeys(("bind-to", "rank-by", "H", "host", "hostfile", "machinefile"), 1),
    **dict.fromkeys(("oversubscribe", "pernode", "bynode", "version", "V", "h", "help"), 0),
    **dict.fromkeys(("report-bindings", "use-hwthread-cpus", "v", "verbose", "q", "quiet"), 0),
    "mca": 2,
}


class Mpirun(Task, tag="mpirun"):
    pids: list[int]
    hosts: list[str]
    left: list[int]
    failure: Exit | None = None

    def step(self, proc: Process) -> Progress:
        for pid in list(self.left):
            if ended := proc.reap(pid):
                self.left.remove(pid)
                self.failure = self.failure or (ended if ended.status else None)
        if self.failure:
            self._signal(proc, SIGTERM)
        if self.left:
            return Wait(child=True)
        if self.failure is None:
            return 0
        rank = self.pids.index(self.failure.pid)
        fate = f"exited with status {self.failure.code}"
        if signal := self.failure.signal:
            fate = f"exited on signal {signal} ({describe_signal(signal)})"
        _boxed(
            proc, f"{proc.name} noticed that process rank {rank} on node {self.hosts[rank]} {fate}."
        )
        return self.failure.status

    def killed(self, proc: Process, signal: int) -> None:
        self._signal(proc, SIGKILL if signal == SIGKILL else SIGTERM)

    def _signal(self, proc: Process, signal: int) -> None:
        for pid in self.left:
            proc.kernel.signal(pid, signal)


def mpirun_world(proc: Process) -> tuple[str, int, int] | None:
    """The launch, rank and size of a process that mpirun started."""
    child = proc
    while parent := proc.kernel.processes.get(child.parent):
        if isinstance(task := parent.task, Mpirun) and child.pid in task.pids:
            step = proc.group[:2] if proc.group != parent.group else ()
            launch = "{}.{}".format(*step) if step else f"mpirun {parent.pid}"
            return launch, task.pids.index(child.pid), len(task.pids)
        child = parent
    return None


def _boxed(proc: Process, text: str) -> None:
    proc.warn(f"{_RULE}\n{text}\n{_RULE}\n")


class _Request(Struct):
    options: dict[str, str]
    exports: list[str]
    command: list[str]

    def count(self, *keys: str) -> int | None:
        for key in keys:
            if (text := self.options.get(key)) is None:
                continue
            if not re.fullmatch("0*[1-9][0-9]{0,8}", text):
                raise CommandError(f"-{key} needs a number from 1, not '{text}'")
            return int(text)
        return None


def _parse(words: list[str]) -> _Request:
    request = _Request({}, [], list(words))
    while request.command and request.command[0].startswith("-"):
        word = request.command.pop(0)
        if word == "--":
            break
        key, equals, attached = word.lstrip("-").partition("=")
        if key not in _ARITY:
            raise CommandError(f'Error: unknown option "{word}"')
        request.command[:0] = [attached] if equals else []
        if len(request.command) < _ARITY[key]:
            raise CommandError(
                f'Error: option "{word}" did not have enough parameters ({_ARITY[key]})'
            )
        request.options[key] = request.command[0] if _ARITY[key] else ""
        request.exports += request.command[:1] if key == "x" else []
        del request.command[: _ARITY[key]]
    for key in ("H", "host", "hostfile", "machinefile"):
        if key in request.options:
            raise CommandError(f"--{key} is not simulated; mpirun uses the nodes of its job")
    if ":" in request.command:
        raise CommandError("several programs joined by : are not simulated")
    match request.options.get("map-by", "").lower().split(":"):
        case ["ppr", count, "node", *_]:
            request.options["N"] = count
        case ["node", *_]:
            request.options["bynode"] = ""
        case ["ppr" | "seq" | "dist" | "rankfile", *_]:
            raise CommandError(f"--map-by {request.options['map-by']} is not simulated")
    if request.options.get("rank-by", "slot").lower() not in ("slot", "core"):
        raise CommandError(f"--rank-by {request.options['rank-by']} is not simulated")
    if "pernode" in request.options:
        request.options["N"] = "1"
    return request


def _job_of(proc: Process) -> Job | None:
    executor = proc.service(Executor)
    job = executor.controller.jobs.get(job_id := executor.job_id_of(proc))
    live = job and job.user == proc.user and not (job.finished or job.completing)
    if job and live and executor.allocation(job):
        return job
    if job_id:
        raise CommandError(f"the allocation of job {job_id} has ended")
    return None


def _slots(proc: Process, job: Job | None) -> list[NodeShare]:
    if job is None:
        return [NodeShare(proc.host, LOGIN_NODE.cpus, 0, (), LOGIN_NODE.cpus)]
    hosts = proc.service(Executor).controller.layout(job)
    return [
        NodeShare(h.name, h.cpus, 0, h.gpu_ids, slots)
        for h, slots in zip(hosts, task_slots(job, hosts), strict=True)
    ]


def _map_ranks(request: _Request, shares: list[NodeShare]) -> list[int] | None:
    """The node of each rank, or None if there are too few slots."""
    per_node = request.count("N", "npernode", "ppn")
    slots = [per_node or share.tasks for share in shares]
    size = request.count("n", "np", "c") or sum(slots)
    if size > MAX_TASKS:
        raise CommandError(f"this simulator runs at most {MAX_TASKS} ranks at once")
    crowded = "oversubscribe" in " ".join(
        [*request.options, request.options.get("map-by", "").lower()]
    )
    dealt = rank_nodes([min(count, size) for count in slots], int("bynode" in request.options))[
        :size
    ]
    fits = len(dealt) == size and all(
        count <= shares[node].tasks for node, count in Counter(dealt).items()
    )
    if not fits and not crowded:
        return None
    return dealt + [extra % len(shares) for extra in range(size - len(dealt))]


def _start(
    proc: Process, request: _Request, job: Job | None, shares: list[NodeShare], nodes: list[int]
) -> Mpirun:
    executor, counts = proc.service(Executor), Counter(nodes)
    env = proc.env | {
        n: v for n, equals, v in (item.partition("=") for item in request.exports) if equals
    }
    step = None
    # On its own node, Open MPI starts the ranks itself. Only other nodes need a step.
    if job and not (proc.group and job.node_count == 1):
        used = [shares[node]._replace(tasks=counts[node]) for node in sorted(counts)]
        step = executor.new_step(proc, job, executor.next_step_id(job), "orted", used)
        step.overlaps, step.errors = True, proc.fds.get(2, NULL)
    else:
        proc.charge(_RANK_FUEL * len(nodes))
    task = Mpirun([], [shares[node].name for node in nodes], [])
    for rank, node in enumerate(nodes):
        own = {
            "RANK": rank,
            "SIZE": len(nodes),
            "LOCAL_RANK": nodes[:rank].count(node),
            "LOCAL_SIZE": counts[node],
        }
        pid = proc.spawn(
            request.command,
            env=env | {f"OMPI_COMM_WORLD_{name}": str(number) for name, number in own.items()},
            cwd=request.options.get("wdir"),
            host=shares[node].name,
            group=(step.record.job, step.record.id, rank) if step else None,
            fds={0: None} if rank else None,
            remote=True,
        )
        task.pids.append(pid)
    task.left = list(task.pids)
    if step:
        step.tasks = list(task.pids)
        executor.running.open(step)
    return task


@command(
    "mpirun",
    "start the ranks of an MPI program",
    usage="[-n COUNT] [OPTION]... PROGRAM [ARGUMENT]...",
    aliases=("mpiexec",),
    raw=True,
    operands="command",
    options=[
        Option("-n --np=COUNT", "start this many ranks; by default, one for each task of the job"),
        Option("-N --npernode=COUNT", "start this many ranks on each node"),
        Option("--map-by=HOW", "node: deal ranks in turn; ppr:N:node: N on each node"),
        Option("--oversubscribe", "allow more ranks than the job has tasks"),
        Option("-x NAME=VALUE", "set a variable for the ranks"),
    ],
    manual="In a job, mpirun finds the nodes and the number of tasks by itself. Outside one, "
    "every rank runs on the login node. A program that does not use MPI is simply run many times.",
)
def mpirun(proc: Process, args: Args) -> Outcome:
    request = _parse(args.operands)
    if request.options.keys() & {"h", "help"}:
        proc.write(proc.kernel.commands["mpirun"].help_text())
        return 0
    if request.options.keys() & {"V", "version"}:
        proc.print(_VERSION)
        return 0
    if not request.command:
        _boxed(proc, f"{proc.name} could not find anything to do. Name a program to run.")
        return 1
    if "report-bindings" in request.options:
        proc.error("this simulator does not bind ranks to CPUs, so it has no bindings to report")
    job = _job_of(proc)
    shares = _slots(proc, job)
    if (nodes := _map_ranks(request, shares)) is None:
        slots = sum(share.tasks for share in shares)
        _boxed(
            proc,
            "There are not enough slots available in the system to satisfy the request.\n"
            f"Slots: {slots}, one for each task of the job. Ask for more tasks,\n"
            "start fewer ranks, or pass --oversubscribe.",
        )
        return 1
    try:
        found = locate(proc.files, request.command[0], proc.env.get("PATH", "") + ":.")
        request.command[0] = posixpath.join(proc.cwd, found)
        if "wdir" in request.options:
            proc.files.enter(request.options["wdir"])
            request.options["wdir"] = proc.files.realpath(request.options["wdir"])
        return _start(proc, request, job, shares, nodes)
    except FsError as error:
        _boxed(proc, f"{proc.name} was unable to launch {request.command[0]}: {error}")
        return 134 if error.errno is Errno.ENOENT else 132
    except InputError as error:
        raise CommandError(str(error)) from None
