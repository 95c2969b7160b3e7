from typing import Any

from django import forms
from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from classroom.courses.forms import LocalTimeField
from classroom.courses.models import Assignment, ExerciseVersion
from classroom.grading.exports import Column
from classroom.grading.models import ExportScale, Standing


class OverrideForm(forms.Form):
    points = forms.FloatField(
        label=_("Points"),
        help_text=_("Empty: the automatic mark counts."),
        min_value=0,
        max_value=100_000,
        required=False,
    )
    is_bonus = forms.BooleanField(label=_("This includes extra credit"), required=False)
    comment = forms.CharField(
        label=_("Comment"),
        help_text=_("The student sees it."),
        max_length=5000,
        required=False,
        widget=forms.Textarea(attrs={"rows": 3}),
    )

    def __init__(self, out_of: float, standing: Standing | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.out_of = out_of
        if standing:
            self.initial = {
                "points": standing.override,
                "is_bonus": (standing.override or 0) > out_of,
                "comment": standing.comment,
            }

    def clean(self) -> None:
        if (points := self.cleaned_data.get("points")) is None:
            return
        self.cleaned_data["points"] = round(points, 2)
        if points > self.out_of and not self.cleaned_data["is_bonus"]:
            message = _("Full marks are %g. To give more, tick extra credit.")
            self.add_error("points", message % self.out_of)
        if self.cleaned_data.get("comment") == "":
            self.add_error("comment", _("Say why you are changing the mark."))


class ExtensionForm(forms.Form):
    due_at = LocalTimeField(label=_("Due"), required=False)
    closes_at = LocalTimeField(
        label=_("Closes"),
        help_text=_("Empty: with the class, or at the new due time if that is later."),
        required=False,
    )
    extra_minutes = forms.IntegerField(
        label=_("Extra time, minutes"),
        help_text=_("It is added to the time limit, and to the class’s due and closing times."),
        min_value=0,
        max_value=10_000,
        required=False,
    )

    def __init__(self, assignment: Assignment, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.assignment = assignment
        if not assignment.time_limit:
            del self.fields["extra_minutes"]

    def clean(self) -> None:
        for name, usual in [
            ("due_at", self.assignment.due_at or self.assignment.closes_at),
            ("closes_at", self.assignment.closes_at),
        ]:
            if not (moment := self.cleaned_data.get(name)):
                continue
            if usual is None:
                self.add_error(name, _("The class has no such deadline to extend."))
            elif moment < usual:
                self.add_error(name, _("This is earlier than for the rest of the class."))


class RegradeForm(forms.Form):
    version = forms.ModelChoiceField(
        ExerciseVersion.objects.none(), label=_("Exercise version"), empty_label=None
    )

    def __init__(self, assignment: Assignment, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        versions = assignment.version.relatives(assignment.course).filter(is_proven=True)
        field: Any = self.fields["version"]
        field.queryset = versions.order_by(F("exercise").desc(nulls_last=True), "-pk")
        field.label_from_instance = lambda version: _version_label(version, assignment)


def _version_label(version: ExerciseVersion, assignment: Assignment) -> str:
    label = str(version) if version.exercise_id else _("%s (built in)") % version
    return _("%s, in use") % label if version.pk == assignment.version_id else label


class ExportForm(forms.Form):
    """Which assignments go into the file, under which headings and on which scale."""

    zero_missing = forms.BooleanField(
        label=_("Write 0 where a student has no mark"),
        required=False,
    )

    def __init__(self, assignments: list[Assignment], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.assignments = assignments
        scales = ExportScale.objects.filter(assignment__in=assignments)
        out_of = dict(scales.values_list("assignment", "out_of"))
        for each in assignments:
            self.fields[f"take_{each.pk}"] = forms.BooleanField(
                label=each.title, initial=each.published, required=False
            )
            attrs = {
                "list": "lms-columns",
                "placeholder": each.title,
                "aria-label": _("Heading for %s") % each.title,
            }
            self.fields[f"heading_{each.pk}"] = forms.CharField(
                initial=each.lms_column,
                max_length=300,
                required=False,
                widget=forms.TextInput(attrs=attrs),
            )
            attrs = {
                "placeholder": str(_("Out of")),
                "aria-label": _("Full marks for %s") % each.title,
            }
            self.fields[f"out_of_{each.pk}"] = forms.FloatField(
                initial=out_of.get(each.pk),
                min_value=0.01,
                max_value=100_000,
                required=False,
                widget=forms.NumberInput(attrs=attrs),
            )

    def rows(self) -> list[list[forms.BoundField]]:
        names = ("take", "heading", "out_of")
        return [[self[f"{name}_{each.pk}"] for name in names] for each in self.assignments]

    def columns(self) -> list[Column]:
        data = self.cleaned_data
        return [
            Column(each, data[f"heading_{each.pk}"], data[f"out_of_{each.pk}"])
            for each in self.assignments
            if data[f"take_{each.pk}"]
        ]

    @transaction.atomic
    def remember(self) -> None:
        for each in self.assignments:
            each.lms_column = self.cleaned_data[f"heading_{each.pk}"]
            ExportScale.objects.filter(assignment=each).delete()
            if out_of := self.cleaned_data[f"out_of_{each.pk}"]:
                ExportScale.objects.create(assignment=each, out_of=out_of)
        Assignment.objects.bulk_update(self.assignments, ["lms_column"])
