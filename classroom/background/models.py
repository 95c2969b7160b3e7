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
