"""What one row of a roster says: a student, someone or something to skip, or a mistake."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _
from msgspec import Struct, field

from classroom.lib.folding import fold
from classroom.rosters.reading.addresses import bare_address, is_address
from classroom.rosters.reading.columns import Header

_STUDENT_ROLE = re.compile(
    r"student|learner|participant|teilnehm|studier|etudiant|estudiante|alumn|member|auditor|^s?$"
    r"|graduate|estudante|aluno|cursist|студент|学生"
)
_STAFF_ROLE = re.compile(
    r"instructor|teach|assistant|^ta(enrollment)?$|reader|grader|marker|tutor|lecturer|professor"
    r"|faculty|staff|manager|admin|designer|builder|observer|guest|owner|dozent|trainer|lehr"
    r"|hilfskraft|enseignant|profesor|docent|nauczyciel|преподаватель|учитель|教师|教師"
)
_LEFT = re.compile(
    r"dropped|^drop|withdr[ae]w|waitlist|waiting|warteliste|abgemeldet|storniert|cancell?ed|deleted"
    r"|unenrol|not(enrol|regist)|deregist"
)
_NOT_A_PERSON = re.compile(
    r"points(possible)?|date|mogliche?punkte|punktemoglich|(class)?average|mean|median|total.*"
    r"|summe|gesamt.*|durchschnitt|anzahl.*|count|numberof.*"
)


class ListedStudent(Struct, omit_defaults=True):
    """Ids keep the LMS's spelling. `reference` comes from one of our own exports."""

    name: str = ""
    email: str = ""
    login: str = ""
    student_id: str = ""
    canvas_id: str = ""
    sections: list[str] = field(default_factory=list)
    reference: str = ""

    @property
    def key(self) -> str:
        return (self.email or self.login or self.reference).lower()


def person_in(header: Header, cells: dict[str, str]) -> ListedStudent:
    # Brightspace puts a # before its ids.
    login, student_id = (cells.get(name, "").removeprefix("#") for name in ("login", "student_id"))
    email = bare_address(cells.get("email", ""))
    if "@" not in email and fold(email) in ("", "na", "none", "null"):
        email = ""
    if not email and is_address(login):
        email = login
    parts = [cells.get("first_name", ""), cells.get("last_name", "")]
    name = " ".join(parts) if all(parts) else natural_order(cells.get("name", ""))
    canvas = "canvas_id" in header.columns
    sections = re.split(r", and | and |, " if canvas else r"[,;]", cells.get("section", ""))
    return ListedStudent(
        name=name or "".join(parts),
        email=email,
        login=login,
        student_id=student_id,
        canvas_id=cells.get("canvas_id", ""),
        sections=[name.strip()[:150] for name in sections if fold(name) not in ("", "nogroups")],
        reference=cells.get("reference", ""),
    )


def natural_order(name: str) -> str:
    """“Last, First” becomes “First Last”."""
    last, comma, first = name.rpartition(",")
    if not comma or fold(first) in ("jr", "sr", "ii", "iii", "iv"):
        return name
    return f"{first.strip()} {last.strip()}".strip()


def reason_to_skip(person: ListedStudent, cells: dict[str, str], row: list[str]) -> str:
    who = person.name or person.key
    if _STAFF_ROLE.search(fold(cells.get("role", ""))):
        return _("%(who)s is staff (%(role)s)") % {"who": who, "role": cells["role"]}
    if _LEFT.search(fold(cells.get("status", ""))):
        return _("%(who)s is not enrolled (%(status)s)") % {"who": who, "status": cells["status"]}
    test_student = "canvas_id" in cells and re.fullmatch("[0-9a-f]{40}", person.login.lower())
    if test_student or re.search(r"_previewuser$|^demo\.?student", person.login.lower()):
        return _("%s is a preview account") % who
    filled = [cell for cell in row if cell]
    if "@" in person.key:
        return ""
    labels = [cell for cell in filled if not re.fullmatch(r"[\d\W]+|\(.*\)", cell)]
    is_nameless = not (person.key or person.name or person.student_id or "@" in "".join(filled))
    if is_nameless or not fold("".join(filled)) or (labels and _is_total(labels, person)):
        return _("“%s” is not a student") % (labels or filled)[0][:60]
    # A lone cell, in whichever column, is a heading or a note unless it could be a login or an id.
    is_lone = len(filled) == 1 < len(cells) and "@" not in filled[0]
    if is_lone and (" " in filled[0] or (row[0] and not person.key)):
        return _("“%s” has no address or login") % filled[0][:60]
    return ""


def _is_total(labels: list[str], person: ListedStudent) -> bool:
    """Whether the row is a total, such as “Students: 9”. A count is shorter than any id."""
    ids = [text for text in (person.key, person.student_id.lower()) if text != labels[0].lower()]
    has_id = any(not re.fullmatch(r"\d{0,4}|\D*", text) for text in ids)
    has_login = person.key in ids and bool(re.search(r"[^\W\d]", person.key))
    return bool(_NOT_A_PERSON.fullmatch(fold(labels[0]))) and not (has_id or has_login)


def problems_with(
    person: ListedStudent, cells: dict[str, str], header: Header, row: list[str]
) -> Iterator[str]:
    def problem(column: str, reason: str, value: str = "") -> str:
        reason %= value or cells[column][:80]
        parts = {"column": header.headings[header.columns[column]], "reason": reason}
        return _("column “%(column)s”: %(reason)s") % parts

    if any(row[len(header.headings) :]):
        yield _("“%s”: more cells than headings; is a separator unquoted?") % (
            person.name or row[0]
        )
        return
    if person.email and not is_address(person.email):
        yield problem("email", _("“%s” is not an e-mail address"))
    if " " in person.login and not (person.email or person.reference):
        yield problem("login", _("“%s” is not a login"))
    if not person.key:
        column = "email" if "email" in cells else "login"
        yield problem(
            column, _("it is empty, so %s has no address or login"), person.name or _("this row")
        )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", person.student_id, re.IGNORECASE):
        yield problem(
            "student_id", _("“%s” was rounded by a spreadsheet; format the column as text")
        )
    if not _STUDENT_ROLE.search(fold(cells.get("role", ""))):
        yield problem("role", _("“%s” is not a role that we know; write Student or Instructor"))
