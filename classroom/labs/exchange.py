"""What a socket and a worker say to each other.

A socket has one request under way at a time, holding all that it wants, and repeats it until
the report arrives. That keeps inputs in order and lets Redis lose anything.
"""

from datetime import datetime

from msgspec import Struct

from classroom.labs.protocol import Action, Panel, Question
from simcore.units import Millis


class Pending(Struct, array_like=True):
    """An input or, if it has an `error`, the place in line of one that was refused."""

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
    socket: int
    id: int
    sent_at: datetime
    tries: int = 0
    # Watchers and archived courses change nothing.
    writes: bool = False
    # The last step that the browser has, and the attempt that `clock` was read in.
    seen: int | None = None
    attempt: int = 0
    clock: Millis | None = None
    # Move the clock and go on with unfinished work, even without an input.
    tick: bool = False
    # Look in the database for injections; with `refresh`, for steps, feedback and limits too.
    injections: bool = False
    refresh: bool = False
    sender: int | None = None
    inputs: list[Pending] = []
    questions: list[Asked] = []
    panels: frozenset[Panel] = frozenset()
    panel_token: int = 0


class Position(Struct, array_like=True):
    """Where a lab stands. `wake` is secret, since it tells when other users' jobs end."""

    step: int
    attempt: int
    now: Millis
    speed: int
    wake: Millis | None
    busy: bool


class Report(Struct, omit_defaults=True):
    """Goes to every socket of the lab. Only the one that asked may use `update`."""

    socket: int
    id: int
    update: bytes
    # None if the worker could do nothing; `update` then says why.
    position: Position | None = None
    inputs_done: int = 0
    questions_done: int = 0
    panel_token: int = 0
    panels_put_off: bool = False
    cpu_seconds: float = 0
