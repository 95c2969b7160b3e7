"""cut and tr."""

import re
import string
from functools import lru_cache
from typing import ClassVar

from simcore.shell.command import CommandError, Outcome, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Reader, afford, split_lines
from simcore.shell.commands.support.words import HUGE, curly
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_RANGE = re.compile(r"([0-9]{0,18})(-?)([0-9]{0,18})")


class Cut(Reader, tag="cut"):
    spans: list[tuple[int, int]]
    delimiter: bytes
    """Empty when bytes are cut, not fields."""
    joiner: bytes
    only_delimited: bool

    def take(self, proc: Process, data: bytes) -> bool:
        lines, output = split_lines(data), []
        proc.charge(len(lines) * len(self.spans))
        afford(proc, len(data) * len(self.joiner))
        for line in lines:
            if not self.delimiter:
                parts = [line[start:end] for start, end in self.spans if start < len(line)]
            elif self.delimiter in line:
                fields = line.split(self.delimiter)
                parts = [field for start, end in self.spans for field in fields[start:end]]
            elif self.only_delimited:
                continue
            else:
                parts = [line]
            output.append(self.joiner.join(parts))
        proc.write(b"\n".join([*output, b""]))
        return True


def _spans(text: str, of_fields: bool) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    unit = "field" if of_fields else "byte/character position"
    for part in re.split("[, ]", text):
        found = _RANGE.fullmatch(part)
        if not found:
            bad = curly(part.lstrip("0123456789-"))
            raise UsageError(f"invalid field value {bad}" if of_fields else f"invalid {unit} {bad}")
        if part == "-":
            raise UsageError("invalid range with no endpoint: -")
        low = int(found[1] or (1 if part else 0))
        high = int(found[3] or HUGE) if found[2] else low
        if not low:
            raise UsageError(f"{unit}s are numbered from 1")
        if high < low:
            raise UsageError("invalid decreasing range")
        spans.append((low - 1, high))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


@command(
    "cut",
    "print chosen fields or characters of each line",
    usage="OPTION... [FILE]...",
    manual="A LIST is numbers and ranges with commas between them: 1,3-5,8-",
    options=options("""
        -f --fields=LIST  these fields
        -d --delimiter=CHAR  what separates fields, if not a tab
        -c --characters=LIST  these characters
        -b --bytes=LIST  these bytes
        --complement  all the others instead
        -s --only-delimited  leave out lines that have no delimiter
        --output-delimiter=TEXT  what to print between the parts
        -n
        lacking: -z --zero-terminated
    """),
)
def cut(proc: Process, args: Args) -> Outcome:
    lists = [value for key, value in args.options if key in ("fields", "characters", "bytes")]
    if lists[1:]:
        raise UsageError("only one list may be specified")
    delimiter = encode(args["delimiter"] or "\0") if "delimiter" in args else b"\t"
    if len(delimiter) > 1:
        raise UsageError("the delimiter must be a single character")
    if not lists:
        raise UsageError("you must specify a list of bytes, characters, or fields")
    if "fields" not in args:
        if "delimiter" in args:
            raise UsageError("an input delimiter may be specified only when operating on fields")
        delimiter = b""
    spans = _spans(lists[0], "fields" in args)
    if "complement" in args:
        edges = [0, *(edge for span in spans for edge in span), HUGE]
        spans = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
    joiner = encode(args["output-delimiter"]) if "output-delimiter" in args else delimiter
    return Cut(spans, delimiter, joiner, "only-delimited" in args, paths=args.operands)


_GRAPHIC = "".join(map(chr, range(33, 127)))
_CLASSES = {
    "alpha": string.ascii_letters, "alnum": string.ascii_letters + string.digits,
    "upper": string.ascii_uppercase, "lower": string.ascii_lowercase, "digit": string.digits,
    "xdigit": string.hexdigits, "space": string.whitespace, "blank": " \t",
    "punct": string.punctuation, "graph": _GRAPHIC, "print": " " + _GRAPHIC,
    "cntrl": "".join(map(chr, [*range(32), 127])),
}  # fmt: skip
_CHARACTER = rb"\\[0-3][0-7]{2}|\\[0-7]{1,2}|\\.|."
_SET_ITEM = re.compile(
    rb"\[:([a-z]*):\]|\[=(.)=\]|\[(%b)\*([0-9]{0,4})\]|(%b)(?:-(%b))?" % ((_CHARACTER,) * 3), re.S
)
_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def _byte(text: bytes) -> int:
    if len(text) == 1:
        return text[0]
    return int(text[1:], 8) if text[1] in b"01234567" else _ESCAPES.get(text[1], text[1])


@lru_cache(maxsize=64)
def _expand(text: str, length: int = 0) -> bytes:
    """`length` is what a repeat with no count, as in [x*], fills the set up to."""
    members, filler = bytearray(), None
    for item in _SET_ITEM.finditer(encode(text[:1000])):
        name, same, repeated, times, low, high = item.groups()
        if name is not None:
            if name.decode() not in _CLASSES:
                raise CommandError(f"invalid character class {curly(name.decode())}")
            members.extend(sorted(_CLASSES[name.decode()].encode()))
        elif repeated:
            members += bytes([_byte(repeated)]) * int(times or 0)
            filler = filler if times else (len(members), _byte(repeated))
        elif high and _byte(high) < _byte(low):
            span = decode(item[0])
            raise CommandError(
                f"range-endpoints of '{span}' are in reverse collating sequence order"
            )
        else:
            members.extend(range(_byte(same or low), _byte(same or high or low) + 1))
    if filler:
        members[filler[0] : filler[0]] = bytes([filler[1]]) * (length - len(members))
    return bytes(members)


class Translate(Reader, tag="tr"):
    whole_lines: ClassVar[bool] = False
    table: bytes
    deleted: bytes
    squeezed: bytes
    last: bytes = b""

    def take(self, proc: Process, data: bytes) -> bool:
        data = self.last + data.translate(self.table, self.deleted)
        for byte in {*self.squeezed} & {*data} if self.squeezed else ():
            proc.charge(len(data) // 128)
            while (pair := bytes([byte, byte])) in data:
                data = data.replace(pair, pair[1:])
        proc.write(data[len(self.last) :])
        self.last = data[-1:]
        return True


def _check_count(args: Args) -> None:
    sets, deletes, squeezes = args.operands, "delete" in args, "squeeze-repeats" in args
    if not sets:
        raise UsageError("missing operand")
    if deletes == squeezes and not sets[1:]:
        doing = "both deleting and squeezing repeats" if deletes else "translating"
        raise UsageError(
            f"missing operand after {curly(sets[0])}\nTwo strings must be given when {doing}."
        )
    if deletes and not squeezes and len(sets) == 2:
        reason = "Only one string may be given when deleting without squeezing repeats."
        raise UsageError(f"extra operand {curly(sets[1])}\n{reason}")
    if sets[2:]:
        raise UsageError(f"extra operand {curly(sets[2 - (deletes and not squeezes)])}")


@command(
    "tr",
    "replace or delete characters in standard input",
    usage="[OPTION]... SET1 [SET2]",
    manual="A set is characters, ranges such as a-z, escapes such as \\n, and classes such as "
    "[:upper:] and [:space:].",
    operands=(),
    in_order=True,
    options=options("""
        -d --delete  delete the characters in SET1
        -s --squeeze-repeats  print one character for each run of one in the last set
        -c -C --complement  use every character that is not in SET1
        -t --truncate-set1  cut SET1 to the length of SET2
    """),
)
def tr(proc: Process, args: Args) -> Outcome:
    _check_count(args)
    first = _expand(args.operands[0])
    if "complement" in args:
        first = bytes(range(256)).translate(None, first)
    last = _expand(args.operands[1], len(first)) if args.operands[1:] else first
    table = bytes(range(256))
    if args.operands[1:] and "delete" not in args:
        if "truncate-set1" in args:
            first = first[: len(last)]
        if first and not last:
            raise CommandError("when not truncating set1, string2 must be non-empty")
        table = bytes.maketrans(first, (last + last[-1:] * len(first))[: len(first)])
    return Translate(
        table, first * ("delete" in args), last * ("squeeze-repeats" in args), paths=[]
    )
