"""All that vi remembers between two keys."""

from typing import Final, Literal

from msgspec import Struct

from simcore.shell.commands.editors.editor import Editing

MAX_COUNT: Final = 999_999
END_OF_LINE: Final = 1 << 30


class Register(Struct, frozen=True):
    """Whole lines are kept without the last line feed."""

    text: str
    is_lines: bool


class Confirming(Struct):
    """A substitution that asks about each match, up to the line that ends `rest` from the end."""

    replacement: str
    is_global: bool
    ignores_case: bool
    rest: int
    match: tuple[int, int] = (0, 0)


class Vi(Editing):
    """The buffer lacks the file's last line feed. In a line of the bottom row, `typed` is that."""

    mode: Literal["normal", "insert", "replace", "v", "V", ":", "/", "?"] = "normal"
    pending: str = ""
    """The start of a command, such as "2d"."""
    typed: str = ""
    overtyped: str = ""
    repeats: int = 1
    """How often what is being inserted is to stand there."""
    anchor: int = 0
    """The other end of what is selected."""
    column: int | None = None
    """The column that j and k aim for."""
    registers: dict[str, Register] = {}
    marks: dict[str, int] = {}
    """Line numbers from 0. ' is the place before the last jump, and < and > the last selection."""
    last_change: str = ""
    last_typed: str = ""
    last_find: str = ""
    last_line: tuple[int, str] | None = None
    """For U: the number of the line that was last changed, and what it held before."""
    sought: str = ""
    is_backwards: bool = False
    history: list[str] = []
    recalled: int = 0
    is_error: bool = False
    page: list[str] = []
    """Lines that show until a key is pressed."""
    confirming: Confirming | None = None
    unconfirmed: str = ""
    """A command that waits for a yes, as it would overwrite what another has written."""
    output_to: tuple[int, int] | None = None
    """The lines that a shell command's output replaces. An empty range means after that line."""
    others: list[str] = []
    """The files that :n goes on to."""
    is_fresh: bool = True
    shift: int = 8
    ignores_case: bool = False
    highlights: bool = False
    is_highlight_off: bool = False
    shows_ends: bool = False

    def say(self, message: str) -> None:
        self.message, self.is_error = message, False

    @property
    def is_selecting(self) -> bool:
        return self.mode in ("v", "V")

    @property
    def is_typing(self) -> bool:
        return self.mode in ("insert", "replace")

    @property
    def contents(self) -> str:
        return self.buffer.text and self.buffer.text + "\n"

    def go_to_text(self, at: int) -> None:
        """Put the cursor on the first character of that line that is not a blank."""
        self.buffer.at = self.buffer.start(at) + len(self.buffer.indent(at))

    def go_to_row(self, row: int) -> None:
        self.go_to_text(self.buffer.below(max(row, 0), 0))
