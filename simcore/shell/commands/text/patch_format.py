"""Reading the differences that diff prints: unified, with context, or plain."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Final

from simcore.shell.command import CommandError

_N: Final = "([0-9]{1,9})"
_UNIFIED: Final = re.compile(rf"@@ -{_N}(?:,{_N})? \+{_N}(?:,{_N})? @@(.*)")
_PLAIN: Final = re.compile(rf"{_N}(?:,{_N})?([acd]){_N}(?:,{_N})?\r?$")
_RANGE: Final = re.compile(rf"(?:\*\*\*|---) {_N}(?:,{_N})? (?:\*\*\*\*|----)")
_STARS: Final = "***************"
_GIT: Final = "diff --git "
_OLD_MODES: Final = "old mode ", "deleted file mode "
_SWAPPED: Final = {"+": "-", "-": "+", " ": " "}


def fatal(problem: str) -> CommandError:
    return CommandError(f"**** {problem}", 2)


@dataclass(frozen=True)
class Hunk:
    old_start: int
    """Counted from 1. With no old lines, it is the line before which the new ones go."""
    new_start: int
    lines: list[tuple[str, str]]
    """Each with its mark: a space, - or +."""
    heading: str = ""

    @property
    def old(self) -> list[str]:
        return [text for mark, text in self.lines if mark != "+"]

    @property
    def new(self) -> list[str]:
        return [text for mark, text in self.lines if mark != "-"]

    @property
    def context(self) -> tuple[int, int]:
        """How many unchanged lines come first, and how many last."""
        marks = "".join(mark for mark, _ in self.lines)
        return len(marks) - len(marks.lstrip()), len(marks) - len(marks.rstrip())

    def reversed(self) -> "Hunk":
        lines, added = list[tuple[str, str]](), list[tuple[str, str]]()
        for mark, text in self.lines:
            if mark == " ":
                lines += added
                added = []
            (added if mark == "-" else lines).append((_SWAPPED[mark], text))
        return Hunk(self.new_start, self.old_start, lines + added, self.heading)

    def unified(self, shift: int) -> str:
        def span(start: int, size: int) -> str:
            return f"{start + shift - (not size)}" + f",{size}" * (size != 1)

        ranges = f"-{span(self.old_start, len(self.old))} +{span(self.new_start, len(self.new))}"
        return f"@@ {ranges} @@{self.heading}\n" + "".join(map("".join, self.lines))


@dataclass
class Difference:
    """Of one file."""

    line: int
    leading: list[str]
    """The text before its first hunk, which names the file."""
    hunks: list[Hunk] = field(default_factory=list)
    is_reversed: bool = False
    kind: str = "unified"

    def _stated(self, start: str) -> str:
        """The rest of the last of git's extra header lines that begins so."""
        lines = (line for line in reversed(self.leading) if line.startswith(start))
        return next(lines, "")[len(start) :].rstrip("\r\n")

    @property
    def is_from_git(self) -> bool:
        return bool(self._stated(_GIT))

    @property
    def is_rename(self) -> bool:
        return self.is_from_git and bool(self._stated("rename from "))

    def mode(self, *, new: bool) -> int:
        """It is 0 unless git has stated it."""
        starts = ("new mode ", "new file mode ") if new != self.is_reversed else _OLD_MODES
        text = self._stated(starts[0]) or self._stated(starts[1])
        return int(text, 8) if self.is_from_git and re.fullmatch("[0-7]{6}", text) else 0

    def header(self, *, new: bool) -> tuple[str, str]:
        """A name, and the tab and time that may follow it."""
        is_context = any(line.startswith("*** ") for line in self.leading[-2:-1])
        marks = ("*** ", "--- ") if is_context else ("--- ", "+++ ")
        found = [line for line in self.leading if line.startswith(marks[new != self.is_reversed])]
        if self.is_from_git and not self.hunks:
            old, _, rest = self._stated(_GIT).partition(" b/")
            return f"b/{rest}" if new != self.is_reversed else old, ""
        text = found[-1][4:].rstrip("\r\n") if found else ""
        if text.startswith('"'):
            name, _, rest = text[1:].partition('"')
            return name, rest
        name = text.partition("\t" if "\t" in text else " ")[0]
        return name, text[len(name) :].rstrip("\t")

    def is_absent(self, *, new: bool) -> bool:
        name, time = self.header(new=new)
        if self._stated("deleted file mode " if new != self.is_reversed else "new file mode "):
            return True
        return name == "/dev/null" or time.lstrip().startswith(("1970-01-01", "1969-12-31"))

    def reversed(self) -> "Difference":
        hunks = [hunk.reversed() for hunk in self.hunks]
        return replace(self, hunks=hunks, is_reversed=not self.is_reversed)


class Parser:
    def __init__(self, text: str) -> None:
        self._lines, self.at = [f"{line}\n" for line in text.removesuffix("\n").split("\n")], 0
        self._start = 0

    @property
    def has_rest(self) -> bool:
        """Whether any text follows the last difference."""
        return self._start < len(self._lines)

    def _peek(self, ahead: int = 0) -> str:
        return self._lines[self.at + ahead] if self.at + ahead < len(self._lines) else ""

    def _take(self, width: int) -> tuple[str, str]:
        """A line's mark and text. Editors strip the mark from an empty line."""
        line, self.at = self._peek(), self.at + 1
        mark, text = (" ", line) if line[0] in "\n\t" else (line[0], line[width:] or "\n")
        if self._peek().startswith("\\"):
            text, self.at = text[:-1], self.at + 1
        return mark, text

    def _malformed(self) -> CommandError:
        if not self._peek():
            return fatal("unexpected end of file in patch")
        return fatal(f"malformed patch at line {self.at + 1}: {self._peek()}")

    def differences(self) -> Iterator[Difference]:
        while line := self._peek():
            if line.startswith(("copy from ", "GIT binary patch")):
                raise CommandError("the simulator cannot apply copies or binary changes", 2)
            if line.startswith(_GIT):
                yield from self._without_hunks()
            kind = {"@": "unified", "*": "new-style context"}.get(line[0], "normal")
            found = Difference(self.at + 1, [], kind=kind)
            while hunk := self._hunk():
                found.hunks.append(hunk)
            if found.hunks:
                found.leading, self._start = self._lines[self._start : found.line - 1], self.at
                yield found
            else:
                self.at += 1
        yield from self._without_hunks()

    def _without_hunks(self) -> Iterator[Difference]:
        """git's header may be all there is, as for a rename or an empty file."""
        found = Difference(self.at + 1, self._lines[self._start : self.at])
        if any(line.startswith("Binary files ") for line in found.leading) and found.is_from_git:
            raise CommandError("the simulator cannot apply copies or binary changes", 2)
        if found.is_from_git:
            self._start = self.at
            yield found

    def _hunk(self) -> Hunk | None:
        if found := _UNIFIED.match(self._peek()):
            return self._unified(found)
        if self._peek().startswith(_STARS) and _RANGE.match(self._peek(1)):
            return self._with_context()
        if (found := _PLAIN.match(self._peek())) and self._peek(1).startswith(("< ", "> ")):
            return self._plain(found)
        return None

    def _unified(self, found: re.Match[str]) -> Hunk:
        old, new, self.at = int(found[2] or 1), int(found[4] or 1), self.at + 1
        hunk = Hunk(int(found[1]) + (not old), int(found[3]) + (not new), [], found[5].rstrip("\r"))
        while old or new:
            mark = self._peek()[:1]
            old, new = old - (mark != "+"), new - (mark != "-")
            if not mark or mark not in " +-\n\t" or old < 0 or new < 0:
                raise self._malformed()
            hunk.lines.append(self._take(1))
        return hunk

    def _plain(self, found: re.Match[str]) -> Hunk:
        action, self.at = found[3], self.at + 1
        hunk = Hunk(int(found[1]) + (action == "a"), int(found[4]) + (action == "d"), [])
        for sign, mark, absent, group in (("<", "-", "a", 1), (">", "+", "d", 4)):
            self.at += action == "c" and sign == ">"
            size = int(found[group + 1] or found[group]) - int(found[group]) + 1
            for _ in range(0 if action == absent else size):
                if not self._peek().startswith(sign):
                    raise self._malformed()
                hunk.lines.append((mark, self._take(2)[1]))
        return hunk

    def _side(self, marks: tuple[str, ...]) -> tuple[int, list[tuple[str, str]]]:
        if not (found := _RANGE.match(self._peek())):
            raise self._malformed()
        self.at, lines = self.at + 1, list[tuple[str, str]]()
        size = int(found[2] or found[1]) - int(found[1]) + 1
        while len(lines) < size and self._peek().startswith(marks):
            lines.append(self._take(2))
        return int(found[1]), lines

    def _with_context(self) -> Hunk:
        self.at += 1
        (old_start, old), (new_start, new) = (
            self._side(("  ", "- ", "! ")),
            self._side(("  ", "+ ", "! ")),
        )
        # A side without changes is left out.
        old = old or [line for line in new if line[0] == " "]
        new = new or [line for line in old if line[0] == " "]
        lines, olds, news = list[tuple[str, str]](), iter(old), iter(new)
        for common in [*(line for line in old if line[0] == " "), None]:
            for mark, side in (("-", olds), ("+", news)):
                lines += [(mark, text) for _, text in takewhile(lambda line: line[0] != " ", side)]
            lines += [common] if common else []
        return Hunk(old_start + (not old), new_start + (not new), lines)
