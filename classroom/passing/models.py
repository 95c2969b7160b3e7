"""Who has accepted a course's policy, and who has passed."""

import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from classroom.courses.models import Membership


class Acceptance(models.Model):
    """A policy is named by the hash of its text, so a changed one must be accepted again."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="acceptances")
    policy = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "policy"], name="one_acceptance_each")
        ]


def _new_token() -> str:
    return secrets.token_hex(12)


class Certificate(models.Model):
    """A certificate keeps the rule as it was on the day, since the course may change later."""

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="certificate")
    token = models.CharField(max_length=32, unique=True, default=_new_token, editable=False)
    title = models.CharField(max_length=200)
    # What the holder had to do, as a list of sentences.
    needs = models.JSONField()
    policy_accepted_at = models.DateTimeField(null=True, blank=True)
    issued_at = models.DateTimeField(default=timezone.now)
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["issued_at", "pk"]

    def __str__(self) -> str:
        return f"{self.membership}: {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("certificate", args=[self.token])
