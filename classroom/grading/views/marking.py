"""The queue of hand-ins, and the page on which staff mark one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.cache import cache
from django.db.models import F
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from classroom.courses.access import SignedInRequest, course_staff
from classroom.courses.models import Assignment, Membership
from classroom.courses.pages import graded_assignment, ids_in, page_of, submitted
from classroom.grading import hand_ins
from classroom.grading.models import HandIn
from classroom.labs.history import list_commands
from classroom.labs.records import latest_jobs
from simcore.errors import InputError
from simcore.exercises import Request
from simcore.units import SECOND

# For this long, Next passes over a hand-in that another marker has opened.
HELD_SECONDS = 600


class MarkForm(forms.Form):
    met = forms.TypedMultipleChoiceField(coerce=int, required=False)
    # When the mark that the page showed was given, so that two markers cannot overwrite each other.
    seen = forms.DateTimeField(required=False)
    points = forms.FloatField(label=_("Points"), min_value=0, required=False)
    comment = forms.CharField(
        label=_("Comment"),
        help_text=_("The student sees it."),
        max_length=5000,
        required=False,
        widget=forms.Textarea({"rows": 4, "data-key": "c"}),
    )

    def __init__(self, work: HandIn, asked: Request, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.asked = asked
        met: Any = self.fields["met"]
        met.choices = list(enumerate(asked.rubric))
        self.fields["points"].widget.attrs["data-key"] = "m"
        if asked.rubric:
            self.fields["points"].help_text = _("Empty: the sum of the ticked lines.")
        if work.share is not None:
            titles = {line["title"] for line in work.rubric if line["met"]}
            ticked = [number for number, line in enumerate(asked.rubric) if line.title in titles]
            points = round(work.share * asked.points, 2)
            is_sum = asked.rubric and points == self._sum(ticked)
            self.initial = {"met": ticked, "comment": work.comment}
            self.initial["points"] = None if is_sum else points

    def _sum(self, ticked: list[int]) -> float:
        return round(sum(self.asked.rubric[number].points for number in set(ticked)), 2)

    def lines(self) -> list[tuple[Any, bool]]:
        ticked = set(map(str, self["met"].value() or ()))
        return [(line, str(number) in ticked) for number, line in enumerate(self.asked.rubric)]

    def clean_points(self) -> float:
        points: float | None = self.cleaned_data["points"]
        if points is None and not self.asked.rubric:
            raise forms.ValidationError(_("Give a mark."))
        if points is not None and points > self.asked.points:
            raise forms.ValidationError(_("Full marks are %g.") % self.asked.points)
        return self._sum(self.cleaned_data.get("met", [])) if points is None else round(points, 2)


@course_staff
def queue(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    if "after" in request.GET:
        return _go_on(request, member, assignment, *ids_in([request.GET["after"]]))
    found = hand_ins.queue_of(assignment).select_related("standing__membership")
    page = page_of(request, found.order_by(F("marked_at").desc(nulls_first=True), "pk"))
    checks = {check.name: check for check in assignment.version.outline()}
    context = {
        "tab": "grades",
        "assignment": assignment,
        "page": page,
        "rows": [(work, checks[work.check_name]) for work in page],
        "waiting": found.filter(share=None).count(),
    }
    return render(request, "grading/queue.html", context)


def _go_on(
    request: SignedInRequest, member: Membership, assignment: Assignment, after: int = 0
) -> HttpResponse:
    """To the next unmarked hand-in, round the queue. One that nobody else has open comes first."""
    order = list(hand_ins.queue_of(assignment).values_list("pk", "share"))
    start = next((place + 1 for place, (pk, _share) in enumerate(order) if pk == after), 0)
    waiting = [pk for pk, share in order[start:] + order[:start] if share is None]
    if not waiting:
        messages.success(request, _("Everything is marked."))
        return redirect("marking_queue", member.course_id, assignment.pk)
    chosen = next((pk for pk in waiting if _hold(pk, member)), waiting[0])
    return redirect("mark_hand_in", member.course_id, assignment.pk, chosen)


def _hold(hand_in_id: int, member: Membership) -> bool:
    return cache.get_or_set(f"marking:{hand_in_id}", member.pk, HELD_SECONDS) == member.pk


@course_staff
def mark(
    request: SignedInRequest, member: Membership, assignment_id: int, hand_in_id: int
) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    work = HandIn.objects.filter(standing__assignment=assignment, pk=hand_in_id).first()
    if work is None:
        messages.warning(request, _("The student has replaced that work, so no mark was saved."))
        return redirect("marking_queue", member.course_id, assignment.pk)
    if not (asked := hand_ins.requests_of(assignment, work.attempt).get(work.check_name)):
        raise Http404
    form, marked_at = MarkForm(work, asked, **submitted(request)), work.marked_at
    if form.is_valid():
        work.marked_at = form.cleaned_data.pop("seen")
        try:
            hand_ins.give_mark(work, asked, **form.cleaned_data, by=member)
            return _go_on(request, member, assignment, work.pk)
        except InputError as error:
            form.add_error(None, str(error))
    attempt, student = work.attempt, work.standing.membership
    following = attempt.lab.attempts.filter(number=attempt.number + 1).first()
    commands = list_commands(attempt.lab_id, following.first_step if following else None).commands
    in_queue = hand_ins.queue_of(assignment)
    context = {
        "tab": "grades",
        "assignment": assignment,
        "student": student,
        "work": work,
        "marked_at": marked_at,
        "asked": asked,
        "form": form,
        "penalty": assignment.terms_for(student).penalty(work.handed_at),
        "is_held": work.share is None and not _hold(work.pk, member),
        "waiting": in_queue.filter(share=None).count(),
        "previous": in_queue.filter(check_name=work.check_name, pk__lt=work.pk).last(),
        "jobs": [
            (job, (job.end - job.start) // SECOND if job.start and job.end else None)
            for job in latest_jobs(attempt)
        ],
        "commands": [each.text for each in reversed(commands) if each.attempt == attempt.number],
    }
    return render(request, "grading/marking.html", context)
