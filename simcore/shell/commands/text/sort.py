"""sort, uniq and shuf."""

import re
from collections.abc import Callable
from decimal import Decimal
from hashlib import blake2b
from itertools import groupby, pairwise
from random import Random
from typing import Any, NamedTuple

from simcore.shell.clock import MONTHS
from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.ordering import version_key
from simcore.shell.commands.support.reading import Inputs, Reader, afford, lines_of
from simcore.shell.commands.support.words import (
    HUGE,
    choice,
    count,
    curly,
    need_operands,
    print_lines,
    shown,
)
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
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
_FIELD = re.compile(r"[ \t]*+[^ \t]++|[ \t]++")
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
        fields = line.split(separator) if separator else _FIELD.findall(line)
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

    def values(self, lines: list[str], separator: str | None, salt: str) -> list[Any]:
        texts = [self.text(line, separator) for line in lines]
        if "d" in self.letters:
            texts = [re.sub(r"[^A-Za-z0-9 \t]+", "", text) for text in texts]
        if "f" in self.letters:
            texts = [text.upper() for text in texts]
        if "R" in self.letters:
            return [blake2b(encode(salt + text), digest_size=8).digest() for text in texts]
        meaning = next((_MEANINGS[letter] for letter in self.letters if letter in _MEANINGS), None)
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


def _order(proc: Process, args: Args, lines: list[str]) -> list[int]:
    """The indexes of the lines to print."""
    given = [key for key, _ in args.options] + [
        f"{choice(w, '--sort', _SORT_WORDS)}-sort" for w in args.all("sort")
    ]
    usual = "".join(_LETTERS.get(key, "") for key in given)
    separator = args.get("field-separator")
    if separator is not None and len(separator) != 1:
        raise CommandError(
            f"multi-character tab {curly(separator)}" if separator else "empty tab", 2
        )
    keys = [_key(spec, usual) for spec in args.all("key")] or [_Key(usual)]
    if len(kinds := sorted({*usual} & {*"ghMn"}, key=str.lower)) > 1:
        raise CommandError(f"options '-{''.join(kinds)}' are incompatible", 2)
    order = list(range(len(lines)))
    if "stable" not in args and "unique" not in args:
        order.sort(key=lines.__getitem__, reverse="r" in usual)
    columns = []
    for key in reversed(keys):
        size = sum(map(len, lines))
        proc.charge(
            len(lines) * (4 if "key" in args else 1) + size // (1 if "V" in key.letters else 32)
        )
        columns.append(key.values(lines, separator, f"{proc.kernel.seed}:{proc.pid}:"))
        order.sort(key=columns[-1].__getitem__, reverse="r" in key.letters)
    if "unique" not in args:
        return order
    rows = list(zip(*columns, strict=True))
    return [next(run) for _, run in groupby(order, rows.__getitem__)]


def _deliver(proc: Process, path: str | None, lines: list[str], end: str = "\n") -> None:
    if path is not None:
        try:
            fd = proc.open(path, "w")
        except FsError as error:
            raise CommandError(f"open failed: {shown(path)}: {error}", 2) from None
        proc.fds[1], proc.fds[fd] = proc.fds[fd], proc.fds.get(1, 0)
    print_lines(proc, lines, end)


@command(
    "sort",
    "sort lines",
    usage="[OPTION]... [FILE]...",
    manual="-k2,2n sorts by the second field alone, as a number; -k2 sorts by everything from "
    "the second field on. Capitals come before small letters.",
    usage_status=2,
    options=options("""
        -n --numeric-sort  as numbers
        -g --general-numeric-sort  as numbers that may be written like 1e-3
        -h --human-numeric-sort  as sizes such as 2K and 1G
        -V --version-sort  by the numbers inside the text
        -M --month-sort  as names of months
        -R --random-sort  in any order, equal lines together
        -r --reverse  largest first
        -k --key=FIELD[.CHAR][,FIELD[.CHAR]]  by part of the line; letters such as n may follow
        -t --field-separator=CHAR  what separates fields, if not blanks
        -u --unique  print only the first of equal lines
        -f --ignore-case  capitals and small letters are the same
        -b --ignore-leading-blanks  skip blanks before a key
        -d --dictionary-order  look only at letters, digits and blanks
        -s --stable  leave lines with equal keys in their order
        -c --check  only tell whether the input is sorted
        -o --output=FILE  write there; it may be one of the inputs
        -z --zero-terminated  lines end with a zero byte
        -C
        -m --merge
        --sort=WORD
        -S --buffer-size=SIZE
        -T --temporary-directory=FOLDER
        --parallel=N
        lacking: -i --debug --files0-from --random-source
    """),
)
def sort(proc: Process, args: Args) -> int:
    end, lines = "\0" if "zero-terminated" in args else "\n", []
    for path in args.operands or ["-"]:
        try:
            lines += (own := lines_of(proc, proc.read_all(path), end=end))
            if "merge" in args and (order := _order(proc, args, own)) != sorted(order):
                raise CommandError(f"{shown(path)}: the simulator merges only sorted files", 2)
        except FsError as error:
            what = "read failed" if error.errno is Errno.EISDIR else "cannot read"
            raise CommandError(f"{what}: {shown(path)}: {error}", 2) from None
    if "check" in args or "C" in args:
        places = {index: place for place, index in enumerate(_order(proc, args, lines))}
        for before, index in pairwise(range(len(lines))):
            if places.get(index, -1) < places.get(before, -1):
                if "check" in args:
                    proc.error(f"{(args.operands or '-')[0]}:{index + 1}: disorder: {lines[index]}")
                return 1
        return 0
    _deliver(proc, args.get("output"), [lines[i] for i in _order(proc, args, lines)], end)
    return 0


class Uniq(Reader, tag="uniq"):
    flags: list[str]
    fields: int
    chars: int
    width: int
    line: str = ""
    key: str | None = None
    seen: int = 0

    def _key(self, line: str) -> str:
        if self.fields:
            line = "".join(_FIELD.findall(line)[self.fields :])
        line = line[self.chars :][: self.width]
        return line.lower() if "ignore-case" in self.flags else line

    def _summary(self) -> list[str]:
        unwanted = "repeated" if self.seen == 1 else "unique"
        if not self.seen or unwanted in self.flags or {"D", "group"} & {*self.flags}:
            return []
        return [f"{self.seen:7} {self.line}" if "count" in self.flags else self.line]

    def take(self, proc: Process, data: bytes) -> bool:
        output = []
        for line in lines_of(proc, data):
            key = self._key(line)
            if key != self.key:
                output += [""] if self.seen and "group" in self.flags else self._summary()
                self.line, self.key, self.seen = line, key, 0
            self.seen += 1
            if "group" in self.flags:
                output.append(line)
            elif self.seen > 1 and "D" in self.flags:
                output += [self.line, line] if self.seen == 2 else [line]
        print_lines(proc, output)
        return True

    def end(self, proc: Process) -> None:
        print_lines(proc, self._summary())


@command(
    "uniq",
    "merge equal lines that are next to each other",
    usage="[OPTION]... [INPUT [OUTPUT]]",
    manual="Sort first, to bring equal lines together: sort | uniq -c counts each kind of line.",
    options=options("""
        -c --count  start each line with how often it came
        -d --repeated  print only lines that came more than once
        -D  print every copy of those
        --group  print every line, with an empty one between different ones
        lacking: -z --all-repeated
        -u --unique  print only lines that came once
        -i --ignore-case  capitals and small letters are the same
        -f --skip-fields=N  do not compare the first N fields
        -s --skip-chars=N  do not compare the first N characters
        -w --check-chars=N  compare no more than N characters
    """),
)
def uniq(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0, 2)
    if args.operands[1:]:
        _deliver(proc, args.operands[1], [])
    return Uniq(
        [key for key, _ in args.options],
        count(args.get("skip-fields") or "0", "number of fields to skip"),
        count(args.get("skip-chars") or "0", "number of bytes to skip"),
        count(args.get("check-chars") or str(HUGE), "number of bytes to compare"),
        paths=args.operands[:1],
    )


@command(
    "shuf",
    "print lines in a random order",
    usage="[OPTION]... [FILE]",
    options=options("""
        -n --head-count=N  print at most N lines
        -i --input-range=LOW-HIGH  shuffle these numbers
        -e --echo  shuffle the operands
        -r --repeat  lines may be drawn again; needs -n
        lacking: -z --random-source
        -o --output=FILE  write there
    """),
)
def shuf(proc: Process, args: Args) -> int:
    pool: range | list[str] = args.operands
    status = 0
    if "input-range" in args:
        bounds = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", args["input-range"])
        if not bounds or int(bounds[1]) > int(bounds[2]) + 1:
            raise CommandError(f"invalid input range: {curly(args['input-range'])}")
        pool = range(int(bounds[1]), int(bounds[2]) + 1)
    elif "echo" not in args:
        need_operands(args.operands, 0, 1)
        inputs = Inputs(proc, args.operands)
        pool, status = [line for _, data in inputs for line in lines_of(proc, data)], inputs.status
    if "repeat" in args and "head-count" not in args:
        raise UsageError("the simulator needs -n with -r")
    wanted = count(args.get("head-count") or str(HUGE), "line count")
    wanted = wanted if "repeat" in args and pool else min(wanted, len(pool))
    proc.charge(2 * wanted)
    random = Random(f"{proc.kernel.seed}:shuf:{proc.pid}")
    places = range(len(pool))
    drawn = (
        random.choices(places, k=wanted)
        if "repeat" in args and pool
        else random.sample(places, wanted)
    )
    lines = [str(pool[place]) for place in drawn]
    afford(proc, sum(map(len, lines)))
    _deliver(proc, args.get("output"), lines)
    return status
