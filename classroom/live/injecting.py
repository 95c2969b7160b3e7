"""Injections as staff see them: presets, and a form for each kind."""

from copy import deepcopy
from typing import Any

import msgspec
from django import forms
from django.db import transaction
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from classroom.courses.actions import audit
from classroom.courses.models import Assignment, Membership
from classroom.labs.models import SentInjection
from classroom.live.kinds import KINDS, YEAR_IN_MINUTES, Kind, describe
from simcore.errors import InputError
from simcore.exercises import Variant, draw_variant
from simcore.exercises.setting import lab_setup
from simcore.units import MINUTE, Millis
from simcore.workloads.agenda import rehearse
from simcore.workloads.injections import Burst, Injection, NodeFailure, Reserve, SteadyLoad, Wall

PRESETS: dict[str, tuple[Promise, Injection]] = {
    "burst": (_("A burst of 10 jobs"), Burst()),
    "rush": (_("A deadline rush of 60 jobs"), Burst(jobs=60, max_nodes=8, max_minutes=240)),
    "busy": (_("A busy day: 90% load for 8 hours"), SteadyLoad(percent=90)),
    "maintenance": (_("Two hours of maintenance, in an hour"), Reserve()),
    "failure": (_("A busy node fails for an hour"), NodeFailure()),
}


def allowed_kinds(assignment: Assignment) -> dict[str, Kind]:
    allowed = assignment.version.load().injections
    return {name: kind for name, kind in KINDS.items() if name in allowed}


@transaction.atomic
def withdraw_injection(sent: SentInjection, by: Membership) -> None:
    audit(by, _("Withdrew: %s.") % describe(sent.spec), assignment=sent.assignment)
    sent.delete()


def try_out(assignment: Assignment, injection: Injection) -> None:
    """Raise InputError if the exercise's cluster cannot take it, which labs would not report."""
    if isinstance(injection, Wall):
        return
    exercise, pooled = assignment.version.load(), assignment.version.variants.first()
    variant = (
        msgspec.msgpack.decode(pooled.packed, type=Variant) if pooled else draw_variant(exercise, 0)
    )
    setup = lab_setup(exercise, variant, "student")
    clouds = assignment.injections.filter(spec__kind="cloud").order_by("pk")
    trials = [
        *(each for _at, each in setup.events),
        *(each.injection for each in clouds),
        injection,
    ]
    for failed in rehearse(setup.cluster, [(0, each) for each in trials])[1]:
        if failed.id == len(trials) - 1:
            raise InputError(
                _("%(cause)s. The nodes are %(nodes)s, and the partitions %(partitions)s.")
                % {
                    "cause": capfirst(failed.error),
                    "nodes": ",".join(group.names for group in setup.cluster.nodes),
                    "partitions": ", ".join(each.name for each in setup.cluster.partitions),
                }
            )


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
        self.kind = kind
        self.fields = deepcopy(KINDS[kind].fields) | self.fields
        self.fields["at_minutes"] = forms.IntegerField(
            label=_("At this many simulated minutes into the exercise"),
            help_text=_("Empty: now."),
            min_value=0,
            max_value=YEAR_IN_MINUTES,
            required=False,
        )

    def injection(self) -> Injection:
        spec = {name: self.cleaned_data[name] for name in KINDS[self.kind].fields}
        try:
            injection: Injection = msgspec.convert({"kind": self.kind, **spec}, Injection)
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from None
        return injection
