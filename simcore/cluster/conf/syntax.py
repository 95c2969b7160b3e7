"""The lines of a slurm.conf, with comments, continuations and includes resolved."""

import re
from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

from simcore.errors import InputError

MAX_CHARACTERS: Final = 4_000_000
MAX_INCLUDES: Final = 200

Include = Callable[[str], str | None]
"""Gives the text of an included file, or None if there is no such file."""

_COMMENT = re.compile(r"(?<!\\)#.*")
_INCLUDE = re.compile(r"include\s+(?!=)(.+)", re.IGNORECASE)
_KEY = re.compile(r"\s*([A-Za-z][\w.]*)\s*\+?=")
# A list may go on after ", ", unless what follows is the next setting.
_VALUE = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|(\S*(?:(?<=,)\s+(?!\w+\s*=)\S+)*))""")
_NEXT_SETTING = re.compile(r"\s+\w+=")
_RECORDS = ("nodename", "partitionname", "nodeset", "downnodes", "frontendname")
_PLAIN_QUOTES = str.maketrans("“”‘’", "\"\"''")


class ConfError(InputError):
    def __init__(self, place: str, cause: str) -> None:
        super().__init__(f"{place}: {cause}")


class ConfLine(NamedTuple):
    place: str
    pairs: list[tuple[str, str]]
    stray: bool
    """Whether words that are not Key=value follow the last pair."""

    @property
    def kind(self) -> str:
        """`nodename`, `partitionname` and so on, or "" for a line of plain settings."""
        key = self.pairs[0][0].lower()
        return key if key in _RECORDS else ""


def read_lines(text: str, include: Include | None) -> list[ConfLine]:
    lines: list[ConfLine] = []
    size, includes = len(text), 0
    files = [_joined(text, "slurm.conf")]
    while files:
        if size > MAX_CHARACTERS:
            raise ConfError("slurm.conf", f"longer than {MAX_CHARACTERS:,} characters")
        place, content = next(files[-1], ("", ""))
        if not place:
            files.pop()
        elif wanted := _INCLUDE.fullmatch(content):
            name = wanted[1].strip('"')
            included = include(name) if include else None
            if included is None:
                cause = f"the included file {name} is missing; paste its lines in place of this one"
                raise ConfError(place, cause)
            size, includes = size + len(included), includes + 1
            if includes > MAX_INCLUDES:
                raise ConfError(place, f"more than {MAX_INCLUDES} includes; do they form a loop?")
            files.append(_joined(included, name))
        else:
            lines.append(_split(place, content))
    return lines


def _joined(text: str, name: str) -> Iterator[tuple[str, str]]:
    pieces: list[str] = []
    first = 0
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff").translate(_PLAIN_QUOTES))
    for number, raw in enumerate([*lines, ""], 1):
        piece = _COMMENT.sub("", raw).replace("\\#", "#").rstrip()
        if not pieces:
            first = number
        elif pieces[-1].endswith(","):
            piece = piece.lstrip()
        pieces.append(piece.removesuffix("\\"))
        if not piece.endswith("\\"):
            if content := "".join(pieces).strip():
                yield f"{name} line {first}", content
            pieces = []


def _split(place: str, content: str) -> ConfLine:
    pairs: list[tuple[str, str]] = []
    position = 0
    while key := _KEY.match(content, position):
        position = key.end()
        # "Nodes= MaxTime=60" leaves Nodes empty, but "SchedulerParameters= bf_window=9" does not.
        if pairs and _NEXT_SETTING.match(content, position):
            pairs.append((key[1], ""))
        elif value := _VALUE.match(content, position):
            pairs.append((key[1], value[1] or value[2] or "".join((value[3] or "").split())))
            position = value.end()
    if not pairs:
        raise ConfError(place, "expected a setting of the form Key=value")
    return ConfLine(place, pairs, position < len(content))
