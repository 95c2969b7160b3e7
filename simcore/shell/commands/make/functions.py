"""Patterns with %, and the functions that only turn text into text."""

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import Final

from simcore.shell.commands.make.database import MakeError
from simcore.shell.commands.make.syntax import BLANKS, WORD, words
from simcore.shell.text import encode

_PERCENT: Final = re.compile(r"(?<!\\)%")


def _halves(pattern: str) -> list[str]:
    if "\\" not in pattern:
        return pattern.split("%", 1)
    before, *after = _PERCENT.split(pattern, 1)
    return [before.replace("\\%", "%"), *after]


def is_pattern(text: str) -> bool:
    return len(_halves(text)) == 2


def stem_of(pattern: str, word: str) -> str | None:
    """What the % stands for, or None if the word does not match."""
    before, *after = _halves(pattern)
    if not after:
        return "" if word == before else None
    end = len(word) - len(after[0])
    fits = end >= len(before) and word.startswith(before) and word.endswith(after[0])
    return word[len(before) : end] if fits else None


def with_stem(pattern: str, stem: str) -> str:
    return stem.join(_halves(pattern))


def patsubst(pattern: str, replacement: str, text: str) -> str:
    def replaced(word: str) -> str:
        if (stem := stem_of(pattern, word)) is None:
            return word
        return with_stem(replacement, stem) if is_pattern(pattern) else replacement

    return " ".join(filter(None, map(replaced, words(text))))


def _filter(patterns: str, text: str, keeps: bool) -> str:
    exact = set(words(patterns))
    general = [pattern for pattern in exact if "%" in pattern]

    def matches(word: str) -> bool:
        return word in exact or any(stem_of(pattern, word) is not None for pattern in general)

    return " ".join(word for word in words(text) if matches(word) == keeps)


def _number(text: str, which: str, function: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", text.strip(BLANKS)):
        raise MakeError(f"non-numeric {which} argument to '{function}' function: '{text}'")
    return int(text)


def _word(position: str, text: str) -> str:
    if not (number := _number(position, "first", "word")):
        raise MakeError("first argument to 'word' function must be greater than 0")
    return "".join(words(text)[number - 1 : number])


def _wordlist(first: str, last: str, text: str) -> str:
    start, end = _number(first, "first", "wordlist"), _number(last, "second", "wordlist")
    if not start:
        raise MakeError("invalid first argument to 'wordlist' function: '0'")
    chosen = list(WORD.finditer(text))[start - 1 : end]
    return text[chosen[0].start() : chosen[-1].end()] if chosen else ""


def _suffix(name: str) -> str:
    _, dot, suffix = name.rpartition("/")[2].rpartition(".")
    return dot and dot + suffix


def folder_of(name: str) -> str:
    """With its slash; empty if the name has none."""
    return name[: name.rfind("/") + 1]


def _each(change: Callable[[str], str], text: str) -> str:
    return " ".join(map(change, words(text)))


def _join(left: str, right: str) -> str:
    return " ".join(map("".join, zip_longest(words(left), words(right), fillvalue="")))


# Each with the number of its arguments.
TEXT_FUNCTIONS: Final[dict[str, tuple[int, Callable[..., str]]]] = {
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text + new),
    "patsubst": (3, patsubst),
    "strip": (1, lambda text: " ".join(words(text))),
    "findstring": (2, lambda part, text: part if part in text else ""),
    "filter": (2, lambda patterns, text: _filter(patterns, text, True)),
    "filter-out": (2, lambda patterns, text: _filter(patterns, text, False)),
    "sort": (1, lambda text: " ".join(sorted(set(words(text)), key=encode))),
    "word": (2, _word),
    "wordlist": (3, _wordlist),
    "words": (1, lambda text: str(len(words(text)))),
    "firstword": (1, lambda text: "".join(words(text)[:1])),
    "lastword": (1, lambda text: "".join(words(text)[-1:])),
    "dir": (1, lambda text: _each(lambda name: folder_of(name) or "./", text)),
    "notdir": (1, lambda text: _each(lambda name: name.rpartition("/")[2], text)),
    "suffix": (1, lambda text: " ".join(filter(None, map(_suffix, words(text))))),
    "basename": (1, lambda text: _each(lambda name: name.removesuffix(_suffix(name)), text)),
    "addsuffix": (2, lambda suffix, text: _each(lambda name: name + suffix, text)),
    "addprefix": (2, lambda prefix, text: _each(lambda name: prefix + name, text)),
    "join": (2, _join),
}


def cost(function: str, arguments: list[str]) -> int:
    """At least the fuel that a call takes, counting the size of its result."""
    *given, text = arguments
    count = len(words(text))
    match function:
        case "subst":
            return len(text) // 16 + text.count(given[0] or "\0") * len(given[1]) // 32
        case "filter" | "filter-out":
            return len(given[0]) // 8 + count * (2 + given[0].count("%"))
        case "patsubst" | "addsuffix" | "addprefix":
            return count * (3 + sum(map(len, given)) // 32)
    return count + sum(map(len, arguments)) // 16
