import msgspec
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from classroom.courses.access import SignedInRequest, changes_course, course_instructor
from classroom.courses.actions import audit, save_assignment
from classroom.courses.models import Membership, Role
from classroom.courses.pages import graded_assignment, page_of, submitted
from classroom.grading import regrading
from classroom.grading.counting import Change
from classroom.grading.forms import RegradeForm
from classroom.grading.models import MARK


@course_instructor
@changes_course
def choose_version(
    request: SignedInRequest, member: Membership, assignment_id: int
) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    form = RegradeForm(assignment, **submitted(request), initial=request.GET.dict())
    if not form.is_valid():
        context = {"assignment": assignment, "form": form, "tab": "grades"}
        return render(request, "grading/choose_version.html", context)
    version = form.cleaned_data["version"]
    only_new = "new_attempts_only" in request.POST
    marks = assignment.standings.annotate(mark=MARK)
    has_marks = marks.filter(membership__role=Role.STUDENT, mark__gt=0).exists()
    # Every mark is out of the points of the assignment's version, so other points change them.
    if not only_new or (has_marks and version.points != assignment.version.points):
        regrade = regrading.start(assignment, version, only_scales=only_new)
        return redirect("regrade", member.course_id, assignment.pk, regrade.pk)
    text = _("New attempts now use %(version)s.") % {"version": version}
    with transaction.atomic():
        assignment.version = version
        audit(member, text, assignment=save_assignment(assignment))
    messages.success(request, text)
    return redirect(assignment)


@course_instructor
def regrade(
    request: SignedInRequest, member: Membership, assignment_id: int, regrade_id: int
) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    found = assignment.regrades.filter(pk=regrade_id).first()
    if found is None:
        messages.warning(request, _("That preview is out of date. Make a new one."))
        return redirect("choose_version", member.course_id, assignment.pk)
    if request.method == "POST":
        regrading.confirm(found, member)
        return redirect(request.path)
    changes = msgspec.convert(found.changes, list[Change])
    changes.sort(key=lambda change: change.gain)
    page = page_of(request, changes)
    names = member.course.memberships.in_bulk([change.student for change in page])
    context = {
        "tab": "grades",
        "assignment": assignment,
        "regrade": found,
        "page": page,
        "rows": [(names[change.student], change) for change in page if change.student in names],
        "up": sum(change.gain > 0 for change in changes),
        "down": sum(change.gain < 0 for change in changes),
        "failed": sum(change.failed for change in changes),
    }
    return render(request, "grading/regrade.html", context)
