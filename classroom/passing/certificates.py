"""Issuing, listing and withdrawing certificates.

A student can come to pass with no action of anyone's, as when hidden results appear. So whatever
shows certificates first issues those that are due.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from allauth.account.models import EmailAddress
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.accounts.templatetags.installation import absolute
from classroom.courses.actions import audit
from classroom.courses.models import Course, Membership, PassingRule
from classroom.passing.models import Certificate
from classroom.passing.progress import Need, progress_of


@dataclass(frozen=True)
class Passed:
    """A student with a valid certificate. `email` is from the roster, or else confirmed by mail."""

    student: int
    name: str
    email: str
    login: str
    student_id: str
    sign_in_name: str
    issued_at: datetime
    policy_accepted_at: datetime | None
    certificate: str


def rule_of(course: Course) -> PassingRule | None:
    return PassingRule.objects.filter(course=course).first()


def issue_due(course: Course, only: Membership | None = None) -> None:
    if course.archived or not (rule := rule_of(course)):
        return
    waiting = course.students.filter(certificate=None)
    found = progress_of(rule, waiting.filter(pk=only.pk) if only else waiting)
    due = [
        Certificate(
            membership_id=student,
            title=rule.title,
            needs=list(map(_described, progress.needs)),
            policy_accepted_at=progress.accepted_at,
        )
        for student, progress in found.items()
        if progress.has_passed
    ]
    # Another request may be issuing the same.
    Certificate.objects.bulk_create(due, ignore_conflicts=True)


def _described(need: Need) -> str:
    what = need.assignment or _("The course as a whole")
    text = _("%(what)s: at least %(percent)d%%") if need.percent < 100 else _("%(what)s: 100%%")
    return text % {"what": what, "percent": need.percent}


def certificates_in(course: Course) -> QuerySet[Certificate]:
    issue_due(course)
    found = Certificate.objects.filter(membership__course=course, membership__merged_into=None)
    return found.select_related("membership__user").defer("needs")


def who_passed(course: Course) -> list[Passed]:
    valid = certificates_in(course).filter(withdrawn_at=None, membership__in=course.students)
    addresses = EmailAddress.objects.filter(verified=True, user__memberships__course=course)
    confirmed = dict(addresses.order_by("primary").values_list("user", "email"))
    return [
        Passed(
            student=(student := each.membership).pk,
            name=student.name,
            email=student.email or confirmed.get(student.user_id, ""),
            login=student.login,
            student_id=student.student_id,
            sign_in_name=student.user.username if student.user else "",
            issued_at=each.issued_at,
            policy_accepted_at=each.policy_accepted_at,
            certificate=absolute(each.get_absolute_url()),
        )
        for each in valid
    ]


@transaction.atomic
def set_withdrawn(student: Membership, is_withdrawn: bool, by: Membership) -> None:
    other = Certificate.objects.filter(membership=student, withdrawn_at__isnull=is_withdrawn)
    if other.update(withdrawn_at=timezone.now() if is_withdrawn else None):
        text = _("Certificate withdrawn.") if is_withdrawn else _("Certificate restored.")
        audit(by, text, students=[student])


def cancel_unearned(rule: PassingRule, by: Membership) -> None:
    """Unlike a withdrawn certificate, a cancelled one can be earned again."""
    holders = rule.course.memberships.exclude(certificate=None)
    holders = holders.filter(certificate__withdrawn_at=None)
    found = progress_of(rule, holders)
    short = [each for each in holders if not found[each.pk].has_passed]
    Certificate.objects.filter(membership__in=short).delete()
    audit(by, _("Certificate cancelled by a new rule."), students=short)


def before_archiving(instance: Course, raw: bool, **kwargs: Any) -> None:
    """Issue the certificates that are due, since an archived course can issue none."""
    if instance.archived and not raw:
        for stored in Course.objects.filter(pk=instance.pk):
            issue_due(stored)


def on_merged(keep: Membership, duplicate: Membership, **kwargs: Any) -> None:
    """Move a certificate to `keep`. If both have one, both stay, so that their links work."""
    known = keep.acceptances.values("policy")
    duplicate.acceptances.exclude(policy__in=known).update(membership=keep)
    if not Certificate.objects.filter(membership=keep).exists():
        Certificate.objects.filter(membership=duplicate).update(membership=keep)
