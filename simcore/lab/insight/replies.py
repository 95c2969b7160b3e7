"""What the panels beside the terminal receive. None of it holds more than the scheduler knows.

Nodes are named by their index in `Layout.names`; a span is `(first, stop)`, `stop` excluded.
"""

from typing import TypeAlias

from msgspec import Struct

from simcore.activity import Activity
from simcore.advice import Mark
from simcore.lab.queries import FileEntry
from simcore.races import Race
from simcore.units import Millis

Span: TypeAlias = tuple[int, int]


class Stretch(Struct, frozen=True):
    """A period in which a job ran, before it was suspended or requeued."""

    start: Millis
    end: Millis
    spans: list[Span]


class JobView(Struct, frozen=True):
    """For a pending job, `start` and `spans` are the plan's, if it has a place in the plan.

    Until a job has ended, `end` is when its time is up. A suspended job has none.
    """

    id: int
    label: str
    name: str
    user: str
    own: bool
    state: str
    reason: str
    partition: str
    nodes: int
    cpus: int
    time_limit: Millis | None
    submit: Millis
    start: Millis | None
    end: Millis | None
    spans: list[Span]
    share: float  # of the CPUs of its nodes
    depends_on: list[tuple[str, int]]  # such as ("afterok", 12)
    past: list[Stretch] = []
    resumed: Millis | None = None  # when it last went on after a suspension
    in_pause: bool = False  # it is suspended, or ended so


class ReservationView(Struct, frozen=True):
    name: str
    start: Millis
    end: Millis
    spans: list[Span]


class NodeRun(Struct, frozen=True):
    """Neighbouring nodes that are alike. Sizes and use are for each node."""

    span: Span
    state: str  # as sinfo's long form shows it
    reason: str
    cpus: int
    cpus_used: int
    memory_mb: int
    memory_used_mb: int
    gpus: int
    gpus_used: int


class _Delta(Struct, frozen=True, tag_field="type"):
    pass


class Layout(_Delta, frozen=True, tag="layout"):
    """The first delta for `schedule` and `map`. The client then forgets its jobs and nodes."""

    names: list[str]
    partitions: dict[str, list[Span]]


class JobsDelta(_Delta, frozen=True, tag="jobs"):
    """A change of `schedule`. `omitted` counts other users' live jobs beyond its limit."""

    changed: list[JobView]
    removed: list[int]
    omitted: int


class ReservationsDelta(_Delta, frozen=True, tag="reservations"):
    """All reservations, which `schedule` is sent whenever one changes."""

    reservations: list[ReservationView]


class NodesDelta(_Delta, frozen=True, tag="nodes"):
    """A change of `map`. Each run replaces what was known of its nodes."""

    changed: list[NodeRun]


class FilesDelta(_Delta, frozen=True, tag="files"):
    """A change of `files`. With `complete`, `changed` is the whole tree."""

    home: str
    changed: list[FileEntry]
    removed: list[str]
    complete: bool
    truncated: bool
    laptop: str = ""


Delta: TypeAlias = Layout | JobsDelta | ReservationsDelta | NodesDelta | FilesDelta


class Marks(Struct, frozen=True):
    marks: list[Mark]


class Sketch(Struct, frozen=True):
    """The schedule just after a command line, and what that line printed."""

    line: str
    output: str
    now: Millis
    jobs: list[JobView]
    reservations: list[ReservationView]
    subject: int | None  # the student's job that the line submitted or changed
    complete: bool  # False if the line needed more work than a trial allows


class Comparison(Struct, frozen=True):
    layout: Layout
    original: Sketch
    changed: Sketch


class RunView(Struct, frozen=True):
    id: int
    command: str
    job: int | None
    ranks: int
    threads: int
    elapsed_ns: int
    succeeded: bool


class RunList(Struct, frozen=True):
    runs: list[RunView]  # the latest first


class SpeedUp(Struct, frozen=True):
    """The run of the smallest size is taken to have the ideal speed-up."""

    run: int
    size: int  # ranks times threads
    elapsed_ns: int
    speed_up: float


class RunDetail(Struct, frozen=True):
    id: int
    activity: Activity | None  # kept only for the latest parallel runs
    speed_ups: list[SpeedUp]
    races: list[Race]
