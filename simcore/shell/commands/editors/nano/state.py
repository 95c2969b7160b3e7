"""All that nano remembers between two keys."""

from typing import Final, Literal

from msgspec import Struct

from simcore.shell.commands.editors.desk import EditError
from simcore.shell.commands.editors.editor import Editing

MESSAGE_KEYS: Final = 20
"""A message stays for this many keys."""

Topic = Literal[
    "write", "read", "execute", "search", "replace", "replacement", "line",
    "save?", "rename?", "overwrite?", "changed?", "instance?",
]  # fmt: skip


class Question(Struct):
    """What the status bar asks. A topic that ends in "?" is answered with one key."""

    topic: Topic
    answer: str = ""
    at: int = 0


class Replacing(Struct):
    """The matches are offered from the cursor to the end, and then from the top to `origin`."""

    replacement: str
    origin: int
    has_wrapped: bool = False
    count: int = -1
    match: tuple[int, int] = (0, 0)


class Nano(Editing):
    question: Question | None = None
    replacing: Replacing | None = None
    message_keys: int = MESSAGE_KEYS
    column: int | None = None
    """The column that Up and Down aim for."""
    last_key: str = ""
    mark: int | None = None
    cut: str = ""
    sought: str = ""
    is_case_sensitive: bool = False
    is_regex: bool = False
    is_backwards: bool = False
    is_view_only: bool = False
    shows_location: bool = False
    exits_after_writing: bool = False
    joins: Literal["", "Append", "Prepend"] = ""
    help_top: int | None = None
    """While the help shows: its first line on the screen."""

    def say(self, message: str) -> None:
        self.message, self.message_keys = message, MESSAGE_KEYS

    def ask(self, topic: Topic, answer: str = "") -> None:
        self.question, self.message = Question(topic, answer, len(answer)), ""

    def change(self, label: str, *, continues: bool = False) -> None:
        """Call it before a change. One that `continues` the last is undone with it."""
        if self.is_view_only:
            raise EditError("Key is invalid in view mode")
        if not continues or self.buffer.label != label:
            self.buffer.begin(label)

    @property
    def region(self) -> tuple[int, int] | None:
        if self.mark is None:
            return None
        return min(self.mark, self.buffer.at), max(self.mark, self.buffer.at)


def text_rows(rows: int) -> int:
    """The title takes one row, the status bar one and the menu two."""
    return max(rows - 4, 1)
