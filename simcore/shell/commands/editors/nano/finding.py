"""nano's Where Is, Replace and Go To Line."""

import re

from simcore.shell.commands.editors.cells import index_at
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.nano import editing
from simcore.shell.commands.editors.nano.state import Nano, Replacing
from simcore.shell.commands.editors.searching import Found, Pattern
from simcore.shell.text import plural


def _pattern(nano: Nano, desk: Desk) -> Pattern:
    if not nano.sought:
        raise EditError("No current search pattern")
    syntax = "extended" if nano.is_regex else "literal"
    return Pattern(desk, nano.sought, syntax, not nano.is_case_sensitive)


def search(nano: Nano, desk: Desk, backwards: bool) -> None:
    buffer = nano.buffer
    found, has_wrapped = _pattern(nano, desk).next(buffer, buffer.at, backwards)
    if found is None:
        raise EditError(f'"{nano.sought}" not found')
    is_alone = found.start == buffer.at
    nano.say("This is the only occurrence" if is_alone else "Search Wrapped" * has_wrapped)
    buffer.at = found.start


def go_to(nano: Nano, answer: str) -> None:
    numbers = re.fullmatch(r"\s*(-?[0-9]{1,9})?(?:[\s,.;]+(-?[0-9]{1,9}))?\s*", answer)
    if not numbers:
        raise EditError("Invalid line or column number")
    buffer = nano.buffer
    line, across = int(numbers[1] or buffer.row() + 1), int(numbers[2] or 1)
    start = buffer.below(max(line - 1 if line >= 0 else buffer.last_row + 1 + line, 0), 0)
    buffer.at = start + index_at(buffer.line(start), across - 1, nano.tab)


def start_replacing(nano: Nano, desk: Desk, replacement: str) -> None:
    nano.replacing = replacing = Replacing(replacement, nano.buffer.at)
    nano.mark = None
    _offer(nano, replacing, _next(nano, replacing, _pattern(nano, desk), nano.buffer.at))


def answer(nano: Nano, desk: Desk, replacing: Replacing, key: str) -> None:
    """`key` is "y", "n", "a" for all, or "" to stop."""
    pattern = _pattern(nano, desk)
    found = _next(nano, replacing, pattern, replacing.match[0]) if key else None
    if key in ("y", "a"):
        nano.change("replacement")
    while found:
        end = found.end
        if key != "n":
            desk.charge(100 + len(nano.buffer.text) // 2000)
            end = _replace(nano, replacing, found)
        found = _next(nano, replacing, pattern, end + (found.start == found.end))
        if key != "a":
            break
    _offer(nano, replacing, found)


def _replace(nano: Nano, replacing: Replacing, found: Found) -> int:
    """Gives the end of the new text."""
    text = replacing.replacement
    if nano.is_regex:
        groups = dict(enumerate(found.groups))
        text = re.sub(r"\\([1-9])", lambda mark: groups.get(int(mark[1]), mark[0]), text)
    editing.replace(nano, found.start, found.end, text)
    if replacing.has_wrapped:
        replacing.origin = max(replacing.origin - found.end, 0) + found.start + len(text)
    replacing.count += 1
    return found.start + len(text)


def _next(nano: Nano, replacing: Replacing, pattern: Pattern, at: int) -> Found | None:
    found = next(pattern.after(nano.buffer, at), None)
    if not replacing.has_wrapped and (found is None or found.start == len(nano.buffer.text)):
        replacing.has_wrapped, found = True, next(pattern.after(nano.buffer, 0), None)
    return None if found and replacing.has_wrapped and found.start >= replacing.origin else found


def _offer(nano: Nano, replacing: Replacing, found: Found | None) -> None:
    if found:
        replacing.match, replacing.count = (found.start, found.end), max(replacing.count, 0)
        nano.buffer.at = found.start
        nano.ask("instance?")
        return
    nano.replacing, nano.buffer.at = None, min(replacing.origin, len(nano.buffer.text))
    if replacing.count < 0:
        raise EditError(f'"{nano.sought}" not found')
    nano.say(f"Replaced {plural(replacing.count, 'occurrence')}")
