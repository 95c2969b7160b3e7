"""nano's keys that move the cursor or change the text."""

import re
from textwrap import fill
from typing import Final

from simcore.shell.commands.editors.cells import FAR, column, index_at
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.nano.state import Nano, text_rows
from simcore.shell.commands.editors.searching import partner

_NEXT_WORD: Final = re.compile(r"[^\W_]*[\W_]*")
_WORD_BEFORE: Final = re.compile(r"[\W_]*[^\W_]*")
_JUSTIFIED_WIDTH: Final = 72


def move(nano: Nano, desk: Desk, key: str) -> bool:
    """False if the key is not one that moves the cursor."""
    buffer, page = nano.buffer, max(text_rows(desk.rows) - 2, 1)
    if lines := {"Up": -1, "Down": 1, "PageUp": -page, "PageDown": page}.get(key):
        if nano.column is None:
            nano.column = column(buffer.line(), buffer.at - buffer.start(), nano.tab)
        start = buffer.below(lines)
        buffer.at = start + index_at(buffer.line(start), nano.column, nano.tab)
        if key.startswith("Page"):
            nano.top = buffer.row()
        return True
    match key:
        case "Left" | "Right":
            buffer.at = min(max(buffer.at + (1 if key == "Right" else -1), 0), len(buffer.text))
        case "Home" | "End":
            buffer.at = buffer.start() if key == "Home" else buffer.end()
        case "^Home" | "^End":
            buffer.at = 0 if key == "^Home" else len(buffer.text)
        case "^Right":
            buffer.at += _length(_NEXT_WORD, buffer.text[buffer.at : buffer.at + FAR])
        case "^Left":
            before = buffer.text[max(buffer.at - FAR, 0) : buffer.at]
            buffer.at -= _length(_WORD_BEFORE, before[::-1])
        case "M-]":
            if (other := partner(desk, buffer.text, buffer.at)) is None:
                is_bracket = buffer.text[buffer.at : buffer.at + 1] in tuple("()[]{}")
                raise EditError("No matching bracket" if is_bracket else "Not a bracket")
            buffer.at = other
        case _:
            return False
    nano.column = None
    return True


def _length(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0


def replace(nano: Nano, start: int, end: int, text: str) -> None:
    """Change the text, which always ends in an empty line."""
    buffer = nano.buffer
    buffer.replace(start, end, text)
    if nano.mark is not None and nano.mark > start:
        nano.mark = max(nano.mark - end, 0) + buffer.at
    if buffer.text and not buffer.text.endswith("\n"):
        at = buffer.at
        buffer.replace(len(buffer.text), len(buffer.text), "\n")
        buffer.at = at


def insert(nano: Nano, text: str, label: str, *, continues: bool = False) -> None:
    nano.change(label, continues=continues)
    replace(nano, nano.buffer.at, nano.buffer.at, text)


def type_key(nano: Nano, key: str) -> None:
    buffer = nano.buffer
    if key == "Enter":
        indent = buffer.indent()[: buffer.at - buffer.start()] if nano.indents else ""
        insert(nano, "\n" + indent, "line break")
        return
    if key == "Tab":
        spaces = nano.tab - column(buffer.line(), buffer.at - buffer.start(), nano.tab) % nano.tab
        key = " " * spaces if nano.expands_tabs else "\t"
    insert(nano, key, "addition", continues=len(nano.last_key) == 1)


def erase(nano: Nano, key: str) -> None:
    buffer = nano.buffer
    start = buffer.at - (key == "Backspace")
    if not 0 <= start < len(buffer.text):
        return
    joins = buffer.text[start] == "\n"
    if joins and start == len(buffer.text) - 1 and buffer.line(start):
        buffer.at = start
        return
    nano.change("line join" if joins else "deletion", continues=nano.last_key == key and not joins)
    replace(nano, start, start + 1, "")


def cut(nano: Nano, key: str) -> None:
    """Cut or copy what is marked, or else the line. Lines that are taken in a row add up."""
    buffer = nano.buffer
    start, end = nano.region or (buffer.start(), min(buffer.end() + 1, len(buffer.text)))
    if key == "M-T":
        start, end = buffer.at, len(buffer.text)
    if start == end:
        raise EditError("Copied nothing" if key == "M-6" else "Nothing was cut")
    adds = nano.last_key == key and nano.mark is None
    if key != "M-6":
        nano.change("cut", continues=adds)
    nano.cut = nano.cut * adds + buffer.text[start:end]
    was_marked, nano.mark = nano.mark is not None, None
    if key != "M-6":
        replace(nano, start, end, "")
    elif not was_marked:
        buffer.at = end


def paste(nano: Nano) -> None:
    if not nano.cut:
        raise EditError("Cutbuffer is empty")
    insert(nano, nano.cut, "paste")
    nano.say("")


def undo(nano: Nano, key: str) -> None:
    nano.change("")
    verb, change = ("Un", nano.buffer.undo()) if key == "M-U" else ("Re", nano.buffer.redo())
    nano.mark = None
    nano.say(f"{verb}did {change.label}" if change else f"Nothing to {verb.lower()}do")


def change_lines(nano: Nano, key: str) -> None:
    """Indent, unindent, comment or uncomment the marked lines, or else the cursor's."""
    buffer, mark = nano.buffer, nano.mark
    first, last = nano.region or (buffer.at, buffer.at)
    start, end = buffer.start(first), buffer.end(max(last - 1, first))
    lines, step = buffer.text[start:end].split("\n"), " " * nano.tab
    if key == "M-}":
        label, step = "indent", step if nano.expands_tabs else "\t"
        lines = [line and step + line for line in lines]
    elif key == "M-{":
        label, lines = "unindent", [re.sub(f"^(\t| {{1,{nano.tab}}})", "", line) for line in lines]
    elif any(lines) and all(line.startswith("#") for line in lines if line):
        label, lines = "uncomment", [line.removeprefix("#") for line in lines]
    else:
        label, lines = "comment", ["#" + line for line in lines]
    nano.change(label)
    at, growth = buffer.at, len(text := "\n".join(lines)) - (end - start)
    replace(nano, start, end, text)
    buffer.at = at if at == start else max(at + growth, start)
    if mark is not None:
        nano.mark, buffer.at = start, min(start + len(text) + 1, len(buffer.text))


def justify(nano: Nano, desk: Desk) -> None:
    """Fill the paragraph at the cursor, or the next one."""
    buffer = nano.buffer
    start = buffer.start()
    while start < len(buffer.text) and not buffer.line(start).strip():
        desk.charge(2)
        start = buffer.below(1, start)
    while start and buffer.line(start).strip() and buffer.line(start - 1).strip():
        desk.charge(4)
        start = buffer.start(start - 1)
    end = start
    while buffer.line(end).strip() and end < len(buffer.text):
        desk.charge(4)
        end = min(buffer.end(end) + 1, len(buffer.text))
    if words := buffer.text[start:end].split():
        desk.charge(end - start)
        indent, width = buffer.indent(start), min(desk.columns - 8, _JUSTIFIED_WIDTH)
        text = fill(
            " ".join(words), width, initial_indent=indent, subsequent_indent=indent,
            break_long_words=False, break_on_hyphens=False,
        )  # fmt: skip
        nano.change("justification")
        replace(nano, start, end, text + "\n")
        nano.say("Justified paragraph")


def location(nano: Nano) -> str:
    buffer = nano.buffer
    line = buffer.line()
    row, rows = buffer.row() + 1, buffer.last_row + 1
    across = column(line, buffer.at - buffer.start(), nano.tab) + 1
    width, size = column(line, len(line), nano.tab) + 1, len(buffer.text)
    return (
        f"line {row:{max(len(str(rows)), 2)}}/{rows} ({100 * row // rows:2}%), "
        f"col {across:2}/{width:2} ({100 * across // width:3}%), "
        f"char {buffer.at:{max(len(str(size)), 2)}}/{size} ({100 * buffer.at // (size or 1):2}%)"
    )
