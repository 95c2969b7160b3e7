"""What Tab offers at the end of a line."""

import re
from collections.abc import Iterable
from os.path import commonprefix
from typing import Final

from simcore.shell.bash.builtin import BUILTINS
from simcore.shell.bash.interpreter import Bash
from simcore.shell.bash.parser import KEYWORDS
from simcore.shell.bash.state import DYNAMIC, Shell
from simcore.shell.command import Choices
from simcore.shell.fs import EXECUTE, FsError
from simcore.shell.kernel import Kernel

MAX_CANDIDATES: Final = 500

_TOKEN: Final = re.compile(
    r"""(?:[^\s;&|()<>`'"\\]|\\.?|'[^']*'?|"[^"]*"?)+|[<>]+&?|[;&|()`\n]""", re.DOTALL
)
_UNQUOTE: Final = re.compile(r"""\\(.?)|'([^']*)('?)|"([^"]*)("?)""", re.DOTALL)
_VARIABLE: Final = re.compile(r"\$(\{?)(\w*)\Z")
_NEEDS_BACKSLASH: Final = re.compile(r"""[\s\\'"`$;&|()<>*?\[\]{}!#]""")
_BEFORE_A_COMMAND: Final = re.compile(r"\w+=.*|if|then|elif|else|do|while|until|time|exec|!|\{")
_BUILTIN_OPERANDS: Final = {
    **dict.fromkeys(("cd", "pushd"), "folder"),
    **dict.fromkeys(("help", "type", "command", "builtin"), "command"),
    **dict.fromkeys(("export", "unset", "declare", "readonly"), "variable"),
}


def complete(kernel: Kernel, line: str) -> tuple[str, list[str]]:
    """The text to insert, and the candidates that a second Tab lists."""
    proc = kernel.processes.get(kernel.terminal.foreground)
    if proc is None or not isinstance(proc.task, Bash):
        return "", []
    sh = proc.task.shell
    sh.proc = proc
    if variable := _VARIABLE.search(line[-200:]):
        names = _starting(_words(sh, "variable", ""), variable[2])
        return _offer(variable[2], [name + ("}" if variable[1] else " ") for name in names])
    tokens = list(_TOKEN.finditer(line[-4000:]))
    typing = tokens and line.endswith(tokens[-1][0]) and tokens[-1][0][0] not in ";&|()<>`\n"
    raw = tokens.pop()[0] if typing else ""
    words: list[str] = []
    for token in tokens:
        if token[0] in ";&|()`\n":
            words = []
        elif words or not _BEFORE_A_COMMAND.fullmatch(token[0]):
            words.append(token[0])
    kind, typed = _expected(sh, words, _UNQUOTE.sub(lambda q: q[1] or q[2] or q[4] or "", raw))
    if kind in ("path", "folder") or (kind == "command" and "/" in typed):
        typed, choices = typed.rpartition("/")[2], _paths(sh, typed, str(kind))
    else:
        typed = typed if kind == "option" else typed.rpartition(",")[2]
        found = _starting(_words(sh, kind, words[0] if words else ""), typed)
        choices = [word if word.endswith("=") else word + " " for word in found]
    quotes = [q[0][0] for q in _UNQUOTE.finditer(raw) if q[3] == "" or q[5] == ""]
    return _offer(typed, choices, "".join(quotes))


def _starting(words: Iterable[str], typed: str) -> list[str]:
    return sorted({word for word in words if word.startswith(typed)})


def _offer(typed: str, choices: list[str], open_quote: str = "") -> tuple[str, list[str]]:
    """Each choice ends with what follows it once it is the only one."""
    rest = commonprefix(choices)[len(typed) :]  # noqa: RUF071
    ending = ""
    if len(choices) == 1 and rest[-1:] in (" ", "}"):
        rest, ending = rest[:-1], open_quote + rest[-1]
    if not open_quote:
        rest = _NEEDS_BACKSLASH.sub(r"\\\g<0>", rest)
    return rest + ending, [choice.rstrip(" }") for choice in choices[:MAX_CANDIDATES]]


def _expected(sh: Shell, words: list[str], typed: str) -> tuple[Choices, str]:
    """The kind of word that is being typed, and the part of it to complete."""
    commands = sh.proc.kernel.commands
    if words and words[-1][0] in "<>":
        return "path", typed
    if not words and "=" not in typed:
        return "command", typed
    if not words or words[0] not in commands:
        kind = _BUILTIN_OPERANDS.get(words[0], "path") if words else "path"
        return "path" if "=" in typed else kind, typed.rpartition("=")[2]
    command = commands[words[0]]
    name, equals, value = typed.partition("=")
    if typed.startswith("-") and not equals:
        return "option", typed
    option = command.parser.find(name if equals else words[-1])
    if option and option.value_name and (equals or not option.optional):
        return option.complete or "path", value if equals else typed
    operands = [word for word in words[1:] if not word.startswith("-")]
    if command.operands == "command" and command.in_order and operands[1:]:
        return "path", typed
    return (
        command.later_operands if operands and command.later_operands else command.operands,
        typed,
    )


def _words(sh: Shell, kind: Choices, command: str) -> Iterable[str]:
    kernel = sh.proc.kernel
    if isinstance(kind, tuple):
        return kind
    if callable(kind):
        return kind(sh.proc)
    if kind == "variable":
        return [*(name for name in sh.values if name.isidentifier()), *DYNAMIC]
    if kind == "option":
        options = [option for option in kernel.commands[command].parser.options if option.help]
        return [
            f"--{n}{'=' * bool(o.value_name and not o.optional)}" for o in options for n in o.names
        ]
    if kind == "command":
        return _commands(sh)
    if completer := kernel.completers.get(kind):
        return completer(sh.proc)
    return ()


def _commands(sh: Shell) -> list[str]:
    path = sh.values.get("PATH")
    folders = path.split(":")[:50] if isinstance(path, str) else []
    names = [*BUILTINS, *KEYWORDS, *sh.aliases, *sh.functions]
    for folder in folders:
        names += [
            name[:-1] for name in _paths(sh, f"{folder or '.'}/", "command") if name[-1] == " "
        ]
    return names


def _paths(sh: Shell, typed: str, kind: str) -> list[str]:
    files = sh.proc.files
    folder, slash, start = typed.rpartition("/")

    def value(found: re.Match[str]) -> str:
        text = sh.values.get(found[1] or "HOME")
        return text if isinstance(text, str) else ""

    folder = re.sub(r"^~(?=/)|\$\{?(\w+)\}?", value, folder + slash)
    try:
        names = files.listdir(folder or ".")
    except FsError:
        return []
    choices = []
    for name in _starting([*names, ".."] if start == ".." else names, start):
        inode = files.find(folder + name)
        if name[0] == "." and not start:
            continue
        if inode and inode.is_dir:
            choices.append(name + "/")
        elif kind == "path" or (kind == "command" and inode and files.may(inode, EXECUTE)):
            choices.append(name + " ")
    return choices
