"""Personal codes, which give one membership to whoever holds them.

A code never signs anyone in to an existing account. It moves the membership to another account, so
staff who issue one gain nothing in the student's other courses.
"""

import re
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.accounts.signup import SpentError
from classroom.courses.actions import announce_access_change, audit
from classroom.courses.models import AccessCode, Membership, Role
from classroom.courses.models.people import maker_is_still
from classroom.rosters.merging import merge

# No 0 and O, or 1, I and L, as people type codes from paper.
ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
LENGTH = 12
FIRST_LIFETIME = timedelta(days=60)
RESET_LIFETIME = timedelta(days=3)


def live_codes() -> QuerySet[AccessCode]:
    return AccessCode.objects.filter(
        maker_is_still(Role.TA, Role.INSTRUCTOR),
        expires_at__gt=timezone.now(),
        membership__role=Role.STUDENT,
        membership__status=Membership.Status.ACTIVE,
        membership__course__archived=False,
    )


def find_code(typed: str) -> AccessCode | None:
    code = re.sub(f"[^{ALPHABET}]", "", typed.upper())
    return live_codes().filter(code=code).select_related("membership__course").first()


@transaction.atomic
def issue_codes(students: Sequence[Membership], by: Membership) -> list[AccessCode]:
    """A code that still works is kept, so that slips printed earlier stay valid."""
    now = timezone.now()
    codes = AccessCode.objects.filter(membership__in=students)
    codes.exclude(pk__in=live_codes().filter(expires_at__gt=now + timedelta(days=1))).delete()
    have = set(codes.values_list("membership", flat=True))
    needy = [student for student in students if student.pk not in have]
    AccessCode.objects.bulk_create(
        [
            AccessCode(
                membership=student,
                code=get_random_string(LENGTH, ALPHABET),
                expires_at=now + (RESET_LIFETIME if student.user_id else FIRST_LIFETIME),
                made_by=by if student.user_id else None,
            )
            for student in needy
        ],
        ignore_conflicts=True,
    )
    audit(by, _("Issued a code to reset access."), students=[s for s in needy if s.user_id])
    return list(codes.select_related("membership").order_by("membership__name", "membership"))


def spend(code: AccessCode) -> None:
    """Use up the code and take the membership from its old account."""
    if not live_codes().filter(pk=code.pk).delete()[0]:
        raise SpentError
    membership = code.membership
    old = membership.user
    Membership.objects.filter(pk=membership.pk).update(user=None)
    announce_access_change([membership.pk])
    # If the old account has no other use, delete it so that the student can reuse its name.
    if old and not (old.may_create_courses or old.is_staff or old.memberships.exists()):
        User.objects.filter(pk=old.pk).delete()


def can_absorb(own: Membership, membership: Membership) -> bool:
    """`own` may belong to a classmate who stayed signed in, so merge only an unclaimed row."""
    is_free_row = membership.on_roster and membership.user_id is None
    return is_free_row and not (own.on_roster or own.is_staff or own.status == own.Status.DROPPED)


def hand_over(membership: Membership, user: User) -> None:
    membership.refresh_from_db()
    if own := user.memberships.filter(course=membership.course_id).first():
        own.status = Membership.Status.ACTIVE
        merge(own, membership)
        return
    if not membership.on_roster:
        membership.name = str(user)
    membership.user = user
    membership.save()
