"""The catalogue and the exercise editor. `source` is a built-in's name or a version's id."""

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.authoring import library
from classroom.authoring.archives import checked_path, pack
from classroom.authoring.drafts import edited_files, editor_files, problems_in
from classroom.authoring.forms import ZipForm
from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_staff,
    works_when_archived,
)
from classroom.courses.forms import AssignmentForm
from classroom.courses.models import Assignment, ExerciseVersion, Membership
from classroom.courses.pages import course_page, download, form_page, submitted
from simcore.errors import InputError
from simcore.exercises import starter_exercise


@course_staff
def catalogue(request: SignedInRequest, member: Membership) -> HttpResponse:
    oldest_first = library.versions_in(member.course).order_by("number")
    latest = {version.exercise_id: version for version in oldest_first}
    assigned = member.course.graded_assignments.filter(version__exercise=None)
    return course_page(
        request,
        member,
        "authoring/catalogue.html",
        tab="exercises",
        own=sorted(latest.values(), key=lambda version: version.title),
        builtins=library.builtins().values(),
        assigned={assignment.version.name for assignment in assigned},
    )


@course_instructor
@changes_course
def assign(request: SignedInRequest, member: Membership, source: str) -> HttpResponse:
    version = library.find_version(member, source, proven=True)
    assignment = Assignment(course=member.course, version=version, title=version.title)
    form = AssignmentForm(**submitted(request), instance=assignment)
    if not form.is_valid():
        return course_page(request, member, "courses/assignment_form.html", form=form)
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
    return download(pack(version.name, version.files), f"{version.name}.zip", "application/zip")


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
    form = ZipForm(**submitted(request))
    if form.is_valid():
        same_name = member.course.exercises.filter(name=form.name).order_by("pk").last()
        version = library.save_version(form.name, form.exercise_files, member, same_name)
        messages.success(request, _("Imported as version %d.") % version.number)
        return redirect("edit_exercise", member.course_id, version.pk)
    return form_page(
        request,
        member,
        form,
        tab="exercises",
        heading=_("Import an exercise"),
        intro=_(
            "A folder with exercise.yaml in it. A name that the course has gets a new version."
        ),
        submit=_("Import"),
        back=reverse("catalogue", args=[member.course_id]),
    )


@course_instructor
@changes_course
def edit(request: SignedInRequest, member: Membership, version_id: int) -> HttpResponse:
    version = get_object_or_404(library.versions_in(member.course), pk=version_id)
    files, problems = version.files, []
    if request.method == "POST":
        try:
            files = edited_files(files, request.POST)
            if new_path := request.POST.get("new_path", "").strip():
                files.setdefault(str(checked_path(new_path)), b"")
        except InputError as error:
            problems.append(str(error))
        problems += problems_in(files)
        if "save" in request.POST and not problems:
            saved = library.save_version(version.name, files, member, version.exercise)
            messages.success(request, _("Saved as version %d.") % saved.number)
            return redirect("edit_exercise", member.course_id, saved.pk)
    return course_page(
        request,
        member,
        "authoring/editor.html",
        tab="exercises",
        version=version,
        versions=ExerciseVersion.objects.filter(exercise=version.exercise).select_related("author"),
        files=editor_files(files),
        removed=version.files.keys() - files.keys(),
        problems=problems,
        users=member.course.graded_assignments.filter(version__name=version.name),
    )


@course_instructor
@require_POST
def validate(request: SignedInRequest, member: Membership, version_id: int) -> HttpResponse:
    version = get_object_or_404(library.versions_in(member.course), pk=version_id)
    try:
        return JsonResponse({"problems": problems_in(edited_files(version.files, request.POST))})
    except InputError as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain")
