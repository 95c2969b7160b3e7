"""Load and faults."""

from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from msgspec import Meta, Struct

from classroom.api.routing import Moment, operation
from classroom.courses.access import STAFF
from classroom.courses.models import Membership
from classroom.courses.pages import taught_assignment
from classroom.labs.models import SentInjection
from classroom.live import injecting
from classroom.live.kinds import describe
from simcore.errors import InputError
from simcore.units import MINUTE
from simcore.workloads.injections import Delay, Injection

PATH = "courses/{course_id}/assignments/{assignment_id}/injections/"


class NewInjection(Struct, forbid_unknown_fields=True):
    """An injection goes to everyone unless it has `students`, and now unless `at_minutes`."""

    injection: Injection
    students: Annotated[list[int], Meta(min_length=1)] | None = None
    at_minutes: Delay | None = None


class Sent(Struct):
    """Labs that are offline get it when they return, so `delivered` grows."""

    id: int
    injection: Injection
    at_minutes: int | None
    sent_at: Moment
    recipients: int
    delivered: int


def _described(injections: QuerySet[SentInjection]) -> list[Sent]:
    return [
        Sent(
            each.pk,
            each.injection,
            None if each.at is None else each.at // MINUTE,
            each.created_at,
            each.recipients,
            each.delivered,
        )
        for each in injecting.with_progress(injections)
    ]


@operation("GET", PATH, STAFF)
def list_injections(member: Membership, assignment_id: int) -> list[Sent]:
    """List what has been sent, newest first."""
    return _described(taught_assignment(member, assignment_id).injections.all())


@operation("POST", PATH, STAFF, 201)
def inject(member: Membership, assignment_id: int, body: NewInjection) -> Sent:
    """Send load, a fault or a message to students' labs."""
    assignment, students = taught_assignment(member, assignment_id), None
    if body.students:
        everyone = member.course.students.in_bulk()
        if strangers := set(body.students) - everyone.keys():
            raise InputError(f"students: {min(strangers)} is not a student of this course")
        students = [everyone[pk] for pk in set(body.students)]
    text = _("Sent through the API: %s.") % describe(body.injection)
    sent = injecting.inject(
        assignment, body.injection, students, body.at_minutes, by=member, audit_text=text
    )
    return _described(assignment.injections.filter(pk=sent.pk))[0]


@operation("DELETE", PATH + "{injection_id}/", STAFF, 204)
def withdraw(member: Membership, assignment_id: int, injection_id: int) -> None:
    """Withdraw an injection. A lab that has it keeps it until it is reset."""
    assignment = taught_assignment(member, assignment_id)
    injecting.withdraw_injection(get_object_or_404(assignment.injections, pk=injection_id), member)
