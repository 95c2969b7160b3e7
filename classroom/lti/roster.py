"""Roster sync (Names and Role Provisioning Services 2.0)."""

from contextlib import closing, suppress

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.background.tasks import task
from classroom.courses.archiving import ArchivedError, changing
from classroom.courses.models import Membership, Role
from classroom.lti.claims import ROSTER_SCOPE, RosterEntry, RosterPage
from classroom.lti.enrolment import RANKS, Status, fill_in_name, follow_role
from classroom.lti.models import Context, Member
from classroom.lti.services import LmsClient, LmsError
from classroom.rosters.reading.tables import MAX_ROWS

MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


@task("lti.sync_roster")
def sync_roster(context_id: int) -> None:
    found = Context.objects.filter(pk=context_id, course__archived=False)
    if not (context := found.select_related("platform").first()):
        return
    newest = context.members.aggregate(pk=Max("pk", default=0))["pk"]
    try:
        entries = _fetch(context)
    except LmsError as error:
        found.update(roster_error=str(error))
        return
    with suppress(ArchivedError), changing(context.course_id):
        # Someone whose first launch came during the fetch may be missing from its answer.
        members = list(context.members.filter(pk__lte=newest).select_related("membership__user"))
        kept = _leaving_at_end_of_term(members, entries)
        changed = sum(_follow(m, entries.get(m.subject)) for m in members if m not in kept)
        counts = {"changed": changed, **_add_students(context, entries)}
        summary = _("%(added)d added, %(changed)d changed or dropped.") % counts
        if counts["left_out"]:
            more = _("%(left_out)d seem to be here already, and are matched at their first visit.")
            summary = f"{summary} {more % counts}"
        warning = _(
            "The LMS no longer lists most students, as when a term ends, so they were not dropped."
            " Export their marks and archive the course, or drop them under People."
        )
        found.update(
            roster_synced_at=timezone.now(),
            roster_summary=summary,
            roster_error=warning if kept else "",
        )


def _fetch(context: Context) -> dict[str, RosterEntry]:
    """The whole roster or an error, because those who are missing from it get dropped."""
    entries: dict[str, RosterEntry] = {}
    with closing(LmsClient(context, ROSTER_SCOPE)) as client:
        for page in client.pages(context.roster_url, MEDIA_TYPE, RosterPage):
            entries |= {entry.user_id: entry for entry in page.members if entry.role}
            if len(entries) > MAX_ROWS:
                raise LmsError(_("The roster has more than %d people.") % MAX_ROWS)
    if not entries:
        raise LmsError(_("The LMS sent an empty roster, so nothing was changed."))
    return entries


def _leaving_at_end_of_term(members: list[Member], entries: dict[str, RosterEntry]) -> set[Member]:
    """Moodle omits enrolments that have ended. Dropping a whole class would empty its exports."""
    students = [
        m for m in members if m.role == Role.STUDENT and m.membership.status == Status.ACTIVE
    ]
    missing = {member for member in students if member.subject not in entries}
    return missing if 2 * len(missing) > len(students) else set()


def _follow(member: Member, entry: RosterEntry | None) -> bool:
    """Bring one person up to date, and say whether their role changed."""
    role, before = entry.role if entry else "", member.roster_role
    if role != before:
        member.roster_role = role
        member.save(update_fields=["roster_role"])
    if entry:
        fill_in_name(member, entry)
        _fill_in_ids(member.membership, entry)
    # A staff role waits for a launch, which shows that the account here is this person's.
    promotes = role != Role.STUDENT and RANKS.index(role) > RANKS.index(member.role)
    # Moodle lists a non-editing teacher as a learner, yet launches them as an instructor.
    always_differed = role == Role.STUDENT and member.role and before in (None, Role.STUDENT)
    if role == member.role or promotes or always_differed:
        return False
    follow_role(member, role)
    return True


def _fill_in_ids(membership: Membership, entry: RosterEntry) -> None:
    ids = membership.email or entry.address, membership.student_id or entry.student_id
    if membership.on_roster and ids != (membership.email, membership.student_id):
        membership.email, membership.student_id = ids
        membership.save(update_fields=["email", "student_id"])


def _add_students(context: Context, entries: dict[str, RosterEntry]) -> dict[str, int]:
    members = Member.objects.filter(
        context__course=context.course_id, context__platform=context.platform_id
    )
    # Someone in two of the course's LMS sections has one membership.
    memberships = dict(members.values_list("subject", "membership"))
    have = set(context.members.values_list("subject", flat=True))
    students = [e for e in entries.values() if e.role == Role.STUDENT and e.user_id not in have]
    others = context.course.memberships.filter(lms_members=None)
    rows = others.values_list("name", "email", "student_id", "claimed_identity")
    taken = {text.casefold() for row in rows for text in row if text}
    new: dict[str, Membership] = {}
    for entry in students:
        membership = Membership(
            course_id=context.course_id,
            name=entry.full_name or entry.address or entry.user_id[:150],
            email=entry.address,
            student_id=entry.student_id,
            on_roster=True,
        )
        # People can edit these in an LMS, so a match is left for staff to approve.
        likeness = {
            text.casefold() for text in (membership.name, membership.email, membership.student_id)
        }
        if entry.user_id not in memberships and not likeness & taken:
            new[entry.user_id] = membership
    Membership.objects.bulk_create(new.values())
    memberships |= {subject: membership.pk for subject, membership in new.items()}
    linked = Member.objects.bulk_create(
        Member(
            context=context,
            subject=e.user_id,
            membership_id=memberships[e.user_id],
            role=Role.STUDENT,
        )
        for e in students
        if e.user_id in memberships
    )
    return {"added": len(new), "left_out": len(students) - len(linked)}
