"""vi's operators, and its other changes to the text."""

import re
from typing import Final, NamedTuple

from simcore.shell.commands.editors.buffer import MAX_SIZE, TOO_LARGE
from simcore.shell.commands.editors.cells import column
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.vi.state import Register, Vi

UNNAMED: Final = '"'
_CASES: Final = {"~": str.swapcase, "u": str.lower, "U": str.upper}


class Span(NamedTuple):
    """Whole lines end before their last line feed."""

    start: int
    end: int
    is_lines: bool = False


def lines_between(vi: Vi, one: int, other: int) -> Span:
    return Span(vi.buffer.start(min(one, other)), vi.buffer.end(max(one, other)), True)


def selection(vi: Vi) -> Span:
    if vi.mode == "V":
        return lines_between(vi, vi.anchor, vi.buffer.at)
    start, last = sorted((vi.anchor, vi.buffer.at))
    return Span(start, min(last + 1, len(vi.buffer.text)))


def repeated(text: str, count: int) -> str:
    if len(text) * count > MAX_SIZE:
        raise EditError(TOO_LARGE)
    return text * count


def operate(vi: Vi, desk: Desk, operator: str, span: Span, register: str = UNNAMED) -> None:
    buffer, (start, end, is_lines) = vi.buffer, span
    text = buffer.text[start:end]
    lines = text.count("\n") + 1
    desk.charge(len(text) // 200)
    if operator in "dcy" and (text or is_lines):
        _keep(vi, register, Register(text, is_lines))
    if operator == "y":
        buffer.at = start if not is_lines or buffer.start() > start else buffer.at
        if lines > 2:
            vi.say(f"{lines} lines yanked")
    elif operator == "c":
        buffer.replace(start, end, buffer.indent(start) if is_lines and vi.indents else "")
        start_typing(vi)
    elif operator == "d" and is_lines:
        is_last = end == len(buffer.text)
        buffer.replace(max(start - is_last, 0), end + (not is_last), "")
        vi.go_to_text(buffer.at)
        if not buffer.text or lines > 2:
            vi.say(f"{lines} fewer lines" if buffer.text else "--No lines in buffer--")
    elif operator == "d":
        buffer.replace(start, end, "")
    elif operator in _CASES:
        buffer.replace(start, end, _CASES[operator](text))
        buffer.at = start
    else:
        _shift(vi, desk, lines_between(vi, start, end), operator)


def _keep(vi: Vi, name: str, register: Register) -> None:
    if name == "_":
        return
    if sum(len(each.text) for each in vi.registers.values()) > 2 * MAX_SIZE:
        vi.registers = {}
    vi.registers[UNNAMED] = vi.registers[name] = register


def _shift(vi: Vi, desk: Desk, span: Span, operator: str) -> None:
    lines = vi.buffer.text[span.start : span.end].split("\n")
    desk.charge(3 * len(lines))
    for number, line in enumerate(lines):
        rest = line.lstrip(" \t")
        width = column(line, len(line) - len(rest), vi.tab)
        width = max(width + (vi.shift if operator == ">" else -vi.shift), 0)
        tabs = 0 if vi.expands_tabs else width // vi.tab
        lines[number] = line and "\t" * tabs + " " * (width - tabs * vi.tab) + rest
    vi.buffer.replace(span.start, span.end, "\n".join(lines))
    vi.go_to_text(span.start)
    if len(lines) > 2:
        vi.say(f"{len(lines)} lines {operator}ed 1 time")


def registered(vi: Vi, name: str) -> Register:
    if name not in vi.registers:
        raise EditError(f"E353: Nothing in register {name}")
    return vi.registers[name]


def put(vi: Vi, register: Register, is_after: bool, count: int = 1) -> None:
    buffer = vi.buffer
    if register.is_lines:
        text = repeated("\n" + register.text if is_after else register.text + "\n", count)
        at = buffer.end() if is_after else buffer.start()
        buffer.replace(at, at, text)
        vi.go_to_text(at + is_after)
        if (lines := text.count("\n")) > 2:
            vi.say(f"{lines} more lines")
    else:
        at = min(buffer.at + is_after, buffer.end())
        buffer.replace(at, at, repeated(register.text, count))
        buffer.at = at if "\n" in register.text else max(buffer.at - 1, at)


def join(vi: Vi, desk: Desk, span: Span) -> None:
    """Join these lines, or the one with the next."""
    buffer = vi.buffer
    if "\n" not in buffer.text[span.start : span.end]:
        span = lines_between(vi, span.start, buffer.below(1, span.start))
    joined, *rest = buffer.text[span.start : span.end].split("\n")
    if not rest:
        return
    desk.charge(len(rest) * (2 + (span.end - span.start) // 10_000))
    for line in (each.lstrip(" \t") for each in rest):
        seam = len(joined)
        if joined and line and joined[-1] not in " \t" and line[0] != ")":
            joined += "  " if joined[-1] in ".!?" else " "
        joined += line
    buffer.replace(span.start, span.end, joined)
    buffer.at = span.start + seam


def start_typing(vi: Vi, repeats: int = 1) -> None:
    vi.mode, vi.typed, vi.overtyped, vi.repeats = "insert", "", "", repeats
    vi.say("")


def type_text(vi: Vi, text: str) -> None:
    buffer = vi.buffer
    end = buffer.at
    if vi.mode == "replace" and "\n" not in text:
        end = min(buffer.at + len(text), buffer.end())
    overtyped = buffer.text[buffer.at : end].ljust(len(text), "\n")
    buffer.replace(buffer.at, end, text)
    vi.typed += text
    vi.overtyped += overtyped * (vi.mode == "replace")


def type_key(vi: Vi, key: str) -> None:
    """A key of insert or replace mode that changes the text."""
    buffer = vi.buffer
    before = buffer.text[buffer.start() : buffer.at]
    if len(key) == 1:
        type_text(vi, key)
    elif key in ("Enter", "^J"):
        type_text(vi, "\n" + (buffer.indent()[: len(before)] if vi.indents else ""))
    elif key == "Tab":
        spaces = vi.tab - column(before, len(before), vi.tab) % vi.tab
        type_text(vi, " " * spaces if vi.expands_tabs else "\t")
    elif key == "Delete":
        buffer.replace(buffer.at, min(buffer.at + 1, len(buffer.text)), "")
    elif key == "Backspace" and vi.mode == "replace":
        start = max(buffer.at - 1, 0)
        if vi.overtyped:
            buffer.replace(start, buffer.at, vi.overtyped[-1].strip("\n"))
        buffer.at, vi.typed, vi.overtyped = start, vi.typed[:-1], vi.overtyped[:-1]
    elif key in ("Backspace", "^W", "^U"):
        word = re.match(r"\s*(\w+|[^\w\s]*)", before[::-1])
        typed = len(vi.typed.rpartition("\n")[2]) or len(before)
        size = {"^W": word.end() if word else 0, "^U": typed}.get(key) or 1
        buffer.replace(max(buffer.at - size, 0), buffer.at, "")
        vi.typed = vi.typed[:-size]


def stop_typing(vi: Vi) -> None:
    text, repeats, vi.repeats = vi.typed, vi.repeats, 1
    vi.last_typed = text
    try:
        if repeats > 1:
            type_text(vi, repeated("\n" * (vi.last_change[-1:] in "oO") + text, repeats - 1))
    finally:
        vi.mode, vi.typed = "normal", ""
        vi.buffer.at = max(vi.buffer.at - 1, vi.buffer.start())
