"""Sending load and faults to students' labs."""

from collections.abc import Iterable

import msgspec
from django.db import transaction
from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.courses.models import Assignment, Membership, Role
from classroom.labs.models import Delivery, SentInjection
from classroom.labs.notify import refresh_labs
from simcore.errors import InputError
from simcore.units import Millis
from simcore.workloads.injections import Injection


@transaction.atomic
def send_injection(
    assignment: Assignment,
    injection: Injection,
    *,
    author: User | None,
    at: Millis | None = None,
    memberships: Iterable[Membership] | None = None,
) -> SentInjection:
    """Send to these people or, with no `memberships`, to every student, present and future.

    `at` counts from the start of each lab. Whoever is offline gets it when they come back.
    """
    spec = msgspec.to_builtins(injection)
    if spec["kind"] not in assignment.version.load().injections:
        raise InputError(_("This exercise does not allow that kind of injection."))
    sent = assignment.injections.create(
        spec=spec, at=at, to_everyone=memberships is None, author=author
    )
    if memberships is None:
        students = assignment.course.memberships.filter(role=Role.STUDENT)
        ids = set(students.filter(status=Membership.Status.ACTIVE).values_list("pk", flat=True))
    else:
        ids = {each.pk for each in memberships}
    Delivery.objects.bulk_create(Delivery(injection=sent, membership_id=pk) for pk in ids)
    labs = assignment.labs.filter(membership__deliveries__injection=sent)
    refresh_labs(labs.values_list("pk", flat=True))
    return sent
