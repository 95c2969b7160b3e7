"""Backslash escapes, in the dialects of `echo -e`, `printf` and `$'...'`."""

import re
from typing import Final, Literal

from simcore.shell.text import decode, encode

Dialect = Literal["echo", "argument", "format", "ansi"]

_COMMON = rb"\\(?:x(?P<hex>[0-9A-Fa-f]{1,2})|(?P<code>u[0-9A-Fa-f]{1,4}|U[0-9A-Fa-f]{1,8})|"
_DIALECTS: Final[dict[Dialect, re.Pattern[bytes]]] = {
    "echo": re.compile(_COMMON + rb"(?P<octal>0[0-7]{0,3})|[abeEfnrtv\\]|(?P<stop>c.*))", re.S),
    "argument": re.compile(
        _COMMON + rb"(?P<octal>0?[0-7]{1,3})|[abeEfnrtv\\]|(?P<stop>c.*))", re.S
    ),
    "format": re.compile(_COMMON + rb"(?P<octal>[0-7]{1,3})|[abeEfnrtv\\'\"?])"),
    "ansi": re.compile(_COMMON + rb"(?P<octal>[0-7]{1,3})|[abeEfnrtv\\'\"?]|c(?P<control>.))"),
}
_LETTERS: Final = dict(zip(b"abeEfnrtv", b"\a\b\x1b\x1b\f\n\r\t\v", strict=True))


def expand_escapes(text: str, dialect: Dialect = "format") -> tuple[str, bool]:
    """The text with its escapes replaced, and whether a `\\c` cut it short."""
    if "\\" not in text:
        return text, False
    stopped = False

    def replace(escape: re.Match[bytes]) -> bytes:
        nonlocal stopped
        match escape.lastgroup:
            case "hex":
                return bytes([int(escape["hex"], 16)])
            case "octal":
                return bytes([int(escape["octal"], 8) & 255])
            case "code":
                return encode(chr(min(int(escape["code"][1:], 16), 0x10FFFF)))
            case "control":
                return b"\x7f" if escape["control"] == b"?" else bytes([escape["control"][0] & 31])
            case "stop":
                stopped = True
                return b""
        return bytes([_LETTERS.get(escape[0][1], escape[0][1])])

    return decode(_DIALECTS[dialect].sub(replace, encode(text))), stopped
