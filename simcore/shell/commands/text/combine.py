"""paste, comm, join and split: lines from several files, or into several."""

import re
from itertools import cycle, groupby, pairwise, zip_longest
from string import ascii_lowercase, digits

from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford, content_of, lines_of, split_lines
from simcore.shell.commands.support.words import (
    count,
    curly,
    need_operands,
    print_lines,
    quoted,
    shown,
    value_of,
)
from simcore.shell.fs import Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_DELIMITERS = {"\\n": "\n", "\\t": "\t", "\\0": "", "\\\\": "\\"}


def _lines(proc: Process, path: str, cost: int = 2) -> list[str]:
    try:
        return lines_of(proc, proc.read_all(path), cost)
    except FsError as error:
        raise CommandError(f"{shown(path)}: {error}") from None


@command(
    "paste",
    "put the lines of files side by side",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -d --delimiters=CHARS  put these between them in turn, not tabs
        -s --serial  make one line of each file
        lacking: -z --zero-terminated
    """),
)
def paste(proc: Process, args: Args) -> int:
    written = re.findall(r"(?s)\\.|.", value_of(args, "delimiters", "\t"))
    delimiters = [_DELIMITERS.get(text, text[-1]) for text in written] or [""]
    paths = args.operands or ["-"]
    typed = _lines(proc, "-") if "-" in paths else []
    turns = 1 if "serial" in args else paths.count("-")
    shares = (typed[turn::turns] if turn < turns else [] for turn in range(len(paths)))
    files = [next(shares) if path == "-" else _lines(proc, path) for path in paths]
    proc.charge(len(files) * max(map(len, files)) // 4)
    rows = files if "serial" in args else zip_longest(*files, fillvalue="")
    print_lines(
        proc, ["".join([*row[:1], *map(str.__add__, cycle(delimiters), row[1:])]) for row in rows]
    )
    return 0


@command(
    "comm",
    "compare two sorted files: lines only in the first, only in the second, and in both",
    usage="[OPTION]... FILE1 FILE2",
    options=options("""
        -1  leave out the lines that only the first has
        -2  leave out the lines that only the second has
        -3  leave out the lines that both have
        lacking: -z --check-order --total
        --output-delimiter=TEXT  what indents the columns, if not a tab
        --nocheck-order  accept files that are not sorted
    """),
)
def comm(proc: Process, args: Args) -> int:
    need_operands(args.operands, 2, 2)
    sides = [_lines(proc, path, 3) for path in args.operands]
    columns = [column for column in "123" if column not in args]
    indent = value_of(args, "output-delimiter", "\t")
    afford(proc, len(indent) * sum(map(len, sides)))
    at, warned, unpaired, output = [0, 0], set[int](), False, list[str]()
    while waiting := [side for side in (0, 1) if at[side] < len(sides[side])]:
        line = min(sides[side][at[side]] for side in waiting)
        holders = [side for side in waiting if sides[side][at[side]] == line]
        column = "3" if holders[1:] else "12"[holders[0]]
        unpaired |= column != "3"
        if column in columns:
            output.append(indent * columns.index(column) + line)
        for side in holders:
            at[side] += 1
            pair = sides[side][at[side] - 1 : at[side] + 1]
            if (
                unpaired
                and pair != sorted(pair)
                and side not in warned
                and "nocheck-order" not in args
            ):
                print_lines(proc, output)
                proc.error(f"file {side + 1} is not in sorted order")
                output, warned = [], warned | {side}
    print_lines(proc, output)
    if warned:
        raise CommandError("input is not in sorted order")
    return 0


class _Join:
    def __init__(self, args: Args) -> None:
        self.args = args
        self.separator = args.get("t") or None
        if self.separator and len(self.separator) > 1:
            raise CommandError(f"multi-character tab {curly(self.separator)}")
        self.fields = [
            count(args.get(n) or args.get("j") or "1", "field number", 1) - 1 for n in "12"
        ]
        self.chosen = [word for text in args.all("o") for word in text.replace(",", " ").split()]
        self.widths = [0, 0]
        for word in self.chosen:
            if not re.fullmatch(r"0|auto|[12]\.[1-9][0-9]{0,8}", word):
                raise CommandError(f"invalid field specifier: {curly(word)}")

    def key(self, row: list[str], side: int) -> str:
        key = "".join(row[self.fields[side] :][:1])
        return key.lower() if "ignore-case" in self.args else key

    def line(self, left: list[str] | None, right: list[str] | None) -> str:
        rows = left or [], right or []
        side = int(left is None)
        cells = rows[side][self.fields[side] :][:1] or [""]
        if self.chosen not in ([], ["auto"]):
            cells = [
                cells[0] if word == "0" else "".join(rows[word[0] == "2"][int(word[2:]) - 1 :][:1])
                for word in self.chosen
            ]
        else:
            for row, field, width in zip(rows, self.fields, self.widths, strict=True):
                row = (row + [""] * width)[:width] if self.chosen else row
                cells += row[:field] + row[field + 1 :]
        return (self.separator or " ").join(cell or self.args.get("e") or "" for cell in cells)


@command(
    "join",
    "join the lines of two sorted files that have the same first field",
    usage="[OPTION]... FILE1 FILE2",
    options=options("""
        -t CHAR  what separates fields, if not blanks
        -1 FIELD  join on this field of the first file
        -2 FIELD  join on this field of the second
        -j FIELD  both
        -a FILENUM  also print the lines of file 1 or 2 that have no partner
        -v FILENUM  print only those
        -o LIST  print these fields, such as 0,1.2,2.3
        -e TEXT  print this for a missing field
        -i --ignore-case  capitals and small letters are the same
        --header  the first lines are headings
        lacking: -z --check-order
        --nocheck-order  accept files that are not sorted
    """),
)
def join(proc: Process, args: Args) -> int:
    need_operands(args.operands, 2, 2)
    how, output = _Join(args), []
    tables = [
        [line.split(how.separator) for line in _lines(proc, path, 8)] for path in args.operands
    ]
    how.widths = [len(table[0]) if table else 0 for table in tables]
    if "header" in args and all(tables):
        output.append(how.line(tables[0].pop(0), tables[1].pop(0)))
    runs = [
        [(key, list(rows)) for key, rows in groupby(table, lambda row, s=side: how.key(row, s))]  # type: ignore[misc]
        for side, table in enumerate(tables)
    ]
    disorder = [
        (side, later[1][0])
        for side in (0, 1)
        for earlier, later in pairwise(runs[side])
        if later[0] < earlier[0]
    ]
    left, right = runs[0][::-1], runs[1][::-1]
    lonely, unpaired = args.all("a") + args.all("v"), False
    while left or right:
        if left and right and left[-1][0] == right[-1][0]:
            ones, others = left.pop()[1], right.pop()[1]
            proc.charge(
                len(ones) * len(others) * (4 + (len(str(ones[0])) + len(str(others[0]))) // 8)
            )
            output += [how.line(one, other) for one in ones for other in others if "v" not in args]
        elif not right or (left and left[-1][0] < right[-1][0]):
            output += [how.line(row, None) for row in left.pop()[1] if "1" in lonely]
            unpaired = True
        else:
            output += [how.line(None, row) for row in right.pop()[1] if "2" in lonely]
            unpaired = True
    is_wrong = disorder and unpaired and "nocheck-order" not in args
    for side, row in dict(reversed(disorder)).items() if is_wrong else ():
        number = next(
            at for at, known in enumerate(tables[side], 1 + ("header" in args)) if known is row
        )
        proc.error(
            f"{args.operands[side]}:{number}: is not sorted: {(how.separator or ' ').join(row)}"
        )
    print_lines(proc, output)
    if is_wrong:
        raise CommandError("input is not in sorted order")
    return 0


def _pieces(proc: Process, args: Args, content: Extents) -> list[Extents]:
    total = content.size
    if "bytes" in args:
        starts = range(0, total, count(args["bytes"], "number of bytes", 1))
        proc.charge((40 + len(content.parts)) * len(starts))
        return [content.cut(at, at + starts.step) for at in starts]
    if "number" in args and "/" not in args["number"]:
        parts = count(args["number"], "number of chunks", 1)
        proc.charge((40 + len(content.parts)) * parts)
        ends = [max(total // parts, 1) * part for part in range(parts)]
        return [content.cut(start, end) for start, end in pairwise([*ends, total])]
    afford(proc, total)
    return [Extents([piece]) for piece in _line_pieces(proc, args, bytes(content))]


def _line_pieces(proc: Process, args: Args, data: bytes) -> list[bytes]:
    if "number" in args:
        kind, _, text = args["number"].rpartition("/")
        if kind not in ("l", "r"):
            raise CommandError("the simulator's -n takes N, l/N or r/N")
        parts = count(text, "number of chunks", 1)
        proc.charge(40 * parts + data.count(b"\n"))
        if kind == "r":
            lines = split_lines(data)
            return [b"\n".join([*lines[part::parts], b""]) for part in range(parts)]
        ends = [max(len(data) // parts, 1) * part for part in range(1, parts)]
        ends = [data.find(b"\n", end - 1) + 1 or len(data) for end in ends]
        return [data[start:end] for start, end in pairwise([0, *ends, len(data)])]
    size = count(args.get("lines") or "1000", "number of lines", 1)
    proc.charge(data.count(b"\n") * (size + 40) // size)
    *whole, last = data.split(b"\n")
    lines = [line + b"\n" for line in whole] + [last] * bool(last)
    return [b"".join(lines[at : at + size]) for at in range(0, len(lines), size)]


def _suffix(index: int, alphabet: str, length: int, may_widen: bool) -> str:
    base, marker = len(alphabet), ""
    while may_widen and index >= (room := (base - 1) * base ** (length - 1)):
        index, length, marker = index - room, length + 1, marker + alphabet[-1]
    if index >= base**length:
        raise CommandError("output file suffixes exhausted")
    return marker + "".join(
        alphabet[index // base**place % base] for place in reversed(range(length))
    )


@command(
    "split",
    "cut a file into pieces named xaa, xab, ...",
    usage="[OPTION]... [FILE [PREFIX]]",
    options=options("""
        -l --lines=N  N lines in each; the default is 1000
        -b --bytes=SIZE  that many bytes in each
        -n --number=N  N pieces; l/N keeps lines whole, and r/N deals them out
        -d  name them with numbers
        --numeric-suffixes[=FIRST]  the same, from that number
        -a --suffix-length=N  how long the numbers or letters are
        --additional-suffix=TEXT  end each name with this
        -e --elide-empty-files  write no empty pieces
        --verbose  name each piece
        lacking: -C -t -x --filter --line-bytes
    """),
)
def split(proc: Process, args: Args) -> int:
    need_operands(args.operands, 0, 2)
    path, prefix = [*args.operands, *["-", "x"][len(args.operands) :]]
    try:
        pieces = _pieces(proc, args, content_of(proc, path))
    except FsError as error:
        raise CommandError(f"cannot open {quoted(path)} for reading: {error}") from None
    alphabet = digits if "d" in args or "numeric-suffixes" in args else ascii_lowercase
    length = count(args.get("suffix-length") or "2", "suffix length", 1, 100)
    while (
        "number" in args and "suffix-length" not in args and len(alphabet) ** length < len(pieces)
    ):
        length += 1
    first = args.get("numeric-suffixes")
    may_widen = not (first or "suffix-length" in args or "number" in args)
    kept = [piece for piece in pieces if piece.size or "elide-empty-files" not in args]
    for index, piece in enumerate(kept, count(first or "0", "start value for numerical suffix")):
        name = (
            prefix
            + _suffix(index, alphabet, length, may_widen)
            + value_of(args, "additional-suffix", "")
        )
        if (old := proc.files.find(name)) and old is proc.files.find(path):
            raise CommandError(f"{quoted(name)} would overwrite input; aborting")
        if "verbose" in args:
            proc.print("creating file", quoted(name))
        try:
            proc.files.write(name, piece)
        except FsError as error:
            raise CommandError(f"{shown(name)}: {error}") from None
    return 0
