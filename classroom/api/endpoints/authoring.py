"""Exercises and paths as files, so that a course can live in git."""

from typing import Annotated

from django.utils.text import slugify
from msgspec import Meta, Struct

from classroom.api.routing import Moment, operation, valid
from classroom.authoring import library
from classroom.authoring.archives import unpack
from classroom.courses import models
from classroom.courses.access import INSTRUCTORS, STAFF
from classroom.courses.models import Membership
from classroom.paths import following
from classroom.paths.definition import shipped_files
from classroom.paths.forms import PathChoice
from simcore.errors import InputError


class ExerciseFiles(Struct, forbid_unknown_fields=True):
    """`zip` is a zip file of the exercise's folder, of up to 1.8 MB, in base64."""

    name: Annotated[str, Meta(max_length=80)]
    zip: bytes


class OwnExercise(Struct):
    """The latest version of one of the course's own. `proof` is `running`, `passed` or `failed`."""

    id: str
    name: str
    version: int
    title: str
    proof: str
    proof_error: str


class PathToFollow(Struct, forbid_unknown_fields=True):
    """Give the `name` of a built-in path, or the `text` of a path file.

    `start` is when the first session begins. Without it, no dates are set.
    """

    name: str = ""
    text: str = ""
    start: Moment | None = None


class Followed(Struct):
    """Ids of assignments. Those `kept` are in use, so their versions, dates and limits stayed."""

    added: list[int]
    kept: list[int]


def _described(name: str, version: models.ExerciseVersion) -> OwnExercise:
    proof = "passed" if version.is_proven else "failed" if version.proof_error else "running"
    number, error = version.number, version.proof_error
    return OwnExercise(str(version.pk), name, number, version.title, proof, error)


@operation("GET", "courses/{course_id}/own-exercises/", STAFF)
def list_own_exercises(member: Membership) -> list[OwnExercise]:
    """List the course's own exercises, and how their proofs went."""
    return [_described(*each) for each in sorted(library.latest_versions(member.course).items())]


@operation("POST", "courses/{course_id}/own-exercises/", INSTRUCTORS)
def send_exercise(member: Membership, body: ExerciseFiles) -> OwnExercise:
    """Add an exercise, or a new version of the one with that name. The same files add nothing."""
    if not body.name or body.name != slugify(body.name):
        raise InputError("name: use only small letters from a to z, digits and hyphens")
    version = library.save_by_name(body.name, unpack(body.zip, body.name)[1], member)
    return _described(body.name, version)


@operation("PUT", "courses/{course_id}/path/", INSTRUCTORS)
def follow_path(member: Membership, body: PathToFollow) -> Followed:
    """Make the course follow a path. Sending it again adds nothing twice, and removes no work."""
    if bool(body.name) == bool(body.text):
        raise InputError("Give either `name` or `text`.")
    if body.name and body.name not in shipped_files():
        raise InputError(f"name: the built-in paths are {', '.join(shipped_files())}")
    content = shipped_files()[body.name] if body.name else body.text.encode()
    start = valid(PathChoice({"start": body.start})).cleaned_data["start"]
    outcome = following.follow(following.read_for(member.course, content), member, start)
    return Followed([each.pk for each in outcome.added], [each.pk for each in outcome.kept])
