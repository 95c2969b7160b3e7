"""A course's timetable and teaching notes, and the pages that change them."""

from collections import defaultdict

from django.contrib import messages
from django.db import transaction
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_member,
)
from classroom.courses.actions import announce_access_change, audit
from classroom.courses.models import Assignment, Course, Membership, Unit
from classroom.courses.pages import form_page, graded_assignment, submitted
from classroom.paths.arranging import ArrangeForm, NotesForm, PrerequisitesForm, UnitForm
from simcore.exercises.markup import MARKDOWN


@course_member
def timetable(request: SignedInRequest, member: Membership) -> HttpResponse:
    def notes(text: str) -> str:
        return MARKDOWN.render(text) if member.is_staff else ""

    course = member.course
    in_unit: dict[int | None, list[Assignment]] = defaultdict(list)
    for assignment in course.graded_assignments:
        if assignment.published or member.is_staff:
            in_unit[assignment.unit_id].append(assignment)
    context = {
        "tab": "assignments",
        "notes": notes(course.teaching_notes),
        "units": [(unit, in_unit[unit.pk], notes(unit.notes)) for unit in course.units.all()],
    }
    return render(request, "paths/timetable.html", context)


@course_instructor
@changes_course
def arrange(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = ArrangeForm(member.course, **submitted(request))
    if form.is_valid():
        form.store()
        messages.success(request, _("Saved."))
        return redirect("arrange", member.course_id)
    return render(request, "paths/arrange.html", {"tab": "assignments", "form": form})


@course_instructor
@changes_course
def edit_unit(request: SignedInRequest, member: Membership, unit_id: int = 0) -> HttpResponse:
    units = member.course.units
    last = units.aggregate(last=Max("position", default=0))["last"]
    new = Unit(course=member.course, position=last + 1)
    unit = get_object_or_404(units, pk=unit_id) if unit_id else new
    form, back = UnitForm(**submitted(request), instance=unit), _arrange_url(member)
    if form.is_valid():
        form.save()
        return redirect(back)
    heading = _("Change a unit") if unit_id else _("Add a unit")
    return form_page(request, form, heading=heading, submit=_("Save"), back=back)


@course_instructor
@require_POST
def delete_unit(request: SignedInRequest, member: Membership, unit_id: int) -> HttpResponse:
    get_object_or_404(member.course.units, pk=unit_id).delete()
    return redirect(_arrange_url(member))


@course_instructor
@changes_course
def prerequisites(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    form, back = PrerequisitesForm(**submitted(request), instance=assignment), _arrange_url(member)
    if form.is_valid():
        names = ", ".join(map(str, form.cleaned_data["prerequisites"])) or _("none")
        with transaction.atomic():
            assignment.prerequisites.set(form.cleaned_data["prerequisites"])
            audit(member, _("Prerequisites: %s") % names, assignment=assignment)
            announce_access_change(member.course.students.values_list("pk", flat=True))
        return redirect(back)
    return form_page(
        request,
        form,
        heading=_("Prerequisites of %s") % assignment,
        intro=_("It opens for a student who has half the points for each one that you tick."),
        submit=_("Save"),
        back=back,
    )


@course_instructor
@changes_course
def teaching_notes(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = NotesForm(**submitted(request), initial={"notes": member.course.teaching_notes})
    back = reverse("timetable", args=[member.course_id])
    if form.is_valid():
        Course.objects.filter(pk=member.course_id).update(teaching_notes=form.cleaned_data["notes"])
        return redirect(back)
    heading = _("Teaching notes")
    return form_page(request, form, heading=heading, submit=_("Save"), back=back)


def _arrange_url(member: Membership) -> str:
    return reverse("arrange", args=[member.course_id])
