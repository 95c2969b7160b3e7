"""Changes to courses and assignments, with what must follow from them."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.courses.models import (
    Assignment,
    AuditEntry,
    Course,
    ExerciseVersion,
    Membership,
    Role,
)
from classroom.courses.signals import (
    access_changed,
    assignment_published,
    terms_changed,
)
from simcore.exercises import sandbox_exercise


def audit(
    by: Membership,
    text: str,
    *,
    students: Iterable[Membership | None] = (None,),
    assignment: Assignment | None = None,
) -> None:
    AuditEntry.objects.bulk_create(
        AuditEntry(
            course_id=by.course_id,
            actor_id=by.user_id,
            student=student,
            assignment=assignment,
            text=text,
        )
        for student in students
    )


def announce_access_change(membership_ids: Iterable[int]) -> None:
    ids = list(membership_ids)
    transaction.on_commit(lambda: access_changed.send(Membership, membership_ids=ids))


@transaction.atomic
def set_status(memberships: Sequence[Membership], status: str, by: Membership) -> None:
    """Drop or restore people. Their work stays either way."""
    ids = [membership.pk for membership in memberships]
    Membership.objects.filter(pk__in=ids).update(status=status)
    text = _("Dropped.") if status == Membership.Status.DROPPED else _("Restored.")
    audit(by, text, students=memberships)
    announce_access_change(ids)


@transaction.atomic
def save_assignment(assignment: Assignment) -> Assignment:
    existed = assignment.pk is not None
    assignment.save()
    if existed:
        terms_changed.send(Assignment, assignment=assignment)
    announce_published(assignment)
    return assignment


def announce_published(assignment: Assignment) -> None:
    if assignment.published and assignment.is_graded:
        transaction.on_commit(lambda: assignment_published.send(Assignment, assignment=assignment))


def used_by_students(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Keep the assignments that a student has opened or has a mark for."""
    opened = assignments.filter(labs__membership__role=Role.STUDENT)
    marked = assignments.filter(standings__membership__role=Role.STUDENT)
    return assignments.filter(Q(pk__in=opened.values("pk")) | Q(pk__in=marked.values("pk")))


@transaction.atomic
def delete_unused(assignment: Assignment, by: Membership) -> bool:
    """Delete an assignment unless a student has opened it or has a mark for it."""
    found = Assignment.objects.filter(pk=assignment.pk)
    # The lock stops a student from opening its lab between the check and the deletion.
    found.select_for_update().get()
    if used_by_students(found).exists():
        return False
    audit(by, _("Deleted the assignment “%s”.") % assignment)
    found.delete()
    return True


def set_sandbox(course: Course, version: ExerciseVersion) -> Assignment:
    return course.assignments.update_or_create(
        kind=Assignment.Kind.SANDBOX, defaults={"version": version, "title": "Sandbox"}
    )[0]


def sandbox_version(slurm_conf: str | None = None) -> ExerciseVersion:
    return ExerciseVersion.objects.store("sandbox", sandbox_exercise(slurm_conf))


@transaction.atomic
def create_course(course: Course, instructor: User) -> Membership:
    """Save a new course with its instructor, a sandbox and a join link."""
    course.save()
    set_sandbox(course, sandbox_version())
    course.join_links.create()
    return course.memberships.create(user=instructor, role=Role.INSTRUCTOR, name=str(instructor))
