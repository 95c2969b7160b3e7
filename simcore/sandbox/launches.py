"""What a lab and the sandbox say to each other about a launch of a WebAssembly program.

A launch is one process, or all the ranks of a parallel one. It is a pure function of its
description and of the lab's answers, so it can always be run again to where it was.
Times are nanoseconds since the launch's `origin`. All of this is a stored format.
"""

from enum import IntEnum
from typing import Any, Final

from msgspec import Struct

MILLISECOND: Final = 1_000_000
SECOND: Final = 1000 * MILLISECOND


class Rank(Struct, omit_defaults=True):
    argv: list[str]
    env: dict[str, str]
    pid: int
    host: str
    cpus: int = 1
    started: int = 0
    fds: dict[int, str] = {}
    """The descriptors that it inherits, each a "file", "folder", "pipe", "terminal" or "device"."""
    node_cpus: int = 0
    node_memory: int = 0


class Description(Struct, omit_defaults=True):
    program: str
    """The name of a guest, or the key of the blob that holds a student's binary."""
    ranks: list[Rank]
    origin: int
    """The simulated date, in milliseconds since the epoch."""
    seed: int


class Turn(Struct, tag=True):
    """Run on from `state`, which names the description and every answer so far."""

    description: Description
    state: str
    reached: int
    """The time up to which the lab has seen the launch already."""
    signals: "list[Answer]" = []
    """Those that have come since, and that a rank catches."""


class Question(Struct, tag=True, array_like=True):
    """A call on the lab. Those that start with "." are the sandbox's own, and are not recorded."""

    time: int
    rank: int
    name: str
    args: list[Any]


class Answer(Struct, array_like=True, omit_defaults=True):
    rank: int
    time: int
    """When it was given, which is later than it was asked if the caller had to wait."""
    value: Any = None
    error: str = ""
    """The name of an errno, or WAIT."""


WAIT: Final = "wait"
SIGNAL: Final = "signal"
"""As an error: this answers nothing, but says that the signal `value` comes at `time`."""


class PollKind(IntEnum):
    """What a guest can wait for. Its subject is a descriptor, a pid or a buffer of forks."""

    READ = 0
    WRITE = 1
    CHILD = 2
    SIGNAL = 3
    """Never ready. It says that a signal from the lab may end the wait."""
    BUFFER = 4
    SEMAPHORE = 5


class Usage(Struct, array_like=True):
    """What one rank has used by `time`."""

    time: int
    rank: int
    cpu_time: int
    memory_bytes: int


class Progress(Struct, tag=True, array_like=True):
    """The end of a turn. The launch has ended if every rank has made its `exit` call."""

    state: str
    reached: int
    usage: list[Usage]
    is_blocked: bool
    """Whether it can do nothing more until the lab can answer a question."""
    cpu_seconds: float
    """Of the host."""
