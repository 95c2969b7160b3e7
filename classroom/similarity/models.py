"""The latest comparison of an assignment's labs. It keeps no student's text."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from classroom.courses.models import Assignment
from classroom.labs.models import Lab


class Comparison(models.Model):
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="comparison")
    finished_at = models.DateTimeField(null=True, blank=True)
    labs = models.PositiveIntegerField(default=0)


class Pair(models.Model):
    class Kind(models.TextChoices):
        COMMANDS = "commands", _("Commands")
        FILES = "files", _("Files and hand-ins")

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="pairs")
    first = models.ForeignKey(Lab, models.CASCADE, related_name="+")
    second = models.ForeignKey(Lab, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=16, choices=Kind)
    # How much of the shorter text is in the other, and how many runs of tokens that is.
    percent = models.PositiveSmallIntegerField()
    runs = models.PositiveIntegerField()

    class Meta:
        ordering = ["-percent", "-runs", "pk"]
