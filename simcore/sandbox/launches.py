"""What a lab and the sandbox say to each other about a launch of a WebAssembly program.

A launch is one process, or all the ranks of a parallel one. It is a pure function of its
description and of the lab's answers, so it can always be run again to where it was.
Times are nanoseconds since the launch's `origin`. All of this is a stored format.
"""

from enum import IntEnum
from typing import Any, Final
from zlib import crc32

from msgspec import Struct

from simcore.activity import Activity
from simcore.network import Network, Traffic

MILLISECOND: Final = 1_000_000
SECOND: Final = 1000 * MILLISECOND
FORKING_PYTHON: Final = "_PYTHON_FORKS"
"""In the environment of a Python that may call `os.fork`, for which it needs a history."""
LARGE_PYTHON: Final = "_PYTHON_LARGE"
"""In a rank's environment: start with pandas and matplotlib imported. Only its cost differs."""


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
    program: str = ""
    """Its binary, if that is not the launch's."""


class Description(Struct, omit_defaults=True):
    program: str
    """The name of a guest, or the key of the blob that holds a student's binary."""
    ranks: list[Rank]
    origin: int
    """The simulated date, in milliseconds since the epoch."""
    seed: int
    time_scale: float = 1.0
    """Computing and communicating take this many times as long. Sleeping does not."""
    memory_scale: float = 1.0
    slowdown: float = 1.0
    """Of computing alone, on a slow or faulty node."""
    network: Network = Network()
    may_join: bool = False
    """It is one task of several, which become one launch if they start MPI."""
    preludes: list[str] = []
    """By rank, the blob of the answers that it had before they did, or ""."""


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

    @property
    def topic(self) -> int:
        """A digest of the call and the paths in it, or of a pace's time. It is never 0."""
        words = [self.name, *(each for each in self.args if isinstance(each, str))]
        words += [str(self.time)] * (self.name == PACE)
        return crc32(" ".join(words).encode(errors="replace")) % 0xFFFF + 1


class Exits(Struct, tag=True, array_like=True):
    """Nothing waits for the answers to these, so the exits of many ranks travel together."""

    questions: list[Question]


class Excerpt(Struct, array_like=True):
    """Part of one of `Replay.files`."""

    file: int
    start: int
    size: int


class Answer(Struct, array_like=True, omit_defaults=True):
    rank: int
    time: int
    """When it was given, which is later than it was asked if the caller had to wait."""
    value: Any = None
    error: str = ""
    """The name of an errno, WAIT or BEHIND."""
    checksum: int | None = None
    """In a timeline it stands for data that was read, which the lab reads again."""
    excerpt: Excerpt | None = None
    """In a record it stands for data that was read from a file."""
    topic: int = 0
    """That of its question, if known. After an upgrade, a launch may ask something else."""

    @property
    def is_pace(self) -> bool:
        return isinstance(self.value, dict) and "umask" not in self.value


PACE: Final = "pace"
"""Asks for the lab's time and who else wants the CPUs. With an argument, only for the latter."""
WAIT: Final = "wait"
"""The caller waits, and the launch's other threads go on."""
BEHIND: Final = "behind"
"""The turn ends, so that the lab can catch up. It leaves no trace in the record."""


class Replay(Struct):
    """The answers of all earlier turns. Each page is an encoded list of them."""

    pages: list[bytes]
    files: dict[int, bytes]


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


class Locking(IntEnum):
    """What a guest wants of a file, with the numbers of F_RDLCK, F_WRLCK and F_UNLCK."""

    SHARED = 0
    EXCLUSIVE = 1
    FREE = 2


class Usage(Struct, array_like=True):
    """What one rank has used by `time`."""

    time: int
    rank: int
    cpu_time: int
    memory_bytes: int
    threads: int = 1
    cpus: int = 1
    """How many it wants from then on."""


class Progress(Struct, tag=True, array_like=True):
    """The end of a turn. The launch has ended if every rank has made its `exit` call."""

    state: str
    reached: int
    usage: list[Usage]
    is_blocked: bool
    """Whether it can do nothing more until the lab can answer a question."""
    cpu_seconds: float
    """Of the host."""
    replay_seconds: float = 0.0
    """The part of those that it spent on running again to where it was."""
    blocked_until: int | None = None
    """When it goes on by itself, if it is blocked."""
    activity: Activity | None = None
    traffic: Traffic = Traffic()


class Unprepared(Struct, tag=True, array_like=True):
    """A turn could not be taken, because the cache lacks something."""


class Fault(Struct, tag=True, array_like=True):
    """A fault of ours ended the turn, and the launch is lost."""

    traceback: str


MISSING: Final = ".missing"
"""Asks whether to build the named file of the cache."""
