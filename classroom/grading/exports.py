"""Grades as plain CSV and in the format that each LMS imports, and job histories."""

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
_FULL_MARKS = re.compile(r"(?:Total Pts: (?:up to )?|MaxPoints:)(\d+(?:,\d{3})*(?:\.\d+)?)")
# What a grade item is out of unless its teacher changed that, and always if an import makes it.
MOODLE_FULL_MARKS = 100


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell if cell == "-" else _FORMULA_START.sub(r"\1'", cell)
    return "" if cell is None else f"{cell:.2f}".rstrip("0").rstrip(".")


def as_csv(rows: Iterable[Row], *, quote_all: bool = False) -> str:
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(map(_text, row) for row in rows)
    return out.getvalue()


@dataclass(frozen=True)
class Column:
    """An assignment to export, with the heading and full marks that staff gave for the LMS."""

    assignment: Assignment
    heading: str = ""
    out_of: float | None = None

    @property
    def points(self) -> float:
        return self.assignment.version.points

    def scaled(self, mark: float | None, usual: float | None = None) -> float | None:
        """The mark on the LMS's scale, which is the `usual` one unless staff gave another."""
        out_of = self.out_of or usual
        return mark * out_of / self.points if mark and out_of and self.points else mark


@dataclass
class Sheet:
    """The marks to export, and the LMS's own headings as the last roster file had them."""

    columns: list[Column]
    students: list[tuple[Membership, list[float | None]]]
    lms_columns: list[str]

    def headings(self, lms_suffix: str = "") -> list[str]:
        """The instructor's heading, or the LMS's column of the same title, or the title."""
        headings: list[str] = []
        for column in self.columns:
            title = column.assignment.title
            pattern = re.compile(re.escape(title) + lms_suffix, re.IGNORECASE)
            known = next(filter(pattern.fullmatch, self.lms_columns), None)
            heading = column.heading or known or title
            # The same heading twice would overwrite one assignment's marks with the other's.
            is_taken = heading.casefold() in map(str.casefold, headings)
            headings.append(f"{title} #{column.assignment.pk}" if is_taken else heading)
        return headings

    def scaled_to(self, headings: list[str]) -> Iterator[tuple[Membership, list[float | None]]]:
        """Blackboard's and Brightspace's headings say what their columns are out of."""
        found = map(_FULL_MARKS.search, headings)
        scales = [float(each[1].replace(",", "")) if each else None for each in found]
        for student, marks in self.students:
            yield student, list(map(Column.scaled, self.columns, marks, scales))


def _sections(student: Membership, separator: str) -> str:
    return separator.join(section.name for section in student.sections.all())


def _plain(sheet: Sheet) -> Iterator[Row]:
    def title(column: Column) -> str:
        weight = column.assignment.weight
        note = "" if weight is None else f", weight {weight:g}"
        return f"{column.assignment.title} (of {column.points:g}{note})"

    titles, assignments = map(title, sheet.columns), [each.assignment for each in sheet.columns]
    yield ["Name", "Email", "Login", "Student ID", "Section", *titles, "Total", "batchlab ID"]
    for student, marks in sheet.students:
        account = student.user.username if student.user and not student.email else ""
        identity = [student.name, student.email, student.login or account, student.student_id]
        total = sum(map(Assignment.weighted, assignments, marks))
        yield [*identity, _sections(student, ", "), *marks, total, student.reference]


def _canvas(sheet: Sheet) -> Iterator[Row]:
    """Canvas scales a percentage to its column. Points Possible counts only for a new column."""

    def cell(column: Column, mark: float | None) -> Cell:
        if mark is None or not column.points:
            return mark
        return f"{round(100 * mark / column.points, 3):g}%"

    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *sheet.headings(r" \(\d+\)")]
    yield ["Points Possible", "", "", "", "", *(c.out_of or c.points for c in sheet.columns)]
    for student, marks in sheet.students:
        ids = [student.canvas_id, student.student_id, student.login or student.email]
        yield [student.name, *ids, _sections(student, " and "), *map(cell, sheet.columns, marks)]


def _moodle(sheet: Sheet) -> Iterator[Row]:
    """Moodle takes numbers as they are, and refuses a whole file for one that is too high."""

    def cell(column: Column, mark: float | None) -> Cell:
        scaled = column.scaled(mark, MOODLE_FULL_MARKS)
        return "-" if scaled is None else min(scaled, column.out_of or MOODLE_FULL_MARKS)

    yield ["Email address", "ID number", *sheet.headings()]
    for student, marks in sheet.students:
        yield [student.email, student.student_id, *map(cell, sheet.columns, marks)]


def _blackboard(sheet: Sheet) -> Iterator[Row]:
    headings = sheet.headings(r"( \[.*\])? ?\|\d+")
    yield ["Username", *headings]
    for student, marks in sheet.scaled_to(headings):
        yield [student.login, *marks]


def _brightspace(sheet: Sheet) -> Iterator[Row]:
    suffix = " Points Grade( <.*>)?"
    headings = sheet.headings(suffix)
    items = [re.sub(suffix + "$", "", heading) + " Points Grade" for heading in headings]
    yield ["OrgDefinedId", "Username", *items, "End-of-Line Indicator"]
    for student, marks in sheet.scaled_to(headings):
        ids = [f"#{text}" if text else "" for text in (student.student_id, student.login)]
        yield [*ids, *marks, "#"]


@dataclass(frozen=True)
class Format:
    """An LMS refuses a whole file for one row that it cannot match, so such rows are left out."""

    label: str
    rows: Callable[[Sheet], Iterator[Row]]
    matches: Callable[[Membership], object]
    encoding: str = "utf-8"
    quote_all: bool = False


FORMATS = {
    "csv": Format("CSV", _plain, lambda s: True, encoding="utf-8-sig"),
    "canvas": Format(
        "Canvas", _canvas, lambda s: s.canvas_id or s.student_id or s.login or s.email
    ),
    "moodle": Format("Moodle", _moodle, lambda s: s.email),
    "blackboard": Format("Blackboard", _blackboard, lambda s: s.login, quote_all=True),
    "brightspace": Format("Brightspace", _brightspace, lambda s: s.student_id or s.login),
}


def export_grades(
    course: Course, columns: list[Column], format: Format, *, missing: float | None = None
) -> bytes:
    ids = [column.assignment.pk for column in columns]
    found = Standing.objects.filter(assignment__in=ids).values_list(
        "membership", "assignment", MARK
    )
    marks = {
        (student, assignment): points for student, assignment, points in found if points is not None
    }
    students = [
        (student, [marks.get((student.pk, each), missing) for each in ids])
        for student in course.students.select_related("user").prefetch_related("sections")
        if format.matches(student)
    ]
    rows = format.rows(Sheet(columns, students, course.lms_columns))
    return as_csv(rows, quote_all=format.quote_all).encode(format.encoding)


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
