"""Running a launch ahead, on a copy of the lab, to get its timeline."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from itertools import takewhile
from typing import Final, Self

from msgspec import Struct, msgpack, structs

from simcore.programs.guests.calls import CHANGE_NOTHING, LOOKUPS
from simcore.programs.guests.processes import ProcessCalls
from simcore.sandbox import Sandbox
from simcore.sandbox.launches import (
    MILLISECOND,
    SECOND,
    SIGNAL,
    WAIT,
    Answer,
    Progress,
    Question,
    Turn,
)
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import Blocked, Killed
from simcore.shell.kernel.stored import Shared

# A guest sees the files as they were up to this long ago. After that the lab catches up first.
_STALEST: Final = SECOND
# That a child has not ended or written yet is stale much sooner.
_STALEST_POLL: Final = MILLISECOND
# A launch that ends this soon is not run again for a signal.
_BRIEF: Final = 10 * MILLISECOND
# These only put a mark on the timeline.
MARKS: Final = frozenset({"exit", "sleep", "deadlock", "refuse"})


class Poll(Struct, array_like=True):
    """A rank waits for one of `items`, or for the time `until` if that is not negative."""

    rank: int
    items: list[tuple[int, int]]
    until: int


class Timeline(Struct):
    """One turn of a launch: what it did, in order of time, and what it was told."""

    progress: Progress | None
    """None if the sandbox had to kill it."""
    effects: list[Question]
    answers: list[Answer]
    """For running it again. A launch that has ended needs none."""
    reading: list[tuple[int, int]]
    """The ranks that wait for input, and their descriptors."""
    polls: list[Poll] = []

    def cut(self, effects: int, usage: int, time: int) -> "Timeline":
        """Its start, for when a signal at `time` changes what comes after."""
        assert self.progress
        progress = structs.replace(
            self.progress,
            state=blake2b(f"{self.progress.state}:{time}".encode(), digest_size=16).hexdigest(),
            reached=time,
            usage=self.progress.usage[:usage],
            is_blocked=False,
        )
        answers = takewhile(lambda each: each.time < time or each.error == SIGNAL, self.answers)
        return Timeline(progress, self.effects[:effects], list(answers), [])


class SharedTimeline(Shared):
    __slots__ = ("data", "timeline")

    def __init__(self, data: bytes) -> None:
        self.data, self.timeline = data, msgpack.decode(data, type=Timeline)

    def to_bytes(self) -> bytes:
        return self.data

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(data)


def run_ahead(
    sandbox: Sandbox,
    turn: Turn,
    ranks: Sequence[Process | None],
    fetch: Callable[[str], object],
) -> Timeline:
    """`ranks` are the processes in a copy of the lab. `fetch` answers the sandbox's own calls."""
    timeline, ranks = Timeline(None, [], list(turn.signals), []), list(ranks)
    kernel = next(proc for proc in ranks if proc).kernel
    began = (kernel.now - turn.description.origin) * MILLISECOND
    ended = {rank for rank, proc in enumerate(ranks) if proc is None}

    def poll(wish: Poll, proc: Process, given: Answer) -> None:
        given.value = ProcessCalls(proc).find_ready(wish.items)
        is_stale = given.time > began + _STALEST_POLL
        if not given.value and (is_stale or not 0 <= wish.until <= given.time):
            given.error = WAIT
            timeline.polls.append(wish)

    def answer(question: Question) -> Answer:
        if question.name.startswith("."):
            return Answer(0, 0, fetch(question.name))
        given = Answer(question.rank, max(question.time, began))
        question.time, kernel.step_fuel = given.time, 0
        try:
            if question.name in LOOKUPS and question.time > began + _STALEST:
                given.error = WAIT
            elif question.name not in MARKS and (proc := ranks[question.rank]):
                if question.name == "poll":
                    poll(Poll(question.rank, *question.args), proc, given)
                    timeline.answers.append(given)
                    return given
                given.value = getattr(ProcessCalls(proc), question.name)(*question.args)
                if question.name == "fork":
                    ranks.append(kernel.processes[question.args[0]])
        except Blocked as blocked:
            given.error = WAIT
            timeline.reading.append((question.rank, blocked.fd))
        except FsError as error:
            given.error = error.errno.name
        except Killed:
            given.error = "EPIPE"
            timeline.effects.append(question)
        if not given.error and question.name not in CHANGE_NOTHING:
            if question.name == "read":
                question.args[1] = max(len(given.value), 1)  # more may have come by then
            timeline.effects.append(question)
        if question.name in ("exit", "refuse"):
            ended.add(question.rank)
        timeline.answers.append(given)
        return given

    timeline.progress = sandbox.take_turn(turn, answer)
    is_brief = not timeline.progress or timeline.progress.reached < began + _BRIEF
    if len(ended) == len(ranks) and (is_brief or not any(proc and proc.caught for proc in ranks)):
        timeline.answers = []
    return timeline
