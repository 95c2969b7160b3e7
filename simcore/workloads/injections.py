"""Load and faults that staff, an exercise or a scenario send to a cluster."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from simcore.hardware.outcomes import Outcome
from simcore.units import MINUTE, SECOND, parse_span

# Seconds, or text such as "3h30m".
Span: TypeAlias = float | str
Percent: TypeAlias = Annotated[float, Meta(ge=0, le=100)]
Count: TypeAlias = Annotated[int, Meta(ge=1, le=100_000)]
Minutes: TypeAlias = Annotated[int, Meta(ge=1, le=366 * 24 * 60)]


class _Injection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    def _check_spans(self, least: int, *names: str) -> None:
        for name in names:
            if (span := getattr(self, name)) is not None and parse_span(span) < least:
                raise ValueError(f"{name} must be at least {least // SECOND} s")


class Burst(_Injection, frozen=True, tag="burst"):
    """Other users submit `jobs` jobs at once, each up to this wide and this long."""

    jobs: Annotated[int, Meta(ge=1, le=500)] = 10
    max_nodes: Count = 4
    max_minutes: Minutes = 120
    partition: str = ""


class SteadyLoad(_Injection, frozen=True, tag="steady_load"):
    """Other users keep submitting enough work to use this share of the partition."""

    percent: Annotated[int, Meta(ge=1, le=150)] = 80
    minutes: Minutes = 480
    partition: str = ""


class Reserve(_Injection, frozen=True, tag="reservation"):
    """A maintenance window on a host list, or on every node if that is empty."""

    nodes: str = ""
    starts_in_minutes: Annotated[int, Meta(ge=0, le=366 * 24 * 60)] = 60
    minutes: Minutes = 120


class NodeFailure(_Injection, frozen=True, tag="node_failure"):
    """The nodes of a host list die, or one busy node if that is empty; and so do their racks."""

    nodes: str = ""
    repair_minutes: Minutes | None = 60
    rack_size: Count = 1


class RandomFailures(_Injection, frozen=True, tag="random_failures"):
    """Each node, or each rack, fails once in `mtbf` on average."""

    mtbf: Span = "30d"
    nodes: str = ""
    rack_size: Count = 1
    repair_minutes: Minutes | None = 60
    minutes: Minutes | None = None

    def __post_init__(self) -> None:
        self._check_spans(MINUTE, "mtbf")


class JobOutcome(_Injection, frozen=True, tag="outcome"):
    """Jobs that start from now on turn out so: all that match, `percent` of them, or `count`."""

    outcome: str = "application_failure"
    percent: Percent | None = None
    count: Annotated[int, Meta(ge=0, le=10_000_000)] | None = None
    among: Annotated[int, Meta(ge=1, le=100_000_000)] | None = None
    name: str | int | Annotated[tuple[str | int, ...], Meta(max_length=1000)] = ""
    user: str = ""
    students_only: bool = False
    nodes: str = ""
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

    nodes: Annotated[str, Meta(min_length=1)]
    reason: Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]{1,200}\Z")] = "maintenance"
    minutes: Minutes | None = None


class ResumeNodes(_Injection, frozen=True, tag="resume"):
    """An operator mends and resumes these nodes, or all that are down or drained."""

    nodes: str = ""


class JobScript(_Injection, frozen=True):
    """It `takes` this long for every job, and fails on a node of `fail_percent` of them."""

    takes: Span = 30
    fail_percent: Percent = 0
    nodes: str = ""
    repair_minutes: Minutes | None = 60

    def __post_init__(self) -> None:
        self._check_spans(0, "takes")


class Prolog(JobScript, frozen=True, tag="prolog"):
    """Runs on a job's nodes before the job. A failure drains the node and requeues the job."""


class Epilog(JobScript, frozen=True, tag="epilog"):
    """Runs on a job's nodes after the job. A failure drains the node."""


class Blocks(_Injection, frozen=True, tag="blocks"):
    """Jobs get whole nodes, in aligned blocks of these sizes."""

    sizes: Annotated[tuple[Count, ...], Meta(max_length=30)]


class Cloud(_Injection, frozen=True, tag="cloud"):
    """How the cluster's cloud nodes behave from now on, and who starts and stops them."""

    add_nodes: Annotated[int, Meta(ge=0, le=10_000)] = 0
    boot_time: Span | None = None  # a third of ResumeTimeout, by default
    boot_failure_percent: Percent = 0
    repair_minutes: Minutes | None = 60
    cap: Annotated[int, Meta(ge=0, le=100_000)] | None = None
    price: Annotated[float, Meta(ge=0, le=1_000_000)] = 1
    suspend_time: Span | None = None
    resume_timeout: Span | None = None
    controller: Literal["at_once", "one_at_a_time"] = "at_once"
    interval: Span = 60
    spawn_timeout: Span = 0
    remove_timeout: Span = 600
    owner_percent: Percent = 0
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

    hosts: Count = 1
    minutes: Minutes = 60


class Wall(_Injection, frozen=True, tag="wall"):
    """A message to the terminal."""

    message: Annotated[str, Meta(min_length=1, max_length=2000)]


Injection: TypeAlias = (
    Burst | SteadyLoad | Reserve | Wall | NodeFailure | RandomFailures | JobOutcome | Drain
    | ResumeNodes | Prolog | Epilog | Blocks | Cloud | Reclaim
)  # fmt: skip


class TimedInjection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    at: Span = 0
    do: Injection

    def __post_init__(self) -> None:
        parse_span(self.at)
