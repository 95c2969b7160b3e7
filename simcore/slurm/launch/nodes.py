"""The node side: the steps that are running, their processes, and how they end."""

from contextlib import suppress

from msgspec import Struct, field

from simcore.cluster.states import JobState
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Exit, Kernel, Process
from simcore.shell.kernel.streams import NULL
from simcore.shell.signals import SIGCONT, SIGKILL, SIGTERM
from simcore.shell.text import encode
from simcore.slurm.launch.ledger import Ledger
from simcore.slurm.launch.records import BATCH_STEP, OUT_OF_MEMORY_SIGNAL, Step, StepState
from simcore.slurm.text.times import iso_date


class RunningStep(Struct, omit_defaults=True):
    """Its processes are the kernel's group (job, step, rank)."""

    record: Step
    launcher: int = 0  # the pid of its srun or mpirun
    overlaps: bool = False
    errors: int = NULL  # the stream that slurmstepd writes to
    tasks: list[int] = field(default_factory=list)  # the pids that have not ended
    # Accounting keeps the exit code of only the last task on each node, and not of these.
    uncounted: list[int] = field(default_factory=list)
    worst: tuple[int, int] = (0, 0)  # signal and exit code
    forced: StepState | None = None
    announced: bool = False
    oom_kills: int = 0


class Allocation(Struct, omit_defaults=True):
    """A job that holds nodes."""

    steps: dict[int, RunningStep] = field(default_factory=dict)
    next_step: int = 0
    # The pids of sruns that wait for room, in one queue for each shape of step.
    waiting: dict[str, list[int]] = field(default_factory=dict)
    stopped_for: JobState | None = None
    result: tuple[int, int] | None = None  # signal and exit code, once its work is over
    out_of_memory: bool = False
    paused: bool = False  # by scancel --signal=STOP


def job_changed(job: int) -> str:
    """The condition that is woken when a job starts, stops or ends."""
    return f"job:{job}"


def room_for(pid: int) -> str:
    """The condition that is woken when the step that this srun waits to start may fit."""
    return f"room:{pid}"


class Nodes:
    def __init__(
        self, kernel: Kernel, allocations: dict[int, Allocation], finished: Ledger[Step]
    ) -> None:
        self.allocations = allocations
        self.emptied: dict[int, None] = dict.fromkeys(allocations)
        """Jobs whose last process may have ended."""
        self._kernel = kernel
        self._finished = finished
        kernel.exit_watchers.append(self._exited)

    def step_of(self, group: tuple[int, ...]) -> RunningStep | None:
        allocation = self.allocations.get(group[0]) if group else None
        return allocation.steps.get(group[1]) if allocation else None

    def open_step(self, step: RunningStep) -> None:
        self.allocations[step.record.job].steps[step.record.id] = step
        self._kernel.streams.hold(step.errors)

    def join_queue(self, job: int, shape: str, pid: int) -> None:
        self.allocations[job].waiting.setdefault(shape, []).append(pid)

    def leave_queue(self, job: int, shape: str, pid: int) -> None:
        waiting = self.allocations[job].waiting if job in self.allocations else {}
        if pid in waiting.get(shape, ()):
            waiting[shape].remove(pid)
            if waiting[shape]:
                self._kernel.wake(room_for(waiting[shape][0]))
            else:
                del waiting[shape]

    def complain(self, stream: int, host: str, message: str) -> None:
        with suppress(FsError):
            self._kernel.write(stream, encode(f"slurmstepd-{host}: error: {message}\n"))

    def enter_folder(self, files: Files, folder: str, errors: int) -> str:
        """Where a task starts. The daemon tries twice, and so complains twice."""
        try:
            files.enter(folder)
        except FsError as error:
            message = f"couldn't chdir to `{folder}': {error}: going to /tmp instead"
            for _ in range(2):
                self.complain(errors, files.host, message)
            return "/tmp"
        return folder

    def announce_end(self, step: RunningStep, why: str = "") -> None:
        if step.announced:
            return
        record, step.announced = step.record, True
        what = f"JOB {record.job}" if record.id == BATCH_STEP else f"STEP {record.job}.{record.id}"
        where = f"ON {record.nodes[0]} CANCELLED AT {iso_date(self._kernel.now)}"
        self.complain(step.errors, record.nodes[0], f"*** {what} {where}{why} ***")

    def abort_step(self, step: RunningStep, why: str = "", *, kill_wait: int | None = None) -> None:
        """Say that a step is being ended; srun's part of that is left out without `kill_wait`."""
        if step.forced is not None:
            return
        step.forced = "CANCELLED"
        launcher = self._kernel.processes.get(step.launcher)
        if launcher and launcher.program == "srun" and kill_wait is not None:
            seconds = kill_wait // 1000 + 2
            text = (
                f"srun: Job step aborted: Waiting up to {seconds} seconds for job step to finish.\n"
            )
            with suppress(FsError):
                self._kernel.write(launcher.fds.get(2, NULL), text.encode())
        self.announce_end(step, why)

    def signal_step(self, step: RunningStep, signal: int) -> None:
        """Children first, so that a shell with a trap sees what became of its command."""
        record = step.record
        signals = [signal, SIGCONT] if signal == SIGTERM and step.forced else [signal]
        for proc in reversed(self._kernel.members((record.job, record.id))):
            for each in signals:
                self._kernel.signal(proc.pid, each)

    def kill_for_memory(self, pid: int) -> None:
        if step := self.step_of(self._kernel.processes[pid].group):
            step.oom_kills += 1
            self.allocations[step.record.job].out_of_memory = True
        self._kernel.signal(pid, SIGKILL)

    def task_ended(self, step: RunningStep, signal: int, code: int) -> None:
        step.worst = max(step.worst, (signal, code))
        if not step.tasks:
            self._close(step)

    def _exited(self, proc: Process, ended: Exit) -> None:
        if not proc.group or proc.group[0] not in self.allocations:
            return
        self.emptied[proc.group[0]] = None
        step = self.step_of(proc.group)
        if step and proc.pid in step.tasks:
            step.tasks.remove(proc.pid)
            self.task_ended(step, ended.signal, 0 if proc.pid in step.uncounted else ended.code)

    def _close(self, step: RunningStep) -> None:
        record, allocation = step.record, self.allocations[step.record.job]
        launchers = {other.launcher for other in allocation.steps.values()}
        for proc in self._kernel.members((record.job, record.id)):
            if proc.pid not in launchers:
                self._kernel.signal(proc.pid, SIGKILL)
        del allocation.steps[record.id]
        record.end = self._kernel.now
        record.signal, record.exit_code = step.worst
        if step.oom_kills:
            record.state, record.signal, record.exit_code = "OUT_OF_MEMORY", OUT_OF_MEMORY_SIGNAL, 0
            self.complain(
                step.errors,
                record.max_rss_node or record.nodes[0],
                f"Detected {step.oom_kills} oom-kill event(s) in "
                f"StepId={record.job}.{record.label}. Some of your processes may have been killed "
                "by the cgroup out-of-memory handler.",
            )
        elif record.signal:
            record.state = step.forced or "CANCELLED"
        else:
            record.state = "FAILED" if record.exit_code else "COMPLETED"
        self._kernel.release(step.errors)
        self._finished.add(record.job, record)
        if record.id == BATCH_STEP:
            allocation.result = record.signal, record.exit_code
        self.emptied[record.job] = None
        for queue in allocation.waiting.values():
            self._kernel.wake(room_for(queue[0]))
