"""Marks."""

from django.db.models import QuerySet
from msgspec import Struct, structs

from classroom.api.routing import Moment, operation, valid
from classroom.courses.access import STAFF
from classroom.courses.models import Membership
from classroom.courses.pages import graded_assignment, student_in
from classroom.grading import adjustments
from classroom.grading.forms import OverrideForm
from classroom.grading.models import MARK, Standing

IN_ASSIGNMENT = "courses/{course_id}/assignments/{assignment_id}/grades/"


class Grade(Struct):
    """`points` counts: the `override` if there is one, or else `earned`, after `penalty` %."""

    student: int
    assignment: int
    points: float | None
    earned: float | None
    override: float | None
    comment: str
    penalty: int
    complete: bool
    done_at: Moment | None


class Override(Struct, forbid_unknown_fields=True):
    """The student sees the comment. With null `points`, the automatic mark counts again.

    More than full marks needs `is_bonus`, which is extra credit.
    """

    points: float | None
    comment: str = ""
    is_bonus: bool = False


def _described(standings: QuerySet[Standing]) -> list[Grade]:
    rows = standings.order_by("assignment", "membership").values_list(
        "membership",
        "assignment",
        MARK,
        "earned",
        "override",
        "comment",
        "penalty",
        "is_complete",
        "best__done_at",
    )
    return [Grade(*row) for row in rows]


def _marks(member: Membership) -> QuerySet[Standing]:
    return Standing.objects.filter(membership__in=member.course.students, assignment__kind="graded")


@operation("GET", "courses/{course_id}/grades/", STAFF)
def list_grades(member: Membership) -> list[Grade]:
    """List every mark. A student who has not begun an assignment has none for it."""
    return _described(_marks(member))


@operation("GET", IN_ASSIGNMENT, STAFF)
def list_assignment_grades(member: Membership, assignment_id: int) -> list[Grade]:
    """List one assignment's marks."""
    return _described(_marks(member).filter(assignment=graded_assignment(member, assignment_id)))


@operation("PUT", IN_ASSIGNMENT + "{student_id}/", STAFF)
def override(member: Membership, assignment_id: int, student_id: int, body: Override) -> Grade:
    """Override one student's mark."""
    assignment, student = graded_assignment(member, assignment_id), student_in(member, student_id)
    form = OverrideForm(assignment.version.points, None, data=structs.asdict(body))
    given = valid(form).cleaned_data
    adjustments.override(assignment, student, given["points"], given["comment"], by=member)
    return _described(student.standings.filter(assignment=assignment))[0]
