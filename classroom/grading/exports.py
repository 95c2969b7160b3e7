"""Grades as plain CSV and in the shape that each LMS imports, and job histories."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import QuerySet

from classroom.courses.models import Assignment, Course, Membership
from classroom.grading.models import MARK, Standing
from classroom.labs.models import JobRecord
from simcore.units import SECOND

Cell = str | float | None
Row = Sequence[Cell]

# After a semicolon or tab too, where a spreadsheet set up for another country starts a new cell.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell if cell == "-" else _FORMULA_START.sub(r"\1'", cell)
    return "" if cell is None else f"{cell:.2f}".rstrip("0").rstrip(".")


def as_csv(rows: Iterable[Row], *, quote_all: bool = False) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(_text, row) for row in rows)
    return out.getvalue()


@dataclass
class Sheet:
    """The marks to export, and the LMS's own headings as the last roster file had them."""

    assignments: list[Assignment]
    students: list[tuple[Membership, list[float | None]]]
    lms_columns: list[str]

    def headings(self, lms_suffix: str = "") -> list[str]:
        """The instructor's heading, or the LMS's column of the same title, or the title."""
        headings: list[str] = []
        for each in self.assignments:
            pattern = re.compile(re.escape(each.title) + lms_suffix, re.IGNORECASE)
            known = next(filter(pattern.fullmatch, self.lms_columns), None)
            heading = each.lms_column or known or each.title
            # The same heading twice would overwrite one assignment's marks with the other's.
            is_taken = heading.casefold() in map(str.casefold, headings)
            headings.append(f"{each.title} #{each.pk}" if is_taken else heading)
        return headings


def _sections(student: Membership, separator: str) -> str:
    return separator.join(section.name for section in student.sections.all())


def _plain(sheet: Sheet) -> Iterator[Row]:
    titles = [f"{each.title} (of {each.version.points:g})" for each in sheet.assignments]
    yield ["Name", "Email", "Login", "Student ID", "Section", *titles, "Total", "batchlab ID"]
    for student, marks in sheet.students:
        account = student.user.username if student.user and not student.email else ""
        identity = [student.name, student.email, student.login or account, student.student_id]
        total = sum(filter(None, marks))
        yield [*identity, _sections(student, ", "), *marks, total, student.reference]


def _canvas(sheet: Sheet) -> Iterator[Row]:
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *sheet.headings(r" \(\d+\)")]
    yield ["Points Possible", "", "", "", "", *(each.version.points for each in sheet.assignments)]
    for student, marks in sheet.students:
        ids = [student.canvas_id, student.student_id, student.login or student.email]
        yield [student.name, *ids, _sections(student, " and "), *marks]


def _moodle(sheet: Sheet) -> Iterator[Row]:
    yield ["Email address", "ID number", *sheet.headings()]
    for student, marks in sheet.students:
        yield [student.email, student.student_id, *("-" if m is None else m for m in marks)]


def _blackboard(sheet: Sheet) -> Iterator[Row]:
    yield ["Username", *sheet.headings(r"( \[.*\])? ?\|\d+")]
    for student, marks in sheet.students:
        yield [student.login, *marks]


def _brightspace(sheet: Sheet) -> Iterator[Row]:
    suffix = " Points Grade"
    items = [heading.removesuffix(suffix) + suffix for heading in sheet.headings(suffix)]
    yield ["OrgDefinedId", "Username", *items, "End-of-Line Indicator"]
    for student, marks in sheet.students:
        ids = [f"#{text}" if text else "" for text in (student.student_id, student.login)]
        yield [*ids, *marks, "#"]


@dataclass(frozen=True)
class Shape:
    """An LMS refuses a whole file for one row that it cannot match, so such rows are left out."""

    label: str
    rows: Callable[[Sheet], Iterator[Row]]
    matches: Callable[[Membership], object]
    encoding: str = "utf-8"
    quote_all: bool = False


SHAPES = {
    "csv": Shape("CSV", _plain, lambda s: True, encoding="utf-8-sig"),
    "canvas": Shape("Canvas", _canvas, lambda s: s.canvas_id or s.student_id or s.login or s.email),
    "moodle": Shape("Moodle", _moodle, lambda s: s.email),
    "blackboard": Shape("Blackboard", _blackboard, lambda s: s.login, quote_all=True),
    "brightspace": Shape("Brightspace", _brightspace, lambda s: s.student_id or s.login),
}


def export_grades(
    course: Course, assignments: list[Assignment], shape: Shape, *, missing: float | None = None
) -> bytes:
    standings = Standing.objects.filter(assignment__in=assignments)
    found = standings.values_list("membership", "assignment", MARK)
    marks = {
        (student, assignment): points for student, assignment, points in found if points is not None
    }
    students = [
        (student, [marks.get((student.pk, each.pk), missing) for each in assignments])
        for student in course.students.select_related("user").prefetch_related("sections")
        if shape.matches(student)
    ]
    rows = shape.rows(Sheet(assignments, students, course.lms_columns))
    return as_csv(rows, quote_all=shape.quote_all).encode(shape.encoding)


_JOB_COLUMNS = {
    "student": "attempt__lab__membership__name",
    "email": "attempt__lab__membership__email",
    "student_id": "attempt__lab__membership__student_id",
    "assignment": "attempt__lab__assignment__title",
    "attempt": "attempt__number",
    "job_id": "label",
    "job_name": "name",
    "partition": "partition",
    "state": "state",
    "exit_code": "exit_code",
    "nodes": "nodes",
    "cpus": "cpus",
    "time_limit_seconds": "time_limit",
    "submit": "submit",
    "start": "start",
    "end": "end",
}


def export_jobs(jobs: QuerySet[JobRecord]) -> bytes:
    def rows() -> Iterator[Row]:
        yield list(_JOB_COLUMNS)
        ordered = jobs.order_by("attempt__lab__membership", "attempt", "job_id")
        for *cells, limit, submit, start, end in ordered.values_list(*_JOB_COLUMNS.values()):
            yield [*cells, limit and limit / SECOND, *map(_simulated_time, (submit, start, end))]

    return as_csv(rows()).encode("utf-8-sig")


def _simulated_time(millis: int | None) -> str:
    return "" if millis is None else f"{datetime.fromtimestamp(millis // SECOND, UTC):%FT%T}"
