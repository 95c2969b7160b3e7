"""The order that sort's options describe."""

import re
from collections.abc import Callable
from decimal import Decimal
from hashlib import blake2b
from itertools import groupby
from typing import Any, NamedTuple

from simcore.shell.clock import MONTHS
from simcore.shell.command import CommandError
from simcore.shell.commands.support.ordering import version_key
from simcore.shell.commands.support.words import choice, curly
from simcore.shell.kernel import Process
from simcore.shell.locales import collation
from simcore.shell.options import Args
from simcore.shell.text import encode

_LETTERS = {
    "ignore-leading-blanks": "b", "dictionary-order": "d", "ignore-case": "f", "reverse": "r",
    "general-numeric-sort": "g", "human-numeric-sort": "h", "month-sort": "M",
    "numeric-sort": "n", "random-sort": "R", "version-sort": "V",
}  # fmt: skip
_SORT_WORDS = ("general-numeric", "human-numeric", "month", "numeric", "random", "version")
_POSITION = r"([0-9]{1,9})(?:\.([0-9]{1,9}))?([bdfghiMnRrV]*)"
_KEY = re.compile(f"{_POSITION}(?:,{_POSITION})?")
FIELD = re.compile(r"[ \t]*+[^ \t]++|[ \t]++")
_NUMBER = re.compile(r"[ \t]*+(-?(?:[0-9]+\.?[0-9]*|\.[0-9]+))([kKMGTPE]?)")
_FLOAT = re.compile(
    r"\s*+([-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf))", re.I | re.A
)
_MONTH_NUMBERS = {name[:3].upper(): number for number, name in enumerate(MONTHS, 1)}


def _number(text: str) -> Decimal:
    found = _NUMBER.match(text)
    return Decimal(found[1] if found else 0)


def _human(text: str) -> tuple[int, float]:
    found = _NUMBER.match(text)
    value = float(found[1]) if found else 0
    power = "KMGTPE".index(found[2].upper()) + 1 if found and found[2] and value else 0
    return -power if value < 0 else power, value


def _general(text: str) -> tuple[bool, float]:
    found = _FLOAT.match(text)
    return (True, float(found[1])) if found else (False, 0)


_MEANINGS: dict[str, Callable[[str], Any]] = {
    "n": _number,
    "h": _human,
    "g": _general,
    "M": lambda text: _MONTH_NUMBERS.get(text.lstrip(" \t")[:3].upper(), 0),
    "V": version_key,
}


class _Key(NamedTuple):
    letters: str
    first: tuple[int, int] = (1, 1)
    last: tuple[int, int] | None = None
    trims_last: bool = False

    def text(self, line: str, separator: str | None) -> str:
        trims = "b" in self.letters
        if self.first == (1, 1) and self.last is None:
            return line.lstrip(" \t") if trims else line
        fields = line.split(separator) if separator else FIELD.findall(line)
        gap = bool(separator)

        def start_of(field: int, trim: bool) -> int:
            at = sum(map(len, fields[: field - 1])) + gap * (field - 1)
            return len(line) - len(line[at:].lstrip(" \t")) if trim else at

        start = start_of(self.first[0], trims) + self.first[1] - 1
        if self.last is None:
            return line[start:]
        field, char = self.last
        return line[
            start : start_of(field, self.trims_last) + char
            if char
            else start_of(field + 1, False) - gap
        ]

    def _texts(self, lines: list[str], separator: str | None) -> list[str]:
        field = self.first[0]
        if self.first[1] > 1 or self.last != (field, 0) or "b" in self.letters:
            return [self.text(line, separator) for line in lines]
        # One whole field is the usual key, and this is several times as quick.
        rows = (
            line.split(separator, field) if separator else FIELD.findall(line) for line in lines
        )
        return [row[field - 1] if len(row) >= field else "" for row in rows]

    def values(
        self,
        lines: list[str],
        separator: str | None,
        salt: str,
        collate: Callable[[str], str] | None,
    ) -> list[Any]:
        texts = self._texts(lines, separator)
        if "d" in self.letters:
            texts = [re.sub(r"[^A-Za-z0-9 \t]+", "", text) for text in texts]
        if "f" in self.letters:
            texts = [text.upper() for text in texts]
        if "R" in self.letters:
            return [blake2b(encode(salt + text), digest_size=8).digest() for text in texts]
        meaning = next(
            (_MEANINGS[letter] for letter in self.letters if letter in _MEANINGS), collate
        )
        return list(map(meaning, texts)) if meaning else texts


def _key(spec: str, usual: str) -> _Key:
    found = _KEY.fullmatch(spec)
    if not found and not spec[:1].isdigit():
        raise CommandError(
            f"invalid number at field start: invalid count at start of {curly(spec)}", 2
        )
    if not found or not int(found[1]) or not int(found[4] or 1) or not int(found[2] or 1):
        what = "field number is zero" if found else "stray character in field spec"
        raise CommandError(f"{what}: invalid field specification {curly(spec)}", 2)
    own, trailing = found[3], found[6] or ""
    letters = own + trailing.replace("b", "") if own or trailing else usual
    last = (int(found[4]), int(found[5] or 0)) if found[4] else None
    return _Key(
        letters,
        (int(found[1]), int(found[2] or 1)),
        last,
        "b" in (trailing if own or trailing else usual),
    )


class Ordering:
    """Raises `CommandError` if the options make no sense."""

    def __init__(self, proc: Process, args: Args) -> None:
        self._proc, self._args, self.collate = proc, args, collation(proc.env.get)
        given = [key for key, _ in args.options]
        given += [f"{choice(word, '--sort', _SORT_WORDS)}-sort" for word in args.all("sort")]
        self._usual = usual = "".join(_LETTERS.get(key, "") for key in given)
        self._separator = separator = args.get("field-separator")
        if separator is not None and len(separator) != 1:
            problem = f"multi-character tab {curly(separator)}" if separator else "empty tab"
            raise CommandError(problem, 2)
        self._keys = [_key(spec, usual) for spec in args.all("key")] or [_Key(usual)]
        if len(kinds := sorted({*usual} & {*"ghMn"}, key=str.lower)) > 1:
            raise CommandError(f"options '-{''.join(kinds)}' are incompatible", 2)
        self._columns: list[list[Any]] = []

    def sort(self, lines: list[str]) -> list[int]:
        """The indexes of the lines. Equal ones stay in their order."""
        proc, args, order = self._proc, self._args, list(range(len(lines)))
        self._columns, size = [], sum(map(len, lines))
        if self.collate:
            proc.charge((1 + len(self._keys)) * (2 * len(lines) + size // 50))
        if "stable" not in args and "unique" not in args:
            whole = list(map(self.collate, lines)) if self.collate else lines
            order.sort(key=whole.__getitem__, reverse="r" in self._usual)
        for key in reversed(self._keys):
            cost = len(lines) * (4 if "key" in args else 1)
            proc.charge(cost + size // (1 if "V" in key.letters else 32))
            column = key.values(
                lines, self._separator, f"{proc.kernel.seed}:{proc.pid}:", self.collate
            )
            order.sort(key=column.__getitem__, reverse="r" in key.letters)
            self._columns.append(column)
        return order

    def printed(self, order: list[int]) -> list[int]:
        """Of indexes that the last `sort` gave, those that -u leaves."""
        if "unique" not in self._args:
            return order
        rows = list(zip(*self._columns, strict=True))
        return [next(run) for _, run in groupby(order, rows.__getitem__)]
