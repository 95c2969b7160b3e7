"""The two ways to fill in an injection: a preset, or the fields of one kind."""

from typing import Annotated, Any

import msgspec
from django import forms
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from classroom.courses.models import Assignment, Membership
from classroom.live.kinds import KINDS, fields_of, form_field, label_of
from simcore.errors import InputError
from simcore.workloads.injections import Burst, Delay, Injection, NodeFailure, Reserve, SteadyLoad

PRESETS: dict[str, tuple[Promise, Injection]] = {
    "burst": (_("A burst of 10 jobs"), Burst()),
    "rush": (_("A deadline rush of 60 jobs"), Burst(jobs=60, max_nodes=8, max_minutes=240)),
    "busy": (_("A busy day: 90% load for 8 hours"), SteadyLoad(percent=90)),
    "maintenance": (_("Two hours of maintenance, in an hour"), Reserve()),
    "failure": (_("A busy node fails for an hour"), NodeFailure()),
}
_AT = msgspec.Meta(title="At this many simulated minutes into the lab", description="Empty: now.")


def allowed_kinds(assignment: Assignment) -> dict[str, str]:
    """The label of each kind that the assignment's exercise allows."""
    allowed = assignment.version.load().rules.injections
    return {kind: label_of(kind) for kind in KINDS if kind in allowed}


class MessageForm(forms.Form):
    message = forms.CharField(label=_("To everyone here who is online"), max_length=2000)


class _AddressedForm(forms.Form):
    def __init__(self, assignment: Assignment, student: Membership | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.course, self.student = assignment.course, student
        self.audiences = {}
        if student:
            self.audiences["student"] = self.course.distinct_name(student.pk, student.name)
        self.audiences["everyone"] = str(_("Everyone"))
        self.audiences |= {str(section.pk): section.name for section in self.course.sections.all()}
        self.fields["to"] = forms.ChoiceField(label=_("To"), choices=self.audiences)

    def recipients(self) -> list[Membership] | None:
        """Return the chosen students, or None for everyone."""
        to = self.cleaned_data["to"]
        if self.student and to == "student":
            return [self.student]
        return None if to == "everyone" else list(self.course.students.filter(sections=to))


class PresetForm(_AddressedForm):
    def __init__(self, assignment: Assignment, **kwargs: Any) -> None:
        super().__init__(assignment, None, **kwargs)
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
        self.kind, self.own_fields = kind, fields_of(kind)
        at = form_field(msgspec.inspect.type_info(Annotated[Delay | None, _AT]), None)
        self.fields = self.own_fields | self.fields | {"at_minutes": at}

    def injection(self) -> Injection:
        given = {name: self.cleaned_data[name] for name in self.own_fields}
        try:
            return msgspec.convert(given, KINDS[self.kind])
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from None
