from django.contrib import messages
from django.db.models import F, Max
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, changes_course, course_staff
from classroom.courses.models import Assignment, Membership
from classroom.courses.pages import (
    course_page,
    ids_in,
    narrowed,
    page_of,
    student_in,
    submitted,
    taught_assignment,
)
from classroom.labs.notify import refresh_labs
from classroom.live import injecting
from classroom.live.board import read_board
from classroom.live.forms import InjectionForm, PresetForm, allowed_kinds
from classroom.live.kinds import describe
from simcore.errors import InputError
from simcore.units import MINUTE


@course_staff
def live(request: SignedInRequest, member: Membership) -> HttpResponse:
    """Go to wherever students last typed."""
    by_activity = member.course.taught_assignments.annotate(last=Max("labs__last_input_at"))
    busiest = by_activity.order_by(F("last").desc(nulls_last=True), "kind", "pk")[0]
    chosen = ids_in(request.GET.getlist("assignment")) or [busiest.pk]
    return redirect("live_assignment", member.course_id, chosen[0])


@course_staff
def dashboard(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    form = PresetForm(assignment, **submitted(request))
    if form.is_valid() and _send(request, member, assignment, form):
        return redirect(request.get_full_path())
    board = read_board(assignment, narrowed(request, member.course.students))
    passing = board.passing
    return course_page(
        request,
        member,
        "live/dashboard.html",
        tab="live",
        assignment=assignment,
        assignments=member.course.taught_assignments,
        board=board,
        totals=board.totals,
        page=page_of(request, board.seats),
        checks=[(check, passing[check.name]) for check in assignment.version.outline()],
        form=form,
        kinds=allowed_kinds(assignment),
        injections=[
            (sent, describe(sent.injection), None if sent.at is None else sent.at // MINUTE)
            for sent in injecting.with_progress(assignment.injections.all())
        ],
    )


@course_staff
@changes_course
def inject(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    kinds = allowed_kinds(assignment)
    kind = request.GET.get("kind") or next(iter(kinds), "")
    if kind not in kinds:
        raise Http404
    student = next((student_in(member, pk) for pk in ids_in(request.GET.getlist("student"))), None)
    form = InjectionForm(assignment, student, kind, **submitted(request))
    if form.is_valid() and _send(request, member, assignment, form):
        return redirect("live_assignment", member.course_id, assignment.pk)
    context = {"assignment": assignment, "form": form, "kind": kind, "kinds": kinds}
    return course_page(request, member, "live/inject.html", tab="live", **context)


def _send(
    request: SignedInRequest,
    member: Membership,
    assignment: Assignment,
    form: PresetForm | InjectionForm,
) -> bool:
    try:
        injection = form.injection()
        names = {"to": form.audiences[form.cleaned_data["to"]], "what": describe(injection)}
        text = _("Sent to %(to)s: %(what)s.") % names
        at = form.cleaned_data.get("at_minutes")
        injecting.inject(assignment, injection, form.recipients(), at, by=member, audit_text=text)
    except InputError as error:
        form.add_error(None, str(error))
        return False
    messages.success(request, text)
    return True


@course_staff
@require_POST
def withdraw(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    for sent in assignment.injections.filter(pk__in=ids_in(request.POST.getlist("injection"))):
        injecting.withdraw_injection(sent, member)
        messages.success(request, _("Withdrawn. A lab that has it keeps it until it is reset."))
    return redirect("live_assignment", member.course_id, assignment.pk)


@course_staff
@require_POST
def helped(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = taught_assignment(member, assignment_id)
    students = ids_in(request.POST.getlist("student"))
    assignment.standings.filter(membership__in=students).update(help_wanted_at=None, help_note="")
    refresh_labs(list(assignment.labs.filter(membership__in=students).values_list("pk", flat=True)))
    return redirect("live_assignment", member.course_id, assignment.pk)
