"""The forms with which staff put a course into units and an order by hand."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from classroom.courses.forms import LocalTimeField
from classroom.courses.models import Assignment, Course, Unit

_NOTES_HELP = _("Markdown. Only staff see them.")


class NotesForm(forms.Form):
    notes = forms.CharField(
        label=_("Notes"),
        help_text=_NOTES_HELP,
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 20}),
    )


class UnitForm(forms.ModelForm):  # type: ignore[type-arg]
    minutes = forms.IntegerField(
        label=_("Length in minutes"), required=False, min_value=1, max_value=100_000
    )
    notes = NotesForm.base_fields["notes"]

    class Meta:
        model = Unit
        fields = ["title", "summary", "starts_at", "minutes", "notes"]
        field_classes = {"starts_at": LocalTimeField}
        help_texts = {"starts_at": _("For the timetable. Each assignment has its own dates.")}


class PrerequisitesForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Assignment
        fields = ["prerequisites"]
        widgets = {"prerequisites": forms.CheckboxSelectMultiple}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        field: Any = self.fields["prerequisites"]
        field.queryset = self.instance.course.graded_assignments.exclude(
            pk__in=_needing(self.instance)
        )


def _needing(assignment: Assignment) -> set[int]:
    """The assignment and all that need it. As its prerequisite, any of these would be a cycle."""
    links = Assignment.prerequisites.through.objects.filter(to_assignment__course=assignment.course)
    waiting = defaultdict(set)
    for later, needed in links.values_list("from_assignment", "to_assignment"):
        waiting[needed].add(later)
    found, fresh = set[int](), {assignment.pk}
    while fresh:
        found |= fresh
        fresh = {later for each in fresh for later in waiting[each]} - found
    return found


class ArrangeForm(forms.Form):
    """Rows are sorted by their numbers, so 15 goes between 10 and 20.

    A row that the page did not have, as it was added in another tab, stays where it is.
    """

    def __init__(self, course: Course, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = list(course.units.all())
        self.assignments = list(course.graded_assignments.prefetch_related("prerequisites"))
        choices = [("", _("No unit")), *((unit.pk, unit.title) for unit in self.units)]
        for rank, unit in enumerate(self.units, 1):
            self.fields[f"unit-{unit.pk}"] = _place(unit, rank)
        for rank, assignment in enumerate(self.assignments, 1):
            self.fields[f"place-{assignment.pk}"] = _place(assignment, rank)
            self.fields[f"in-{assignment.pk}"] = forms.TypedChoiceField(
                choices=choices,
                coerce=int,
                empty_value=None,
                required=False,
                initial=assignment.unit_id,
                widget=forms.Select({"aria-label": _("Unit of %s") % assignment}),
            )

    def unit_rows(self) -> Iterator[tuple[Unit, forms.BoundField]]:
        return ((unit, self[f"unit-{unit.pk}"]) for unit in self.units)

    def assignment_rows(self) -> Iterator[tuple[Assignment, forms.BoundField, forms.BoundField]]:
        return ((a, self[f"place-{a.pk}"], self[f"in-{a.pk}"]) for a in self.assignments)

    def _value(self, name: str) -> Any:
        given = self.cleaned_data[name]
        return self.fields[name].initial if given is None else given

    @transaction.atomic
    def store(self) -> None:
        self.units.sort(key=lambda unit: self._value(f"unit-{unit.pk}"))
        self.assignments.sort(key=lambda each: self._value(f"place-{each.pk}"))
        for position, unit in enumerate(self.units):
            unit.position = position
        for position, assignment in enumerate(self.assignments):
            assignment.position = position
            if (name := f"in-{assignment.pk}") in self.data:
                assignment.unit_id = self.cleaned_data[name]
        Unit.objects.bulk_update(self.units, ["position"])
        Assignment.objects.bulk_update(self.assignments, ["position", "unit"])


def _place(row: Unit | Assignment, rank: int) -> forms.FloatField:
    widget = forms.NumberInput({"aria-label": _("Place of %s") % row})
    return forms.FloatField(initial=10 * rank, required=False, widget=widget)
