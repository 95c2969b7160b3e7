"""Who is in a course, and the links and codes that let them in."""

import re
import secrets
from functools import cached_property

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from classroom.courses.models.course import Course, Section


class Role(models.TextChoices):
    STUDENT = "student", _("Student")
    TA = "ta", _("Teaching assistant")
    INSTRUCTOR = "instructor", _("Instructor")


class _Unmerged(models.Manager["Membership"]):
    def get_queryset(self) -> models.QuerySet["Membership"]:
        return super().get_queryset().filter(merged_into=None)


class Membership(models.Model):
    """One person in one course. Labs and grades belong to it, not to the account.

    A roster row that nobody has claimed yet is a membership without a user.
    """

    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        WAITING = "waiting", _("Waiting for approval")
        DROPPED = "dropped", _("Dropped")

    course = models.ForeignKey(Course, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="memberships"
    )
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.STUDENT)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACTIVE)
    sections = models.ManyToManyField(Section, blank=True, related_name="members")
    name = models.CharField(_("name"), max_length=150)

    # The roster's ids keep their spelling, because the LMS matches exported marks on them.
    on_roster = models.BooleanField(default=False)
    email = models.CharField(_("e-mail address"), max_length=254, blank=True)
    login = models.CharField(_("login"), max_length=254, blank=True)
    student_id = models.CharField(_("student ID"), max_length=100, blank=True)
    canvas_id = models.CharField(_("Canvas ID"), max_length=100, blank=True)

    # What the person typed on joining. It proves nothing until staff approve it.
    claimed_identity = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    # A merged entry is hidden. It keeps its ids, and any lab that the student no longer opens.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")

    objects = _Unmerged()
    with_merged = models.Manager["Membership"]()

    class Meta:
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["course", "user"], name="one_place_each")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR

    @property
    def can_manage(self) -> bool:
        """Whether to offer them an instructor's changes."""
        return self.is_instructor and not self.course.archived

    @cached_property
    def opened_assignments(self) -> set[int]:
        """The assignments whose labs exist. In an archived course, no others can be opened."""
        return set(self.labs.values_list("assignment", flat=True))

    @property
    def reference(self) -> str:
        """Names this membership in our own exports, so that importing one adds nobody twice."""
        return f"bl{self.pk}x{salted_hmac('membership', str(self.pk)).hexdigest()[:6]}"

    @property
    def unix_name(self) -> str:
        """The user name inside this person's labs."""
        source = (self.login or self.name).partition("@")[0]
        name = re.sub(r"^[^a-z]+|[^a-z0-9]", "", slugify(source))[:8]
        return name if name and name not in ("root", "slurm", "nobody") else "student"


def maker_is_still(*roles: Role) -> models.Q:
    """A link for staff, or a code that resets access, ends when its maker's role does."""
    return models.Q(made_by=None) | models.Q(
        made_by__role__in=roles,
        made_by__status=Membership.Status.ACTIVE,
        made_by__user__is_active=True,
    )


def _new_token() -> str:
    return secrets.token_urlsafe(12)


class JoinLink(models.Model):
    """Lets anyone who has it into a course. A link for staff works once."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="join_links")
    token = models.CharField(max_length=32, unique=True, default=_new_token, editable=False)
    role = models.CharField(_("joins as"), max_length=16, choices=Role, default=Role.STUDENT)
    section = models.ForeignKey(
        Section, models.SET_NULL, null=True, blank=True, verbose_name=_("section")
    )
    domain = models.CharField(_("only addresses at"), max_length=253, blank=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    revoked = models.BooleanField(default=False)
    # Set only on a link for staff, which stops working when its maker loses their role.
    made_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.course}: {self.get_role_display()}"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])

    @property
    def is_usable(self) -> bool:
        expired = self.expires_at is not None and self.expires_at <= timezone.now()
        backed = JoinLink.objects.filter(maker_is_still(Role.INSTRUCTOR), pk=self.pk)
        return not (self.revoked or expired or self.course.archived) and backed.exists()


class AccessCode(models.Model):
    """A personal code that works once: it claims a roster row, or restores a student's access."""

    membership = models.OneToOneField(Membership, models.CASCADE, related_name="access_code")
    code = models.CharField(max_length=16, unique=True)
    expires_at = models.DateTimeField()
    # Set only on a code that restores access, which stops working when its maker leaves.
    made_by = models.ForeignKey(Membership, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return "-".join(self.code[start : start + 4] for start in range(0, len(self.code), 4))
