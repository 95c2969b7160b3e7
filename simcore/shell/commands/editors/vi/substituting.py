"""vi's :s."""

import re
from typing import Final

from simcore.shell.commands.editors.buffer import MAX_SIZE, TOO_LARGE
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.searching import Found
from simcore.shell.commands.editors.vi import motions
from simcore.shell.commands.editors.vi.changing import Span
from simcore.shell.commands.editors.vi.state import Confirming, Vi
from simcore.shell.text import plural

_ESCAPES: Final = {"r": "\n", "t": "\t", "n": "\0"}


def split_at(text: str, delimiter: str) -> tuple[str, str]:
    """What comes before the first delimiter without a backslash, and what comes after it."""
    parts = re.findall(r"\\.|.", text, re.DOTALL)
    end = parts.index(delimiter) if delimiter in parts else len(parts)
    before = (delimiter if part == "\\" + delimiter else part for part in parts[:end])
    return "".join(before), "".join(parts[end + 1 :])


def _expanded(replacement: str, found: Found) -> str:
    def value(mark: re.Match[str]) -> str:
        char = mark[1] or "0"
        if char in "uUlLeE":
            raise EditError(f"The simulator's vi does not have \\{char} in a replacement")
        if char in "0123456789":
            return found.groups[int(char)] if int(char) < len(found.groups) else ""
        return _ESCAPES.get(char, char)

    if len(found.groups[0]) * len(replacement) > 16 * MAX_SIZE:
        raise EditError(TOO_LARGE)
    return re.sub(r"\\(.)|&", value, replacement)


def substitute(vi: Vi, desk: Desk, span: Span, argument: str) -> None:
    if not argument or argument[0].isalnum():
        raise EditError("E146: Regular expressions can't be delimited by letters")
    sought, rest = split_at(argument[1:], argument[0])
    replacement, flags = split_at(rest, argument[0])
    if flags.strip("gciIe "):
        raise EditError(f"E488: Trailing characters: {flags}")
    vi.sought, buffer = sought or vi.sought, vi.buffer
    folds = "i" in flags or (vi.ignores_case and "I" not in flags)
    if "c" in flags:
        asking = Confirming(replacement, "g" in flags, folds, len(buffer.text) - span.end)
        if not _offer(vi, desk, asking, span.start):
            raise EditError(f"E486: Pattern not found: {vi.sought}")
        return
    pattern, lines = (
        motions.pattern(vi, desk, folds),
        buffer.text[span.start : span.end].split("\n"),
    )
    count, changed = 0, []
    for number, line in enumerate(lines):
        pieces, at = [], 0
        for found in pattern.in_line(line):
            pieces += [line[at : found.start], _expanded(replacement, found)]
            desk.charge(5 + len(pieces[-1]) // 16)
            at, count = found.end, count + 1
            if "g" not in flags:
                break
        if pieces:
            lines[number] = "".join(pieces) + line[at:]
            changed.append(number)
    if not changed:
        raise EditError(f"E486: Pattern not found: {vi.sought}" * ("e" not in flags))
    buffer.replace(span.start, span.end, "\n".join(lines))
    vi.go_to_text(span.start + len("\n".join(lines[: changed[-1] + 1])))
    if count > 2:
        vi.say(f"{count} substitutions on {plural(len(changed), 'line')}")


def _offer(vi: Vi, desk: Desk, asking: Confirming, at: int) -> Found | None:
    found = next(motions.pattern(vi, desk, asking.ignores_case).after(vi.buffer, at), None)
    if found is None or found.start > len(vi.buffer.text) - asking.rest:
        vi.confirming = None
        vi.say("")
        return None
    vi.confirming, asking.match, vi.buffer.at = asking, (found.start, found.end), found.start
    vi.say(f"replace with {asking.replacement} (y/n/a/q/l/^E/^Y)?")
    return found


def confirm(vi: Vi, desk: Desk, asking: Confirming, key: str) -> None:
    found = _offer(vi, desk, asking, asking.match[0]) if key in tuple("ynal") else None
    while found:
        end = found.end
        if key != "n":
            desk.charge(100 + len(vi.buffer.text) // 2000)
            vi.buffer.replace(found.start, found.end, _expanded(asking.replacement, found))
            end = vi.buffer.at
        end = end + (found.start == found.end) if asking.is_global else vi.buffer.end(end) + 1
        found = _offer(vi, desk, asking, end) if key != "l" else None
        if key != "a":
            break
    if key in ("q", "l", "Esc", "^C"):
        vi.confirming = None
        vi.say("")
