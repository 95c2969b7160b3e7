"""The SQL of a grade. It is written out, as building a query costs more than running it.

Writing a result locks its standing, and does nothing unless all that was read is still true.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from django.db import connection

from classroom.courses.models import Assignment, Extension, Membership
from classroom.grading.counting import BULKY_FIELDS
from classroom.grading.models import Result, Standing
from classroom.lib.sql import columns_of, execute, first_row, values_of

_TABLES = """grading_standing standing
    JOIN courses_membership member ON member.id = standing.membership_id
    JOIN courses_assignment assignment ON assignment.id = standing.assignment_id
    JOIN courses_course course ON course.id = assignment.course_id
    LEFT JOIN courses_extension extension
        ON extension.membership_id = member.id AND extension.assignment_id = assignment.id"""
# All that a mark and its feedback depend on, besides the results.
_INPUTS = {
    "standing": "handed_in hints_unlocked help_wanted_at",
    "member": "id role",
    "assignment": "version_id due_at closes_at late_penalty time_limit hide_results",
    "course": "time_zone",
    "extension": "due_at closes_at extra_minutes",
}
_INPUTS_AS_TEXT = " || '|' || ".join(
    f"COALESCE(CAST({table}.{column} AS TEXT), '')"
    for table, columns in _INPUTS.items()
    for column in columns.split()
)
_UNCHANGED = f"""SELECT 1 FROM {_TABLES}
    WHERE standing.id = %s AND standing.revision = %s AND {_INPUTS_AS_TEXT} = %s"""
_LIGHT = ", ".join(f'"{f.column}"' for f in Result._meta.fields if f.name not in BULKY_FIELDS)


class Stamp(NamedTuple):
    """The state of a standing when it was read."""

    standing: int
    revision: int
    inputs: str


def lock_standing(lab_id: int, *, waits: bool) -> Stamp | None:
    """Lock the student's standing. None means that it is missing or, without `waits`, locked."""
    # Through the lab's row, as a merge may have moved the lab since a worker loaded it.
    row = first_row(
        f"""SELECT standing.id, standing.revision, {_INPUTS_AS_TEXT} FROM {_TABLES}
        JOIN labs_lab lab ON lab.membership_id = member.id AND lab.assignment_id = assignment.id
        WHERE lab.id = %s {_locking(waits)}""",
        [lab_id],
    )
    return Stamp(*row) if row else None


def read_standing(lab_id: int) -> Standing:
    """The standing of the lab's student, with their `membership`, `assignment` and `extension`."""
    [standing] = Standing.objects.raw(
        """SELECT standing.* FROM grading_standing standing JOIN labs_lab lab
        ON lab.membership_id = standing.membership_id AND lab.assignment_id = standing.assignment_id
        WHERE lab.id = %s""",
        [lab_id],
    )
    member, assignment = standing.membership_id, standing.assignment_id
    [standing.membership] = Membership.objects.raw(
        "SELECT id, role FROM courses_membership WHERE id = %s", [member]
    )
    [standing.assignment] = Assignment.objects.raw(
        "SELECT * FROM courses_assignment WHERE id = %s", [assignment]
    )
    extensions = Extension.objects.raw(
        "SELECT * FROM courses_extension WHERE membership_id = %s AND assignment_id = %s",
        [member, assignment],
    )
    standing.extension = next(iter(extensions), None)
    return standing


def read_results(owner: Literal["standing", "attempt"], key: int) -> list[Result]:
    """The results, oldest first and without their bulky fields."""
    sql = f"SELECT {_LIGHT} FROM grading_result WHERE {owner}_id = %s ORDER BY done_at, id"
    return list(Result.objects.raw(sql, [key]))


def read_latest(attempt_id: int) -> Result | None:
    """The attempt's last result, with its checks and questions."""
    sql = f"""SELECT {_LIGHT}, checks, questions FROM grading_result WHERE attempt_id = %s
        ORDER BY done_at DESC, id DESC LIMIT 1"""
    return next(iter(Result.objects.raw(sql, [attempt_id])), None)


def read_evidence(result_id: int) -> bytes:
    return bytes(first_row("SELECT evidence FROM grading_result WHERE id = %s", [result_id])[0])


def is_unchanged(stamp: Stamp) -> bool:
    return bool(first_row(_UNCHANGED, stamp))


def write_result(result: Result, fields: Sequence[str], stamp: Stamp) -> bool:
    """Add the result, or replace the one with its key. False if the stamp is out of date."""
    unchanged = f"EXISTS ({_UNCHANGED} {_locking(waits=False)})"
    columns, values = columns_of(Result, tuple(fields)), values_of(result, fields)
    if result.pk:
        sql = f'UPDATE "grading_result" SET {_assignments(columns)} WHERE id = %s AND {unchanged}'
        values.append(result.pk)
    else:
        places = ", ".join(["%s"] * len(columns))
        sql = f'INSERT INTO "grading_result" ({", ".join(columns)}) SELECT {places}'
        sql += f" WHERE {unchanged}"
    if row := first_row(f"{sql} RETURNING id", [*values, *stamp]):
        result.pk = row[0]
    return bool(row)


def write_rows(rows: Sequence[Result] | Sequence[Standing], fields: Sequence[str]) -> None:
    """Update these fields. The caller must hold the locks of the standings."""
    if rows:
        assignments = _assignments(columns_of(type(rows[0]), tuple(fields)))
        sql = f'UPDATE "{rows[0]._meta.db_table}" SET {assignments} WHERE id = %s'
        execute(sql, *([*values_of(row, fields), row.pk] for row in rows))


def _locking(waits: bool) -> str:
    """SQLite locks no rows: a transaction holds the whole database."""
    if connection.vendor == "sqlite":
        return ""
    return "FOR UPDATE OF standing" if waits else "FOR UPDATE OF standing SKIP LOCKED"


def _assignments(columns: list[str]) -> str:
    return ", ".join(f"{column} = %s" for column in columns)
