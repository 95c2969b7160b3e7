from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that the server has received. `classroom.lib.once` explains how it is used."""

    digest = models.CharField(max_length=64, primary_key=True)
    # Null while the first request is still running.
    encrypted_answer = models.BinaryField(null=True)
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
