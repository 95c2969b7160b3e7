"""Entering and leaving functions, sourced files, `eval` and traps."""

from typing import Final, Literal

from simcore.shell.bash.code import Code
from simcore.shell.bash.errors import ShellError, ShellExit
from simcore.shell.bash.state import (
    NO_CODE,
    Call,
    CommandInput,
    Frame,
    Function,
    Looping,
    Scope,
    Shell,
    source_of,
)
from simcore.shell.kernel.process import OverLimit

MAX_FRAMES: Final = 2000

Kind = Literal["function", "source", "eval", "trap"]


def push(sh: Shell, kind: Kind, code: Code, file: str = "") -> Frame:
    if len(sh.frames) + sh.subshells >= MAX_FRAMES:
        raise OverLimit(f"calls nested more than {MAX_FRAMES} deep")
    caller = sh.frame
    frame = Frame(kind, code, file or caller.file, caller.testing, sh.line)
    sh.frames.append(frame)
    sh.charge(6)
    return frame


def push_text(
    sh: Shell, kind: Kind, text: str, line: int, file: str = "", label: str = ""
) -> Frame:
    frame = push(sh, kind, NO_CODE, file)
    frame.reader = CommandInput(source_of(text), line, label=label)
    sh.trace_depth += 1
    sh.charge(25)
    if kind == "source":
        sh.calls.append(Call("source", file, sh.line))
    return frame


def call(sh: Shell, name: str, function: Function, args: list[str]) -> None:
    limit = sh.values.get("FUNCNEST")
    if isinstance(limit, str) and 0 < sh.calculate(limit) <= sum(
        f.kind == "function" for f in sh.frames
    ):
        raise ShellError(f"{name}: maximum function nesting level exceeded ({limit})")
    frame = push(sh, "function", function.body, function.file)
    frame.caller_args, sh.args = sh.args, args
    sh.calls.append(Call(name, function.file, sh.line))
    if sh.traps:
        frame.hidden_traps = {trap: sh.traps.pop(trap) for trap in uninherited_traps(sh)}


def uninherited_traps(sh: Shell) -> list[str]:
    """Those that functions and subshells do not see, unless an option says so."""
    options = {"ERR": "errtrace", "DEBUG": "functrace", "RETURN": "functrace"}
    return [
        trap for trap, option in options.items() if trap in sh.traps and option not in sh.options
    ]


def run_trap(sh: Shell, trap: str, then_exit: bool = False) -> bool:
    """Start the trap's commands, unless there are none or they are running already."""
    if not sh.traps.get(trap) or any(frame.trap == trap for frame in sh.frames):
        return False
    keeps_line = trap in ("ERR", "DEBUG", "RETURN")
    label = "exit trap" if trap == "EXIT" else "trap"
    frame = push_text(sh, "trap", sh.traps[trap], sh.line if keeps_line else 1, label=label)
    frame.trap, frame.then_exit, frame.testing = trap, then_exit, 0
    frame.caller_status = [sh.status, *sh.statuses]
    sh.trace_depth -= trap == "EXIT"
    return True


def leave(sh: Shell, block: Scope | Looping) -> None:
    if isinstance(block, Looping):
        return
    proc = sh.proc
    for fd, copy in block.saved_fds.items():
        proc.close(fd)
        if copy >= 0:
            proc.fds[fd] = proc.fds.pop(copy)
    if block.shadowed:
        sh.reveal(block.shadowed)


def abandon(sh: Shell, frame: Frame) -> None:
    """Drop whatever is left of the frame's code."""
    while frame.blocks:
        leave(sh, frame.blocks.pop())
    close_passing_fds(sh, frame)
    frame.pc, frame.argv = len(frame.code.ops), None
    frame.memo, frame.children, frame.partial_input, frame.deadline = {}, [], b"", None
    frame.lines_read = None
    frame.last_stage_ran_here = False


def close_passing_fds(sh: Shell, frame: Frame) -> None:
    while frame.passing_fds:
        sh.proc.close(frame.passing_fds.pop())


def pop(sh: Shell) -> None:
    frame = sh.frames.pop()
    if frame.blocks or frame.passing_fds:
        abandon(sh, frame)
    if frame.shadowed:
        sh.reveal(frame.shadowed)
    if frame.caller_args is not None:
        sh.args = frame.caller_args
    if frame.hidden_traps:
        sh.traps = frame.hidden_traps | sh.traps
    if frame.kind in ("function", "source"):
        sh.calls.pop()
    if frame.reader and frame.trap != "EXIT":
        sh.trace_depth -= 1
    sh.line = frame.caller_line


def finish(sh: Shell) -> None:
    """The top frame has run all of its code."""
    frame = sh.frame
    if len(sh.frames) == 1:
        raise ShellExit(sh.status)
    if sh.traps and frame.kind in ("function", "source") and not frame.returning:
        frame.returning = True
        if run_trap(sh, "RETURN"):
            return
    pop(sh)
    if frame.kind == "trap":
        sh.status, *sh.statuses = frame.caller_status
        if frame.then_exit:
            raise ShellExit(sh.status)


def unwind_to(sh: Shell, frame: Frame) -> None:
    while sh.frame is not frame:
        pop(sh)
    abandon(sh, frame)
    frame.testing = sh.frames[-2].testing if len(sh.frames) > 1 else 0
