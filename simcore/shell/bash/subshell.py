"""Child processes that go on as copies of the shell."""

from typing import Final

from msgspec.structs import replace

from simcore.shell.bash.code import Code
from simcore.shell.bash.errors import Suspend
from simcore.shell.bash.frames import MAX_FRAMES, uninherited_traps
from simcore.shell.bash.state import HIDDEN_FD, Capture, Frame, Shell
from simcore.shell.bash.variables import MAX_VALUE, copied
from simcore.shell.command import Wait
from simcore.shell.kernel.process import MAX_PROCESSES, OverLimit, Process
from simcore.shell.signals import SIGTSTP
from simcore.shell.text import decode

_FORK_FUEL: Final = 40


def new_process(sh: Shell, streams: dict[int, int] | None = None) -> Process:
    """A child with the shell's descriptors, except for `streams`. It has yet to be launched."""
    proc = sh.proc
    if proc.kernel.offspring(proc) >= MAX_PROCESSES:
        raise OverLimit(f"more than {MAX_PROCESSES} processes")
    fds = {fd: stream for fd, stream in proc.fds.items() if fd < HIDDEN_FD}
    return proc.kernel.fork(proc, fds | streams if streams else fds)


def launch_subshell(sh: Shell, child: Process, code: Code) -> Shell:
    if sh.subshells >= MAX_FRAMES:
        raise OverLimit(f"calls nested more than {MAX_FRAMES} deep")
    values = sh.values.copy()
    size = len(values) + len(sh.functions) + len(sh.args) + len(sh.calls) + len(sh.jobs)
    if sh.has_arrays:
        values = {name: copied(value) for name, value in values.items()}
        size += sum(len(value.items) for value in values.values() if not isinstance(value, str))
    sh.charge(_FORK_FUEL + size // 24)
    traps = {}
    if sh.traps:
        dropped = uninherited_traps(sh)
        traps = {
            trap: action
            for trap, action in sh.traps.items()
            if trap not in dropped and (not action or trap in ("ERR", "DEBUG", "RETURN"))
        }
    frame = Frame("subshell", code, sh.frame.file, sh.frame.testing)
    copy = replace(
        sh, values=values, attributes=sh.attributes.copy(), options=sh.options.copy(),
        frames=[frame], calls=sh.calls.copy(), functions=sh.functions.copy(),
        aliases=sh.aliases.copy(), traps=traps, jobs=sh.jobs.copy(), capture=None,
        subshells=sh.subshells + 1, interactive=False, dying_of=0, patterns=sh.patterns.copy(),
        parent_traps=sh.traps.copy() or None,
    )  # fmt: skip
    copy.proc = child
    copy.options.pop("monitor", None)
    copy.reseed()
    sh.proc.kernel.launch(child, sh.proc.argv, replace(sh.proc.task, shell=copy))
    return copy


def _hold_hidden(proc: Process, stream: int, first: int = HIDDEN_FD, step: int = 1) -> int:
    fd = first
    while fd in proc.fds:
        fd += step
    proc.fds[fd] = stream
    return fd


def hide(proc: Process, stream: int) -> int:
    """Give the stream, which the caller holds, a descriptor that no child inherits."""
    return _hold_hidden(proc, stream, HIDDEN_FD + len(proc.fds))


def _piped_subshell(sh: Shell, code: Code, fd: int) -> tuple[Shell, int]:
    """A subshell whose `fd` is one end of a new pipe, and the other end."""
    streams = sh.proc.kernel.streams
    child = new_process(sh)
    outlet, inlet = streams.add_pipe()
    theirs, ours = (inlet, outlet) if fd else (outlet, inlet)
    child.fds[fd] = theirs
    if sh.interactive:
        child.ignore(SIGTSTP)
    try:
        copy = launch_subshell(sh, child, code)
    except OverLimit:
        streams.release(ours)
        raise
    finally:
        streams.release(theirs)
    copy.trace_depth += 1
    return copy, ours


def substitute(sh: Shell, code: Code) -> str:
    """The output of `$(...)`. Suspends the instruction until there is all of it."""
    proc = sh.proc
    if sh.capture is None:
        copy, outlet = _piped_subshell(sh, code, 1)
        if "inherit_errexit" not in copy.options:
            copy.options.pop("errexit", None)
        sh.capture = Capture(copy.proc.pid, hide(proc, outlet), bytearray())
    capture = sh.capture
    while chunk := proc.read(capture.fd, 1 << 20):
        capture.data += chunk
        if len(capture.data) > MAX_VALUE:
            raise OverLimit(f"a value of more than {MAX_VALUE >> 20} MB")
    if chunk is None:
        raise Suspend(Wait(read=(capture.fd,)))
    ended = proc.reap(capture.pid)
    if ended is None:
        raise Suspend(Wait(child=True))
    drop_capture(sh)
    sh.status = sh.frame.substituted = ended.status
    if 0 in capture.data:
        sh.report("warning: command substitution: ignored null byte in input")
    return decode(capture.data.replace(b"\0", b"").rstrip(b"\n"))


def drop_capture(sh: Shell) -> None:
    if sh.capture:
        sh.proc.close(sh.capture.fd)
        sh.capture = None


def substitute_process(sh: Shell, code: Code, writes: bool) -> str:
    """The path that stands for `<(...)` or `>(...)`."""
    copy, stream = _piped_subshell(sh, code, 0 if writes else 1)
    crowded = len(sh.proc.fds) > 50
    fd = _hold_hidden(sh.proc, stream, 63, 1 if crowded else -1)
    sh.frame.passing_fds.append(fd)
    sh.last_background = copy.proc.pid
    return f"/dev/fd/{fd}"
