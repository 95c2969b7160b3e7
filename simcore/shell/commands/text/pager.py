"""less."""

import re
from functools import lru_cache
from itertools import cycle

from simcore.shell.command import CommandError, Outcome, Progress
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.screen import PLAIN, REVERSE, Screen
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.stored import SharedText
from simcore.shell.options import Args
from simcore.shell.regex import Regex, RegexError, compile_posix
from simcore.shell.text import decode, encode

_CONTROLS = {code: f"^{chr(code ^ 64)}" for code in (*range(32), 127) if code not in (9, 10)}
_LINES = {
    "j": 1, "e": 1, "\r": 1, "\n": 1, "\x1b[B": 1, "\x1bOB": 1,
    "k": -1, "y": -1, "\x1b[A": -1, "\x1bOA": -1,
}  # fmt: skip
_PAGES = {
    " ": 1, "f": 1, "\x06": 1, "\x1b[6~": 1, "d": 0.5,
    "b": -1, "\x02": -1, "\x1b[5~": -1, "u": -0.5,
}  # fmt: skip
_SIDEWAYS = {"\x1b[C": 1, "\x1bOC": 1, "\x1b[D": -1, "\x1bOD": -1}
_MOST_SHOWN = 4 << 20
_HELP = "Space and b turn pages, arrows move, g and G go to the ends, /text finds, q quits"


@lru_cache(maxsize=2)
def _rows(text: SharedText, width: int, numbered: bool) -> list[str]:
    """Screen rows; a width of 0 leaves long lines whole."""
    lines = text.text.removesuffix("\n").translate(_CONTROLS).expandtabs().split("\n")
    if numbered:
        lines = [f"{number:7} {line}" for number, line in enumerate(lines, 1)]
    if not width:
        return lines
    return [line[at : at + width] for line in lines for at in range(0, len(line) or 1, width)]


class Pager(Screen, tag="less"):
    text: SharedText
    note: str
    """What the bottom row says until the next key."""
    chops: bool = False
    numbered: bool = False
    top: int = 0
    left: int = 0
    typing: str = ""
    sought: str = ""
    case: str = ""
    """The option that makes searches ignore case: "i" or "I"."""

    def _regex(self, proc: Process) -> Regex | None:
        proc.charge(4 * len(self.sought))
        folds = self.case == "I" or (self.case == "i" and self.sought.islower())
        try:
            return compile_posix(self.sought, extended=True, ignore_case=folds)
        except RegexError:
            return None

    def _find(self, proc: Process, rows: list[str], start: int, direction: int) -> None:
        proc.charge(len(rows) // 4)
        if not (regex := self._regex(proc)):
            self.note = "Invalid pattern"
            return
        for at in range(start, len(rows) if direction > 0 else -1, direction):
            if regex.search(encode(rows[at]), proc.charge):
                self.top = at
                return
        self.note = "Pattern not found"

    def _press(self, proc: Process, key: str, rows: list[str]) -> None:
        height = max(proc.terminal.rows - 1, 1)
        last = max(len(rows) - height, 0)
        if self.typing and key in ("\r", "\n"):
            self.sought = self.typing[1:] or self.sought
            self._find(proc, rows, self.top, 1 if self.typing[0] == "/" else -1)
            self.typing = ""
        elif self.typing:
            self.typing = (
                self.typing[:-1]
                if key in "\x7f\b"
                else (self.typing + key * key.isprintable())[:200]
            )
        elif key in ("/", "?"):
            self.typing = key
        elif key in ("n", "N"):
            direction = 1 if key == "n" else -1
            self._find(proc, rows, self.top + direction, direction)
        elif key in ("g", "<", "\x1b[H", "G", ">", "\x1b[F"):
            self.top = 0 if key in ("g", "<", "\x1b[H") else last
        elif key in _SIDEWAYS and self.chops:
            self.left = max(0, self.left + _SIDEWAYS[key] * (proc.terminal.columns // 2))
        elif key in ("F", "m", "'", "v", "!", "&", "-", ":") or key.isdigit():
            self.note = f"The simulator's less does not have the key {key}; h lists its keys"
        elif key == "h":
            self.note = _HELP
        else:
            move = _LINES.get(key) or int(_PAGES.get(key, 0) * height)
            self.top = max(0, min(self.top + move, max(last, self.top)))

    def step(self, proc: Process) -> Progress:
        width, height = max(proc.terminal.columns, 2), max(proc.terminal.rows - 1, 1)
        rows = _rows(self.text, 0 if self.chops else width, self.numbered)
        self.was_resized(proc)
        self.top = min(self.top, len(rows) - 1)
        while (key := self.key(proc)) is not None:
            if key in (b"q", b"Q", b"q\n") and not self.typing:
                return self.leave(proc)
            self.note = ""
            self._press(proc, decode(key), rows)
        page = [row[self.left : self.left + width] for row in rows[self.top : self.top + height]]
        if self.sought and (regex := self._regex(proc)):
            pieces = (map(decode, regex.split(encode(row), proc.charge)) for row in page)
            page = ["".join(map(str.__add__, row, cycle((REVERSE, PLAIN)))) for row in pieces]
            page = [row.removesuffix(REVERSE) for row in page]
        note = self.note + " (END)" * (self.top + height >= len(rows))
        bottom = f"{REVERSE}{note.strip()[: width - 1]}{PLAIN}" if note else ":"
        self.draw(proc, page + ["~"] * (height - len(page)) + [self.typing[-width + 1 :] or bottom])
        return self.wait()


def page(
    proc: Process, text: str, title: str, chops: bool = False, numbered: bool = False
) -> Outcome:
    """Show `text` a screen at a time, or just print it where there is no terminal."""
    if not proc.isatty():
        proc.write(text)
        return 0
    proc.charge(len(text) // 8 + text.count("\n") + 4 * text.count("\t"))
    task = Pager(SharedText(text), title.translate(_CONTROLS), chops, numbered)
    task.enter(proc)
    return task


def _start_of(proc: Process, path: str) -> str:
    data = proc.read_all(path, enough=_MOST_SHOWN + 1)
    if len(data) <= _MOST_SHOWN:
        return decode(data)
    note = f"The simulator's less shows only the first {_MOST_SHOWN >> 20} MB; use tail or grep."
    return f"{decode(data[: data.rfind(10, 0, _MOST_SHOWN) + 1 or _MOST_SHOWN])}\n[{note}]\n"


@command(
    "less",
    "read a file a screen at a time",
    usage="[OPTION]... [FILE]...",
    manual=f"{_HELP}. n finds the next. more is the same, but just prints what fits on one screen.",
    aliases=("more",),
    options=options("""
        -S --chop-long-lines  do not wrap; the left and right arrows scroll
        -N --LINE-NUMBERS  number the lines
        -F --quit-if-one-screen  just print what fits on one screen
        -i  searches ignore case, unless they have a capital
        -I  searches ignore case
        -R -r  leave out colour codes
        -X -M -m -n
    """),
)
def less(proc: Process, args: Args) -> Outcome:
    paths, texts = [word for word in args.operands if not word.startswith("+")], []
    if not paths and proc.isatty(0):
        raise CommandError('Missing filename ("less --help" for help)')
    if not proc.isatty():
        return proc.exec(["/usr/bin/cat", "--", *paths])
    for path in paths or ["-"]:
        try:
            texts.append(_start_of(proc, path))
        except FsError as error:
            proc.warn(f"{path}: {error}\n")
    if not texts:
        return 1
    text = "".join(texts)
    if "R" in args and proc.isatty():
        text = re.sub(r"\x1b\[[0-9;]*[mK]", "", text)
    starts = [word[1:] for word in args.operands if word.startswith("+")]
    if starts and not re.fullmatch(r"G|[0-9]{1,9}g?", starts[-1]):
        raise CommandError(f"the simulator does not support '+{starts[-1]}'; try tail -f or grep")
    if (proc.program == "more" or "quit-if-one-screen" in args) and text.count(
        "\n"
    ) < proc.terminal.rows:
        proc.write(text)
        return 0
    outcome = page(proc, text, " ".join(paths), "chop-long-lines" in args, "LINE-NUMBERS" in args)
    if isinstance(outcome, Pager):
        outcome.case, last = args.last_of("i", "I") or "", text.count("\n") - proc.terminal.rows + 2
        for start in starts[-1:]:
            outcome.top = max((last if start == "G" else int(start.rstrip("g"))) - 1, 0)
    return outcome
