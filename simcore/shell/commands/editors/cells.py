"""Text as it stands on a screen. No control character of a file ever reaches the terminal."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Final
from unicodedata import category, east_asian_width

from simcore.shell.commands.support.screen import PLAIN, REVERSE

FAR: Final = 4000
"""Columns are counted over at most this many characters, so that a huge line costs no more."""
_RIGHT_HALF: Final = "\0"


class _Glyphs(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char, kind = chr(code), category(chr(code))
        if code < 32 or code == 127:
            glyph = char if char == "\t" else f"^{chr(code ^ 64)}"
        elif kind in ("Mn", "Me", "Cf"):
            glyph = ""
        elif kind[0] == "C" or kind in ("Zl", "Zp"):
            glyph = "\ufffd"
        else:
            glyph = char + _RIGHT_HALF * (east_asian_width(char) in "WF")
        if code < 0x10000:
            self[code] = glyph
        return glyph


_GLYPHS: Final = _Glyphs()


def cells(text: str, tab: int = 8) -> str:
    """One character for each column. Cut it to size, and then pass it to `shown`."""
    return text.translate(_GLYPHS).expandtabs(tab)


def column(line: str, index: int, tab: int = 8) -> int:
    return len(cells(line[: min(index, FAR)], tab)) + max(index - FAR, 0)


def index_at(line: str, wanted: int, tab: int = 8) -> int:
    """The character that covers a column, or the line's length."""
    return bisect_right(range(1, len(line) + 1), wanted, key=lambda n: column(line, n, tab))


def _whole(before: str, cell: str, after: str) -> str:
    """A blank takes the place of a wide character's half, if the other was cut off or covered."""
    if cell == _RIGHT_HALF:
        return cell if east_asian_width(before) in "WF" else " "
    return " " if east_asian_width(cell) in "WF" and after != _RIGHT_HALF else cell


def shown(row: str, spans: Iterable[tuple[int, int]] = ()) -> str:
    """A piece of `cells` for the terminal, with these ascending spans of columns in reverse."""
    if not row.isascii() or _RIGHT_HALF in row:
        row = "".join(map(_whole, f" {row}", row, f"{row[1:]} "))
    pieces, at = [], 0
    for start, end in spans:
        start, end = max(start, at), min(end, len(row))
        if start < end:
            pieces += [row[at:start], REVERSE, row[start:end], PLAIN]
            at = end
    return ("".join(pieces) + row[at:]).replace(_RIGHT_HALF, "")


def reversed_row(row: str) -> str:
    return shown(row, [(0, len(row))])
