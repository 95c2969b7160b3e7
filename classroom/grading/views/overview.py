"""The home page and each course's front page."""

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from classroom.accounts.access import signed_in
from classroom.courses.access import SignedInRequest, course_member
from classroom.courses.models import Membership, Role
from classroom.grading.agenda import agendas
from classroom.grading.models import TOTALS, Standing


@signed_in
def home(request: SignedInRequest) -> HttpResponse:
    is_student = Q(course__memberships__role=Role.STUDENT, course__memberships__status="active")
    memberships = request.user.memberships.select_related("course").order_by("course")
    active = memberships.filter(status=Membership.Status.ACTIVE)
    teaching = active.exclude(role=Role.STUDENT).order_by("course__archived", "-course__created_at")
    studying = list(active.filter(role=Role.STUDENT))
    context = {
        "teaching": teaching.annotate(student_count=Count("course__memberships", is_student)),
        "agendas": agendas([member for member in studying if not member.course.archived]),
        "archived": [member for member in studying if member.course.archived],
        "waiting": memberships.filter(status=Membership.Status.WAITING),
    }
    return render(request, "grading/home.html", context)


@course_member
def course(request: SignedInRequest, member: Membership) -> HttpResponse:
    if not member.is_staff:
        agenda = agendas([member])[0]
        return render(request, "grading/student_course.html", {"agenda": agenda})
    students = member.course.students
    totals = (
        Standing.objects.filter(membership__in=students).values("assignment").annotate(**TOTALS)
    )
    by_assignment = {row["assignment"]: row for row in totals}
    assignments = member.course.graded_assignments.select_related("unit")
    links = member.course.join_links.filter(role=Role.STUDENT, revoked=False)
    context = {
        "tab": "assignments",
        "now": timezone.now(),
        "rows": [(each, by_assignment.get(each.pk)) for each in assignments],
        "has_units": any(each.unit_id for each in assignments),
        "student_count": students.count(),
        "join_link": next((link for link in links if link.is_usable), None),
    }
    return render(request, "grading/staff_course.html", context)
