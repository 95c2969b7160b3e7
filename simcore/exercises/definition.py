"""The keys of exercise.yaml. docs/exercises.md is the manual of this format."""

from math import isclose
from typing import Annotated, Final, Literal, TypeAlias

from msgspec import Meta, field

from simcore.cluster.spec import Account, Association, Qos
from simcore.datafiles import Place
from simcore.execution.messages import Log, Severity
from simcore.exercises.slices import WorkloadSlice
from simcore.lab.answers import Question
from simcore.lab.queries import Aid
from simcore.network import Network
from simcore.programs.application import Application, Value
from simcore.programs.environments.modules import Module
from simcore.remote.laptop import Laptop
from simcore.shell.fs.layout import USER_NAME
from simcore.units import SECOND, parse_span
from simcore.workloads.injections import Span, TimedInjection
from simcore.workloads.load import Declared, Load

Name: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=40)]
HostName: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*$", max_length=100)]
Formula: TypeAlias = str
Number: TypeAlias = int | float | Formula
Template: TypeAlias = str  # text with formulas in {{ }}
Points: TypeAlias = Annotated[float, Meta(ge=0, le=1000)]
InjectionKind: TypeAlias = Literal[
    "burst", "steady_load", "reservation", "wall", "node_failure", "random_failures", "outcome",
    "drain", "resume", "prolog", "epilog", "blocks", "cloud", "reclaim",
]  # fmt: skip
Level: TypeAlias = Literal["beginner", "intermediate", "advanced"]
View: TypeAlias = Literal["files", "schedule", "nodes", "jobs", "graph", "runs", "rewind"]
Share: TypeAlias = Literal["whole", "nodes", "names", "nothing"]
Objective: TypeAlias = Annotated[str, Meta(min_length=1, max_length=200)]
ACCOUNTING: Final = ("accounts", "associations", "qos")
# The lengths of time under those keys, and the unit in which the simulator keeps each.
SPAN_UNITS: Final = {"max_wall": 1, "grace_time": 1, "preempt_exempt_time": 1, "past_usage": SECOND}
_PROGRAM_TEXTS = {"start_text", "rank_text", "end_text", "removes", "path", "text", "message"}


class Draw(Declared, frozen=True, kw_only=True):
    """A number `between` two, a `step` apart; or `one_of` a list, or `pick` of it."""

    between: tuple[Number, Number] | None = None
    step: Annotated[float, Meta(gt=0)] = 1
    one_of: list[int | float | str] | Formula | None = None
    pick: Number | None = None

    def __post_init__(self) -> None:
        if (self.between is None) == (self.one_of is None):
            raise ValueError("give either `between` or `one_of`")


class Best(Declared, frozen=True, kw_only=True):
    """`run` is typed on a copy of the lab for each combination in `try`."""

    tries: dict[Name, Formula] = field(name="try")
    run: Template
    minimise: Formula


class Rerun(Declared, frozen=True, kw_only=True):
    """`run` is typed on a copy of the lab, beside a job.sh of the `job` that `of` selects."""

    of: Formula
    run: Template


class Reference(Declared, frozen=True, kw_only=True):
    """The code in reference/, which gives the right output and the time to beat."""

    build: Template = ""
    run: Template


class Trial(Declared, frozen=True, kw_only=True):
    """`build` makes `program` from `sources`. `run` is typed for each combination in `try`."""

    sources: Annotated[tuple[str, ...], Meta(min_length=1, max_length=20)]
    build: Template = ""
    program: str = ""
    tries: dict[Name, Formula] = field(name="try", default={})
    run: Template
    label: Template = ""
    reference: Reference
    tolerance: Annotated[float, Meta(ge=0, lt=1)] = 1e-6
    limit: Span | None = None

    def __post_init__(self) -> None:
        if bool(self.build) != bool(self.program) or (self.reference.build and not self.program):
            raise ValueError("give both `build` and the `program` that it makes, or neither")
        for path in filter(None, (*self.sources, self.program)):
            *folders, name = path.split("/")
            if {"", ".", "..", "~"} & {*folders, name} or set("*?[") & set("".join(folders)):
                raise ValueError(f"{path} must be a path from the home folder, such as src/*.c")


class Requirement(Declared, frozen=True, kw_only=True):
    that: Formula
    otherwise: Template


class OnSite(Declared, frozen=True, kw_only=True):
    """How much of a course's site the exercise `takes`, and what it `needs` of it."""

    takes: Share
    min_nodes: Annotated[int, Meta(ge=1)] | None = None
    needs: Annotated[tuple[Requirement, ...], Meta(max_length=10)] = ()


class PartialCredit(Declared, frozen=True, kw_only=True):
    when: Formula
    points: Points


class Criterion(Declared, frozen=True, kw_only=True):
    title: Template
    points: Points


class HandIn(Declared, frozen=True, kw_only=True):
    """Work that a person marks: text that is typed on a page, or else a `file` of the lab."""

    type: Literal["text", "code", "plot"] = "text"
    file: Template = ""
    prompt: Template = ""
    rubric: Annotated[tuple[Criterion, ...], Meta(max_length=9)] = ()

    def __post_init__(self) -> None:
        if (self.type == "text") == bool(self.file):
            raise ValueError("`type: code` and `type: plot` need a `file`, and text takes none")


class Check(Declared, frozen=True, kw_only=True):
    """Passes if all of `require` hold. The first that does not explains the miss.

    A check with `hand_in` is marked by a person instead.
    """

    name: Name
    title: Template
    points: Points = 1
    require: Annotated[tuple[Requirement, ...], Meta(max_length=30)] = ()
    passed: Template = ""
    partial: Annotated[tuple[PartialCredit, ...], Meta(max_length=10)] = ()
    hints: Annotated[tuple[Template, ...], Meta(max_length=10)] = ()
    hand_in: HandIn | None = None

    def __post_init__(self) -> None:
        if self.hand_in is None:
            if not self.require:
                raise ValueError("a check needs `require` or `hand_in`")
        elif self.require or self.passed or self.partial or self.hints:
            raise ValueError("`hand_in` does not go with `require`, `passed`, `partial` or `hints`")
        elif not self.points:
            raise ValueError("a check with `hand_in` needs some points")
        elif self.hand_in.rubric:
            total = sum(line.points for line in self.hand_in.rubric)
            if not isclose(total, self.points):
                raise ValueError(f"the rubric adds up to {total:g} points, not {self.points:g}")


class Rules(Declared, frozen=True, kw_only=True):
    """The keys that are the same for every student."""

    title: Annotated[str, Meta(min_length=1, max_length=120)]
    summary: Annotated[str, Meta(max_length=400)] = ""
    level: Level | None = None
    minutes: Annotated[int, Meta(ge=1, le=6000)] | None = None
    objectives: Annotated[tuple[Objective, ...], Meta(max_length=10)] = ()
    panels: tuple[View, ...] | None = None
    clock: Literal["free", "manual"] = "free"
    hide: tuple[Aid, ...] = ()
    injections: tuple[InjectionKind, ...] = ("wall",)
    on_site: Share | OnSite | None = None
    reset_counts: bool = False
    redraw_on_reset: bool = False
    vary: dict[Name, Draw | int | float | Formula] = {}
    keep_if: tuple[Formula, ...] = ()
    best: Best | None = None
    reruns: Annotated[dict[Name, Rerun], Meta(max_length=3)] = {}
    commands: Annotated[dict[Name, Template], Meta(max_length=5)] = {}
    trials: Annotated[dict[Name, Trial], Meta(max_length=5)] = {}
    measures: Annotated[dict[Name, Formula], Meta(max_length=50)] = {}
    checks: Annotated[tuple[Check, ...], Meta(max_length=50)] = ()


class Program(Declared, frozen=True, kw_only=True):
    """A built-in application with other `parameters`, or one that is `declared` here.

    It goes to `path`, which is in the home folder unless absolute.
    """

    like: str = ""
    declared: Application | None = None
    parameters: dict[str, Value] = {}
    version: str = ""
    path: str = ""


class Software(Declared, frozen=True, kw_only=True):
    """A module, and the programs that loading it puts on the path."""

    module: Module
    programs: Annotated[dict[str, Program], Meta(max_length=30)] = {}


class LogLine(Declared, frozen=True, kw_only=True):
    """From `at` on, `text` is in the `log` of `nodes`. `level` is for the kernel's."""

    nodes: str
    text: Annotated[str, Meta(pattern=r"^[^\n]*$", max_length=300)]
    at: Span = 0
    log: Log = "kernel"
    level: Severity = "err"

    def __post_init__(self) -> None:
        parse_span(self.at)


class Setting(Declared, frozen=True, kw_only=True):
    """The keys that a variant fills in: any value in them may hold {{ formulas }}."""

    cluster: str = "workshop"
    accounts: tuple[Account, ...] = ()
    associations: tuple[Association, ...] = ()
    qos: tuple[Qos, ...] = ()
    operator: bool = False
    users: Annotated[tuple[Annotated[str, Meta(pattern=USER_NAME)], ...], Meta(max_length=50)] = ()
    node_logs: Annotated[tuple[LogLine, ...], Meta(max_length=100)] = ()
    laptop: Laptop | bool = False
    login_names: Annotated[tuple[HostName, ...], Meta(max_length=10)] = ()
    home_quota_mb: Annotated[int, Meta(ge=1)] | None = None
    time_scale: Annotated[float, Meta(ge=1, le=100_000)] = 1.0
    memory_scale: Annotated[float, Meta(ge=1, le=100_000)] = 1.0
    network: Network | None = None
    programs: Annotated[dict[str, Program], Meta(max_length=30)] = {}
    modules: Annotated[tuple[Software, ...], Meta(max_length=30)] = ()
    load: Load = field(default_factory=Load)
    workload: WorkloadSlice | None = None
    events: Annotated[tuple[TimedInjection, ...], Meta(max_length=100)] = ()
    questions: Annotated[dict[Name, Question], Meta(max_length=30)] = {}
    inspect: Annotated[tuple[str, ...], Meta(max_length=20)] = ()


def is_program_text(place: Place) -> bool:
    """Whether a declared program fills in this text again, with its own names, when it runs."""
    keys = [key for key in place if isinstance(key, str)]
    return "declared" in keys and "parameters" not in keys and keys[-1] in _PROGRAM_TEXTS
