"""Load and faults that staff have sent, and who has had them."""

from typing import Any, cast

import msgspec
from django.conf import settings
from django.db import models
from django.utils import timezone

from classroom.courses.models import Assignment, Membership
from simcore.workloads.injections import Injection


class SentInjection(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="injections")
    spec = models.JSONField()
    # Milliseconds after the start of each attempt, or None for at once.
    at = models.BigIntegerField(null=True, blank=True)
    # Then it also reaches those who enrol later.
    to_everyone = models.BooleanField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.spec["kind"])

    @property
    def injection(self) -> Injection:
        return cast("Injection", msgspec.convert(self.spec, Injection))


class Deliveries(models.Manager["Delivery"]):
    def to(self, membership: Any, assignment: Any) -> "models.QuerySet[Delivery]":
        found = self.filter(membership=membership, injection__assignment=assignment)
        return found.order_by("injection_id")


class Delivery(models.Model):
    """Until `delivered_at` is set, the injection waits for the student to attach."""

    injection = models.ForeignKey(SentInjection, models.CASCADE, related_name="deliveries")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="deliveries")
    delivered_at = models.DateTimeField(null=True, blank=True)

    objects = Deliveries()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["injection", "membership"], name="one_delivery_each")
        ]

    def __str__(self) -> str:
        return f"{self.injection} for {self.membership}"
