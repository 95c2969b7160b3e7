"""Everything that can change a lab. Inputs are journalled, so their fields are a stored format."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from simcore.units import Millis
from simcore.workloads.injections import Injection

MAX_LINE_LENGTH = 100_000
MAX_FILE_SIZE = 2 * 1024 * 1024

Path: TypeAlias = Annotated[str, Meta(min_length=1, max_length=4096)]


class _Input(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class Line(_Input, frozen=True, tag="line"):
    """Text ended by Enter. Lines that nothing reads yet wait their turn."""

    text: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


class Key(_Input, frozen=True, tag="key"):
    """Key presses or a paste, as a terminal encodes them, for a full-screen program.

    An escape sequence must not be split between two inputs.
    """

    data: Annotated[str, Meta(min_length=1, max_length=MAX_LINE_LENGTH)]


class Interrupt(_Input, frozen=True, tag="interrupt"):
    """Ctrl-C. `abandoned` is what had been typed so far."""

    abandoned: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)] = ""


class Suspend(_Input, frozen=True, tag="suspend"):
    """Ctrl-Z."""


class EndOfInput(_Input, frozen=True, tag="end_of_input"):
    """Ctrl-D on an empty line."""


class Resize(_Input, frozen=True, tag="resize"):
    columns: Annotated[int, Meta(ge=10, le=1000)]
    rows: Annotated[int, Meta(ge=2, le=500)]


class AdvanceTo(_Input, frozen=True, tag="advance_to"):
    """Move the clock. A time that has passed changes nothing, so a repeat is harmless."""

    time: Annotated[Millis, Meta(ge=0, le=2**53)]


class SkipToJobEvent(_Input, frozen=True, tag="skip_to_job_event"):
    """Move the clock until one of the student's jobs starts or ends."""


class SkipUntilDone(_Input, frozen=True, tag="skip_until_done"):
    """Move the clock until the command in the foreground ends or asks for input."""


class SaveFile(_Input, frozen=True, tag="save_file"):
    """Write a file, unless it has changed since `base_version` ("" for a new file).

    With no `base_version` the file is replaced whatever it holds.
    """

    path: Path
    content: Annotated[bytes, Meta(max_length=MAX_FILE_SIZE)]
    base_version: str | None = None


class Answer(_Input, frozen=True, tag="answer"):
    name: Annotated[str, Meta(max_length=100)]
    # The answer sheet has a lower limit, and tells the student about it.
    value: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


class Resume(_Input, frozen=True, tag="resume"):
    """Do the next slice of work of a lab that is busy."""


class Results(_Input, frozen=True, tag="results"):
    """The outside work that the lab waited for, by key. None says that it could not be done."""

    answers: dict[str, bytes | None]


class Inject(_Input, frozen=True, tag="inject"):
    """Apply `injection` at exercise time `at`, or now if that has passed. Once for each `id`."""

    id: int
    injection: Injection
    at: Millis = 0


StudentInput: TypeAlias = (
    Line
    | Key
    | Interrupt
    | Suspend
    | EndOfInput
    | Resize
    | AdvanceTo
    | SkipToJobEvent
    | SkipUntilDone
    | SaveFile
    | Answer
)
Input: TypeAlias = StudentInput | Resume | Results | Inject
