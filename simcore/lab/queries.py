"""Questions about a lab and their replies. A query changes nothing and is not journalled."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from simcore.lab.inputs import MAX_LINE_LENGTH, Path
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
    """Replied to with a FileContent that holds the home folder as a zip."""


class WhyWaiting(_Query, frozen=True, tag="why_waiting"):
    """Replied to with an Explanation."""

    job: int


class Diagnose(_Query, frozen=True, tag="diagnose"):
    """For one of the student's finished jobs. Replied to with a Diagnosis."""

    job: int


class LintScript(_Query, frozen=True, tag="lint_script"):
    """Replied to with Marks."""

    text: Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]


class ListRuns(_Query, frozen=True, tag="runs"):
    """The student's latest runs of their own programs. Replied to with a RunList."""


class DescribeRun(_Query, frozen=True, tag="run"):
    """Replied to with a RunDetail."""

    run: int


class Refusal(Struct, frozen=True):
    """The reply to a query that cannot be answered, or that the exercise has switched off."""

    error: str


Query: TypeAlias = (
    Complete | GetHistory | ReadFile | ListFiles | PackHome | WhyWaiting | Diagnose | LintScript
    | ListRuns | DescribeRun
)  # fmt: skip

# What an exercise can switch off, because it would give the answer away.
Aid: TypeAlias = Literal["schedule", "map", "why", "diagnosis", "lint", "rewind", "what_if"]
