from typing import Any

from django import forms
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from classroom.courses.forms import LocalTimeField
from classroom.courses.models import Assignment, ExerciseVersion
from classroom.grading.models import Standing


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

    def __init__(self, assignment: Assignment, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.assignment = assignment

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
        name = assignment.version.name
        versions = ExerciseVersion.objects.filter(name=name, is_proven=True)
        field: Any = self.fields["version"]
        offered = Q(exercise__course=assignment.course_id) | Q(exercise=None)
        field.queryset = versions.filter(offered).order_by(
            F("exercise").desc(nulls_last=True), "-pk"
        )
        field.label_from_instance = lambda version: _version_label(version, assignment)


def _version_label(version: ExerciseVersion, assignment: Assignment) -> str:
    label = str(version) if version.exercise_id else _("%s (built in)") % version
    return _("%s, in use") % label if version.pk == assignment.version_id else label


class ExportForm(forms.Form):
    """Which assignments go into the file, and under which headings."""

    zero_missing = forms.BooleanField(
        label=_("Write 0 where a student has no mark"),
        required=False,
    )

    def __init__(self, assignments: list[Assignment], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.assignments = assignments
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

    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"take_{each.pk}"], self[f"heading_{each.pk}"]) for each in self.assignments]

    def save(self) -> list[Assignment]:
        """Remember the headings and return the chosen assignments."""
        for each in self.assignments:
            each.lms_column = self.cleaned_data[f"heading_{each.pk}"]
        changeable = [each for each in self.assignments if not each.course.archived]
        Assignment.objects.bulk_update(changeable, ["lms_column"])
        return [each for each in self.assignments if self.cleaned_data[f"take_{each.pk}"]]
