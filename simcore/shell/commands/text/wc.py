"""wc."""

from typing import ClassVar
from unicodedata import east_asian_width

from simcore.shell.command import Outcome, Progress
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Reader, rest_of_file
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.locales import counts_bytes
from simcore.shell.options import Args
from simcore.shell.text import decode

_COUNTS = ("lines", "words", "chars", "bytes", "max-line-length")
_CONTROLS = bytes([*range(9), *range(14, 32), 127])
_CONTINUATIONS = bytes(range(0x80, 0xC0))


def _width(line: str) -> int:
    line = line.expandtabs()
    return len(line) + (0 if line.isascii() else sum(east_asian_width(c) in "WF" for c in line))


class WordCount(Reader, tag="wc"):
    whole_lines: ClassVar[bool] = False
    wanted: list[int]
    width: int
    counts: list[int] = []
    totals: list[int] = []
    in_word: bool = False

    def begin(self, proc: Process) -> bool:
        self.counts, self.in_word = [0] * len(_COUNTS), False
        self.totals = self.totals or self.counts[:]
        if self.wanted == [3] and (content := rest_of_file(proc, self.fd)):
            self.counts[3] = content.size
        return True

    def take(self, proc: Process, data: bytes) -> bool:
        counts = self.counts
        counts[0] += data.count(b"\n")
        counts[3] += len(data)
        if 1 in self.wanted and (text := data.translate(None, _CONTROLS)):
            counts[1] += len(text.split()) - (self.in_word and not text[:1].isspace())
            self.in_word = not text[-1:].isspace()
        if 2 in self.wanted:
            counts[2] += len(
                data.translate(None, b"" if counts_bytes(proc.env.get) else _CONTINUATIONS)
            )
        if 4 in self.wanted:
            counts[4] = max(counts[4], *map(_width, decode(data).replace("\r", "\n").split("\n")))
        return True

    def failed(self, proc: Process, error: FsError) -> None:
        super().failed(proc, error)
        if self.fd >= 0:
            self.end(proc)

    def _print(self, proc: Process, counts: list[int], names: list[str]) -> None:
        proc.print(*(f"{counts[index]:{self.width}}" for index in self.wanted), *names)

    def end(self, proc: Process) -> None:
        self._print(proc, self.counts, self.paths[self.index : self.index + 1])
        longest = max(self.totals[4], self.counts[4])
        self.totals = [*map(sum, zip(self.totals[:4], self.counts, strict=False)), longest]

    def finish(self, proc: Process) -> Progress:
        if self.paths[1:]:
            self._print(proc, self.totals or [0] * len(_COUNTS), ["total"])
        return self.status


class LineWordCount(WordCount, tag="wc_by_line"):
    whole_lines: ClassVar[bool] = True


def _column_width(proc: Process, paths: list[str]) -> int:
    total, least = 0, 1
    for path in paths or ["-"]:
        file = proc.open_file(0) if path == "-" else None
        inode = proc.kernel.fs.find(file.handle.inode) if file else proc.files.find(path)
        if inode and inode.is_file:
            total += inode.size
        elif inode or path == "-":
            least = 7
    return max(least, len(str(total)))


@command(
    "wc",
    "count lines, words and bytes",
    usage="[OPTION]... [FILE]...",
    options=options("""
        -l --lines  count lines
        -w --words  count words
        -c --bytes  count bytes
        -m --chars  count characters
        -L --max-line-length  give the width of the longest line
        lacking: --files0-from
    """),
)
def wc(proc: Process, args: Args) -> Outcome:
    wanted = [index for index, key in enumerate(_COUNTS) if key in args] or [0, 1, 3]
    width = _column_width(proc, args.operands) if wanted[1:] or args.operands[1:] else 1
    kind = LineWordCount if "max-line-length" in args else WordCount
    return kind(wanted, width, paths=args.operands)
