from django.db import models
from django.utils import timezone


class Task(models.Model):
    """A call that is still to be made. The row is the truth; Redis only rings the bell."""

    function = models.CharField(max_length=200)
    args = models.JSONField()
    kwargs = models.JSONField()
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    tries = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.function


class Process(models.Model):
    """A web process or a worker that has shown a sign of life."""

    name = models.CharField(max_length=200, primary_key=True)
    role = models.CharField(max_length=16)
    seen_at = models.DateTimeField()
    statistics = models.JSONField()

    def __str__(self) -> str:
        return self.name
