"""Questions about a lab and their replies. A query changes nothing and is not journalled."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from simcore.lab.inputs import MAX_LINE_LENGTH, Offset, PartSize, Path
from simcore.shell.fs import Kind
from simcore.units import Millis


class _Query(Struct, frozen=True, tag_field="type"):
    pass


class Complete(_Query, frozen=True, tag="complete"):
    """Tab was pressed at the end of `line`."""

    line: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


class Completions(Struct, frozen=True):
    """`insert` goes at the cursor; a second Tab lists `candidates`."""

    insert: str
    candidates: list[str]


class GetHistory(_Query, frozen=True, tag="history"):
    pass


class History(Struct, frozen=True):
    lines: list[str]


class ReadFile(_Query, frozen=True, tag="read_file"):
    path: Path


class FileContent(Struct, frozen=True):
    """A file that does not exist yet is empty and has the version ""."""

    path: str
    content: bytes
    version: str
    writable: bool


class ListFiles(_Query, frozen=True, tag="list_files"):
    pass


class FileEntry(Struct, frozen=True):
    path: str
    kind: Literal["file", "folder", "link"]
    size: int
    modified: Millis
    version: str


class FileList(Struct, frozen=True):
    home: str
    entries: list[FileEntry]
    truncated: bool
    laptop: str = ""
    """The laptop's home folder, if there is one. Its paths start with `laptop:`."""


class PackHome(_Query, frozen=True, tag="pack_home"):
    """The reply is a FileContent that holds the home folder as a zip."""


class Look(_Query, frozen=True, tag="look"):
    """This and the next three ask about the cluster's files. The reply is a Found."""

    path: Path
    follow: bool = True


class ListFolder(_Query, frozen=True, tag="list_folder"):
    """One page of the names that sort `after` this one."""

    path: Path
    after: str = ""


class ReadPart(_Query, frozen=True, tag="read_part"):
    path: Path
    offset: Offset
    size: PartSize


class FindRealPath(_Query, frozen=True, tag="real_path"):
    path: Path


class Stat(Struct, frozen=True, array_like=True):
    """`version` is 0 unless the clock still shows `mtime`, so that the next change may bear it."""

    name: str
    kind: Kind
    mode: int
    owner: str
    mtime: Millis
    size: int
    target: str
    dated: bool
    version: int


class Found(Struct, frozen=True, omit_defaults=True):
    """`error` is a name such as ENOENT."""

    stats: list[Stat] = []
    data: bytes = b""
    error: str = ""


class PeekCommand(_Query, frozen=True, tag="peek_command"):
    id: int


class CommandState(Struct, frozen=True):
    """What a started command has written and nobody has fetched. With a `status`, that is all."""

    output: bytes
    errors: bytes
    has_room: bool
    status: int | None


class GetStatus(_Query, frozen=True, tag="status"):
    """The reply is the `$?` of the shell at the prompt."""


class Status(Struct, frozen=True):
    status: int


class WhyWaiting(_Query, frozen=True, tag="why_waiting"):
    """The reply is an Explanation."""

    job: int


class Diagnose(_Query, frozen=True, tag="diagnose"):
    """The reply is a Diagnosis of one of the student's finished jobs."""

    job: int


class LintScript(_Query, frozen=True, tag="lint_script"):
    """The reply is Marks."""

    text: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


class ListRuns(_Query, frozen=True, tag="runs"):
    """The student's latest runs of their own programs. Replied to with a RunList."""


class DescribeRun(_Query, frozen=True, tag="run"):
    """The reply is a RunDetail."""

    run: int


class Refusal(Struct, frozen=True):
    """The reply to a query that cannot be answered, or that the exercise has switched off."""

    error: str


Query: TypeAlias = (
    Complete | GetHistory | ReadFile | ListFiles | PackHome | WhyWaiting | Diagnose | LintScript
    | ListRuns | DescribeRun | Look | ListFolder | ReadPart | FindRealPath | PeekCommand | GetStatus
)  # fmt: skip

# What an exercise can switch off, because it would give the answer away.
Aid: TypeAlias = Literal["schedule", "map", "why", "diagnosis", "lint", "rewind", "what_if"]
