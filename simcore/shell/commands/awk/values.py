"""awk's values, and their conversions.

A number is a `float` and a string is a `str`. Input that looks like a number is `bytes`: it
prints as it was written but compares as a number. An unset variable is None, and an array is
the `int` under which `Memory.arrays` holds it. A snapshot can store all of these.
"""

import math
import re
from functools import lru_cache
from typing import Any, Final, TypeAlias

from simcore.shell.kernel.process import MAX_GATHERED, OverLimit
from simcore.shell.regex import Regex, RegexError, compile_posix
from simcore.shell.text import decode, encode

Value: TypeAlias = Any
Array: TypeAlias = dict[str, Value]

_NUMBER: Final = r"[ \t\n\r]*+[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_LEADING_NUMBER: Final = re.compile(_NUMBER + r"|[-+](?i:inf|nan)\Z").match
_WHOLE_NUMBER: Final = re.compile(_NUMBER + r"[ \t\n\r]*").fullmatch
_ESCAPE: Final = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|(.))", re.DOTALL)
_LETTERS: Final = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_BRACKET: Final = re.compile(r"(?s)\\.|\[(\^?)(\]?(?:\[:\w+:\]|\\.|[^\]])*+)(\]|\\?\Z)")
_DIRECTIVE: Final = re.compile(
    r"%([-+ #0']*)(\*|[0-9]*)(?:\.(\*|[0-9]*))?[hlL]?([diouxXeEfFgGcs%aA])"
)


class FatalError(Exception):
    """Ends the program with status 2, and a message that names the line and the record."""


def from_input(text: str) -> Value:
    return text.encode() if _WHOLE_NUMBER(text) else text


def to_number(value: Value) -> float:
    if type(value) is str:
        found = _LEADING_NUMBER(value)
        return float(found[0]) if found else 0.0
    if type(value) is int:
        raise FatalError("attempt to use array in a scalar context")
    return float(value or 0.0)


def to_text(value: Value, number_format: Value = "%.6g") -> str:
    if type(value) is str:
        return value
    if type(value) is bytes:
        return value.decode()
    if value is None:
        return ""
    if (number := to_number(value)).is_integer():
        return str(int(number))
    return sprintf(number_format if type(number_format) is str else "%.6g", [number])


def to_integer(value: Value) -> int:
    number = to_number(value)
    return int(max(-(2.0**62), min(number, 2.0**62))) if number == number else 0


def is_true(value: Value) -> bool:
    return bool(float(value) if type(value) is bytes else value)


def check_size(size: int) -> None:
    if size > MAX_GATHERED:
        raise OverLimit(f"a value of more than {MAX_GATHERED >> 20} MB")


def unescaped(text: str, in_regex: bool = False) -> str:
    """In a pattern, the escapes that mean something to it keep their backslash."""

    def convert(escape: re.Match[bytes]) -> bytes:
        octal, hexadecimal, other = escape.groups()
        if not other:
            char = bytes([int(octal or hexadecimal, 8 if octal else 16) & 255])
            return b"\\" + char if in_regex and char in b"\\.[]()*+?{}|^$" else char
        if other[0] in _LETTERS:
            return bytes([_LETTERS[other[0]]])
        if in_regex:
            return rb"\b" if other == b"y" else escape[0]
        return b"" if other == b"\n" else other

    return decode(_ESCAPE.sub(convert, encode(text))) if "\\" in text else text


def _posix_bracket(found: re.Match[str]) -> str:
    """In awk a backslash protects the next character inside brackets too."""
    if found[3] != "]":
        return found[0]
    inside = re.sub(r"(?s)\\(.)", lambda m: f"[.{m[1]}.]" if m[1] in "]-^[" else m[1], found[2])
    return f"[{found[1]}{inside}]"


@lru_cache(maxsize=128)
def regex_of(pattern: str, ignore_case: bool) -> Regex:
    posix = _BRACKET.sub(_posix_bracket, unescaped(pattern, in_regex=True))
    try:
        return compile_posix(posix, extended=True, ignore_case=ignore_case)
    except RegexError as error:
        raise FatalError(f"invalid regexp: {error}: /{pattern}/") from None


@lru_cache(maxsize=128)
def _pieces(template: str) -> list[str]:
    return _DIRECTIVE.split(template)


def _formatted(flags: str, width: int, precision: int, kind: str, value: Value) -> str:
    if kind == "c":
        is_code = type(value) in (float, bytes)
        code = to_integer(value) % 0x110000 if is_code else 0
        value, precision = chr(code) if is_code else to_text(value) or "\0", 1
        value = encode(value).decode(errors="replace") if 0xD800 <= code < 0xE000 else value
    elif kind != "s":
        number = to_number(value)
        if kind in "aA":
            raise FatalError("the simulator does not support %a")
        if math.isfinite(number):
            value = number if kind in "eEfFgG" else int(number)
            value += 1 << 64 if kind in "ouxX" and value < 0 else 0
            places = f".{precision}" * (precision >= 0)
            text: str = f"%{flags}{width or ''}{places}{kind}" % value
            return text.replace("0o", " 0" if len(text) == width else "0") if kind == "o" else text
        value, precision = "-nan" if math.isnan(number) else f"{number:+}", -1
    text = str(value[:precision] if precision >= 0 else value)
    return text.ljust(width) if "-" in flags else text.rjust(width)


def sprintf(template: str, values: list[Value], number_format: Value = "%.6g") -> str:
    pieces, rest, size = _pieces(template), values[::-1], 0
    output = [pieces[0]]
    try:
        for at in range(1, len(pieces), 5):
            flags, width_text, precision_text, kind, after = pieces[at : at + 5]
            if kind == "%":
                output += ("%", after)
                continue
            width = to_integer(rest.pop()) if width_text == "*" else int(width_text[:12] or 0)
            precision = -1
            if precision_text is not None:
                is_given = precision_text == "*"
                precision = to_integer(rest.pop()) if is_given else int(precision_text[:12] or 0)
            value = to_text(rest.pop(), number_format) if kind == "s" else rest.pop()
            check_size(size + abs(width) + precision)
            flags = flags.replace("'", "") + "-" * (width < 0)
            output += (_formatted(flags, abs(width), precision, kind, value), after)
            size += len(output[-2])
    except IndexError:
        raise FatalError("not enough arguments to satisfy format string") from None
    return "".join(output)
