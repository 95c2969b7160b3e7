"""The catalogue of exercises. `source` is a built-in's name or a version's id."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from classroom.authoring import library
from classroom.authoring.archives import pack
from classroom.authoring.forms import ZipForm
from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_staff,
    works_when_archived,
)
from classroom.courses.forms import AssignmentForm
from classroom.courses.models import Assignment, Membership
from classroom.courses.pages import download, form_page, submitted
from classroom.lib.folding import fold
from simcore.exercises import Exercise, starter_exercise

LEVELS = {
    "beginner": gettext_lazy("Beginner"),
    "intermediate": gettext_lazy("Intermediate"),
    "advanced": gettext_lazy("Advanced"),
}


def _is_wanted(request: SignedInRequest, exercise: Exercise) -> bool:
    rules = exercise.rules
    text = fold(" ".join([rules.title, rules.summary, *rules.objectives]))
    has_words = all(fold(word) in text for word in request.GET.get("q", "").split()[:8])
    return has_words and request.GET.get("level", "") in ("", rules.level)


@course_staff
def catalogue(request: SignedInRequest, member: Membership) -> HttpResponse:
    own = sorted(library.latest_versions(member.course).values(), key=lambda version: version.title)
    ranks = {level: rank for rank, level in enumerate([*LEVELS, None])}
    builtins = sorted(library.builtins().values(), key=lambda b: ranks[b.exercise.rules.level])
    assigned = member.course.graded_assignments.filter(version__exercise=None)
    context = {
        "tab": "exercises",
        "levels": LEVELS,
        "own": [each for each in own if _is_wanted(request, each.load())],
        "builtins": [each for each in builtins if _is_wanted(request, each.exercise)],
        "assigned": {assignment.version.name for assignment in assigned},
    }
    return render(request, "authoring/catalogue.html", context)


@course_instructor
@changes_course
def assign(request: SignedInRequest, member: Membership, source: str) -> HttpResponse:
    version = library.find_version(member, source, proven=True)
    assignment = Assignment(course=member.course, version=version, title=version.title)
    form = AssignmentForm(**submitted(request), instance=assignment)
    if not form.is_valid():
        return render(request, "courses/assignment_form.html", {"form": form})
    form.store(member)
    messages.success(request, _("Assigned “%s”.") % assignment.title)
    return redirect(member.course)


@course_staff
@require_POST
def try_out(request: SignedInRequest, member: Membership, source: str) -> HttpResponse:
    trial = library.trial_of(member.course, library.find_version(member, source, proven=True))
    return redirect("lab", member.course_id, trial.pk)


@course_staff
@works_when_archived
def export_zip(request: SignedInRequest, member: Membership, source: str) -> HttpResponse:
    version = library.find_version(member, source)
    name = (version.exercise or version).name
    return download(pack(name, version.files), f"{name}.zip", "application/zip")


@course_instructor
@require_POST
def copy(request: SignedInRequest, member: Membership, source: str) -> HttpResponse:
    original = library.find_version(member, source)
    version = library.save_version(original.name, original.files, member)
    return redirect("edit_exercise", member.course_id, version.pk)


@course_instructor
@require_POST
def start_new(request: SignedInRequest, member: Membership) -> HttpResponse:
    name = f"exercise-{member.course.exercises.count() + 1}"
    version = library.save_version(name, starter_exercise(), member)
    return redirect("edit_exercise", member.course_id, version.pk)


@course_instructor
@changes_course
def import_zip(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = ZipForm(member.course, **submitted(request))
    if form.is_valid():
        exercise = form.cleaned_data["exercise"]
        name = exercise.versions.latest("number").name if exercise else form.name
        version = library.save_version(name, form.exercise_files, member, exercise)
        text = _("Imported as version %(number)d of %(name)s.")
        messages.success(request, text % {"number": version.number, "name": version.exercise})
        return redirect("edit_exercise", member.course_id, version.pk)
    return form_page(
        request,
        form,
        tab="exercises",
        heading=_("Import an exercise"),
        intro=_("A zip of a folder with exercise.yaml in it."),
        submit=_("Import"),
        back=reverse("catalogue", args=[member.course_id]),
    )
