"""Sending load and faults to students' labs."""

from collections.abc import Iterable

import msgspec
from django.db import connection, transaction
from django.db.models import Value
from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.background.statements import insert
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
        _address_to_all(sent)
    else:
        insert([Delivery(injection=sent, membership=each) for each in set(memberships)])
    labs = assignment.labs.filter(membership__deliveries__injection=sent)
    refresh_labs(labs.values_list("pk", flat=True), only_injections=True)
    return sent


def _address_to_all(sent: SentInjection) -> None:
    """In the database, since making a row for each student here would hold up their sockets."""
    students = sent.assignment.course.memberships.filter(
        role=Role.STUDENT, status=Membership.Status.ACTIVE
    )
    rows, values = students.order_by().values_list(Value(sent.pk), "pk").query.sql_with_params()
    with connection.cursor() as cursor:
        table = Delivery._meta.db_table
        cursor.execute(f"INSERT INTO {table} (injection_id, membership_id) {rows}", values)
