"""Running a launch ahead, on a copy of the lab, to get its timeline."""

from collections.abc import Callable, Sequence
from typing import Final, Self
from zlib import crc32

from msgspec import Struct, msgpack
from msgspec.structs import replace

from simcore.programs.guests.calls import CHANGE_NOTHING, LOOKUPS, kind_of
from simcore.programs.guests.processes import ProcessCalls
from simcore.sandbox import Sandbox
from simcore.sandbox.launches import (
    BEHIND,
    MILLISECOND,
    PACE,
    SECOND,
    WAIT,
    Answer,
    Progress,
    Question,
    Turn,
)
from simcore.sandbox.messages import PROGRAM_SECONDS
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import Blocked, Killed, OverLimit
from simcore.shell.kernel.stored import Shared

# A guest sees the files as they were up to this long ago. After that the lab catches up first.
_STALEST: Final = SECOND
# That a child has not ended or written yet is stale much sooner.
_STALEST_POLL: Final = MILLISECOND
# These only put a mark on the timeline.
MARKS: Final = frozenset({"exit", "sleep", "deadlock", "refuse", "limit", "races", "join", "lost"})
KILLED: Final = "killed"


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
    reading: list[tuple[int, int]]
    """The ranks that wait for input, and their descriptors."""
    polls: list[Poll] = []
    places: list[int] = []
    """The index of each effect's answer."""
    allowed_seconds: int = PROGRAM_SECONDS
    """The server's limit comes with each turn, so that a change of it changes no replay."""


class SharedTimeline(Shared):
    __slots__ = ("data", "timeline")
    growth = 4

    def __init__(self, data: bytes) -> None:
        self.data, self.timeline = data, msgpack.decode(data, type=Timeline)

    def to_bytes(self) -> bytes:
        return self.data

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(data)


def attempt(proc: Process, question: Question) -> Answer:
    """Make a guest's call. With WAIT the value is a descriptor, and with KILLED a signal."""
    given = Answer(question.rank, question.time)
    try:
        given.value = getattr(ProcessCalls(proc), question.name)(*question.args)
    except Blocked as blocked:
        given.error, given.value = WAIT, blocked.fd
    except FsError as error:
        given.error = error.errno.name
    except Killed as killed:
        given.error, given.value = KILLED, killed.signal
    except (OverLimit, ValueError, OverflowError):
        given.error = "EINVAL"
    return given


def abridged(question: Question, answer: Answer) -> Answer:
    """As a timeline holds it, which is journalled: data that was read is left out."""
    if question.name != "read" or answer.error:
        return answer
    return replace(answer, value=None, checksum=crc32(answer.value))


def run_ahead(
    sandbox: Sandbox,
    turn: Turn,
    ranks: Sequence[Process | None],
    fetch: Callable[[str], object],
) -> Timeline:
    """`ranks` are the processes in a copy of the lab. `fetch` answers what concerns them all."""
    timeline, ranks = Timeline(None, [], list(turn.signals), []), list(ranks)
    kernel = next(proc for proc in ranks if proc).kernel
    began = (kernel.now - turn.description.origin) * MILLISECOND

    def poll(wish: Poll, proc: Process, given: Answer) -> Answer:
        given.value = ProcessCalls(proc).find_ready(wish.items)
        is_stale = given.time > began + _STALEST_POLL
        if not given.value and (is_stale or not 0 <= wish.until <= given.time):
            given.error = WAIT
            timeline.polls.append(wish)
        return given

    def answer(question: Question) -> Answer:
        name, proc, topic = question.name, ranks[question.rank], question.topic
        if name.startswith("."):
            return Answer(0, 0, fetch(name))
        if name in LOOKUPS and question.time > began + _STALEST:
            return Answer(0, 0, error=BEHIND)
        if name != PACE or not question.args:
            question.time = max(question.time, began)
        kernel.step_fuel = 0
        given, is_effect = Answer(question.rank, question.time), name in MARKS
        if name == PACE:
            given.value = fetch(name)
        elif proc is None or is_effect:
            given.error = "" if is_effect else "EIO"
        elif name == "poll":
            given = poll(Poll(question.rank, *question.args), proc, given)
        else:
            given = attempt(proc, question)
            is_effect = given.error in ("", KILLED) and name not in CHANGE_NOTHING
            if given.error == WAIT:
                timeline.reading.append((question.rank, given.value))
            elif is_effect and name == "fork":
                ranks.append(kernel.processes[question.args[0]])
            elif is_effect and name == "read":
                question.args[1] = max(len(given.value), 1)  # more may have come by then
                is_effect = kind_of(proc, question.args[0]) != "device"
        if is_effect:
            timeline.effects.append(question)
            timeline.places.append(len(timeline.answers))
        if name != "load":  # only the compiler loads, and it is never replayed
            given.topic = topic
            timeline.answers.append(abridged(question, given) if is_effect else given)
        return given

    timeline.progress = sandbox.take_turn(turn, answer)
    return timeline
