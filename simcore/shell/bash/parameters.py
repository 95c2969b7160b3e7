"""The forms of `${...}`."""

import re
from collections.abc import Callable, Sequence
from typing import Final, Protocol

from simcore.shell.bash.code import Parameter, Part
from simcore.shell.bash.errors import ExpressionError, ShellError
from simcore.shell.bash.fields import BREAK, EXPANDED, LITERAL, QUOTED
from simcore.shell.bash.listing import declaration
from simcore.shell.bash.prompt import decode_prompt
from simcore.shell.bash.state import DYNAMIC, Piece, Shell
from simcore.shell.bash.variables import MAX_VALUE, REFERENCE, Indexed
from simcore.shell.escapes import expand_escapes
from simcore.shell.kernel.process import OverLimit
from simcore.shell.locales import counts_bytes
from simcore.shell.patterns import Pattern, compile_pattern
from simcore.shell.quoting import always_quote
from simcore.shell.text import encode

_SPECIAL: Final = re.compile(r"[0-9]+|[-?$!#@*]")
_CASES: Final[dict[str, Callable[[str], str]]] = {"^": str.upper, ",": str.lower, "~": str.swapcase}


class Expander(Protocol):
    """What expands the words inside the braces."""

    sh: Shell

    def pieces(self, parts: Sequence[Part], quoted: bool = False) -> list[Piece]: ...
    def text(self, parts: Sequence[Part]) -> str: ...
    def pattern(self, parts: Sequence[Part]) -> str: ...


def value_of(sh: Shell, name: str) -> str | None:
    return sh.get(name) if name[0] >= "A" else sh.special(name)


def require(sh: Shell, name: str) -> str:
    """What an unset parameter expands to."""
    if "nounset" in sh.options:
        raise ShellError(f"{'$' * (name[0] < 'A')}{name}: unbound variable", fatal=True)
    return ""


def _all_values(sh: Shell, name: str) -> list[str]:
    value = None if name in "@*" else sh.lookup(name)
    if value is None:
        return sh.args if name in "@*" else []
    return [value] if isinstance(value, str) else value.values()


def _count(sh: Shell, name: str) -> int:
    value = None if name in "@*" else sh.lookup(name)
    if value is None and name not in "@*":
        require(sh, name)
    return len(_all_values(sh, name) if isinstance(value, str | None) else value.items)


def _all_keys(sh: Shell, name: str, prefix: str) -> list[str]:
    if prefix == "names":
        return sorted(known for known in {*sh.values, *DYNAMIC} if known.startswith(name))
    value = sh.lookup(name)
    return [] if value is None else ["0"] if isinstance(value, str) else value.keys()


def _as_list(sh: Shell, values: list[str], every: str, quoted: bool) -> list[Piece]:
    joiner = sh.separators()[:1] if every == "*" else " "
    if quoted and every == "*":
        return [(joiner.join(values), QUOTED)]
    kind, gap = QUOTED if quoted else EXPANDED, (joiner, BREAK)
    return [piece for value in values for piece in (gap, (value, kind))][1:]


def _follow(sh: Shell, name: str, subscript: str | None) -> tuple[str, str | None, str]:
    """The name, subscript and `every` that `${!name}` refers to."""
    target = value_of(sh, name) if subscript is None else sh.get(name, subscript)
    if target is None:
        raise ShellError(f"{name}: invalid indirect expansion")
    if _SPECIAL.fullmatch(target):
        return target, None, target if target in "@*" else ""
    found = REFERENCE.fullmatch(target)
    if not found:
        raise ShellError(f"{target}: invalid variable name")
    if found[2] in ("@", "*"):
        return found[1], None, found[2]
    return found[1], found[2] and sh.expand_subscript(found[2]), ""


def expand_parameter(expander: Expander, part: Parameter, quoted: bool) -> list[Piece]:
    sh, name, every, operator = expander.sh, part.name, part.every, part.operator
    kind = QUOTED if quoted else EXPANDED
    subscript = None if part.subscript is None else expander.text(part.subscript)
    if part.prefix == "#" and every:
        return [(str(_count(sh, name)), kind)]
    if part.prefix in ("!", "names"):
        if every and name not in "@*":
            return _as_list(sh, _all_keys(sh, name, part.prefix), every, quoted)
        if "n" in sh.attributes.get(name, ""):
            return [(str(sh.values.get(name, "")), kind)]
        if name[0] < "A" and name not in "@*" and sh.special(name) is None:
            return [("", kind)]
        name, subscript, every = _follow(sh, name, subscript) if not every else (name, None, every)
    if every:
        values = _all_values(sh, name)
    else:
        single = value_of(sh, name) if subscript is None else sh.get(name, subscript)
        values = [] if single is None else [single]
    shown = name if subscript is None else f"{name}[{subscript}]"
    if operator and operator[-1] in "-=?+":
        missing = not values or (operator[0] == ":" and values == [""])
        if missing != (operator[-1] == "+"):
            return _fall_back(expander, part, name, subscript, quoted)
        values = [] if missing else values
    elif not values and not every:
        require(sh, shown)
    elif operator == ":" and every:
        values = _slice_list(expander, part, name, values)
    if operator and operator[-1] not in "-=?+" and not (operator == ":" and every):
        if operator in ("@A", "@a"):
            values, every = [_describe(sh, name, operator)], ""
        elif values or operator[0] == "/":
            sh.charge(3 * len(values))
            values = list(map(_transformation(expander, part), values))
    if every:
        return _as_list(sh, values, every, quoted)
    text = values[0] if values else ""
    if part.prefix == "#":
        is_bytes = not text.isascii() and counts_bytes(sh.get)
        text = str(len(encode(text) if is_bytes else text))
    return [(text, kind)]


def _fall_back(
    expander: Expander, part: Parameter, name: str, subscript: str | None, quoted: bool
) -> list[Piece]:
    sh, word = expander.sh, part.operands[0]
    if part.operator[-1] in "-+":
        pieces = expander.pieces(word or [""], quoted)
        return [(text, EXPANDED if kind == LITERAL else kind) for text, kind in pieces]
    text = expander.text(word)
    if part.operator[-1] == "?":
        usual = "parameter null or not set" if part.operator[0] == ":" else "parameter not set"
        shown = name if subscript is None else f"{name}[{subscript}]"
        raise ShellError(f"{shown}: {text or usual}", fatal=True)
    if name[0] < "A":
        raise ShellError(f"${name}: cannot assign in this way")
    sh.assign(name, text, subscript)
    return [(sh.get(name, subscript) or "", QUOTED if quoted else EXPANDED)]


def _describe(sh: Shell, name: str, operator: str) -> str:
    name = sh.resolve(name)[0]
    flags, value = sh.flags(name), sh.values.get(name)
    if operator == "@a":
        return flags
    if isinstance(value, str):
        return f"{flags and f'declare -{flags} '}{name}={always_quote(value)}"
    return declaration(sh, name) if value else ""


def _bounds(expander: Expander, part: Parameter) -> tuple[int, int | None]:
    texts = [expander.text(operand) for operand in part.operands]
    try:
        numbers = [expander.sh.calculate(text) for text in texts]
    except ExpressionError as error:
        shown = f"{part.name}[{part.every}]" if part.every and part.name not in "@*" else part.name
        raise ExpressionError(f"{shown}: {error}") from None
    return numbers[0], numbers[1] if len(numbers) > 1 else None


def _slice_list(expander: Expander, part: Parameter, name: str, values: list[str]) -> list[str]:
    sh = expander.sh
    offset, length = _bounds(expander, part)
    if length is not None and length < 0:
        raise ShellError(f"{length}: substring expression < 0")
    sh.charge(len(values) // 16)
    array = None if name in "@*" else sh.lookup(name)
    if isinstance(array, Indexed):
        first = offset if offset >= 0 else array.end + offset
        return [value for index, value in array.items.items() if index >= first >= 0][:length]
    values = [sh.name, *values] if name in "@*" else values
    return values[offset:][:length] if offset >= -len(values) else []


def _substring(text: str, offset: int, length: int | None) -> str:
    if abs(offset) > len(text):
        return ""
    rest = text[offset:]
    if length is not None and -length > len(rest):
        raise ShellError(f"{length}: substring expression < 0")
    return rest[:length]


def _transformation(expander: Expander, part: Parameter) -> Callable[[str], str]:
    sh, operator = expander.sh, part.operator
    match operator:
        case ":":
            offset, length = _bounds(expander, part)
            return lambda text: _substring(text, offset, length)
        case "@Q" | "@K" | "@k":
            return always_quote
        case "@E":
            return lambda text: expand_escapes(text, "ansi")[0].partition("\0")[0]
        case "@P":
            return lambda text: decode_prompt(sh, text, protect=False)
        case "@U" | "@L":
            return str.upper if operator == "@U" else str.lower
        case "@u":
            return lambda text: text[:1].upper() + text[1:]
    source = expander.pattern(part.operands[0])
    ignore_case = operator[0] == "/" and "nocasematch" in sh.options
    pattern = compile_pattern(source, ignore_case, "extglob" in sh.options)
    sh.charge_for_pattern(source)
    doubled = len(operator) == 2
    if operator[0] == "#":
        return lambda text: text[pattern.prefix(text, 0, doubled, sh.charge) :]
    if operator[0] == "%":
        return lambda text: text[: pattern.suffix(text, doubled, sh.charge)]
    if operator[0] == "/":
        replacement = expander.pieces(part.operands[1]) if len(part.operands) > 1 else []
        if not source and operator in ("/", "//"):
            return str
        around = _around_ampersands(replacement, "patsub_replacement" in sh.options)
        return lambda text: _replace(sh, text, pattern, operator, around)

    def change_case(text: str) -> str:
        head, change = text if doubled else text[:1], _CASES[operator[0]]
        if source:
            sh.charge(len(head))
            return "".join(change(c) if pattern.matches(c) else c for c in head) + text[len(head) :]
        return change(head) + text[len(head) :]

    return change_case


def _around_ampersands(replacement: list[Piece], active: bool) -> list[str]:
    """The replacement's text, cut wherever an unquoted `&` stands for what was matched."""
    around = [""]
    for text, kind in replacement:
        chunks = re.split(r"(?<!\\)&", text) if active and kind != QUOTED else [text]
        if kind == EXPANDED and active:
            chunks = [re.sub(r"\\([\\&])", r"\1", chunk) for chunk in chunks]
        around[-1] += chunks[0]
        around += chunks[1:]
    return around


def _replace(sh: Shell, text: str, pattern: Pattern, operator: str, around: list[str]) -> str:
    output: list[str] = []
    done = size = 0
    while True:
        if operator == "/#":
            end = pattern.prefix(text, 0, True, sh.charge)
            span = None if end is None else (0, end)
        elif operator == "/%":
            start = pattern.suffix(text, True, sh.charge)
            span = None if start is None else (start, len(text))
        else:
            span = pattern.find(text, done, sh.charge)
        if span is None:
            break
        sh.charge(3)
        size += sum(map(len, around)) + (len(around) - 1) * (span[1] - span[0])
        if size > MAX_VALUE:
            raise OverLimit(f"a value of more than {MAX_VALUE >> 20} MB")
        output += text[done : span[0]], text[span[0] : span[1]].join(around)
        done = span[1]
        if span[0] == done and operator == "//":
            output.append(text[done : done + 1])
            done += 1
        if operator != "//" or done >= len(text):
            break
    return "".join(output) + text[done:]
