"""Sending and withdrawing injections, for the live page and the API."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from classroom.courses.actions import audit
from classroom.courses.models import Assignment, Membership
from classroom.labs.injections import send_injection
from classroom.labs.models import Delivery, SentInjection
from classroom.live.board import Seat
from classroom.live.kinds import describe
from simcore.errors import InputError
from simcore.exercises import Variant, draw_variant
from simcore.exercises.setting import lab_setup
from simcore.units import MINUTE
from simcore.workloads.agenda import rehearse
from simcore.workloads.injections import Injection, Wall


def inject(
    assignment: Assignment,
    injection: Injection,
    students: Sequence[Membership] | None,
    at_minutes: int | None,
    *,
    by: Membership,
    audit_text: str,
) -> SentInjection:
    """Send to these students, or with None to everyone. Raises InputError if it would not work."""
    if students is not None and not students:
        raise InputError(_("That section has no students."))
    _check_against_cluster(assignment, injection)
    at = None if at_minutes is None else at_minutes * MINUTE
    with transaction.atomic():
        sent = send_injection(assignment, injection, author=by.user, at=at, memberships=students)
        only_one = students[0] if students and len(students) == 1 else None
        audit(by, audit_text, students=[only_one], assignment=assignment)
    return sent


@transaction.atomic
def tell_those_online(seats: Sequence[Seat], message: str, by: Membership) -> int:
    """Write to the lab in which each one is working, and say how many it reached."""
    present = defaultdict(list)
    for seat in seats:
        if seat.is_online and seat.assignment:
            present[seat.assignment].append(seat.student)
    wall, reached = Wall(message=message), 0
    text = _("Sent to those online: %s.") % describe(wall)
    for assignment, ids in present.items():
        if "wall" in assignment.version.load().rules.injections:
            students = list(by.course.students.filter(pk__in=ids))
            inject(assignment, wall, students, None, by=by, audit_text=text)
            reached += len(students)
    return reached


@transaction.atomic
def withdraw_injection(sent: SentInjection, by: Membership) -> None:
    audit(by, _("Withdrew: %s.") % describe(sent.injection), assignment=sent.assignment)
    sent.delete()


def with_progress(injections: QuerySet[SentInjection]) -> QuerySet[Any]:
    """Order injections newest first, and count their `recipients` and those `delivered`."""
    return injections.annotate(
        recipients=Count("deliveries"), delivered=Count("deliveries__delivered_at")
    ).order_by("-pk")


def audiences(assignment: Assignment) -> dict[int, str]:
    """Who got each injection that was not for everyone: a section, or the first few names."""
    course = assignment.course
    recipients: dict[int, dict[int, str]] = defaultdict(dict)
    deliveries = Delivery.objects.filter(
        injection__assignment=assignment, injection__to_everyone=False
    ).order_by("membership__name")
    for sent, pk, name in deliveries.values_list("injection", "membership", "membership__name"):
        recipients[sent][pk] = name
    members = defaultdict(set)
    for pk, section in course.students.exclude(sections=None).values_list("pk", "sections__name"):
        members[section].add(pk)
    sections = {frozenset(ids): name for name, ids in members.items()}

    def named(people: dict[int, str]) -> str:
        names = ", ".join(course.distinct_name(*each) for each in islice(people.items(), 3))
        if section := sections.get(frozenset(people)):
            return section if len(people) > 1 else f"{section}: {names}"
        more = {"names": names, "count": len(people) - 3}
        return _("%(names)s and %(count)d more") % more if len(people) > 3 else names

    return {sent: named(people) for sent, people in recipients.items()}


def _check_against_cluster(assignment: Assignment, injection: Injection) -> None:
    """A lab ignores an injection that names a missing node or partition, so try it here."""
    if isinstance(injection, Wall):
        return
    version = assignment.version
    site = version.site_in(assignment.course)
    exercise, pooled = version.load_on(site), version.variants.filter(site=site).first()
    variant = (
        msgspec.msgpack.decode(pooled.packed, type=Variant) if pooled else draw_variant(exercise, 0)
    )
    setup = lab_setup(exercise, variant, "student")
    clouds = assignment.injections.filter(spec__kind="cloud").order_by("pk")
    trials = [
        *(each for _at, each in setup.events),
        *(each.injection for each in clouds),
        injection,
    ]
    for failed in rehearse(setup.cluster, [(0, each) for each in trials])[1]:
        if failed.id == len(trials) - 1:
            raise InputError(
                _("%(cause)s. The nodes are %(nodes)s, and the partitions %(partitions)s.")
                % {
                    "cause": capfirst(failed.error),
                    "nodes": ",".join(group.names for group in setup.cluster.nodes),
                    "partitions": ", ".join(each.name for each in setup.cluster.partitions),
                }
            )
