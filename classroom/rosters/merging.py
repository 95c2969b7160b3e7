"""Two places that turn out to be one student."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from classroom.courses.actions import announce_access_change
from classroom.courses.models import AccessCode, Course, Membership
from classroom.courses.signals import memberships_merged
from classroom.grading.counting import recount_person
from classroom.grading.models import Standing
from classroom.rosters.importing import IDS
from classroom.rosters.reading.columns import fold


@transaction.atomic
def merge(keep: Membership, duplicate: Membership) -> None:
    """`keep` gets the duplicate's ids, work and marks, and its account if it has none.

    Where both have a lab for an assignment, the duplicate's stays with it, dropped, for replay.
    """
    if duplicate.on_roster and not keep.on_roster:
        keep.name, keep.on_roster = duplicate.name, True
    for name in IDS:
        setattr(keep, name, getattr(keep, name) or getattr(duplicate, name))
        setattr(duplicate, name, "")
    keep.user_id, duplicate.user_id = keep.user_id or duplicate.user_id, None
    keep.claimed_identity = duplicate.claimed_identity = ""
    duplicate.status, duplicate.on_roster = Membership.Status.DROPPED, False
    duplicate.name = _("%s (merged)") % duplicate.name[:130]
    duplicate.save()
    keep.save()
    if keep.user_id:
        # A slip that was printed for either would hand the place, with its work, to its finder.
        AccessCode.objects.filter(membership__in=[keep, duplicate]).delete()
    keep.sections.add(*duplicate.sections.all())
    _move_work(keep, duplicate)
    memberships_merged.send(Membership, keep=keep, duplicate=duplicate)
    announce_access_change([duplicate.pk])
    if not duplicate.labs.exists():
        duplicate.delete()


def _move_work(keep: Membership, duplicate: Membership) -> None:
    duplicate.labs.exclude(assignment__in=keep.labs.values("assignment")).update(membership=keep)
    duplicate.deliveries.exclude(injection__in=keep.deliveries.values("injection")).update(
        membership=keep
    )
    for granted in duplicate.extensions.all():
        extension = keep.extensions.get_or_create(assignment_id=granted.assignment_id)[0]
        extension.keep_later_dates(granted)
        extension.extra_attempts = max(extension.extra_attempts, granted.extra_attempts)
        extension.save()
    keep.course.audit_entries.filter(student=duplicate).update(student=keep)
    for theirs in duplicate.standings.all():
        ours = keep.standings.filter(assignment=theirs.assignment_id).first()
        if ours is None:
            Standing.objects.filter(pk=theirs.pk).update(membership=keep)
            continue
        theirs.results.update(standing=ours)
        if ours.override is None and theirs.override is not None:
            ours.override, ours.comment = theirs.override, theirs.comment
            ours.save(update_fields=["override", "comment"])
        theirs.delete()
    recount_person(keep)


@dataclass
class Claim:
    """Someone who joined, and the unclaimed roster row that they say is theirs."""

    joiner: Membership
    row: Membership | None
    contested: bool = False

    @property
    def value(self) -> str:
        return f"{self.joiner.pk}:{self.row.pk if self.row else 0}"


def _words(text: str) -> tuple[str, ...]:
    """The same for "Last, First" and "first last", an address and its login, or 007 and 7."""
    words = text.partition("@")[0].replace(",", " ").split()
    return tuple(sorted(filter(None, (fold(word).lstrip("0") for word in words))))


def open_claims(course: Course) -> list[Claim]:
    joiners = course.memberships.filter(role="student", on_roster=False).exclude(status="dropped")
    rows: dict[tuple[str, ...], set[Membership]] = {}
    for row in course.students.filter(on_roster=True, user=None):
        for text in filter(None, (row.name, row.email, row.login, row.student_id)):
            rows.setdefault(_words(text), set()).add(row)
    rows.pop((), None)
    claims = []
    for joiner in joiners.exclude(claimed_identity=""):
        found = rows.get(_words(joiner.claimed_identity)) or rows.get(_words(joiner.name), set())
        exact = {row for row in found if row.email.lower() == joiner.claimed_identity.lower()}
        match = next(iter(exact or found)) if len(exact or found) == 1 else None
        if match or joiner.status == Membership.Status.WAITING:
            claims.append(Claim(joiner, match))
    claimants = Counter(claim.row for claim in claims if claim.row)
    for claim in claims:
        claim.contested = claim.row is not None and claimants[claim.row] > 1
    return claims
