"""The process behind a guest. It shows the guest's timeline as the lab's clock passes."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Final

from msgspec import msgpack

from simcore.execution.executor import Executor
from simcore.execution.usage import MeteredTask, Sample, account
from simcore.programs.guests.ahead import MARKS, SharedTimeline, run_ahead
from simcore.programs.guests.calls import kind_of
from simcore.programs.guests.processes import ProcessCalls, news_of
from simcore.sandbox import Sandbox
from simcore.sandbox.launches import (
    MILLISECOND,
    SIGNAL,
    WAIT,
    Answer,
    Description,
    PollKind,
    Question,
    Rank,
    Turn,
    Usage,
)
from simcore.shell.command import AGAIN, COMPUTING, CommandError, Outcome, Progress, Wait, command
from simcore.shell.commands.system.hardware import host_facts, usable_cpus
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN
from simcore.shell.kernel.process import Blocked, Killed
from simcore.shell.options import Args
from simcore.shell.signals import SIGKILL

CPU_SECONDS: Final = 60
_EFFECT_FUEL: Final = 10
_TURN_FUEL: Final = 2000
_CANNOT_EXECUTE: Final = 126
_LATE_SIGNAL: Final = 1000 * MILLISECOND
_COSTLY_SECONDS: Final = 3


class Leader(MeteredTask, tag="guest"):
    """Rank 0 of a launch, which acts for all of its ranks and so is the last to end."""

    description: Description
    state: str
    turns: list[SharedTimeline] = []
    effects_shown: int = 0
    usage_shown: int = 0
    cpu_seconds: float = 0.0
    idle_until: int = 0
    """When its latest sleep ends."""
    ending: tuple[int, int] | None = None
    """The exit code and the signal of rank 0."""
    forks: list[int] = []
    """Their pids. They count as further ranks."""
    living_forks: list[int] = []
    signals: list[Answer] = []
    """Those that the next turn delivers."""
    cpu_shown: dict[int, int] = {}
    """By rank, without what its children used."""

    def step(self, proc: Process) -> Progress:
        if result := proc.take_result():
            self._take(proc, SharedTimeline(result))
        elif proc.pid in proc.kernel.requests:
            return Wait()
        if self.turns:
            progress = self._show(proc)
            is_paused = progress is None or isinstance(progress, Wait)
            if not (is_paused and self._take_signals(proc)) and progress is not None:
                return progress
        if self.cpu_seconds > CPU_SECONDS:
            raise CommandError(f"stopped: a program gets {CPU_SECONDS} s of real CPU time here")
        return proc.wait_for_outside()

    def _take(self, proc: Process, turn: SharedTimeline) -> None:
        progress = turn.timeline.progress
        if progress is None:
            raise CommandError("stopped: it took more time or memory than the simulator has")
        proc.charge(_TURN_FUEL)
        self.turns.append(turn)
        self.state, self.effects_shown, self.usage_shown = progress.state, 0, 0
        self.cpu_seconds += progress.cpu_seconds
        self.signals = []

    def _take_signals(self, proc: Process) -> bool:
        """If any has come, drop the rest of the timeline: the launch runs again to get it."""
        timeline, ranks = self.turns[-1].timeline, self._ranks(proc)
        come = [(n, each) for n, rank in enumerate(ranks) if rank for each in rank.signals]
        come += [(number, SIGKILL) for number in self.living_forks if not ranks[number]]
        assert timeline.progress
        if not come or (not timeline.answers and self.effects_shown < len(timeline.effects)):
            return False
        time = (proc.now - self.description.origin + 1) * MILLISECOND
        ahead = timeline.progress.reached - time
        # Running a long computation again costs more than a signal that is a little late.
        may_be_late = ahead < _LATE_SIGNAL and self.cpu_seconds > _COSTLY_SECONDS
        if ahead >= 0 and may_be_late and all(each.name != "exit" for each in timeline.effects):
            return False
        if ahead >= 0:
            self.measure(proc)
            timeline = timeline.cut(self.effects_shown, self.usage_shown, time)
            assert timeline.progress
            self.turns[-1] = SharedTimeline(msgpack.encode(timeline))
            self.state, self.idle_until = timeline.progress.state, 0
        self.signals = [Answer(number, time, signal, SIGNAL) for number, signal in come]
        self.living_forks = [number for number in self.living_forks if ranks[number]]
        for rank in filter(None, ranks):
            rank.take_signals()
        return True

    def outside(self, proc: Process, sandbox: Sandbox) -> bytes:
        def fetch(name: str) -> object:
            if name == ".binary":
                return proc.kernel.blobs.get(self.description.program)
            return [answer for turn in self.turns for answer in turn.timeline.answers]

        progress = self.turns[-1].timeline.progress if self.turns else None
        turn = Turn(self.description, self.state, progress.reached if progress else 0, self.signals)
        return msgpack.encode(run_ahead(sandbox, turn, self._ranks(proc), fetch))

    def _ranks(self, proc: Process) -> list[Process | None]:
        return [proc.kernel.processes.get(pid) for pid in self._pids]

    @property
    def _pids(self) -> list[int]:
        return [rank.pid for rank in self.description.ranks] + self.forks

    def _date(self, time: int) -> int:
        return self.description.origin + time // MILLISECOND

    def _show(self, proc: Process) -> Progress | None:
        """None once the lab has caught up with the timeline, and the launch can go on."""
        timeline, ranks = self.turns[-1].timeline, self._ranks(proc)
        assert timeline.progress
        while self.effects_shown < len(timeline.effects):
            effect = timeline.effects[self.effects_shown]
            if self._date(effect.time) > proc.now:
                return self._wait_until(proc, effect.time)
            if proc.kernel.preempted or proc.kernel.step_fuel > TURN:
                return AGAIN
            self.effects_shown += 1
            self._apply(proc, ranks[effect.rank], effect)
            if effect.name == "fork":
                self.living_forks.append(len(ranks))
                self.forks.append(effect.args[0])
                ranks = self._ranks(proc)
        if self.ending and not any(self._ranks(proc)[1:]):
            if self.ending[1]:
                raise Killed(self.ending[1])
            return self.ending[0]
        if self._date(timeline.progress.reached) > proc.now:
            return self._wait_until(proc, timeline.progress.reached)
        self.measure(proc)
        if not timeline.progress.is_blocked:
            return None
        waits = [(rank, fd) for number, fd in timeline.reading if (rank := ranks[number])]
        polls = [(rank, poll) for poll in timeline.polls if (rank := ranks[poll.rank])]
        if len(waits) + len(polls) < sum(answer.error == WAIT for answer in timeline.answers):
            return None
        if any(proc.kernel.readable(rank, fd) for rank, fd in waits):
            return None
        ends = [self._date(poll.until + MILLISECOND - 1) for _, poll in polls if poll.until >= 0]
        until = min(ends, default=None)
        if until is not None and until <= proc.now:
            return None
        if any(ProcessCalls(rank).find_ready(poll.items) for rank, poll in polls):
            return None
        pipes = [(rank, fd) for rank, fd in waits if rank is not proc]
        for rank, poll in polls:
            pipes += [(rank, fd) for kind, fd in poll.items if kind <= PollKind.WRITE]
        return Wait(
            until,
            read=tuple(fd for rank, fd in waits if rank is proc),
            child=True,
            on=self._news(),
            streams=tuple(rank.fds.get(fd, 0) for rank, fd in pipes),
        )

    def _news(self) -> tuple[str, ...]:
        return tuple(map(news_of, self._pids[1:]))

    def _wait_until(self, proc: Process, time: int) -> Wait:
        is_at_work = self._date(self.idle_until) <= proc.now
        return Wait(until=self._date(time), on=(COMPUTING,) * is_at_work + self._news())

    def _apply(self, proc: Process, rank: Process | None, effect: Question) -> None:
        proc.charge(_EFFECT_FUEL)
        if effect.name == "exit" and effect.rank in self.living_forks:
            self.living_forks.remove(effect.rank)
        if rank is None:
            return
        match effect.name, *effect.args:
            case "exit", int(code), int(signal), _crash:
                self._end(proc, rank, code, signal)
            case "refuse", reason:
                rank.error(f"cannot execute binary file: {reason}")
                self._end(proc, rank, _CANNOT_EXECUTE, 0)
            case "deadlock", _stuck:
                raise CommandError("stopped: every thread waits for another")
            case "sleep", int(until):
                self.idle_until = max(self.idle_until, until)
            case str(name), *args if name not in MARKS:
                try:
                    with suppress(Blocked):
                        getattr(ProcessCalls(rank), name)(*args)
                except Killed as killed:
                    proc.kernel.signal(rank.pid, killed.signal)
                except FsError as error:
                    # The guest has gone on as if this had worked, so its results would be wrong.
                    raise CommandError(f"{name}: {error}") from None

    def _end(self, proc: Process, rank: Process, code: int, signal: int) -> None:
        self.measure(proc)
        if rank is proc:
            self.ending = code, signal
        else:
            proc.kernel.end(rank, code, signal)

    def measure(self, proc: Process) -> None:
        progress = self.turns[-1].timeline.progress if self.turns else None
        usage, latest = progress.usage if progress else [], dict[int, Usage]()
        while self.usage_shown < len(usage):
            each = usage[self.usage_shown]
            if self._date(each.time) > proc.now:
                break
            latest[each.rank] = each
            self.usage_shown += 1
        steps, samples, ranks = proc.service(Executor).running, [], self._ranks(proc)
        for number, each in latest.items():
            if rank := ranks[number]:
                used = max(each.cpu_time // MILLISECOND - self.cpu_shown.get(number, 0), 0)
                self.cpu_shown[number] = self.cpu_shown.get(number, 0) + used
                rank.cpu_time += used
                rank.peak_memory_kb = max(rank.peak_memory_kb, each.memory_bytes >> 10)
                if step := steps.step_of(rank.group):
                    task = rank.group[2] if len(rank.group) > 2 else 0
                    samples.append(
                        Sample(step.record, task, rank.host, used, rank.peak_memory_kb, 1)
                    )
        account(samples)

    def killed(self, proc: Process, signal: int) -> None:
        self.measure(proc)
        for pid in self._pids[1:]:
            proc.kernel.signal(pid, SIGKILL)


def start_launch(program: str, procs: Sequence[Process], argv: list[str] | None = None) -> Leader:
    """The task for the first of `procs`. The others only wait, and it ends them."""
    origin = procs[0].now
    ranks = [
        Rank(
            argv or proc.argv,
            {**proc.env, "PWD": proc.cwd},
            proc.pid,
            proc.host,
            usable_cpus(proc),
            fds={fd: kind_of(proc, fd) for fd in proc.fds},
            node_cpus=host_facts(proc).cpus,
            node_memory=host_facts(proc).memory_mb << 20,
        )
        for proc in procs
    ]
    description = Description(program, ranks, origin, procs[0].kernel.seed)
    state = blake2b(msgpack.encode(description), digest_size=16).hexdigest()
    return Leader(description, state)


@command(".binary", "a compiled program", verbatim=True)
def binary(proc: Process, args: Args) -> Outcome:
    content = proc.files.fs.content(proc.files.stat(proc.executable))
    proc.charge(len(content) // 500)
    return start_launch(proc.kernel.blobs.put(content), [proc])
