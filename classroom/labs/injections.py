"""Sending load and faults to students' labs."""

from collections.abc import Iterable

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.courses.models import Assignment, Membership, Role
from classroom.labs.models import Delivery, SentInjection
from classroom.labs.notify import refresh_labs
from classroom.lib import sql
from simcore.errors import InputError
from simcore.lab.inputs import Inject
from simcore.units import Millis
from simcore.workloads.injections import Injection

_injections: msgspec.json.Decoder[Injection] = msgspec.json.Decoder(Injection)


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
    if spec["kind"] not in assignment.version.load().rules.injections:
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


def sent_to(lab_id: int, *, delivered: bool) -> dict[int, Inject]:
    """The lab's injections, oldest first, by the ids of their deliveries."""
    query = f"""SELECT delivery.id, sent.id, CAST(sent.spec AS TEXT), sent.at FROM labs_lab lab
        JOIN labs_delivery delivery ON delivery.membership_id = lab.membership_id
        JOIN labs_sentinjection sent ON sent.id = delivery.injection_id
        WHERE lab.id = %s AND sent.assignment_id = lab.assignment_id
        AND delivery.delivered_at IS {"NOT NULL" if delivered else "NULL"} ORDER BY sent.id"""
    return {
        delivery: Inject(sent, _injections.decode(spec), at or 0)
        for delivery, sent, spec, at in sql.all_rows(query, [lab_id])
    }


def mark_delivered(delivery_ids: Iterable[int]) -> None:
    statement = 'UPDATE "labs_delivery" SET delivered_at = %s WHERE id = %s'
    sql.execute(statement, *((timezone.now(), each) for each in delivery_ids))
