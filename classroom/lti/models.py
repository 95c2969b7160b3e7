"""An LMS, its courses and its people, as far as they are tied to ours."""

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classroom.accounts.models import User
from classroom.courses.models import Assignment, Course, Membership
from classroom.lib.addresses import is_secure

MAX_URL_LENGTH = 2000


def validate_secure(url: str) -> None:
    if not is_secure(url):
        raise ValidationError(_("This address must start with https://."))


class Platform(models.Model):
    """An LMS that an administrator has registered, and that we trust to identify people."""

    name = models.CharField(_("name"), max_length=100)
    issuer = models.CharField(_("issuer"), max_length=255, validators=[validate_secure])
    client_id = models.CharField(_("client ID"), max_length=255)
    deployment_ids = models.TextField(_("deployment IDs"))
    auth_url = models.CharField(
        _("authentication address"), max_length=500, validators=[validate_secure]
    )
    token_url = models.CharField(_("token address"), max_length=500, validators=[validate_secure])
    keys_url = models.CharField(_("key set address"), max_length=500, validators=[validate_secure])
    audience = models.CharField(_("token audience (optional)"), max_length=500, blank=True)
    creates_courses = models.BooleanField(_("its instructors may create courses"), default=True)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["issuer", "client_id"], name="one_client")]

    def __str__(self) -> str:
        return self.name


class SigningKey(models.Model):
    """Encrypted in the database, so that every process has it and a restore keeps it."""

    pem = models.TextField()


class Launch(models.Model):
    """A checked message from an LMS. The row stops a replay, and holds it between pages."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="+")
    nonce = models.CharField(max_length=64, unique=True)
    digest = models.CharField(max_length=64, unique=True)
    claims = models.JSONField()
    # Set when it has signed someone in, which it does once.
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class Identity(models.Model):
    """The account that a person of the LMS signs in to."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="identities")
    subject = models.CharField(max_length=255)
    user = models.ForeignKey(User, models.CASCADE, related_name="lms_identities")

    class Meta:
        verbose_name = _("LMS account")
        constraints = [models.UniqueConstraint(fields=["platform", "subject"], name="one_account")]

    def __str__(self) -> str:
        return f"{self.user} in {self.platform}"


class Context(models.Model):
    """A course of the LMS that an instructor of both has linked to one of ours."""

    platform = models.ForeignKey(Platform, models.CASCADE, related_name="contexts")
    deployment_id = models.CharField(max_length=255)
    lms_id = models.CharField(max_length=255)
    course = models.ForeignKey(Course, models.CASCADE, related_name="lms_contexts")
    title = models.CharField(max_length=150)
    # The LMS's `product_family_code`, such as "canvas" or "moodle".
    product = models.CharField(max_length=150, blank=True)
    roster_url = models.CharField(max_length=MAX_URL_LENGTH, blank=True)
    roster_due_at = models.DateTimeField(default=timezone.now)
    roster_synced_at = models.DateTimeField(null=True)
    roster_summary = models.TextField(blank=True)
    roster_error = models.TextField(blank=True)
    grades_due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["platform", "deployment_id", "lms_id"], name="one_course_each"
            )
        ]

    def __str__(self) -> str:
        return self.title


class Member(models.Model):
    """Ties a person in an LMS's course to their membership here."""

    context = models.ForeignKey(Context, models.CASCADE, related_name="members")
    subject = models.CharField(max_length=255)
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="lms_members")
    # What the LMS last said, or "" once they have left. Only a change has any effect.
    role = models.CharField(max_length=16, blank=True)
    # What the last roster said, which can differ from a launch. Null before the first roster.
    roster_role = models.CharField(max_length=16, null=True)  # noqa: DJ001

    class Meta:
        constraints = [models.UniqueConstraint(fields=["context", "subject"], name="one_member")]

    def __str__(self) -> str:
        return str(self.membership)


class Column(models.Model):
    """A line item of the LMS's gradebook, which takes one assignment's marks."""

    context = models.ForeignKey(Context, models.CASCADE, related_name="columns")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="+")
    url = models.CharField(max_length=MAX_URL_LENGTH)
    # The LMS may give a link's column another address.
    link_id = models.CharField(max_length=255, blank=True)

    class Meta:
        ordering = ["assignment", "pk"]
        constraints = [models.UniqueConstraint(fields=["context", "url"], name="one_column")]

    def __str__(self) -> str:
        return str(self.assignment)


class Score(models.Model):
    """What the LMS has taken. A mark that differs from it is still to be sent."""

    column = models.ForeignKey(Column, models.CASCADE, related_name="scores")
    member = models.ForeignKey(Member, models.CASCADE, related_name="scores")
    points = models.FloatField(null=True)
    out_of = models.FloatField(null=True)
    comment = models.TextField(blank=True)
    # When the work was done that the LMS last counted as a submission.
    submitted_at = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    retry_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["column", "member"], name="one_score")]

    def __str__(self) -> str:
        return f"{self.member}: {self.column}"
