"""Marks for staff: the whole course, one assignment and one student's work."""

from typing import Any

from django.contrib import messages
from django.db.models import Avg
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, changes_course, course_member, course_staff
from classroom.courses.models import Assignment, Membership
from classroom.courses.pages import (
    form_page,
    graded_assignment,
    ids_in,
    narrowed,
    page_of,
    student_in,
    submitted,
)
from classroom.courses.previews import save_unless_marks_fall
from classroom.grading import adjustments
from classroom.grading.counting import BULKY_FIELDS
from classroom.grading.forms import ExtensionForm, OverrideForm
from classroom.grading.hand_ins import waiting_in
from classroom.grading.models import MARK, TOTALS, Result, Standing
from classroom.labs.models import Sitting


@course_staff
def gradebook(request: SignedInRequest, member: Membership) -> HttpResponse:
    assignments = list(member.course.graded_assignments)
    students = narrowed(request, member.course.students)
    page = page_of(request, students)
    standings = Standing.objects.filter(assignment__in=assignments)
    means = dict(
        standings.filter(membership__in=students).values_list("assignment").annotate(mean=Avg(MARK))
    )
    shown = standings.filter(membership__in=[student.pk for student in page])
    marks = {
        row[:2]: row[2:]
        for row in shown.values_list("membership", "assignment", "earned", "override", "penalty")
    }
    cells = _Cells(assignments)
    rows = [
        (student, *cells.row(student, [marks.get((student.pk, each.pk)) for each in assignments]))
        for student in page
    ]
    context = {
        "tab": "grades",
        "columns": [(each, means.get(each.pk)) for each in assignments],
        "out_of": sum(each.worth for each in assignments),
        "rows": rows,
        "page": page,
        "to_mark": waiting_in(member.course),
    }
    return render(request, "grading/gradebook.html", context)


class _Cells:
    """The gradebook's cells, built here because a template is ten times slower at it."""

    def __init__(self, assignments: list[Assignment]) -> None:
        self.columns = [
            (each, each.get_absolute_url(), each.version.points) for each in assignments
        ]
        self.nothing = format_html('<span aria-label="{}" role="img">–</span>', _("No mark"))
        self.overridden = format_html('<abbr title="{}">*</abbr>', _("Overridden"))
        self.late = format_html('<abbr title="{}">†</abbr>', _("Late"))

    def row(
        self, student: Membership, marks: list[tuple[float | None, float | None, int] | None]
    ) -> tuple[SafeString, float]:
        cells, total = [], 0.0
        for (assignment, url, out_of), mark in zip(self.columns, marks, strict=True):
            earned, override, penalty = mark or (None, None, 0)
            points = earned if override is None else override
            if points is None:
                tone, text = "none", str(self.nothing)
            else:
                note = self.overridden if override is not None else self.late if penalty else ""
                tone = "full" if points >= out_of else "part" if points else "zero"
                text, total = f"{points:g}{note}", total + assignment.weighted(points)
            link = f'<a class="mark {tone}" href="{url}students/{student.pk}/">{text}</a>'
            cells.append(f'<td class="number">{link}</td>')
        return mark_safe("".join(cells)), total


@course_member
def assignment(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    if not member.is_staff:
        return redirect("my_grade", member.course_id, assignment_id)
    found = graded_assignment(member, assignment_id)
    students = narrowed(request, member.course.students)
    page = page_of(request, students)
    ids = [student.pk for student in page]
    shown = found.standings.filter(membership__in=ids).select_related("best")
    standings = {each.membership_id: each for each in shown.defer("best__evidence")}
    extensions = {each.membership_id: each for each in found.extensions.filter(membership__in=ids)}
    checks = found.version.outline()
    rows = []
    for student in page:
        standing = standings.get(student.pk)
        by_name = _by_check(standing) if standing else {}
        cells = [by_name.get(check.name) for check in checks]
        rows.append((student, standing, extensions.get(student.pk), cells))
    totals = found.standings.filter(membership__in=students).aggregate(**TOTALS)
    context = {"assignment": found, "checks": checks, "rows": rows, "page": page, "totals": totals}
    return render(request, "grading/assignment.html", context | {"tab": "grades"})


def _by_check(standing: Standing) -> dict[str, dict[str, Any]]:
    """The result that counts, and each check's best hand-in."""
    found = {check["name"]: check for check in standing.best.checks} if standing.best else {}
    for each in sorted(
        standing.handed_in, key=lambda each: (each["points"] is not None, each["points"])
    ):
        found[each["check"]] = {
            "points": each["points"],
            "passed": each["points"] == each["possible"],
        }
    return found


@course_staff
def student_work(
    request: SignedInRequest, member: Membership, assignment_id: int, student_id: int
) -> HttpResponse:
    found, student = graded_assignment(member, assignment_id), student_in(member, student_id)
    standing = student.standings.filter(assignment=found).first()
    form = OverrideForm(found.version.points, standing, **submitted(request))
    if form.is_valid():
        points, comment = form.cleaned_data["points"], form.cleaned_data["comment"]
        adjustments.override(found, student, points, comment, by=member)
        messages.success(request, _("Saved."))
        return redirect(request.path)
    results = Result.objects.filter(standing__membership=student, standing__assignment=found)
    ranked = sorted(results.defer(*BULKY_FIELDS).select_related("attempt"), key=lambda r: r.share)
    best_of_attempt = {result.attempt_id: result for result in ranked}
    entries = member.course.audit_entries.filter(student=student, assignment=found)
    terms, asked = found.terms_for(student), {each.name: each for each in found.version.outline()}
    handed = standing.hand_ins.defer("content") if standing else []
    sittings = Sitting.objects.filter(lab__membership=student, lab__assignment=found)
    context = {
        "tab": "grades",
        "assignment": found,
        "student": student,
        "standing": standing,
        "terms": terms,
        "lab": student.labs.filter(assignment=found).first(),
        "hand_ins": [(each, asked[each.check_name]) for each in handed if each.check_name in asked],
        "sittings": [(each, each.ends_at(terms)) for each in sittings],
        "attempts": [best_of_attempt[key] for key in sorted(best_of_attempt, reverse=True)],
        "hints_used": sum(standing.hints_unlocked.values()) if standing else 0,
        "entries": entries.select_related("actor")[:50],
        "form": form,
    }
    return render(request, "grading/student_work.html", context)


@course_staff
@changes_course
def extend(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    """Extend the students that the query string names, or else all whom its filter finds."""
    found = graded_assignment(member, assignment_id)
    ids = ids_in(request.GET.getlist("student"))
    everyone = member.course.students
    students = list(everyone.filter(pk__in=ids) if ids else narrowed(request, everyone))
    back = found.get_absolute_url()
    if not students or not (ids or request.GET.get("section") or request.GET.get("q")):
        messages.warning(request, _("Tick the students who get the extension, or pick a section."))
        return redirect(back)
    initial = None
    if len(students) == 1:
        back = reverse("student_work", args=[member.course_id, found.pk, students[0].pk])
        initial = found.extensions.filter(membership=students[0]).values().first()
    form = ExtensionForm(found, **submitted(request), initial=initial)
    if form.is_valid() and save_unless_marks_fall(
        form, lambda: adjustments.extend(found, students, **form.cleaned_data, by=member)
    ):
        done = ngettext(
            "Dates changed for %d student.", "Dates changed for %d students.", len(students)
        )
        messages.success(request, done % len(students))
        return redirect(back)
    names = ", ".join(member.course.distinct_name(each.pk, each.name) for each in students[:8])
    names += ", …" * (len(students) > 8)
    intro = _("For %(names)s. Leave everything empty to remove an extension.") % {"names": names}
    heading = _("Extend “%(title)s”") % {"title": found.title}
    return form_page(request, form, heading=heading, intro=intro, submit=_("Extend"), back=back)


@course_staff
@require_POST
def grant_attempt(
    request: SignedInRequest, member: Membership, assignment_id: int, student_id: int
) -> HttpResponse:
    found = graded_assignment(member, assignment_id)
    adjustments.grant_attempt(found, student_in(member, student_id), member)
    messages.success(request, _("Granted one more attempt."))
    return redirect("student_work", member.course_id, assignment_id, student_id)
