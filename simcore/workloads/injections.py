"""Load and faults that staff, an exercise or a scenario send to a cluster.

The service makes each kind's form from its struct. A field with a `title` is on the form, which
starts with the field's example or else its default. `summary` is its line in a list.
"""

from typing import Annotated, ClassVar, Literal, TypeAlias

from msgspec import Meta, Struct

from simcore.hardware.outcomes import Outcome
from simcore.units import MINUTE, SECOND, parse_span

# Seconds, or text such as "3h30m".
Span: TypeAlias = float | str
Percent: TypeAlias = Annotated[float, Meta(ge=0, le=100)]
Count: TypeAlias = Annotated[int, Meta(ge=1, le=100_000)]
Minutes: TypeAlias = Annotated[int, Meta(ge=1, le=366 * 24 * 60)]
Delay: TypeAlias = Annotated[int, Meta(ge=0, le=366 * 24 * 60)]

_LASTS = Meta(title="Lasts, in minutes")
_FOR_GOOD = Meta(title="Lasts, in minutes", description="Empty: for good.")
_PARTITION = Meta(title="Partition", description="Empty: the default one.")
_NODES = Meta(title="Nodes", description="Such as node[01-04]. Empty: all of them.")
_REPAIR = Meta(title="Repaired after, in minutes", description="Empty: never.")
_RACK = Meta(title="Nodes in a rack that fails together")


class _Injection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    summary: ClassVar[str]

    def _check_spans(self, least: int, *names: str) -> None:
        for name in names:
            if (span := getattr(self, name)) is not None and parse_span(span) < least:
                raise ValueError(f"{name} must be at least {least // SECOND} s")


class Burst(_Injection, frozen=True, tag="burst"):
    """Other users submit `jobs` jobs at once, each up to this wide and this long."""

    summary = "Burst of {jobs} jobs"
    jobs: Annotated[int, Meta(ge=1, le=500, title="Jobs")] = 10
    max_nodes: Annotated[Count, Meta(title="Most nodes in a job")] = 4
    max_minutes: Annotated[Minutes, Meta(title="Longest job, in minutes")] = 120
    partition: Annotated[str, _PARTITION] = ""


class SteadyLoad(_Injection, frozen=True, tag="steady_load"):
    """Other users keep submitting enough work to use this share of the partition."""

    summary = "{percent}% load for {minutes} min"
    percent: Annotated[int, Meta(ge=1, le=150, title="Load, in per cent")] = 80
    minutes: Annotated[Minutes, _LASTS] = 480
    partition: Annotated[str, _PARTITION] = ""


class Reserve(_Injection, frozen=True, tag="reservation"):
    """A maintenance window on a host list, or on every node if that is empty."""

    summary = "Reservation of {minutes} min"
    nodes: Annotated[str, _NODES] = ""
    starts_in_minutes: Annotated[Delay, Meta(title="Notice, in minutes")] = 60
    minutes: Annotated[Minutes, _LASTS] = 120


class NodeFailure(_Injection, frozen=True, tag="node_failure"):
    """The nodes of a host list die, or one busy node if that is empty; and so do their racks."""

    summary = "Node failure {nodes}"
    nodes: Annotated[str, Meta(title="Nodes", description="Empty: one busy node.")] = ""
    repair_minutes: Annotated[Minutes | None, _REPAIR] = 60
    rack_size: Annotated[Count, _RACK] = 1


class RandomFailures(_Injection, frozen=True, tag="random_failures"):
    """Each node, or each rack, fails once in `mtbf` on average."""

    summary = "Random failures, once in {mtbf} for each node or rack"
    mtbf: Annotated[Span, Meta(title="Mean time between failures of a node or rack")] = "30d"
    nodes: Annotated[str, _NODES] = ""
    rack_size: Annotated[Count, _RACK] = 1
    repair_minutes: Annotated[Minutes | None, _REPAIR] = 60
    minutes: Annotated[Minutes | None, _FOR_GOOD] = None

    def __post_init__(self) -> None:
        self._check_spans(MINUTE, "mtbf")


class JobOutcome(_Injection, frozen=True, tag="outcome"):
    """Jobs that start from now on turn out so: all that match, `percent` of them, or `count`."""

    summary = "Job outcome: {outcome}"
    outcome: Annotated[str, Meta(title="Outcome", examples=[*Outcome.known])] = (
        "application_failure"
    )
    percent: Annotated[
        Percent | None, Meta(title="Per cent of jobs", description="Empty: all.")
    ] = None
    count: Annotated[
        Annotated[int, Meta(ge=0, le=10_000_000)] | None,
        Meta(title="At most this many jobs", description="Empty: no limit.", examples=[1]),
    ] = None
    among: Annotated[int, Meta(ge=1, le=100_000_000)] | None = None
    name: Annotated[
        str | int | Annotated[tuple[str | int, ...], Meta(max_length=1000)],
        Meta(title="Job name", description="Empty: any."),
    ] = ""
    user: str = ""
    students_only: Annotated[bool, Meta(title="Only the student’s own jobs", examples=[True])] = (
        False
    )
    nodes: Annotated[str, _NODES] = ""
    minutes: Minutes | None = None
    after: Span | None = None
    factor: Annotated[float, Meta(ge=1, le=1000)] = 2.0
    exit_code: Annotated[int, Meta(ge=1, le=255)] = 1
    repair_minutes: Minutes | None = None

    def __post_init__(self) -> None:
        if self.outcome not in Outcome.known:
            raise ValueError(f"no outcome is called {self.outcome}: {', '.join(Outcome.known)}")
        if self.among and (self.count is None or self.percent is not None):
            raise ValueError("`among` goes with `count`, and not with `percent`")
        self._check_spans(SECOND, "after")


class Drain(_Injection, frozen=True, tag="drain"):
    """Nodes take no new job, for `minutes` or until they are resumed."""

    summary = "Drain {nodes}"
    nodes: Annotated[str, Meta(min_length=1, title="Nodes", description="Such as node[01-04].")]
    reason: Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]{1,200}\Z", title="Reason")] = (
        "maintenance"
    )
    minutes: Annotated[Minutes | None, _FOR_GOOD, Meta(examples=[60])] = None


class ResumeNodes(_Injection, frozen=True, tag="resume"):
    """An operator mends and resumes these nodes, or all that are down or drained."""

    summary = "Resume nodes {nodes}"
    nodes: Annotated[str, _NODES] = ""


class JobScript(_Injection, frozen=True):
    """It `takes` this long for every job, and fails on a node of `fail_percent` of them."""

    takes: Annotated[Span, Meta(title="Takes", examples=["30s"])] = 30
    fail_percent: Annotated[Percent, Meta(title="Fails for this per cent of jobs")] = 0
    nodes: Annotated[str, _NODES] = ""
    repair_minutes: Annotated[Minutes | None, _REPAIR] = 60

    def __post_init__(self) -> None:
        self._check_spans(0, "takes")


class Prolog(JobScript, frozen=True, tag="prolog"):
    """Runs on a job's nodes before the job. A failure drains the node and requeues the job."""

    summary = "Prolog of {takes}"


class Epilog(JobScript, frozen=True, tag="epilog"):
    """Runs on a job's nodes after the job. A failure drains the node."""

    summary = "Epilog of {takes}"


class Blocks(_Injection, frozen=True, tag="blocks"):
    """Jobs get whole nodes, in aligned blocks of these sizes."""

    summary = "Nodes are given out in blocks"
    sizes: Annotated[
        tuple[Count, ...], Meta(max_length=30, title="Block sizes, in nodes", examples=[(1, 2, 4)])
    ]


class Cloud(_Injection, frozen=True, tag="cloud"):
    """How the cluster's cloud nodes behave from now on, and who starts and stops them."""

    summary = "Cloud, with {add_nodes} more nodes"
    add_nodes: Annotated[int, Meta(ge=0, le=10_000, title="Cloud nodes to add", examples=[4])] = 0
    # A third of ResumeTimeout, by default.
    boot_time: Annotated[Span | None, Meta(title="Boot time", examples=["15s"])] = None
    boot_failure_percent: Annotated[Percent, Meta(title="Per cent of boots that fail")] = 0
    repair_minutes: Minutes | None = 60
    cap: Annotated[
        Annotated[int, Meta(ge=0, le=100_000)] | None,
        Meta(title="Most nodes powered at once", description="Empty: no limit."),
    ] = None
    price: Annotated[float, Meta(ge=0, le=1_000_000)] = 1
    suspend_time: Span | None = None
    resume_timeout: Span | None = None
    controller: Literal["at_once", "one_at_a_time"] = "at_once"
    interval: Span = 60
    spawn_timeout: Span = 0
    remove_timeout: Span = 600
    owner_percent: Annotated[Percent, Meta(title="Per cent of the cloud that its owners use")] = 0
    owner_swing: Percent = 0
    owner_interval: Span = "30min"

    def __post_init__(self) -> None:
        self._check_spans(0, "boot_time", "spawn_timeout", "remove_timeout")
        self._check_spans(SECOND, "suspend_time", "resume_timeout", "interval")
        self._check_spans(MINUTE, "owner_interval")
        if self.resume_timeout and parse_span(self.boot_time or 0) > parse_span(
            self.resume_timeout
        ):
            raise ValueError("no node would boot: boot_time is longer than resume_timeout")


class Reclaim(_Injection, frozen=True, tag="reclaim"):
    """The cloud's owners take back random hosts, and keep that capacity for `minutes`."""

    summary = "The cloud takes back {hosts} hosts"
    hosts: Annotated[Count, Meta(title="Cloud hosts to take back")] = 1
    minutes: Annotated[Minutes, _LASTS] = 60


class Wall(_Injection, frozen=True, tag="wall"):
    """A message to the terminal."""

    summary = "Message: {message:.60}"
    message: Annotated[str, Meta(min_length=1, max_length=2000, title="Message")]


Injection: TypeAlias = (
    Burst | SteadyLoad | Reserve | Wall | NodeFailure | RandomFailures | JobOutcome | Drain
    | ResumeNodes | Prolog | Epilog | Blocks | Cloud | Reclaim
)  # fmt: skip


class TimedInjection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    at: Span = 0
    do: Injection

    def __post_init__(self) -> None:
        parse_span(self.at)
