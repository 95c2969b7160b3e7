"""The results of each attempt, and the mark that they add up to."""

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from classroom.courses.models import Assignment, ExerciseVersion, Extension, Membership
from classroom.labs.models import Attempt

# For queries: `Standing.points`, and a summary of a class's standings.
MARK = Coalesce("override", "earned")
TOTALS = {
    "started": models.Count(MARK),
    "complete": models.Count("pk", models.Q(is_complete=True)),
    "mean": models.Avg(MARK),
}


class Standing(models.Model):
    """Where one student stands on one assignment. Its row is the lock on its results."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="standings")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="standings")
    # Whoever changes its results raises this, so that a lab's worker reads them again.
    revision = models.BigIntegerField(default=0)

    # Derived from the results and the student's dates by `counting.count`.
    best = models.ForeignKey("Result", models.SET_NULL, null=True, blank=True, related_name="+")
    earned = models.FloatField(null=True, blank=True)
    penalty = models.PositiveSmallIntegerField(default=0)
    is_complete = models.BooleanField(default=False)
    score = models.FloatField(null=True, blank=True)

    # A list of `counting.Handed`, copied from the hand-ins so that counting needs no query.
    handed_in = models.JSONField(default=list)

    override = models.FloatField(null=True, blank=True)
    comment = models.TextField(blank=True)

    # For the live class: the checks that pass just now, and when points last rose.
    passed = models.JSONField(default=list)
    improved_at = models.DateTimeField(null=True, blank=True)
    hints_unlocked = models.JSONField(default=dict)
    help_wanted_at = models.DateTimeField(null=True, blank=True)
    help_note = models.CharField(max_length=500, blank=True)

    # No column: `statements.read_standing` sets it.
    extension: Extension | None

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "membership"], name="one_standing_each")
        ]

    def __str__(self) -> str:
        return f"{self.membership}: {self.assignment}"

    @property
    def has_work(self) -> bool:
        return self.results.filter(has_work=True).exists()

    @property
    def points(self) -> float | None:
        return self.earned if self.override is None else self.override


class Result(models.Model):
    """An attempt's grade after one step, with the evidence to grade it again.

    An attempt keeps each result that beat its earlier ones (a peak), the last before each
    deadline, and its latest. So dates can move later, and work still counts by when it was done.
    """

    standing = models.ForeignKey(Standing, models.CASCADE, related_name="results")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="results")
    version = models.ForeignKey(ExerciseVersion, models.PROTECT, related_name="+")
    done_at = models.DateTimeField()
    is_peak = models.BooleanField()
    # False while the lab has only been looked at, which gives no mark, not even 0.
    has_work = models.BooleanField(default=True)
    points = models.FloatField()
    possible = models.FloatField()
    score = models.FloatField(null=True, blank=True)
    checks = models.JSONField()
    questions = models.JSONField()
    # See `classroom.grading.packing`.
    evidence = models.BinaryField()
    pages = models.BinaryField(default=b"")

    class Meta:
        ordering = ["done_at", "pk"]

    def __str__(self) -> str:
        return f"{self.points:g} of {self.possible:g}"

    @property
    def share(self) -> float:
        return self.points / self.possible if self.possible else 0


class HandIn(models.Model):
    """Work for a person to mark, as it was when the student handed it in."""

    standing = models.ForeignKey(Standing, models.CASCADE, related_name="hand_ins")
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="hand_ins")
    check_name = models.CharField(max_length=40)
    handed_at = models.DateTimeField(default=timezone.now)
    # Empty for text that was typed on the page.
    path = models.TextField(blank=True)
    # A picture is kept as a data: address.
    content = models.TextField()
    is_picture = models.BooleanField(default=False)

    # The share of the check's points, so that a regrade can change those. None until marked.
    share = models.FloatField(null=True, blank=True)
    # The title and points of each line of the rubric, and whether the work `met` it.
    rubric = models.JSONField(default=list)
    comment = models.TextField(blank=True)
    marked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["handed_at", "pk"]

    def __str__(self) -> str:
        return f"{self.standing}: {self.check_name}"


class Regrade(models.Model):
    """Moving an assignment's marks to an exercise version. Staff see the changes first."""

    class State(models.TextChoices):
        COMPARING = "comparing"
        READY = "ready"
        APPLYING = "applying"
        APPLIED = "applied"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="regrades")
    version = models.ForeignKey(ExerciseVersion, models.PROTECT, related_name="+")
    state = models.CharField(max_length=16, choices=State, default=State.COMPARING)
    # The work keeps its results, and marks are only scaled to the version's points.
    only_scales = models.BooleanField(default=False)
    # A list of `counting.Change`.
    changes = models.JSONField(default=list)
    compared = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.assignment} with {self.version}"


class ExportScale(models.Model):
    """The full marks of the LMS's column for an assignment, as staff last typed them."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="export_scale")
    out_of = models.FloatField()

    def __str__(self) -> str:
        return f"{self.assignment} out of {self.out_of:g}"
