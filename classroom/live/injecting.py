"""Injections as staff see them: presets, a form for each kind and a line of description."""

from typing import Any

import msgspec
from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from classroom.courses.models import Assignment, Membership
from simcore.units import MINUTE, Millis
from simcore.workloads.injections import Burst, Injection, NodeFailure, Reserve, SteadyLoad

YEAR_IN_MINUTES = 366 * 24 * 60

KINDS = {
    "burst": _("Burst"),
    "steady_load": _("Steady load"),
    "reservation": _("Reservation"),
    "node_failure": _("Node failure"),
    "wall": _("Message"),
}

PRESETS: dict[str, tuple[Promise, Injection]] = {
    "burst": (_("A burst of 10 jobs"), Burst()),
    "rush": (_("A deadline rush of 60 jobs"), Burst(jobs=60, max_nodes=8, max_minutes=240)),
    "busy": (_("A busy day: 90% load for 8 hours"), SteadyLoad(percent=90)),
    "maintenance": (_("Two hours of maintenance, in an hour"), Reserve()),
    "failure": (_("A busy node fails for an hour"), NodeFailure()),
}

_DESCRIPTIONS = {
    "burst": _("Burst of %(jobs)s jobs"),
    "steady_load": _("%(percent)s%% load for %(minutes)s min"),
    "reservation": _("Reservation of %(minutes)s min"),
    "node_failure": _("Node failure %(nodes)s"),
    "wall": _("Message: %(message).60s"),
}


def describe(spec: dict[str, Any]) -> str:
    return (str(_DESCRIPTIONS[spec["kind"]]) % spec).strip()


def allowed_kinds(assignment: Assignment) -> dict[str, Any]:
    allowed = assignment.version.load().injections
    return {kind: label for kind, label in KINDS.items() if kind in allowed}


def _number(label: Any, initial: int, most: int, least: int = 1, **more: Any) -> forms.Field:
    return forms.IntegerField(label=label, initial=initial, min_value=least, max_value=most, **more)


def _optional(label: Any, help_text: Any) -> forms.Field:
    return forms.CharField(label=label, help_text=help_text, max_length=500, required=False)


def _fields_of(kind: str) -> dict[str, forms.Field]:
    partition = _optional(_("Partition"), _("Empty: the default one."))
    if kind == "burst":
        return {
            "jobs": _number(_("Jobs"), 10, 500),
            "max_nodes": _number(_("Most nodes in a job"), 4, 100_000),
            "max_minutes": _number(_("Longest job, in minutes"), 120, YEAR_IN_MINUTES),
            "partition": partition,
        }
    if kind == "steady_load":
        return {
            "percent": _number(_("Load, in per cent"), 80, 150),
            "minutes": _number(_("Lasts, in minutes"), 480, YEAR_IN_MINUTES),
            "partition": partition,
        }
    if kind == "reservation":
        return {
            "nodes": _optional(_("Nodes"), _("Such as node[01-04]. Empty: all of them.")),
            "starts_in_minutes": _number(_("Notice, in minutes"), 60, YEAR_IN_MINUTES, least=0),
            "minutes": _number(_("Lasts, in minutes"), 120, YEAR_IN_MINUTES),
        }
    if kind == "node_failure":
        return {
            "nodes": _optional(_("Nodes"), _("Such as node[01-04]. Empty: one busy node.")),
            "repair_minutes": _number(
                _("Repaired after, in minutes"),
                60,
                YEAR_IN_MINUTES,
                required=False,
                help_text=_("Empty: never."),
            ),
        }
    text = forms.Textarea(attrs={"rows": 3})
    return {"message": forms.CharField(label=_("Message"), max_length=2000, widget=text)}


class _AddressedForm(forms.Form):
    def __init__(self, assignment: Assignment, student: Membership | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.course, self.student = assignment.course, student
        choices: list[tuple[str, Any]] = [("student", student.name)] if student else []
        choices += [("everyone", _("Everyone"))]
        choices += [(str(section.pk), section.name) for section in self.course.sections.all()]
        self.fields["to"] = forms.ChoiceField(label=_("To"), choices=choices)

    def recipients(self) -> list[Membership] | None:
        """None is everyone."""
        to = self.cleaned_data["to"]
        if self.student and to == "student":
            return [self.student]
        return None if to == "everyone" else list(self.course.students.filter(sections=to))

    def at(self) -> Millis | None:
        minutes: int | None = self.cleaned_data.get("at_minutes")
        return None if minutes is None else minutes * MINUTE


class PresetForm(_AddressedForm):
    def __init__(self, assignment: Assignment, student: Membership | None, **kwargs: Any) -> None:
        super().__init__(assignment, student, **kwargs)
        kinds = allowed_kinds(assignment)
        self.choices = [
            (name, label)
            for name, (label, injection) in PRESETS.items()
            if injection.__struct_config__.tag in kinds
        ]
        self.fields["preset"] = forms.ChoiceField(label=_("What"), choices=self.choices)
        self.order_fields(["preset"])

    def injection(self) -> Injection:
        return PRESETS[self.cleaned_data["preset"]][1]


class InjectionForm(_AddressedForm):
    def __init__(
        self, assignment: Assignment, student: Membership | None, kind: str, **kwargs: Any
    ) -> None:
        super().__init__(assignment, student, **kwargs)
        self.kind, self.own_fields = kind, _fields_of(kind)
        self.fields = self.own_fields | self.fields
        self.fields["at_minutes"] = forms.IntegerField(
            label=_("At this many simulated minutes into the exercise"),
            help_text=_("Empty: now."),
            min_value=0,
            max_value=YEAR_IN_MINUTES,
            required=False,
        )

    def injection(self) -> Injection:
        spec = {name: self.cleaned_data[name] for name in self.own_fields}
        injection: Injection = msgspec.convert({"kind": self.kind, **spec}, Injection)
        return injection
