"""What a session and a worker say to each other.

A session has one request under way at a time, which holds all that it wants, and repeats it until
the report arrives. That keeps inputs in order, and lets Redis lose any message.
"""

from datetime import datetime
from typing import TypeAlias

from msgspec import Struct

from classroom.labs.protocol import Action, Panel, Question
from simcore.units import Millis


class Pending(Struct, array_like=True):
    """An input that waits to be applied or, if it has an `error`, to be refused in its turn."""

    seq: int
    received_at: datetime
    action: Action | None = None
    error: str = ""


class Asked(Struct, array_like=True):
    """A question that waits to be answered or, if it has an `error`, to be refused."""

    id: int
    question: Question | None = None
    error: str = ""


class Request(Struct, omit_defaults=True):
    lab: int
    session: int
    id: int
    sent_at: datetime
    # False for staff who watch, and in an archived course: nothing may then be stored.
    writes: bool = False
    seen: int | None = None  # the last step that the browser has
    # The time on the session's running clock, and the attempt that it belongs to.
    attempt: int = 0
    clock: Millis | None = None
    # Move the clock and go on with unfinished work, even without an input.
    tick: bool = False
    # Look in the database for injections, steps, feedback and limits.
    refresh: bool = False
    sender: int | None = None  # the browser's own number, under which it counts its inputs
    inputs: list[Pending] = []
    # If the inputs are keys that change only an editor's screen, show that and store them later.
    may_preview: bool = False
    questions: list[Asked] = []
    panels: frozenset[Panel] = frozenset()
    # Counted by the worker: how often the clock or unfinished work crashed in this request.
    crashes: int = 0


class Position(Struct, array_like=True):
    """Where a lab stands. `wake`, the time of its next event, must not reach the browser."""

    step: int
    attempt: int
    now: Millis
    speed: int
    wake: Millis | None  # it tells when other users' jobs end
    busy: bool
    waits: bool  # for a sandbox call


class Report(Struct, omit_defaults=True):
    """A worker's answer. Every session of the lab gets it, but only the asker uses `message`."""

    session: int
    id: int
    message: bytes
    # None if the worker could do nothing. `message` is then a Trouble, and otherwise an Update.
    position: Position | None = None
    inputs_done: int = 0
    questions_done: int = 0
    cpu_seconds: float = 0
    disk_full: bool = False
    previewed: bool = False  # the screen shows the inputs, but none of them is done


News: TypeAlias = tuple[int, Report | None]
"""A lab's id and a report. With none, its sessions ask again: a helper or a call has finished."""
