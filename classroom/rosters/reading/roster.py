"""Who is on a roster: the header is found, then each row is a student, a skip or a problem."""

import re
from collections.abc import Iterable
from itertools import count

from msgspec import Struct, field

from classroom.rosters.reading import tables
from classroom.rosters.reading.addresses import bare_address, is_address, pasted_entries
from classroom.rosters.reading.columns import Header, fold, mentions_email, read_header
from classroom.rosters.reading.tables import Table
from simcore.errors import InputError

HEADER_SEARCH_ROWS = 100
LENGTHS = {"name": 150, "email": 254, "login": 254, "student_id": 100, "canvas_id": 100}

_STUDENT_ROLE = re.compile(
    r"student|learner|participant|teilnehm|studier|etudiant|estudiante|alumn|member|auditor|^s?$"
)
_STAFF_ROLE = re.compile(
    r"instructor|teach|assistant|^ta(enrollment)?$|reader|grader|marker|tutor|lecturer|professor"
    r"|faculty|staff|manager|admin|designer|builder|observer|guest|owner|dozent|trainer|lehr"
    r"|hilfskraft|enseignant|profesor"
)
_LEFT = re.compile(r"dropped|^drop|withdr[ae]w|waitlist|waiting|warteliste|abgemeldet|storniert")
_NOT_A_PERSON = re.compile(
    r"points(possible)?|date|mogliche?punkte|punktemoglich|(class)?average|mean|median|total.*"
    r"|summe|gesamt.*|durchschnitt|anzahl.*|count"
)


class Person(Struct, omit_defaults=True):
    """Ids keep the LMS's spelling. `place` is the membership that one of our exports names."""

    name: str = ""
    email: str = ""
    login: str = ""
    student_id: str = ""
    canvas_id: str = ""
    sections: list[str] = field(default_factory=list)
    place: str = ""

    @property
    def key(self) -> str:
        return (self.email or self.login or self.place).lower()


class Roster(Struct):
    people: list[Person] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    grade_columns: list[str] = field(default_factory=list)


def read_roster(content: bytes) -> Roster:
    """Raise InputError if no row can be read; list bad rows in `problems`."""
    if len(content) > tables.MAX_FILE_SIZE:
        raise InputError(f"the file is larger than {tables.MAX_FILE_SIZE >> 20} MB")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or password-protected Excel file; save it as .xlsx or CSV")
    if content.startswith(b"%PDF"):
        raise InputError("this is a PDF; export the list as .xlsx or CSV, or paste the addresses")
    if content.startswith(b"PK\x03\x04"):
        roster = _read_workbook(tables.workbook_tables(content))
    else:
        roster = _read_text(tables.decoded(content))
    if not roster.people and not roster.problems:
        raise InputError("no students found: each needs an address, or a login under “Username”")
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
        reader.read(table, f"sheet {name}, " if len(headed) > 1 else "")
    return reader.roster


def _read_table(candidates: list[Table], lines: list[str] | None = None) -> Roster:
    table = max(candidates, key=lambda table: _weight(_find_header(table)[1]))
    reader = _Reader()
    if _names_students(table):
        reader.read(table)
        return reader.roster
    lines = lines or [" ".join(row) for row in table]
    header = _find_header(table)[1]
    if len(header.columns) > 1 and not any("@" in line for line in lines[_find_header(table)[0] :]):
        found = ", ".join(filter(None, header.headings))
        raise InputError(f"no column holds an e-mail address or a login (the columns are: {found})")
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
    for at, heading in enumerate(header.headings):
        if at in header.columns.values() or re.search(
            "advis|instructor|teach|parent", fold(heading)
        ):
            continue
        if "login" in header.columns and not mentions_email(heading):
            continue
        cells = [row[at] for row in rows if at < len(row) and row[at]]
        if 2 * sum(is_address(bare_address(cell)) for cell in cells) > len(cells):
            header.columns["email"] = at
            return


class _Reader:
    def __init__(self) -> None:
        self.roster = Roster()
        self.seen: dict[str, Person] = {}

    def read(self, table: Table, sheet: str = "") -> None:
        if table[-1] == tables.UNCLOSED:
            raise InputError(f"row {len(table) - 1}: a quotation mark is never closed")
        start, header = _find_header(table)
        self.roster.ignored_columns += header.ignored
        self.roster.grade_columns += header.grade_columns
        for number, row in enumerate(table[start + 1 :], start + 2):
            if any(row) and row != header.headings:
                self._read_row(f"{sheet}row {number}", header, row)

    def read_pasted(self, lines: Iterable[str]) -> None:
        entries = count()
        for number, line in enumerate(lines, 1):
            where = f"line {number}"
            for name, address in pasted_entries(tables.clean(line)):
                if next(entries) >= tables.MAX_ROWS:
                    raise InputError(f"the list has more than {tables.MAX_ROWS:,} entries")
                if not address:
                    self.roster.skipped.append(f"{where}: “{name[:80]}” has no address")
                elif not is_address(address):
                    self.roster.problems.append(
                        f"{where}: “{address[:80]}” is not an e-mail address"
                    )
                else:
                    self._add(where, Person(name=_natural_order(name), email=address))

    def _read_row(self, where: str, header: Header, row: list[str]) -> None:
        cells = header.cells(row)
        person = _person(header, cells)
        if reason := _reason_to_skip(person, cells, row):
            self.roster.skipped.append(f"{where}: {reason}")
        elif problems := list(_problems(person, cells, header, row)):
            self.roster.problems += [f"{where}, {problem}" for problem in problems]
        else:
            self._add(where, person)

    def _add(self, where: str, person: Person) -> None:
        if too_long := [
            name for name, most in LENGTHS.items() if len(getattr(person, name)) > most
        ]:
            self.roster.problems.append(f"{where}: the {too_long[0]} is too long")
            return
        first = self.seen.setdefault(person.key, person)
        if first is person:
            self.roster.people.append(person)
        elif first.student_id and person.student_id not in ("", first.student_id):
            self.roster.problems.append(
                f"{where}: “{person.key}” is listed twice, with the student IDs "
                f"{first.student_id} and {person.student_id}"
            )
        else:
            for name in LENGTHS:
                setattr(first, name, getattr(first, name) or getattr(person, name))
            first.sections += [name for name in person.sections if name not in first.sections]
            self.roster.skipped.append(f"{where}: “{person.key}” is listed already")


def _person(header: Header, cells: dict[str, str]) -> Person:
    # Brightspace puts a # before its ids.
    login, student_id = (cells.get(name, "").removeprefix("#") for name in ("login", "student_id"))
    email = bare_address(cells.get("email", ""))
    if "@" not in email and fold(email) in ("", "na", "none", "null"):
        email = ""
    if not email and is_address(login):
        email = login
    parts = [cells.get("first_name", ""), cells.get("last_name", "")]
    name = " ".join(parts) if all(parts) else _natural_order(cells.get("name", ""))
    canvas = "canvas_id" in header.columns
    sections = re.split(r", and | and |, " if canvas else r"[,;]", cells.get("section", ""))
    return Person(
        name=name or "".join(parts),
        email=email,
        login=login,
        student_id=student_id,
        canvas_id=cells.get("canvas_id", ""),
        sections=[name.strip()[:150] for name in sections if fold(name) not in ("", "nogroups")],
        place=cells.get("place", ""),
    )


def _natural_order(name: str) -> str:
    """“Last, First” becomes “First Last”."""
    last, comma, first = name.rpartition(",")
    if not comma or fold(first) in ("jr", "sr", "ii", "iii", "iv"):
        return name
    return f"{first.strip()} {last.strip()}".strip()


def _reason_to_skip(person: Person, cells: dict[str, str], row: list[str]) -> str:
    who = person.name or person.key
    if _STAFF_ROLE.search(fold(cells.get("role", ""))):
        return f"{who} is staff ({cells['role']})"
    if _LEFT.search(fold(cells.get("status", ""))):
        return f"{who} is not enrolled ({cells['status']})"
    test_student = "canvas_id" in cells and re.fullmatch("[0-9a-f]{40}", person.login.lower())
    if test_student or re.search(r"_previewuser$|^demo\.?student", person.login.lower()):
        return f"{who} is a preview account"
    filled = [cell for cell in row if cell]
    if "@" in person.key:
        return ""
    is_note = len(filled) == 1 < len(cells) and (not person.key or " " in person.key)
    labels = [cell for cell in filled if not re.fullmatch(r"[\d\W]+|\(.*\)", cell)]
    has_id = any(map(str.isdigit, person.student_id))
    is_total = labels and not has_id and _NOT_A_PERSON.fullmatch(fold(labels[0]))
    is_nameless = not (person.key or person.name or person.student_id or "@" in "".join(filled))
    if is_nameless or (is_total and person.key in ("", labels[0].lower())) or (is_note and row[0]):
        return f"“{(labels or filled)[0][:60]}” is not a student"
    return ""


def _problems(
    person: Person, cells: dict[str, str], header: Header, row: list[str]
) -> Iterable[str]:
    def problem(column: str, reason: str) -> str:
        return (
            f"column “{header.headings[header.columns[column]]}”: “{cells[column][:80]}” {reason}"
        )

    if any(row[len(header.headings) :]):
        yield f"“{person.name or row[0]}”: more cells than headings; is a separator unquoted?"
        return
    if person.email and not is_address(person.email):
        yield problem("email", "is not an e-mail address")
    if " " in person.login and not (person.email or person.place):
        yield problem("login", "is not a login")
    if not person.key:
        column = "email" if "email" in cells else "login"
        yield problem(column, f"is empty, so {person.name or 'this row'} has no address or login")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", person.student_id, re.IGNORECASE):
        yield problem("student_id", "was rounded by a spreadsheet; format the column as text")
    if not _STUDENT_ROLE.search(fold(cells.get("role", ""))):
        yield problem("role", "is not a role that we know; write Student or Instructor")
