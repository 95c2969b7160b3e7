"""An exercise version given to a course, and the dates that hold for each student."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classroom.courses.models.course import Course
from classroom.courses.models.exercises import ExerciseVersion
from classroom.courses.models.people import Membership
from classroom.courses.models.units import Unit


def _minute_of(moment: datetime) -> datetime:
    """Deadlines are shown to the minute, so work at 23:59:30 is in time for 23:59."""
    return moment.replace(second=0, microsecond=0)


@dataclass(frozen=True, slots=True)
class Terms:
    """An assignment's dates and limits for one student. None means no limit."""

    opens_at: datetime | None
    due_at: datetime | None
    closes_at: datetime | None
    attempt_limit: int | None
    late_penalty: int
    zone: tzinfo = UTC
    time_limit: int | None = None  # minutes

    def has_opened(self, at: datetime) -> bool:
        return self.opens_at is None or self.opens_at <= at

    def has_closed(self, at: datetime) -> bool:
        return self.closes_at is not None and self.closes_at < _minute_of(at)

    def sitting_ends(self, started_at: datetime) -> datetime | None:
        """When the time runs out for an exam that was started then."""
        if self.time_limit is None:
            return None
        ends_at = started_at + timedelta(minutes=self.time_limit)
        if self.closes_at:
            return min(ends_at, _minute_of(self.closes_at) + timedelta(minutes=1))
        return ends_at

    def penalty(self, done_at: datetime) -> int:
        """The percentage taken from work done at that time."""
        done_at = _minute_of(done_at)
        if self.due_at is None or done_at <= self.due_at:
            return 0
        # Times in one zone subtract as the wall clock reads, so a day can have 23 or 25 hours.
        late = done_at.astimezone(self.zone) - self.due_at.astimezone(self.zone)
        return min(100, self.late_penalty * max(1, math.ceil(late / timedelta(days=1))))


class Assignment(models.Model):
    """Every lab belongs to one. Each course has one sandbox; a trial is staff's own preview."""

    class Kind(models.TextChoices):
        GRADED = "graded"
        SANDBOX = "sandbox"
        TRIAL = "trial"

    course = models.ForeignKey(Course, models.CASCADE, related_name="assignments")
    # What new attempts start on. An attempt keeps the version that it began with.
    version = models.ForeignKey(ExerciseVersion, models.PROTECT, related_name="assignments")
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.GRADED)
    title = models.CharField(_("title"), max_length=200)
    unit = models.ForeignKey(
        Unit, models.SET_NULL, null=True, blank=True, related_name="assignments"
    )
    position = models.PositiveSmallIntegerField(null=True, blank=True)  # within its unit
    prerequisites = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="+")
    published = models.BooleanField(_("visible to students"), default=True)
    opens_at = models.DateTimeField(_("opens"), null=True, blank=True)
    due_at = models.DateTimeField(_("due"), null=True, blank=True)
    closes_at = models.DateTimeField(_("closes"), null=True, blank=True)
    late_penalty = models.PositiveSmallIntegerField(
        _("late penalty, % per day"), default=0, validators=[MaxValueValidator(100)]
    )
    attempt_limit = models.PositiveSmallIntegerField(
        _("attempts"), null=True, blank=True, validators=[MinValueValidator(1)]
    )
    time_limit = models.PositiveSmallIntegerField(
        _("time limit, minutes"), null=True, blank=True, validators=[MinValueValidator(1)]
    )
    access_code = models.CharField(_("access code"), max_length=60, blank=True)
    weight = models.FloatField(
        _("weight"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(100_000)],
    )
    required_to_pass = models.BooleanField(_("required to pass"), default=False)
    hide_results = models.BooleanField(_("hide results until it closes"), default=False)
    leaderboard = models.BooleanField(_("show a leaderboard under aliases"), default=False)
    lms_column = models.CharField(_("column heading in your LMS"), max_length=300, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["course"], condition=models.Q(kind="sandbox"), name="one_sandbox"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.course_id, self.pk])

    @property
    def is_graded(self) -> bool:
        return self.kind == self.Kind.GRADED

    @property
    def is_exam(self) -> bool:
        """Whether students must start a sitting before they see its lab."""
        return bool(self.time_limit or self.access_code)

    @property
    def worth(self) -> float:
        """What full marks add to the course's total."""
        points = self.version.points
        return points if self.weight is None or not points else self.weight

    def weighted(self, mark: float | None) -> float:
        """What that mark adds to the course's total."""
        if self.weight is None or not self.version.points:
            return mark or 0
        return (mark or 0) * self.weight / self.version.points

    def terms(self, extension: "Extension | None" = None) -> Terms:
        due, closes, limit = self.due_at, self.closes_at, self.attempt_limit
        minutes = self.time_limit
        if extension:
            if minutes:
                minutes += extension.extra_minutes
                # The class's deadlines move too, or they would cut the extra time short.
                extra = timedelta(minutes=extension.extra_minutes)
                due, closes = due and due + extra, closes and closes + extra
            # An extension never makes a date earlier, even if the class's dates have moved since.
            if due and extension.due_at:
                due = max(due, extension.due_at)
            if closes:
                closes = max(filter(None, [closes, extension.due_at, extension.closes_at]))
            if limit is not None:
                limit += extension.extra_attempts
        zone = self.course.zone if self.late_penalty else UTC
        return Terms(self.opens_at, due, closes, limit, self.late_penalty, zone, minutes)

    def terms_for(self, member: Membership) -> Terms:
        """Staff have no dates or limits."""
        if member.is_staff:
            return Terms(None, None, None, None, 0)
        return self.terms(self.extensions.filter(membership=member).first())

    def is_visible_to(self, member: Membership) -> bool:
        """Whether they may open its lab. A closed lab stays open for practice, without marks."""
        if member.is_staff:
            return True
        offered = self.published and self.kind != self.Kind.TRIAL
        return offered and self.terms().has_opened(timezone.now())

    def shows_results(self, terms: Terms) -> bool:
        return not self.hide_results or terms.has_closed(timezone.now())

    def shows_results_to(self, member: Membership) -> bool:
        hidden = self.hide_results and not member.is_staff
        return not hidden or self.shows_results(self.terms_for(member))


class Extension(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="extensions")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="extensions")
    due_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    extra_attempts = models.PositiveSmallIntegerField(default=0)
    extra_minutes = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "membership"], name="one_extension_each")
        ]

    def __str__(self) -> str:
        return f"{self.membership}: {self.assignment}"

    def keep_later_dates(self, other: "Extension") -> None:
        self.extra_minutes = max(self.extra_minutes, other.extra_minutes)
        self.due_at = max(filter(None, [self.due_at, other.due_at]), default=None)
        self.closes_at = max(filter(None, [self.closes_at, other.closes_at]), default=None)
