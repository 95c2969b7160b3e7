"""Finding a pattern in a buffer, a line at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from simcore.shell.commands.editors.buffer import Buffer
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.kernel.process import OverLimit
from simcore.shell.regex import RegexError, compile_translated, group, literal, translate
from simcore.shell.text import decode, encode

_PAIRS = "()[]{}"


class Found(NamedTuple):
    """`groups` starts with the whole match."""

    start: int
    end: int
    groups: list[str]


class Pattern:
    """`syntax` is "literal", or POSIX's "basic" or "extended"."""

    def __init__(self, desk: Desk, text: str, syntax: str, ignore_case: bool) -> None:
        self._desk = desk
        desk.charge(20 + 8 * len(text))
        try:
            source = literal(text) if syntax == "literal" else translate(text, syntax == "extended")
            self._regex = compile_translated(source, ignore_case)
        except RegexError as error:
            raise EditError(f'Bad regex "{text}": {error}') from None

    def in_line(self, line: str, offset: int = 0) -> Iterator[Found]:
        data, done = encode(line), 0
        self._desk.charge(2 + len(data) // 200)
        try:
            for match in self._regex.find_all(data, self._desk.charge):
                self._desk.charge(5)
                offset += len(decode(data[done : (done := match.span()[0])]))
                groups = [decode(group(data, match, n)) for n in range(self._regex.groups + 1)]
                yield Found(offset, offset + len(groups[0]), groups)
        except OverLimit as excess:
            raise EditError(f"The simulator cannot search for that: {excess}") from None

    def after(self, buffer: Buffer, at: int) -> Iterator[Found]:
        """The matches that start at `at` or later."""
        start = buffer.start(min(at, len(buffer.text)))
        while start <= len(buffer.text):
            end = buffer.end(start)
            yield from (f for f in self.in_line(buffer.text[start:end], start) if f.start >= at)
            start = end + 1

    def before(self, buffer: Buffer, at: int) -> Iterator[Found]:
        """The matches that start before `at`, nearest first."""
        end = buffer.end(min(at, len(buffer.text)))
        while end >= 0:
            start = buffer.start(end)
            found = list(self.in_line(buffer.text[start:end], start))
            yield from (each for each in reversed(found) if each.start < at)
            end = start - 1

    def next(self, buffer: Buffer, at: int, backwards: bool) -> tuple[Found | None, bool]:
        """The nearest match other than at `at`, and whether the search went round the end."""
        search = self.before if backwards else self.after
        if found := next(search(buffer, at + (not backwards)), None):
            return found, False
        return next(search(buffer, len(buffer.text) + 1 if backwards else 0), None), True


def partner(desk: Desk, text: str, at: int, bracket: str = "") -> int | None:
    """Where the bracket at `at` is closed or opened. With `bracket`, as if that one stood there."""
    bracket = bracket or text[at : at + 1]
    if not bracket or bracket not in _PAIRS:
        return None
    number = _PAIRS.index(bracket)
    other, depth = _PAIRS[number ^ 1], 1
    for place in range(at - 1, -1, -1) if number % 2 else range(at + 1, len(text)):
        if not place % 1000:
            desk.charge(100)
        depth += (text[place] == bracket) - (text[place] == other)
        if not depth:
            return place
    return None
