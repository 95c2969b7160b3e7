"""Turning a path into a course's units and assignments. Following it again adds nothing twice."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils.translation import gettext as _

from classroom.authoring import library
from classroom.courses.actions import (
    announce_access_change,
    audit,
    save_assignment,
    used_by_students,
)
from classroom.courses.models import (
    Assignment,
    Course,
    ExerciseVersion,
    Membership,
    PassingRule,
    Unit,
)
from classroom.passing.certificates import issue_due
from classroom.paths.definition import Entry, Path, PathUnit, read_path
from simcore.errors import InputError
from simcore.exercises import builtin_exercises


@dataclass
class Outcome:
    """`kept` are those whose version, dates or limits were left alone, as students use them."""

    added: list[Assignment] = field(default_factory=list)
    kept: list[Assignment] = field(default_factory=list)


def read_for(course: Course, content: bytes) -> Path:
    own = course.exercises.values_list("name", flat=True)
    return read_path(content, {*builtin_exercises(), *own})


@transaction.atomic
def follow(
    path: Path, by: Membership, start: datetime | None = None, *, draw_ahead: bool = True
) -> Outcome:
    """`draw_ahead` has variants of each new assignment proven before students ask for them."""
    course, outcome = Course.objects.select_for_update().get(pk=by.course_id), Outcome()
    versions = _versions(course, path)
    if path.passing:
        # Those who met the old rule keep what they earned.
        issue_due(course)
        course.assignments.update(required_to_pass=False)
    assigned = list(course.graded_assignments.select_related("version__exercise").order_by("-pk"))
    existing = {(each.version.exercise or each.version).name: each for each in assigned}
    had_assignments = {each.unit_id for each in assigned}
    used = set(used_by_students(course.assignments.all()).values_list("pk", flat=True))
    placed: dict[str, Assignment] = {}
    for planned, unit in _units(course, path, versions, start):
        for position, entry in enumerate(planned.entries):
            version = versions[entry.exercise]
            assignment = existing.get(entry.exercise) or Assignment(
                course=course, version=version, title=version.title
            )
            assignment.unit, assignment.position = unit, position
            assignment.title = entry.title or assignment.title
            assignment.required_to_pass |= entry.required
            terms = {"version": version, **_terms(path, planned, entry, start and unit.starts_at)}
            if assignment.pk not in used:
                _set_terms(assignment, terms)
            elif any(getattr(assignment, name) != value for name, value in terms.items()):
                outcome.kept.append(assignment)
            if assignment.pk is None:
                outcome.added.append(assignment)
            if draw_ahead:
                save_assignment(assignment)
            else:
                assignment.save()
            assignment.prerequisites.set(placed[name] for name in entry.after)
            placed[entry.exercise] = assignment
    # A unit that has lost all its assignments was renamed in the path, or taken out of it.
    emptied = course.units.filter(pk__in=had_assignments - {None}, assignments=None)
    emptied.exclude(title__in=[unit.title for unit in path.units]).delete()
    _set_notes_and_rule(course, path)
    audit(by, _("Followed the path “%s”.") % path.title)
    announce_access_change(course.students.values_list("pk", flat=True))
    return outcome


def _versions(course: Course, path: Path) -> dict[str, ExerciseVersion]:
    """The course's own exercise goes before a built-in one of the same name."""
    own = library.latest_versions(course)
    found = {}
    for name in (entry.exercise for entry in path.entries):
        found[name] = version = own.get(name) or library.builtin_version(name)
        if version.is_being_proven:
            raise InputError(_("%s is still being proven. Try again in a minute.") % name)
        if not version.is_proven:
            causes = {"name": name, "cause": version.proof_error}
            raise InputError(_("The proof of %(name)s failed: %(cause)s") % causes)
    return found


def _units(
    course: Course, path: Path, versions: dict[str, ExerciseVersion], start: datetime | None
) -> Iterator[tuple[PathUnit, Unit]]:
    """Save the path's units after the course's others. One without a day follows the last."""
    others = {unit.pk: unit for unit in course.units.all()}
    by_title = {unit.title: unit for unit in others.values()}
    units = [by_title.get(each.title) or Unit(course=course) for each in path.units]
    for unit in units:
        others.pop(unit.pk, None)
    for position, unit in enumerate(others.values()):
        Unit.objects.filter(pk=unit.pk).update(position=position)
    day, moment = 1, start
    for position, (planned, unit) in enumerate(zip(path.units, units, strict=True), len(others)):
        lengths = (versions[each.exercise].load().rules.minutes or 0 for each in planned.entries)
        unit.title, unit.summary, unit.position = planned.title, planned.summary, position
        unit.minutes = planned.minutes or sum(lengths) or None
        unit.notes = planned.notes or unit.notes
        if start and moment:
            if planned.day and planned.day != day:
                # On the wall clock, so that 10:00 stays 10:00 across a change to summer time.
                day = planned.day
                moment = start.astimezone(course.zone) + timedelta(days=day - 1)
            unit.starts_at = moment.astimezone(course.zone)
            moment = moment.astimezone(UTC) + timedelta(minutes=unit.minutes or 0)
        unit.save()
        yield planned, unit


def _terms(
    path: Path, unit: PathUnit, entry: Entry, starts_at: datetime | None
) -> dict[str, object]:
    """What the path leaves out stays as staff have set it."""
    due_at = starts_at and unit.due_at(starts_at)
    terms = {
        "opens_at": starts_at if unit.opens_at_start else None,
        "due_at": due_at,
        "late_penalty": path.late_penalty if due_at else None,
        "time_limit": entry.time_limit,
        "attempt_limit": entry.attempts,
        "weight": entry.weight,
    }
    return {name: value for name, value in terms.items() if value is not None}


def _set_terms(assignment: Assignment, terms: dict[str, object]) -> None:
    for name, value in terms.items():
        setattr(assignment, name, value)
    dates = list(filter(None, [assignment.opens_at, assignment.due_at, assignment.closes_at]))
    if dates != sorted(dates):
        text = _("The path’s dates do not fit those that “%s” already has. Clear those first.")
        raise InputError(text % assignment)


def _set_notes_and_rule(course: Course, path: Path) -> None:
    if path.notes:
        course.teaching_notes = path.notes
        course.save(update_fields=["teaching_notes"])
    if rule := path.passing:
        fields = {"mark": rule.mark, "total": rule.total, "policy": rule.policy}
        defaults = {"title": rule.title or course.title, **fields}
        PassingRule.objects.update_or_create(course=course, defaults=defaults)
