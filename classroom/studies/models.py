import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from classroom.courses.models import Course
from simcore.experiments.runs import RunResult


class Study(models.Model):
    """An instructor's comparison or, with no course, a sweep that the command line waits for."""

    course = models.ForeignKey(Course, models.CASCADE, null=True, related_name="studies")
    name = models.CharField(max_length=200)
    cluster = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.course_id, self.pk])


class Trace(models.Model):
    """A workload's file, kept only until its study's replays are done."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="traces")
    key = models.CharField(max_length=32)
    content = models.BinaryField()


class StudyRun(models.Model):
    """A `RunSpec`, and once it is done its `RunResult`, both as MessagePack."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    key = models.CharField(max_length=32)  # the policy, or the key of a sweep's cell
    run = models.BinaryField()
    outcome = models.BinaryField(null=True)
    tries = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def read_outcome(self) -> RunResult | None:
        return msgspec.msgpack.decode(self.outcome, type=RunResult) if self.outcome else None
