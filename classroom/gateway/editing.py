"""Bash's Emacs key bindings over one line and the history."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from simcore.lab.inputs import MAX_LINE_LENGTH
from simcore.shell.kernel.terminal import HISTORY_SIZE

Motion = Callable[[str, int], int]

# Motions look no further than this, so that a key costs the same in any line.
_REACH = 2000
_UNDO_STEPS = 20


def _back_over(pattern: str) -> Motion:
    """`pattern` is for the text before the cursor, read backwards."""
    return lambda text, at: at - _length(pattern, text[max(at - _REACH, 0) : at][::-1])


def _on_over(pattern: str) -> Motion:
    return lambda text, at: at + _length(pattern, text[at : at + _REACH])


def _length(pattern: str, text: str) -> int:
    found = re.match(pattern, text, re.DOTALL)
    return found.end() if found else 0


def _bind(*bindings: tuple[str, Motion]) -> dict[str, Motion]:
    return {key: motion for keys, motion in bindings for key in keys.split(" ")}


_WORD, _CHARACTER = r"[\W_]*[^\W_]*", "."
_MOVES = _bind(
    ("\x01 \x1b[H \x1bOH \x1b[1~", lambda text, at: 0),
    ("\x05 \x1b[F \x1bOF \x1b[4~", lambda text, at: len(text)),
    ("\x02 \x1b[D \x1bOD", _back_over(_CHARACTER)),
    ("\x06 \x1b[C \x1bOC", _on_over(_CHARACTER)),
    ("\x1bb \x1b[1;5D \x1b[1;3D", _back_over(_WORD)),
    ("\x1bf \x1b[1;5C \x1b[1;3C", _on_over(_WORD)),
)
_DELETES = _bind(("\x7f \x08", _MOVES["\x02"]), ("\x04 \x1b[3~", _MOVES["\x06"]))
_KILLS = _bind(
    ("\x0b", _MOVES["\x05"]),
    ("\x15", _MOVES["\x01"]),
    ("\x17", _back_over(r"\s*\S*")),
    ("\x1b\x7f \x1b\x08", _MOVES["\x1bb"]),
    ("\x1bd \x1b[3;5~", _MOVES["\x1bf"]),
)
_HISTORY_STEPS = {
    **dict.fromkeys(("\x10", "\x1b[A", "\x1bOA"), -1),
    **dict.fromkeys(("\x0e", "\x1b[B", "\x1bOB"), 1),
    "\x1b<": -2 * HISTORY_SIZE,
    "\x1b>": 2 * HISTORY_SIZE,
}
_YANK, _TRANSPOSE, _UNDO, _SEARCH, _GIVE_UP, _LAST_ARGUMENT = (*"\x19\x14\x1f\x12\x07", "\x1b.")
NEED_HISTORY = {*_HISTORY_STEPS, _SEARCH, _LAST_ARGUMENT}


@dataclass
class _Search:
    started_at: int
    text: str = ""
    failed: bool = False


class LineEditor:
    def __init__(self) -> None:
        self.text, self.cursor = "", 0
        # None until it is needed, as each command may have changed it.
        self.history: list[str] | None = None
        self._back = self._arguments_back = 0
        self._edits: dict[int, str] = {}
        self._earlier: list[tuple[str, int]] = []
        self._killed = self._last_search = self._last_key = ""
        self._search: _Search | None = None

    @property
    def search_prompt(self) -> str:
        search = self._search
        return f"({'failed ' * search.failed}reverse-i-search)`{search.text}': " if search else ""

    def take(self) -> str:
        """Give the line, and start an empty one."""
        text = self.text
        self._show("")
        self.history, self._search, self._back, self._edits = None, None, 0, {}
        return text

    def insert(self, text: str) -> None:
        self._last_key = ""
        if self._search:
            self._find(self._search, (self._search.text + text)[:_REACH], self._back)
        else:
            self._replace(self.cursor, self.cursor, text)

    def press(self, key: str) -> bool:
        """False for a key that is not about editing, such as Enter."""
        previous, self._last_key = self._last_key, key
        text, at = self.text, self.cursor
        if self._search and self._search_with(self._search, key):
            return True
        if key in _MOVES:
            self.cursor = _MOVES[key](text, at)
        elif key in _DELETES and (text or key != "\x04"):
            self._replace(at, _DELETES[key](text, at), "")
        elif key in _KILLS:
            to, kept = _KILLS[key](text, at), self._killed * (previous in _KILLS)
            self._killed = (text[to:at] + kept + text[at:to] or self._killed)[:MAX_LINE_LENGTH]
            self._replace(at, to, "")
        elif key in _HISTORY_STEPS:
            self._recall(self._back - _HISTORY_STEPS[key])
        elif key == _YANK:
            self._replace(at, at, self._killed)
        elif key == _TRANSPOSE and (middle := min(at, len(text) - 1)) > 0:
            self._replace(middle - 1, middle + 1, text[middle] + text[middle - 1])
        elif key == _UNDO:
            self._undo()
        elif key == _LAST_ARGUMENT:
            self._insert_last_argument(again=previous == key)
        elif key == _SEARCH:
            self._search = _Search(self._back)
        else:
            return False
        return True

    def _show(self, text: str) -> None:
        self.text, self.cursor, self._earlier = text, len(text), []

    def _replace(self, one_end: int, other_end: int, text: str) -> None:
        """A line may pass the limit by one character, so that it is refused and not cut short."""
        start, end = sorted((one_end, other_end))
        self._earlier = [*self._earlier[-_UNDO_STEPS:], (self.text, self.cursor)]
        self.text = (self.text[:start] + text + self.text[end:])[: MAX_LINE_LENGTH + 1]
        self.cursor = min(start + len(text), len(self.text))

    def _undo(self) -> None:
        if self._earlier:
            self.text, self.cursor = self._earlier.pop()

    def _recall(self, back: int) -> None:
        """Edits to a recalled line last until Enter."""
        lines = self.history or []
        self._edits[self._back] = self.text
        self._back = max(0, min(back, len(lines)))
        self._show(self._edits[self._back] if self._back in self._edits else lines[-self._back])

    def _insert_last_argument(self, *, again: bool) -> None:
        if again:
            self._undo()
        self._arguments_back = self._arguments_back * again + 1
        line = "".join((self.history or [])[::-1][self._arguments_back - 1 :][:1])
        self._replace(self.cursor, self.cursor, "".join(line.split()[-1:]))

    def _search_with(self, search: _Search, key: str) -> bool:
        if key == _SEARCH:
            self._find(search, search.text or self._last_search, self._back + 1)
        elif key in ("\x7f", "\x08"):
            self._find(search, search.text[:-1], self._back)
        else:
            self._search = None
            if key == _GIVE_UP:
                self._recall(search.started_at)
        return key in (_SEARCH, _GIVE_UP, "\x7f", "\x08")

    def _find(self, search: _Search, text: str, back: int) -> None:
        lines = self.history or []
        search.text = self._last_search = text
        found = next((n for n in range(max(back, 1), len(lines) + 1) if text in lines[-n]), 0)
        search.failed = bool(text) and not found
        if text and found:
            self._recall(found)
            self.cursor = max(self.text.rfind(text), 0)
