"""Slurm's two styles of table.

squeue, sinfo and sprio lay out *formats* such as `%.8i %j` or `jobid:8,name`, which cut long
values silently. The accounting commands draw *ruled* tables, which end a cut value with `+`
and can be made parsable.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Generic, TypeVar

from simcore.shell.command import CommandError

Row = TypeVar("Row")

MAX_LINE: Final = 10_000
MAX_COLUMNS: Final = 300
_SIZE = re.compile(r"(\.?)([0-9]{0,9})(.*)", re.DOTALL)
_LEADING_NUMBER = re.compile(r"-?[0-9]{1,9}")
_LONG_FORMAT_WIDTH = 20


@dataclass(frozen=True, eq=False)
class Field(Generic[Row]):
    """`width` is the default of a ruled table; a negative one aligns left."""

    title: str
    value: Callable[[Row], object]
    width: int = 10
    order: Callable[[Row], Any] | None = None
    cut: Callable[[str, int], str] | None = None
    """How a format fits a value to its column's width, if not by plain cutting."""
    whole_title: bool = False
    """Whether the title overflows a column that aligns right."""


@dataclass(frozen=True, slots=True)
class Column(Generic[Row]):
    """A negative `width` aligns left, and 0 takes what the value needs."""

    field: Field[Row]
    width: int = 0
    suffix: str = ""


Entries = dict[str, Field[Row]]
"""Keyed by a field's names: a letter for --format, words for --Format."""


def overflow(text: str, width: int) -> str:
    """Times and node lists are cut only in a column that aligns left."""
    return text if width > 0 else text[:-width]


def by_letter(entries: Entries[Row]) -> dict[str, Field[Row]]:
    return {n: field for names, field in entries.items() for n in names.split() if len(n) == 1}


def by_word(entries: Entries[Row]) -> dict[str, Field[Row]]:
    return {n: field for names, field in entries.items() for n in names.split() if len(n) > 1}


def fixed(title: str, value: object, width: int = 10) -> Field[Any]:
    """A field for something that is not simulated, and so always has its default."""
    return Field(title, lambda _: value, width)


def _literal(text: str) -> Column[Any]:
    return Column(fixed(text, text))


def _sized(text: str) -> tuple[int, str]:
    """The width that starts `.8rest`, and the rest."""
    right, digits, rest = next(_SIZE.finditer(text)).groups()
    return int(digits or 0) * (1 if right else -1), rest


def letter_format(
    text: str, fields: Mapping[str, Field[Row]], complain: Callable[[str], None]
) -> list[Column[Row]]:
    """The columns of `%.8i %j`. An unknown letter is complained of, and printed as typed."""
    if text.lower() == "%all":
        letters = sorted(fields, key=str.swapcase)
        return [Column(fields[key], 0, "|" * (key != letters[-1])) for key in letters]
    prefix, *tokens = text.split("%")
    columns: list[Column[Row]] = [_literal(prefix)] if prefix else []
    for token in filter(None, tokens):
        width, rest = _sized(token)
        if rest[:1] in fields:
            columns.append(Column(fields[rest[0]], width, rest[1:]))
        else:
            complain(rest[:1])
            columns.append(_literal(f"%{token}"))
    return columns


def word_format(
    text: str, fields: Mapping[str, Field[Row]], complain: Callable[[str], None]
) -> list[Column[Row]]:
    """The columns of `jobid:.8,name`. The keys of `fields` are in lower case."""
    columns = []
    for token in filter(None, text.split(",")):
        name, colon, size = token.partition(":")
        width, suffix = _sized(size) if colon else (-_LONG_FORMAT_WIDTH, "")
        if name.lower() in fields:
            columns.append(Column(fields[name.lower()], width, suffix))
        else:
            complain(name)
            columns.append(_literal(suffix))
    return columns


def check_size(columns: Sequence[Column[Row]]) -> None:
    length = sum(abs(column.width) + len(column.suffix) for column in columns)
    if len(columns) > MAX_COLUMNS or length > MAX_LINE:
        limits = f"{MAX_COLUMNS} fields and {MAX_LINE:,} characters"
        raise CommandError(f"error: the simulator limits a format to {limits}")


def _specifier(column: Column[Row]) -> str:
    if not column.width:
        return "%s"
    return f"%{column.width}s" if column.field.cut else f"%{column.width}.{abs(column.width)}s"


def _cells(column: Column[Row], rows: Sequence[Row]) -> Iterable[object]:
    values, cut = map(column.field.value, rows), column.field.cut
    return (cut(str(value), column.width) for value in values) if cut and column.width else values


def _heading(column: Column[Row]) -> str:
    title, width = column.field.title, column.width
    if width < 0 or (width and not column.field.whole_title):
        title = title[: abs(width)]
    return (title.ljust(-width) if width < 0 else title.rjust(width)) + column.suffix


def format_table(columns: Sequence[Column[Row]], rows: Sequence[Row], header: bool) -> str:
    if not columns:
        return "\n" * (len(rows) + header)
    pattern = "".join(_specifier(column) + column.suffix.replace("%", "%%") for column in columns)
    cells = zip(*(_cells(column, rows) for column in columns), strict=True)
    lines = ["".join(map(_heading, columns))] if header else []
    return "\n".join([*lines, *(pattern % row for row in cells), ""])


def sort_rows(rows: list[Row], text: str, fields: Mapping[str, Field[Row]]) -> None:
    """Sort by `P,-t`, keeping the order of ties. Raises ValueError with an unknown key."""
    keys: dict[str, bool] = {}
    for item in filter(None, text.split(",")):
        name = item.lstrip("+-")
        name = name if name in fields else name[:1]
        if name not in fields:
            raise ValueError(name)
        keys.setdefault(name, item[0] == "-")
    for name, descending in reversed(keys.items()):
        key: Callable[[Row], Any] = fields[name].order or fields[name].value
        rows.sort(key=key, reverse=descending)


def ruled_columns(text: str, fields: Mapping[str, Field[Row]]) -> list[Column[Row]]:
    """The columns of `jobid,name%-20`. A name may be cut short: the first that fits is taken.

    Raises ValueError with a name that fits none.
    """
    columns = []
    for token in filter(None, map(str.strip, text.split(","))):
        name, percent, size = token.partition("%")
        field = fields.get(name.lower()) or next(
            (field for key, field in fields.items() if key.startswith(name.lower())), None
        )
        if field is None:
            raise ValueError(name)
        number = _LEADING_NUMBER.match(size)
        columns.append(Column(field, (int(number[0]) if number else 0) if percent else field.width))
    return columns


def _fitted(values: Iterable[object], width: int) -> list[str]:
    size = abs(width)
    align = str.ljust if width < 0 else str.rjust
    return [
        align(text, size) if len(text) <= size else f"{text[: size - 1]}+"[:size]
        for text in map(str, values)
    ]


@dataclass(frozen=True, slots=True)
class RuledStyle:
    """With a `delimiter`, the table is parsable; `closed` also ends each line with one."""

    header: bool = True
    delimiter: str | None = None
    closed: bool = False

    def table(self, columns: Sequence[Column[Row]], rows: Sequence[Row]) -> str:
        lines: list[Iterable[str]]
        if self.delimiter is not None:
            between, end = self.delimiter, self.delimiter * self.closed
            lines = [[column.field.title for column in columns]]
            cells = [list(map(str, map(column.field.value, rows))) for column in columns]
        else:
            between = end = " "
            titles = [f"%{c.width}.{abs(c.width)}s" % c.field.title for c in columns]
            lines = [titles, ["-" * abs(column.width) for column in columns]]
            cells = [_fitted(map(column.field.value, rows), column.width) for column in columns]
        lines = [*(lines if self.header else ()), *zip(*cells, strict=True)]
        return "".join([f"{between.join(line)}{end}\n" for line in lines])


def name_list(names: Iterable[str], width: int) -> str:
    """What --helpformat prints: four names to a line."""
    padded = [name.ljust(width) for name in names]
    return "".join(" ".join(padded[at : at + 4]) + "\n" for at in range(0, len(padded), 4))
