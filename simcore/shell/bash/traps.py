"""What the shell does about signals and failures."""

from typing import Final

from simcore.shell import signals
from simcore.shell.bash import frames
from simcore.shell.bash.errors import ShellExit
from simcore.shell.bash.prompt import DEFAULT_PROMPT
from simcore.shell.bash.state import Frame, Shell
from simcore.shell.bash.subshell import drop_capture
from simcore.shell.signals import NAMES, SIGINT, SIGKILL, parse_signal

_FATAL: Final = (
    signals.SIGHUP, SIGINT, signals.SIGUSR1, signals.SIGUSR2, signals.SIGPIPE, signals.SIGALRM,
    signals.SIGTERM, signals.SIGXCPU,
)  # fmt: skip
_SHRUGGED_OFF: Final = (SIGINT, signals.SIGQUIT, signals.SIGTERM, signals.SIGTSTP, signals.SIGTTIN)


def listen(sh: Shell) -> None:
    """Catch the signals that have a trap, that must run the EXIT trap, or that a prompt ignores."""
    proc = sh.proc
    proc.caught = 0
    wanted = [*_FATAL] if sh.traps.get("EXIT") else []
    wanted += _SHRUGGED_OFF if sh.interactive else ()
    proc.catch(*(signal for signal in wanted if not proc.ignored >> signal - 1 & 1))
    for trap, action in sh.traps.items():
        if signal := parse_signal(trap):
            (proc.catch if action else proc.ignore)(signal)


def back_to_prompt(sh: Shell, status: int) -> None:
    drop_capture(sh)
    frames.unwind_to(sh, sh.frames[0])
    if reader := sh.frame.reader:
        reader.pending, reader.stage = "", "new"
    sh.status, sh.statuses, sh.evaluating = status, [], 0
    sh.proc.reading, sh.proc.silent, sh.proc.runs_bare_command = "input", False, False
    sh.proc.kernel.give_terminal(sh.proc.pgid)


def _disarm_hooks(sh: Shell) -> None:
    """Drop traps and prompt hooks that hit a limit, or they would loop again at every prompt."""
    for frame in sh.frames:
        sh.traps.pop(frame.trap, None)
    sh.proc.signals.clear()
    if sh.values.get("PS4") != "+ ":
        sh.options.pop("xtrace", None)
    listen(sh)
    if (reader := sh.frames[0].reader) and reader.stage == "announced":
        sh.values |= {"PROMPT_COMMAND": "", "PS1": DEFAULT_PROMPT, "PS2": "> "}


def take_untrapped(sh: Shell) -> None:
    """Signals without a trap act at once, even while a child is in the foreground."""
    proc = sh.proc
    for signal in proc.take_signals():
        if signal != SIGKILL and sh.traps.get(NAMES.get(signal, "")):
            proc.signals.append(signal)
        elif sh.interactive and signal in (SIGINT, SIGKILL):
            if signal == SIGKILL:
                _disarm_hooks(sh)
                sh.jobs = [job for job in sh.jobs if job.pids[-1] in proc.kernel.processes]
            back_to_prompt(sh, 128 + signal)
        elif signal in _FATAL and not (sh.interactive and signal in _SHRUGGED_OFF):
            sh.dying_of = signal
            drop_capture(sh)
            raise ShellExit(sh.status)


def take_signals(sh: Shell) -> bool:
    """Between commands: start the trap of a signal that has come, if there is one."""
    take_untrapped(sh)
    pending = sh.proc.signals
    started = False
    for signal in pending[::-1]:
        if frames.run_trap(sh, NAMES[signal]):
            pending.remove(signal)
            started = True
    return started


def command_failed(sh: Shell, frame: Frame) -> None:
    if frame.testing or frame.trap == "DEBUG":
        return
    leaves = "errexit" in sh.options
    if not (sh.traps and frames.run_trap(sh, "ERR", then_exit=leaves)) and leaves:
        raise ShellExit(sh.status)


def debug_first(sh: Shell, frame: Frame) -> bool:
    """Whether the DEBUG trap has been started, so that this instruction must come again."""
    if frame.argv is not None or frame.memo or sh.capture:
        return False
    frame.debugged = not frame.debugged and frames.run_trap(sh, "DEBUG")
    frame.pc -= frame.debugged
    return frame.debugged
