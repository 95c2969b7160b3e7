"""Applying redirections to the shell's own descriptors, so that `Leave` can undo them."""

import re

from simcore.shell.bash.code import Redirection
from simcore.shell.bash.expansion import Expander
from simcore.shell.bash.state import HIDDEN_FD, Scope, Shell
from simcore.shell.bash.subshell import hide
from simcore.shell.fs import Errno, FsError
from simcore.shell.fs.files import OpenMode
from simcore.shell.text import encode

_MODES: dict[str, OpenMode] = {"<": "r", "<>": "r+", ">>": "a", "&>>": "a"}
_DESCRIPTOR = re.compile(r"([0-9]{1,9})(-?)")


class RedirectionError(Exception):
    pass


def replace_fd(sh: Shell, scope: Scope | None, fd: int, stream: int | None) -> None:
    """Point `fd` at a stream that the caller holds, or close it."""
    proc = sh.proc
    if scope is not None and fd not in scope.saved_fds:
        scope.saved_fds[fd] = hide(proc, proc.fds.pop(fd)) if fd in proc.fds else -1
    proc.close(fd)
    if stream is not None:
        proc.fds[fd] = stream


def _copy_of(sh: Shell, fd: int, shown: str) -> int:
    if fd >= HIDDEN_FD or fd not in sh.proc.fds:
        raise RedirectionError(f"{shown}: Bad file descriptor")
    sh.proc.kernel.streams.hold(sh.proc.fds[fd])
    return sh.proc.fds[fd]


def _open(sh: Shell, path: str, operator: str) -> int:
    guarded = "noclobber" in sh.options and operator != ">|"
    mode = _MODES.get(operator, "x" if guarded else "w")
    sh.charge(15)
    if path.startswith(("/dev/tcp/", "/dev/udp/")):
        raise RedirectionError(f"{path}: the simulator has no network")
    try:
        return sh.proc.kernel.open(sh.proc.files, path, mode, sh.proc)
    except FsError as error:
        cause = "cannot overwrite existing file" if error.errno is Errno.EEXIST else error
        raise RedirectionError(f"{path}: {cause}") from None


def _destination(sh: Shell, redirection: Redirection, closing: bool) -> int:
    if not redirection.variable:
        fd = redirection.fd
    elif closing:
        fd = sh.calculate(sh.get(redirection.variable) or "-1")
    else:
        fd = next(
            free
            for free in range(10, HIDDEN_FD + 1)
            if free not in sh.proc.fds or free == HIDDEN_FD
        )
        sh.assign(redirection.variable, str(fd))
    if not 0 <= fd < HIDDEN_FD:
        raise RedirectionError(f"{fd}: Bad file descriptor")
    return fd


def redirect(sh: Shell, redirection: Redirection, scope: Scope) -> None:
    operator, expander = redirection.operator, Expander(sh)
    undo = None if redirection.variable else scope
    if operator.startswith("<<"):
        text = expander.text(redirection.target.parts) + ("\n" if operator == "<<<" else "")
        sh.charge(len(text) // 32)
        fd = _destination(sh, redirection, False)
        replace_fd(sh, undo, fd, sh.proc.kernel.streams.add_data(encode(text)))
        return
    fields = expander.fields([redirection.target])
    if len(fields) != 1:
        raise RedirectionError(f"{redirection.text}: ambiguous redirect")
    target, duplicates = fields[0], operator in (">&", "<&")
    fd = _destination(sh, redirection, duplicates and target == "-")
    if duplicates and target == "-":
        replace_fd(sh, undo, fd, None)
    elif duplicates and (source := _DESCRIPTOR.fullmatch(target)):
        replace_fd(sh, undo, fd, _copy_of(sh, int(source[1]), redirection.text))
        if source[2] and int(source[1]) != fd:
            replace_fd(sh, undo, int(source[1]), None)
    elif duplicates and (operator, fd) != (">&", 1):
        raise RedirectionError(f"{target}: ambiguous redirect")
    else:
        replace_fd(sh, undo, fd, _open(sh, target, operator))
        if "&" in operator:
            replace_fd(sh, undo, 2, _copy_of(sh, fd, target))
