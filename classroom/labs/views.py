"""The lab page, for its student and for staff who watch or replay."""

import msgspec
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from classroom.courses.access import assignment_for, course_member, course_staff
from classroom.courses.models import Membership
from classroom.labs.history import replay_page
from classroom.labs.models import Attempt, Lab
from classroom.labs.opening import lab_for
from classroom.labs.protocol import Mode, PageConfig
from classroom.labs.sittings import must_start
from simcore.exercises import lesson_html


@course_member
@require_safe
@never_cache
def lab(request: HttpRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = assignment_for(member, assignment_id)
    if must_start(member, assignment):
        return redirect("start", member.course_id, assignment.pk)
    own = lab_for(member, assignment)
    return _page(request, member, own.current_attempt(), "student")


@course_staff
@require_safe
def watch(request: HttpRequest, member: Membership, lab_id: int) -> HttpResponse:
    watched = get_object_or_404(Lab, pk=lab_id, assignment__course=member.course)
    return _page(request, member, watched.current_attempt(), "watch")


@course_staff
@require_safe
def replay(request: HttpRequest, member: Membership, attempt_id: int) -> HttpResponse:
    return _page(request, member, _attempt(member, attempt_id), "replay")


@course_staff
@require_safe
@gzip_page
def replay_steps(request: HttpRequest, member: Membership, attempt_id: int) -> HttpResponse:
    after = request.GET.get("after", "0")
    if not after.isdecimal() or len(after) > 9:
        return HttpResponseBadRequest("after: expected the number of a step")
    page = replay_page(_attempt(member, attempt_id), int(after))
    return HttpResponse(msgspec.json.encode(page), content_type="application/json")


def _attempt(member: Membership, attempt_id: int) -> Attempt:
    return get_object_or_404(Attempt, pk=attempt_id, lab__assignment__course=member.course)


def _page(request: HttpRequest, member: Membership, attempt: Attempt, mode: Mode) -> HttpResponse:
    course, assignment, exercise = member.course, attempt.lab.assignment, attempt.version.load()
    is_sitting = mode == "student" and attempt.lab.sitting() is not None
    hands_in = mode == "student" and assignment.version.load().takes_hand_ins
    config = PageConfig(
        mode=mode,
        lab=attempt.lab_id,
        course=course.pk,
        assignment=assignment.pk,
        version=attempt.version_id,
        student=(member if mode == "student" else attempt.lab.membership).name,
        hidden=sorted(exercise.hidden),
        panels=exercise.rules.panels,
        clock=exercise.rules.clock,
        leaderboard=assignment.leaderboard and bool(exercise.leaderboard),
        graded=assignment.kind != assignment.Kind.SANDBOX,
        read_only=mode != "student" or course.archived,
        socket=f"/ws/labs/{attempt.lab_id}/",
        files=reverse("lab_files", args=[course.pk, attempt.lab_id]),
        transcript=reverse("lab_transcript", args=[course.pk, attempt.lab_id]),
        replay=reverse("replay_steps", args=[course.pk, attempt.pk]) if mode == "replay" else None,
        exam=reverse("start", args=[course.pk, assignment.pk]) if is_sitting else None,
        hand_in=reverse("hand_in", args=[course.pk, assignment.pk]) if hands_in else None,
    )
    context = {
        "title": assignment.title,
        "course_id": course.pk,
        "course_name": course.title,
        "course_url": course.get_absolute_url(),
        "member": member,
        "assignment": assignment,
        "lab": attempt.lab,
        "attempt": attempt,
        "rules": exercise.rules,
        "lesson": lesson_html(exercise, attempt.variant),
        "config": msgspec.to_builtins(config),
    }
    if mode == "replay":
        context["attempts"] = [
            (number, reverse("replay", args=[course.pk, pk]))
            for number, pk in attempt.lab.attempts.values_list("number", "pk")
        ]
    return render(request, "labs/lab.html", context)
