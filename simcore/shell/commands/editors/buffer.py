"""The text that is being edited, its cursor, and the changes that can be undone."""

from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.shell.commands.editors.desk import EditError

MAX_SIZE: Final = 4 << 20
TOO_LARGE: Final = f"The simulator's editors hold at most {MAX_SIZE >> 20} MB"
_MAX_CHANGES: Final = 500


class Change(Struct, frozen=True, array_like=True):
    """Changes with one `action` are undone together. `cursor` is where it stood before."""

    at: int
    removed: str
    inserted: str
    cursor: int
    action: int
    label: str


class Buffer(Struct):
    """A place in the text, such as the cursor `at`, is a count of the characters before it."""

    text: str = ""
    at: int = 0
    done: list[Change] = []
    undone: list[Change] = []
    action: int = 1
    label: str = ""
    oldest: int = 0
    """The last action that can no longer be undone."""
    saved: int = 0
    """The last action that the file has."""

    @property
    def latest(self) -> int:
        return self.done[-1].action if self.done else self.oldest

    @property
    def is_modified(self) -> bool:
        return self.latest != self.saved

    def mark_saved(self) -> None:
        self.saved = self.latest
        self.begin()

    def start(self, at: int | None = None) -> int:
        """Where the line of a place starts. Here and below, the default is the cursor."""
        return self.text.rfind("\n", 0, self.at if at is None else at) + 1

    def end(self, at: int | None = None) -> int:
        end = self.text.find("\n", self.at if at is None else at)
        return len(self.text) if end < 0 else end

    def line(self, at: int | None = None) -> str:
        return self.text[self.start(at) : self.end(at)]

    def indent(self, at: int | None = None) -> str:
        line = self.line(at)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def row(self, at: int | None = None) -> int:
        """The number of a place's line, from 0."""
        return self.text.count("\n", 0, self.at if at is None else at)

    @property
    def last_row(self) -> int:
        return self.text.count("\n")

    def below(self, lines: int, at: int | None = None) -> int:
        """The start of the line so many further down, or up if negative, or of the last one."""
        start = self.start(at)
        if abs(lines) > 200:
            row = min(max(self.row(start) + lines, 0), self.last_row)
            return len(self.text) - len(self.text.split("\n", row)[-1])
        for _ in range(lines):
            start = self.text.find("\n", start) + 1 or start
        for _ in range(-lines):
            start = self.start(max(start - 1, 0))
        return start

    def begin(self, label: str = "") -> None:
        """What changes from now on is a new action."""
        self.action, self.label = self.action + 1, label

    def insert(self, text: str) -> None:
        self.replace(self.at, self.at, text)

    def replace(self, start: int, end: int, text: str) -> None:
        """This leaves the cursor after the new text."""
        if len(self.text) - (end - start) + len(text) > MAX_SIZE:
            raise EditError(TOO_LARGE)
        if start < end or text:
            self._note(Change(start, self.text[start:end], text, self.at, self.action, self.label))
            self.text = self.text[:start] + text + self.text[end:]
        self.at = start + len(text)

    def _note(self, change: Change) -> None:
        self.undone = []
        last = self.done[-1] if self.done else None
        if last and last.action == change.action and last.at + len(last.inserted) == change.at:
            removed, inserted = last.removed + change.removed, last.inserted + change.inserted
            self.done[-1] = replace(last, removed=removed, inserted=inserted)
            return
        self.done.append(change)
        size = sum(len(each.removed) + len(each.inserted) for each in self.done)
        while len(self.done) > _MAX_CHANGES or (size > 2 * MAX_SIZE and len(self.done) > 1):
            dropped = self.done.pop(0)
            size -= len(dropped.removed) + len(dropped.inserted)
            # Half of an action leaves a text that no file ever had.
            self.oldest = -1 if self.done[0].action == dropped.action else dropped.action

    def undo(self) -> Change | None:
        """Take back the last action, and give its first change."""
        change, action = None, self.latest
        while self.done and self.done[-1].action == action:
            self.undone.append(change := self.done.pop())
            self._swap(change.at, change.inserted, change.removed)
            self.at = change.cursor
        self.begin()
        return change

    def redo(self) -> Change | None:
        first = self.undone[-1] if self.undone else None
        while first and self.undone and self.undone[-1].action == first.action:
            self.done.append(change := self.undone.pop())
            self._swap(change.at, change.removed, change.inserted)
            self.at = change.at + len(change.inserted)
        self.begin()
        return first

    def _swap(self, at: int, old: str, new: str) -> None:
        self.text = self.text[:at] + new + self.text[at + len(old) :]
