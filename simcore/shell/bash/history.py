"""History expansion: `!!`, `!n`, `!prefix`, `!$` and `^old^new`."""

import re
from typing import Final

from simcore.shell.kernel.terminal import History

_REFERENCE: Final = re.compile(
    r"!(?:(?P<event>!|-?[0-9]{1,9}|\?[^?\n]+\??|[^\s=(\"':;&|<>)`^$*]+)|(?=[$^*:]))"
    r"(?::?(?P<mark>[$^*])|:(?P<first>[0-9]{1,4})(?P<range>-[0-9]{1,4}|-\$|\*)?)?"
    r"(?P<modifiers>(?::(?:[htrep]|g?s/[^/\n]+/[^/\n]*/?))*)"
)
_WORD: Final = re.compile(r"""(?:[^\s'";&|<>]|'[^']*'|"[^"]*")+|[;&|<>]+""")
_QUICK: Final = re.compile(r"\^([^^\n]+)\^([^^\n]*)\^?")
_MAX_LENGTH: Final = 100_000


class HistoryError(Exception):
    pass


def _event(history: History, event: str) -> str:
    lines = history.lines()
    if event == "!" or re.fullmatch("-?[0-9]+", event):
        number = -1 if event == "!" else int(event)
        index = len(lines) + number if number < 0 else number - history.first_number
        found = lines[index : index + 1] if index >= 0 else []
    elif event[0] == "?":
        found = [line for line in lines if event.strip("?") in line]
    else:
        found = [line for line in lines if line.startswith(event)]
    if not found:
        raise HistoryError(f"!{event}: event not found")
    return found[-1]


def _select(line: str, reference: re.Match[str]) -> str:
    mark, first, span = reference["mark"], reference["first"], reference["range"]
    if not mark and not first:
        return line
    words = _WORD.findall(line)
    if mark == "*":
        return " ".join(words[1:])
    start = len(words) - 1 if mark == "$" else 1 if mark else int(first)
    stop = start if not span else len(words) - 1 if span in ("*", "-$") else int(span[1:])
    if not 0 <= start <= stop < len(words):
        raise HistoryError(f":{mark or first}{span or ''}: bad word specifier")
    return " ".join(words[start : stop + 1])


def _substitute(text: str, old: str, new: str, everywhere: bool, shown: str) -> str:
    if old not in text or text.count(old) * len(new) > _MAX_LENGTH:
        raise HistoryError(f"{shown}: substitution failed")
    return text.replace(old, new, -1 if everywhere else 1)


def _modify(text: str, modifiers: str) -> str:
    for found in re.finditer(r":(?:([htrep])|(g?)s/([^/]+)/([^/]*)/?)", modifiers):
        if not found[1]:
            text = _substitute(text, found[3], found[4], bool(found[2]), found[0])
        elif found[1] != "p":
            head, divider, tail = text.rpartition("/" if found[1] in "ht" else ".")
            text = {"h": head, "t": tail, "r": head, "e": "." + tail}[found[1]] if divider else text
    return text


def expand_history(history: History, line: str, quote: str = "") -> tuple[str, bool]:
    """The expanded line, and whether `:p` asked only to show it. `quote` is still open."""
    if quick := _QUICK.match(line):
        shown = f":s{quick[0]}"
        return _substitute(_event(history, "!"), quick[1], quick[2], False, shown) + line[
            quick.end() :
        ], False
    output, at, show_only = "", 0, False
    while at < len(line) and "!" in line:
        char, before = line[at], line[max(at - 2, 0) : at]
        size = 2 if char == "\\" and quote != "'" else 1
        if char == "#" and not quote and before[-1:] in " \t":
            break
        if char in "'\"" and quote in ("", char):
            quote = "" if quote else char
        literal = quote == "'" or before[-1:] in ("$", "[") or before == "${"
        if char == "!" and not literal and (reference := _REFERENCE.match(line, at)):
            text = _select(_event(history, reference["event"] or "!"), reference)
            output += _modify(text, reference["modifiers"])
            show_only |= ":p" in reference["modifiers"]
            at = reference.end()
            if len(output) > _MAX_LENGTH:
                raise HistoryError("the expanded line is too long")
        else:
            output += line[at : at + size]
            at += size
    return output + line[at:], show_only
