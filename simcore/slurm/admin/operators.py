"""A student as an operator: the rights, the files and the logs."""

from collections.abc import Iterator
from typing import Final

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.engine.log import LogEntry, Logged
from simcore.execution.executor import Executor
from simcore.shell.fs import Files, FsError
from simcore.shell.fs.layout import UserIds
from simcore.shell.text import encode
from simcore.slurm import RELEASE
from simcore.slurm.text.ids import id_text
from simcore.slurm.text.jobcomp import completion_line
from simcore.slurm.text.times import iso_date, log_date
from simcore.slurm.views.jobs import worst_exit
from simcore.units import SECOND

CONF: Final = "/etc/slurm/slurm.conf"
CONTROLLER_LOG: Final = "/var/log/slurm/slurmctld.log"
COMPLETION_LOG: Final = "/var/log/slurm/jobcomp.log"
# How many of the controller's entries the files hold.
_WRITTEN = "/var/spool/slurmctld/logged"
_ROTATE_AT = 1 << 20


def appoint(executor: Executor, user: str) -> None:
    """Make `user` an operator, who may edit slurm.conf and read the logs."""
    fs, controller = executor.kernel.fs, executor.controller
    controller.operators.add(user)
    root = Files(fs)
    for folder in ("/var/log/slurm", "/var/spool/slurmctld"):
        root.makedirs(folder)
    logs = root.stat("/var/log/slurm")
    logs.source = "logs"
    fs.keep(logs)
    root.chmod("/var/spool/slurmctld", 0o700)
    for path in ("/etc/slurm", CONF):
        root.chown(path, user)
    started = f"slurmctld version {RELEASE} started on cluster {controller.spec.name}"
    stamp = log_date(controller.started_at)
    log = f"[{stamp}] {started}\n[{stamp}] Running as primary controller\n"
    root.write(CONTROLLER_LOG, encode(log))
    root.write(COMPLETION_LOG, b"")
    root.write(_WRITTEN, b"0")
    write_logs(executor)


def write_logs(executor: Executor) -> None:
    """Bring the log files up to date. It does nothing in a lab that has no operator."""
    fs, controller = executor.kernel.fs, executor.controller
    if not controller.operators or not (root := Files(fs)).find(_WRITTEN):
        return
    unwritten = controller.logged - int(root.read(_WRITTEN))
    if not unwritten:
        return
    entries = controller.take_log()[-unwritten:]
    lost = unwritten - len(entries)
    ids = UserIds(fs)
    runs: dict[int, list[Job]] = {}
    for run in controller.history({entry.job for entry in entries}, duplicates=True):
        runs.setdefault(run.id, []).append(run)
    log = [f"[{log_date(controller.now)}] error: {lost} log messages were dropped\n"] * (lost > 0)
    completions = []
    for entry in entries:
        job = _run_of(entry, runs.get(entry.job, []))
        messages = _about_job(controller, entry, job) if job else _about_nodes(controller, entry)
        log += [f"[{log_date(entry.at)}] {message}\n" for message in messages]
        if job and job.finished and entry.event in (Logged.ENDED, Logged.REQUEUED):
            steps = [step for step in executor.steps(job.id) if step.restart == job.restarts]
            completions.append(completion_line(controller, job, ids[job.user], worst_exit(steps)))
    _append(root, CONTROLLER_LOG, encode("".join(log)))
    _append(root, COMPLETION_LOG, encode("".join(completions)))
    root.write(_WRITTEN, b"%d" % controller.logged)


def _append(root: Files, path: str, data: bytes) -> None:
    if not data:
        return
    try:
        if root.stat(path).size > _ROTATE_AT:
            root.rename(path, f"{path}.1")
        root.append(path, data)
    except FsError:
        return  # as on a real full disk, the log misses these lines


def _run_of(entry: LogEntry, runs: list[Job]) -> Job | None:
    """The run of a requeued job that was current at this entry."""
    return next((job for job in runs if job.end is None or job.end >= entry.at), None)


def _label(job: Job) -> str:
    shown = id_text(job, job.array_task)
    return f"JobId={shown}" if shown.isdecimal() else f"JobId={shown}({job.id})"


def _about_job(controller: Controller, entry: LogEntry, job: Job) -> Iterator[str]:
    label = _label(job)
    nodes = controller.nodes.hostlist(entry.nodes) if entry.nodes else ""
    failed = entry.detail == JobState.NODE_FAIL
    if failed and (
        down := nodesets.intersect(entry.nodes, controller.nodes_that(lambda c: c.down))
    ):
        nodes = controller.nodes.names[down[0]]
    if entry.event is Logged.SUBMITTED:
        call = "submit_batch_job" if job.request.batch else "allocate_resources"
        yield f"_slurm_rpc_{call}: JobId={job.id} InitPrio={controller.priority(job)}"
    elif entry.event is Logged.STARTED and job.backfilled:
        yield f"sched/backfill: _start_job: Started {label} in {job.partition} on {nodes}"
    elif entry.event is Logged.STARTED:
        yield f"sched: Allocate {label} NodeList={nodes} #CPUs={job.cpus} Partition={job.partition}"
    elif entry.event is Logged.REQUEUED:
        yield from [f"requeue job {label} due to failure of node {nodes}"] * failed
        yield f"Requeuing {label}"
    elif failed:
        yield f"Killing {label} on failed node {nodes}"
    elif entry.detail == JobState.TIMEOUT:
        yield f"Time limit exhausted for {label}"
    elif entry.detail == JobState.CANCELLED:
        yield f"_slurm_rpc_kill_job: REQUEST_KILL_JOB {label}"
    else:
        outcome = (
            f"WTERMSIG {job.exit_signal}" if job.exit_signal else f"WEXITSTATUS {job.exit_code}"
        )
        oom = entry.detail == JobState.OUT_OF_MEMORY
        yield f"_job_complete: {label} {'OOM failure' if oom else outcome}"
        yield f"_job_complete: {label} done"


def _about_nodes(controller: Controller, entry: LogEntry) -> Iterator[str]:
    names, event = controller.nodes.names_of(entry.nodes), entry.event
    nodes = controller.nodes.hostlist(entry.nodes) if entry.nodes else ""
    # A rack or more at once is one line, to keep the log readable.
    each = names if len(names) <= 16 else [nodes]
    if event is Logged.NODES_DOWN and entry.detail == "ResumeTimeout reached":
        seconds = controller.spec.settings.power.resume_timeout // SECOND
        late = f"not resumed by ResumeTimeout({seconds}) - marking down and power_save"
        yield from (f"node {name} {late}" for name in each)
    elif event is Logged.NODES_DOWN and entry.by == "slurm":
        yield f"error: Nodes {nodes} not responding, setting DOWN"
    elif event is Logged.NODES_DRAINED and entry.by == "slurm":
        yield from (f"drain_nodes: node {name} state set to DRAIN: {entry.detail}" for name in each)
    elif event in (Logged.NODES_DOWN, Logged.NODES_DRAINED):
        drained = "DRAINING" if controller.jobs_on(entry.nodes) else "DRAINED"
        state = "DOWN" if event is Logged.NODES_DOWN else drained
        for name in each:
            yield f"update_node: node {name} reason set to: {entry.detail}"
            yield f"update_node: node {name} state set to {state}"
    elif event is Logged.NODES_RESUMED:
        yield from (f"update_node: node {name} state set to IDLE" for name in each)
    elif event is Logged.POWERING_UP:
        yield from (f"powering up node {name}" for name in each)
    elif event is Logged.POWERED_UP:
        yield from (f"Node {name} now responding" for name in each)
    elif event is Logged.POWERING_DOWN:
        yield from (f"powering down node {name}" for name in each)
    elif event is Logged.RESERVED:
        made = controller.reservations.get(entry.detail)
        span = f" start={iso_date(made.start)} end={iso_date(made.end)}" if made else ""
        yield f"sched: Created reservation={entry.detail} nodes={nodes}{span}"
    elif event is Logged.UNRESERVED:
        yield f"_slurm_rpc_delete_reservation complete for {entry.detail}"
    elif event is Logged.RECONFIGURED and entry.by != "slurmdbd":
        yield "Processing Reconfiguration Request"
