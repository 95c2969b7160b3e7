"""Where vi's motions lead, and what its text objects cover."""

import re
from typing import Final, Literal, NamedTuple

from simcore.shell.commands.editors.cells import FAR, column, index_at
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.searching import Pattern, partner
from simcore.shell.commands.editors.vi.state import END_OF_LINE, Vi

MOTION: Final = r"[hjklwWbBeE0^$G;,%{}HMLnN*#+\-_| ]|g[ge_]|[fFtT'`]."
_WORD: Final = {False: r"\w+|[^\w\s]+", True: r"\S+"}
_STARTS: Final = {big: re.compile(rf"{word}|(?<=\n)(?=\n)") for big, word in _WORD.items()}
_WORDS: Final = {big: re.compile(word) for big, word in _WORD.items()}
_RUNS: Final = {big: re.compile(rf"{word}|\s+") for big, word in _WORD.items()}
_BRACKETS: Final = {key: keys[:2] for keys in ("()b", "[]", "{}B") for key in keys}
_VI_CLASSES: Final = {r"\d": "[0-9]", r"\D": "[^0-9]", r"\t": "\t", r"\r": "\r", r"\=": r"\?"}


class Target(NamedTuple):
    """An operator takes the text up to `at`, or with that character, or whole lines."""

    at: int
    kind: Literal["before", "through", "lines"] = "before"


def failed() -> EditError:
    """Vim only beeps."""
    return EditError()


def target(vi: Vi, desk: Desk, motion: str, given: int | None) -> Target:
    buffer, count = vi.buffer, given or 1
    start, end, at = buffer.start(), buffer.end(), buffer.at
    if motion in ("j", "k"):
        return _vertical(vi, count if motion == "j" else -count)
    vi.column = END_OF_LINE if motion == "$" else None
    match motion[0]:
        case "h":
            return Target(max(at - count, start))
        case "l":
            return Target(min(at + count, end))
        case " ":
            return Target(
                min(at + count + (at + count == end and not vi.pending), len(buffer.text))
            )
        case "0" | "^" | "|":
            across = index_at(buffer.line(), count - 1, vi.tab) if motion == "|" else 0
            return Target(start + (len(buffer.indent()) if motion == "^" else across))
        case "$":
            return Target(buffer.end(buffer.below(count - 1)))
        case "+" | "-" | "_":
            lines = {"+": count, "-": -count, "_": count - 1}[motion]
            if lines and buffer.below(lines) == start:
                raise failed()
            return _line(vi, buffer.below(lines))
        case "w" | "W" | "b" | "B" | "e" | "E":
            for _ in range(count):
                desk.charge(20)
                at = _word(buffer.text, at, motion)
            return Target(at, "through" if motion in "eE" else "before")
        case "f" | "F" | "t" | "T" | ";" | ",":
            return _find(vi, motion, count)
    found = _jump(vi, desk, motion, given)
    vi.marks["'"] = buffer.row()
    return found


def _jump(vi: Vi, desk: Desk, motion: str, given: int | None) -> Target:
    buffer, count, at = vi.buffer, given or 1, vi.buffer.at
    match motion:
        case "G" | "gg":
            last = buffer.last_row if motion == "G" else 0
            return _line(vi, buffer.below(given - 1 if given else last, 0))
        case "H" | "M" | "L":
            lines = min(desk.rows - 2, buffer.last_row - vi.top)
            return _line(vi, buffer.below(vi.top + lines * "HML".index(motion) // 2, 0))
        case "%" if given:
            return _line(vi, buffer.below(((buffer.last_row + 1) * given - 1) // 100, 0))
        case "%":
            bracket = re.compile(r"[][(){}]").search(buffer.text, at, buffer.end())
            if not bracket or (other := partner(desk, buffer.text, bracket.start())) is None:
                raise failed()
            return Target(other, "through")
        case "{" | "}":
            for _ in range(count):
                desk.charge(5 + len(buffer.text) // 1000)
                at = _paragraph(buffer.text, at, motion)
            return Target(at)
        case "*" | "#" | "n" | "N":
            return _match(vi, desk, motion, count)
        case "ge" | "g_":
            raise EditError(f"The simulator's vi does not have {motion}")
    if (row := vi.marks.get(motion[1].replace("`", "'"))) is None:
        raise EditError("E20: Mark not set")
    return _line(vi, buffer.below(row, 0))


def _line(vi: Vi, start: int) -> Target:
    return Target(start + len(vi.buffer.indent(start)), "lines")


def _vertical(vi: Vi, lines: int) -> Target:
    buffer = vi.buffer
    if vi.column is None:
        vi.column = column(buffer.line(), buffer.at - buffer.start(), vi.tab)
    if (start := buffer.below(lines)) == buffer.start():
        raise failed()
    return Target(start + index_at(buffer.line(start), vi.column, vi.tab), "lines")


def _word(text: str, at: int, motion: str) -> int:
    is_big = motion.isupper()
    if motion in "wW":
        starts = (found.start() for found in _STARTS[is_big].finditer(text, at, at + FAR))
        return next((start for start in starts if start > at), min(at + FAR, len(text)))
    if motion in "eE":
        found = _WORDS[is_big].search(text, at + 1, at + FAR)
        return found.end() - 1 if found else max(len(text) - 1, 0)
    found = _STARTS[is_big].search(text[max(at - FAR, 0) : at + 1][::-1], 1)
    return max(at - found.end() + bool(found[0]), 0) if found else 0


def _paragraph(text: str, at: int, motion: str) -> int:
    if motion == "{":
        return text.rfind("\n\n", 0, len(text[:at].rstrip("\n"))) + 1
    return text.find("\n\n", len(text) - len(text[at:].lstrip("\n"))) + 1 or len(text)


def _find(vi: Vi, motion: str, count: int) -> Target:
    buffer, is_repeat = vi.buffer, motion in (";", ",")
    if not is_repeat:
        vi.last_find = motion
    if not vi.last_find:
        raise failed()
    kind, char = vi.last_find[0], vi.last_find[1]
    kind = kind.swapcase() if motion == "," else kind
    step = 1 if kind.islower() else -1
    short = step * (kind in "tT")
    at = buffer.at + short * is_repeat
    start, end = buffer.start(), buffer.end()
    for _ in range(min(count, FAR)):
        at = buffer.text.find(char, at + 1, end) if step > 0 else buffer.text.rfind(char, start, at)
        if at < 0:
            raise failed()
    return Target(at - short, "through" if step > 0 else "before")


def pattern(vi: Vi, desk: Desk, ignores_case: bool | None = None) -> Pattern:
    """What was last searched for."""
    if not vi.sought:
        raise EditError("E35: No previous regular expression")
    parts = re.findall(r"\\.|[^\\]|\\$", vi.sought)
    if lacking := next((p for p in parts if re.fullmatch(r"\\[nvVz@%_alux]", p)), None):
        raise EditError(f"The simulator's vi does not have {lacking} in a pattern")
    folds = vi.ignores_case if ignores_case is None else ignores_case
    folds = r"\c" in parts or (folds and r"\C" not in parts)
    text = "".join(_VI_CLASSES.get(part, part) for part in parts if part not in (r"\c", r"\C"))
    return Pattern(desk, text, "basic", folds)


def _match(vi: Vi, desk: Desk, motion: str, count: int) -> Target:
    buffer, at = vi.buffer, vi.buffer.at
    if motion in "*#":
        words = re.compile(r"\w+").finditer(
            buffer.text, max(buffer.start(), at - FAR), buffer.end()
        )
        if not (word := next((each for each in words if each.end() > at), None)):
            raise EditError("E348: No string under cursor")
        vi.sought, vi.is_backwards, at = rf"\<{word[0][:200]}\>", motion == "#", word.start()
    backwards, sought = vi.is_backwards != (motion == "N"), pattern(vi, desk)
    vi.say("/?"[backwards] + vi.sought)
    vi.is_highlight_off = False
    for _ in range(count):
        # The cursor cannot stand on a line's end, so a match there counts as under it.
        at += not backwards and at + 1 == buffer.end(at)
        found, has_wrapped = sought.next(buffer, at, backwards)
        if found is None:
            raise EditError(f"E486: Pattern not found: {vi.sought}")
        if has_wrapped:
            ends = ("TOP", "BOTTOM") if backwards else ("BOTTOM", "TOP")
            vi.say("search hit {}, continuing at {}".format(*ends))
        at = found.start
    return Target(at)


def text_object(vi: Vi, desk: Desk, keys: str) -> tuple[int, int]:
    """The start and the end of what `iw`, `a"` and the like cover."""
    buffer, extent, kind = vi.buffer, keys[0], keys[1]
    text, at, around = buffer.text, buffer.at, extent == "a"
    start, end = max(buffer.start(), at - FAR), min(buffer.end(), at + FAR)
    if kind in "wW":
        runs = [found.span() for found in _RUNS[kind == "W"].finditer(text, start, end)]
        for number, (first, last) in enumerate(runs):
            if first <= at < last:
                if around and last < end and (text[first].isspace() or text[last].isspace()):
                    return first, runs[number + 1][1]
                is_spaced = around and number > 1 and text[first - 1].isspace()
                return runs[number - is_spaced][0], last
    elif kind in "\"'`":
        for quoted in re.compile(f"{kind}[^{kind}]*({kind})( *)").finditer(text, start, end):
            if quoted.end(1) > at:
                return quoted.span() if around else (quoted.start() + 1, quoted.start(1))
    elif pair := _BRACKETS.get(kind):
        opening = at if text[at : at + 1] == pair[0] else partner(desk, text, at, pair[1])
        if opening is not None and (closing := partner(desk, text, opening)) is not None:
            return (opening, closing + 1) if around else (opening + 1, closing)
    else:
        raise EditError(f"The simulator's vi does not have {keys}")
    raise failed()
