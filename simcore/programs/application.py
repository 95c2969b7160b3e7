"""A simulated application as data. docs/programs.md is the manual of this format."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct, field

Name: TypeAlias = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.+-]*$", max_length=64)]
Value: TypeAlias = bool | int | float | str | list[int | float | str]
# A number, or arithmetic over parameters, options and the launch: "2 * hour + 20 * hour / nodes".
Formula: TypeAlias = int | float | str
# Text with formulas in it: "Finished in {{ elapsed:.1f }} s".
Template: TypeAlias = str


class _Data(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Argument(_Data, frozen=True):
    """An option or operand. Formulas know it by its name, with `_` for `-`.

    When it is not given, it takes `variable` from the environment, else the parameter of the
    same name, else `default`. An operand with none of these is required.
    """

    name: Name
    help: str = ""
    short: Annotated[str, Meta(pattern=r"^[A-Za-z0-9]?$")] = ""
    type: Literal["flag", "integer", "number", "text"] = "text"
    default: bool | int | float | str | None = None
    variable: str = ""
    minimum: float | None = None
    maximum: float | None = None


class InputFile(_Data, frozen=True):
    """A file that must exist at the start, for each `item` of the list `each` if that is given."""

    path: Template
    made_by: str = ""  # only this program's own output will do
    each: str = ""


class OutputFile(_Data, frozen=True):
    """A file written when the run succeeds."""

    path: Template
    text: Template = ""
    size_kb: Formula = 0  # padded to this size


class Progress(_Data, frozen=True):
    """A line printed at intervals, which may use `percent` and `count`."""

    every: Formula
    text: Template
    when: Formula = 1
    stderr: bool = False


class Checkpoint(_Data, frozen=True):
    path: Template
    every: Formula  # seconds of computing between two; 0 for none
    cost: Formula = 0  # seconds that writing one takes
    resume: Formula = 1  # whether this run goes on from the file
    on_signal: bool = False  # SIGUSR1 writes one


class Failure(_Data, frozen=True):
    when: Formula
    message: Template
    at: Annotated[float, Meta(ge=0, le=1)] = 0  # the share of the work done by then
    status: Annotated[int, Meta(ge=1, le=255)] = 1
    once: bool = False


class Application(_Data, frozen=True):
    """`parallel` says what counts as the `workers` of a run.

    serial, gpu: one. threads: its threads. mpi: its ranks times their threads.
    nodes: the nodes of its job, or of its step if it has its own.
    """

    name: Name
    seconds: Formula
    summary: str = ""
    version: str = "1.0"
    parallel: Literal["serial", "threads", "mpi", "nodes", "gpu"] = "serial"
    parameters: dict[str, Value] = field(default_factory=dict)
    options: tuple[Argument, ...] = ()
    operands: tuple[Argument, ...] = ()
    variables: tuple[Argument, ...] = ()  # read from the environment alone
    threads: Formula = 1
    memory_mb: Formula = 50  # the peak of each process
    memory_ramp: Annotated[float, Meta(ge=0, le=1)] = 0.05  # the share of the work until that peak
    gpu_memory_mb: Formula = 0
    cpu_slowdown: Formula = 25  # of a GPU program that finds no GPU
    login_slowdown: Formula = 4
    inputs: tuple[InputFile, ...] = ()
    outputs: tuple[OutputFile, ...] = ()
    removes: tuple[Template, ...] = ()
    start_text: Template = ""
    rank_text: Template = ""  # printed once for each `rank`, on its `host`
    progress: tuple[Progress, ...] = ()
    end_text: Template = ""
    checkpoint: Checkpoint | None = None
    failures: tuple[Failure, ...] = ()
    any_arguments: bool = False  # words that it does not declare are passed over
