"""The process behind a guest. It shows the guest's timeline as the lab's clock passes."""

import posixpath
from collections.abc import Sequence
from hashlib import blake2b
from itertools import takewhile
from typing import Final

from msgspec import convert, json, msgpack
from msgspec.structs import replace

from simcore.programs.guests.ahead import (
    KILLED,
    MARKS,
    SharedTimeline,
    Timeline,
    abridged,
    attempt,
    run_ahead,
)
from simcore.programs.guests.describing import describe_launch
from simcore.programs.guests.following import Follower
from simcore.programs.guests.joining import (
    MPI_IMPORT,
    Gatherer,
    Prelude,
    is_task_of_launcher,
    report_lost_rank,
)
from simcore.programs.guests.libraries import MissingLibraryError, plan_to_relink
from simcore.programs.guests.metering import cpu_pools
from simcore.programs.guests.processes import ProcessCalls, news_of
from simcore.programs.guests.record import MOST_BYTES
from simcore.programs.records import Result
from simcore.programs.service import Programs
from simcore.races import Race
from simcore.sandbox import Sandbox
from simcore.sandbox.launches import (
    MILLISECOND,
    SIGNAL,
    WAIT,
    Answer,
    PollKind,
    Question,
    Turn,
    Usage,
)
from simcore.sandbox.messages import PROGRAM_SECONDS
from simcore.sandbox.toolchain.plans import PROGRAM as COMPILER
from simcore.shell.command import AGAIN, COMPUTING, CommandError, Outcome, Progress, Wait, command
from simcore.shell.kernel import Process
from simcore.shell.kernel.events import LimitReached
from simcore.shell.kernel.meters import ENDLESS, ENDLESS_LOOP, TURN
from simcore.shell.kernel.process import Killed
from simcore.shell.options import Args
from simcore.shell.signals import SIGKILL, SIGXCPU

_MOST_REPLAYS: Final = 3
_EFFECT_FUEL: Final = 10
_TURN_FUEL: Final = 300
_CANNOT_EXECUTE: Final = 126
_CANNOT_LOAD: Final = 127
_LATE_SIGNAL: Final = 1000 * MILLISECOND
_COSTLY_SECONDS: Final = 3


class Leader(Follower, tag="guest"):
    """Rank 0 of a launch, which acts for all of its ranks and so is the last to end."""

    is_deadlocked: bool = False
    ending: tuple[int, int] | None = None
    """The exit code and the signal of rank 0."""
    was_lost: bool = False
    """Whether the sandbox has once died in its turn."""
    living_forks: list[int] = []
    signals: list[Answer] = []
    """Those that the next turn delivers."""
    allowed_seconds: int = PROGRAM_SECONDS

    def step(self, proc: Process) -> Progress:
        try:
            if result := proc.take_result():
                self._take(proc, SharedTimeline(result))
            elif proc.pid in proc.kernel.requests:
                return Wait()
            progress = self._show(proc, self.turn.timeline) if self.turn else None
            if self.is_deadlocked:
                return self._hang(proc)
            is_paused = progress is None or isinstance(progress, Wait)
            if not (is_paused and self._take_signals(proc)) and progress is not None:
                return progress
            most = self.allowed_seconds
            if self.cpu_seconds > most or self.replay_seconds > _MOST_REPLAYS * most:
                return self._give_up(proc, f"a program gets {most} s of real CPU time")
            if self.record.size > MOST_BYTES:
                return self._give_up(proc, "a program may read or write only so much")
        except CommandError as error:
            self._close(proc, "failed", error.status, str(error))
            raise
        return proc.wait_for_outside()

    def _hang(self, proc: Process) -> Wait:
        """As on a real cluster, until it is killed. It can no longer catch a signal."""
        for rank in filter(None, self.ranks(proc)):
            for signal in rank.take_signals():
                raise Killed(signal)
        if not all(self.ranks(proc)[number] for number in self.living_forks):
            raise Killed(SIGKILL)
        return Wait(on=self._news())

    def _join(self, proc: Process, answers: bytes) -> "Joining":
        description = self.description
        key = proc.kernel.blobs.put(answers)
        prelude = Prelude(description.origin, description.ranks[0], self.usage[0], key)
        return Joining(description.program, prelude)

    def _take(self, proc: Process, turn: SharedTimeline) -> None:
        progress = turn.timeline.progress
        if progress is None:
            # The child may have died of something that another launch did.
            if self.was_lost:
                raise _stopped("it took more real time or memory than there is")
            self.was_lost = True
            return
        proc.charge(_TURN_FUEL + len(turn.timeline.answers))
        self.turn, self.turn_began, self.effects_shown, self.usage_shown = turn, proc.now, 0, 0
        self.cpu_seconds += progress.cpu_seconds - progress.replay_seconds
        self.replay_seconds += progress.replay_seconds
        self.allowed_seconds = turn.timeline.allowed_seconds
        if self.run:
            self.run.traffic = progress.traffic
        if self.run and progress.activity:
            proc.service(Programs).keep_activity(self.run, progress.activity)
        self.signals = []

    def _take_signals(self, proc: Process) -> bool:
        """If any has come, drop the rest of the timeline: the launch runs again to get it."""
        ranks = self.ranks(proc)
        come = [(n, each) for n, rank in enumerate(ranks) if rank for each in rank.signals]
        come += [(number, SIGKILL) for number in self.living_forks if not ranks[number]]
        if not come:
            return False
        if self.turn and (progress := self.turn.timeline.progress):
            timeline, ahead = self.turn.timeline, progress.reached - self._time(proc)
            # Running a long computation again costs more than a signal that is a little late.
            may_be_late = ahead < _LATE_SIGNAL and self.cpu_seconds > _COSTLY_SECONDS
            if ahead <= 0:
                self._end_turn(proc, timeline.answers, progress.state, progress.reached)
            elif may_be_late and all(each.name != "exit" for each in timeline.effects):
                return False
            else:
                self.measure(proc)
                self.rewind(proc)
        time = (proc.now - self.description.origin + 1) * MILLISECOND
        self.signals += [Answer(number, time, signal, SIGNAL) for number, signal in come]
        self.living_forks = [number for number in self.living_forks if ranks[number]]
        for rank in filter(None, ranks):
            rank.take_signals()
        return True

    def _give_up(self, proc: Process, limit: str) -> Wait:
        """In a job it is taken for endless, and is busy until the time limit."""
        step = proc.service(Programs).executor.running.step_of(proc.group)
        if step is None:
            raise _stopped(limit)
        if self.endless_since is None:
            self.endless_since, step.record.limit = proc.now, ENDLESS_LOOP
            name = f"{posixpath.basename(proc.argv[0])} in job {step.record.job}"
            rest = "It is taken for an endless loop, and will do nothing more until its time limit."
            proc.post(LimitReached(f"{name} has met a limit of the simulator: {limit}. {rest}"))
        if proc.now >= self.endless_since + ENDLESS:
            raise Killed(SIGXCPU)
        return Wait(until=self.endless_since + ENDLESS)

    def outside(self, proc: Process, sandbox: Sandbox) -> bytes:
        def fetch(name: str) -> object:
            if name.startswith(".binary"):
                return proc.kernel.blobs.get(name.partition(" ")[2] or self.description.program)
            if name == ".preludes":
                return [key and proc.kernel.blobs.get(key) for key in self.description.preludes]
            if name == ".record":
                return self.record.replay(proc.kernel.blobs)
            return cpu_pools(proc, self.description)

        turn = Turn(self.description, self.state, self.reached, self.signals)
        timeline = run_ahead(sandbox, turn, self.ranks(proc), fetch)
        timeline.allowed_seconds = sandbox.program_seconds
        return msgpack.encode(timeline)

    def _show(self, proc: Process, timeline: Timeline) -> Progress | None:
        """None once the lab has caught up with the timeline, and the launch can go on."""
        assert timeline.progress
        ranks, usage = self.ranks(proc), timeline.progress.usage
        if victim := self._follow_usage(proc):
            if victim.pid in self.pids and victim.pid not in self.forks:
                self._close(proc, "out_of_memory", 128 + SIGKILL)
            proc.service(Programs).executor.running.kill_for_memory(victim.pid)
            return AGAIN
        next_usage = [each.time for each in usage[self.usage_shown : self.usage_shown + 1]]
        while self.effects_shown < len(timeline.effects):
            effect = timeline.effects[self.effects_shown]
            if self._date(effect.time) > proc.now:
                return self._wait_until(proc, min([effect.time, *next_usage]))
            if proc.kernel.preempted or proc.kernel.step_fuel > TURN:
                return AGAIN
            if effect.name == "join":
                return self._join(proc, effect.args[0])
            expected = timeline.answers[timeline.places[self.effects_shown]]
            given = self._apply(proc, ranks[effect.rank], effect)
            if given and abridged(effect, given) != replace(expected, topic=0):
                # Another process has got in between, so the guest has gone on from a wrong answer.
                self.rewind(proc, *([] if given.error == WAIT else [abridged(effect, given)]))
                return None
            self.effects_shown += 1
            if effect.name == "fork":
                self.living_forks.append(len(ranks))
                self.forks.append(effect.args[0])
                ranks = self.ranks(proc)
        if self.ending and not any(self.ranks(proc)[1:]):
            return self._finish(proc, *self.ending)
        if self._date(timeline.progress.reached) > proc.now:
            return self._wait_until(proc, min([timeline.progress.reached, *next_usage]))
        if timeline.progress.is_blocked and (wait := self._wait_for_lab(proc, timeline)):
            return wait
        self._end_turn(proc, timeline.answers, timeline.progress.state, timeline.progress.reached)
        return None

    def _wait_for_lab(self, proc: Process, timeline: Timeline) -> Wait | None:
        """None if something that the launch waits for has happened."""
        assert timeline.progress
        ranks, timer = self.ranks(proc), timeline.progress.blocked_until
        waits = [(rank, fd) for number, fd in timeline.reading if (rank := ranks[number])]
        polls = [(rank, poll) for poll in timeline.polls if (rank := ranks[poll.rank])]
        ends = [self._date(poll.until + MILLISECOND - 1) for _, poll in polls if poll.until >= 0]
        until = min(ends + ([] if timer is None else [self._date(timer)]), default=None)
        if (
            len(waits) + len(polls) < len(timeline.reading) + len(timeline.polls)
            or (until is not None and until <= proc.now)
            or any(proc.kernel.readable(rank, fd) for rank, fd in waits)
            or any(ProcessCalls(rank).find_ready(poll.items) for rank, poll in polls)
        ):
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
        return tuple(map(news_of, self.pids[1:]))

    def _end_turn(self, proc: Process, answers: list[Answer], state: str, reached: int) -> None:
        self.record.add_page(proc.kernel.blobs, answers)
        self.state, self.reached, self.turn, self.lag = state, reached, None, 0

    def rewind(self, proc: Process, *more: Answer) -> None:
        """Drop what is not shown yet. The next turn runs the launch again, and then with `more`."""
        answers, now = list[Answer](), self._time(proc)
        if self.turn:
            timeline = self.turn.timeline
            end = [*timeline.places, len(timeline.answers)][self.effects_shown]
            shown = timeline.answers[:end]
            answers += takewhile(lambda each: each.time <= now or each.error == SIGNAL, shown)
        answers += more
        state = blake2b(msgpack.encode([self.state, answers]), digest_size=16).hexdigest()
        self.idle_until = 0
        self._end_turn(proc, answers, state, self.reached)

    def _wait_until(self, proc: Process, time: int) -> Wait:
        is_at_work = self._date(self.idle_until) <= proc.now
        return Wait(until=self._date(time), on=(COMPUTING,) * is_at_work + self._news())

    def _apply(self, proc: Process, rank: Process | None, effect: Question) -> Answer | None:
        """Gives the lab's answer, if the effect is a call."""
        proc.charge(_EFFECT_FUEL)
        if effect.name == "exit" and effect.rank in self.living_forks:
            self.living_forks.remove(effect.rank)
        if rank is None:
            self.record.reads += [b""] * (effect.name == "read")
            return None
        match effect.name, *effect.args:
            case "exit", int(code), int(signal), _crash:
                crash = effect.args[2]
                if self.run and effect.rank < self.run.ranks:
                    self.run.elapsed_ns = effect.time + self.lag * MILLISECOND
                    self.run.status = self.run.status or (128 + signal if signal else code)
                    if crash and not self.run.error:
                        self.run.note_error(crash[0].replace("_", " ").lower() or crash[1])
                        self.run.crash = tuple((name[:100], at) for name, at in crash[2][:10])
                self._end(proc, rank, code, signal)
            case "refuse", reason:
                rank.error(f"cannot execute binary file: {reason}")
                self._end(proc, rank, _CANNOT_EXECUTE, 0)
            case "lost", int(number), int(code), int(signal), bool(has_aborted):
                report_lost_rank(proc, number, code, signal, has_aborted)
            case "limit", reason:
                raise _stopped(reason)
            case "deadlock", str(report):
                self.is_deadlocked = True
                if self.run:
                    self.run.deadlock, self.run.elapsed_ns = report, effect.time
                self._close(proc, "failed", 1, "deadlock")
            case "races", list(races):
                if self.run:
                    self.run.races_checked = True
                    self.run.races += convert(races, tuple[Race, ...])
            case "sleep", int(until):
                self.idle_until = max(self.idle_until, until)
            case str(name), *_ if name not in MARKS:
                given = attempt(rank, effect)
                if given.error == KILLED:
                    proc.kernel.signal(rank.pid, given.value)
                elif name == "read" and not given.error:
                    fd, _size, at = effect.args
                    self.record.note_read(rank, fd, at, given.value, self.turn_began)
                return given
        return None

    def _end(self, proc: Process, rank: Process, code: int, signal: int) -> None:
        if rank is proc:
            self.ending = code, signal
        else:
            proc.kernel.end(rank, code, signal)

    def _finish(self, proc: Process, code: int, signal: int) -> Progress:
        status = (self.run and self.run.status) or code
        self._close(proc, "failed" if status else "finished", status)
        if signal:
            raise Killed(signal)
        return code

    def _close(self, proc: Process, result: Result, status: int, error: str = "") -> None:
        """Leave the record of the run, once."""
        run, self.run = self.run, None
        if run:
            run.elapsed_ns = run.elapsed_ns or (proc.now - run.start) * MILLISECOND
            run.note_error(run.error or error)
            proc.service(Programs).close_record(run, result, status)

    def killed(self, proc: Process, signal: int) -> None:
        self.measure(proc)
        self._close(proc, "killed", 128 + signal)
        for pid in self.pids[1:]:
            proc.kernel.signal(pid, SIGKILL)


class Joining(Gatherer, tag="mpi_rank"):
    def step(self, proc: Process) -> Progress:
        return self.gather(proc, self._lead)

    def _lead(self, procs: list[Process]) -> Leader:
        tasks = [proc.task for proc in procs if isinstance(proc.task, Joining)]
        if len({task.program == "python" for task in tasks}) > 1:
            for proc in procs[1:]:
                proc.kernel.signal(proc.pid, SIGKILL)
            raise _stopped("ranks of Python and of compiled programs cannot be mixed")
        leader = start_launch(self.program, procs)
        description, preludes = leader.description, [task.prelude for task in tasks]
        description.origin = min(each.origin if each else description.origin for each in preludes)
        for number, prelude in enumerate(preludes):
            began = prelude.origin if prelude else procs[0].now
            rank = prelude.rank if prelude else description.ranks[number]
            rank.started = (began - description.origin) * MILLISECOND
            rank.program = "" if tasks[number].program == self.program else tasks[number].program
            description.ranks[number] = rank
            description.preludes.append(prelude.answers if prelude else "")
            if prelude:
                leader.usage[number] = replace(prelude.usage, rank=number)
        if leader.run:
            leader.run.start, leader.run.parallel = description.origin, "mpi"
        leader.state = blake2b(msgpack.encode(description), digest_size=16).hexdigest()
        leader.living_forks = list(range(1, len(procs)))
        return leader


def _stopped(limit: str) -> CommandError:
    return CommandError(f"stopped: {limit} (a limit of the simulator)")


def start_launch(
    program: str,
    procs: Sequence[Process],
    argv: list[str] | None = None,
    kind: type[Leader] = Leader,
) -> Leader:
    """The task for the first of `procs`. The others only wait, and it ends them."""
    description, run = describe_launch(program, procs, argv)
    state = blake2b(msgpack.encode(description), digest_size=16).hexdigest()
    return kind(description, {n: Usage(0, n, 0, 0) for n in range(len(procs))}, [], state, run)


class Relinker(Leader, tag="relinker"):
    """Links a program with its shared libraries as they are now, and then becomes it."""

    def _finish(self, proc: Process, code: int, signal: int) -> Progress:
        if code or signal:
            return _CANNOT_LOAD
        content = proc.files.read(_relinked(proc))
        proc.files.unlink(_relinked(proc))
        return _start_binary(proc, content)


def _relinked(proc: Process) -> str:
    return f"/tmp/.relinked-{proc.pid}"


def _start_binary(proc: Process, content: bytes) -> Leader | Joining:
    program = proc.kernel.blobs.put(content)
    if MPI_IMPORT.search(content) and is_task_of_launcher(proc):
        return Joining(program)
    return start_launch(program, [proc])


@command(".binary", "a compiled program", verbatim=True)
def binary(proc: Process, args: Args) -> Outcome:
    content = proc.files.fs.content(proc.files.stat(proc.executable))
    proc.charge(len(content) // 500)
    try:
        plan = plan_to_relink(proc, content, _relinked(proc))
    except MissingLibraryError as error:
        proc.print(str(error), fd=2)
        return _CANNOT_LOAD
    if plan:
        return start_launch(COMPILER, [proc], [json.encode(plan).decode()], Relinker)
    return _start_binary(proc, content)
