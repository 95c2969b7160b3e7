"""Words written so that the shell reads them back unchanged, in each of bash's styles."""

import re
from typing import Final

from simcore.shell.text import encode

_NEEDS_QUOTES: Final = re.compile(r"[] \t\n'\"\\|&;()<>!{}*[?^$`]|^[~#]|(?<=[=:])~")
_NAMED: Final = dict(zip("\\\a\b\x1b\f\n\r\t\v'", "\\abEfnrtv'", strict=True))


def single_quote(text: str) -> str:
    return "\\'" if text == "'" else "'" + text.replace("'", "'\\''") + "'"


def _spelled(found: re.Match[str]) -> str:
    char = found[0]
    return char if char.isprintable() else "".join(f"\\{byte:03o}" for byte in encode(char))


def _ansi_quote(text: str) -> str:
    for char, name in _NAMED.items():
        text = text.replace(char, "\\" + name)
    return "$'" + (text if text.isprintable() else re.sub("[^ -~]", _spelled, text)) + "'"


def quote(text: str) -> str:
    """Quoted only if it has to be, as in a trace."""
    if not text or _NEEDS_QUOTES.search(text):
        return single_quote(text)
    return text if text.isprintable() else _ansi_quote(text)


def printable(text: str) -> str:
    """A name in a message, where a stray carriage return should be seen."""
    return text if text.isprintable() else _ansi_quote(text)


def always_quote(text: str) -> str:
    """As `${name@Q}`."""
    return single_quote(text) if text.isprintable() else _ansi_quote(text)


def double_quote(text: str) -> str:
    """As `declare -p`."""
    if not text.isprintable():
        return _ansi_quote(text)
    return '"' + re.sub(r'["\\$`]', r"\\\g<0>", text) + '"'


def backslash_quote(text: str) -> str:
    """As `printf %q`."""
    if not text.isprintable():
        return _ansi_quote(text)
    return _NEEDS_QUOTES.sub(r"\\\g<0>", text).replace(",", "\\,") or "''"
