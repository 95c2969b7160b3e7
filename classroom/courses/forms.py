from datetime import datetime
from functools import cache
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.db import transaction
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from classroom.courses.actions import announce_access_change, audit, save_assignment
from classroom.courses.models import Assignment, Course, Membership
from classroom.courses.signals import zone_changed

_DECIDE_ACCESS = {"published", "opens_at", "closes_at", "time_limit", "access_code"}


def describe_changes(form: forms.BaseForm) -> str:
    def show(value: object) -> str:
        local = timezone.template_localtime(value)  # type: ignore[attr-defined]
        return str(_("none") if value in (None, "") else formats.localize(local))

    return "; ".join(
        f"{form.fields[name].label}: {show(form.initial[name])} → {show(form.cleaned_data[name])}"
        for name in form.changed_data
    )


class LocalTimeInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


class LocalTimeField(forms.DateTimeField):
    widget = LocalTimeInput

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and not 2000 <= value.year < 2200:
            raise forms.ValidationError(_("Check the year: it reads %d.") % value.year)


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return list(filter(None, (clean_one(each) for each in data or [None])))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


class CourseForm(forms.ModelForm):  # type: ignore[type-arg]
    time_zone = forms.ChoiceField(
        label=_("Time zone"), help_text=_("All dates are shown in it."), choices=_time_zones
    )

    class Meta:
        model = Course
        fields = ["title", "term", "time_zone"]
        labels = {"term": _("Term (optional)")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.is_bound and not self.initial.get("title"):
            self.fields["time_zone"].widget.attrs["data-guess-zone"] = True

    def store(self, by: Membership) -> None:
        course = self.save()
        if "time_zone" in self.changed_data:
            audit(by, describe_changes(self))
            zone_changed.send(Course, course=course, before=ZoneInfo(self.initial["time_zone"]))


class CopyCourseForm(CourseForm):
    weeks = forms.IntegerField(
        label=_("Move all dates later by this many weeks"), min_value=0, max_value=520, initial=26
    )


class AssignmentForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Assignment
        fields = [
            "title",
            "opens_at",
            "due_at",
            "closes_at",
            "late_penalty",
            "attempt_limit",
            "time_limit",
            "access_code",
            "weight",
            "published",
            "hide_results",
            "leaderboard",
        ]
        field_classes = dict.fromkeys(["opens_at", "due_at", "closes_at"], LocalTimeField)
        help_texts = {
            "opens_at": _("Empty: at once."),
            "due_at": _("Later work is late."),
            "closes_at": _("Later work earns nothing."),
            "late_penalty": _("For each day begun after the due time."),
            "attempt_limit": _("A reset, rewind or retake uses one. Empty: no limit."),
            "time_limit": _("From when each student starts. A retake gets it anew."),
            "access_code": _("Students must type it to start. Empty: none."),
            "weight": _("What full marks add to the total. Empty: its points."),
        }
        widgets = {"access_code": forms.TextInput({"autocomplete": "off"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.version.load().leaderboard:
            del self.fields["leaderboard"]

    def clean(self) -> None:
        super().clean()
        given = [name for name in self.Meta.field_classes if self.cleaned_data.get(name)]
        for earlier, later in pairwise(given):
            if self.cleaned_data[later] < self.cleaned_data[earlier]:
                message = _("This is before the time in “%(field)s”.")
                self.add_error(later, message % {"field": self.fields[earlier].label})
        if self.cleaned_data.get("hide_results") and "closes_at" not in given:
            self.add_error("hide_results", _("Set a closing time, when the results appear."))

    @transaction.atomic
    def store(self, by: Membership) -> Assignment:
        """Save a new or changed assignment, audit it and tell the labs."""
        is_new = self.instance.pk is None
        assignment = save_assignment(self.instance)
        if is_new:
            audit(by, _("Assigned %s.") % assignment.version, assignment=assignment)
        elif self.changed_data:
            audit(by, describe_changes(self), assignment=assignment)
            if _DECIDE_ACCESS & set(self.changed_data):
                announce_access_change(by.course.students.values_list("pk", flat=True))
        return assignment
