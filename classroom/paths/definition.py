"""A path is a whole course in one YAML file. docs/paths.md describes it."""

from collections.abc import Collection, Iterator
from datetime import datetime, time, timedelta
from functools import cache
from importlib.resources import files
from typing import Annotated, Final

from msgspec import Meta, Struct

from simcore.datafiles import Document, FileError, Problem, read_yaml
from simcore.exercises import builtin_exercises

FILE: Final = "path.yaml"
MAX_EXERCISES: Final = 300

_NO_NULL: Final = r"^[^\x00]*$"
Title = Annotated[str, Meta(min_length=1, max_length=200, pattern=_NO_NULL)]
Summary = Annotated[str, Meta(max_length=400, pattern=_NO_NULL)]
Markdown = Annotated[str, Meta(max_length=100_000, pattern=_NO_NULL)]
Count = Annotated[int, Meta(ge=1, le=10_000)]
Days = Annotated[int, Meta(ge=0, le=1000)]
Percentage = Annotated[int, Meta(ge=1, le=100)]


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    exercise: str
    title: Title | None = None
    after: tuple[str, ...] = ()
    required: bool = False
    time_limit: Count | None = None
    attempts: Count | None = None
    weight: Annotated[float, Meta(ge=0, le=100_000)] | None = None


class PathUnit(Struct, frozen=True, forbid_unknown_fields=True):
    title: Title
    summary: Summary = ""
    day: Annotated[int, Meta(ge=1, le=1000)] | None = None
    minutes: Count | None = None
    opens_at_start: bool = False
    due_after_days: Days | None = None
    notes: Markdown = ""
    exercises: tuple[str | Entry, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [Entry(each) if isinstance(each, str) else each for each in self.exercises]

    def due_at(self, starts_at: datetime) -> datetime | None:
        if self.due_after_days is None:
            return None
        day = starts_at + timedelta(days=self.due_after_days)
        return datetime.combine(day, time(23, 59), day.tzinfo)


class Passing(Struct, frozen=True, forbid_unknown_fields=True):
    title: Title | None = None
    mark: Percentage = 70
    total: Percentage | None = None
    policy: Markdown = ""


class Path(Struct, frozen=True, forbid_unknown_fields=True):
    title: Title
    units: Annotated[tuple[PathUnit, ...], Meta(min_length=1, max_length=100)]
    summary: Summary = ""
    notes: Markdown = ""
    late_penalty: Annotated[int, Meta(ge=0, le=100)] | None = None
    passing: Passing | None = None

    @property
    def entries(self) -> list[Entry]:
        return [entry for unit in self.units for entry in unit.entries]


def read_path(content: bytes, exercises: Collection[str]) -> Path:
    """`exercises` are the names that it may use."""
    document = read_yaml(content, FILE)
    path = document.convert(Path)
    if problems := [*_unit_problems(path, document), *_entry_problems(path, document, exercises)]:
        raise FileError(*problems[:20])
    return path


def _unit_problems(path: Path, document: Document) -> Iterator[Problem]:
    titles, day = set(), 1
    for number, unit in enumerate(path.units):
        if unit.title in titles:
            yield document.problem(("units", number), f"two units are called {unit.title}")
        if unit.day and unit.day < day:
            cause = f"day {unit.day} comes after day {day}: put the units in order"
            yield document.problem(("units", number, "day"), cause)
        titles.add(unit.title)
        day = unit.day or day
    if len(path.entries) > MAX_EXERCISES:
        yield document.problem(("units",), f"a path can have {MAX_EXERCISES} exercises")
    required = any(entry.required for entry in path.entries)
    if path.passing and not (required or path.passing.total):
        cause = "everyone would pass: give a `total`, or an exercise with `required: true`"
        yield document.problem(("passing",), cause)


def _entry_problems(path: Path, document: Document, known: Collection[str]) -> Iterator[Problem]:
    earlier = set()
    for number, unit in enumerate(path.units):
        for position, entry in enumerate(unit.entries):
            place, name = ("units", number, "exercises", position), entry.exercise
            if name not in known:
                yield document.problem(place, f"there is no exercise called {name}")
            if name in earlier:
                yield document.problem(place, f"{name} is in the path twice")
            if entry.required and not path.passing:
                yield document.problem((*place, "required"), "`required` needs a `passing` rule")
            for needed in entry.after:
                if needed not in earlier:
                    cause = f"{needed} does not come before {name} in the path"
                    yield document.problem((*place, "after"), cause)
            earlier.add(name)


@cache
def shipped_files() -> dict[str, bytes]:
    found = sorted((files(__package__) / "shipped").iterdir(), key=lambda file: file.name)
    return {file.name.partition("-")[2].removesuffix(".yaml"): file.read_bytes() for file in found}


@cache
def shipped_paths() -> dict[str, Path]:
    return {name: read_path(text, builtin_exercises()) for name, text in shipped_files().items()}
