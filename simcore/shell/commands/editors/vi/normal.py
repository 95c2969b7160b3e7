"""vi's commands in normal and visual mode."""

import re
from typing import Final

from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.vi import changing, ex, filing, motions
from simcore.shell.commands.editors.vi.changing import UNNAMED, Span
from simcore.shell.commands.editors.vi.motions import MOTION, failed
from simcore.shell.commands.editors.vi.state import MAX_COUNT, Vi
from simcore.shell.text import plural

_COUNT: Final = r"[1-9][0-9]*+"
_START: Final = rf'(?:"(?P<register>.))?(?P<count>{_COUNT})?'
_NORMAL: Final = re.compile(
    rf"{_START}(?:(?P<operator>[dcy<>])(?P<times>{_COUNT})?"
    rf"(?P<over>[ia].|{MOTION}|g.|[^iagfFtT'`1-9])"
    rf"|(?P<motion>{MOTION})|(?P<other>[rmzZgq@].|[^\"dcy<>rmzZgq@fFtT'`1-9]))",
    re.DOTALL,
)
_VISUAL: Final = re.compile(
    rf"{_START}(?:(?P<motion>{MOTION})|(?P<other>[riagz].|[^\"riagzfFtT'`1-9]))", re.DOTALL
)
_KEYS: Final = {
    "Left": "h", "Down": "j", "Up": "k", "Right": "l", "Home": "0", "End": "$", "Enter": "+",
    "Backspace": "h", "Delete": "x", "Insert": "i", "PageUp": "\x02", "PageDown": "\x06",
    "^Left": "B", "^Right": "W", "^End": "G", "^N": "j", "^J": "j", "^P": "k", "Tab": "\t",
}  # fmt: skip
_SHORT_FOR: Final = {"x": "dl", "X": "dh", "D": "d$", "C": "c$", "s": "cl", "S": "cc", "Y": "yy"}
_CHANGES: Final = "iaIAoORrJpP~"
_QUIT_HINT: Final = "Type  :qa  and press <Enter> to exit Vim"
_ABANDON_HINT: Final = "Type  :qa!  and press <Enter> to abandon all changes and exit Vim"


def press(vi: Vi, desk: Desk, key: str) -> None:
    if key in ("Esc", "^C"):
        if key == "^C" and not vi.pending and not vi.is_selecting:
            vi.say(_ABANDON_HINT if vi.buffer.is_modified else _QUIT_HINT)
        vi.pending, vi.mode = "", "normal"
        return
    if key == "Enter" and vi.pending.endswith("r"):
        key = "\n"
    key = _KEYS.get(key) or (chr(ord(key[1]) ^ 64) if len(key) == 2 and key[0] == "^" else key)
    keys, vi.pending = vi.pending + key, ""
    if len(key) == 1 and len(keys) < 20:
        _run(vi, desk, keys)


def _run(vi: Vi, desk: Desk, keys: str) -> None:
    if not (parts := (_VISUAL if vi.is_selecting else _NORMAL).fullmatch(keys)):
        vi.pending = keys
        return
    buffer, register = vi.buffer, parts["register"] or UNNAMED
    count = min(int(parts["count"]), MAX_COUNT) if parts["count"] else None
    if parts["motion"]:
        buffer.at = motions.target(vi, desk, parts["motion"], count).at
        return
    other = parts["other"]
    if other in _SHORT_FOR and not vi.is_selecting:
        _run(vi, desk, keys[:-1] + _SHORT_FOR[other])
        return
    buffer.begin()
    if vi.is_selecting:
        _on_selection(vi, desk, other, register)
    elif operator := parts["operator"]:
        if parts["times"]:
            count = min((count or 1) * int(parts["times"]), MAX_COUNT)
        span = _span(vi, desk, operator, parts["over"], count)
        vi.last_change = vi.last_change if operator == "y" else keys
        changing.operate(vi, desk, operator, span, register)
    elif other[0] in _CHANGES:
        vi.last_change = keys
        _change(vi, desk, other, count or 1, register)
    elif not _scroll(vi, desk, other, count or 1):
        _other(vi, desk, other, count)
    vi.column = None


def _span(vi: Vi, desk: Desk, operator: str, over: str, count: int | None) -> Span:
    buffer, at = vi.buffer, vi.buffer.at
    if over[0] in "ia":
        return Span(*motions.text_object(vi, desk, over))
    over = {operator: "_", " ": "l"}.get(over, over)
    if not re.fullmatch(MOTION, over, re.DOTALL):
        raise EditError(f"The simulator's vi does not have {operator}{over}" * (over in "/?"))
    if operator == "c" and over in "wW" and buffer.text[at : at + 1].strip():
        # cw keeps the blank after the word, even from the word's last letter.
        buffer.at, over = at - 1, "e" if over == "w" else "E"
    to, kind = motions.target(vi, desk, over, count)
    buffer.at = at
    if kind == "lines":
        return changing.lines_between(vi, at, to)
    start, end = min(at, to), min(max(at, to) + (kind == "through"), len(buffer.text))
    if (
        over in "wW"
        and buffer.start(end) > start
        and not buffer.text[buffer.start(end) : end].strip()
    ):
        end = max(buffer.start(end) - 1, start + (not buffer.line()))
    elif kind == "before" and end == buffer.start(end) > start:
        if start <= buffer.start(start) + len(buffer.indent(start)):
            return changing.lines_between(vi, start, end - 1)
        end -= 1
    return Span(start, end)


def _change(vi: Vi, desk: Desk, keys: str, count: int, register: str) -> None:
    buffer = vi.buffer
    at, start, end = buffer.at, buffer.start(), buffer.end()
    indent = buffer.indent() if vi.indents else ""
    match keys[0]:
        case "p" | "P":
            changing.put(vi, changing.registered(vi, register), keys == "p", count)
        case "J":
            changing.join(vi, desk, changing.lines_between(vi, at, buffer.below(count - 1)))
        case "~":
            changing.operate(vi, desk, "~", Span(at, min(at + count, end)))
            buffer.at = min(at + count, end)
        case "r":
            if at + count > end:
                raise failed()
            buffer.replace(at, at + count, keys[1] * (1 if keys[1] == "\n" else count))
            buffer.at -= keys[1] != "\n"
        case _:
            if keys == "o":
                buffer.replace(end, end, "\n" + indent)
            elif keys == "O":
                buffer.replace(start, start, indent + "\n")
            places = {"a": min(at + 1, end), "I": start + len(buffer.indent(start)), "A": end}
            buffer.at = places.get(keys, buffer.at - (keys == "O"))
            changing.start_typing(vi, count)
            vi.mode = "replace" if keys == "R" else "insert"


def _scroll(vi: Vi, desk: Desk, keys: str, count: int) -> bool:
    buffer, height = vi.buffer, desk.rows - 1
    row, page, half = buffer.row(), max(height - 2, 1), height // 2
    if keys in ("zt", "zz", "zb"):
        vi.top = max(row - (height - 1) * "tzb".index(keys[1]) // 2, 0)
        return True
    steps = {"\x06": page, "\x02": -page, "\x04": half, "\x15": -half, "\x05": 1, "\x19": -1}
    if keys not in steps:
        return False
    lines = steps[keys] * count
    last_top = buffer.last_row - (height - 1) * (keys == "\x04")
    vi.top = max(min(vi.top + lines, max(last_top, vi.top)), 0)
    wanted = row + lines if keys in "\x04\x15" else min(max(row, vi.top), vi.top + height - 1)
    if wanted != row:
        vi.go_to_row(wanted)
    return True


def _other(vi: Vi, desk: Desk, keys: str, count: int | None) -> None:
    buffer = vi.buffer
    match keys:
        case "u" | "\x12":
            undo(vi, desk, keys == "u", count or 1)
        case "U" if vi.last_line and vi.last_line[0] <= buffer.last_row:
            start = buffer.below(vi.last_line[0], 0)
            line, vi.last_line = vi.last_line[1], (vi.last_line[0], buffer.line(start))
            buffer.replace(start, buffer.end(start), line)
            buffer.at = start
        case "." if vi.last_change:
            again = re.sub(f"^({_COUNT})?", str(count), vi.last_change) if count else vi.last_change
            _run(vi, desk, again)
            if vi.is_typing:
                changing.type_text(vi, vi.last_typed)
                changing.stop_typing(vi)
        case "v" | "V":
            vi.mode, vi.anchor = "v" if keys == "v" else "V", buffer.at
            vi.say("")
        case ":" | "/" | "?":
            vi.mode, vi.typed = ":" if keys == ":" else "/" if keys == "/" else "?", ""
            vi.recalled = 0
        case "ZZ" | "ZQ":
            ex.run(vi, desk, "x" if keys == "ZZ" else "q!")
        case "\x07":
            vi.say(filing.description(vi))
        case "\x0f" | "\t":
            _run(vi, desk, "''")
        case "\x1a":
            desk.suspends = True
        case _ if keys[0] == "m" and keys[1].isascii():
            vi.marks[keys[1]] = buffer.row()
        case _ if keys not in ("U", ".", "\x0c"):
            raise _lacking(keys)


def _lacking(keys: str) -> EditError:
    return EditError(f"The simulator's vi does not have {keys}; :help lists its keys")


def undo(vi: Vi, desk: Desk, is_back: bool, count: int) -> None:
    buffer, changes = vi.buffer, 0
    while changes < count and (change := buffer.undo() if is_back else buffer.redo()):
        desk.charge(10 + len(buffer.text) // 1000)
        changes += 1
        starts_line = (change.removed if is_back else change.inserted).startswith("\n")
        buffer.at = min(change.at + starts_line, len(buffer.text))
        if "\n" in change.removed + change.inserted and change.cursor <= len(buffer.text):
            buffer.at = change.cursor if is_back else buffer.at
    limit = f"Already at {'oldest' if is_back else 'newest'} change"
    vi.say(f"{plural(changes, 'change')} {'undone' if is_back else 'redone'}" if changes else limit)


def _on_selection(vi: Vi, desk: Desk, keys: str, register: str) -> None:
    buffer, span, mode = vi.buffer, changing.selection(vi), vi.mode
    lines = changing.lines_between(vi, vi.anchor, buffer.at)
    vi.marks["<"], vi.marks[">"] = buffer.row(lines.start), buffer.row(lines.end)
    if keys in ("v", "V"):
        vi.mode = "normal" if mode == keys else "v" if keys == "v" else "V"
    elif keys == "o":
        vi.anchor, buffer.at = buffer.at, vi.anchor
    elif keys[0] in "ia":
        vi.anchor, end = motions.text_object(vi, desk, keys)
        buffer.at = max(end - 1, vi.anchor)
    elif keys == ":":
        vi.mode, vi.typed, vi.recalled = ":", "'<,'>", 0
    elif not _scroll(vi, desk, keys, 1):
        vi.mode = "normal"
        _change_selection(vi, desk, keys, lines if keys in "DXYCSRJ<>" else span, register)


def _change_selection(vi: Vi, desk: Desk, keys: str, span: Span, register: str) -> None:
    buffer = vi.buffer
    operator = {"x": "d", "s": "c", "r": "c"}.get(
        keys.lower(), keys if keys == "U" else keys.lower()
    )
    if operator in tuple("dcy<>~uU"):
        vi.last_change = ""
        changing.operate(vi, desk, operator, span, register)
    elif keys == "J":
        changing.join(vi, desk, span)
    elif keys[0] == "r":
        lines = buffer.text[span.start : span.end].split("\n")
        buffer.replace(span.start, span.end, "\n".join(keys[1] * len(line) for line in lines))
        buffer.at = span.start
    elif operator == "p":
        new = changing.registered(vi, register)
        text = f"\n{new.text}\n" if new.is_lines and not span.is_lines else new.text
        changing.operate(vi, desk, "y", span)
        buffer.replace(span.start, span.end, text)
        buffer.at = span.start if "\n" in text or span.is_lines else max(buffer.at - 1, 0)
    else:
        raise _lacking(keys)
