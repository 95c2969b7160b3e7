"""A course, its sections and the record of what its staff did."""

from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from classroom.courses.models import Assignment, Membership


class Course(models.Model):
    title = models.CharField(_("title"), max_length=150)
    term = models.CharField(_("term"), max_length=60, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    archived = models.BooleanField(_("archived"), default=False)
    # The grade columns of the last roster file, offered as headings at export.
    lms_columns = models.JSONField(default=list, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["archived", "-created_at"]

    def __str__(self) -> str:
        return f"{self.title} ({self.term})" if self.term else self.title

    def get_absolute_url(self) -> str:
        return reverse("course", args=[self.pk])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def students(self) -> "models.QuerySet[Membership]":
        """Those who get grades, whether or not they have claimed their place yet."""
        return self.memberships.filter(role="student", status="active")

    @property
    def graded_assignments(self) -> "models.QuerySet[Assignment]":
        return self.taught_assignments.filter(kind="graded")

    @property
    def taught_assignments(self) -> "models.QuerySet[Assignment]":
        """The graded ones, then the sandbox."""
        taught = self.assignments.exclude(kind="trial").select_related("version")
        return taught.defer("version__packed").order_by("kind", "pk")

    @property
    def sandbox(self) -> "Assignment":
        return self.assignments.get(kind="sandbox")


class Section(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="sections")
    name = models.CharField(_("name"), max_length=150)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["course", "name"], name="one_section_name")]

    def __str__(self) -> str:
        return self.name


class AuditEntry(models.Model):
    """One thing that staff did to grades, dates or access. Entries are only ever added."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="audit_entries")
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    student = models.ForeignKey("Membership", models.CASCADE, null=True, related_name="+")
    assignment = models.ForeignKey("Assignment", models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = _("audit entries")

    def __str__(self) -> str:
        return self.text
