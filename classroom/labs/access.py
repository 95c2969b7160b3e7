"""Who may use which lab. The same check admits a connection and later confirms it."""

from collections.abc import Sequence
from dataclasses import dataclass

from classroom.courses.models import Assignment, Membership
from classroom.labs.models import Lab
from classroom.signon.sessions import signed_in_users


@dataclass(frozen=True, slots=True)
class Claim:
    session_key: str
    lab_id: int


@dataclass(frozen=True, slots=True)
class Grant:
    user_id: int
    membership_id: int
    writes: bool


def check(claims: Sequence[Claim]) -> dict[Claim, Grant]:
    """Grants for the claims that hold, in a fixed number of queries however many there are."""
    users = signed_in_users({claim.session_key for claim in claims})
    rows = Lab.objects.filter(pk__in={claim.lab_id for claim in claims})
    labs = {pk: rest for pk, *rest in rows.values_list("pk", "membership_id", "assignment_id")}
    assignments = Assignment.objects.select_related("course").in_bulk(
        {each for _, each in labs.values()}
    )
    places = Membership.objects.filter(user_id__in=users.values(), status=Membership.Status.ACTIVE)
    members = {
        (each.user_id, each.course_id): each
        for each in places.only("user", "course", "role").order_by()
    }

    grants = {}
    for claim in claims:
        if claim.session_key in users and claim.lab_id in labs:
            user_id, (owner_id, assignment_id) = users[claim.session_key], labs[claim.lab_id]
            assignment = assignments[assignment_id]
            member = members.get((user_id, assignment.course_id))
            if member and member.pk == owner_id and assignment.is_visible_to(member):
                grants[claim] = Grant(user_id, member.pk, writes=not assignment.course.archived)
            elif member and member.is_staff:
                grants[claim] = Grant(user_id, member.pk, writes=False)
    return grants
