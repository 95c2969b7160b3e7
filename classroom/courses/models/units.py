"""The parts into which a course's assignments are grouped."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from classroom.courses.models.course import Course


class Unit(models.Model):
    """A week or a session. One without assignments, such as a break, is only in the timetable."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="units")
    position = models.PositiveSmallIntegerField()
    title = models.CharField(_("title"), max_length=200)
    summary = models.CharField(_("summary"), max_length=400, blank=True)
    starts_at = models.DateTimeField(_("starts"), null=True, blank=True)
    minutes = models.PositiveIntegerField(null=True, blank=True)
    # Markdown, for staff only.
    notes = models.TextField(blank=True)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title
