"""An exercise's own commands, which look at the student's files on a copy of their lab."""

from typing import Final

from simcore.exercises.inspected import MAX_TEXT
from simcore.exercises.records import Record
from simcore.lab.driving import carry_on
from simcore.lab.events import Output
from simcore.lab.inputs import SkipUntilDone
from simcore.lab.lab import Lab
from simcore.shell.signals import SIGKILL

_SLICE: Final = 25_000
_MOST_SLICES: Final = 20
NOT_RUN: Final[Record] = {"status": None, "output": "", "lines": []}


def run_commands(lab: Lab, lines: str) -> Record:
    """The shell reads no start-up file, so the student's aliases and PATH play no part."""
    copy = _quiet_copy(lab)
    kernel, home = copy.world.kernel, copy.files
    kernel.start_shell(["bash", "check"], user=home.user, host=home.host, script=lines)
    kernel.feed(b"")
    events = copy.apply(SkipUntilDone(), fuel=_SLICE)
    for _ in range(_MOST_SLICES):
        if kernel.terminal.exit_status is not None or not (more := carry_on(copy)):
            break
        events += copy.apply(more, fuel=_SLICE)
    output = "".join(e.text for e in events if isinstance(e, Output) and not e.stderr)[:MAX_TEXT]
    status = kernel.terminal.exit_status
    return {"status": status, "output": output.strip(), "lines": output.splitlines()}


def _quiet_copy(lab: Lab) -> Lab:
    """Copy the lab, without anything that the student has running or has typed ahead."""
    copy = lab.copy()
    kernel, session = copy.world.kernel, copy.session
    for pid in reversed(list(kernel.processes)):
        kernel.signal(pid, SIGKILL)
    kernel.terminal.is_tty, kernel.terminal.typed = False, []
    session.held, session.target = [], copy.now
    return copy
