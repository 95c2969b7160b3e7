"""xargs."""

import re

from msgspec import Struct
from msgspec.structs import replace

from simcore.shell.bash.errors import Suspend
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, UsageError, Wait
from simcore.shell.commands.launchers.wrappers import starting
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford
from simcore.shell.commands.support.records import Records
from simcore.shell.commands.support.words import HUGE, parse_count, shown
from simcore.shell.escapes import expand_escapes
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

MAX_AT_ONCE = 128
_MAX_LINE_BYTES = 128 << 10
_PIECE = re.compile(r"""'([^']*+)'|"([^"]*+)"|\\(.)|([^'"\\ \t]++)|([ \t]++)|(['"])""")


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


class Batches(Struct):
    """Turns input into command lines as it arrives."""

    records: Records
    argv: list[str]
    delimiter: bytes
    mark: str
    last_word: str | None
    most_words: int
    most_lines: int
    may_be_empty: bool
    words: list[str] = []
    size: int = 0
    lines: int = 0
    ended: bool = False

    def _take(self) -> list[str]:
        words, self.words, self.size, self.lines, self.may_be_empty = self.words, [], 0, 0, False
        return self.argv + words

    def read(self, proc: Process) -> list[list[str]]:
        """The commands that one more line completes."""
        data, commands = self.records.next(proc, self.delimiter or b"\n"), []
        line, self.ended = decode(data or b""), data is None
        proc.charge(3 + len(line) // 4)
        words = [line] if self.delimiter and not self.ended else _words(line, not self.mark)
        if self.last_word in words and not self.delimiter:
            words, self.ended = words[: words.index(self.last_word or "")], True
        fixed = sum(map(len, self.argv)) + 8 * len(self.argv)
        if self.mark:
            afford(proc, fixed + len(line) * sum(word.count(self.mark) for word in self.argv))
            name, *rest = self.argv
            return [[name, *(word.replace(self.mark, item) for word in rest)] for item in words]
        afford(proc, fixed * (len(words) // self.most_words))
        for word in words:
            if self.words and self.size + len(word) > _MAX_LINE_BYTES:
                commands.append(self._take())
            self.words.append(word)
            self.size += len(word) + 1
            if len(self.words) == self.most_words:
                commands.append(self._take())
        self.lines += bool(words) and not line.endswith((" ", "\t"))
        if self.lines == self.most_lines or (self.ended and (self.words or self.may_be_empty)):
            commands.append(self._take())
        return commands


class Xargs(Task, tag="xargs"):
    commands: list[list[str]]
    """Those that are ready to start, the next one last."""
    at_once: int
    echoes: bool
    keeps_input: bool
    running: dict[int, str] = {}
    status: int = 0
    batches: Batches | None = None

    def step(self, proc: Process) -> Progress:
        for pid in [pid for pid in self.running if pid in proc.exits]:
            ended, name = proc.exits.pop(pid), self.running.pop(pid)
            if ended.signal:
                raise CommandError(f"{name}: terminated by signal {ended.signal}", 125)
            if ended.code == 255:
                raise CommandError(f"{name}: exited with status 255; aborting", 124)
            self.status = 123 if ended.code else self.status
        while len(self.running) < self.at_once:
            try:
                while self.batches and not self.commands and not self.batches.ended:
                    if proc.kernel.step_fuel > TURN:
                        return AGAIN
                    self.commands = self.batches.read(proc)[::-1]
            except Suspend as pause:
                return replace(pause.until, child=True)
            if not self.commands:
                break
            argv = self.commands.pop()
            if self.echoes:
                proc.print(*map(shown, argv), fd=2)
            with starting(argv[0]):
                self.running[proc.spawn(argv, fds={} if self.keeps_input else {0: None})] = argv[0]
        return Wait(child=True) if self.running else self.status


def _number(args: Args, key: str, letter: str, least: int = 1) -> int | None:
    if key not in args:
        return None
    value = parse_count(args[key])
    if value is None:
        raise UsageError(f'invalid number "{args[key]}" for -{letter} option')
    if value < least:
        raise UsageError(f"value {value} for -{letter} option should be >= {least}")
    return value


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
        records = Records(proc.open(args["arg-file"]) if "arg-file" in args else 0)
    except FsError as error:
        raise CommandError(f"Cannot open input file ‘{args['arg-file']}’: {error}") from None
    batches = Batches(
        records, args.operands or ["echo"], encode(end), mark, args.get("E"),
        most_words=HUGE if most_lines else most or HUGE, most_lines=most_lines or HUGE,
        may_be_empty="no-run-if-empty" not in args,
    )  # fmt: skip
    at_once = _number(args, "max-procs", "P", 0)
    at_once = min(1 if at_once is None else at_once or MAX_AT_ONCE, MAX_AT_ONCE)
    return Xargs([], at_once, "verbose" in args, "arg-file" in args, batches=batches)
