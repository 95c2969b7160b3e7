"""Shell patterns (`*`, `?`, `[...]` and the extended `@(a|b)` forms). A backslash quotes.

A plain pattern is cut at its stars into pieces of fixed width, so `re` never backtracks far.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final, TypeAlias

from simcore.shell.kernel.process import OverLimit

_CLASSES: Final = {
    "alpha": r"[^\W\d_]", "alnum": r"[^\W_]", "digit": "[0-9]", "word": r"\w",
    "space": r"[ \t-\r]",
    "blank": r"[ \t]", "punct": r"[!-/:-@\[-`{-~]", "print": r"[^\0-\x1f\x7f]",
    "graph": r"[^\0- \x7f]", "cntrl": r"[\0-\x1f\x7f]", "xdigit": "[0-9A-Fa-f]",
    "ascii": r"[\0-\x7f]",
}  # fmt: skip
_BRACKET_ITEM: Final = re.compile(r"\[:(\w+):\]|\\?(.)(?:-(?!\])\\?(.))?", re.DOTALL)
_SPECIAL: Final = re.compile(r"[][\\*?()|!@+^-]")
_MAGIC: Final = re.compile(r"[*?]|\[[^[]*\]|[+@!]\(")
_MAX_LENGTH: Final = 20_000
_MAX_BRACKET: Final = 128
_MAX_COMPARISONS: Final = 500_000_000
_MAX_NESTING: Final = 12
_MAX_WORK: Final = 500_000
_STAR: Final = "*"

# A regular expression for one character, a star, or an operator with its alternatives.
_Node: TypeAlias = "str | tuple[str, list[list[_Node]]]"


def escape(text: str) -> str:
    """A pattern that matches only `text`."""
    return text if text.isalnum() else _SPECIAL.sub(r"\\\g<0>", text)


def unescape(pattern: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if "\\" in pattern else pattern


def has_magic(pattern: str) -> bool:
    return bool(_MAGIC.search(re.sub(r"(?s)\\.", "_", pattern) if "\\" in pattern else pattern))


@lru_cache(maxsize=4)
def _letters(name: str) -> str:
    if name not in ("upper", "lower"):
        return "(?!)"
    has_case = str.isupper if name == "upper" else str.islower
    return f"[{''.join(filter(has_case, map(chr, range(0x2000))))}]"


def _bracket(pattern: str, at: int) -> tuple[str, int] | None:
    negated = pattern[at : at + 1] in ("!", "^")
    first = at = at + negated
    choices: list[str] = []
    if pattern.find("]", at, at + _MAX_BRACKET) < 0:
        return None
    while item := _BRACKET_ITEM.match(pattern, at, first + _MAX_BRACKET):
        if pattern[at] == "]" and at > first:
            return f"(?{'!' if negated else '='}{'|'.join(choices) or '(?!)'}).", at + 1
        named, low, high = item.groups()
        if named:
            choices.append(_CLASSES.get(named) or _letters(named))
        elif low <= (high or low):
            choices.append(f"[{re.escape(low)}-{re.escape(high or low)}]")
        at = item.end()
    return None


def _parse(pattern: str, at: int, extended: bool, depth: int) -> tuple[list[list[_Node]], int]:
    choices: list[list[_Node]] = [[]]
    while at < len(pattern):
        char = pattern[at]
        at += 1
        opens = extended and char in "?*+@!" and pattern.startswith("(", at)
        if opens and depth < _MAX_NESTING and ")" in pattern[at:]:
            inner, at = _parse(pattern, at + 1, True, depth + 1)
            choices[-1].append((char, inner))
        elif depth and char == ")":
            break
        elif depth and char == "|":
            choices.append([])
        elif char in "*?":
            choices[-1].append(_STAR if char == "*" else ".")
        elif char == "[" and (bracket := _bracket(pattern, at)):
            choices[-1].append(bracket[0])
            at = bracket[1]
        else:
            if char == "\\" and at < len(pattern):
                char, at = pattern[at], at + 1
            choices[-1].append(re.escape(char))
    return choices, at


def _reversed(nodes: list[_Node]) -> list[_Node]:
    return [n if isinstance(n, str) else (n[0], [*map(_reversed, n[1])]) for n in nodes[::-1]]


class Pattern:
    """`pay` is told of work beyond a few passes over the text."""

    def __init__(self, nodes: list[_Node], flags: int) -> None:
        self._nodes = nodes
        self._flags = flags
        self._backwards: Pattern | None = None
        self._pieces: list[re.Pattern[str]] = []
        if all(isinstance(node, str) for node in nodes):
            pieces = [""]
            for node in nodes:
                if node is _STAR:
                    pieces.append("")
                else:
                    pieces[-1] += str(node)
            self._pieces = [re.compile(piece, flags) for piece in pieces]
            self._last_place = re.compile(".*" + pieces[-1], flags)

    def matches(self, text: str, pay: Callable[[int], None] | None = None) -> bool:
        return self.prefix(text, 0, True, pay) == len(text)

    def prefix(
        self, text: str, start: int, longest: bool, pay: Callable[[int], None] | None = None
    ) -> int | None:
        """Where the longest or shortest match that begins at `start` ends."""
        if not self._pieces:
            search = _Search(text, self._flags)
            ends = search.ends(self._nodes, {start})
            if pay:
                pay(search.work)
            return (max if longest else min)(ends, default=None)
        found = self._pieces[0].match(text, start)
        if found and len(self._pieces) > 1:
            if pay:
                pay((len(text) - start) * len(self._nodes) // 256)
            for piece in self._pieces[1:-1]:
                found = piece.search(text, found.end())
                if not found:
                    return None
            last = self._last_place.match if longest else self._pieces[-1].search
            found = last(text, found.end())
        return found.end() if found else None

    def suffix(self, text: str, longest: bool, pay: Callable[[int], None]) -> int | None:
        """Where the longest or shortest match that ends the text begins."""
        if self._backwards is None:
            self._backwards = Pattern(_reversed(self._nodes), self._flags)
        length = self._backwards.prefix(text[::-1], 0, longest, pay)
        return None if length is None else len(text) - length

    def find(self, text: str, start: int, pay: Callable[[int], None]) -> tuple[int, int] | None:
        """The leftmost and then longest match."""
        if len(text) * len(self._nodes) > _MAX_COMPARISONS:
            raise OverLimit("a pattern that is too costly to match")
        if self._pieces:
            head = self._pieces[0].search(text, start)
            starts = range(head.start(), head.start() + 1) if head else range(0)
            pay(((head.end() if head else len(text)) - start) * len(self._nodes) // 256)
        else:
            starts = range(start, len(text) + 1)
        for first in starts:
            if (end := self.prefix(text, first, True, pay)) is not None:
                return first, end
        return None


class _Search:
    """Extended patterns: follow every position that the text can have reached."""

    def __init__(self, text: str, flags: int) -> None:
        self.text = text
        self.flags = flags
        self.work = 0

    def ends(self, nodes: list[_Node], places: set[int]) -> set[int]:
        for node in nodes:
            self.work += 2 + len(places)
            if self.work > _MAX_WORK:
                raise OverLimit("a pattern that is too costly to match")
            if not places:
                break
            if node is _STAR:
                places = set(range(min(places), len(self.text) + 1))
                self.work += len(places) // 8
            elif isinstance(node, str):
                match = re.compile(node, self.flags).match
                places = {place + 1 for place in places if match(self.text, place)}
            else:
                places = self._group(*node, places)
        return places

    def _group(self, operator: str, choices: list[list[_Node]], places: set[int]) -> set[int]:
        def once(starts: set[int]) -> set[int]:
            self.work += len(choices)
            return {end for choice in choices for end in self.ends(choice, starts)}

        if operator == "!":
            unmatched = (self.ends([_STAR], {place}) - once({place}) for place in sorted(places))
            return {end for ends in unmatched for end in ends}
        reached = once(places)
        fresh = set(reached)
        while operator in "*+" and fresh:
            fresh = once(fresh) - reached
            reached |= fresh
        return reached | places if operator in "*?" else reached


@lru_cache(maxsize=512)
def compile_pattern(pattern: str, ignore_case: bool = False, extended: bool = False) -> Pattern:
    if len(pattern) > _MAX_LENGTH:
        raise OverLimit(f"a pattern of more than {_MAX_LENGTH} characters")
    nodes = _parse(pattern, 0, extended, 0)[0][0]
    return Pattern(nodes, re.DOTALL | (re.IGNORECASE if ignore_case else 0))


def matches(pattern: str, text: str, ignore_case: bool = False) -> bool:
    """As fnmatch(3) with no flags: a star also matches slashes and leading dots."""
    return compile_pattern(pattern, ignore_case).matches(text)
