"""What a student must do to pass a course. The `passing` app applies it."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from classroom.courses.models.course import Course

_PERCENTAGE = [MinValueValidator(1), MaxValueValidator(100)]


class PassingRule(models.Model):
    """`mark` is needed on each assignment that is `required_to_pass`. `policy` is Markdown."""

    course = models.OneToOneField(Course, models.CASCADE, related_name="passing_rule")
    title = models.CharField(_("title on the certificate"), max_length=200)
    mark = models.PositiveSmallIntegerField(
        _("mark needed on each, %"), default=70, validators=_PERCENTAGE
    )
    total = models.PositiveSmallIntegerField(
        _("course total needed, %"), null=True, blank=True, validators=_PERCENTAGE
    )
    policy = models.TextField(_("policy to accept"), blank=True, max_length=100_000)

    def __str__(self) -> str:
        return self.title
