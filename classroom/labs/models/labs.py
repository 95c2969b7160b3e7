"""A student's lab, its attempts and the variants that they run on."""

from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone

from classroom.courses.models import Assignment, ExerciseVersion, Membership
from simcore.exercises import Variant


class Lab(models.Model):
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="labs")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="labs")
    created_at = models.DateTimeField(default=timezone.now)

    # Web processes write these every few seconds, for all their sockets at once.
    online_until = models.DateTimeField(null=True, blank=True)
    last_input_at = models.DateTimeField(null=True, blank=True)

    # How many workers have died during this lab's turns. See `classroom.labs.deaths`.
    deaths = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "assignment"], name="one_lab_each")
        ]

    def __str__(self) -> str:
        return f"lab {self.pk}"

    @property
    def is_online(self) -> bool:
        return self.online_until is not None and self.online_until > timezone.now()

    def current_attempt(self) -> "Attempt":
        return self.attempts.select_related("version").latest("number")


class Attempt(models.Model):
    """A reset or a rewind starts a new attempt and leaves the old one as it was."""

    lab = models.ForeignKey(Lab, models.CASCADE, related_name="attempts")
    number = models.PositiveIntegerField()
    version = models.ForeignKey(ExerciseVersion, models.PROTECT, related_name="attempts")
    packed_variant = models.BinaryField()
    first_step = models.PositiveIntegerField()
    rewound_to = models.PositiveIntegerField(null=True, blank=True)
    # Whether it used up one of the assignment's attempts.
    counts = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["lab_id", "number"]
        constraints = [models.UniqueConstraint(fields=["lab", "number"], name="one_attempt_number")]

    def __str__(self) -> str:
        return f"attempt {self.number} of lab {self.lab_id}"

    @cached_property
    def variant(self) -> Variant:
        """Secret: it holds the answers."""
        return msgspec.msgpack.decode(self.packed_variant, type=Variant)


class ProvenVariant(models.Model):
    """Drawn ahead of time, so that a student who joins does not wait for a proof."""

    version = models.ForeignKey(ExerciseVersion, models.CASCADE, related_name="variants")
    packed = models.BinaryField()
    uses = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["version", "uses"], name="least_used_variant")]

    def __str__(self) -> str:
        return f"variant {self.pk}"
