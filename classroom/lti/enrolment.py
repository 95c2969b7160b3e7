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


def admit_member(visit: Visit, context: Context, user: User) -> Membership:
    """The user's membership, made or brought up to date. An archived course admits nobody new."""
    own = context.course.memberships.filter(user=user)
    try:
        with changing(context.course_id):
            return _admit_member(visit, context, user, own.first())
    except ArchivedError:
        if membership := own.first():
            return membership
        raise LaunchError(_("This course has ended.")) from None


def _admit_member(visit: Visit, context: Context, user: User, own: Membership | None) -> Membership:
    role, member = visit.message.role, visit.member()
    if not (role or member):
        raise LaunchError(_("You are not a student or a teacher of this course, or it has ended."))
    if member is None:
        return _enrol(visit, context, user, own)
    if member.membership.user_id not in (None, user.pk):
        text = _("Another account holds your place. Ask the course’s staff to reset your access.")
        raise LaunchError(text)
    if own is None:
        member.membership.user = user
        member.membership.save(update_fields=["user"])
        AccessCode.objects.filter(membership=member.membership).delete()
    elif own != member.membership:
        merge(own, member.membership)
        member.membership = own
    fill_in_name(member, visit.message)
    follow_role(member, role, may_promote=True)
    return member.membership


def _enrol(visit: Visit, context: Context, user: User, own: Membership | None) -> Membership:
    message = visit.message
    # Staff are then offered the roster row that the address matches, as for anyone who joins.
    membership = own or context.course.memberships.create(
        user=user,
        name=message.full_name or str(user),
        role=message.role,
        claimed_identity=message.address or message.full_name,
    )
    context.members.create(subject=message.sub, membership=membership, role=message.role)
    if membership.status != Status.DROPPED:
        _change(membership, max(membership.role, message.role, key=RANKS.index), Status.ACTIVE)
    return membership


def fill_in_name(member: Member, person: Named) -> None:
    """While an LMS shares no names, people are listed by their address, id or account."""
    membership = member.membership
    stand_ins = {
        member.subject[:150],
        membership.email,
        membership.user.username if membership.user else "",
    }
    if membership.name in stand_ins and person.full_name not in ("", membership.name):
        membership.name = person.full_name
        membership.save(update_fields=["name"])


def follow_role(member: Member, role: str, *, may_promote: bool = False) -> None:
    """Apply a change in the LMS. What staff set here stands until the LMS's role changes."""
    if role == member.role:
        return
    had_left, member.role = not member.role, role
    member.save(update_fields=["role"])
    membership = member.membership
    if highest := max(membership.lms_members.values_list("role", flat=True), key=RANKS.index):
        new = highest if may_promote else min(highest, membership.role, key=RANKS.index)
        _change(membership, new, Status.ACTIVE if had_left else membership.status)
    else:
        _change(membership, membership.role, Status.DROPPED)


def _change(membership: Membership, role: str, status: str) -> None:
    if (role, status) == (membership.role, membership.status):
        return
    instructors = membership.course.memberships.filter(role=Role.INSTRUCTOR, status=Status.ACTIVE)
    if list(instructors) == [membership]:
        return
    membership.role, membership.status = role, status
    membership.save(update_fields=["role", "status"])
    AccessCode.objects.filter(membership=membership).delete()
    state = {"role": membership.get_role_display(), "status": membership.get_status_display()}
    text = _("The LMS made this %(role)s, %(status)s.") % state
    AuditEntry.objects.create(course_id=membership.course_id, student=membership, text=text)
    announce_access_change([membership.pk])


def on_memberships_merged(keep: Membership, duplicate: Membership, **_: object) -> None:
    duplicate.lms_members.update(membership=keep)
