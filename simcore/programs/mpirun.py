"""mpirun and mpiexec, after Open MPI's: they start one process for each slot of the job."""

import posixpath
import re
from collections import Counter
from itertools import groupby

from msgspec import Struct

from simcore.cluster.jobs import Job
from simcore.errors import InputError
from simcore.execution.executor import Executor
from simcore.execution.placement import MAX_TASKS, NodeShare, rank_nodes, task_slots
from simcore.execution.records import BATCH_STEP
from simcore.programs.hosts import ClusterHosts
from simcore.programs.service import Programs
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, Wait, command
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Exit, Process
from simcore.shell.kernel.loader import locate
from simcore.shell.kernel.streams import NULL
from simcore.shell.options import Args, Option
from simcore.shell.signals import SIGKILL, SIGTERM, describe_signal
from simcore.shell.text import decode
from simcore.units import SECOND, Millis

_RULE = "-" * 74
_RANK_FUEL = 60
_VERSION = "mpirun (Open MPI) 4.1.4"
_HOST_FILES = ("f", "hostfile", "machinefile")
_COUNTS = ("n", "np", "c")
_PLACING = {"H", "host", "hosts", "N", "npernode", "ppn", *_HOST_FILES}
_HOST = re.compile(
    r"([\w.-]+)(?::(\d{1,6})|\s+(?:slots|cpu)\s*=\s*(\d{1,6}))?(?:\s+max.slots=\d+)?"
)
# Open MPI takes one dash or two before any option. The number is how many values follow.
_ARITY = {
    **dict.fromkeys(("n", "np", "c", "N", "npernode", "ppn", "x", "map-by", "wdir"), 1),
    **dict.fromkeys(("bind-to", "rank-by", "H", "host", "hosts", *_HOST_FILES), 1),
    **dict.fromkeys(("allow-run-as-root", "bind-to-core", "bind-to-none"), 0),
    **dict.fromkeys(("oversubscribe", "pernode", "bynode", "version", "V", "h", "help"), 0),
    **dict.fromkeys(("report-bindings", "use-hwthread-cpus", "v", "verbose", "q", "quiet"), 0),
    "mca": 2,
    "hydra": 0,  # As MPICH's launcher: a bare host is one slot, and slots are no limit.
}


class Mpirun(Task, tag="mpirun"):
    pids: list[int]
    hosts: list[str]
    left: list[int]
    failure: Exit | None = None
    has_aborted: bool = False  # the rank that failed called MPI_Abort, and has said so
    stop_at: Millis | None = None

    def step(self, proc: Process) -> Progress:
        for pid in list(self.left):
            if ended := proc.reap(pid):
                self.left.remove(pid)
                self.failure = self.failure or (ended if ended.status else None)
        if self.left and not self.failure:
            self._look_for_absent_rank(proc)
        if self.failure and self.left:
            self.stop_at = self.stop_at or proc.now + SECOND
            if proc.now < self.stop_at:
                return Wait(self.stop_at, child=True)
            self._signal(proc, SIGTERM)
            if any(pid in proc.exits for pid in self.left):
                return AGAIN
        if self.left:
            is_incomplete = len(self.left) < len(self.pids)
            return Wait(child=True, on=(rank_waits(proc.pid),) * is_incomplete)
        return self._report(proc, self.failure) if self.failure else 0

    def _look_for_absent_rank(self, proc: Process) -> None:
        """One that has ended while the others wait for it in MPI_Init."""
        if len(self.left) == len(self.pids):
            return
        launch = launch_of(proc.kernel.processes[self.left[0]])[0]
        if f"{launch} mpi" in proc.service(Programs).state.gathering:
            pid = next(pid for pid in self.pids if pid not in self.left)
            self.failure = Exit(pid, 0, 0, (), 0, 0, "")

    def _report(self, proc: Process, failure: Exit) -> int:
        if self.has_aborted:
            return failure.status
        rank = self.pids.index(failure.pid)
        who = f"process rank {rank} with PID {failure.pid} on node {self.hosts[rank]}"
        if not failure.status:
            cause = 'It did not call "init", or it did not call "finalize".'
            _boxed(proc, f"{proc.name} has exited due to {who} exiting improperly.\n{cause}")
            return 1
        _boxed(
            proc,
            "Primary job  terminated normally, but 1 process returned\n"
            "a non-zero exit code. Per user-direction, the job has been aborted.",
        )
        if signal := failure.signal:
            fate = f"exited on signal {signal} ({describe_signal(signal)})"
            _boxed(proc, f"{proc.name} noticed that {who} {fate}.")
        else:
            _boxed(
                proc,
                f"{proc.name} detected that one or more processes exited with non-zero status, "
                "thus causing\nthe job to be terminated. The first process to do so was:\n\n"
                f"  Process name: [[{proc.pid},1],{rank}]\n  Exit code:    {failure.code}",
            )
        return failure.status

    def killed(self, proc: Process, signal: int) -> None:
        self._signal(proc, SIGKILL if signal == SIGKILL else SIGTERM)

    def _signal(self, proc: Process, signal: int) -> None:
        """Each rank and all that it has started, as if it led a process group."""
        family = dict.fromkeys(self.left)
        for each in proc.kernel.processes.values():
            if each.parent in family:
                family[each.pid] = None
        for pid in family:
            proc.kernel.signal(pid, signal)


def rank_waits(mpirun: int) -> str:
    """The condition that is woken when one of its ranks starts to wait in MPI_Init."""
    return f"mpirun:{mpirun}"


def mpirun_of(proc: Process) -> tuple[Process, Mpirun, int] | None:
    """The mpirun that started a process or its ancestor, and its rank there."""
    child = proc
    while parent := proc.kernel.processes.get(child.parent):
        if isinstance(task := parent.task, Mpirun) and child.pid in task.pids:
            return parent, task, task.pids.index(child.pid)
        child = parent
    return None


def launch_of(proc: Process) -> tuple[str, int, int]:
    """A name for the launch that the process is part of, its rank there, and the size."""
    if found := mpirun_of(proc):
        parent, task, rank = found
        step = proc.group[:2] if proc.group != parent.group else ()
        return "{}.{}".format(*step) if step else f"mpirun {parent.pid}", rank, len(task.pids)
    running = proc.service(Executor).running.step_of(proc.group)
    if running and running.record.id != BATCH_STEP:
        return f"{running.record.job}.{running.record.id}", proc.group[2], sum(running.record.tasks)
    return "", 0, 1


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


def _parse_all(words: list[str]) -> tuple[_Request, list[_Request]]:
    """The whole request, and one for each of the programs that colons part."""
    parts = [_parse(list(part)) for is_colon, part in groupby(words, ":".__eq__) if not is_colon]
    if len(parts) < 2:
        return (only := parts[0] if parts else _parse([])), [only]
    counts = [part.count(*_COUNTS) for part in parts]
    if not all(counts) or any(part.options.keys() & _PLACING for part in parts[1:]):
        raise CommandError("with several programs, give each its -n, and only the first its hosts")
    options = {key: value for part in parts for key, value in part.options.items()}
    return _Request(options | {"n": str(sum(filter(None, counts)))}, [], parts[0].command), parts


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
        cpus = ClusterHosts(proc.service(Programs)).machine(proc.host).cpus
        return [NodeShare(proc.host, cpus, 0, (), cpus)]
    hosts = proc.service(Executor).controller.layout(job)
    return [
        NodeShare(h.name, h.cpus, 0, h.gpu_ids, slots)
        for h, slots in zip(hosts, task_slots(job, hosts), strict=True)
    ]


def _named_hosts(proc: Process, request: _Request, shares: list[NodeShare]) -> list[NodeShare]:
    """The shares that a host file or a list names. A bare name in a file has all its slots."""
    options = request.options
    listed = [options[key] for key in ("H", "host", "hosts") if key in options]
    entries = [entry for text in listed for entry in text.split(",")]
    for path in () if listed else (options[key] for key in _HOST_FILES if key in options):
        try:
            text = decode(proc.files.read(path)).removeprefix("\ufeff")
        except FsError as error:
            raise CommandError(f"unable to open the hostfile {path}: {error}") from None
        entries += filter(None, (line.partition("#")[0].strip() for line in text.splitlines()))
        if not entries:
            raise CommandError(f"the hostfile {path} names no hosts")
    known, slots = {share.name: share for share in shares}, dict[str, list[int | None]]()
    for entry in entries:
        if not (match := _HOST.fullmatch(entry)):
            raise CommandError(f"cannot read the host '{entry[:80]}': write NAME or NAME slots=N")
        name = proc.host if match[1] in ("localhost", "127.0.0.1") else match[1].partition(".")[0]
        if name not in known:
            raise CommandError(
                f"the host {name} is not in the present allocation, which is {','.join(known)}"
            )
        slots.setdefault(name, []).append(int(n) if (n := match[2] or match[3]) else None)
    return [
        known[name]
        if counts == [None] and not (listed or "hydra" in options)
        else known[name]._replace(tasks=sum(1 if count is None else count for count in counts))
        for name, counts in slots.items()
    ] or shares


def _map_ranks(request: _Request, shares: list[NodeShare]) -> list[int] | None:
    """The node of each rank, or None if there are too few slots."""
    per_node = request.count("N", "npernode", "ppn")
    slots = [per_node or share.tasks for share in shares]
    size = request.count(*_COUNTS) or sum(slots)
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
    if not (fits or crowded or "hydra" in request.options):
        return None
    return dealt + [extra % len(shares) for extra in range(size - len(dealt))]


def _start(
    proc: Process, parts: list[_Request], job: Job | None, shares: list[NodeShare], nodes: list[int]
) -> Mpirun:
    executor, counts = proc.service(Executor), Counter(nodes)
    requests = [part for part in parts for _ in range(part.count(*_COUNTS) or len(nodes))]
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
        request = requests[rank]
        env = proc.env | dict(item.split("=", 1) for item in request.exports if "=" in item)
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
    usage="[-n COUNT] [OPTION]... PROGRAM [ARGUMENT]... [: -n COUNT PROGRAM...]",
    aliases=("mpiexec",),
    raw=True,
    operands="command",
    options=[
        Option("-n --np=COUNT", "start this many ranks; by default, one for each task of the job"),
        Option("-N --npernode=COUNT", "start this many ranks on each node"),
        Option("--map-by=HOW", "node: deal ranks in turn; ppr:N:node: N on each node"),
        Option("--hostfile=FILE", "use these hosts of the job, each as NAME or NAME slots=N"),
        Option("--host=NAME:SLOTS,...", "the same, as a list"),
        Option("--oversubscribe", "allow more ranks than the job has tasks"),
        Option("-x NAME=VALUE", "set a variable for the ranks"),
    ],
    manual="In a job, mpirun finds the nodes and the number of tasks by itself. Outside one, "
    "every rank runs on the login node. A program that does not use MPI is simply run many times.",
)
def mpirun(proc: Process, args: Args) -> Outcome:
    request, parts = _parse_all(args.operands)
    if request.options.keys() & {"h", "help"}:
        proc.write(proc.kernel.commands["mpirun"].help_text())
        return 0
    if request.options.keys() & {"V", "version"}:
        proc.print(_VERSION)
        return 0
    if not all(part.command for part in parts):
        _boxed(proc, f"{proc.name} could not find anything to do. Name a program to run.")
        return 1
    if "report-bindings" in request.options:
        proc.error("this simulator does not bind ranks to CPUs, so it has no bindings to report")
    job = _job_of(proc)
    shares = _named_hosts(proc, request, _slots(proc, job))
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
        for request in parts:
            _locate(proc, request)
        return _start(proc, parts, job, shares, nodes)
    except FsError as error:
        _boxed(proc, f"{proc.name} was unable to launch {request.command[0]}: {error}")
        return 134 if error.errno is Errno.ENOENT and "/" not in request.command[0] else 132
    except InputError as error:
        raise CommandError(str(error)) from None


def _locate(proc: Process, request: _Request) -> None:
    """A program keeps the name that was typed, if its ranks can find it by that."""
    found = locate(proc.files, name := request.command[0], proc.env.get("PATH", "") + ":.")
    if "wdir" in request.options or (found.startswith("./") and "/" not in name):
        request.command[0] = posixpath.join(proc.cwd, found)
    if "wdir" in request.options:
        proc.files.enter(request.options["wdir"])
        request.options["wdir"] = proc.files.realpath(request.options["wdir"])
