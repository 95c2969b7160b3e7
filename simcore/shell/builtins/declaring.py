"""`declare` and its kin, and `unset`."""

import re
from contextlib import suppress
from functools import partial

from simcore.shell.bash.builtin import BuiltinError, builtin, each, parse_flags
from simcore.shell.bash.errors import ReadOnlyError
from simcore.shell.bash.expansion import Expander
from simcore.shell.bash.listing import declaration
from simcore.shell.bash.parser import Parser
from simcore.shell.bash.scanner import ParseError
from simcore.shell.bash.state import Frame, Shell
from simcore.shell.bash.variables import REFERENCE, Elements, Shadowed, unpack_elements

_ARGUMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(?:\[(.+?)\])?(?:(\+?=)(.*))?", re.DOTALL)
_ATTRIBUTES = "aAilnrtux"
_DECLARE = "Set variables' values and attributes: -a array, -A associative, -i integer, -p show."


def _subscript(sh: Shell, text: str | None) -> str | None:
    """Expand one that reached the builtin in quotes, as in `unset 'a[${#a[@]}-1]'`."""
    if text and "$" in text and not re.search(r"\$\((?!\()|`", text):
        sh.charge(len(text))
        sh.frame.memo.clear()
        with suppress(ParseError):
            return Expander(sh).text(Parser(f"[{text}]").subscript())
    return text and sh.expand_subscript(text)


def assign_reference(sh: Shell, reference: str, value: str, status: int = 1) -> None:
    """Assign to `name` or `name[subscript]`."""
    found = REFERENCE.fullmatch(reference)
    if not found:
        raise BuiltinError(f"`{reference}': not a valid identifier", status)
    sh.assign(found[1], value, _subscript(sh, found[2]))


def _function_frame(sh: Shell) -> Frame | None:
    for frame in reversed(sh.frames):
        if frame.kind == "function":
            return frame
    inherited = sh.subshells and any(call.name not in ("main", "source") for call in sh.calls)
    return sh.frames[0] if inherited else None


def _split_options(words: list[str], letters: str) -> tuple[str, str, list[str]]:
    """The letters after -, those after +, and the operands."""
    given = {"-": "", "+": ""}
    for index, word in enumerate(words):
        if word == "--" or len(word) < 2 or word[0] not in given:
            return given["-"], given["+"], words[index + (word == "--") :]
        for letter in word[1:]:
            if letter not in letters:
                raise BuiltinError(f"{word[0]}{letter}: invalid option", 2, show_usage=True)
        given[word[0]] += word[1:]
    return given["-"], given["+"], []


def _elements(sh: Shell, name: str, value: str) -> Elements | None:
    """The elements of `name=(...)`, also where quotes hid the parentheses from the parser."""
    if not (value[:1] == "(" and value[-1] == ")" and "a" in sh.flags(name).lower()):
        return unpack_elements(value)
    if re.search(r"\$\(|`", value):
        raise BuiltinError(f"{name}: a command inside a quoted array is not simulated: use eval")
    sh.charge(len(value))
    try:
        elements = Parser(value, 1).elements()
    except ParseError as error:
        raise BuiltinError(str(error)) from None
    sh.frame.memo.clear()
    return Expander(sh).elements(elements)


def _declare_one(sh: Shell, on: str, off: str, local: Shadowed | None, word: str) -> None:
    found = _ARGUMENT.fullmatch(word)
    if not found:
        raise BuiltinError(f"`{word}': not a valid identifier")
    name, subscript, equals, value = found.groups()
    if local is not None:
        sh.shadow(name, local)
    elif "n" not in on + off:
        name = sh.resolve(name)[0]
    flags = sh.flags(name)
    if "r" in flags and (equals or "r" in off):
        raise ReadOnlyError(name)
    if ("A" in on and "a" in flags) or ("a" in on and "A" in flags):
        kinds = "indexed to associative" if "A" in on else "associative to indexed"
        raise BuiltinError(f"{name}: cannot convert {kinds} array")
    opposite = "u" * ("l" in on) + "l" * ("u" in on)
    sh.set_flags(name, "".join(c for c in on if c in _ATTRIBUTES and c != "r"), off + opposite)
    if "a" in on.lower() and name in sh.values:
        sh.array(name)
    if equals and "n" in on:
        if value == name or not REFERENCE.fullmatch(value):
            sh.set_flags(name, remove="n")
            itself = f"{name}: nameref variable self references not allowed"
            raise BuiltinError(
                itself if value == name else f"`{value}': invalid variable name for name reference"
            )
        sh.values[name] = value
    elif equals and (elements := _elements(sh, name, value)) is not None:
        sh.assign_elements(name, elements, equals == "+=")
    elif equals:
        sh.assign(name, value, _subscript(sh, subscript), equals == "+=")
    if "r" in on:
        sh.set_flags(name, "r")


def _declare_global(sh: Shell, on: str, off: str, word: str) -> None:
    """Reach the variable behind any locals of the same name."""
    name = re.split(r"[\[+=]", word, maxsplit=1)[0]
    outermost = next((frame.shadowed for frame in sh.frames if name in frame.shadowed), None)
    if outermost is None:
        _declare_one(sh, on, off, None, word)
        return
    local = {name: (sh.values.get(name), sh.attributes.get(name))}
    sh.reveal({name: outermost[name]})
    try:
        _declare_one(sh, on, off, None, word)
    finally:
        outermost[name] = sh.values.get(name), sh.attributes.get(name)
        sh.reveal(local)


def _show(sh: Shell, name: str) -> None:
    if name not in sh.attributes and sh.lookup(name) is None:
        raise BuiltinError(f"{name}: not found")
    sh.proc.print(declaration(sh, name))


def _show_all(sh: Shell, letters: str) -> int:
    wanted = set(letters) & set(_ATTRIBUTES)
    for name in sorted({*sh.values, *sh.attributes}):
        if REFERENCE.fullmatch(name) and (not wanted or wanted & set(sh.flags(name))):
            sh.charge(10)
            sh.proc.print(declaration(sh, name))
    return 0


def _functions(sh: Shell, on: str, off: str, names: list[str]) -> int:
    for name in names or sorted(sh.functions):
        function, exported = sh.functions.get(name), f"BASH_FUNC_{name}%%" in sh.values
        if function is None:
            continue
        if names and "x" in on:
            sh.define(name, function, export=True)
        elif names and "x" in off:
            sh.unset(f"BASH_FUNC_{name}%%")
        elif names and "r" in on:
            sh.set_flags(f"{name}()", "r")
        elif ("x" in on and not exported) or ("r" in on and not sh.is_readonly_function(name)):
            continue
        elif "F" in on:
            sh.proc.print(name if names else f"declare -f{'x' * exported} {name}")
        else:
            sh.proc.print(name, function.text.text)
    return int(any(name not in sh.functions for name in names))


def _declare(builtin_name: str, sh: Shell, words: list[str]) -> int:
    on, off, names = _split_options(words, _ATTRIBUTES + "fFgIp")
    frame = _function_frame(sh)
    if "I" in on:
        raise BuiltinError("-I: the simulator does not support this option", 2)
    if builtin_name == "local" and frame is None:
        raise BuiltinError("can only be used in a function")
    if "f" in on.lower():
        return _functions(sh, on, off, names)
    if builtin_name == "local" and frame and not names:
        on, names = "p", sorted(frame.shadowed)
    elif not names:
        return _show_all(sh, on)

    def declare(word: str) -> None:
        try:
            if "p" in on:
                _show(sh, word)
            elif "g" in on:
                _declare_global(sh, on, off, word)
            else:
                _declare_one(sh, on, off, frame.shadowed if frame else None, word)
        except ReadOnlyError as error:
            raise BuiltinError(str(error)) from None

    return each(sh, builtin_name, names, declare)


for _usage, _summary in (
    (
        "declare [-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]",
        _DECLARE,
    ),
    ("typeset [-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]", _DECLARE),
    ("local [option] name[=value] ...", "Make variables that last until the function returns."),
):
    builtin(_usage, _summary)(partial(_declare, _usage.partition(" ")[0]))


def _mark(sh: Shell, builtin_name: str, letter: str, words: list[str], letters: str) -> int:
    args = parse_flags(words, letters)
    on = "".join(key for key, _ in args.options if key in "aAf")
    on, off = (on, letter) if "n" in args else (on + letter, "")
    if "f" in args:
        for name in args.operands:
            if name not in sh.functions:
                raise BuiltinError(f"{name}: not a function")
        return _functions(sh, on, off, args.operands)
    if not args.operands:
        return _show_all(sh, letter)
    return each(sh, builtin_name, args.operands, partial(_declare_one, sh, on, off, None))


@builtin(
    "export [-fn] [name[=value] ...] or export -p",
    "Pass variables, or with -f functions, to the commands and jobs that the shell starts.",
)
def export(sh: Shell, words: list[str]) -> int:
    return _mark(sh, "export", "x", words, "fnp")


@builtin("readonly [-aAf] [name[=value] ...] or readonly -p", "Forbid changes to variables.")
def readonly(sh: Shell, words: list[str]) -> int:
    return _mark(sh, "readonly", "r", words, "aAfp")


@builtin("unset [-f] [-v] [-n] [name ...]", "Remove variables, array elements or functions.")
def unset(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "fvn")

    def remove(word: str) -> None:
        found = REFERENCE.fullmatch(word)
        is_variable = found and (found[1] in sh.values or found[1] in sh.attributes)
        if "f" in args or not (is_variable or "v" in args):
            if sh.is_readonly_function(word):
                raise BuiltinError(f"{word}: cannot unset: readonly function")
            if sh.functions.pop(word, None):
                sh.unset(f"BASH_FUNC_{word}%%")
            return
        if not found:
            raise BuiltinError(f"`{word}': not a valid identifier")
        name, subscript = found[1], _subscript(sh, found[2])
        if "n" not in args:
            name, subscript = sh.resolve(name, subscript)
        if "r" in sh.flags(name):
            raise BuiltinError(f"{name}: cannot unset: readonly variable")
        sh.unset(name, subscript)

    return each(sh, "unset", args.operands, remove)
