from django.db import models
from django.utils import timezone


class Task(models.Model):
    """A queued call. This row is the queue; Redis only wakes the workers."""

    name = models.CharField(max_length=200)
    args = models.JSONField()
    # While a worker runs the task, it keeps this in the future. That is the task's lease.
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    tries = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class Process(models.Model):
    """A web process or a worker and its latest heartbeat."""

    name = models.CharField(max_length=200, primary_key=True)
    role = models.CharField(max_length=16)
    seen_at = models.DateTimeField()
    statistics = models.JSONField()

    def __str__(self) -> str:
        return self.name
