"""A lab and its attempts, its journal, the injections sent to it, and records for staff's pages.

A lab's state is rebuilt from its latest `Checkpoint` and the `Step`s after it. The records are
written with the step that caused them, so that exports and dashboards need no simulator.
"""

from datetime import datetime
from functools import cached_property
from typing import cast

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone

from classroom.courses.models import Assignment, Course, ExerciseVersion, Membership, Terms
from simcore.exercises import Variant
from simcore.workloads.injections import Injection


class Lab(models.Model):
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="labs")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="labs")
    created_at = models.DateTimeField(default=timezone.now)

    # Web processes write these every few seconds, for all their sockets at once.
    online_until = models.DateTimeField(null=True, blank=True)
    last_input_at = models.DateTimeField(null=True, blank=True)

    # How many workers have died during this lab's turns. See `classroom.labs.deaths`.
    deaths = models.PositiveSmallIntegerField(default=0)
    # By how much its present files overran the room for rewind points, when it was last pruned.
    excess_bytes = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "assignment"], name="one_lab_each")
        ]

    def __str__(self) -> str:
        return f"lab {self.pk}"

    @property
    def is_online(self) -> bool:
        return self.online_until is not None and self.online_until > timezone.now()

    def attempts_left(self) -> int | None:
        if self.assignment.attempt_limit is None:
            return None
        limit = self.assignment.terms_for(self.membership).attempt_limit
        return None if limit is None else max(0, limit - self.attempts.filter(counts=True).count())

    def sitting(self) -> "Sitting | None":
        """The latest sitting, if the lab is a student's exam."""
        is_exam = self.assignment.is_exam and not self.membership.is_staff
        return self.sittings.last() if is_exam else None

    def seconds_left(self) -> float | None:
        """The time left in the latest sitting, or None if no time limit holds."""
        sitting = self.sitting()
        ends_at = sitting.ends_at(self.assignment.terms_for(self.membership)) if sitting else None
        return max(0, (ends_at - timezone.now()).total_seconds()) if ends_at else None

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


class Sitting(models.Model):
    """One go at an exam, from when the student starts it until they finish or time runs out."""

    lab = models.ForeignKey(Lab, models.CASCADE, related_name="sittings")
    # No rewind goes back before this step.
    first_step = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["first_step"]
        constraints = [
            models.UniqueConstraint(fields=["lab", "first_step"], name="one_sitting_at_a_time")
        ]

    def __str__(self) -> str:
        return f"sitting {self.pk} of lab {self.lab_id}"

    def ends_at(self, terms: Terms) -> datetime | None:
        return min(
            filter(None, [self.finished_at, terms.sitting_ends(self.started_at)]), default=None
        )


class ProvenVariant(models.Model):
    """Drawn ahead of time, so that a student who joins does not wait for a proof."""

    version = models.ForeignKey(ExerciseVersion, models.CASCADE, related_name="variants")
    site = models.CharField(max_length=32, blank=True, default="")  # its key
    packed = models.BinaryField()
    uses = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["version", "uses"], name="least_used_variant")]

    def __str__(self) -> str:
        return f"variant {self.pk}"


class Step(models.Model):
    """One input and what came of it.

    The key doubles as the lab's lock: of two workers that both try to write the next number, one
    fails, reloads and starts again.
    """

    pk = models.CompositePrimaryKey("lab", "number")
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()
    attempt = models.PositiveIntegerField()
    received_at = models.DateTimeField()
    sender = models.BigIntegerField(null=True, blank=True)
    seq = models.BigIntegerField(null=True, blank=True)
    now = models.BigIntegerField()
    speed = models.PositiveSmallIntegerField()
    is_command = models.BooleanField()
    is_visible = models.BooleanField()
    inputs = models.BinaryField()
    events = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lab", "sender", "seq"],
                condition=models.Q(sender__isnull=False),
                name="each_input_once",
            )
        ]

    def __str__(self) -> str:
        return f"step {self.number} of lab {self.lab_id}"


class Checkpoint(models.Model):
    """The state after step `number`. Unless it is `kept` for rewinds, the next replaces it."""

    pk = models.CompositePrimaryKey("lab", "number")
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="checkpoints", db_index=False)
    number = models.PositiveIntegerField()
    kept = models.BooleanField()
    state = models.BinaryField()

    def __str__(self) -> str:
        return f"checkpoint {self.number} of lab {self.lab_id}"


class SharedBlob(models.Model):
    """Stored once, however many labs and courses hold it. See `classroom.labs.blobs`."""

    key = models.CharField(max_length=32, primary_key=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.key


class Blob(models.Model):
    """A blob that a lab holds. A small one is in `data`, and any other is `shared`."""

    pk = models.CompositePrimaryKey("lab", "key")
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="blobs", db_index=False)
    key = models.CharField(max_length=64)
    data = models.BinaryField()
    shared = models.ForeignKey(
        SharedBlob, models.DO_NOTHING, null=True, blank=True, related_name="lab_holds"
    )

    def __str__(self) -> str:
        return self.key


class CourseBlob(models.Model):
    """A blob that a course holds for all its labs, which need no row of their own for it."""

    pk = models.CompositePrimaryKey("course", "shared")
    course = models.ForeignKey(Course, models.CASCADE, related_name="blobs", db_index=False)
    shared = models.ForeignKey(SharedBlob, models.DO_NOTHING, related_name="course_holds")
    # Since then the course has not offered it, but labs that are older may still name it.
    released_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.shared_id


class Material(models.Model):
    """A file or a repository that all of a course's labs can download."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="material")
    url = models.TextField()
    address = models.TextField()
    is_repository = models.BooleanField()
    file_name = models.TextField()
    size = models.BigIntegerField()
    # The blob that describes it, and then the blobs of its content.
    keys = models.JSONField()
    uploaded_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["address"]

    def __str__(self) -> str:
        return self.url


class MaterialCatalogue(models.Model):
    """The blob that lists a course's material as it is now."""

    course = models.OneToOneField(Course, models.CASCADE, primary_key=True)
    key = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.key


class SentInjection(models.Model):
    """Load or a fault that staff have sent."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="injections")
    spec = models.JSONField()
    # Milliseconds after the start of each attempt, or None for at once.
    at = models.BigIntegerField(null=True, blank=True)
    # Then it also reaches those who enrol later.
    to_everyone = models.BooleanField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.spec["kind"])

    @property
    def injection(self) -> Injection:
        return cast("Injection", msgspec.convert(self.spec, Injection))


class Delivery(models.Model):
    """Until `delivered_at` is set, the injection waits for the student to attach."""

    injection = models.ForeignKey(SentInjection, models.CASCADE, related_name="deliveries")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="deliveries")
    delivered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["injection", "membership"], name="one_delivery_each")
        ]

    def __str__(self) -> str:
        return f"{self.injection} for {self.membership}"


class JobRecord(models.Model):
    """The latest JobChanged event of one of the student's jobs. Times are simulated."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="jobs", db_index=False)
    job_id = models.BigIntegerField()
    label = models.TextField()
    name = models.TextField()
    state = models.TextField()
    partition = models.TextField()
    nodes = models.BigIntegerField()
    cpus = models.BigIntegerField()
    time_limit = models.BigIntegerField(null=True, blank=True)
    submit = models.BigIntegerField()
    start = models.BigIntegerField(null=True, blank=True)
    end = models.BigIntegerField(null=True, blank=True)
    exit_code = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "job_id"], name="one_row_a_job")]

    def __str__(self) -> str:
        return self.label


class MistakeRecord(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="mistakes")
    kind = models.CharField(max_length=32)
    summary = models.CharField(max_length=300)
    made_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.summary
