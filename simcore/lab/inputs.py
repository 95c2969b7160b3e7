"""Everything that can change a lab. Inputs are journalled, so their fields are a stored format."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from simcore.units import Millis
from simcore.workloads.injections import Injection

MAX_LINE_LENGTH = 100_000
MAX_FILE_SIZE = 2 * 1024 * 1024
PART_BYTES = 256 * 1024
MOST_CHANGES = 64
MAX_UPLOAD_SIZE = 40 * 1024 * 1024

Path: TypeAlias = Annotated[str, Meta(min_length=1, max_length=4096)]
Part: TypeAlias = Annotated[bytes, Meta(max_length=PART_BYTES)]
PartSize: TypeAlias = Annotated[int, Meta(ge=0, le=PART_BYTES)]
Offset: TypeAlias = Annotated[int, Meta(ge=0, le=2**50)]
Permissions: TypeAlias = Annotated[int, Meta(ge=0, le=0o7777)]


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

    With no `base_version` the file is replaced whatever it holds. A larger file comes in parts,
    each with the offset of its `start`, and is written with the last.
    """

    path: Path
    content: Annotated[bytes, Meta(max_length=MAX_FILE_SIZE)]
    base_version: str | None = None
    start: Annotated[int, Meta(ge=0, le=MAX_UPLOAD_SIZE)] = 0
    has_more: bool = False


class Answer(_Input, frozen=True, tag="answer"):
    name: Annotated[str, Meta(max_length=100)]
    # The answer sheet has a lower limit, and tells the student about it.
    value: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


class StartCommand(_Input, frozen=True, tag="start_command"):
    """Run a line on the login node, beside the terminal. The client makes up the `id`.

    With `is_rsync`, rsync only prints its arguments, each after a zero byte. The client is then
    the one to act on them.
    """

    id: int
    line: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]
    is_rsync: bool = False


class FeedCommand(_Input, frozen=True, tag="feed_command"):
    """Standard input, if it has room. `fetched` bytes of its output and its errors have arrived."""

    id: int
    fetched: tuple[PartSize, PartSize] = (0, 0)
    data: Part = b""
    ends: bool = False
    closes_output: bool = False
    """The client reads no more of it, so the next write brings SIGPIPE."""


class HangUp(_Input, frozen=True, tag="hang_up"):
    """Forget a command. If it still runs, it gets SIGHUP."""

    id: int


class _Change(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    path: Path


class Create(_Change, frozen=True, tag="create"):
    """Make sure that there is a file to write to. Only a new one gets `mode`, less the umask."""

    mode: Permissions = 0o666
    exclusive: bool = False
    truncates: bool = False


class WritePart(_Change, frozen=True, tag="write"):
    """Write at `offset`, or append if there is none."""

    offset: Offset | None
    data: Part


class SetAttributes(_Change, frozen=True, tag="attributes"):
    size: Offset | None = None
    mode: Permissions | None = None
    mtime: Annotated[Millis, Meta(ge=0, le=2**42)] | None = None
    follow: bool = True


class MakeFolder(_Change, frozen=True, tag="folder"):
    mode: Permissions = 0o777


class Remove(_Change, frozen=True, tag="remove"):
    is_folder: bool = False


class Rename(_Change, frozen=True, tag="rename"):
    to: Path
    replaces: bool = True


class MakeLink(_Change, frozen=True, tag="link"):
    target: Path
    is_hard: bool = False


FileChange: TypeAlias = Create | WritePart | SetAttributes | MakeFolder | Remove | Rename | MakeLink


class ChangeFiles(_Input, frozen=True, tag="change_files"):
    """Change the cluster's files, in order, up to the first change that fails."""

    changes: Annotated[list[FileChange], Meta(max_length=MOST_CHANGES)]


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


class Restock(_Input, frozen=True, tag="restock"):
    """The course's material has changed. `key` names the blob of its catalogue."""

    key: str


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
    | StartCommand
    | FeedCommand
    | HangUp
    | ChangeFiles
)
Input: TypeAlias = StudentInput | Resume | Results | Inject | Restock
