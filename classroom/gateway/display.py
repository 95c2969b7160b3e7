"""What is written to the student's terminal: output, the line being typed, and full screens."""

import re
from collections.abc import Callable

from simcore.lab.screen import Frame, Painter
from simcore.shell.commands.editors.cells import cells

DIM, PLAIN = "\x1b[2m", "\x1b[0m"
MARK_PASTES, STOP_MARKING_PASTES = "\x1b[?2004h", "\x1b[?2004l"
CLEAR = "\x1b[H\x1b[2J"
_MOST_DRAWN = 2000

# A real terminal obeys codes that set its clipboard or type answers, and staff may be watching.
# So only colours, cursor movements, erasing and the second screen get through.
_HARMLESS = r"\x1b\[(?:[0-9;:]{0,40}[A-HJKmf]|\?(?:25|1049)[hl])"
_CODE = re.compile(
    rf"({_HARMLESS})|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\(B"
    r"|[\x00-\x06\x0e-\x1f\x7f-\x9f]"
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]{0,40})?\Z")
_LINE_START = re.compile(r"(?s).*(?:[\r\n]|\x1b\[H)")


def harmless(text: str) -> str:
    return _CODE.sub(r"\1", text)


def plain(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def cut_unfinished(text: str) -> tuple[str, str]:
    """The text, and an escape sequence at its end of which the rest is yet to come."""
    found = _UNFINISHED.search(text, max(len(text) - 50, 0))
    return (text[: found.start()], found[0]) if found else (text, "")


def _spelt(typed: str) -> str:
    """As readline shows it: a control character is spelt out and never obeyed."""
    if typed.isprintable():
        return typed
    return "".join(c if c.isprintable() else cells(c, 1).replace("\0", "") for c in typed)


class Display:
    """The prompt and the typed line follow the output, and are taken away to print more."""

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write, self._painter = write, Painter()
        self.columns, self.rows = 80, 24
        self._pending = [MARK_PASTES]
        self._column, self._unfinished = 0, ""
        # What is drawn after the output, and how many rows down it the cursor is.
        self._drawn: tuple[str, str] = "", ""
        self._row = 0

    def flush(self) -> None:
        if text := "".join(self._pending):
            self._write(text.replace("\n", "\r\n").encode(errors="replace"))
        self._pending = []

    def _place(self, text: str) -> tuple[int, int]:
        """The row and column that `text` leads to from the end of the output."""
        row, column = 0, self._column
        for number, line in enumerate(_CODE.sub("", text).split("\n")):
            if number:
                row, column = row + 1, 0
            if line.isascii() or len(line) > 2 * _MOST_DRAWN:
                down, column = divmod(column + len(cells(line)), self.columns)
                row += down
                continue
            for width in (len(cells(char)) for char in line):
                if column + width > self.columns:
                    row, column = row + 1, 0
                down, column = divmod(column + width, self.columns)
                row += down
        return row, column

    def _move(self, up: int, column: int) -> None:
        self._pending.append(f"\x1b[{up}A" * (up > 0) + "\r" + f"\x1b[{column}C" * (column > 0))

    def _erase(self) -> None:
        if any(self._drawn):
            self._move(self._row, self._column)
            self._pending.append("\x1b[J")
        self._drawn, self._row = ("", ""), 0

    def print(self, text: str) -> None:
        text, self._unfinished = cut_unfinished(self._unfinished + text)
        self.paint(None)
        self._erase()
        self._pending.append(text := harmless(text))
        if start := _LINE_START.match(text):
            self._column, text = 0, text[start.end() :]
        self._column = self._place(text)[1]

    def note(self, text: str) -> None:
        """A line that is ours, and not the cluster's."""
        self.print("\n" * (self._column > 0) + f"{DIM}[{plain(text)}]{PLAIN}\n")

    def draw(self, prompt: str, before: str, after: str) -> None:
        """The cursor goes between `before` and `after`. What would overfill the screen is cut."""
        room = min(self.columns * self.rows // 2, _MOST_DRAWN)
        before, after = harmless(prompt) + _spelt(before[-room:]), _spelt(after[: room // 2])
        if (before, after) == self._drawn:
            return
        old, old_after = self._drawn
        is_longer = not (after or old_after) and before.startswith(old)
        if not is_longer:
            self._erase()
        self._pending.append(before[len(old) :] if is_longer else before + after)
        last, end = self._place(before + after)
        if last and not end and not (before + after).endswith("\n"):
            self._pending.append(" \r")  # A terminal wraps only when the next character comes.
        self._drawn, (self._row, column) = (before, after), self._place(before)
        if after:
            self._move(last - self._row, column)

    def keep(self, prompt: str, line: str) -> None:
        """Leave a finished line in the scrollback."""
        if self._drawn == (harmless(prompt) + line, ""):
            self._drawn, self._row = ("", ""), 0
            self.print("\n")
        else:
            self.print(f"{prompt}{_spelt(line)}\n")

    def paint(self, frame: Frame | None) -> None:
        if frame:
            self._erase()
            rows = [(at, harmless(row)) for at, row in frame.rows]
            self._pending.append(self._painter.paint(Frame(frame.height, rows, frame.cursor)))
        elif left := self._painter.hide():
            self._pending.append(left + MARK_PASTES)

    def close(self) -> None:
        self.print("")
        self._pending.append(STOP_MARKING_PASTES)
        self.flush()
