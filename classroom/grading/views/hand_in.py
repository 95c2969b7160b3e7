"""The page on which a student hands in work, and reads the comments on it."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from classroom.courses.access import SignedInRequest, assignment_for, course_member
from classroom.courses.models import Membership
from classroom.courses.pages import submitted
from classroom.grading import hand_ins
from classroom.grading.hand_ins import MOST_CHARACTERS, Work
from classroom.grading.models import HandIn
from classroom.labs import journal
from classroom.labs.downloads import reading
from classroom.labs.models import Attempt
from classroom.labs.sittings import must_start
from simcore.errors import InputError
from simcore.exercises import Request


class WorkForm(forms.Form):
    """One field for each check: the text itself, or the path of a file in the lab."""

    def __init__(self, asked: dict[str, Request], last: dict[str, HandIn], **kwargs: Any) -> None:
        super().__init__(prefix="work", **kwargs)
        for name, each in asked.items():
            if each.type == "text":
                self.fields[name] = forms.CharField(
                    label=_("Your text"),
                    initial=last[name].content if name in last else "",
                    max_length=MOST_CHARACTERS,
                    required=False,
                    widget=forms.Textarea({"rows": 10}),
                )
            else:
                self.fields[name] = forms.CharField(
                    label=_("File in your lab"),
                    help_text=_("Save it first. A copy is taken. Empty: hand it in later."),
                    initial=last[name].path if name in last else each.file,
                    max_length=500,
                    required=False,
                )


@course_member
@never_cache
def hand_in(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = assignment_for(member, assignment_id)
    lab = member.labs.filter(assignment=assignment).first()
    if lab is None or must_start(member, assignment):
        return redirect("lab", member.course_id, assignment.pk)
    attempt, terms = lab.current_attempt(), assignment.terms_for(member)
    if not (asked := hand_ins.requests_of(assignment, attempt)):
        raise Http404
    handed = HandIn.objects.filter(standing__membership=member, standing__assignment=assignment)
    is_closed = terms.has_closed(timezone.now()) or member.course.archived
    is_closed |= (seconds_left := lab.seconds_left()) == 0
    form = WorkForm(asked, {each.check_name: each for each in handed}, **submitted(request))
    if form.is_valid():
        if is_closed:
            form.add_error(None, _("It is too late, so this was not handed in."))
        elif _take_all(request, member, attempt, asked, form):
            return redirect(request.path)
        handed = handed.all()
    items = [
        (each, form[name], [work for work in handed if work.check_name == name][::-1])
        for name, each in asked.items()
    ]
    context = {
        "assignment": assignment,
        "terms": terms,
        "form": form,
        "items": items,
        "is_closed": is_closed,
        "ends_at": seconds_left and timezone.now() + timedelta(seconds=seconds_left),
        "shows_marks": assignment.shows_results_to(member),
    }
    return render(request, "grading/hand_in.html", context)


def _take_all(
    request: SignedInRequest,
    member: Membership,
    attempt: Attempt,
    asked: dict[str, Request],
    form: WorkForm,
) -> bool:
    """Take what can be taken, so that one missing file costs the student nothing else."""
    now, given = timezone.now(), {name: text for name, text in form.cleaned_data.items() if text}
    simulation, taken = None, []
    if any(asked[name].type != "text" for name in given):
        with reading(request, member, attempt.lab_id) as number:
            simulation = journal.rebuild(attempt.lab_id, number).simulation if number else None
    for name, text in given.items():
        try:
            if asked[name].type == "text":
                work = Work(text.replace("\r\n", "\n"))
            elif simulation:
                work = hand_ins.read_work(simulation, text, as_picture=asked[name].type == "plot")
            else:
                raise InputError(_("Open your lab and make the file first."))
            if hand_ins.hand_in(attempt, name, work, now):
                taken.append(asked[name].title)
        except InputError as error:
            form.add_error(name, str(error))
    if taken:
        messages.success(request, _("Handed in: %s.") % "; ".join(taken))
    elif not form.errors:
        messages.info(request, _("There was nothing new to hand in."))
    return not form.errors
