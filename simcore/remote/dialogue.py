"""Asking the user, and giving up, as OpenSSH's tools do.

A question that has no answer yet raises `Blocked`, and its task is stepped again later. So a task
notes how far it has come before it asks.
"""

from simcore.shell.command import Progress, Task
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import Blocked
from simcore.shell.text import decode

_LONGEST_ANSWER = 1024
_LOGGERS = ("ssh", "ssh-keygen")
_UNLOGGED = ("usage:", "Too many arguments", "Bad port", "OpenSSH")


class FatalError(Exception):
    """Ends a `Dialogue`. The message is shown as it is, without the command's name."""

    def __init__(self, message: str, status: int = 255) -> None:
        super().__init__(message)
        self.status = status


class Dialogue(Task):
    def step(self, proc: Process) -> Progress:
        try:
            return self.go_on(proc)
        except FatalError as error:
            return fail(proc, str(error), error.status)

    def go_on(self, proc: Process) -> Progress:
        raise NotImplementedError


def log(proc: Process, text: str) -> None:
    """OpenSSH ends the lines of its log with a carriage return, which only a file or pipe shows."""
    is_logged = proc.program in _LOGGERS and not text.startswith(_UNLOGGED)
    proc.warn(text.replace("\n", "\r\n") if is_logged and not proc.isatty(2) else text)


def fail(proc: Process, message: str, status: int = 255) -> int:
    log(proc, message + "\n" if message else "")
    return status


def terminal_of(proc: Process) -> int | None:
    """A descriptor of the terminal, wherever the standard streams go."""
    for fd in proc.fds:
        if proc.isatty(fd):
            return fd
    return proc.open("/dev/tty", "r+") if proc.has_terminal else None


def ask(proc: Process, prompt: str, fd: int = 0, *, hidden: bool = False) -> str | None:
    """A line, or None at the end of input. Without a terminal the prompt is written out."""
    if proc.prompt != prompt and not proc.isatty(fd):
        proc.write(prompt, 2 if hidden else 1)
    proc.prompt, proc.silent = prompt, hidden
    line = proc.read(fd, _LONGEST_ANSWER, b"\n")
    if line is None:
        raise Blocked(fd)
    if not line and proc.isatty(fd):
        proc.write(prompt + "\n", fd)
    proc.prompt, proc.silent = "", False
    return decode(line).rstrip("\r\n") if line else None


def ask_secret(proc: Process, prompt: str) -> str:
    """From the terminal, or from standard input if there is none."""
    return ask(proc, prompt, terminal_of(proc) or 0, hidden=True) or ""
