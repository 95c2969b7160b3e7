"""Reads the YAML that users write into typed structs, and says on which line it is wrong."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias, TypeVar

import msgspec
import yaml

from simcore.errors import InputError

MAX_BYTES: Final = 512 * 1024
MAX_VALUES: Final = 50_000
MAX_DEPTH: Final = 30

T = TypeVar("T")
Place: TypeAlias = tuple[str | int, ...]

# YAML 1.2's plain scalars. Those of 1.1 would read the time 7:00 as 420.
_WORDS: Final = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER: Final = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
_DECIMAL: Final = re.compile(r"[-+]?[0-9]{0,17}\.[0-9]{1,17}")
_SLIPS: Final = {
    "\t": "indent with spaces, not tabs",
    "\xa0": "replace the no-break space on or just above this line with a plain one",
    "```": "remove the ``` around the text",
}
_PLAIN_TYPES: Final = {
    "`int`": "a whole number", "`float`": "a number", "`str`": "text", "`bool`": "true or false",
    "`array`": "a list", "`object`": "a mapping", "`null`": "nothing",
    "Object contains unknown field": "Unknown key", "Object missing required field": "Missing key",
    "Invalid enum value": "Unknown value",
}  # fmt: skip


class Problem(NamedTuple):
    file: str
    line: int  # 0 for the file as a whole
    cause: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.cause}"


class FileError(InputError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = list(problems)


@dataclass(frozen=True)
class Document:
    file: str
    data: Any
    lines: dict[Place, int]

    def problem(self, place: Place, cause: str) -> Problem:
        while place and place not in self.lines:
            place = place[:-1]
        return Problem(self.file, self.lines.get(place, 1), cause)

    def convert(self, kind: type[T], data: Any = None) -> T:
        """The document as `kind`. `data` stands in for it, and has the same shape."""
        data = self.data if data is None else data
        try:
            return msgspec.convert(data, kind, strict=False)
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at `")
            place = _locate(data, kind, path, str(error))
            if unknown := re.search(r"unknown field `(.*)`", cause):
                place = (*place, unknown[1])
            elif key := next((part for part in reversed(place) if isinstance(part, str)), None):
                cause = f"{key}: {cause}"
            for technical, plain in _PLAIN_TYPES.items():
                cause = cause.replace(technical, plain)
            raise FileError(self.problem(place, cause)) from None


def read_yaml(content: bytes, file: str) -> Document:
    if len(content) > MAX_BYTES:
        raise FileError(Problem(file, 0, f"a YAML file is limited to {MAX_BYTES // 1024} KB"))
    builder = _Builder(file, yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    try:
        return Document(file, builder.document(), builder.lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        near = b"\n".join(content.splitlines()[max(0, line - 2) : line]).decode(errors="replace")
        cause = next((cause for sign, cause in _SLIPS.items() if sign in near), error.problem)
        raise FileError(Problem(file, line, f"not valid YAML: {cause}")) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise FileError(Problem(file, line, "not UTF-8 text: save the file as UTF-8")) from None


class _Builder:
    def __init__(self, file: str, events: Iterator[Any]) -> None:
        self.file, self.events = file, events
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Any:
        found = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                found.append(self.value(event, ()))
                if None not in found[-1:] and any(other is not None for other in found[:-1]):
                    raise self.error(event, "a second document starts here: remove the ---")
        return next((value for value in found if value is not None), {})

    def error(self, event: Any, cause: str) -> FileError:
        return FileError(Problem(self.file, _line(event), cause))

    def value(self, event: Any, place: Place) -> Any:
        self.lines.setdefault(place, _line(event))
        before, self.values = self.values, self.values + 1
        if self.values > MAX_VALUES or len(place) > MAX_DEPTH:
            raise self.error(event, f"more than {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, f"*{event.anchor} is no anchor: put quotes around it")
            value, size = self.anchors[event.anchor]
            self.values += size
            if self.values > MAX_VALUES:
                raise self.error(event, f"more than {MAX_VALUES:,} values")
            return value
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _plain(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*place, n)) for n, item in enumerate(self.children())]
        else:
            value = self.mapping(place)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, place: Place) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key in self.children():
            if not isinstance(key, yaml.ScalarEvent):
                raise self.error(key, "a value that starts with {{ needs quotes around it")
            if key.value in entries:
                raise self.error(key, f"`{key.value}` is given twice")
            self.lines[*place, key.value] = _line(key)
            entries[key.value] = self.value(next(self.events), (*place, key.value))
        return entries


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _plain(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _WORDS.get(text.lower(), text)


def _locate(data: Any, kind: type[Any], path: str, message: str) -> Place:
    """Follow msgspec's path. It hides the keys of a dict, so each is tried alone."""
    place: Place = ()
    here = data
    for field, index in re.findall(r"\.(\w+)|\[(\d+|\.\.\.)\]", path):
        step: str | int | None = field or (int(index) if index != "..." else None)
        if step is None:
            alone = ((key, _replaced(data, place, {key: value})) for key, value in here.items())
            step = next((key for key, trial in alone if _failure(trial, kind) == message), None)
            if step is None:
                break
        place, here = (*place, step), here[step]
    return place


def _failure(data: Any, kind: type[Any]) -> str:
    try:
        msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        return str(error)
    return ""


def _replaced(data: Any, place: Place, value: Any) -> Any:
    if not place:
        return value
    copy = data.copy()
    copy[place[0]] = _replaced(data[place[0]], place[1:], value)
    return copy
