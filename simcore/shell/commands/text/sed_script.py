"""A look through a sed script before the borrowed sed runs it."""

import re
from dataclasses import dataclass, field

from simcore.shell.regex import BackReferenceError, RegexError, translate

_ADDRESSES = re.compile(r"[\s;{}0-9,$~+!IM]*+")
_TEXT = re.compile(r"(?:[^\\\n]|\\.)*+", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_FLAGS = re.compile(r"[gpiImMe0-9]*+")
_LINE = re.compile(r"[^\n]*+")
_ARGUMENT = re.compile(r"[^;\n]*+")
_TEXT_ESCAPES = {r"\n": "\\\n", r"\t": "\t"}


@dataclass
class Survey:
    script: str = ""
    """With \\n and \\t spelt out in the text of a, i and c, where the borrowed sed drops them."""
    files: list[str] = field(default_factory=list)
    writes: bool = False
    letters: set[str] = field(default_factory=set)
    """The commands used, and "1" if an address is a line number, $ or a range."""
    bad_pattern: str = ""
    """What GNU says of the first pattern that is wrong."""


def _skip(pattern: re.Pattern[str], script: str, at: int) -> int:
    found = pattern.match(script, at)
    return found.end() if found else at


def _delimited(script: str, at: int, delimiter: str) -> int:
    """Where the part that starts at `at` has ended."""
    while at < len(script) and script[at] != delimiter:
        at += 2 if script[at] == "\\" else 1
    return at + 1


def _check(found: Survey, pattern: str, extended: bool) -> None:
    try:
        translate(pattern, extended)
    except BackReferenceError:
        return
    except RegexError as error:
        found.bad_pattern = found.bad_pattern or str(error)


def survey(script: str, extended: bool) -> Survey:
    found, at, copied = Survey(), 0, 0
    while (end := _skip(_ADDRESSES, script, at)) < len(script):
        letter = script[end]
        found.letters.add(letter)
        if script[at:end].strip(" \t\n;{}!IM"):
            found.letters.add("1")
        at = end + 1
        if letter in "/\\sy":
            start = at + (letter != "/")
            delimiter = script[start - 1 : start]
            at = _delimited(script, start, delimiter)
            if letter != "y":
                _check(found, script[start : at - 1], extended)
            if letter in "sy":
                at = _skip(_FLAGS, script, _delimited(script, at, delimiter))
        elif letter in "aic":
            start = at + script.startswith("\\", at) * (not script.startswith("\\\n", at))
            at = _skip(_TEXT, script, start)
            text = _ESCAPE.sub(lambda m: _TEXT_ESCAPES.get(m[0], m[0]), script[start:at])
            found.script, copied = found.script + script[copied:start] + text, at
        elif letter in "rRwW#":
            start, at = at, _skip(_LINE, script, at)
            found.files += [script[start:at].strip()] * (letter != "#")
            found.writes |= letter in "wW"
        elif letter in ":btT":
            at = _skip(_ARGUMENT, script, at)
    found.script += script[copied:]
    return found
