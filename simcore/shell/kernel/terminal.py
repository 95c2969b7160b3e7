"""The student's terminal, or the plain streams that stand in for it under `batchlab shell -c`."""

import re
from typing import Final, Literal, NamedTuple

from msgspec import Struct, field

from simcore.shell.kernel.stored import SharedText

MAX_TYPED_AHEAD: Final = 2000
HISTORY_SIZE: Final = 1000
MAX_TYPED_BYTES: Final = 4 << 20
_HISTORY_PAGE: Final = 50
_MAX_HISTORY_PAGE_BYTES: Final = 200_000
_NOT_KEPT: Final = "# too long for the simulator's history"

Reading = Literal["command", "input", "keys"]

_KEY: Final = re.compile(r"\x1b\[[0-9;]{0,12}[@-~]|\x1bO[A-DFHP-S]|.", re.DOTALL)


def split_keys(data: str) -> list[str]:
    """Each key is a character or an escape sequence. With Alt, a key comes as Escape and itself."""
    return _KEY.findall(data)


class Picture(NamedTuple):
    """A full-screen program's rows, with their colour codes, and its cursor's row and column."""

    rows: list[str]
    cursor: tuple[int, int]


class History(Struct):
    """Command lines, oldest first. Full pages go to blobs, and the oldest are dropped."""

    first_number: int = 1
    pages: list[SharedText] = []
    recent: list[str] = []

    @property
    def next_number(self) -> int:
        return self.first_number + len(self.pages) * _HISTORY_PAGE + len(self.recent)

    def lines(self) -> list[str]:
        return [line for page in self.pages for line in page.text.split("\0")] + self.recent

    def add(self, line: str) -> None:
        if len(self.recent) >= _HISTORY_PAGE:
            self.pages.append(SharedText("\0".join(self.recent)))
            self.recent = []
            if len(self.pages) * _HISTORY_PAGE > HISTORY_SIZE:
                del self.pages[0]
                self.first_number += _HISTORY_PAGE
        fits = len(line) < 1000 or sum(map(len, self.recent)) + len(line) < _MAX_HISTORY_PAGE_BYTES
        self.recent.append(line.replace("\0", "") if fits else _NOT_KEPT)

    def replace(self, lines: list[str]) -> None:
        self.pages, self.recent = [], []
        for line in lines:
            self.add(line)


class Terminal(Struct):
    """`typed` holds what no process has read yet: lines, and b"" for each Ctrl-D."""

    is_tty: bool = True
    columns: int = 80
    rows: int = 24
    foreground: int = 0
    typed: list[bytearray] = []
    echoed: bool = False
    """Whether the first of `typed` has been shown already, as part of it was read."""
    history: History = field(default_factory=History)
    shell: int = 0
    """The process that `Kernel.start_shell` started, and then its exit status."""
    exit_status: int | None = None
    keys: list[str] = []
    """Key presses that wait for a full-screen program. Nothing else can read them."""
