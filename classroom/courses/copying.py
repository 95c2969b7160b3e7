"""Copying a course to a new term."""

from datetime import datetime, timedelta

from django.db import transaction

from classroom.accounts.models import User
from classroom.courses.actions import create_course, save_assignment, set_sandbox
from classroom.courses.models import (
    Assignment,
    Course,
    ExerciseVersion,
    Membership,
    PassingRule,
)
from classroom.courses.signals import (
    course_copied,
)


@transaction.atomic
def copy_course(source: Course, course: Course, instructor: User, shift: timedelta) -> Membership:
    """Copy exercises, assignments and sections to a new term. People and their work stay behind."""
    course.teaching_notes = source.teaching_notes
    course.site_key = source.site_key
    member = create_course(course, instructor)
    for site in source.sites.filter(key=source.site_key):
        course.sites.create(key=site.key, packed=site.packed, report=site.report)
    for section in source.sections.all():
        course.sections.create(name=section.name, by_hand=section.by_hand)
    copies: dict[int, ExerciseVersion] = {}
    for exercise in source.exercises.all():
        exercise_copy = course.exercises.create(name=exercise.name)
        for version in exercise.versions.defer(None):
            original_id, version.pk, version.exercise = version.pk, None, exercise_copy
            version.save(force_insert=True)
            copies[original_id] = version
    units: dict[int | None, int] = {}
    for unit in source.units.all():
        original_id, unit.pk, unit.course = unit.pk, None, course
        unit.starts_at = _shifted(unit.starts_at, source, course, shift)
        unit.save()
        units[original_id] = unit.pk
    assignments: dict[int, Assignment] = {}
    for assignment in source.assignments.exclude(kind=Assignment.Kind.TRIAL):
        assignments[assignment.pk], assignment.unit_id = assignment, units.get(assignment.unit_id)
        version = copies.get(assignment.version_id, assignment.version)
        if assignment.is_graded:
            _copy_assignment(assignment, course, version, shift)
        else:
            set_sandbox(course, version)
    links = Assignment.prerequisites.through.objects.filter(from_assignment__course=source)
    for later, needed in links.values_list("from_assignment", "to_assignment"):
        assignments[later].prerequisites.add(assignments[needed])
    for rule in PassingRule.objects.filter(course=source):
        rule.pk, rule.course = None, course
        rule.save()
    course_copied.send(Course, source=source, course=course)
    return member


def _shifted(
    moment: datetime | None, source: Course, course: Course, shift: timedelta
) -> datetime | None:
    """Shift in local time, so that 23:59 stays 23:59 across a change to summer time."""
    return moment and (moment.astimezone(source.zone) + shift).replace(tzinfo=course.zone)


def _copy_assignment(
    assignment: Assignment, course: Course, version: ExerciseVersion, shift: timedelta
) -> None:
    for field in ("opens_at", "due_at", "closes_at"):
        moment = _shifted(getattr(assignment, field), assignment.course, course, shift)
        setattr(assignment, field, moment)
    assignment.pk, assignment.course, assignment.version = None, course, version
    assignment.lms_column = ""
    save_assignment(assignment)
