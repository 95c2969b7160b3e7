"""Starting a course from a path."""

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from classroom.accounts.access import course_creator
from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_staff,
)
from classroom.courses.actions import create_course
from classroom.courses.models import Membership
from classroom.courses.pages import download, submitted
from classroom.lib.forms import errors_on
from classroom.paths.definition import shipped_files
from classroom.paths.following import Outcome, follow
from classroom.paths.forms import FollowForm, NewCourseForm


@course_creator
def new_course(request: SignedInRequest) -> HttpResponse:
    form = NewCourseForm(**submitted(request))
    # The first session is typed in the time zone that the same form chooses.
    zone = request.POST.get("time_zone", "")
    with timezone.override(zone if form.fields["time_zone"].valid_value(zone) else "UTC"):  # type: ignore[attr-defined]
        is_valid = form.is_valid()
    if not is_valid:
        return render(request, "paths/new_course.html", {"form": form})
    with transaction.atomic():
        member = create_course(form.instance, request.user)
        if form.chosen:
            _report(request, follow(form.chosen, member, form.cleaned_data["start"]))
    return redirect(member.course)


@course_instructor
@changes_course
def follow_path(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = FollowForm(member.course, **submitted(request))
    if form.is_valid():
        path = form.chosen or form.cleaned_data["file"]
        with errors_on(form):
            _report(request, follow(path, member, form.cleaned_data["start"]))
            return redirect(member.course)
    return render(request, "paths/follow.html", {"tab": "assignments", "form": form})


def _report(request: SignedInRequest, outcome: Outcome) -> None:
    count = len(outcome.added)
    text = ngettext("The path added %d assignment.", "The path added %d assignments.", count)
    messages.success(request, text % count)
    if outcome.kept:
        text = _("Students have begun these, so they keep their versions, dates and limits: %s.")
        messages.warning(request, text % ", ".join(map(str, outcome.kept)))


@course_staff
def path_file(request: SignedInRequest, member: Membership) -> HttpResponse:
    name = request.GET.get("path", "workshop")
    if name not in shipped_files():
        raise Http404
    return download(shipped_files()[name], f"{name}.yaml", "application/yaml")
