"""Commands that take over the whole terminal."""

import re
from typing import ClassVar

from simcore.shell.command import Progress, Task, Wait
from simcore.shell.kernel import Kernel, Process
from simcore.shell.kernel.terminal import Picture, Terminal, split_keys
from simcore.shell.signals import SIGWINCH
from simcore.shell.text import decode, encode
from simcore.units import Millis

REVERSE, PLAIN = "\x1b[7m", "\x1b[0m"
ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
_STYLE = re.compile(r"\x1b\[[0-9;]*m")
_LONGEST_KEY = 16


class Screen(Task, kw_only=True):
    """Shows a picture in place of the scrollback. That is no output, so no transcript has it."""

    keyboard: int = -1
    shown: list[str] = []
    entered_by_output: bool = True
    """Only in a lab of 0.2.0 or before, whose scrollback holds the switch to the second screen."""
    is_raw: ClassVar[bool] = False
    """Whether Ctrl-C and Ctrl-Z are keys for it, and not signals."""

    def enter(self, proc: Process) -> None:
        self.entered_by_output = False
        if proc.isatty():
            self.keyboard, proc.reading = 1, "keys"
            proc.catch(SIGWINCH)

    def leave(self, proc: Process) -> int:
        if self.keyboard >= 0 and self.entered_by_output:
            proc.write(LEAVE_SCREEN)
        return 0

    def killed(self, proc: Process, signal: int) -> None:
        self.leave(proc)

    def key(self, proc: Process) -> bytes | None:
        """The next key. Lines that were typed before the program started come first."""
        if self.keyboard < 0:
            return None
        terminal = proc.terminal
        if terminal.keys and not terminal.typed and proc.kernel.may_read_terminal(proc):
            proc.charge(2)
            return encode(terminal.keys.pop(0))
        ahead = split_keys(decode(terminal.typed[0][:_LONGEST_KEY])) if terminal.typed else []
        return proc.read(self.keyboard, len(encode(ahead[0])) if ahead else 1)

    def was_resized(self, proc: Process) -> bool:
        return bool(proc.take_signals())

    def draw(self, proc: Process, lines: list[str]) -> None:
        lines = lines[: proc.terminal.rows]
        if self.keyboard < 0:
            proc.print("\n".join(lines))
        else:
            proc.charge(sum(map(len, lines)) // 16)
            self.shown = lines

    def picture(self, terminal: Terminal) -> Picture | None:
        """What it shows now. This must change nothing."""
        rows = self.shown or [""]
        return Picture(rows, (len(rows) - 1, len(_STYLE.sub("", rows[-1]))))

    def preview(self, terminal: Terminal, keys: list[str]) -> Picture | None:
        """What it would show after `keys`, if they touch nothing else. This must change nothing."""
        return None

    def wait(self, until: Millis | None = None) -> Progress:
        return Wait(until=until, read=(self.keyboard,) * (self.keyboard >= 0))


def in_front(kernel: Kernel) -> Screen | None:
    """The full-screen program that has the terminal, if one does."""
    for proc in reversed(kernel.processes.values()):
        if proc.reading == "keys" and not proc.stopped and kernel.may_read_terminal(proc):
            return proc.task if isinstance(proc.task, Screen) else None
    return None


def next_redraw(proc: Process, interval: Millis) -> Millis:
    """Nobody sees the frames in the middle of a skip, so they are not drawn."""
    return max(proc.now + interval, proc.kernel.horizon)
