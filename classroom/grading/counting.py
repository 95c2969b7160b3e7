"""Which of a student's results counts, given their dates."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Prefetch

from classroom.courses.models import Assignment, Membership, Terms
from classroom.courses.rows import update_rows
from classroom.grading.models import Result, Standing
from classroom.labs.notify import refresh_labs

COUNTED_FIELDS = ["best", "earned", "penalty", "is_complete", "score"]
BULKY_FIELDS = ["evidence", "checks", "questions"]


def count(standing: Standing, results: Sequence[Result], terms: Terms, out_of: float) -> bool:
    """Set the standing's derived fields, and say whether any changed."""

    def worth(result: Result) -> tuple[float, int, datetime, int]:
        penalty = terms.penalty(result.done_at)
        points = round(result.share * out_of * (100 - penalty) / 100, 2)
        return points, -penalty, result.done_at, result.pk

    before = _counted(standing)
    in_time = [result for result in results if not terms.has_closed(result.done_at)]
    best = max(in_time, key=worth, default=None)
    standing.best_id = best.pk if best else None
    standing.earned = worth(best)[0] if best else None
    standing.penalty = terms.penalty(best.done_at) if best and best.points else 0
    standing.is_complete = any(result.share >= 1 for result in in_time)
    # Work that broke the exercise's rules may still have a fine score.
    scores = [r.score for r in in_time if r.score is not None and r.points]
    standing.score = min(scores, default=None)
    return _counted(standing) != before


def _counted(standing: Standing) -> tuple[object, ...]:
    return standing.best_id, standing.earned, standing.penalty, standing.is_complete, standing.score


class TermsByStudent:
    """Everyone's dates for one assignment, from one query."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.extensions = {each.membership_id: each for each in assignment.extensions.all()}

    def __getitem__(self, membership_id: int) -> Terms:
        return self.assignment.terms(self.extensions.get(membership_id))


@transaction.atomic
def recount(assignment: Assignment, membership_ids: Sequence[int] | None = None) -> None:
    standings = assignment.standings.select_for_update().order_by("pk")
    labs = assignment.labs.all()
    if membership_ids is not None:
        standings = standings.filter(membership__in=membership_ids)
        labs = labs.filter(membership__in=membership_ids)
    results = Prefetch("results", Result.objects.defer(*BULKY_FIELDS), to_attr="moments")
    terms, out_of = TermsByStudent(assignment), assignment.version.points
    changed = [
        standing
        for standing in standings.prefetch_related(results)
        if count(standing, standing.moments, terms[standing.membership_id], out_of)
    ]
    update_rows(changed, COUNTED_FIELDS)
    refresh_labs(list(labs.values_list("pk", flat=True)))


def recount_person(person: Membership) -> None:
    for standing in person.standings.select_related("assignment"):
        recount(standing.assignment, [person.pk])


def on_terms_changed(assignment: Assignment, **_: Any) -> None:
    recount(assignment)
