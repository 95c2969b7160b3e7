"""srun while its tasks run: it passes on their output and its signals, and reports their ends."""

from itertools import groupby

from msgspec import Struct, field

from simcore.cluster.states import JobState
from simcore.execution.executor import Executor
from simcore.execution.records import RunningStep, StepRecord
from simcore.shell import signals
from simcore.shell.command import AGAIN, Progress, Task, Wait
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.slurm.launch import submitting
from simcore.slurm.launch.options import Options, number
from simcore.slurm.launch.relay import Relay
from simcore.slurm.text.ids import ranges_text
from simcore.units import SECOND, Millis


class StartedTask(Struct, array_like=True):
    rank: int
    host: str
    pid: int  # 0 if it could not be started
    outcome: tuple[int, int] | None = None  # signal and exit code


def _tasks_text(ranks: list[int]) -> str:
    return f"task{'s' * (len(ranks) > 1)} {ranges_text(sorted(ranks))}"


class Supervisor(Task, tag="srun_tasks"):
    steps: list[tuple[int, int]]  # job and step, for each component
    options: Options
    own_job: int
    tasks: list[StartedTask]
    relay: Relay
    limit_at: Millis | None = None
    give_up_at: Millis | None = None
    kill_at: Millis | None = None
    reported: list[int] = field(default_factory=list)
    worst: tuple[int, int] = (0, 0)
    interrupted: bool = False

    def step(self, proc: Process) -> Progress:
        for signal in proc.take_signals():
            self._on_signal(proc, signal)
        self._check_timers(proc)
        try:
            if self.relay.pass_on(proc):
                return AGAIN
        except FsError:
            self.relay.labelled = []
            self._signal(proc, signals.SIGKILL)
        if ended_tasks := self._reap(proc):
            if any(task.outcome != (0, 0) for task in ended_tasks) and self._others_can_run(proc):
                return AGAIN
            self.tasks = [task for task in self.tasks if not task.outcome]
            self._report(proc, ended_tasks)
            return AGAIN if self.tasks else self._finish(proc)
        timers = [at for at in (self.limit_at, self.give_up_at, self.kill_at) if at is not None]
        return Wait(min(timers, default=None), self.relay.awaited, child=True)

    def killed(self, proc: Process, signal: int) -> None:
        if signals.SIGTERM in proc.take_signals() and not self._running(proc):
            # Its script has died of the same signal. Real srun has time for its last words.
            self._on_signal(proc, signals.SIGTERM)
            self._report(proc, self._reap(proc))
        self._abort(proc, signals.SIGKILL, announce=False)
        self.worst = signal, 0
        self._finish(proc)

    def _reap(self, proc: Process) -> list[StartedTask]:
        """The tasks that have ended, and are yet to be reported."""
        for task in self.tasks:
            if ended := proc.reap(task.pid):
                task.outcome = ended.signal, ended.code
        return [task for task in self.tasks if task.outcome]

    @property
    def _step_id(self) -> str:
        return "StepId={}.{}".format(*self.steps[0])

    def _running(self, proc: Process) -> list[RunningStep]:
        running = proc.service(Executor).running
        return [step for key in self.steps if (step := running.step_of(key))]

    def _others_can_run(self, proc: Process) -> bool:
        """Tasks that fail in the same instant are reported together."""
        members = (member for key in self.steps for member in proc.kernel.members(key))
        return any(member.wait is None and not member.stopped for member in members)

    def _say(self, proc: Process, message: str) -> None:
        submitting.inform(proc, self.options, message)

    def _signal(self, proc: Process, signal: int) -> None:
        for step in self._running(proc):
            proc.service(Executor).running.signal(step, signal)

    def _abort(
        self, proc: Process, signal: int, cause: JobState | None = None, *, announce: bool = True
    ) -> None:
        executor = proc.service(Executor)
        kill_wait = executor.controller.spec.settings.kill_wait
        for step in self._running(proc):
            executor.running.abort(step, cause, signal=signal, tell_launcher=announce)
            if cause is JobState.TIMEOUT:
                step.forced = "TIMEOUT"
            if announce:
                step.record.cancelled_by = proc.user
        self.kill_at = proc.now + kill_wait
        self._signal(proc, signal)

    def _on_signal(self, proc: Process, signal: int) -> None:
        running = self._running(proc)
        if signal == signals.SIGTERM and self._is_stopped_with_script(proc):
            self._say(proc, "got SIGCONT")
            self._say(proc, "forcing job termination")
        if (
            signal in (signals.SIGPIPE, signals.SIGTSTP)
            or not running
            or (signal == signals.SIGINT and "pty" in self.options)
        ):
            return
        at_once = "disable-status" in self.options or "quit-on-interrupt" in self.options
        if signal == signals.SIGINT and not (self.interrupted or at_once):
            self.interrupted = True
            self._say(proc, "interrupt (one more within 1 sec to abort)")
            self._list_tasks(proc)
        elif signal == signals.SIGINT:
            self._say(proc, f"sending Ctrl-C to {self._step_id}")
            self._say(proc, "forcing job termination")
            self._abort(proc, signals.SIGINT)
            self._signal(proc, signals.SIGKILL)
        elif signal not in (signals.SIGHUP, signals.SIGQUIT, signals.SIGTERM):
            self._signal(proc, signal)
        elif not running[0].forced:
            self._say(proc, "forcing job termination")
            self._abort(proc, signals.SIGKILL)

    def _is_stopped_with_script(self, proc: Process) -> bool:
        allocation = proc.service(Executor).allocations.get(proc.group[0]) if proc.group else None
        return bool(allocation and allocation.stopped_for)

    def _list_tasks(self, proc: Process) -> None:
        for ranks, state in (
            ([task.rank for task in self.tasks], "running"),
            (self.reported, "exited"),
        ):
            if ranks:
                self._say(proc, f"{self._step_id} {_tasks_text(ranks)}: {state}")

    def _check_timers(self, proc: Process) -> None:
        if self.kill_at is not None and proc.now >= self.kill_at:
            self.kill_at = None
            self._signal(proc, signals.SIGKILL)
        if self.limit_at is not None and proc.now >= self.limit_at:
            self.limit_at = None
            self._abort(proc, signals.SIGTERM, JobState.TIMEOUT, announce=False)
        if self.give_up_at is not None and proc.now >= self.give_up_at:
            self.give_up_at = None
            self._say(proc, f"First task exited {self.options['wait']}s ago")
            self._list_tasks(proc)
            self._say(proc, f"Terminating {self._step_id}")
            self._abort(proc, signals.SIGKILL)

    def _report(self, proc: Process, ended: list[StartedTask]) -> None:
        if not self.reported and (patience := number(self.options, "wait")):
            self.give_up_at = proc.now + patience * SECOND
        self.reported += [task.rank for task in ended]
        failed = [
            (task.host, task.outcome, task.rank)
            for task in ended
            if task.outcome and any(task.outcome)
        ]
        for (host, (signal, code)), same in groupby(sorted(failed), lambda item: item[:2]):
            self.worst = max(self.worst, (signal, code))
            what = signals.describe_signal(signal) if signal else f"Exited with exit code {code}"
            if signal == signals.SIGKILL and self._ran_out_of_memory(proc):
                what = "Out Of Memory"
            if not (signal == signals.SIGINT and self.kill_at is not None):
                proc.error(f"error: {host}: {_tasks_text([item[2] for item in same])}: {what}")
        wanted = self.options.get("kill-on-bad-exit", "0") != "0"
        if failed and wanted and self.tasks and self.kill_at is None:
            self._say(proc, f"Terminating {self._step_id}")
            self._abort(proc, signals.SIGTERM, JobState.FAILED, announce=False)

    def _records(self, proc: Process) -> list[StepRecord]:
        """Of its step in each component, in the job's latest run."""
        steps = proc.service(Executor).steps
        return [[s for s in steps(job) if s.id == step][-1] for job, step in self.steps]

    def _ran_out_of_memory(self, proc: Process) -> bool:
        killed = any(step.oom_kills for step in self._running(proc))
        return killed or any(record.state == "OUT_OF_MEMORY" for record in self._records(proc))

    def _finish(self, proc: Process) -> int:
        executor = proc.service(Executor)
        signal, code = self.worst
        job = executor.controller.jobs.get(self.steps[0][0])
        if signal in (signals.SIGKILL, signals.SIGTERM) and job and not job.finished:
            record, allocation = self._records(proc)[0], executor.allocation(job)
            if record.state == "OUT_OF_MEMORY":
                signal, code = 0, 1
            elif not record.cancelled_by and allocation and allocation.result is None:
                self._say(proc, f"Force Terminated {self._step_id}")
        executor.release(self.own_job, signal, code)
        return 128 + signal if signal else code
