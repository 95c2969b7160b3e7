"""The screen of a full-screen program, on its way from a lab to a terminal.

A screen is state and not an event: it is never stored, and a client is sent the rows that it lacks.
"""

from msgspec import Struct

from simcore.lab.inputs import Key
from simcore.lab.lab import Lab
from simcore.shell.commands.support.screen import ENTER_SCREEN, LEAVE_SCREEN, PLAIN, in_front
from simcore.shell.kernel.terminal import Picture, split_keys


class Frame(Struct, frozen=True):
    """The screen has `height` rows. `rows` are those that changed, by their number from 0."""

    height: int
    rows: list[tuple[int, str]]
    cursor: tuple[int, int]


def picture(lab: Lab) -> Picture | None:
    kernel = lab.world.kernel
    screen = None if lab.prompt.mode == "command" else in_front(kernel)
    return screen.picture(kernel.terminal) if screen else None


def preview(lab: Lab, typed: list[Key]) -> Picture | None:
    """The picture after these inputs, if they would change nothing else. The lab stays as it is."""
    kernel = lab.world.kernel
    if lab.prompt.mode != "keys" or lab.busy or lab.waits or not (screen := in_front(kernel)):
        return None
    return screen.preview(kernel.terminal, [key for each in typed for key in split_keys(each.data)])


def changes(before: Picture | None, after: Picture) -> Frame:
    known = before.rows if before else []
    rows = [(at, row) for at, row in enumerate(after.rows) if known[at : at + 1] != [row]]
    return Frame(len(after.rows), rows, after.cursor)


class Painter:
    """Gives the text that shows frames on a real terminal."""

    def __init__(self) -> None:
        self._rows: list[str] = []
        self._is_open = False

    def hide(self) -> str:
        """Write this before any output, which belongs in the scrollback."""
        was_open, self._is_open = self._is_open, False
        return "\x1b[?2004l" + LEAVE_SCREEN if was_open else ""

    def paint(self, frame: Frame | None) -> str:
        if frame is None:
            return self.hide()
        is_whole = not self._is_open or frame.height != len(self._rows)
        self._rows = (self._rows + [""] * frame.height)[: frame.height]
        for at, row in frame.rows:
            self._rows[at] = row
        # The terminal is asked to mark pastes, so that an editor takes them as text.
        start = "" if self._is_open else ENTER_SCREEN + "\x1b[?2004h"
        self._is_open = True
        rows = enumerate(self._rows) if is_whole else frame.rows
        text = "".join(f"\x1b[{at + 1}H\x1b[K{row}{PLAIN}" for at, row in rows)
        start += "\x1b[2J" * is_whole
        down, across = frame.cursor
        # Without wrapping, a row that was made for a wider terminal cannot spoil the next.
        return f"{start}\x1b[?7l{text}\x1b[?7h\x1b[{down + 1};{across + 1}H"
