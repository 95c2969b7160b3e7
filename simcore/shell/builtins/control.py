"""Builtins that change what runs next."""

from functools import partial

from simcore.shell.bash import frames, traps
from simcore.shell.bash.builtin import (
    BuiltinError,
    as_integer,
    builtin,
    each,
    number,
    parse_flags,
)
from simcore.shell.bash.code import Invoke
from simcore.shell.bash.errors import ShellError, ShellExit
from simcore.shell.bash.execution import become, explain_failure, load_program, search_path_of
from simcore.shell.bash.state import Looping, Scope, Shell
from simcore.shell.fs import Errno, FsError
from simcore.shell.quoting import single_quote
from simcore.shell.signals import NAMES, parse_signal, signal_table
from simcore.shell.text import decode

_PSEUDO_SIGNALS = ("DEBUG", "ERR", "RETURN")


@builtin(":", "Do nothing, successfully.", literal=True)
@builtin("true", "Do nothing, successfully.", literal=True)
def succeed(sh: Shell, words: list[str]) -> int:
    return 0


@builtin("false", "Do nothing, and fail.", literal=True)
def fail(sh: Shell, words: list[str]) -> int:
    return 1


def _status_from(sh: Shell, name: str, words: list[str]) -> int:
    words = words[1:] if words[:1] == ["--"] else words
    if not words:
        in_trap = name == "exit" and sh.frame.kind == "trap"
        return sh.frame.caller_status[0] if in_trap else sh.status
    status = as_integer(words[0])
    if status is None:
        sh.report(f"{name}: {words[0]}: numeric argument required")
        return 2
    if len(words) > 1:
        raise ShellError(f"{name}: too many arguments")
    return status & 255


@builtin("exit [n]", "Leave the shell with status N, or with that of the last command.")
def exit_(sh: Shell, words: list[str]) -> int:
    status = _status_from(sh, "exit", words)
    if sh.interactive:
        sh.proc.warn("logout\n" if "login_shell" in sh.options else "exit\n")
        if any(job.reported_stopped for job in sh.jobs) and not sh.warned_of_jobs:
            sh.warned_of_jobs = True
            sh.proc.warn("There are stopped jobs.\n")
            return 1
    raise ShellExit(status)


@builtin("logout [n]", "Leave a login shell.")
def logout(sh: Shell, words: list[str]) -> int | None:
    if "login_shell" not in sh.options:
        raise BuiltinError("not login shell: use `exit'")
    return exit_(sh, words)


@builtin("return [n]", "Leave a function or a sourced file with status N.")
def return_(sh: Shell, words: list[str]) -> int:
    status = _status_from(sh, "return", words)
    for frame in reversed(sh.frames):
        if frame.kind in ("function", "source"):
            frames.unwind_to(sh, frame)
            if frame.reader and frame.reader.source:
                frame.reader.at = len(frame.reader.source.text)
            return status
    if sh.subshells and any(call.name != "main" for call in sh.calls):
        raise ShellExit(status)
    raise BuiltinError("can only `return' from a function or sourced script", 2)


def _leave_loops(resume: bool, sh: Shell, words: list[str]) -> int:
    loops = []
    for frame in reversed(sh.frames):
        loops += [(frame, block) for block in reversed(frame.blocks) if isinstance(block, Looping)]
        if frame.kind == "function":
            break
    if not loops:
        raise BuiltinError("only meaningful in a `for', `while', or `until' loop", 0)
    count = number(words[0]) if words else 1
    if count < 1:
        sh.report(f"{'continue' if resume else 'break'}: {count}: loop count out of range")
    frame, loop = loops[min(max(count, 0), len(loops)) - 1]
    while sh.frame is not frame:
        frames.pop(sh)
    while frame.blocks[-1] is not loop:
        frames.leave(sh, frame.blocks.pop())
    loop.status = int(count < 1)
    frame.pc, frame.testing = loop.repeat if resume and count > 0 else loop.end, loop.testing
    frame.argv = None
    return loop.status


builtin("break [n]", "Leave a loop, or N nested loops.")(partial(_leave_loops, False))
builtin("continue [n]", "Go on to the next round of a loop.")(partial(_leave_loops, True))


@builtin("eval [arg ...]", "Join the arguments and run the result as commands.")
def eval_(sh: Shell, words: list[str]) -> None:
    text = " ".join(words[1:] if words[:1] == ["--"] else words)
    sh.charge(30 + len(text))
    frames.push_text(sh, "eval", text, sh.line, label="eval")


@builtin(". filename [arguments]", "Run the commands of a file in this shell.")
@builtin("source filename [arguments]", "Run the commands of a file in this shell.")
def source(sh: Shell, words: list[str]) -> int | None:
    words = parse_flags(words, "").operands
    if not words:
        raise BuiltinError("filename argument required", 2, show_usage=True)
    path, files = words[0], sh.proc.files
    if "/" not in path:
        candidates = (f"{folder}/{path}" for folder in search_path_of(sh).split(":") if folder)
        scripts = (
            c
            for c in candidates
            if (inode := files.find(c)) and inode.is_file and not inode.program
        )
        path = next(scripts, path)
    try:
        data = sh.proc.read_all(path)
    except FsError as error:
        if error.errno is Errno.EISDIR:
            raise BuiltinError(f"{path}: is a directory") from None
        sh.report(f"{path}: {error}")
        return 1
    sh.proc.forget_gathered()
    if data.startswith(b"\x7fELF"):
        raise BuiltinError(f"{path}: cannot execute binary file", 126)
    sh.charge(40 + len(data) // 4)
    frame = frames.push_text(sh, "source", decode(data), 1, path)
    if len(words) > 1:
        frame.caller_args, sh.args = sh.args, words[1:]
    return None


@builtin(
    "exec [-cl] [-a name] [command [argument ...]] [redirection ...]",
    "Replace the shell with a command. With no command, make the redirections last.",
)
def exec_(sh: Shell, words: list[str]) -> int:
    args, frame = parse_flags(words, "cla:"), sh.frame
    if not args.operands:
        scope = frame.blocks[-1] if frame.blocks else None
        if isinstance(scope, Scope) and isinstance(frame.code.ops[frame.pc - 1], Invoke):
            for copy in scope.saved_fds.values():
                sh.proc.close(copy)
            scope.saved_fds = {}
        return 0
    name = args.operands[0]
    if (level := as_integer(sh.get("SHLVL") or "")) and not sh.subshells:
        sh.assign("SHLVL", str(level - 1))
    try:
        task = load_program(sh, sh.proc, args.operands)
    except FsError as error:
        if error.errno is Errno.ENOENT and "/" not in name:
            sh.report(f"exec: {name}: not found")
            status = 127
        else:
            status = explain_failure(sh, name, error, sh.report)
        if sh.interactive:
            return status
        raise ShellExit(status) from None
    if "c" in args:
        sh.proc.env = {}
    if "a" in args or "l" in args:
        sh.proc.argv = ["-" * ("l" in args) + (args.get("a") or name), *sh.proc.argv[1:]]
    raise become(sh, task)


@builtin("shift [n]", "Drop the first N positional parameters.")
def shift(sh: Shell, words: list[str]) -> int:
    count = number(words[0]) if words else 1
    if count < 0:
        raise BuiltinError(f"{count}: shift count out of range")
    if count > len(sh.args):
        return 1
    sh.charge(len(sh.args) // 200)
    sh.args = sh.args[count:]
    return 0


@builtin("let arg [arg ...]", "Evaluate arithmetic. Fails if the last value is 0.")
def let(sh: Shell, words: list[str]) -> int:
    if not words:
        raise BuiltinError("expression expected")
    return int(not [sh.calculate(word) for word in words][-1])


@builtin("caller [expr]", "Show from where the current function was called.")
def caller(sh: Shell, words: list[str]) -> int:
    calls, depth = sh.calls[::-1], number(words[0]) if words else 0
    if not 0 <= depth < len(calls) - 1:
        return 1
    outer = calls[depth + 1]
    sh.proc.print(calls[depth].called_on, *([outer.name] if words else []), outer.file)
    return 0


def _trap_name(word: str) -> str:
    if word.upper() in ("EXIT", *_PSEUDO_SIGNALS):
        return word.upper()
    signal = parse_signal(word)
    if signal is None or (signal and signal not in NAMES):
        raise BuiltinError(f"{word}: invalid signal specification")
    return NAMES.get(signal, "EXIT")


def _show_trap(sh: Shell, word: str) -> None:
    name = _trap_name(word)
    shown = sh.traps if sh.parent_traps is None else sh.parent_traps
    if name in shown:
        sh.proc.print("trap --", single_quote(shown[name]), "SIG" * bool(parse_signal(name)) + name)


@builtin(
    "trap [-lp] [[arg] signal_spec ...]",
    "Run ARG when a signal arrives, at EXIT, or on ERR. An empty ARG ignores it; - resets it.",
)
def trap(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "lp")
    words = args.operands
    if "l" in args:
        sh.proc.write(signal_table())
        return 0
    if "p" in args or not words:
        everything = ["EXIT", *NAMES.values(), *_PSEUDO_SIGNALS]
        return each(sh, "trap", words or everything, partial(_show_trap, sh))
    if (
        len(words) == 1
        and words[0] not in ("EXIT", *_PSEUDO_SIGNALS)
        and parse_signal(words[0]) is None
    ):
        raise BuiltinError("", 2, show_usage=True)
    action, *names = ["-", *words] if len(words) == 1 or words[0].isdigit() else words

    def set_trap(word: str) -> None:
        name = _trap_name(word)
        if signal := parse_signal(name):
            sh.proc.restore_default(signal)
        if action == "-":
            sh.traps.pop(name, None)
        else:
            sh.traps[name] = action

    sh.parent_traps = None
    status = each(sh, "trap", names, set_trap)
    traps.listen(sh)
    return status
