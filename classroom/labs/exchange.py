"""What a session and a worker say to each other.

A session has one request under way at a time, which holds all that it wants, and repeats it until
the report arrives. That keeps inputs in order, and lets Redis lose any message.
"""

from datetime import datetime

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
    id: int
    question: Question | None = None
    error: str = ""


class Request(Struct, omit_defaults=True):
    lab: int
    session: int
    id: int
    sent_at: datetime
    # Watchers and archived courses change nothing.
    writes: bool = False
    # The last step that the browser has, and the attempt that `clock` was read in.
    seen: int | None = None
    attempt: int = 0
    clock: Millis | None = None
    # Move the clock and go on with unfinished work, even without an input.
    tick: bool = False
    # Look in the database for injections, steps, feedback and limits.
    refresh: bool = False
    sender: int | None = None
    inputs: list[Pending] = []
    questions: list[Asked] = []
    panels: frozenset[Panel] = frozenset()
    # Counted by the worker: how often the clock or unfinished work crashed in this request.
    crashes: int = 0


class Position(Struct, array_like=True):
    """Where a lab stands. `wake` is secret, since it tells when other users' jobs end."""

    step: int
    attempt: int
    now: Millis
    speed: int
    wake: Millis | None
    busy: bool
    waits: bool  # for a sandbox call


class Report(Struct, omit_defaults=True):
    """Goes to every session of the lab. Only the one that asked may use `message`."""

    session: int
    id: int
    message: bytes
    # None if the worker could do nothing. `message` is then a Trouble, and otherwise an Update.
    position: Position | None = None
    inputs_done: int = 0
    questions_done: int = 0
    cpu_seconds: float = 0
    disk_full: bool = False
