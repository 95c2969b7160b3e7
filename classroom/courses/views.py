"""Changing a course's settings and assignments."""

from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.courses import actions, copying
from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_staff,
    works_when_archived,
)
from classroom.courses.forms import AssignmentForm, CopyCourseForm, CourseForm
from classroom.courses.models import Course, Membership
from classroom.courses.pages import (
    form_page,
    graded_assignment,
    ids_in,
    page_of,
    submitted,
)
from classroom.courses.previews import save_unless_marks_fall
from classroom.courses.sites import SiteForm, cluster_of, describe_cluster, hostings, report_of


@course_instructor
def course_settings(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = CourseForm(**submitted(request), instance=Course.objects.get(pk=member.course_id))
    if form.is_valid() and save_unless_marks_fall(form, lambda: form.store(member)):
        if "time_zone" in form.changed_data:
            messages.warning(request, _("Deadlines keep their moment, so check how they read."))
        messages.success(request, _("Saved."))
        return redirect("course_settings", member.course_id)
    context = {"form": form, "cluster": describe_cluster(cluster_of(member.course))}
    return render(request, "courses/settings.html", context | {"tab": "settings"})


@course_instructor
@changes_course
def sandbox_cluster(request: SignedInRequest, member: Membership) -> HttpResponse:
    course, form = member.course, SiteForm(member.course, **submitted(request))
    if form.is_valid():
        form.store(member)
        summary = describe_cluster(cluster_of(course))
        messages.success(request, _("The sandbox is now %s.") % summary)
        return redirect("sandbox_cluster", course.pk)
    cluster, found = cluster_of(course), list(hostings(course))
    context = {
        "tab": "settings",
        "form": form,
        "cluster": cluster,
        "summary": describe_cluster(cluster),
        "report": report_of(course),
        "hostings": found,
        "hosted": [each.assignment for each in found if not each.obstacle],
    }
    return render(request, "courses/site.html", context)


@course_instructor
@works_when_archived
@require_POST
def archive(request: SignedInRequest, member: Membership) -> HttpResponse:
    course = member.course
    course.archived = request.POST.get("archived") == "1"
    with transaction.atomic():
        course.save(update_fields=["archived"])
        text = _("Archived the course.") if course.archived else _("Reopened the course.")
        actions.audit(member, text)
        actions.announce_access_change(course.memberships.values_list("pk", flat=True))
    return redirect("course_settings", course.pk)


@course_instructor
@works_when_archived
def copy_course(request: SignedInRequest, member: Membership) -> HttpResponse:
    if not request.user.may_create_courses:
        raise PermissionDenied(_("Ask the site’s administrator for the right to create courses."))
    source = member.course
    initial = {"title": source.title, "time_zone": source.time_zone}
    form = CopyCourseForm(**submitted(request), initial=initial)
    if form.is_valid():
        shift = timedelta(weeks=form.cleaned_data["weeks"])
        return redirect(copying.copy_course(source, form.instance, request.user, shift).course)
    return form_page(
        request,
        form,
        heading=_("Copy to a new term"),
        intro=_("Exercises, assignments and sections are copied. People and grades are not."),
        submit=_("Copy course"),
        back=reverse("course_settings", args=[source.pk]),
    )


@course_instructor
@changes_course
def edit_assignment(
    request: SignedInRequest, member: Membership, assignment_id: int
) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    form = AssignmentForm(**submitted(request), instance=assignment)
    if form.is_valid() and save_unless_marks_fall(form, lambda: form.store(member)):
        messages.success(request, _("Saved."))
        return redirect(assignment)
    return render(request, "courses/assignment_form.html", {"form": form})


@course_instructor
@require_POST
def delete_assignment(
    request: SignedInRequest, member: Membership, assignment_id: int
) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    if actions.delete_unused(assignment, member):
        return redirect(member.course)
    messages.warning(request, _("Students have work or marks here. Hide it from them instead."))
    return redirect("edit_assignment", member.course_id, assignment_id)


@course_staff
def audit_trail(request: SignedInRequest, member: Membership) -> HttpResponse:
    entries = member.course.audit_entries.select_related("actor", "student", "assignment")
    if students := ids_in(request.GET.getlist("student")):
        entries = entries.filter(student__in=students)
    page = page_of(request, entries)
    return render(request, "courses/audit.html", {"page": page, "tab": "grades"})
