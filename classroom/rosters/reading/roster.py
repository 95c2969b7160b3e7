"""Who is on a roster: the header is found, then each row is a student, a skip or a problem."""

import re
from collections.abc import Iterable
from itertools import count

from django.utils.translation import gettext as _
from msgspec import Struct, field

from classroom.lib.folding import fold
from classroom.rosters.reading import tables
from classroom.rosters.reading.addresses import bare_address, is_address, pasted_entries
from classroom.rosters.reading.columns import Header, mentions_email, read_header
from classroom.rosters.reading.rows import (
    ListedStudent,
    natural_order,
    person_in,
    problems_with,
    reason_to_skip,
)
from classroom.rosters.reading.tables import Table
from simcore.errors import InputError
from simcore.zips import is_zip

HEADER_SEARCH_ROWS = 100
LENGTHS = {"name": 150, "email": 254, "login": 254, "student_id": 100, "canvas_id": 100}

_SOMEONE_ELSE = re.compile(
    "advis|instructor|teach|parent|guardian|partner|teammate|supervis|tutor|mentor|manager"
    "|emergency|betreuer|dozent"
)


class Roster(Struct):
    people: list[ListedStudent] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    grade_columns: list[str] = field(default_factory=list)
    # Set if the file is not Unicode and nobody named its code page, so names may be garbled.
    guessed_code_page: str = ""


def read_roster(content: bytes, code_page: str = "") -> Roster:
    """Raise InputError if no row can be read; list bad rows in `problems`."""
    if len(content) > tables.MAX_FILE_SIZE:
        raise InputError(_("the file is larger than %d MB") % (tables.MAX_FILE_SIZE >> 20))
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            _("this is an old or password-protected Excel file; save it as .xlsx or CSV")
        )
    if content.startswith(b"%PDF"):
        raise InputError(
            _("this is a PDF; export the list as .xlsx or CSV, or paste the addresses")
        )
    if is_zip(content):
        roster = _read_workbook(tables.workbook_tables(content))
    else:
        text = tables.decoded(content, code_page)
        roster = _read_text(str(text))
        if text.encoding in tables.CODE_PAGES and not (code_page or content.isascii()):
            roster.guessed_code_page = text.encoding
    if not roster.people and not roster.problems:
        raise InputError(_("no students found: each needs an address, or a login under “Username”"))
    return roster


def _read_text(text: str) -> Roster:
    if re.search(r"<table[\s>]", text, re.IGNORECASE):
        return _read_table([tables.html_table(text)])
    return _read_table(list(tables.separated_tables(text)), text.splitlines())


def _read_workbook(sheets: dict[str, Table]) -> Roster:
    headed = {name: table for name, table in sheets.items() if _names_students(table)}
    if not headed:
        return _read_table([max(sheets.values(), key=len, default=[])])
    # A workbook often has one sheet for each section.
    reader = _Reader()
    for name, table in headed.items():
        reader.read(table, _("sheet %s") % name + ", " if len(headed) > 1 else "")
    return reader.roster


def _read_table(candidates: list[Table], lines: list[str] | None = None) -> Roster:
    table = max(candidates, key=lambda table: _weight(_find_header(table)[1]))
    reader = _Reader()
    if _names_students(table):
        reader.read(table)
        return reader.roster
    lines = lines or [" ".join(row) for row in table]
    start, header = _find_header(table)
    if len(header.columns) > 1 and not any("@" in line for line in lines[start:]):
        found = ", ".join(filter(None, header.headings))
        raise InputError(
            _("no column holds an e-mail address or a login (the columns are: %s)") % found
        )
    reader.read_pasted(lines)
    return reader.roster


def _weight(header: Header) -> tuple[bool, int]:
    return "email" in header.columns or "login" in header.columns, len(header.columns)


def _names_students(table: Table) -> bool:
    return _weight(_find_header(table)[1])[0]


def _find_header(table: Table) -> tuple[int, Header]:
    best = 0, Header([], {})
    for number, row in enumerate(table[:HEADER_SEARCH_ROWS]):
        header = read_header(row)
        if any(is_address(cell) for cell in row):
            continue
        if "email" not in header.columns and (header.columns or any(map(mentions_email, row))):
            _find_address_column(header, table[number + 1 : number + 1 + HEADER_SEARCH_ROWS])
        if _weight(header) > _weight(best[1]):
            best = number, header
    return best


def _find_address_column(header: Header, rows: Table) -> None:
    """A heading that we do not know, such as a form's question, over a column of addresses."""
    login = header.columns.get("login")
    if login is not None and _holds_addresses(rows, login):
        return
    for at, heading in enumerate(header.headings):
        is_free = at not in header.columns.values() and not _SOMEONE_ELSE.search(fold(heading))
        if is_free and (login is None or mentions_email(heading)) and _holds_addresses(rows, at):
            header.columns["email"] = at
            return


def _holds_addresses(rows: Table, at: int) -> bool:
    cells = [row[at] for row in rows if at < len(row) and row[at]]
    return 2 * sum(is_address(bare_address(cell)) for cell in cells) > len(cells)


class _Reader:
    def __init__(self) -> None:
        self.roster = Roster()
        self.seen: dict[str, ListedStudent] = {}

    def read(self, table: Table, sheet: str = "") -> None:
        if table[-1] == tables.UNCLOSED:
            raise InputError(_("row %d: a quotation mark is never closed") % (len(table) - 1))
        start, header = _find_header(table)
        self.roster.ignored_columns += header.ignored
        self.roster.grade_columns += header.grade_columns
        for number, row in enumerate(table[start + 1 :], start + 2):
            if any(row) and row != header.headings:
                self._read_row(sheet + _("row %d") % number, header, row)

    def read_pasted(self, lines: Iterable[str]) -> None:
        entries = count()
        for number, line in enumerate(lines, 1):
            where = _("line %d") % number
            for name, address in pasted_entries(tables.clean(line)):
                if next(entries) >= tables.MAX_ROWS:
                    raise InputError(
                        _("the list has more than %s entries") % f"{tables.MAX_ROWS:,}"
                    )
                if not address:
                    self._skip(where, _("“%s” has no address") % name[:80])
                elif not is_address(address):
                    self._refuse(where, _("“%s” is not an e-mail address") % address[:80])
                else:
                    self._add(where, ListedStudent(name=natural_order(name), email=address))

    def _read_row(self, where: str, header: Header, row: list[str]) -> None:
        cells = header.cells(row)
        person = person_in(header, cells)
        if reason := reason_to_skip(person, cells, row):
            self._skip(where, reason)
        elif problems := list(problems_with(person, cells, header, row)):
            self.roster.problems += [f"{where}, {problem}" for problem in problems]
        else:
            self._add(where, person)

    def _add(self, where: str, person: ListedStudent) -> None:
        for name, most in LENGTHS.items():
            if len(value := getattr(person, name)) > most:
                self._refuse(where, _("“%s…” is too long") % value[:40])
                return
        first = self.seen.setdefault(person.key, person)
        if first is person:
            self.roster.people.append(person)
        elif first.student_id and person.student_id not in ("", first.student_id):
            ids = {"who": person.key, "one": first.student_id, "other": person.student_id}
            reason = _("“%(who)s” is listed twice, with the student IDs %(one)s and %(other)s")
            self._refuse(where, reason % ids)
        else:
            for name in LENGTHS:
                setattr(first, name, getattr(first, name) or getattr(person, name))
            first.sections += [name for name in person.sections if name not in first.sections]
            self._skip(where, _("“%s” is listed already") % person.key)

    def _skip(self, where: str, reason: str) -> None:
        self.roster.skipped.append(f"{where}: {reason}")

    def _refuse(self, where: str, reason: str) -> None:
        self.roster.problems.append(f"{where}: {reason}")
