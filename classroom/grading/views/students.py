"""What students see of their marks, and their requests for hints and help."""

import msgspec
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, assignment_for, course_member
from classroom.courses.models import Membership
from classroom.grading.agenda import AgendaItem
from classroom.grading.grader import checks_for_student, feedback
from classroom.grading.leaderboard import leaderboard
from classroom.labs.notify import refresh_labs
from classroom.lib.text import storable


@course_member
def my_grade(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = assignment_for(member, assignment_id)
    standing = member.standings.filter(assignment=assignment).first()
    task = AgendaItem(assignment, assignment.terms_for(member), standing, timezone.now())
    checks = []
    if standing and standing.best and task.shows_results:
        checks = checks_for_student(standing.best, standing)
    return render(request, "grading/my_grade.html", {"task": task, "checks": checks})


@course_member
@require_POST
def hint(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    lab = get_object_or_404(member.labs, assignment=assignment_for(member, assignment_id))
    attempt, name = lab.current_attempt(), request.POST.get("check")
    with transaction.atomic():
        standing = get_object_or_404(member.standings.select_for_update(), assignment=assignment_id)
        if not (shown := feedback(attempt)):
            raise Http404
        for check in shown.checks:
            if check.name == name and check.hints_left:
                standing.hints_unlocked[name] = len(check.hints) + 1
                standing.save(update_fields=["hints_unlocked"])
                refresh_labs([lab.pk])
    return JsonResponse(msgspec.to_builtins(feedback(attempt)))


@course_member
@require_POST
def ask_for_help(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    lab = get_object_or_404(member.labs, assignment=assignment_for(member, assignment_id))
    wanted = request.POST.get("wanted") == "1"
    standing = member.standings.get_or_create(assignment=lab.assignment)[0]
    # Asking again changes the note and keeps the place in the line.
    standing.help_wanted_at = (standing.help_wanted_at or timezone.now()) if wanted else None
    standing.help_note = storable(request.POST.get("note", "")[:500]) if wanted else ""
    standing.save(update_fields=["help_wanted_at", "help_note"])
    refresh_labs([lab.pk])
    return JsonResponse({"wanted": wanted})


@course_member
def ranking(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = assignment_for(member, assignment_id)
    if not assignment.leaderboard:
        raise Http404
    hidden = not assignment.shows_results_to(member)
    entries = [] if hidden else leaderboard(assignment, member)
    context = {"assignment": assignment, "entries": entries, "hidden": hidden}
    return render(request, "grading/leaderboard.html", context)
