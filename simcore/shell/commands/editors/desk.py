"""What an editor can reach while it takes one key."""

from typing import Final

from simcore.shell.kernel import Process
from simcore.shell.kernel.terminal import Terminal

MAX_KEY_FUEL: Final = 600_000
MAX_PREVIEW_FUEL: Final = 10_000


class EditError(Exception):
    """The key cannot be obeyed. The editor shows `str(error)`, if there is one, and goes on."""


class NoPreviewError(Exception):
    """The key needs the lab itself."""


class Desk:
    """Without a process, the key is only being tried on a copy of the editor."""

    def __init__(self, terminal: Terminal, proc: Process | None = None) -> None:
        self.columns, self.rows = terminal.columns, terminal.rows
        self._proc, self._spent = proc, 0
        self.status: int | None = None
        self.command: tuple[str, str] | None = None
        self.suspends = False

    @property
    def proc(self) -> Process:
        if self._proc is None:
            raise NoPreviewError
        return self._proc

    def charge(self, fuel: int) -> None:
        """Too much work fails the key. The kernel's own limit would end the editor and its text."""
        self._spent += fuel
        if self._proc is None:
            if self._spent > MAX_PREVIEW_FUEL:
                raise NoPreviewError
        elif self._spent > MAX_KEY_FUEL:
            self._spent = 0
            raise EditError("That is too much work for the simulator's editor; try sed or grep")
        else:
            self._proc.charge(fuel)

    def quit(self, status: int = 0) -> None:
        self.status = status

    def run(self, line: str, given: str = "") -> None:
        """Have a shell run `line` with the input `given`. The editor then gets its output."""
        self.command = line, given

    @property
    def leaves_editor(self) -> bool:
        return self.status is not None or self.command is not None or self.suspends
