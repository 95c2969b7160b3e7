"""paste."""

import re
from itertools import cycle, zip_longest

from msgspec import Struct, field

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, Wait
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Reader, afford, lines_of
from simcore.shell.commands.support.words import print_lines, shown, value_of
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_DELIMITERS = {"\\n": "\n", "\\t": "\t", "\\0": "", "\\\\": "\\"}
_CHUNK = 32768


class _Source(Struct):
    """It gives each row `turns` lines, as standard input does in `paste - -`."""

    path: str
    fd: int
    turns: int
    unused: bytearray = field(default_factory=bytearray)
    lines: int = 0
    has_ended: bool = False

    def fill(self, proc: Process) -> bool:
        """Read enough for a row. False if that has to wait."""
        while self.lines < self.turns and not self.has_ended:
            try:
                data = proc.read(self.fd, _CHUNK)
            except FsError as error:
                raise CommandError(f"{shown(self.path)}: {error}") from None
            if data is None:
                return False
            self.has_ended = not data
            data = data or b"\n" * (self.unused[-1:] not in b"\n")
            self.unused += data
            self.lines += data.count(b"\n")
            afford(proc, len(data), len(self.unused))
        return True

    def take(self, proc: Process, rows: int) -> list[list[str]]:
        """The lines for each of its turns."""
        size = len(self.unused) - len(self.unused.split(b"\n", rows * self.turns)[-1])
        lines = lines_of(proc, bytes(self.unused[:size]), 2)
        del self.unused[:size]
        self.lines -= len(lines)
        return [lines[turn :: self.turns] for turn in range(self.turns)]


class Paste(Task, tag="paste"):
    delimiters: list[str]
    sources: list[_Source]
    columns: list[tuple[int, int]]
    """The source of each, and which of its turns it is."""

    def step(self, proc: Process) -> Progress:
        for source in self.sources:
            if not source.fill(proc):
                return Wait(read=(source.fd,))
        ready = [each.lines // each.turns for each in self.sources if not each.has_ended]
        rows = min(ready, default=max(each.lines for each in self.sources))
        proc.charge(len(self.columns) * rows // 2)
        taken = [source.take(proc, rows) for source in self.sources]
        cells = zip_longest(*(taken[source][turn] for source, turn in self.columns), fillvalue="")
        print_lines(
            proc,
            [
                "".join([row[0], *map(str.__add__, cycle(self.delimiters), row[1:])])
                for row in cells
            ],
        )
        return AGAIN if ready else 0


class PasteSerially(Reader, tag="paste_serially"):
    delimiters: list[str]
    seen: int = 0

    def take(self, proc: Process, data: bytes) -> bool:
        marks, lines = self.delimiters, lines_of(proc, data, 2)
        numbered = enumerate(lines, self.seen)
        proc.write("".join(marks[(n - 1) % len(marks)] * bool(n) + line for n, line in numbered))
        self.seen += len(lines)
        return True

    def end(self, proc: Process) -> None:
        proc.write("\n")
        self.seen = 0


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
def paste(proc: Process, args: Args) -> Outcome:
    written = re.findall(r"(?s)\\.|.", value_of(args, "delimiters", "\t"))
    delimiters = [_DELIMITERS.get(text, text[-1]) for text in written] or [""]
    paths = args.operands or ["-"]
    if "serial" in args:
        return PasteSerially(delimiters, paths=paths)
    typed = _Source("-", 0, 0)
    sources, columns = [typed] * ("-" in paths), []
    for path in paths:
        if path == "-":
            columns.append((0, typed.turns))
            typed.turns += 1
            continue
        try:
            sources.append(_Source(path, proc.open(path), 1))
        except FsError as error:
            raise CommandError(f"{shown(path)}: {error}") from None
        columns.append((len(sources) - 1, 0))
    return Paste(delimiters, sources, columns)
