"""The page on which a student starts, finishes or retakes an assignment."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from classroom.accounts.limits import within_limit
from classroom.courses.access import SignedInRequest, assignment_for, course_member
from classroom.courses.models import Assignment, Membership
from classroom.courses.pages import ids_in, submitted
from classroom.labs import sittings
from classroom.lib.folding import caseless
from simcore.errors import InputError


class StartForm(forms.Form):
    code = forms.CharField(
        label=_("Access code"),
        help_text=_("The staff give it out when the exam begins."),
        max_length=200,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )
    # The attempt that the page showed, so that two tabs cannot use up two.
    after = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: SignedInRequest, assignment: Assignment, **kwargs: Any) -> None:
        super().__init__(**submitted(request), **kwargs)
        self.request, self.assignment = request, assignment
        if not assignment.access_code:
            del self.fields["code"]

    def clean_code(self) -> None:
        if not within_limit(self.request, "exam_code", str(self.request.user.pk)):
            raise forms.ValidationError(_("Too many tries. Wait a minute."))
        codes = self.cleaned_data["code"], self.assignment.access_code
        if not constant_time_compare(*(caseless("".join(each.split())) for each in codes)):
            raise forms.ValidationError(_("That is not the code."))


@course_member
@never_cache
def start(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment, now = assignment_for(member, assignment_id), timezone.now()
    terms, lab = assignment.terms_for(member), member.labs.filter(assignment=assignment).first()
    is_first = sittings.must_start(member, assignment)
    to_lab = redirect("lab", member.course_id, assignment.pk)
    if member.is_staff or not (lab or is_first):
        return to_lab
    sitting = lab.sitting() if lab else None
    seconds_left = lab.seconds_left() if lab else None
    is_running = sitting is not None and seconds_left != 0
    attempts_left = lab.attempts_left() if lab else None
    is_closed = terms.has_closed(now) or member.course.archived
    may_start = not (is_running or is_closed) and (is_first or attempts_left != 0)
    form = StartForm(request, assignment, initial={"after": lab and lab.current_attempt().number})
    if form.is_bound and is_running:
        return to_lab
    if may_start and form.is_valid():
        try:
            if lab and not is_first:
                sittings.retake(lab, form.cleaned_data["after"])
            else:
                sittings.start(member, assignment)
            return to_lab
        except InputError as error:
            form.add_error(None, str(error))
    would_end = terms.sitting_ends(now)
    context = {
        "assignment": assignment,
        "terms": terms,
        "form": form if may_start else None,
        "sitting": sitting,
        "ends_at": sitting and sitting.ends_at(terms),
        "is_first": is_first,
        "is_running": is_running,
        "is_closed": is_closed,
        "attempts_left": attempts_left,
        "minutes": would_end and round((would_end - now).total_seconds() / 60),
    }
    return render(request, "labs/start.html", context)


@course_member
@require_POST
def finish(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    lab = get_object_or_404(member.labs, assignment=assignment_for(member, assignment_id))
    for sitting in lab.sittings.filter(pk__in=ids_in(request.POST.getlist("sitting"))):
        sittings.finish(sitting)
        messages.success(request, _("You have finished. Your work is saved."))
    return redirect("start", member.course_id, assignment_id)
