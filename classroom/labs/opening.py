"""Giving someone their lab. A worker builds its cluster when they first attach."""

from contextlib import suppress

from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from classroom.courses.models import Assignment, Membership
from classroom.labs.models import Delivery, Lab
from classroom.labs.pool import take_variant


def lab_for(member: Membership, assignment: Assignment) -> Lab:
    labs = Lab.objects.filter(membership=member, assignment=assignment)
    if lab := labs.first():
        return lab
    if assignment.course.archived:
        raise PermissionDenied(_("This course is archived, and you did not open this lab in time."))
    variant = take_variant(assignment.version, assignment.version.site_in(assignment.course))
    # Another tab may be doing the same.
    with suppress(IntegrityError), transaction.atomic():
        lab = Lab.objects.create(membership=member, assignment=assignment)
        lab.attempts.create(
            number=1, version=assignment.version, packed_variant=variant, first_step=1
        )
        if not member.is_staff:
            missed = assignment.injections.filter(to_everyone=True)
            Delivery.objects.bulk_create(
                (Delivery(injection=each, membership=member) for each in missed),
                ignore_conflicts=True,
            )
    return labs.get()
