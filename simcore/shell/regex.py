"""POSIX regular expressions, with GNU's extensions, run by RE2 in linear time.

Patterns match UTF-8 bytes. Charge `regex.programsize` times the input's length before matching.
"""

from functools import lru_cache
from typing import Any, Final, TypeAlias

import re2

from simcore.shell.text import encode

Regex: TypeAlias = Any

_MAX_REPEAT: Final = 1000
_CLASSES: Final = {
    "alpha": r"\pL", "upper": r"\p{Lu}", "lower": r"\p{Ll}", "alnum": r"\pL0-9",
    **{
        name: f"[:{name}:]"
        for name in ("digit", "space", "blank", "punct", "print", "graph", "cntrl", "xdigit")
    },
}  # fmt: skip
_ESCAPES: Final = {
    "w": r"[\pL0-9_]", "W": r"[^\pL0-9_]", "s": "[[:space:]]", "S": "[^[:space:]]",
    "b": r"\b", "B": r"\B", "<": r"\b", ">": r"\b", "`": "^", "'": "$",
}  # fmt: skip


class RegexError(Exception):
    """`str(error)` is the C library's wording."""


class BackReferenceError(RegexError):
    """The pattern is valid, but RE2 has no back-references."""


def literal(text: str) -> str:
    return "".join(char if char.isalnum() else f"\\x{{{ord(char):x}}}" for char in text)


def _bracket(pattern: str, at: int) -> tuple[str, int]:
    parts = ["["]
    if pattern.startswith("^", at):
        parts.append("^")
        at += 1
    first = at
    if first == len(pattern):
        raise RegexError("Invalid regular expression")
    while at < len(pattern):
        char = pattern[at]
        if char == "]" and at > first:
            return "".join(parts) + "]", at + 1
        if pattern[at : at + 2] in ("[:", "[=", "[."):
            end = pattern.find(pattern[at + 1] + "]", at + 2)
            if end < 0:
                break
            name = pattern[at + 2 : end]
            if pattern[at + 1] == ":" and name not in _CLASSES:
                raise RegexError("Invalid character class name")
            parts.append(_CLASSES[name] if pattern[at + 1] == ":" else literal(name))
            at = end + 2
        elif pattern[at + 1 : at + 2] == "-" and pattern[at + 2 : at + 3] not in ("", "]"):
            if pattern[at + 2] < char:
                raise RegexError("Invalid range end")
            parts.append(f"{literal(char)}-{literal(pattern[at + 2])}")
            at += 3
        else:
            parts.append(literal(char))
            at += 1
    raise RegexError("Unmatched [, [^, [:, [., or [=")


def _interval(pattern: str, at: int, extended: bool) -> tuple[str, int] | None:
    """The repeat count that follows a brace; None where an extended pattern means the brace."""
    closer = "}" if extended else "\\}"
    end = pattern.find(closer, at, at + 24)
    low, comma, high = pattern[at:end].partition(",")
    if end < 0 or not ((low + high).isascii() and (low + high or (comma and "0")).isdigit()):
        if extended:
            return None
        raise RegexError("Unmatched \\{" if end < 0 else "Invalid content of \\{\\}")
    if high and int(low or 0) > int(high):
        raise RegexError("Invalid content of \\{\\}")
    if max(int(low or 0), int(high or 0)) > _MAX_REPEAT:
        raise RegexError("Regular expression too big")
    return f"{{{int(low or 0)}{comma}{high and int(high)}}}", end + len(closer)


def translate(pattern: str, extended: bool) -> str:
    """A basic or extended POSIX pattern in RE2's syntax."""
    parts: list[str] = []
    groups: list[int] = []
    atom: int | None = None
    repeated = False
    at = 0
    while at < len(pattern):
        char, escaped = pattern[at], pattern[at] == "\\"
        if escaped and at + 1 == len(pattern):
            raise RegexError("Trailing backslash")
        char = pattern[at + escaped]
        at += 1 + escaped
        special = escaped != extended if char in "(){|+?" else not escaped
        repeat = char if special and char in "*+?" else ""
        if special and char == "{" and (interval := _interval(pattern, at, extended)):
            repeat, at = interval
        if repeat and atom is not None:
            if repeated:
                parts[atom] = "(?:" + parts[atom]
                repeat = ")" + repeat
            parts.append(repeat)
            repeated = True
            continue
        if repeat and extended:
            continue
        atom, repeated = len(parts), False
        if special and char == "(":
            groups.append(len(parts))
            text, atom = "(", None
        elif special and char == ")" and (groups or not extended):
            if not groups:
                raise RegexError("Unmatched ) or \\)")
            text, atom = ")", groups.pop()
        elif special and char == "|":
            text, atom = "|", None
        elif special and char == "^" and (extended or not parts or parts[-1] in ("(", "|")):
            text, atom = "^", None
        elif special and char == "$" and (extended or pattern[at : at + 2] in ("", "\\)", "\\|")):
            text = "$"
        elif special and char == "[":
            text, at = _bracket(pattern, at)
        elif special and char == ".":
            text = "."
        elif escaped and char in "123456789":
            if int(char) > parts.count("(") + sum(part.endswith(":(") for part in parts):
                raise RegexError("Invalid back reference")
            raise BackReferenceError("back-references are not supported by the simulator")
        else:
            text = _ESCAPES[char] if escaped and char in _ESCAPES else literal(char)
        parts.append(text)
    if groups:
        raise RegexError("Unmatched ( or \\(")
    return "".join(parts)


@lru_cache(maxsize=64)
def compile_re2(source: str, ignore_case: bool = False) -> Regex:
    """Compile RE2's own syntax, to take the longest of the leftmost matches."""
    options = re2.Options()
    options.longest_match = options.dot_nl = True
    options.log_errors = False
    options.case_sensitive = not ignore_case
    options.max_mem = 2 << 20
    try:
        return re2.compile(encode(source), options)
    except re2.error:
        raise RegexError("Regular expression too big") from None


@lru_cache(maxsize=64)
def fuel_per_kilobyte(source: str) -> int:
    """The worst cost of a search. A big class of letters costs no more than a small one."""
    if not any(char in source for char in "[.*+?") and "}{" not in source:
        return 10
    small = source.replace(r"\pL", "a").replace(r"\p{Lu}", "a").replace(r"\p{Ll}", "a")
    return 6 * int(compile_re2(small).programsize)


def compile_posix(pattern: str, *, extended: bool, ignore_case: bool = False) -> Regex:
    return compile_re2(translate(pattern, extended), ignore_case)
