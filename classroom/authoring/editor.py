"""The exercise editor's views. It checks and saves by script, so that a refusal loses no text."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.authoring import library
from classroom.authoring.drafts import edited_files, editor_files, problems_in
from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
)
from classroom.courses.actions import audit
from classroom.courses.models import CourseExercise, ExerciseVersion, Membership
from simcore.errors import InputError


def _version(member: Membership, version_id: int) -> tuple[ExerciseVersion, CourseExercise]:
    version = get_object_or_404(library.versions_in(member.course), pk=version_id)
    assert version.exercise
    return version, version.exercise


@course_instructor
@changes_course
def edit(request: SignedInRequest, member: Membership, version_id: int) -> HttpResponse:
    version, exercise = _version(member, version_id)
    if request.method == "POST":
        return _check_and_save(request, member, version, exercise)
    context = {
        "tab": "exercises",
        "version": version,
        "versions": list(exercise.versions.select_related("author")),
        "files": editor_files(version.files),
        "users": member.course.graded_assignments.filter(
            version__in=version.relatives(member.course)
        ),
    }
    return render(request, "authoring/editor.html", context)


def _check_and_save(
    request: SignedInRequest, member: Membership, version: ExerciseVersion, exercise: CourseExercise
) -> HttpResponse:
    """`latest` is the newest version that the page knows. A newer one comes from another tab."""
    try:
        files = edited_files(version.files, request)
        problems = problems_in(files)
    except InputError as error:
        problems = [str(error)]
    if problems or "save" not in request.POST:
        return JsonResponse({"problems": problems})
    with transaction.atomic():
        CourseExercise.objects.select_for_update().get(pk=exercise.pk)
        latest = exercise.versions.latest("number")
        if str(latest.pk) != request.POST.get("latest") and latest.files != files:
            url = reverse("edit_exercise", args=[member.course_id, latest.pk])
            newer = {"id": latest.pk, "number": latest.number, "url": url}
            return JsonResponse({"problems": [], "newer": newer})
        saved = library.save_version(version.name, files, member, exercise)
    messages.success(request, _("Saved as version %d.") % saved.number)
    url = reverse("edit_exercise", args=[member.course_id, saved.pk])
    return JsonResponse({"problems": [], "saved": url})


@course_instructor
@require_POST
def rename(request: SignedInRequest, member: Membership, version_id: int) -> HttpResponse:
    exercise, name = _version(member, version_id)[1], slugify(request.POST.get("name", ""))[:80]
    if not name:
        messages.error(request, _("A name needs letters from a to z, or digits."))
    elif member.course.exercises.filter(name=name).exclude(pk=exercise.pk).exists():
        messages.error(request, _("Another exercise is already called %s.") % name)
    else:
        exercise.name = name
        exercise.save()
        messages.success(request, _("Renamed to %s.") % name)
    return redirect("edit_exercise", member.course_id, version_id)


@course_instructor
@require_POST
def delete(request: SignedInRequest, member: Membership, version_id: int) -> HttpResponse:
    exercise = _version(member, version_id)[1]
    text = _("Deleted the exercise %s.") % exercise.name
    if not library.delete_unused(exercise):
        messages.error(request, _("An assignment or a student’s work uses this exercise."))
        return redirect("edit_exercise", member.course_id, version_id)
    audit(member, text)
    messages.success(request, text)
    return redirect("catalogue", member.course_id)
