"""The steps that are running, their processes, and how they end."""

from simcore.cluster.states import JobState
from simcore.execution.front_end import Hooks
from simcore.execution.ledger import Ledger
from simcore.execution.records import (
    BATCH_STEP,
    OUT_OF_MEMORY_SIGNAL,
    Allocation,
    RunningStep,
    StepRecord,
)
from simcore.execution.usage import MeteredTask
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Exit, Kernel, Process
from simcore.shell.signals import SIGCONT, SIGKILL, SIGTERM


def room_for(pid: int) -> str:
    """The condition that is woken when the step that this launcher waits to start may fit."""
    return f"room:{pid}"


class RunningSteps:
    def __init__(
        self,
        kernel: Kernel,
        hooks: Hooks,
        allocations: dict[int, Allocation],
        finished: Ledger[StepRecord],
    ) -> None:
        self.kernel = kernel
        self.hooks = hooks
        self.changed: dict[int, None] = dict.fromkeys(allocations)
        """The jobs whose work may be over, because a process or a step has ended."""
        self._allocations = allocations
        self._finished = finished
        kernel.exit_watchers.append(self._exited)

    def take_changed(self) -> dict[int, None]:
        changed, self.changed = self.changed, {}
        return changed

    def step_of(self, group: tuple[int, ...]) -> RunningStep | None:
        allocation = self._allocations.get(group[0]) if group else None
        return allocation.steps.get(group[1]) if allocation else None

    def open(self, step: RunningStep) -> None:
        self._allocations[step.record.job].steps[step.record.id] = step
        self.kernel.streams.hold(step.errors)

    def join_queue(self, job: int, shape: str, pid: int) -> None:
        self._allocations[job].waiting.setdefault(shape, []).append(pid)

    def leave_queue(self, job: int, shape: str, pid: int) -> None:
        waiting = self._allocations[job].waiting if job in self._allocations else {}
        if pid in waiting.get(shape, ()):
            waiting[shape].remove(pid)
            if waiting[shape]:
                self.kernel.wake(room_for(waiting[shape][0]))
            else:
                del waiting[shape]

    def enter_folder(self, files: Files, folder: str, errors: int) -> str:
        """Where a task starts: in /tmp if it cannot enter `folder`."""
        try:
            files.enter(folder)
        except FsError as error:
            self.hooks.cannot_enter(errors, folder, error)
            return "/tmp"
        return folder

    def announce_end(
        self, step: RunningStep, cause: JobState | None = None, signal: int = SIGTERM
    ) -> None:
        if not step.announced:
            step.announced = True
            self.hooks.step_cancelled(step, cause, signal)

    def abort(
        self,
        step: RunningStep,
        cause: JobState | None = None,
        *,
        signal: int = SIGTERM,
        tell_launcher: bool = True,
    ) -> None:
        """Mark a step as cancelled, and say so. The caller then signals it."""
        if step.forced is None:
            step.forced = "CANCELLED"
            if tell_launcher:
                self.hooks.step_aborted(step)
            self.announce_end(step, cause, signal)

    def signal(self, step: RunningStep, signal: int) -> None:
        """Children first, so that a shell with a trap sees what became of its command."""
        record = step.record
        signals = [signal, SIGCONT] if signal == SIGTERM and step.forced else [signal]
        members = self.kernel.members((record.job, record.id))
        for proc in members:  # One task may measure for others, which it cannot once they are gone.
            if isinstance(proc.task, MeteredTask):
                proc.task.measure(proc)
        for proc in reversed(members):
            for each in signals:
                self.kernel.signal(proc.pid, each)

    def kill_for_memory(self, pid: int) -> None:
        if step := self.step_of(self.kernel.processes[pid].group):
            step.oom_kills += 1
            self._allocations[step.record.job].out_of_memory = True
        self.kernel.signal(pid, SIGKILL)

    def task_ended(self, step: RunningStep, signal: int, code: int) -> None:
        step.worst = max(step.worst, (signal, code))
        if not step.tasks:
            self._close(step)

    def _exited(self, proc: Process, ended: Exit) -> None:
        if not proc.group or proc.group[0] not in self._allocations:
            return
        self.changed[proc.group[0]] = None
        step = self.step_of(proc.group)
        if step and proc.pid in step.tasks:
            step.record.limit = ended.limit or step.record.limit
            step.tasks.remove(proc.pid)
            if ended.signal or ended.code:
                before = step.worst_by_node.get(proc.host, (0, 0))
                step.worst_by_node[proc.host] = max(before, (ended.signal, ended.code))
            if not step.tasks:
                self._close(step)

    def _close(self, step: RunningStep) -> None:
        record, allocation = step.record, self._allocations[step.record.job]
        launchers = {other.launcher for other in allocation.steps.values()}
        for proc in self.kernel.members((record.job, record.id)):
            if proc.pid not in launchers:
                self.kernel.signal(proc.pid, SIGKILL)
        del allocation.steps[record.id]
        record.end = self.kernel.now
        # On one node a signal counts for more than an exit code, but between nodes for less.
        outcomes = [step.worst, *step.worst_by_node.values()]
        record.signal, record.exit_code = max(outcomes, key=lambda outcome: outcome[::-1])
        if step.oom_kills:
            record.state, record.signal, record.exit_code = "OUT_OF_MEMORY", OUT_OF_MEMORY_SIGNAL, 0
            self.hooks.out_of_memory(step)
        elif record.signal:
            record.state = step.forced or "CANCELLED"
        else:
            record.state = "FAILED" if record.exit_code else "COMPLETED"
        self.kernel.release(step.errors)
        self._finished.add(record.job, record)
        if record.id == BATCH_STEP:
            allocation.result = record.signal, record.exit_code
        self.changed[record.job] = None
        self.offer_room(allocation)

    def offer_room(self, allocation: Allocation) -> None:
        """Let the first of each queue of waiting steps try again."""
        for queue in allocation.waiting.values():
            self.kernel.wake(room_for(queue[0]))
