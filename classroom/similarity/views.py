"""The pairs of an assignment whose work is alike, and one pair side by side."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from classroom.courses.access import SignedInRequest, course_staff
from classroom.courses.models import Membership
from classroom.courses.pages import graded_assignment, page_of
from classroom.similarity import comparing
from classroom.similarity.models import Comparison, Pair
from classroom.similarity.work import Work


@course_staff
def pairs(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    if request.method == "POST":
        comparing.start(assignment)
        return redirect(request.path)
    found = Pair.objects.filter(comparison__assignment=assignment)
    context = {
        "tab": "grades",
        "assignment": assignment,
        "comparison": Comparison.objects.filter(assignment=assignment).first(),
        "page": page_of(request, found.select_related("first__membership", "second__membership")),
    }
    return render(request, "similarity/pairs.html", context)


@course_staff
@require_safe
def pair(
    request: SignedInRequest, member: Membership, assignment_id: int, pair_id: int
) -> HttpResponse:
    assignment = graded_assignment(member, assignment_id)
    found = get_object_or_404(Pair, comparison__assignment=assignment, pk=pair_id)
    works = [Work(found.first), Work(found.second)]
    texts = {work: comparing.texts_of(work, found.kind) for work in works}
    sides = []
    for work, other in (works, works[::-1]):
        theirs = other.given.fingerprint(texts[other])
        marked = [(text.name, work.given.marked(text, theirs)) for text in texts[work]]
        sides.append((work, [each for each in marked if any(alike for _, alike in each[1])]))
    context = {"assignment": assignment, "pair": found, "sides": sides}
    return render(request, "similarity/pair.html", context | {"tab": "grades"})
