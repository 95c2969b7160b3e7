"""The exercises that a course can assign: the built-in ones and its own."""

from dataclasses import dataclass
from functools import cache
from itertools import count

from django.db import transaction
from django.db.models import ProtectedError, QuerySet
from django.shortcuts import get_object_or_404

from classroom.background.tasks import in_background, task
from classroom.courses.models import Assignment, Course, CourseExercise, ExerciseVersion, Membership
from classroom.courses.pages import ids_in
from classroom.grading.models import Regrade
from classroom.lib.text import storable
from simcore.errors import InputError
from simcore.exercises import Exercise, builtin_exercises, load_exercise, prove_exercise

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
    return ExerciseVersion.objects.store(name, builtin_exercises()[name])


def versions_in(course: Course) -> QuerySet[ExerciseVersion]:
    return ExerciseVersion.objects.filter(exercise__course=course)


def latest_versions(course: Course) -> dict[str, ExerciseVersion]:
    """The latest version of each of the course's own exercises, by the exercise's name."""
    oldest_first = versions_in(course).select_related("exercise").order_by("number")
    return {version.exercise.name: version for version in oldest_first if version.exercise}


def find_version(member: Membership, source: str, *, proven: bool = False) -> ExerciseVersion:
    """`source` is a built-in's name, or the id of one of the course's versions. Raises 404."""
    if source in builtin_exercises():
        return builtin_version(source)
    versions = versions_in(member.course).filter(pk__in=ids_in([source]))
    return get_object_or_404(versions.filter(is_proven=True) if proven else versions)


@transaction.atomic
def save_version(
    name: str, files: Files, by: Membership, exercise: CourseExercise | None = None
) -> ExerciseVersion:
    """Add a version to `exercise`, or to a new one, and have it proven."""
    exercise = exercise or by.course.exercises.create(name=_free_name(by.course, name))
    version = ExerciseVersion.objects.store(name, files, exercise=exercise, author_id=by.user_id)
    if version.is_being_proven:
        in_background(prove, version.pk)
    return version


@transaction.atomic
def save_by_name(name: str, files: Files, by: Membership) -> ExerciseVersion:
    """Add a version to the course's exercise of that name, or make that exercise."""
    # The lock stops two requests from making one each.
    Course.objects.select_for_update().get(pk=by.course_id)
    if latest := latest_versions(by.course).get(name):
        return save_version(latest.name, files, by, latest.exercise)
    return save_version(name, files, by)


def _free_name(course: Course, name: str) -> str:
    taken = set(course.exercises.values_list("name", flat=True))
    names = (f"{name[:70]}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)


# A proof can take a minute, for which students' grades must not wait.
@task("authoring.prove", lane="proofs")
def prove(version_id: int) -> None:
    for version in ExerciseVersion.objects.filter(pk=version_id):
        copies = ExerciseVersion.objects.filter(digest=version.digest, is_proven=False)
        try:
            _prove_anywhere(version)
        except InputError as error:
            copies.update(proof_error=storable(str(error)))
        else:
            copies.update(is_proven=True, proof_error="")


def _prove_anywhere(version: ExerciseVersion) -> None:
    """An exercise may have been written for the course's site, or may work only without it."""
    own = version.load()
    hosted = version.load_on(version.exercise.course.site_key) if version.exercise else own
    try:
        prove_exercise(hosted)
    except InputError as on_site:
        if hosted is own:
            raise
        try:
            prove_exercise(own)
        except InputError:
            raise on_site from None


def delete_unused(exercise: CourseExercise) -> bool:
    """Delete the exercise and staff's trials, unless an assignment or a result needs it."""
    versions = exercise.versions.all()
    try:
        with transaction.atomic():
            Assignment.objects.filter(kind=Assignment.Kind.TRIAL, version__in=versions).delete()
            regrades = Regrade.objects.filter(version__in=versions)
            regrades.exclude(state=Regrade.State.APPLYING).delete()
            versions.delete()
            exercise.delete()
    except ProtectedError:
        return False
    return True


def trial_of(course: Course, version: ExerciseVersion) -> Assignment:
    trials = course.assignments.filter(kind=Assignment.Kind.TRIAL, version=version)
    return trials.first() or course.assignments.create(
        kind=Assignment.Kind.TRIAL, version=version, title=version.title, published=False
    )
