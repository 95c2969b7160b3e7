"""Who may use which lab. The same check admits a connection and later confirms it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from classroom.courses.models import Assignment, Extension, Membership
from classroom.labs.models import Lab, Sitting
from classroom.signon.sessions import key_holders, signed_in_users


@dataclass(frozen=True, slots=True)
class Claim:
    """`credential` is a session's key, or the fingerprint of an SSH key."""

    credential: str
    lab_id: int
    is_ssh_key: bool = False


@dataclass(frozen=True, slots=True)
class Grant:
    user_id: int
    membership_id: int
    may_write: bool
    # The end of an exam's sitting, after which the lab can only be read.
    until: datetime | None = None

    @property
    def writes(self) -> bool:
        return self.may_write and (self.until is None or timezone.now() < self.until)


def check(claims: Sequence[Claim]) -> dict[Claim, Grant]:
    """Grants for the claims that hold, in a fixed number of queries however many there are."""
    users = _claimants(claims)
    rows = Lab.objects.filter(pk__in={claim.lab_id for claim in claims})
    labs = {pk: rest for pk, *rest in rows.values_list("pk", "membership_id", "assignment_id")}
    assignments = Assignment.objects.select_related("course").in_bulk(
        {each for _, each in labs.values()}
    )
    user_ids = {each for several in users.values() for each in several}
    places = Membership.objects.filter(user_id__in=user_ids, status=Membership.Status.ACTIVE)
    members = {
        (each.user_id, each.course_id): each
        for each in places.only("user", "course", "role").order_by()
    }

    exams = {pk: (owner, assignments[of]) for pk, (owner, of) in labs.items()}
    ends = _ends_of_sittings({pk: each for pk, each in exams.items() if each[1].is_exam})

    grants = {}
    for claim in claims:
        for user_id in users[claim] if claim.lab_id in labs else ():
            owner_id, assignment_id = labs[claim.lab_id]
            assignment = assignments[assignment_id]
            member = members.get((user_id, assignment.course_id))
            if member and member.pk == owner_id and assignment.is_visible_to(member):
                writes = not assignment.course.archived
                if member.is_staff or not assignment.is_exam:
                    grants[claim] = Grant(user_id, member.pk, writes)
                elif claim.lab_id in ends:
                    grants[claim] = Grant(user_id, member.pk, writes, ends[claim.lab_id])
            elif member and member.is_staff:
                grants.setdefault(claim, Grant(user_id, member.pk, may_write=False))
    return grants


def _claimants(claims: Sequence[Claim]) -> dict[Claim, list[int]]:
    """Find the ids of each claim's users. Several accounts may list one SSH key."""
    keys = {each.credential for each in claims if not each.is_ssh_key}
    fingerprints = {each.credential for each in claims if each.is_ssh_key}
    sessions = signed_in_users(keys) if keys else {}
    holders = key_holders(fingerprints) if fingerprints else {}
    signed_in = {key: [user_id] for key, user_id in sessions.items()}
    return {
        each: (holders if each.is_ssh_key else signed_in).get(each.credential, [])
        for each in claims
    }


def _ends_of_sittings(labs: dict[int, tuple[int, Assignment]]) -> dict[int, datetime | None]:
    """`labs` gives each lab's owner and exam. One that has had no sitting is left out."""
    if not labs:
        return {}
    owners, exams = zip(*labs.values(), strict=True)
    granted = Extension.objects.filter(membership__in=owners, assignment__in=set(exams))
    extensions = {(each.membership_id, each.assignment_id): each for each in granted}
    ends = {}
    for sitting in Sitting.objects.filter(lab__in=labs):
        owner, exam = labs[sitting.lab_id]
        ends[sitting.lab_id] = sitting.ends_at(exam.terms(extensions.get((owner, exam.pk))))
    return ends
