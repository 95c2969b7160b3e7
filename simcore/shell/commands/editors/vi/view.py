"""vi's screen: the text with its long lines wrapped, and the bottom row."""

from contextlib import suppress
from typing import Final

from simcore.shell.commands.editors.cells import FAR, cells, column, shown
from simcore.shell.commands.editors.desk import Desk, EditError, NoPreviewError
from simcore.shell.commands.editors.vi import changing, motions
from simcore.shell.commands.editors.vi.state import Vi
from simcore.shell.commands.support.screen import PLAIN
from simcore.shell.kernel.terminal import Picture

_BOLD, _BLUE, _YELLOW, _ALARM = "\x1b[1m", "\x1b[94m", "\x1b[33m", "\x1b[97;41m"
_MODES: Final = {"insert": "INSERT", "replace": "REPLACE", "v": "VISUAL", "V": "VISUAL LINE"}
_WELCOME: Final = (
    "VIM - Vi IMproved", "", "as batchlab simulates it", "",
    "type  i               to start typing",
    "type  :q<Enter>       to exit        ", "type  :help<Enter>    for the keys   ",
)  # fmt: skip
_RULER_WIDTH: Final = 18


def _margin(vi: Vi) -> int:
    return max(len(str(vi.buffer.last_row + 1)), 3) + 1 if vi.is_numbered else 0


def _cells(vi: Vi, text: str) -> str:
    return cells(text.replace("\t", "^I") if vi.shows_ends else text, vi.tab)


def scroll(vi: Vi, desk: Desk) -> None:
    """Choose the first line so that all of the cursor's line shows, if it can."""
    buffer, height, width = vi.buffer, max(desk.rows - 1, 1), max(desk.columns - _margin(vi), 1)
    row = buffer.row()
    if not vi.top - height // 2 <= row < vi.top + height + height // 2:
        vi.top = max(min(row - (height - 1) // 2, buffer.last_row - height + 1), 0)
    top, start, used = row, buffer.start(), 0
    while True:
        line = buffer.text[start : min(buffer.end(start), start + height * width)]
        size = len(line.expandtabs(vi.tab) if line.isascii() else _cells(vi, line))
        used += max(size - (top < row), 0) // width + 1
        if used > height or top <= vi.top:
            break
        top, start = top - 1, buffer.start(start - 1)
    vi.top = min(top + (used > height), row)


def picture(vi: Vi, desk: Desk) -> Picture:
    height = max(desk.rows - 1, 1)
    rows, cursor, shows_end = _text(vi, desk, height)
    blanks = ["~"] * (height - len(rows))
    if vi.is_fresh and not vi.document.name and len(blanks) > len(_WELCOME) + 2:
        for number, line in enumerate(_WELCOME, (len(blanks) - len(_WELCOME)) // 2):
            blanks[number] += PLAIN + line.center(desk.columns - 2)[: desk.columns - 2].rstrip()
    rows += [_BLUE + row for row in blanks]
    if vi.page:
        more = len(vi.page) > height
        prompt = "-- More --" if more else "Press ENTER or type command to continue"
        prompt = prompt[: desk.columns]
        rows += [shown(cells(line[:FAR])[: desk.columns]) for line in vi.page[:height]]
        return Picture([*rows[-height:], _BOLD + prompt], (height, len(prompt)))
    if vi.mode in (":", "/", "?"):
        line = cells(vi.mode + vi.typed)[1 - desk.columns :]
        return Picture([*rows, shown(line)], (height, len(line)))
    return Picture([*rows, _bottom(vi, desk.columns, height, shows_end)], cursor)


def _text(vi: Vi, desk: Desk, height: int) -> tuple[list[str], tuple[int, int], bool]:
    buffer, margin, cursor = vi.buffer, _margin(vi), (0, 0)
    rows: list[str] = []
    width, number = max(desk.columns - margin, 1), vi.top
    start = buffer.below(vi.top - buffer.row())
    while len(rows) < height and start <= len(buffer.text):
        end, skipped, has_cursor = buffer.end(start), 0, False
        if start <= buffer.at <= end:
            start, has_cursor = max(start, buffer.at - FAR), True
            before = buffer.text[start : buffer.at]
            # Outside insert mode the cursor stands at the far end of a tab.
            on_tab = buffer.text[buffer.at : buffer.at + 1] == "\t" and not vi.is_typing
            across = len(_cells(vi, before + "\t" * on_tab)) - on_tab
            skipped = max(len(rows) + across // width - height + 1, 0)
            cursor = len(rows) + across // width - skipped, margin + across % width
        line = buffer.text[start : min(end, start + (skipped + height - len(rows)) * width + 1)]
        laid = _cells(vi, line) + "$" * vi.shows_ends
        spans = [
            (len(_cells(vi, line[: max(first - start, 0)])), len(_cells(vi, line[: last - start])))
            for first, last in _marked(vi, desk, line, start)
            if last > start
        ]
        size = max(len(laid), across + 1 if has_cursor else 1)
        for left in range(skipped * width, size, width):
            label = f"{_YELLOW}{'' if left else number + 1:>{margin - 1}}{PLAIN} " if margin else ""
            moved = [(first - left, last - left) for first, last in spans]
            rows.append(label + shown(laid[left : left + width], moved))
        start, number = end + 1, number + 1
    return rows[:height], cursor, start > len(buffer.text) and len(rows) <= height


def _marked(vi: Vi, desk: Desk, line: str, start: int) -> list[tuple[int, int]]:
    if vi.is_selecting:
        return [changing.selection(vi)[:2]]
    if vi.confirming:
        return [vi.confirming.match]
    if vi.highlights and not vi.is_highlight_off and len(line) < 500:
        with suppress(EditError, NoPreviewError):
            return [found[:2] for found in motions.pattern(vi, desk).in_line(line, start)]
    return []


def _bottom(vi: Vi, columns: int, height: int, shows_end: bool) -> str:
    buffer, mode = vi.buffer, _MODES.get(vi.mode)
    is_mode = mode and not (vi.is_error and vi.message)
    text = cells(f"-- {mode} --" if is_mode else vi.message[:FAR])[: columns - 1]
    left = (_BOLD if is_mode else _ALARM * vi.is_error) + shown(text) + PLAIN
    room = columns - _RULER_WIDTH - len(text)
    if room < 1:
        return left
    line, index = buffer.line(), buffer.at - buffer.start()
    on_tab = line[index : index + 1] == "\t" and not vi.is_typing
    byte = len(line[:index].encode()) + 1 if line or vi.is_typing else 0
    across = column(line, index + on_tab, vi.tab) + 1 - on_tab
    place = f"{buffer.row() + bool(buffer.text)},{byte}" + f"-{across}" * (across != byte)
    below = max(buffer.last_row + 1 - vi.top - height, 1)
    ends = {(True, True): "All", (True, False): "Top", (False, True): "Bot"}
    part = ends.get((not vi.top, shows_end)) or f"{100 * vi.top // (vi.top + below):2}%"
    pending = cells(vi.pending)[-10:].ljust(11) if room > 11 else ""
    return f"{left}{shown(pending.rjust(room))}{place[:14]:14}{part}"
