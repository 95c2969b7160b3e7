"""xargs."""

import re
from collections.abc import Iterator

from simcore.shell.command import CommandError, Outcome, Progress, Task, UsageError, Wait
from simcore.shell.commands.launchers.wrappers import starting
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford, lines_of
from simcore.shell.commands.support.words import HUGE, parse_count, shown
from simcore.shell.escapes import expand_escapes
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

MAX_AT_ONCE = 128
_MAX_LINE_BYTES = 128 << 10
_PIECE = re.compile(r"""'([^']*+)'|"([^"]*+)"|\\(.)|([^'"\\ \t]++)|([ \t]++)|(['"])""")


class Xargs(Task, tag="xargs"):
    commands: list[list[str]]
    """Those still to start, the next one last."""
    at_once: int
    echoes: bool
    keeps_input: bool
    running: dict[int, str] = {}
    status: int = 0

    def step(self, proc: Process) -> Progress:
        for pid in [pid for pid in self.running if pid in proc.exits]:
            ended, name = proc.exits.pop(pid), self.running.pop(pid)
            if ended.signal:
                raise CommandError(f"{name}: terminated by signal {ended.signal}", 125)
            if ended.code == 255:
                raise CommandError(f"{name}: exited with status 255; aborting", 124)
            self.status = 123 if ended.code else self.status
        while self.commands and len(self.running) < self.at_once:
            argv = self.commands.pop()
            if self.echoes:
                proc.print(*map(shown, argv), fd=2)
            with starting(argv[0]):
                self.running[proc.spawn(argv, fds={} if self.keeps_input else {0: None})] = argv[0]
        return Wait(child=True) if self.running else self.status


def _words(line: str, splits: bool) -> list[str]:
    words: list[list[str]] = [[]]
    for piece in _PIECE.finditer(line.lstrip(" \t")):
        if piece[6]:
            raise CommandError(
                f"unmatched {'single' if piece[6] == chr(39) else 'double'} quote; by default "
                "quotes are special to xargs unless you use the -0 option"
            )
        if piece[5] and splits:
            words.append([])
        else:
            words[-1].append(piece[piece.lastindex or 0])
    return ["".join(word) for word in words if word]


def _number(args: Args, key: str, letter: str, least: int = 1) -> int | None:
    if key not in args:
        return None
    value = parse_count(args[key])
    if value is None:
        raise UsageError(f'invalid number "{args[key]}" for -{letter} option')
    if value < least:
        raise UsageError(f"value {value} for -{letter} option should be >= {least}")
    return value


def _batches(words: list[str], most: int) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for word in words:
        if len(batch) == most or (batch and size + len(word) > _MAX_LINE_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(word)
        size += len(word) + 1
    yield batch


@command(
    "xargs",
    "run a command with the words of standard input as its arguments",
    usage="[OPTION]... [COMMAND [ARGUMENT]...]",
    manual="For example: squeue --me -h -t PD -o %i | xargs -r scancel",
    operands="command",
    in_order=True,
    options=options("""
        -n --max-args=N  at most N words for each run
        -L N  the words of at most N lines for each run
        -I MARK  one run for each line, which is put in place of MARK
        -P --max-procs=N  N runs at a time
        -0 --null  items end with a zero byte, as from find -print0
        -d --delimiter=CHAR  items end with this
        -r --no-run-if-empty  with no input, do not run at all
        -a --arg-file=FILE  read the items from there
        -t --verbose  print each command first
        -i --replace[=MARK]
        -E WORD  stop reading at this item
        lacking: -e -l -o -p -s -x --process-slot-var
    """),
)
def xargs(proc: Process, args: Args) -> Outcome:
    most, most_lines = _number(args, "max-args", "n"), _number(args, "L", "L")
    mark = args.get("I") or ((args["replace"] or "{}") if "replace" in args else "")
    end = "\0" if "null" in args else expand_escapes(args.get("delimiter") or "")[0]
    try:
        data = proc.read_all(args.get("arg-file") or "-")
    except FsError as error:
        raise CommandError(f"Cannot open input file ‘{args.get('arg-file')}’: {error}") from None
    proc.charge(len(data) // 4)
    lines = [
        [line] if end else _words(line, not mark) for line in lines_of(proc, data, 3, end or "\n")
    ]
    lines, argv = [line for line in lines if line], args.operands or ["echo"]
    if last := next((at + 1 for at, line in enumerate(lines) if args.get("E") in line), 0):
        before = lines[last - 1][: lines[last - 1].index(args["E"])]
        lines[last - 1 :] = [before] if before else []
    fixed = sum(map(len, argv))
    if mark:
        afford(proc, len(data) * sum(word.count(mark) for word in argv) + len(lines) * fixed)
        commands = [
            [argv[0], *(word.replace(mark, line[0]) for word in argv[1:])] for line in lines
        ]
    else:
        if most_lines and lines:
            groups = (lines[at : at + most_lines] for at in range(0, len(lines), most_lines))
            batches = [[word for line in group for word in line] for group in groups]
        else:
            batches = list(_batches([word for line in lines for word in line], most or HUGE))
        afford(proc, len(batches) * (fixed + 8 * len(argv)))
        commands = [argv + batch for batch in batches if batch or "no-run-if-empty" not in args]
    at_once = _number(args, "max-procs", "P", 0)
    at_once = min(1 if at_once is None else at_once or MAX_AT_ONCE, MAX_AT_ONCE)
    return Xargs(commands[::-1], at_once, "verbose" in args, "arg-file" in args)
