"""The JSON messages between a browser and its lab. docs/protocol.md explains their use.

`Annotated[Raw, T]` is a `T` that is encoded or decoded apart from its message.
"""

from enum import IntEnum
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Raw, Struct

from classroom.labs.feedback import Feedback
from simcore.exercises.definition import View
from simcore.lab.events import Event, JobChanged, Prompt
from simcore.lab.inputs import MAX_LINE_LENGTH, StudentInput
from simcore.lab.insight.replies import Delta
from simcore.lab.queries import Aid, Query
from simcore.lab.screen import Frame
from simcore.units import Millis

MAX_MESSAGE_SIZE = 3 * 1024 * 1024
MAX_UPDATE_SIZE = 5 * MAX_MESSAGE_SIZE
MAX_UNANSWERED = 256
MAX_UNANSWERED_SIZE = 4 * MAX_MESSAGE_SIZE

# What JavaScript and the database both hold exactly.
Number: TypeAlias = Annotated[int, Meta(ge=1, lt=2**53)]
Speed: TypeAlias = Literal[0, 1, 10, 60]
Mode: TypeAlias = Literal["student", "watch", "replay"]
Panel: TypeAlias = Literal["schedule", "map", "files"]


class Close(IntEnum):
    BAD_MESSAGE = 4400
    FORBIDDEN = 4403
    TOO_MUCH = 4429
    TRY_AGAIN = 4503


class _Tagged(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class SetSpeed(_Tagged, frozen=True, tag="speed"):
    speed: Speed


class Reset(_Tagged, frozen=True, tag="reset"):
    pass


class Rewind(_Tagged, frozen=True, tag="rewind"):
    """Go back to just before the command that was typed in this step."""

    step: Number


Action: TypeAlias = StudentInput | SetSpeed | Reset | Rewind


class ListCommands(_Tagged, frozen=True, tag="commands"):
    before: Number | None = None


class WhatIf(_Tagged, frozen=True, tag="what_if"):
    """Compare the command of `step` with `line` in its place."""

    step: Number
    line: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


Question: TypeAlias = Query | ListCommands | WhatIf


class Command(Struct, frozen=True):
    step: int
    attempt: int
    text: str
    now: Millis


class Commands(Struct, frozen=True):
    """Commands, newest first. With `more`, ask again with `before` set to the last step."""

    commands: list[Command]
    more: bool


class Hello(_Tagged, frozen=True, tag="hello"):
    sender: Number
    last: Annotated[int, Meta(ge=0, lt=2**53)] | None = None
    panels: frozenset[Panel] = frozenset()
    # The browser answers pings, so that output can be sent no faster than it arrives.
    paced: bool = False


class Send(_Tagged, frozen=True, tag="input"):
    seq: Number
    input: Annotated[Raw, Action]


class Ask(_Tagged, frozen=True, tag="query"):
    id: Number
    query: Annotated[Raw, Question]


class OpenPanels(_Tagged, frozen=True, tag="panels"):
    panels: frozenset[Panel]


class Ping(_Tagged, frozen=True, tag="ping"):
    pass


class Pong(_Tagged, frozen=True, tag="pong"):
    pass


ClientMessage: TypeAlias = Hello | Send | Ask | OpenPanels | Ping | Pong


class ShownStep(Struct, frozen=True, omit_defaults=True):
    """`sender` and `seq` name the input that caused the events."""

    number: int
    now: Millis
    events: Annotated[Raw, list[Event]]
    sender: int | None = None
    seq: int | None = None


class ClockState(Struct, frozen=True):
    now: Millis
    speed: int


class Standing(Struct, frozen=True):
    """`attempts_left` is None if a reset or rewind costs nothing. `seconds_left` is an exam's."""

    attempt: int
    version: int
    started_at: Millis
    attempts_left: int | None
    read_only: bool
    seconds_left: float | None = None


class Reply(Struct, frozen=True):
    id: int
    reply: Raw


class Refused(Struct, frozen=True):
    seq: int
    error: str


class Update(Struct, omit_defaults=True, tag_field="type", tag="update"):
    """Everything that one turn of the worker has for one socket. Empty parts are left out."""

    fresh: bool = False
    steps: list[ShownStep] = []
    prompt: Prompt | None = None
    screen: Frame | None = None  # in every update, for as long as a full-screen program shows
    jobs: list[JobChanged] = []
    clock: ClockState | None = None
    ack: int = 0
    refused: list[Refused] = []
    replies: list[Reply] = []
    panels_fresh: bool = False
    panels: list[Annotated[Raw, Delta]] = []
    grade: Feedback | None = None
    standing: Standing | None = None
    # How often the terminal's shell has ended in this attempt, and its last status.
    logouts: int = 0
    exit_status: int = 0


class Trouble(_Tagged, frozen=True, tag="trouble"):
    """Inputs are held, and will be applied when the cause is gone."""

    message: str


ServerMessage: TypeAlias = Update | Trouble | Ping | Pong


class PageConfig(Struct, frozen=True):
    """What the lab page starts from. `socket`, `files`, `transcript` and `replay` are paths."""

    mode: Mode
    lab: int
    course: int
    assignment: int
    version: int
    student: str
    hidden: list[Aid]
    panels: tuple[View, ...] | None  # those that the lesson needs
    clock: str
    leaderboard: bool
    graded: bool
    read_only: bool
    socket: str
    files: str
    transcript: str
    replay: str | None
    # The pages on which a student finishes an exam and hands in work, if this lab has them.
    exam: str | None = None
    hand_in: str | None = None
