from django.http import Http404, HttpResponse
from django.utils.text import slugify

from classroom.courses.access import SignedInRequest, course_staff, works_when_archived
from classroom.courses.models import Membership
from classroom.courses.pages import course_page, download, ids_in, submitted
from classroom.grading.exports import SHAPES, export_grades, export_jobs
from classroom.grading.forms import ExportForm
from classroom.labs.models import JobRecord

CSV = "text/csv; charset=utf-8"


@course_staff
def grades_csv(request: SignedInRequest, member: Membership) -> HttpResponse:
    course = member.course
    content = export_grades(course, list(course.graded_assignments), SHAPES["csv"])
    return download(content, f"{slugify(course.title)}-grades.csv", CSV)


@course_staff
@works_when_archived
def export(request: SignedInRequest, member: Membership) -> HttpResponse:
    course = member.course
    form = ExportForm(list(course.graded_assignments), **submitted(request))
    if form.is_valid():
        name = request.POST.get("shape", "")
        if name not in SHAPES:
            raise Http404
        missing = 0 if form.cleaned_data["zero_missing"] else None
        content = export_grades(course, form.save(), SHAPES[name], missing=missing)
        return download(content, f"{slugify(course.title)}-grades-{name}.csv", CSV)
    students = list(course.students)
    shapes = [
        (name, shape.label, sum(not shape.matches(student) for student in students))
        for name, shape in SHAPES.items()
    ]
    return course_page(
        request,
        member,
        "grading/export.html",
        tab="grades",
        form=form,
        shapes=shapes,
        student_count=len(students),
    )


@course_staff
def jobs_csv(request: SignedInRequest, member: Membership) -> HttpResponse:
    students = member.course.students
    if chosen := ids_in(request.GET.getlist("student")):
        students = member.course.memberships.filter(pk__in=chosen)
    jobs = JobRecord.objects.filter(attempt__lab__membership__in=students)
    if chosen := ids_in(request.GET.getlist("assignment")):
        jobs = jobs.filter(attempt__lab__assignment__in=chosen)
    return download(export_jobs(jobs), f"{slugify(member.course.title)}-jobs.csv", CSV)
