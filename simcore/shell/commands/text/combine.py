"""comm and join: the lines that two sorted files share."""

import re
from itertools import groupby, pairwise

from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.printing import both_files, only_prints
from simcore.shell.commands.support.reading import afford, lines_of
from simcore.shell.commands.support.words import (
    count,
    curly,
    need_operands,
    print_lines,
    shown,
    value_of,
)
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.locales import collation
from simcore.shell.options import Args


def _lines(proc: Process, path: str, cost: int = 2) -> list[str]:
    try:
        return lines_of(proc, proc.read_all(path), cost)
    except FsError as error:
        raise CommandError(f"{shown(path)}: {error}") from None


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
@only_prints(both_files)
def comm(proc: Process, args: Args) -> int:
    need_operands(args.operands, 2, 2)
    sides = [_lines(proc, path, 3) for path in args.operands]
    columns = [column for column in "123" if column not in args]
    indent = value_of(args, "output-delimiter", "\t")
    afford(proc, len(indent) * sum(map(len, sides)))
    order = collation(proc.env.get) or str
    at, warned, unpaired, output = [0, 0], set[int](), False, list[str]()
    while waiting := [side for side in (0, 1) if at[side] < len(sides[side])]:
        line = min((sides[side][at[side]] for side in waiting), key=order)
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
                and pair != sorted(pair, key=order)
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
    def __init__(self, proc: Process, args: Args) -> None:
        self.args, self.order = args, collation(proc.env.get) or str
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
        return self.order(key.lower() if "ignore-case" in self.args else key)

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
@only_prints(both_files)
def join(proc: Process, args: Args) -> int:
    need_operands(args.operands, 2, 2)
    how, output = _Join(proc, args), []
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
