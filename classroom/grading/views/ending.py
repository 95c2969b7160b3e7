"""The end of a lesson: what happened, and where to go next."""

import logging

from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from classroom.courses.access import SignedInRequest, assignment_for, course_member
from classroom.courses.models import Assignment, Membership
from classroom.grading.agenda import agendas
from classroom.grading.packing import evidence_of
from classroom.grading.recording import judged_by
from simcore.errors import InputError
from simcore.exercises import TooSlowError, ending_html
from simcore.exercises.exercise import ENDING

logger = logging.getLogger(__name__)


@course_member
@require_safe
@never_cache
def ending(request: SignedInRequest, member: Membership, assignment_id: int) -> HttpResponse:
    assignment = assignment_for(member, assignment_id)
    title, url = _next(member, assignment)
    return JsonResponse({"html": _html(member, assignment), "next": {"title": title, "url": url}})


def _html(member: Membership, assignment: Assignment) -> str:
    """The closing text can give answers away, so it waits for a result that passes every check."""
    standing = member.standings.filter(assignment=assignment).first()
    if not standing or not assignment.shows_results_to(member):
        return ""
    # The latest counts too, as practice after the closing time earns no mark.
    for result in filter(None, [standing.best, standing.results.last()]):
        if all(check["passed"] for check in result.checks):
            exercise, variant = judged_by(result.version, result.attempt)
            try:
                if ENDING in exercise.files:
                    return ending_html(exercise, variant, evidence_of(result))
            except (InputError, TooSlowError):
                logger.exception("An ending failed", extra={"lab": result.attempt.lab_id})
    return ""


def _next(member: Membership, assignment: Assignment) -> tuple[str, str]:
    if assignment.kind == assignment.Kind.TRIAL:
        return _("Back to the exercises"), reverse("catalogue", args=[member.course_id])
    agenda = agendas([member])[0]
    task = agenda.after(assignment)
    if agenda.rule and (not task or agenda.ends_with(assignment)):
        return _("Next: your certificate"), reverse("passing", args=[member.course_id])
    if task:
        url = reverse("lab", args=[member.course_id, task.assignment.pk])
        return _("Next: %s") % task.assignment, url
    return _("Back to the course"), member.course.get_absolute_url()
