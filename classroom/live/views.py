from collections import Counter

from django.contrib import messages
from django.db.models import Count, F, Max
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, changes_course, course_staff
from classroom.courses.models import Assignment, Membership
from classroom.courses.pages import (
    ids_in,
    narrowed,
    page_of,
    student_in,
    submitted,
    taught_assignment,
)
from classroom.grading.models import Standing
from classroom.labs.models import Lab
from classroom.labs.notify import refresh_labs
from classroom.lib.forms import errors_on
from classroom.live import injecting
from classroom.live.board import read_board
from classroom.live.forms import InjectionForm, MessageForm, PresetForm, allowed_kinds
from classroom.live.kinds import describe
from simcore.units import MINUTE


def _addressee(request: SignedInRequest) -> dict[str, str]:
    """“To” starts as it was last sent, or else as the section that the page shows."""
    return {"to": request.GET.get("to") or request.GET.get("section") or "everyone"}


def _to_dashboard(
    request: SignedInRequest, member: Membership, assignment_id: int | None, **changes: str
) -> HttpResponse:
    """Go back to the live page with the same filter. With no assignment, it shows the course."""
    query = {name: request.GET.get(name) for name in ("q", "section", "page", "to")} | changes
    kept = {name: value for name, value in query.items() if value}
    if assignment_id is None:
        return redirect(reverse("live", args=[member.course_id], query={**kept, "assignment": ""}))
    return redirect(reverse("live_assignment", args=[member.course_id, assignment_id], query=kept))


@course_staff
def live(request: SignedInRequest, member: Membership) -> HttpResponse:
    """The whole course. With at most one assignment, go to wherever students last typed."""
    course = member.course
    if chosen := ids_in(request.GET.getlist("assignment")):
        return _to_dashboard(request, member, chosen[0])
    if course.graded_assignments.count() < 2 and "assignment" not in request.GET:
        by_activity = course.taught_assignments.annotate(last=Max("labs__last_input_at"))
        busiest = by_activity.order_by(F("last").desc(nulls_last=True), "kind", "pk")[0]
        return _to_dashboard(request, member, busiest.pk)
    students = narrowed(request, course.students)
    board, form = read_board(course, students), MessageForm(**submitted(request))
    if form.is_valid():
        count = injecting.tell_those_online(board.seats, form.cleaned_data["message"], member)
        text = ngettext("Sent to %d student.", "Sent to %d students.", count)
        messages.success(request, text % count)
        return _to_dashboard(request, member, None)
    here = Counter(seat.assignment for seat in board.seats if seat.is_online)
    complete = Standing.objects.filter(membership__in=students, is_complete=True).order_by()
    done = dict(complete.values_list("assignment").annotate(Count("pk")))
    assignments = course.taught_assignments
    context = {
        "tab": "live",
        "assignments": assignments,
        "board": board,
        "totals": board.totals,
        "page": page_of(request, board.seats),
        "spread": [(each, here[each], done.get(each.pk, 0)) for each in assignments],
        "form": form,
    }
    return render(request, "live/course.html", context)


@course_staff
def dashboard(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    form = PresetForm(assignment, **submitted(request), initial=_addressee(request))
    if form.is_valid() and _send(request, member, assignment, form):
        return _to_dashboard(request, member, assignment.pk, to=form.cleaned_data["to"])
    audiences = injecting.audiences(assignment)
    board = read_board(member.course, narrowed(request, member.course.students), assignment)
    passing = board.passing
    context = {
        "tab": "live",
        "assignment": assignment,
        "assignments": member.course.taught_assignments,
        "board": board,
        "totals": board.totals,
        "page": page_of(request, board.seats),
        "checks": [(check, passing[check.name]) for check in assignment.version.outline()],
        "form": form,
        "kinds": allowed_kinds(assignment),
        "injections": [
            (
                sent,
                describe(sent.injection),
                audiences.get(sent.pk),
                None if sent.at is None else sent.at // MINUTE,
            )
            for sent in injecting.with_progress(assignment.injections.all())
        ],
    }
    return render(request, "live/dashboard.html", context)


@course_staff
@changes_course
def inject(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    kinds = allowed_kinds(assignment)
    kind = request.GET.get("kind") or next(iter(kinds), "")
    if kind not in kinds:
        raise Http404
    student = next((student_in(member, pk) for pk in ids_in(request.GET.getlist("student"))), None)
    initial = {"to": "student"} if student else _addressee(request)
    form = InjectionForm(assignment, student, kind, **submitted(request), initial=initial)
    if form.is_valid() and _send(request, member, assignment, form):
        changes = {} if student else {"to": form.cleaned_data["to"]}
        return _to_dashboard(request, member, assignment.pk, **changes)
    context = {"assignment": assignment, "form": form, "kind": kind, "kinds": kinds}
    return render(request, "live/inject.html", context | {"tab": "live"})


def _send(
    request: SignedInRequest,
    member: Membership,
    assignment: Assignment,
    form: PresetForm | InjectionForm,
) -> bool:
    with errors_on(form):
        injection = form.injection()
        names = {"to": form.audiences[form.cleaned_data["to"]], "what": describe(injection)}
        text = _("Sent to %(to)s: %(what)s.") % names
        at = form.cleaned_data.get("at_minutes")
        injecting.inject(assignment, injection, form.recipients(), at, by=member, audit_text=text)
        messages.success(request, text)
    return not form.errors


@course_staff
@require_POST
def withdraw(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    for sent in assignment.injections.filter(pk__in=ids_in(request.POST.getlist("injection"))):
        injecting.withdraw_injection(sent, member)
        messages.success(request, _("Withdrawn. A lab that has it keeps it until it is reset."))
    return _to_dashboard(request, member, assignment.pk)


@course_staff
@require_POST
def helped(
    request: SignedInRequest, member: Membership, assignment_id: int | None = None
) -> HttpResponse:
    if assignment_id is not None:
        taught_assignment(member, assignment_id)
    students = ids_in(request.POST.getlist("student"))
    hands = Standing.objects.filter(assignment__course=member.course, membership__in=students)
    hands.exclude(help_wanted_at=None).update(help_wanted_at=None, help_note="")
    labs = Lab.objects.filter(assignment__course=member.course, membership__in=students)
    refresh_labs(list(labs.values_list("pk", flat=True)))
    return _to_dashboard(request, member, assignment_id)
