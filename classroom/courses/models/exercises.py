"""Exercises as stored: a version is a set of files that never changes."""

import hashlib
import secrets
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import msgspec
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import models
from django.utils.translation import gettext as _

from classroom.courses.models.course import Course
from classroom.courses.models.sites import load_site
from classroom.lib.text import storable
from simcore.errors import InputError
from simcore.exercises import (
    Exercise,
    Variant,
    builtin_exercises,
    draw_variant,
    load_exercise,
    on_site,
)
from simcore.formulas.templates import FIELD

_DRAWS_ON_SITE = 3


class NoVariantError(PermissionDenied, InputError):
    """The message is for students. The cause, which can give answers away, goes to staff."""


class CheckOutline(NamedTuple):
    name: str
    title: str
    points: float


class CourseExercise(models.Model):
    """An exercise that a course's staff copied, wrote or imported."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="exercises")
    name = models.SlugField(max_length=80)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Versions(models.Manager["ExerciseVersion"]):
    def get_queryset(self) -> models.QuerySet["ExerciseVersion"]:
        return super().get_queryset().defer("packed")

    def store(
        self,
        name: str,
        files: dict[str, bytes],
        *,
        exercise: CourseExercise | None = None,
        author_id: int | None = None,
    ) -> "ExerciseVersion":
        """Validate and keep `files`. Storing the same files again adds no version."""
        loaded = load_exercise(files)
        packed = msgspec.msgpack.encode(files, order="sorted")
        digest = hashlib.sha256(packed).hexdigest()
        earlier = self.filter(exercise=exercise, name=name).order_by("-number")
        latest = earlier.first()
        # Built-ins and sandboxes share equal versions, and with them their proven variants.
        same = latest if exercise else earlier.filter(digest=digest).first()
        if same and same.digest == digest:
            return same
        return self.create(
            exercise=exercise,
            name=name,
            number=latest.number + 1 if latest else 1,
            title=storable(loaded.title),
            points=loaded.points,
            digest=digest,
            packed=packed,
            author_id=author_id,
            is_proven=exercise is None,
        )


class ExerciseVersion(models.Model):
    """Built-in exercises and sandboxes belong to no `exercise`."""

    exercise = models.ForeignKey(
        CourseExercise, models.SET_NULL, null=True, blank=True, related_name="versions"
    )
    name = models.CharField(max_length=80)
    number = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    points = models.FloatField()
    digest = models.CharField(max_length=64, db_index=True)
    packed = models.BinaryField()
    # Only a proven version can be assigned or tried. It gets an error too if a later draw fails.
    is_proven = models.BooleanField(default=False)
    proof_error = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Versions()

    class Meta:
        ordering = ["-number"]
        base_manager_name = "objects"

    def __str__(self) -> str:
        return f"{self.title} v{self.number}"

    @property
    def is_being_proven(self) -> bool:
        return not (self.is_proven or self.proof_error)

    @property
    def files(self) -> dict[str, bytes]:
        return msgspec.msgpack.decode(self.packed, type=dict[str, bytes])

    def load(self) -> Exercise:
        """The parsed exercise, cached in this process."""
        return _load(self.digest)

    def load_on(self, site: str) -> Exercise:
        """The exercise fitted to the site with this key, or as it is if the site cannot host it."""
        hosted = _hosted(self.digest, site) if site else ""
        return self.load() if isinstance(hosted, str) else hosted

    def obstacle_on(self, site: str) -> str:
        """Say why the site with this key cannot host this version, or return "" if it can."""
        if isinstance(hosted := _hosted(self.digest, site), str):
            return hosted
        return self.site_failures.filter(site=site).values_list("cause", flat=True).first() or ""

    def site_in(self, course: Course) -> str:
        """The key of the site on which the course's new attempts at it start, or nothing."""
        return course.site_key if course.site_key and not self.obstacle_on(course.site_key) else ""

    def draw_variant(self, site: str = "") -> Variant:
        """If the proof fails on the site, record that and use the exercise's own cluster."""
        if site:
            try:
                return draw_variant(self.load_on(site), secrets.randbits(62), _DRAWS_ON_SITE)
            except InputError as error:
                cause = storable(_("its proof fails on the site, where %s") % error)
                self.site_failures.get_or_create(site=site, defaults={"cause": cause})
        try:
            return draw_variant(self.load(), secrets.randbits(62))
        except InputError as error:
            ExerciseVersion.objects.filter(pk=self.pk).update(proof_error=storable(str(error)))
            text = _("This exercise has a fault and cannot be opened. Tell your instructor.")
            raise NoVariantError(text) from None

    def relatives(self, course: Course) -> "models.QuerySet[ExerciseVersion]":
        """The versions of this exercise. A built-in one and the course's copies count as one."""
        if self.name not in builtin_exercises():
            return ExerciseVersion.objects.filter(exercise=self.exercise_id, name=self.name)
        offered = models.Q(exercise__course=course) | models.Q(exercise=None)
        return ExerciseVersion.objects.filter(offered, name=self.name)

    def outline(self) -> list[CheckOutline]:
        """List the checks, with "…" in each title where students have their own numbers."""
        return [
            CheckOutline(check.name, FIELD.sub("…", check.title), check.points)
            for check in self.load().rules.checks
        ]


class SiteFailure(models.Model):
    """A version whose proof fails on a site. The cause can give answers away."""

    version = models.ForeignKey(ExerciseVersion, models.CASCADE, related_name="site_failures")
    site = models.CharField(max_length=32)
    cause = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "site"], name="one_site_failure")]


@lru_cache(maxsize=128)
def _load(digest: str) -> Exercise:
    files = ExerciseVersion.objects.defer(None).filter(digest=digest)[0].files
    return replace(load_exercise(files), find_site=load_site)


@lru_cache(maxsize=128)
def _hosted(digest: str, site: str) -> Exercise | str:
    """The exercise on that site, or why the site cannot host it."""
    try:
        return on_site(_load(digest), load_site(site))
    except InputError as error:
        return str(error)
