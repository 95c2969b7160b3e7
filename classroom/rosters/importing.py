"""Bringing a roster into a course. The plan is shown first, and doing it twice changes nothing."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from classroom.courses.actions import audit
from classroom.courses.archiving import changing
from classroom.courses.models import Course, Membership, Section
from classroom.courses.rows import update_rows
from classroom.lib.folding import caseless
from classroom.rosters.reading.roster import Roster
from classroom.rosters.reading.rows import ListedStudent

IDS = ("canvas_id", "email", "login", "student_id")


@dataclass
class PlannedRow:
    """`membership` is unsaved for a newcomer, and otherwise holds the new values."""

    person: ListedStudent
    membership: Membership
    has_new_details: bool = False
    joins: list[str] = field(default_factory=list)
    leaves: list[Section] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        if self.membership.pk is None:
            return "new"
        if self.membership.is_staff:
            return "staff"
        if self.membership.status == Membership.Status.DROPPED:
            return "dropped"
        return "changed" if self.has_new_details or self.joins or self.leaves else "same"


class _Matcher:
    """This finds a roster's people among the course's. Nobody is matched to two rows."""

    def __init__(self, course: Course) -> None:
        everyone = Membership.with_merged.filter(course=course).prefetch_related("sections")
        self.by_pk = {membership.pk: membership for membership in everyone}
        self.unmatched = dict(self.by_pk)
        # Merged entries go first, so that an id which both have leads to the one that was kept.
        self.by_id = {
            (name, caseless(getattr(membership, name))): membership.pk
            for membership in sorted(
                self.by_pk.values(), key=lambda membership: not membership.merged_into_id
            )
            for name in IDS
            if getattr(membership, name)
        }
        self.by_reference = {membership.reference: membership for membership in self.by_pk.values()}

    def match(self, person: ListedStudent) -> Membership | None:
        for name in IDS:
            membership = self.unmatched.get(
                self.by_id.get((name, caseless(getattr(person, name))), 0)
            )
            # A column called "ID" may be a mere row number, so a differing address overrules it.
            if membership and not (name == "student_id" and _contradict(membership, person)):
                return self.unmatched.pop(membership.pk)
        return None


def _contradict(membership: Membership, person: ListedStudent) -> bool:
    pairs = [(membership.email, person.email), (membership.login, person.login)]
    differs = any(ours and theirs and caseless(ours) != caseless(theirs) for ours, theirs in pairs)
    return differs and caseless(membership.name) != caseless(person.name)


def plan(course: Course, roster: Roster) -> tuple[list[PlannedRow], list[Membership]]:
    """What an import would do, and the students of earlier rosters whom this one lacks."""
    matcher, rows = _Matcher(course), []
    named = {caseless(name) for person in roster.people for name in person.sections}
    for person in roster.people:
        exported = matcher.by_reference.get(person.reference)
        membership = (
            exported or matcher.match(person) or Membership(course=course, name=person.key[:150])
        )
        if exported or membership.merged_into_id:
            rows.append(
                PlannedRow(person, matcher.by_pk[membership.merged_into_id or membership.pk])
            )
        else:
            rows.append(_planned(person, membership, named))
    listed = {row.membership.pk for row in rows}
    return rows, [each for each in course.students.filter(on_roster=True) if each.pk not in listed]


def _planned(person: ListedStudent, membership: Membership, named_in_file: set[str]) -> PlannedRow:
    row = PlannedRow(person, membership)
    for name in ("name", *IDS):
        if (value := getattr(person, name)) and value != getattr(membership, name):
            row.has_new_details = True
            setattr(membership, name, value)
    membership.on_roster = True
    had = (
        {caseless(section.name): section for section in membership.sections.all()}
        if membership.pk
        else {}
    )
    if wanted := {caseless(name): name for name in person.sections}:
        row.joins = [name for key, name in wanted.items() if key not in had]
        row.leaves = [
            section
            for key, section in had.items()
            if key not in wanted and (key in named_in_file or not section.by_hand)
        ]
    return row


def carry_out(roster: Roster, by: Membership) -> str:
    """Import the roster, and return a sentence that says what was done."""
    with changing(by.course_id) as course:
        rows = [row for row in plan(course, roster)[0] if row.outcome in ("new", "changed")]
        new = [row.membership for row in rows if row.outcome == "new"]
        changed = [row.membership for row in rows if row.outcome == "changed"]
        Membership.objects.bulk_create(new)
        update_rows(changed, ["name", "on_roster", *IDS])
        _move_between_sections(course, rows)
        if roster.grade_columns:
            course.lms_columns = roster.grade_columns
            course.save(update_fields=["lms_columns"])
        counts = {"new": len(new), "changed": len(changed)}
        summary = _("Imported a roster: %(new)d added, %(changed)d updated.") % counts
        if rows:
            audit(by, summary)
    return summary


def _move_between_sections(course: Course, rows: list[PlannedRow]) -> None:
    sections = course.sections_named((name for row in rows for name in row.joins), by_hand=False)
    course.sections.filter(pk__in=[each.pk for each in sections.values()]).update(by_hand=False)
    link = Membership.sections.through
    link.objects.bulk_create(
        link(membership_id=row.membership.pk, section_id=sections[name].pk)
        for row in rows
        for name in row.joins
    )
    for section in {section for row in rows for section in row.leaves}:
        section.members.remove(*(row.membership for row in rows if section in row.leaves))
