"""What a node has logged: slurmd's lines about its jobs, and the kernel's messages."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Final, TypeAlias, get_args

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.execution.executor import Executor
from simcore.execution.messages import Log, NodeMessage, NodeMessages, Severity
from simcore.execution.records import BATCH_STEP, StepRecord
from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs.hosts import KERNEL_RELEASE
from simcore.shell.fs.layout import UserIds
from simcore.shell.kernel import Kernel, Process
from simcore.shell.options import Args
from simcore.shell.text import encode
from simcore.slurm import RELEASE
from simcore.slurm.text.ids import sluid
from simcore.slurm.text.times import log_date
from simcore.units import SECOND, Millis

Line: TypeAlias = tuple[Millis, str]

_MOST_JOBS: Final = 200
_MOST_STEPS: Final = 20  # of each job
_LEVELS: Final = get_args(Severity)


def _runs_on(kernel: Kernel, host: str) -> Iterator[tuple[Job, list[StepRecord]]]:
    executor = kernel.service(Executor)
    node, history = executor.controller.nodes.numbers.get(host), executor.controller.history
    jobs = [] if node is None else history(duplicates=True)
    kernel.step_fuel += 3 * len(jobs)
    for job in [job for job in jobs if nodesets.contains(job.nodes, node or 0)][-_MOST_JOBS:]:
        steps = executor.steps(job.id)
        kernel.step_fuel += 50 + len(steps)
        here = [step for step in steps if step.restart == job.restarts and host in step.nodes]
        yield job, here[-_MOST_STEPS:]


def _declared(kernel: Kernel, host: str, log: Log) -> Iterator[NodeMessage]:
    nodes = kernel.service(Executor).controller.nodes
    for message in kernel.service(NodeMessages).lines if host in nodes.numbers else ():
        is_due = message.log == log and message.at <= kernel.now
        if is_due and nodesets.contains(nodes.parse(message.hosts), nodes.numbers[host]):
            yield message


def _done(step: str, code: int, signal: int) -> str:
    status = f"step_rc: {code << 8 | signal}, slurm_rc: 0 - No error"
    return f"[{step}] stepd_cleanup: done with step ({status})"


def _about_job(job: Job, steps: list[StepRecord], is_first: bool, uid: int) -> Iterator[Line]:
    launch = f"Launching batch JobId={job.id} SLUID={sluid(job)} for UID {uid}"
    if not job.driven and is_first and job.start is not None:
        yield job.start, launch
        if job.end is not None and job.finished:
            yield job.end, _done(f"{job.id}.batch", job.exit_code, job.exit_signal)
    for step in steps:
        name = f"{job.id}.{step.label}"
        if step.id == BATCH_STEP:
            yield step.start, launch
        else:
            yield step.start, f"launch task StepId={name} request from UID:{uid} GID:{uid}"
        if step.end is None:
            continue
        if step.unopened:
            yield step.end, f"[{name}] error: Could not open stdout file {': '.join(step.unopened)}"
        if step.state == "OUT_OF_MEMORY":
            yield step.end, f"[{name}] error: Detected an oom_kill event in StepId={name}."
        yield step.end, _done(name, step.exit_code, step.signal)


def slurmd_log(kernel: Kernel, host: str) -> bytes:
    controller, ids = kernel.service(Executor).controller, UserIds(kernel.fs)
    lines = [(controller.started_at, f"slurmd version {RELEASE} started")]
    for job, steps in _runs_on(kernel, host):
        is_first = controller.nodes.names[job.nodes[0]] == host
        lines += _about_job(job, steps, is_first, ids[job.user])
    lines += [(message.at, message.text) for message in _declared(kernel, host, "slurmd")]
    lines.sort(key=itemgetter(0))
    return encode("".join(f"[{log_date(at)}] {text}\n" for at, text in lines))


def _kernel_lines(kernel: Kernel, host: str, boot: Millis) -> Iterator[tuple[Millis, str, str]]:
    facts, ids = kernel.fs.hosts.facts(host), UserIds(kernel.fs)
    yield boot, "notice", f"Linux version {KERNEL_RELEASE} #1 SMP"
    yield boot, "info", f"smp: Brought up {facts.sockets} nodes, {facts.cpus} CPUs"
    yield boot, "info", "EDAC MC: Ver: 3.0.0"
    for job, steps in _runs_on(kernel, host):
        for step in steps:
            if step.state == "OUT_OF_MEMORY" and host == (step.max_rss_node or step.nodes[0]):
                group = f"/system.slice/slurmstepd.scope/job_{job.id}"
                details = f"oom_memcg={group},uid={ids[job.user]}"
                yield step.end or 0, "info", f"oom-kill:constraint=CONSTRAINT_MEMCG,{details}"
                killed = f"Killed process ({step.name}) anon-rss:{step.max_rss_kb}kB"
                yield step.end or 0, "err", f"Memory cgroup out of memory: {killed}"
    for message in _declared(kernel, host, "kernel"):
        yield max(message.at, boot), message.level, message.text


@command(
    "dmesg",
    "print the kernel's messages on this node",
    usage="[OPTION]...",
    manual="Only an operator may read them. For a compute node, type ssh NODE dmesg -T.",
    operands=(),
    options=options("""
        -T --ctime  show dates, and not the seconds since the node started
        -t --notime  show no times
        -l --level=LIST  only these levels, such as err,warn
        -k --kernel
        -P --nopager
        lacking: -C -c -d -e -f -H -r -W -w -x --follow --human --clear --since --until
    """),
)
def dmesg(proc: Process, args: Args) -> int:
    controller = proc.service(Executor).controller
    if proc.user not in ("root", *controller.operators):
        raise CommandError("read kernel buffer failed: Operation not permitted")
    levels = args["level"].split(",") if "level" in args else _LEVELS
    for level in (level for level in levels if level not in _LEVELS):
        raise CommandError(f"unknown level '{level}'")
    boot = controller.started_at
    for at, level, text in sorted(_kernel_lines(proc.kernel, proc.host, boot), key=itemgetter(0)):
        seconds = f"{(at - boot) / SECOND:12.6f}"
        stamp = format_time("%a %b %e %T %Y", moment(at)) if "ctime" in args else seconds
        if level in levels:
            proc.print(text if "notime" in args else f"[{stamp}] {text}")
    return 0
