"""People who can sign in. What they may do in a course is in `courses.Membership`."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import AbstractUser, UserManager
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

# Forms refuse names with this prefix, so a demo link can never open a real account.
DEMO_PREFIX = "demo:"

NAME_VALIDATORS = [
    RegexValidator(
        r"[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]",
        _("A name cannot hold control characters."),
        inverse_match=True,
    )
]


def sign_in_name(name: str) -> str:
    """The one spelling under which a name is stored and looked up."""
    return " ".join(AbstractUser.normalize_username(name).lower().split())


class People(UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=sign_in_name(username or ""))

    def administrators(self) -> models.QuerySet["User"]:
        return self.filter(is_superuser=True, is_active=True)


class User(AbstractUser):
    username = models.CharField(
        _("sign-in name"),
        max_length=150,
        unique=True,
        validators=NAME_VALIDATORS,
        error_messages={"unique": _("Someone already has this name.")},
    )
    name = models.CharField(_("name"), max_length=150, blank=True, validators=NAME_VALIDATORS)
    can_teach = models.BooleanField(_("may create courses"), default=False)
    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]

    objects = People()  # type: ignore[misc]

    def __str__(self) -> str:
        return self.name or self.username

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.username = sign_in_name(self.username)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        self.username = sign_in_name(self.username)

    def get_full_name(self) -> str:
        return str(self)

    def get_short_name(self) -> str:
        return str(self)

    @property
    def may_create_courses(self) -> bool:
        return self.can_teach or self.is_superuser

    @property
    def may_set_password(self) -> bool:
        """An account from the campus or an LMS gets no password, so that it ends with theirs."""
        return self.has_usable_password() or settings.EXTERNAL_ACCOUNTS_MAY_SET_PASSWORD


class Invitation(models.Model):
    """A link that works once and makes its holder an administrator or an instructor."""

    class Grants(models.TextChoices):
        ADMINISTRATOR = "administrator", _("Administrator")
        INSTRUCTOR = "instructor", _("Instructor")

    digest = models.CharField(max_length=64, unique=True, editable=False)
    grants = models.CharField(max_length=16, choices=Grants)
    note = models.CharField(_("who it is for"), max_length=150, blank=True)
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.note or self.get_grants_display()


class SshKey(models.Model):
    """A public key. The client shows the key itself at each login, so its hash is enough."""

    user = models.ForeignKey(User, models.CASCADE, related_name="ssh_keys")
    fingerprint = models.CharField(max_length=64)
    comment = models.CharField(max_length=100, blank=True)
    added_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["fingerprint", "user"], name="each_key_once")
        ]

    def __str__(self) -> str:
        return self.comment or self.fingerprint
