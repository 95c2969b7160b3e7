"""A student's way to the certificate, the staff's list and rule, and the public certificate."""

from dataclasses import fields

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from classroom.accounts.access import public
from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_member,
    course_staff,
)
from classroom.courses.actions import audit
from classroom.courses.models import Membership, PassingRule
from classroom.courses.pages import download, narrowed, page_of, student_in, submitted
from classroom.grading.agenda import agendas
from classroom.grading.exports import as_csv
from classroom.lib.text import storable
from classroom.passing import certificates
from classroom.passing.forms import RuleForm
from classroom.passing.models import Certificate
from classroom.passing.progress import policy_name, progress_of
from simcore.exercises.markup import MARKDOWN


@course_member
@never_cache
def passing(request: SignedInRequest, member: Membership) -> HttpResponse:
    rule = certificates.rule_of(member.course)
    if member.is_staff:
        return _list(request, member, rule)
    if rule and rule.policy and request.method == "POST":
        if request.POST.get("accept") == policy_name(rule):
            member.acceptances.get_or_create(policy=policy_name(rule))
            certificates.issue_due(member.course, only=member)
        else:
            messages.warning(request, _("The policy has just changed. Please read it again."))
        return redirect(request.path)
    certificates.issue_due(member.course, only=member)
    context: dict[str, object] = {
        "rule": rule,
        "certificate": Certificate.objects.filter(membership=member).first(),
    }
    if rule:
        progress = progress_of(rule, Membership.objects.filter(pk=member.pk))[member.pk]
        tasks = {task.assignment: task for task in agendas([member])[0].tasks}
        context |= {
            "progress": progress,
            "rows": [
                (n, tasks.get(n.assignment) if n.assignment else None) for n in progress.needs
            ],
            "policy": MARKDOWN.render(rule.policy),
            "policy_name": policy_name(rule),
        }
    return render(request, "passing/progress.html", context)


def _list(request: SignedInRequest, member: Membership, rule: PassingRule | None) -> HttpResponse:
    course = member.course
    issued = certificates.certificates_in(course)
    found = issued.filter(membership__in=narrowed(request, course.memberships.all()))
    context = {
        "tab": "grades",
        "rule": rule,
        "required": course.graded_assignments.filter(required_to_pass=True),
        "page": page_of(request, found.reverse()),
        "passed": issued.filter(withdrawn_at=None, membership__in=course.students).count(),
    }
    return render(request, "passing/list.html", context)


@course_staff
def passed_csv(request: SignedInRequest, member: Membership) -> HttpResponse:
    names = [each.name for each in fields(certificates.Passed)]
    rows = [
        [str(value or "") for value in vars(each).values()]
        for each in certificates.who_passed(member.course)
    ]
    return download(as_csv([names, *rows]).encode("utf-8-sig"), "passed.csv", "text/csv")


@course_instructor
@changes_course
def edit_rule(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = RuleForm(member.course, **submitted(request))
    if form.is_valid():
        form.store(by=member)
        messages.success(request, _("The passing rule is saved."))
        return redirect("passing", member.course_id)
    return render(request, "passing/rule.html", {"tab": "grades", "form": form})


@course_instructor
@require_POST
@transaction.atomic
def remove_rule(request: SignedInRequest, member: Membership) -> HttpResponse:
    certificates.issue_due(member.course)
    if PassingRule.objects.filter(course=member.course).delete()[0]:
        member.course.assignments.update(required_to_pass=False)
        audit(member, _("Removed the passing rule."))
    return redirect("passing", member.course_id)


@course_instructor
@require_POST
def withdraw(request: SignedInRequest, member: Membership, student_id: int) -> HttpResponse:
    is_withdrawn = request.POST.get("withdrawn") == "1"
    certificates.set_withdrawn(student_in(member, student_id), is_withdrawn, by=member)
    return redirect("passing", member.course_id)


@public
@require_safe
@never_cache
def certificate(request: HttpRequest, token: str) -> HttpResponse:
    found = Certificate.objects.filter(token=storable(token).lower()).first()
    with timezone.override(found.membership.course.zone if found else None):
        status = 404 if found is None else 410 if found.withdrawn_at else 200
        return render(request, "passing/certificate.html", {"certificate": found}, status=status)
