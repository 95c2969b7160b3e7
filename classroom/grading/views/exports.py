from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.text import slugify

from classroom.courses.access import SignedInRequest, course_staff, works_when_archived
from classroom.courses.models import Membership
from classroom.courses.pages import download, ids_in, submitted
from classroom.grading.exports import FORMATS, Column, export_grades, export_jobs
from classroom.grading.forms import ExportForm
from classroom.labs.models import JobRecord

CSV = "text/csv; charset=utf-8"


@course_staff
def grades_csv(request: SignedInRequest, member: Membership) -> HttpResponse:
    course = member.course
    content = export_grades(course, list(map(Column, course.graded_assignments)), FORMATS["csv"])
    return download(content, f"{slugify(course.title)}-grades.csv", CSV)


@course_staff
@works_when_archived
def export(request: SignedInRequest, member: Membership) -> HttpResponse:
    course = member.course
    form = ExportForm(list(course.graded_assignments), **submitted(request))
    if form.is_valid():
        name = request.POST.get("shape", "")
        if name not in FORMATS:
            raise Http404
        if not course.archived:
            form.remember()
        missing = 0 if form.cleaned_data["zero_missing"] else None
        content = export_grades(course, form.columns(), FORMATS[name], missing=missing)
        return download(content, f"{slugify(course.title)}-grades-{name}.csv", CSV)
    students = list(course.students)
    formats = [
        (name, each.label, sum(not each.matches(student) for student in students))
        for name, each in FORMATS.items()
    ]
    context = {"tab": "grades", "form": form, "formats": formats, "student_count": len(students)}
    return render(request, "grading/export.html", context)


@course_staff
def jobs_csv(request: SignedInRequest, member: Membership) -> HttpResponse:
    students = member.course.students
    if chosen := ids_in(request.GET.getlist("student")):
        students = member.course.memberships.filter(pk__in=chosen)
    merged = Q(attempt__lab__membership__merged_into__in=students)
    jobs = JobRecord.objects.filter(Q(attempt__lab__membership__in=students) | merged)
    if chosen := ids_in(request.GET.getlist("assignment")):
        jobs = jobs.filter(attempt__lab__assignment__in=chosen)
    return download(export_jobs(jobs), f"{slugify(member.course.title)}-jobs.csv", CSV)
