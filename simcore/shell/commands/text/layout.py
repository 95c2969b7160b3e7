"""column, fold, expand, envsubst and dos2unix: the same text, laid out another way."""

import re

from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.printing import only_prints
from simcore.shell.commands.support.reading import Inputs, Reader, afford, lines_of
from simcore.shell.commands.support.walking import replace_file
from simcore.shell.commands.support.words import count, print_lines, value_of
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode

_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*+)|\{([A-Za-z_]\w*+)\})", re.ASCII)


def _table(proc: Process, args: Args, lines: list[str]) -> list[str]:
    separators = args.get("separator")
    if separators:
        same = dict.fromkeys(map(ord, separators), separators[0])
        rows = [line.translate(same).split(separators[0]) for line in lines]
    else:
        rows = [line.split() for line in lines]
    names = args["table-columns"].split(",") if "table-columns" in args else []
    rows = [names, *rows] if names else rows
    columns = max(map(len, rows))
    proc.charge(columns * len(rows))
    rows = [row + [""] * (columns - len(row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    gap = value_of(args, "output-separator", "  ")
    afford(proc, (sum(widths) + len(gap) * columns) * len(rows))
    chosen = value_of(args, "table-right", "").split(",")
    right = {at for at in range(columns) if {str(at + 1), *names[at : at + 1]} & {*chosen}}
    return [
        gap.join(
            cell.rjust(widths[at]) if at in right else cell.ljust(widths[at] * (at < columns - 1))
            for at, cell in enumerate(row)
        )
        for row in rows
    ]


def _filled(lines: list[str], width: int, across: bool) -> list[str]:
    step = (max(map(len, lines)) + 8) // 8 * 8
    columns = max(1, width // step)
    height = -(-len(lines) // columns)
    rows = (
        lines[row * columns : (row + 1) * columns] if across else lines[row::height]
        for row in range(height)
    )
    return [
        "".join(cell + "\t" * (step // 8 - len(cell) // 8) for cell in row[:-1]) + row[-1]
        for row in rows
    ]


@command(
    "column",
    "line text up in columns",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -t --table  line up the fields of each line
        -s --separator=CHARS  what separates them, if not blanks
        -o --output-separator=TEXT  what to print between them
        -N --table-columns=NAMES  add these headings
        -R --table-right=COLUMNS  push these columns to the right
        -c --output-width=N  without -t, the width to fill
        -x --fillrows  without -t, fill across
        lacking: -d -e -E -H -J -L -n -O -T -W
    """),
)
@only_prints()
def column(proc: Process, args: Args) -> int:
    inputs = Inputs(proc, args.operands)
    lines = [line for _, data in inputs for line in lines_of(proc, data, 4) if line.strip()]
    usual = proc.terminal.columns if proc.isatty() else 80
    width = count(args.get("output-width") or str(usual), "columns argument", most=1000)
    if lines:
        print_lines(
            proc,
            _table(proc, args, lines)
            if "table" in args
            else _filled(lines, width, "fillrows" in args),
        )
    return inputs.status


def _fitting(text: bytes, width: int, counts_bytes: bool) -> int:
    """How many bytes fit in the width; at least one."""
    if counts_bytes or (b"\t" not in text and b"\r" not in text):
        return width
    column = 0
    for at, byte in enumerate(text):
        column = column + 8 - column % 8 if byte == 9 else 0 if byte == 13 else column + 1
        if column > width:
            return max(at, 1)
    return len(text)


class Fold(Reader, tag="fold"):
    width: int
    counts_bytes: bool
    at_blanks: bool

    def take(self, proc: Process, data: bytes) -> bool:
        width, pieces = self.width, []
        proc.charge(len(data) // width + data.count(b"\n") + 8 * data.count(b"\t"))
        for line in data.split(b"\n"):
            at = 0
            while (end := at + _fitting(line[at : at + width + 1], width, self.counts_bytes)) < len(
                line
            ):
                blank = max(line.rfind(b" ", at, end), line.rfind(b"\t", at, end)) + 1
                end = blank if blank and self.at_blanks else end
                pieces.append(line[at:end])
                at = end
            pieces.append(line[at:])
        proc.write(b"\n".join(pieces))
        return True


@command(
    "fold",
    "break long lines",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -w --width=N  at this width, not 80
        -s --spaces  after a blank where there is one
        -b --bytes  count a tab as one column
    """),
)
def fold(proc: Process, args: Args) -> Outcome:
    width = count(args.get("width") or "80", "number of columns", 1)
    return Fold(width, "bytes" in args, "spaces" in args, paths=args.operands)


class Expand(Reader, tag="expand"):
    size: int

    def take(self, proc: Process, data: bytes) -> bool:
        afford(proc, len(data) + self.size * data.count(b"\t"))
        proc.write(decode(data).expandtabs(self.size))
        return True


@command(
    "expand",
    "turn tabs into spaces",
    usage="[-t N] [FILE]...",
    options=options("-t --tabs=N  tab stops are N apart, not 8"),
)
def expand(proc: Process, args: Args) -> Outcome:
    return Expand(count(args.get("tabs") or "8", "tab size", 1, 1000), paths=args.operands)


@command(
    "envsubst",
    "fill in the exported variables that standard input names",
    usage="['$NAME ...']",
    manual="With an operand, only the variables that it names are filled in.",
    operands=(),
)
@only_prints(lambda args: ["-"])
def envsubst(proc: Process, args: Args) -> int:
    only = {plain or braced for plain, braced in _VARIABLE.findall(" ".join(args.operands))}

    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        text = found[0] if args.operands and name not in only else proc.env.get(name, "")
        proc.charge(2 + len(text) // 8)
        return text

    proc.write(_VARIABLE.sub(value, decode(proc.read_all())))
    return 0


@command(
    "dos2unix",
    "change Windows line ends to Unix ones, in place",
    usage="[OPTION]... [FILE]...",
    manual="sbatch refuses a script that was saved with Windows line ends. unix2dos goes the "
    "other way.",
    aliases=("unix2dos",),
    options=options("""
        -n --newfile  the operands are pairs: read the first and write the second
        -q --quiet  print nothing
        lacking: -b -c -f -F -i -k -o --force --info --keepdate
    """),
)
def dos2unix(proc: Process, args: Args) -> int:
    to_unix = proc.program == "dos2unix"

    def convert(data: bytes) -> bytes:
        data = data.replace(b"\r\n", b"\n")
        return data.removeprefix(b"\xef\xbb\xbf") if to_unix else data.replace(b"\n", b"\r\n")

    paths, status = args.operands, 0
    if not paths:
        proc.write(convert(proc.read_all()))
    if "newfile" in args and len(paths) % 2:
        raise CommandError(f"target of file {paths[-1]} not specified in new-file mode")
    for source, target in zip(
        *((paths[::2], paths[1::2]) if "newfile" in args else (paths, paths)), strict=True
    ):
        try:
            if (link := proc.files.find(target, follow=False)) and link.is_link:
                what = (
                    f"symbolic link {source}."
                    if source == target
                    else f"{source}, output file {target} is a symbolic link."
                )
                proc.error(f"Skipping {what}")
                continue
            data = proc.files.read(source)
            proc.charge(30 + len(data) // 32)
            if b"\0" not in data:
                replace_file(proc, target, convert(data), proc.files.stat(source).mode)
        except FsError as error:
            proc.error(f"{source}: {error}")
            proc.error(f"Skipping {source}, not a regular file.")
            status = 1
            continue
        into = f"to file {target} in" if "newfile" in args else "to"
        if b"\0" in data:
            proc.error(f"Skipping binary file {source}")
        elif "quiet" not in args:
            proc.error(f"converting file {source} {into} {'Unix' if to_unix else 'DOS'} format...")
    return status
