"""Exercises, and the assignments made of them."""

import msgspec
from django.forms import model_to_dict
from django.http import Http404
from msgspec import UNSET, Struct, UnsetType

from classroom.api.routing import Moment, RefusalError, operation, valid
from classroom.authoring import library
from classroom.courses import models
from classroom.courses.access import INSTRUCTORS, STAFF
from classroom.courses.actions import delete_unused
from classroom.courses.forms import AssignmentForm
from classroom.courses.models import Membership
from classroom.courses.pages import graded_assignment
from simcore.errors import InputError


class Exercise(Struct):
    """`id` is a built-in's name, or the number of one version of the course's own."""

    id: str
    title: str
    points: float


class Assignment(Struct):
    """`kind` is `graded` or `sandbox`. `injections` are the kinds that it allows."""

    id: int
    kind: str
    title: str
    points: float
    injections: list[str]
    published: bool
    opens_at: Moment | None
    due_at: Moment | None
    closes_at: Moment | None
    late_penalty: int
    attempt_limit: int | None
    time_limit: int | None
    access_code: str
    weight: float | None
    required_to_pass: bool
    hide_results: bool
    leaderboard: bool


class Terms(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is left out stays as it is. Times need an offset, and `late_penalty` is % per day.

    `time_limit` is in minutes. `weight` is what full marks add to the course's total.
    """

    title: str | UnsetType = UNSET
    published: bool | UnsetType = UNSET
    opens_at: Moment | UnsetType | None = UNSET
    due_at: Moment | UnsetType | None = UNSET
    closes_at: Moment | UnsetType | None = UNSET
    late_penalty: int | UnsetType = UNSET
    attempt_limit: int | UnsetType | None = UNSET
    time_limit: int | UnsetType | None = UNSET
    access_code: str | UnsetType = UNSET
    weight: float | UnsetType | None = UNSET
    hide_results: bool | UnsetType = UNSET
    leaderboard: bool | UnsetType = UNSET


class NewAssignment(Terms, kw_only=True):
    exercise: str


def _described(assignment: models.Assignment) -> Assignment:
    derived = {
        "points": assignment.version.points,
        "injections": sorted(assignment.version.load().rules.injections),
    }
    return msgspec.convert({**model_to_dict(assignment), **derived}, Assignment, strict=False)


def _store(assignment: models.Assignment, terms: Terms, by: Membership) -> Assignment:
    given = {name: getattr(terms, name) for name in Terms.__struct_fields__}
    changes = {name: value for name, value in given.items() if value is not UNSET}
    form = AssignmentForm({**model_to_dict(assignment), **changes}, instance=assignment)
    for name, value in changes.items():
        if value and name not in form.fields:
            raise InputError(f"{name}: this exercise has no such setting")
    valid(form).store(by)
    return _described(assignment)


@operation("GET", "courses/{course_id}/exercises/", STAFF)
def list_exercises(member: Membership) -> list[Exercise]:
    """List what can be assigned."""
    builtins = [(name, each.exercise) for name, each in library.builtins().items()]
    own = library.versions_in(member.course).filter(is_proven=True)
    return [
        *(Exercise(name, exercise.title, exercise.points) for name, exercise in builtins),
        *(Exercise(str(version.pk), str(version), version.points) for version in own),
    ]


@operation("GET", "courses/{course_id}/assignments/", STAFF)
def list_assignments(member: Membership) -> list[Assignment]:
    """List the assignments and the sandbox."""
    return [_described(each) for each in member.course.taught_assignments]


@operation("POST", "courses/{course_id}/assignments/", INSTRUCTORS, 201)
def assign(member: Membership, body: NewAssignment) -> Assignment:
    """Assign an exercise."""
    try:
        version = library.find_version(member, body.exercise, proven=True)
    except Http404:
        raise InputError("exercise: this is not the id of one that can be assigned") from None
    new = models.Assignment(course=member.course, version=version, title=version.title)
    return _store(new, body, member)


@operation("PATCH", "courses/{course_id}/assignments/{assignment_id}/", INSTRUCTORS)
def change_assignment(member: Membership, assignment_id: int, body: Terms) -> Assignment:
    """Change an assignment's title, dates or limits. Its marks are counted anew."""
    return _store(graded_assignment(member, assignment_id), body, member)


@operation("DELETE", "courses/{course_id}/assignments/{assignment_id}/", INSTRUCTORS, 204)
def delete_assignment(member: Membership, assignment_id: int) -> None:
    """Delete an assignment that no student has opened."""
    if not delete_unused(graded_assignment(member, assignment_id), member):
        raise RefusalError(409, "Students have work or marks here. Unpublish it instead.")
