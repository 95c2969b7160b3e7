"""A course, its sections and the record of what its staff did."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from classroom.lib.folding import caseless, fold

# The order in which a course's assignments are taught. Those outside any unit come last.
TEACHING_ORDER = (
    models.F("unit__position").asc(nulls_last=True),
    models.F("position").asc(nulls_last=True),
    "pk",
)


class Course(models.Model):
    title = models.CharField(_("title"), max_length=150)
    term = models.CharField(_("term"), max_length=60, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="UTC")
    archived = models.BooleanField(_("archived"), default=False)
    # The grade columns of the last roster file, offered as headings at export.
    lms_columns = models.JSONField(default=list, blank=True, editable=False)
    # Markdown, for staff only.
    teaching_notes = models.TextField(blank=True, editable=False)
    # The key of the site on which new attempts start, or "" if the course has none.
    site_key = models.CharField(max_length=32, blank=True, editable=False)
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
    def students(self) -> models.QuerySet[Any]:
        """The members who get marks, whether or not they have an account yet."""
        return self.memberships.filter(role="student", status="active")

    @property
    def graded_assignments(self) -> models.QuerySet[Any]:
        return self.taught_assignments.filter(kind="graded")

    @property
    def taught_assignments(self) -> models.QuerySet[Any]:
        """The graded ones, then the sandbox."""
        taught = self.assignments.exclude(kind="trial").select_related("version")
        return taught.defer("version__packed").order_by("kind", *TEACHING_ORDER)

    @property
    def sandbox(self) -> Any:
        return self.assignments.get(kind="sandbox")

    @cached_property
    def _namesakes(self) -> dict[int, str]:
        """Give each person who shares their name the first detail that no namesake shares."""
        details = ("email", "login", "student_id", "user__username")
        rows = self.memberships.values_list("name", "pk", *details)
        people = [(fold(name), pk, dict.fromkeys(filter(None, own))) for name, pk, *own in rows]
        names = Counter(name for name, _pk, _own in people)
        uses = Counter((name, text) for name, _pk, own in people for text in own)
        return {
            pk: next((text for text in own if uses[name, text] == 1), f"#{pk}")
            for name, pk, own in people
            if names[name] > 1
        }

    def distinct_name(self, membership_id: int, name: str) -> str:
        detail = self._namesakes.get(membership_id)
        return f"{name} ({detail})" if detail else name

    def sections_named(self, names: Iterable[str], *, by_hand: bool) -> dict[str, "Section"]:
        """Find each section whatever its case, or else make it."""
        known = {caseless(section.name): section for section in self.sections.all()}
        found = {}
        for name in names:
            if caseless(name) not in known:
                known[caseless(name)] = self.sections.create(name=name, by_hand=by_hand)
            found[name] = known[caseless(name)]
        return found


class Section(models.Model):
    course = models.ForeignKey(Course, models.CASCADE, related_name="sections")
    name = models.CharField(_("name"), max_length=150)
    # A roster moves students out of the sections that it names, but not out of staff's own.
    by_hand = models.BooleanField(default=False)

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
