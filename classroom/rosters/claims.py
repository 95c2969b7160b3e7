"""Matching people who joined by a link to the roster's rows, which staff then approve."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from classroom.courses.actions import audit
from classroom.courses.models import Course, Membership
from classroom.lib.folding import fold
from classroom.rosters.merging import merge
from classroom.rosters.reading.addresses import is_address


@dataclass
class RosterClaim:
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


def open_claims(course: Course) -> list[RosterClaim]:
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
            claims.append(RosterClaim(joiner, match))
    claimants = Counter(claim.row for claim in claims if claim.row)
    for claim in claims:
        claim.contested = claim.row is not None and claimants[claim.row] > 1
    return claims


@transaction.atomic
def approve(claim: RosterClaim, by: Membership) -> None:
    joiner = claim.joiner
    # A colleague, a second click or a personal code may have taken the row meanwhile.
    free = Membership.objects.filter(user=None).select_for_update()
    if claim.row and not free.filter(pk=claim.row.pk):
        return
    text = _("Approved as %s.") % (claim.row or joiner.claimed_identity)
    audit(by, text, students=[joiner])
    joiner.status = Membership.Status.ACTIVE
    if claim.row:
        merge(joiner, claim.row)
    elif is_address(joiner.claimed_identity):
        joiner.email = joiner.claimed_identity
    joiner.save()


@transaction.atomic
def refuse(joiner: Membership, by: Membership) -> None:
    audit(by, _("Refused as %s.") % joiner.claimed_identity, students=[joiner])
    joiner.claimed_identity = ""
    if joiner.status == Membership.Status.WAITING:
        joiner.status = Membership.Status.DROPPED
    joiner.save()
