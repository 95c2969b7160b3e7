"""Pipelines, the foreground, background jobs and what the shell says about them."""

from typing import Final

from simcore.shell.bash import frames, traps
from simcore.shell.bash.code import Fork
from simcore.shell.bash.errors import Suspend
from simcore.shell.bash.redirection import replace_fd
from simcore.shell.bash.state import Frame, Job, Looping, Scope, Shell
from simcore.shell.bash.subshell import hide, launch_subshell, new_process
from simcore.shell.command import Wait
from simcore.shell.kernel.process import Exit, Process
from simcore.shell.kernel.streams import NULL
from simcore.shell.signals import SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGTERM, describe_signal

CHILD: Final = Wait(child=True)
_MAX_REMEMBERED: Final = 4096


def join_foreground(sh: Shell, child: Process) -> None:
    """Call before the child is launched."""
    children = sh.frame.children
    if sh.interactive:
        child.pgid = children[0] if children else child.pid
        sh.proc.kernel.give_terminal(child.pgid)
    children.append(child.pid)


def fork(sh: Shell, frame: Frame, op: Fork) -> None:
    proc, streams = sh.proc, sh.proc.kernel.streams
    stages, pids = op.stages, list[int]()
    runs_last = (
        len(stages) > 1 and "lastpipe" in sh.options and not (op.background or sh.interactive)
    )
    source = None
    for index, stage in enumerate(stages[:-1] if runs_last else stages):
        child = new_process(sh, None if source is None else {0: source})
        if index + 1 < len(stages):
            source, child.fds[1] = streams.add_pipe()
            # Held as descriptors, so that they are closed even if a limit stops us half way.
            frame.passing_fds += hide(proc, child.fds[1]), hide(proc, source)
        if not op.background:
            join_foreground(sh, child)
        elif sh.interactive or "monitor" in sh.options:
            child.pgid = pids[0] if pids else child.pid
        else:
            child.ignore(SIGINT)
            child.ignore(SIGQUIT)
            if not index and not _input_is_redirected(sh):
                child.fds[0] = NULL
        launch_subshell(sh, child, stage)
        pids.append(child.pid)
    if runs_last and source is not None:
        streams.hold(source)
        frame.last_stage_ran_here = True
        scope = Scope()
        frames.push(sh, "eval", stages[-1]).blocks.append(scope)
        replace_fd(sh, scope, 0, source)
    frames.close_passing_fds(sh, frame)
    if op.background:
        job = add_job(sh, pids, op.text)
        sh.last_background, sh.status = pids[-1], 0
        if sh.interactive:
            sh.proc.warn(f"[{job.number}] {pids[-1]}\n")


def _input_is_redirected(sh: Shell) -> bool:
    blocks = (block for frame in sh.frames for block in frame.blocks)
    return any(isinstance(block, Scope) and 0 in block.saved_fds for block in blocks)


def add_job(sh: Shell, pids: list[int], text: str) -> Job:
    sh.charge(len(sh.jobs) // 8)
    if len(sh.jobs) >= _MAX_REMEMBERED // 4:
        sh.jobs = [job for job in sh.jobs if alive(sh, job.pids)]
    for pid in list(sh.proc.exits)[:-_MAX_REMEMBERED]:
        del sh.proc.exits[pid]
    job = Job(max((job.number for job in sh.jobs), default=0) + 1, pids, pids[0], text)
    sh.jobs.append(job)
    return job


def alive(sh: Shell, pids: list[int]) -> list[Process]:
    processes = sh.proc.kernel.processes
    return [processes[pid] for pid in pids if pid in processes]


def stopped_by(sh: Shell, pids: list[int]) -> int:
    """The signal that has stopped all that is left of a job, or 0."""
    return min((proc.stopped for proc in alive(sh, pids)), default=0)


def combined_status(sh: Shell, statuses: list[int]) -> int:
    if "pipefail" in sh.options:
        return next((status for status in reversed(statuses) if status), 0)
    return statuses[-1]


def await_foreground(sh: Shell, frame: Frame) -> None:
    """Set the status from the children in the foreground, or suspend until they have ended."""
    proc, pids = sh.proc, frame.children
    running = alive(sh, pids)
    if running and not (sh.interactive and stopped_by(sh, pids)):
        raise Suspend(CHILD)
    frame.children = []
    started_by = frame.code.ops[frame.pc - 2]
    text = started_by.text if isinstance(started_by, Fork) else sh.command
    if sh.interactive:
        proc.runs_bare_command = False
        proc.kernel.give_terminal(proc.pgid)
    resumed = next((job for job in sh.jobs if job.pids == pids), None) if sh.interactive else None
    if resumed:
        sh.jobs.remove(resumed)
    if running:
        job = add_job(sh, pids, text)
        if resumed:
            job.number, job.text = resumed.number, resumed.text
        job.reported_stopped = True
        proc.warn(f"\n{describe(sh, job)}\n")
        sh.status, sh.statuses = 128 + running[0].stopped, []
        if any(isinstance(block, Looping) for outer in sh.frames for block in outer.blocks):
            traps.back_to_prompt(sh, sh.status)
        return
    ends = [proc.reap(pid) or Exit(pid, 0) for pid in pids]
    sh.statuses = [end.status for end in ends]
    if frame.last_stage_ran_here:
        frame.last_stage_ran_here = False
        sh.statuses.append(sh.status)
    sh.status = combined_status(sh, sh.statuses)
    if sh.interactive and any(end.signal == SIGINT for end in ends):
        proc.signals.append(SIGINT)
    elif ends[-1].signal:
        report_death(sh, ends[-1], text, foreground=True)


def report_death(sh: Shell, end: Exit, text: str, foreground: bool = False) -> None:
    if end.signal in (0, SIGINT, SIGPIPE) or SIGKILL in sh.proc.signals:
        return
    cause = describe_signal(end.signal)
    if sh.is_dash or (foreground and (sh.interactive or end.signal == SIGTERM)):
        sh.proc.warn(cause + "\n")
    elif not sh.interactive and end.signal != SIGTERM:
        sh.report(f"{end.pid:5} {cause:<24}{text}")


def marker(sh: Shell, job: Job) -> str:
    """The current job is the latest that is stopped, or else the latest."""
    ranked = sorted(sh.jobs, key=lambda other: other.reported_stopped)
    return "+" if job is ranked[-1] else "-" if job is ranked[-2] else " "


def state_of(sh: Shell, job: Job) -> str:
    if alive(sh, job.pids):
        return "Stopped" if stopped_by(sh, job.pids) else "Running"
    end = sh.proc.exits.get(job.pids[-1])
    if end and end.signal:
        return describe_signal(end.signal)
    return f"Exit {end.code}" if end and end.code else "Done"


def describe(sh: Shell, job: Job, with_pid: bool = False) -> str:
    sh.charge(len(sh.jobs) // 4)
    state = state_of(sh, job)
    head = f"[{job.number}]{marker(sh, job)} {f'{job.pids[0]:5}' if with_pid else ''}"
    return f"{head} {state:<24}{job.text}{' &' if state == 'Running' else ''}"


def announce_changes(sh: Shell) -> None:
    """Before a prompt: tell of the jobs that have ended or stopped."""
    for job in sorted(sh.jobs, key=lambda job: job.number):
        stopped = bool(stopped_by(sh, job.pids))
        changed, job.reported_stopped = stopped and not job.reported_stopped, stopped
        if changed or not alive(sh, job.pids):
            sh.proc.warn(describe(sh, job) + "\n")
    sh.jobs = [job for job in sh.jobs if alive(sh, job.pids)]
    for pid in list(sh.proc.exits)[:-32]:
        del sh.proc.exits[pid]
