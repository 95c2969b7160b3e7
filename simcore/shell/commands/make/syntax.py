"""Taking a makefile's lines apart. Nothing here expands anything."""

import re
import shlex
from collections.abc import Iterator
from typing import Final, NamedTuple

BLANKS: Final = " \t\n\r\f\v"
_CLOSERS: Final = {"(": ")", "{": "}"}
_BRACKETS: Final = {"(": re.compile(r"[()]"), "{": re.compile(r"[{}]")}
WORD: Final = re.compile(r"[^ \t\n\r\f\v]+")
_NAME: Final = re.compile(r"(?:\\ |[^ \t\n\r\f\v])+")
_OPERATOR: Final = re.compile(r"[ \t]*+(::=|[:+?!]?=)[ \t]*")
_MODIFIERS: Final = ("export", "override", "private")
_SHELL_SYNTAX: Final = re.compile(r"""[#;"*?\[\]&|<>(){}$`^~!\n]|^\s*+[^\s=]*+=""")
_SHELL_WORDS: Final = frozenset(
    """. : alias bg break case cd command continue eval exec exit export fc fg for getopts hash if
    jobs login logout read readonly return set shift test times trap type ulimit umask unalias unset
    wait while""".split()  # noqa: SIM905
)


class Assignment(NamedTuple):
    name: str
    operator: str
    value: str
    modifiers: tuple[str, ...] = ()
    """Also "define" or "undefine"."""


def words(text: str) -> list[str]:
    return WORD.findall(text)


def names(text: str) -> list[str]:
    """Words, in which a backslash protects a space or a colon."""
    return [re.sub(r"\\([ :])", r"\1", name) for name in _NAME.findall(text)]


def first_word(text: str) -> tuple[str, str]:
    found = WORD.search(text)
    return (found[0], text[found.end() :].lstrip(BLANKS)) if found else ("", "")


def closing(text: str, opening: int) -> int:
    """Where the bracket at `opening` is closed, or -1."""
    depth = 0
    for bracket in _BRACKETS[text[opening]].finditer(text, opening):
        depth += 1 if bracket[0] in _CLOSERS else -1
        if not depth:
            return bracket.start()
    return -1


def outside_references(text: str, wanted: str) -> Iterator[int]:
    """The position of each of the `wanted` characters that is not inside $(...)."""
    pattern, at = re.compile(f"[${re.escape(wanted)}]"), 0
    while found := pattern.search(text, at):
        at = found.end()
        if found[0] != "$":
            yield found.start()
        elif text[at : at + 1] in _CLOSERS:
            at = closing(text, at) + 1 or len(text)
        else:
            at += 1


def is_escaped(text: str, at: int) -> bool:
    start = at
    while start and text[start - 1] == "\\":
        start -= 1
    return (at - start) % 2 == 1


def find(text: str, wanted: str) -> int:
    """The first of the `wanted` characters that is neither escaped nor in a reference, or -1."""
    return next((at for at in outside_references(text, wanted) if not is_escaped(text, at)), -1)


def line_end(text: str, start: int) -> int:
    """The end of the line at `start`, with the lines that continue it."""
    end = text.find("\n", start)
    while end >= 0 and is_escaped(text, end):
        end = text.find("\n", end + 1)
    return len(text) if end < 0 else end


def joined(line: str) -> str:
    """Put one space in place of each backslash and newline, and the blanks around them."""
    first, *rest = line.split("\\\n")
    if not rest:
        return line
    middle = [part.strip(" \t") for part in rest[:-1]]
    return " ".join([first.rstrip(" \t"), *filter(None, middle), rest[-1].lstrip(" \t")])


def without_comment(line: str) -> str:
    kept, start = list[str](), 0
    for at in outside_references(line, "#"):
        if not is_escaped(line, at):
            return "".join(kept) + line[start:at]
        kept.append(line[start : at - 1])
        start = at
    return "".join(kept) + line[start:]


def split_arguments(text: str, opener: str, most: int) -> list[str]:
    """Split at the commas outside brackets of the kind that the call itself uses."""
    parts, start, depth = list[str](), 0, 0
    for mark in re.finditer(f"[,{opener}{_CLOSERS[opener]}]", text):
        if mark[0] != ",":
            depth += 1 if mark[0] == opener else -1
        elif not depth and len(parts) + 1 != most:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]]


def parse_assignment(line: str) -> Assignment | None:
    modifiers: tuple[str, ...] = ()
    line = line.lstrip(BLANKS)
    while len(modifiers) <= len(_MODIFIERS):
        for at in outside_references(line, " \t:+?!="):
            if operator := _OPERATOR.match(line, at):
                return Assignment(line[:at], operator[1], line[operator.end() :], modifiers)
            if line[at] in " \t:":
                break
        word, line = first_word(line)
        modifiers += (word,)
        if word in ("define", "undefine"):
            ending = re.search(r"(::=|[:+?!]?=)$", line := line.rstrip(BLANKS))
            name = line[: ending.start()] if ending else line
            return Assignment(name, ending[0] if ending else "=", "", modifiers)
        if word not in _MODIFIERS:
            break
    return None


def parse_comparison(text: str) -> tuple[str, str, str] | None:
    """The two sides of an `ifeq`, and whatever follows them."""
    if quoted := re.fullmatch(r"""("[^"]*"|'[^']*')\s*("[^"]*"|'[^']*')(.*)""", text):
        return quoted[1][1:-1], quoted[2][1:-1], quoted[3]
    end = closing(text, 0) if text.startswith("(") else -1
    sides = split_arguments(text[1:end], "(", 2) if end > 0 else []
    if len(sides) < 2:
        return None
    return sides[0].rstrip(" \t"), sides[1].lstrip(" \t"), text[end + 1 :]


def command_words(line: str, shell: list[str]) -> list[str]:
    """Make starts a simple command itself, which shows in the message if it is not found."""
    if shell in (["/bin/sh", "-c"], ["/bin/sh", "-ec"]) and not _SHELL_SYNTAX.search(line):
        try:
            argv = shlex.split(line)
        except ValueError:
            argv = []
        if argv and argv[0] not in _SHELL_WORDS:
            return argv
    return [*shell, line]
