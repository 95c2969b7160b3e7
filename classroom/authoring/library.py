"""The exercises that a course can assign: the built-in ones and its own."""

import secrets
from dataclasses import dataclass
from functools import cache

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from classroom.background.tasks import in_background, task
from classroom.courses.models import Assignment, Course, CourseExercise, ExerciseVersion, Membership
from classroom.courses.pages import ids_in
from simcore.errors import InputError
from simcore.exercises import Exercise, builtin_exercises, draw_variant, load_exercise

Files = dict[str, bytes]


@dataclass(frozen=True)
class Builtin:
    name: str
    files: Files
    exercise: Exercise


@cache
def builtins() -> dict[str, Builtin]:
    return {
        name: Builtin(name, files, load_exercise(files))
        for name, files in builtin_exercises().items()
    }


def builtin_version(name: str) -> ExerciseVersion:
    return ExerciseVersion.objects.store(name, builtins()[name].files)


def versions_in(course: Course) -> QuerySet[ExerciseVersion]:
    return ExerciseVersion.objects.filter(exercise__course=course)


def find_version(member: Membership, source: str, *, proven: bool = False) -> ExerciseVersion:
    """By a built-in's name or the id of one of the course's versions, or 404."""
    if source in builtins():
        return builtin_version(source)
    versions = versions_in(member.course).filter(pk__in=ids_in([source]))
    return get_object_or_404(versions.filter(is_proven=True) if proven else versions)


@transaction.atomic
def save_version(
    name: str, files: Files, by: Membership, exercise: CourseExercise | None = None
) -> ExerciseVersion:
    """Add a version to `exercise`, or to a new one, and have it proven."""
    exercise = exercise or by.course.exercises.create(name=name)
    version = ExerciseVersion.objects.store(name, files, exercise=exercise, author_id=by.user_id)
    if version.is_being_proven:
        in_background(prove, version.pk)
    return version


@task("authoring.prove")
def prove(version_id: int) -> None:
    """Draw a variant, which succeeds only if the solution passes and the wrong attempts fail."""
    version = ExerciseVersion.objects.get(pk=version_id)
    copies = ExerciseVersion.objects.filter(digest=version.digest).exclude(exercise=None)
    try:
        draw_variant(version.load(), secrets.randbits(62))
    except InputError as error:
        copies.filter(is_proven=False).update(proof_error=str(error))
    else:
        copies.update(is_proven=True, proof_error="")


def trial_of(course: Course, version: ExerciseVersion) -> Assignment:
    trials = course.assignments.filter(kind=Assignment.Kind.TRIAL, version=version)
    return trials.first() or course.assignments.create(
        kind=Assignment.Kind.TRIAL, version=version, title=version.title, published=False
    )
