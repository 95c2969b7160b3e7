from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from classroom.courses.actions import audit
from classroom.courses.models import Assignment, Course, Membership, PassingRule
from classroom.passing import certificates
from classroom.passing.models import Certificate


class _AssignmentsField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Assignment) -> str:
        """Add a note of whatever would keep a self-paced learner waiting for staff."""
        notes = [
            (not obj.published, _("a draft")),
            (obj.access_code, _("needs an access code")),
            (obj.attempt_limit, _("limited attempts")),
            (obj.hide_results, _("counts once it closes")),
            (obj.version.load().takes_hand_ins, _("partly marked by staff")),
        ]
        found = ", ".join(str(note) for applies, note in notes if applies)
        return f"{obj} ({found})" if found else str(obj)


class RuleForm(forms.ModelForm):  # type: ignore[type-arg]
    assignments = _AssignmentsField(None, label=_("Assignments needed to pass"), required=False)
    cancels = forms.BooleanField(
        label=_("Cancel the certificates of those who do not meet this rule"),
        help_text=_("Otherwise whoever has passed stays passed."),
        required=False,
    )
    field_order = ["title", "assignments"]

    class Meta:
        model = PassingRule
        fields = ["title", "mark", "total", "policy"]
        help_texts = {
            "total": _("Of the gradebook’s total, with drafts. Empty: any total."),
            "policy": _("In Markdown, such as your centre’s rules of use. Empty: none."),
        }

    def __init__(self, course: Course, **kwargs: Any) -> None:
        rule = certificates.rule_of(course) or PassingRule(course=course, title=course.title)
        super().__init__(instance=rule, **kwargs)
        field: Any = self.fields["assignments"]
        field.queryset = course.graded_assignments
        field.initial = list(course.graded_assignments.filter(required_to_pass=True))
        self.fields["mark"].widget.attrs.update(min=1, max=100)
        if not Certificate.objects.filter(membership__course=course).exists():
            del self.fields["cancels"]

    def clean(self) -> None:
        super().clean()
        if not (self.errors or self.cleaned_data["assignments"] or self.cleaned_data["total"]):
            self.add_error("assignments", _("Choose an assignment, or give a course total."))

    @transaction.atomic
    def store(self, by: Membership) -> None:
        # Those who met the old rule keep what they earned.
        certificates.issue_due(by.course)
        rule, chosen = self.save(), list(self.cleaned_data["assignments"])
        by.course.assignments.update(required_to_pass=False)
        by.course.assignments.filter(pk__in=[a.pk for a in chosen]).update(required_to_pass=True)
        parts = [f"{each} {rule.mark}%" for each in chosen]
        parts += [_("a total of %d%%") % rule.total] if rule.total else []
        parts += [str(_("a new policy"))] if rule.policy and "policy" in self.changed_data else []
        audit(by, _("Set the passing rule: %s.") % "; ".join(parts))
        if self.cleaned_data.get("cancels"):
            certificates.cancel_unearned(rule, by)
