"""What all pages inside a course share."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from classroom.courses.models import Assignment, Membership, Role
from classroom.lib.folding import fold

ROWS_PER_PAGE = 100

T = TypeVar("T")


def course_context(request: HttpRequest) -> dict[str, Any]:
    """A context processor that gives templates the `member` whom an access rule let in."""
    member = getattr(request, "member", None)
    return {"member": member, "course": member.course} if member else {}


def form_page(
    request: HttpRequest,
    form: forms.BaseForm,
    *,
    heading: str,
    submit: str,
    back: str,
    intro: str = "",
    **context: Any,
) -> HttpResponse:
    context |= {"form": form, "heading": heading, "submit": submit, "back": back, "intro": intro}
    return render(request, "courses/form.html", context)


def submitted(request: HttpRequest) -> dict[str, Any]:
    """The arguments that bind a form on POST, even an empty one."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


def graded_assignment(member: Membership, assignment_id: int) -> Assignment:
    graded = member.course.assignments.filter(kind=Assignment.Kind.GRADED)
    return get_object_or_404(graded, pk=assignment_id)


def taught_assignment(member: Membership, assignment_id: int) -> Assignment:
    taught: QuerySet[Assignment] = member.course.taught_assignments
    return get_object_or_404(taught, pk=assignment_id)


def student_in(member: Membership, student_id: int) -> Membership:
    return get_object_or_404(member.course.memberships, pk=student_id, role=Role.STUDENT)


def ids_in(values: Sequence[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 19]


def narrowed(request: HttpRequest, people: QuerySet[Membership]) -> QuerySet[Membership]:
    """Apply the search and section of `courses/filter.html`."""
    if words := [fold(word) for word in request.GET.get("q", "").split()[:8]]:
        rows = people.values_list("pk", "name", "email", "login", "student_id")
        folded = {pk: " ".join(map(fold, texts)) for pk, *texts in rows}
        found = [pk for pk, text in folded.items() if all(word in text for word in words)]
        people = people.filter(pk__in=found)
    if section := ids_in(request.GET.getlist("section")):
        people = people.filter(sections=section[0])
    return people


def page_of(request: HttpRequest, rows: Sequence[T] | QuerySet[Any]) -> Page:  # type: ignore[type-arg]
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def download(content: bytes, filename: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(True, filename) or "attachment"
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
