"""The working directory and its stack."""

import posixpath
import re

from simcore.shell.bash.builtin import BuiltinError, builtin, parse_flags
from simcore.shell.bash.prompt import abbreviate_home
from simcore.shell.bash.state import Shell
from simcore.shell.fs import FsError
from simcore.shell.quoting import printable

_POSITION = re.compile(r"[-+][0-9]{1,9}")


def _enter(sh: Shell, target: str, physical: bool = False) -> None:
    proc, files = sh.proc, sh.proc.files
    sh.charge(25)
    path = "/" + posixpath.normpath(posixpath.join(proc.cwd, target)).lstrip("/")
    try:
        if ".." in target and not target.startswith(".."):
            files.enter(target)
        if physical or "physical" in sh.options:
            path = files.realpath(target)
        files.enter(path)
    except FsError as error:
        if sh.is_dash:
            raise BuiltinError(f"can't cd to {target}", 2) from None
        raise BuiltinError(f"{printable(target)}: {error}") from None
    sh.assign("OLDPWD", proc.cwd)
    sh.set_flags("OLDPWD", "x")
    proc.cwd = path
    sh.assign("PWD", path)


def _variable(sh: Shell, name: str) -> str:
    value = sh.get(name)
    if value is None:
        raise BuiltinError(f"{name} not set")
    return value


@builtin(
    "cd [-L|[-P [-e]] [-@]] [dir]",
    "Change the working directory: to home with no DIR, and to the previous one with -.",
)
def cd(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "LPe@")
    if len(args.operands) > 1:
        raise BuiltinError("too many arguments")
    target = args.operands[0] if args.operands else _variable(sh, "HOME")
    announce = target == "-"
    if announce:
        target = _variable(sh, "OLDPWD")
    elif target[:1] not in "/." and (search := sh.get("CDPATH")):
        for folder in search.split(":"):
            if (inode := sh.proc.files.find(f"{folder or '.'}/{target}")) and inode.is_dir:
                target, announce = f"{folder or '.'}/{target}", bool(folder)
                break
    _enter(sh, target or ".", args.last_of("L", "P") == "P")
    if announce:
        sh.proc.print(sh.proc.cwd)
    return 0


@builtin("pwd [-LP]", "Show the working directory; with -P, without symbolic links.")
def pwd(sh: Shell, words: list[str]) -> int:
    physical = parse_flags(words, "LP").last_of("L", "P") == "P"
    sh.proc.print(sh.proc.files.realpath(".") if physical else sh.proc.cwd)
    return 0


def _position(stack: list[str], word: str) -> int:
    index = int(word) if word[0] == "+" else len(stack) - 1 + int(word)
    if not 0 <= index < len(stack):
        empty = len(stack) == 1
        raise BuiltinError(
            "directory stack empty" if empty else f"{word}: directory stack index out of range"
        )
    return index


@builtin("dirs [-clpv] [+N] [-N]", "Show the stack of directories that pushd has built.")
def dirs(sh: Shell, words: list[str]) -> int:
    args = parse_flags([word for word in words if not _POSITION.fullmatch(word)], "clpv")
    if "c" in args:
        sh.folders = []
        return 0
    stack = [sh.proc.cwd, *sh.folders]
    sh.charge(2 * len(stack))
    for word in filter(_POSITION.fullmatch, words):
        stack = [stack[_position(stack, word)]]
    shown = [path if "l" in args else abbreviate_home(sh, path) for path in stack]
    if "v" in args:
        shown = [f"{index:2}  {path}" for index, path in enumerate(shown)]
    sh.proc.print(("\n" if "v" in args or "p" in args else " ").join(shown))
    return 0


@builtin("pushd [+N | -N | dir]", "Change directory, and remember the old one for popd.")
def pushd(sh: Shell, words: list[str]) -> int | None:
    stack = [sh.proc.cwd, *sh.folders]
    words = words[1:] if words[:1] == ["--"] else words
    if len(words) > 1:
        raise BuiltinError("too many arguments")
    if not words:
        if not sh.folders:
            raise BuiltinError("no other directory")
        stack[:2] = stack[1], stack[0]
    elif _POSITION.fullmatch(words[0]):
        index = _position(stack, words[0])
        stack = stack[index:] + stack[:index]
    else:
        stack.insert(0, _variable(sh, "OLDPWD") if words[0] == "-" else words[0])
    _enter(sh, stack[0])
    sh.folders = stack[1:]
    return dirs(sh, [])


@builtin("popd [+N | -N]", "Go back to the directory that pushd left.")
def popd(sh: Shell, words: list[str]) -> int | None:
    stack = [sh.proc.cwd, *sh.folders]
    if words and not _POSITION.fullmatch(words[0]):
        raise BuiltinError(f"{words[0]}: invalid argument", 2, show_usage=True)
    if not sh.folders:
        raise BuiltinError("directory stack empty")
    index = _position(stack, words[0] if words else "+0")
    del stack[index]
    if not index:
        _enter(sh, stack[0])
    sh.folders = stack[1:]
    return dirs(sh, [])
