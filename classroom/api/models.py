"""Tokens that let a script act as one member of one course's staff."""

import secrets
from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classroom.accounts.models import User
from classroom.courses.models import Course
from classroom.lib.encryption import token_digest

# The prefix lets tools that scan for leaked secrets recognise a token.
PREFIX = "batchlab_"


class Token(models.Model):
    """A token has no rights of its own: each request looks up its maker's role anew."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    course = models.ForeignKey(Course, models.CASCADE, related_name="api_tokens")
    name = models.CharField(_("what it is for"), max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    writes = models.BooleanField(_("may change things"), default=False)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def issue(self, lifetime: timedelta) -> str:
        """Save the token and return its secret, which is not kept."""
        secret = PREFIX + secrets.token_urlsafe(32)
        self.digest, self.expires_at = token_digest(secret), timezone.now() + lifetime
        self.save()
        return secret

    @classmethod
    def live(cls) -> models.QuerySet["Token"]:
        return cls.objects.filter(expires_at__gt=timezone.now())

    @classmethod
    def find(cls, secret: str) -> "Token | None":
        return cls.live().filter(digest=token_digest(secret)).first()
