"""Bringing a roster into a course. The plan is shown first, and doing it twice changes nothing."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from classroom.courses.actions import audit
from classroom.courses.models import Course, Membership, Section
from classroom.courses.rows import update_rows
from classroom.rosters.reading.roster import Roster
from classroom.rosters.reading.rows import Person

IDS = ("canvas_id", "email", "login", "student_id")


@dataclass
class Step:
    """`place` is unsaved for a newcomer, and otherwise holds the new values."""

    person: Person
    place: Membership
    changes: list[str] = field(default_factory=list)
    new_sections: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> str:
        if self.place.pk is None:
            return "new"
        if self.place.is_staff:
            return "staff"
        if self.place.status == Membership.Status.DROPPED:
            return "dropped"
        return "changed" if self.changes or self.new_sections else "same"


class _Places:
    """The course's places by each of their ids. Each is handed out once."""

    def __init__(self, course: Course) -> None:
        self.free = {place.pk: place for place in course.memberships.prefetch_related("sections")}
        self.by_id = {
            (name, getattr(place, name).lower()): place.pk
            for place in self.free.values()
            for name in IDS
            if getattr(place, name)
        }
        self.by_reference = {place.reference: place.pk for place in self.free.values()}

    def take_exported(self, person: Person) -> Membership | None:
        return self.free.pop(self.by_reference.get(person.place, 0), None)

    def take(self, person: Person) -> Membership | None:
        for name in IDS:
            place = self.free.get(self.by_id.get((name, getattr(person, name).lower()), 0))
            # A column called "ID" may be a mere row number, so it never outvotes an address.
            if place and not (name == "student_id" and _contradict(place, person)):
                return self.free.pop(place.pk)
        return None


def _contradict(place: Membership, person: Person) -> bool:
    pairs = [(place.email, person.email), (place.login, person.login)]
    differs = any(ours and theirs and ours.lower() != theirs.lower() for ours, theirs in pairs)
    return differs and place.name.casefold() != person.name.casefold()


def plan(course: Course, roster: Roster) -> tuple[list[Step], list[Membership]]:
    """What an import would do, and the roster's earlier students whom this file lacks."""
    places = _Places(course)
    steps = []
    for person in roster.people:
        if exported := places.take_exported(person):
            steps.append(Step(person, exported))
            continue
        place = places.take(person) or Membership(course=course, name=person.key[:150])
        step = Step(person, place)
        for name in ("name", *IDS):
            if (value := getattr(person, name)) and value != getattr(place, name):
                step.changes.append(name)
                setattr(place, name, value)
        place.on_roster = True
        had = {section.name for section in place.sections.all()} if place.pk else set()
        step.new_sections = [name for name in dict.fromkeys(person.sections) if name not in had]
        steps.append(step)
    active = (p for p in places.free.values() if p.status == Membership.Status.ACTIVE)
    return steps, [place for place in active if place.on_roster and not place.is_staff]


@transaction.atomic
def carry_out(roster: Roster, by: Membership) -> str:
    """Return a sentence that says what was done."""
    # The lock makes a double click import once.
    course = Course.objects.select_for_update().get(pk=by.course_id)
    steps = [step for step in plan(course, roster)[0] if step.outcome in ("new", "changed")]
    new = [step.place for step in steps if step.outcome == "new"]
    changed = [step.place for step in steps if step.outcome == "changed"]
    Membership.objects.bulk_create(new)
    update_rows(changed, ["name", "on_roster", *IDS])
    names = {name for step in steps for name in step.new_sections}
    sections = [Section(course=course, name=name) for name in sorted(names)]
    Section.objects.bulk_create(sections, ignore_conflicts=True)
    section_ids = dict(course.sections.values_list("name", "pk"))
    link = Membership.sections.through
    link.objects.bulk_create(
        link(membership_id=step.place.pk, section_id=section_ids[name])
        for step in steps
        for name in step.new_sections
    )
    if roster.grade_columns:
        course.lms_columns = roster.grade_columns
        course.save(update_fields=["lms_columns"])
    counts = {"new": len(new), "changed": len(changed)}
    summary = _("Imported a roster: %(new)d added, %(changed)d updated.") % counts
    if steps:
        audit(by, summary)
    return summary
