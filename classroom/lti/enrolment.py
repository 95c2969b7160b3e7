"""What a role in the LMS's course gives in the course that it is linked to."""

from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.courses.actions import announce_access_change
from classroom.courses.archiving import ArchivedError, changing
from classroom.courses.models import AccessCode, AuditEntry, Membership, Role
from classroom.lti.claims import Named
from classroom.lti.launches import LaunchError, Visit
from classroom.lti.models import Context, Member
from classroom.rosters.merging import merge

Status = Membership.Status
RANKS = ["", Role.STUDENT, Role.TA, Role.INSTRUCTOR]


def take_place(visit: Visit, context: Context, user: User) -> Membership:
    """The user's membership, made or brought up to date. An archived course admits nobody new."""
    own = context.course.memberships.filter(user=user)
    try:
        with changing(context.course_id):
            return _take_place(visit, context, user, own.first())
    except ArchivedError:
        if place := own.first():
            return place
        raise LaunchError(_("This course has ended.")) from None


def _take_place(visit: Visit, context: Context, user: User, own: Membership | None) -> Membership:
    role, member = visit.message.role, visit.member()
    if not (role or member):
        raise LaunchError(_("You are not a student or a teacher of this course, or it has ended."))
    if member is None:
        return _enrol(visit, context, user, own)
    if member.place.user_id not in (None, user.pk):
        text = _("Another account holds your place. Ask the course’s staff to reset your access.")
        raise LaunchError(text)
    if own is None:
        member.place.user = user
        member.place.save(update_fields=["user"])
        AccessCode.objects.filter(membership=member.place).delete()
    elif own != member.place:
        merge(own, member.place)
        member.place = own
    fill_in_name(member, visit.message)
    follow_role(member, role, may_promote=True)
    return member.place


def _enrol(visit: Visit, context: Context, user: User, own: Membership | None) -> Membership:
    message = visit.message
    # Staff are then offered the roster row that the address matches, as for anyone who joins.
    place = own or context.course.memberships.create(
        user=user,
        name=message.full_name or str(user),
        role=message.role,
        claimed_identity=message.address or message.full_name,
    )
    context.members.create(subject=message.sub, place=place, role=message.role)
    if place.status != Status.DROPPED:
        _change(place, max(place.role, message.role, key=RANKS.index), Status.ACTIVE)
    return place


def fill_in_name(member: Member, person: Named) -> None:
    """While an LMS shares no names, people are listed by their address, id or account."""
    place = member.place
    stand_ins = {member.subject[:150], place.email, place.user.username if place.user else ""}
    if place.name in stand_ins and person.full_name not in ("", place.name):
        place.name = person.full_name
        place.save(update_fields=["name"])


def follow_role(member: Member, role: str, *, may_promote: bool = False) -> None:
    """Apply a change in the LMS. What staff set here stands until the LMS's role changes."""
    if role == member.role:
        return
    had_left, member.role = not member.role, role
    member.save(update_fields=["role"])
    place = member.place
    if highest := max(place.lms_members.values_list("role", flat=True), key=RANKS.index):
        new = highest if may_promote else min(highest, place.role, key=RANKS.index)
        _change(place, new, Status.ACTIVE if had_left else place.status)
    else:
        _change(place, place.role, Status.DROPPED)


def _change(place: Membership, role: str, status: str) -> None:
    if (role, status) == (place.role, place.status):
        return
    instructors = place.course.memberships.filter(role=Role.INSTRUCTOR, status=Status.ACTIVE)
    if list(instructors) == [place]:
        return
    place.role, place.status = role, status
    place.save(update_fields=["role", "status"])
    AccessCode.objects.filter(membership=place).delete()
    state = {"role": place.get_role_display(), "status": place.get_status_display()}
    text = _("The LMS made this %(role)s, %(status)s.") % state
    AuditEntry.objects.create(course_id=place.course_id, student=place, text=text)
    announce_access_change([place.pk])


def on_memberships_merged(keep: Membership, duplicate: Membership, **_: object) -> None:
    duplicate.lms_members.update(place=keep)
