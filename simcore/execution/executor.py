"""Turns the controller's decisions into processes, and tells it when a job's work is over."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct, field

from simcore.cluster.events import Change, JobEvent
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.execution.batch import start_script
from simcore.execution.front_end import Hooks
from simcore.execution.ledger import Ledger, LedgerState
from simcore.execution.placement import NodeShare, StepRequest, next_node, place, step_record
from simcore.execution.records import (
    BATCH_STEP,
    LOGIN_STEP,
    OUT_OF_MEMORY_SIGNAL,
    Allocation,
    RunningStep,
    StepRecord,
)
from simcore.execution.steps import RunningSteps
from simcore.execution.usage import MeteredTask
from simcore.shell.kernel import Kernel, Process
from simcore.shell.signals import SIGCONT, SIGKILL, SIGSTOP, SIGTERM
from simcore.units import Millis

MAX_STEPS = 40_000
_TASK_FUEL = 60


class ExecutionState(Struct, omit_defaults=True):
    allocations: dict[int, Allocation] = field(default_factory=dict)
    steps: LedgerState = field(default_factory=LedgerState)
    # For a job whose script has ended: when the processes that it left behind get SIGKILL.
    kill_at: dict[int, Millis] = field(default_factory=dict)


def job_changed(job: int) -> str:
    """The condition that is woken when a job starts, stops or ends."""
    return f"job:{job}"


def components(controller: Controller, job: Job) -> list[Job]:
    """The parts of a heterogeneous job, in order. Any other job has one."""
    if not job.het_id:
        return [job]
    return sorted(controller.find(job.het_id), key=lambda part: part.het_offset)


class Executor:
    def __init__(
        self, controller: Controller, kernel: Kernel, hooks: Hooks, state: ExecutionState
    ) -> None:
        self.controller = controller
        self.kernel = kernel
        self.allocations = state.allocations
        self._kill_at = state.kill_at
        self._hooks = hooks
        self._finished = Ledger(StepRecord, state.steps, kernel.blobs)
        self.running = RunningSteps(kernel, hooks, self.allocations, self._finished)
        kernel.attach(self)

    def freeze(self) -> ExecutionState:
        return ExecutionState(self.allocations, self._finished.freeze(), self._kill_at)

    def steps(self, job_id: int) -> list[StepRecord]:
        """The steps of every run of the job, with each run's batch step first."""
        steps = self._finished.get(job_id)
        if allocation := self.allocations.get(job_id):
            for proc in self.kernel.members((job_id,)):
                if isinstance(proc.task, MeteredTask):
                    proc.task.measure(proc)
            steps += [step.record for step in allocation.steps.values()]
        return sorted(steps, key=lambda step: (step.restart, step.id))

    def allocation(self, job: Job) -> Allocation | None:
        """None unless the job holds nodes."""
        if job.active and not job.configuring and job.driven:
            return self.allocations.setdefault(job.id, Allocation())
        return self.allocations.get(job.id)

    def takes_logins(self, job: Job) -> bool:
        allocation = self.allocation(job)
        return bool(allocation and allocation.result is None and not job.completing)

    def job_id_of(self, proc: Process) -> int:
        """The job that a process runs in, or that its shell on the login node holds; else 0."""
        return proc.group[0] if proc.group else self._hooks.job_in(proc.env)

    def place(self, job_id: int, asked: StepRequest) -> list[NodeShare] | None:
        """Where a step can run now; None if it must wait. Raises InputError if it never can."""
        job = self.controller.jobs.get(job_id)
        allocation = self.allocation(job) if job else None
        if not job or not allocation or job.completing or allocation.result is not None:
            raise RefusedError(Refusal.JOB_FINISHED)
        if job.in_pause:
            return None
        others = [
            step.record
            for step in allocation.steps.values()
            if step.record.id != BATCH_STEP and not step.overlaps
        ]
        return place(asked, self.controller.layout(job), others, allocation.next_node)

    def pass_turn(self, job: Job, asked: StepRequest, taken: Sequence[NodeShare]) -> None:
        """Call it when a step starts where `place` said, so that steps go round the nodes."""
        allocation, hosts = self.allocations[job.id], self.controller.layout(job)
        allocation.next_node = next_node(asked, hosts, taken, allocation.next_node)

    def next_step_id(self, job: Job) -> int:
        """The components of a heterogeneous job count their steps together."""
        leader = components(self.controller, job)[0]
        allocation = self.allocation(leader) or self.allocations[job.id]
        if allocation.next_step >= MAX_STEPS:
            raise InputError(f"this simulator runs at most {MAX_STEPS} steps in one job")
        allocation.next_step += 1
        return allocation.next_step - 1

    def new_step(
        self, launcher: Process, job: Job, step_id: int, name: str, shares: Sequence[NodeShare]
    ) -> RunningStep:
        """The launcher then opens it, and spawns its tasks in the groups (job, step, rank)."""
        launcher.charge(_TASK_FUEL * sum(share.tasks for share in shares))
        record = step_record(job, step_id, name, shares, launcher.now)
        record.line = " ".join(launcher.argv)[:200]
        return RunningStep(record, launcher.pid)

    def release(self, job_id: int, signal: int, code: int) -> None:
        """The command that owns an interactive job gives it up, whether it waits or runs."""
        if (job := self.controller.jobs.get(job_id)) is None:
            return
        if job.state is JobState.PENDING or job.configuring:
            self.controller.cancel(job, job.user)
        elif allocation := self.allocation(job):
            allocation.result = allocation.result or (signal, code)
            self._finish(job, allocation)

    def signal(self, job: Job, signal: int, *, batch: bool = False, full: bool = False) -> None:
        """Signal a job's steps, or with `batch` its script alone, or with `full` everything."""
        allocation = self.allocation(job)
        if allocation and signal in (SIGSTOP, SIGCONT):
            allocation.paused = signal == SIGSTOP
        for step in list(allocation.steps.values()) if allocation else ():
            is_script = step.record.id == BATCH_STEP
            if not full and batch != is_script:
                continue
            if signal in (SIGTERM, SIGKILL):
                self.running.announce_end(step)
            if full or not is_script:
                self.running.signal(step, signal)
            elif step.tasks:
                self.kernel.signal(step.tasks[0], signal)

    def pump(self) -> list[JobEvent]:
        """Act on what the kernel and the controller have done. Returns the controller's events."""
        self.kernel.take_exits()
        handled: list[JobEvent] = []
        while True:
            while changed := self.running.take_changed():
                for job_id in changed:
                    self._finish_if_over(job_id)
            if not (events := self.controller.take_events()):
                return handled
            for event in events:
                self._handle(event)
            handled += events

    @property
    def next_wake(self) -> Millis | None:
        return min(self._kill_at.values(), default=None)

    def advance(self, now: Millis) -> None:
        for job_id in sorted(job_id for job_id, at in self._kill_at.items() if at <= now):
            del self._kill_at[job_id]
            self._kill(self.controller.jobs[job_id])

    def _handle(self, event: JobEvent) -> None:
        job = self.controller.job(event.job)
        assert job is not None
        match event.change:
            case Change.STARTED if job.active:
                self._start(job)
            case Change.WARNED if warning := job.request.warning:
                self.signal(job, warning.signal, batch=warning.batch_only)
            case Change.PREEMPTING:
                warning = job.request.warning
                if warning and self.controller.settings.preemption.send_user_signal:
                    self.signal(job, warning.signal, batch=warning.batch_only)
                else:
                    self.signal(job, SIGTERM)
            case Change.SUSPENDED | Change.RESUMED if job.active:
                self._follow_suspension(job)
            case Change.MUST_STOP | Change.MUST_DIE if job.completing:
                self._stop(job, event.cause or JobState.CANCELLED)
                if event.change is Change.MUST_DIE:
                    self._kill(job)
            case Change.ENDED if job.array_id:
                array = self.controller.arrays.get(job.array_id)
                if array is None or not array.unfinished:
                    self.kernel.wake(job_changed(job.array_id))
        self.kernel.wake(job_changed(job.id))

    def _start(self, job: Job) -> None:
        self.allocation(job)
        host = self.controller.layout(job)[0]
        share = NodeShare(host.name, host.cpus, host.memory, host.gpu_ids, 1)
        record = step_record(job, BATCH_STEP, "batch", [share], self.kernel.now)
        if not job.het_offset and (script := self._hooks.script(job, record)):
            start_script(self.running, job, record, script)

    def _follow_suspension(self, job: Job) -> None:
        for proc in reversed(self.kernel.members((job.id,))):
            self.kernel.signal(proc.pid, SIGSTOP if job.in_pause else SIGCONT)
        if allocation := self.allocations.get(job.id):
            allocation.paused = False
            self.running.offer_room(allocation)

    def _stop(self, job: Job, cause: JobState) -> None:
        allocation = self.allocations.setdefault(job.id, Allocation())
        if allocation.stopped_for:
            return
        allocation.stopped_for = cause
        if job.in_pause:  # its processes never run again, so they get no notice
            self._kill(job)
        self._terminate_steps(allocation, cause)
        if BATCH_STEP not in allocation.steps:
            allocation.result = allocation.result or (0, 0)
        self.running.changed[job.id] = None

    def _terminate_steps(self, allocation: Allocation, cause: JobState | None = None) -> None:
        steps = [step for step in reversed(allocation.steps.values()) if not step.forced]
        for step in steps:
            self.running.abort(step, cause)
        for step in steps:
            self.running.signal(step, SIGTERM)

    def _ending_with(self, job: Job) -> list[Job]:
        """The first component of a heterogeneous job takes the others with it."""
        return [job] if job.het_offset else components(self.controller, job)

    def _kill(self, job: Job) -> None:
        for part in self._ending_with(job):
            for proc in reversed(self.kernel.members((part.id,))):
                self.kernel.signal(proc.pid, SIGKILL)

    def _finish_if_over(self, job_id: int) -> None:
        job, allocation = self.controller.jobs.get(job_id), self.allocations.get(job_id)
        leader = self.controller.jobs.get(job.het_id) if job and job.het_offset else None
        # Components that stop together are freed together, so that they can be requeued as one.
        if job and allocation and allocation.result and not (leader and leader.completing):
            self._finish(job, allocation)
        if leader:
            self._finish_if_over(leader.id)

    def _finish(self, job: Job, allocation: Allocation) -> None:
        """The job's work is over: end the steps that it left behind, then free its nodes."""
        parts = self._ending_with(job)
        for part in parts:
            if part.id in self.allocations:
                self._terminate_steps(self.allocations[part.id])
            for proc in reversed(self.kernel.members((part.id, LOGIN_STEP))):
                self.kernel.signal(proc.pid, SIGKILL)
        if any(self.kernel.members((part.id,)) for part in parts):
            kill_wait = self.controller.spec.settings.kill_wait
            self._kill_at.setdefault(job.id, self.kernel.now + kill_wait)
            return
        held = [self.allocations.pop(part.id, allocation) for part in parts]
        self._kill_at.pop(job.id, None)
        for part in parts:
            self._hooks.clean_up(part, partial(self.steps, part.id))
        signal, code = allocation.result or (0, 0)
        if any(part.out_of_memory for part in held) and not allocation.stopped_for:
            self.controller.finish(job, 0, OUT_OF_MEMORY_SIGNAL, JobState.OUT_OF_MEMORY)
        else:
            self.controller.finish(job, code, signal)
