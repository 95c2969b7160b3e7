"""Commands that take over the whole terminal."""

from simcore.shell.command import Progress, Task, Wait
from simcore.shell.kernel import Process
from simcore.shell.signals import SIGWINCH
from simcore.units import Millis

REVERSE, PLAIN = "\x1b[7m", "\x1b[0m"
_ENTER, _LEAVE = "\x1b[?1049h", "\x1b[?1049l"


class Screen(Task, kw_only=True):
    """Uses the terminal's second screen, so that the scrollback is as before afterwards."""

    keyboard: int = -1
    shown: list[str] = []

    def enter(self, proc: Process) -> None:
        if proc.isatty():
            self.keyboard, proc.reading = 1, "keys"
            proc.catch(SIGWINCH)
            proc.write(_ENTER)

    def leave(self, proc: Process) -> int:
        if self.keyboard >= 0:
            proc.write(_LEAVE)
        return 0

    def killed(self, proc: Process, signal: int) -> None:
        self.leave(proc)

    def key(self, proc: Process) -> bytes | None:
        return proc.read(self.keyboard) if self.keyboard >= 0 else None

    def was_resized(self, proc: Process) -> bool:
        resized = bool(proc.take_signals())
        self.shown = [] if resized else self.shown
        return resized

    def draw(self, proc: Process, lines: list[str]) -> None:
        """Only the rows that changed are sent."""
        lines = lines[: proc.terminal.rows]
        if self.keyboard < 0:
            proc.print("\n".join(lines))
            return
        parts = [
            f"\x1b[{row + 1}H\x1b[K{line}"
            for row, line in enumerate(lines)
            if self.shown[row : row + 1] != [line] or row == len(lines) - 1
        ]
        is_shorter = len(lines) < len(self.shown) or not self.shown
        proc.write(f"\x1b[{len(lines)}H\x1b[J" * is_shorter + "".join(parts))
        self.shown = lines

    def wait(self, until: Millis | None = None) -> Progress:
        return Wait(until=until, read=(self.keyboard,) * (self.keyboard >= 0))


def next_redraw(proc: Process, interval: Millis) -> Millis:
    """Nobody sees the frames in the middle of a skip, so they are not drawn."""
    return max(proc.now + interval, proc.kernel.horizon)
