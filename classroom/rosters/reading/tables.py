"""A roster file as rows of text, whichever program saved it."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from itertools import islice
from typing import Any

import charset_normalizer
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from simcore.errors import InputError
from simcore.zips import read_zip

MAX_FILE_SIZE = 10 * 1024 * 1024
MAX_UNPACKED_SIZE = 100 * 1024 * 1024
MAX_ROWS = 20_000
MAX_COLUMNS = 1000

# What older programs save text in, by where they are used.
CODE_PAGES = {
    "cp1252": gettext_lazy("Western European"),
    "mac_roman": gettext_lazy("Western European, from a Mac"),
    "cp1250": gettext_lazy("Central European"),
    "cp1257": gettext_lazy("Baltic"),
    "cp1254": gettext_lazy("Turkish"),
    "cp1253": gettext_lazy("Greek"),
    "cp1251": gettext_lazy("Cyrillic"),
    "cp1255": gettext_lazy("Hebrew"),
    "cp1256": gettext_lazy("Arabic"),
    "cp874": gettext_lazy("Thai"),
    "gb18030": gettext_lazy("Simplified Chinese"),
    "cp950": gettext_lazy("Traditional Chinese"),
    "cp932": gettext_lazy("Japanese"),
    "cp949": gettext_lazy("Korean"),
}

Table = list[list[str]]
# The last row of a table whose last quotation mark is never closed.
UNCLOSED = ["\ufffe"]


def decoded(content: bytes, code_page: str) -> charset_normalizer.CharsetMatch:
    # A few names are too little to tell code pages apart, so any but the commonest has to be named.
    encodings = ["utf_8", "utf_16", "utf_16_le", code_page or "cp1252"]
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1).best()
    if match is None:
        raise InputError(
            _("this is not text that we can read; save it as .xlsx or as CSV in UTF-8")
        )
    return match


def clean(cell: str) -> str:
    if not cell:
        return cell
    text = re.sub(r"[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]", "", cell)
    text = " ".join(
        unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)).split()
    )
    # Two ways to make a spreadsheet keep a cell as text: ="007", and '=x in our own exports.
    return re.sub(r'^="(.*)"$|^\'([=+@\d-].*)', r"\1\2", text)


def _table(rows: Iterable[Iterable[str]]) -> Table:
    rows = iter(rows)
    table = [[clean(c) for c in islice(row, MAX_COLUMNS)] for row in islice(rows, MAX_ROWS)]
    if any(any(row) for row in rows):
        raise InputError(_("the file has more than %s rows") % f"{MAX_ROWS:,}")
    return table


def separated_tables(text: str) -> Iterator[Table]:
    """The text split by each separator in use. The right one is that which yields a header."""
    csv.field_size_limit(2 * MAX_FILE_SIZE)
    for separator in ",;\t|":
        # An unclosed quotation mark swallows the rest of the file, and this last line with it.
        lines = io.StringIO(f"{text.rstrip()}\n{UNCLOSED[0]}", newline=None)
        table = _table(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        yield table[:-1] if table[-1] == UNCLOSED else [*table, UNCLOSED]


def workbook_tables(content: bytes) -> dict[str, Table]:
    """The visible sheets of an .xlsx file, by name."""
    import openpyxl

    too_large = _("the workbook unpacks to more than %d MB") % (MAX_UNPACKED_SIZE >> 20)
    damaged = _("this is not a readable .xlsx workbook; save it as .xlsx or CSV")
    # openpyxl would unpack it without any limit.
    read_zip(content, MAX_ROWS, MAX_UNPACKED_SIZE, too_large, damaged=damaged)
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _table(_sheet_rows(sheet)) for sheet in sheets}
    except InputError:
        raise
    # openpyxl lets through whatever its zip and XML readers raise.
    except Exception:
        raise InputError(damaged) from None


def _sheet_rows(sheet: Any) -> Iterator[Iterator[str]]:
    # Some programs state a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    return (map(_cell_text, row) for row in sheet.iter_rows())


def _cell_text(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value)


class _Cells(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[list[str]]] = [[]]
        self.cell: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "tr" and self.rows[-1]:
            self.rows.append([])
        elif tag in ("td", "th"):
            self.cell = []
            self.rows[-1].append(self.cell)
        elif tag in ("br", "p", "div"):
            self.cell.append(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self.cell = []

    def handle_data(self, data: str) -> None:
        self.cell.append(data)


def html_table(text: str) -> Table:
    """PeopleSoft's “.xls” is a web page."""
    parser = _Cells()
    parser.feed(text)
    return _table(map("".join, row) for row in parser.rows)
