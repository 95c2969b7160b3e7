"""What labs call, through the LAB_GRADER setting: keep a grade, and say what a student may see."""

from datetime import datetime
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.utils import timezone

from classroom.courses.models import ExerciseVersion, Terms
from classroom.grading.counting import BULKY_FIELDS, COUNTED_FIELDS, count
from classroom.grading.models import Result, Standing
from classroom.labs.models import Attempt, Lab
from simcore.exercises import Evidence, grade

GRADED_FIELDS = ["version", "points", "possible", "score", "checks", "questions"]


def mark(
    result: Result, version: ExerciseVersion, evidence: Evidence, strict: bool = False
) -> None:
    """Fill in the result's GRADED_FIELDS."""
    graded = grade(version.load(), result.attempt.variant, evidence, strict)
    result.version = version
    result.points, result.possible, result.score = graded.points, graded.possible, graded.score
    result.checks = msgspec.to_builtins(graded.checks)
    result.questions = msgspec.to_builtins(graded.questions)


def passed_names(result: Result) -> list[str]:
    return [check["name"] for check in result.checks if check["passed"]]


def record(
    attempt: Attempt, evidence: Evidence, done_at: datetime, *, wait: bool = True
) -> dict[str, Any]:
    """Keep a moment, and give its feedback.

    Runs in a transaction. Moments that waited on the bulk queue may come late or twice.
    Unless it may `wait`, it fails at once if a regrade or a recount holds the student's row.
    """
    standing = _locked_standing(attempt, wait)
    assignment = standing.assignment
    terms = assignment.terms_for(standing.membership)
    results = list(standing.results.defer(*BULKY_FIELDS))
    own = [result for result in results if result.attempt_id == attempt.pk]

    new = Result(standing=standing, attempt=attempt, done_at=done_at)
    new.evidence = msgspec.msgpack.encode(evidence)
    mark(new, _judging_version(attempt, own), evidence)
    if not own and not new.points:
        # A worker opens the lab when it gets to it, which can be after the first input came in.
        new.done_at = done_at = min(done_at, attempt.created_at)
    new.is_peak = _beats(new, [result for result in own if result.done_at <= done_at])
    if own and _supersedes(new, own, terms):
        results.remove(own[-1])
        new.pk = own[-1].pk
    new.save(force_update=new.pk is not None)

    live = standing.passed, standing.improved_at
    if all(result.done_at <= done_at for result in results):
        standing.passed = passed_names(new)
        if not results or _beats(new, results):
            standing.improved_at = done_at
    current = attempt if attempt.version_id == assignment.version_id else assignment
    recounted = count(standing, [*results, new], terms, current.version.points)
    if recounted or live != (standing.passed, standing.improved_at):
        standing.save(update_fields=[*COUNTED_FIELDS, "passed", "improved_at"])
    return _feedback(standing, new, terms)


def _judging_version(attempt: Attempt, own: list[Result]) -> ExerciseVersion:
    """The attempt's own, unless a regrade has moved it or the work that it was rewound from."""
    last = own[-1] if own else None
    if last is None and attempt.rewound_to is not None:
        earlier = Result.objects.filter(
            attempt__lab=attempt.lab_id, attempt__first_step__lte=attempt.rewound_to
        )
        last = earlier.only("version").order_by("attempt__number").last()
    return last.version if last and last.version_id != attempt.version_id else attempt.version


def _standings_of(attempt: Attempt) -> QuerySet[Standing]:
    # Through the lab's row, as a merge may have moved the lab since a worker loaded it.
    return Standing.objects.filter(
        membership__labs=attempt.lab_id, assignment=attempt.lab.assignment_id
    ).select_related("membership", "assignment")


def _locked_standing(attempt: Attempt, wait: bool) -> Standing:
    found = _standings_of(attempt).select_for_update(of=["self"], nowait=not wait)
    for standing in found:
        return standing
    lab = Lab.objects.get(pk=attempt.lab_id)
    Standing.objects.get_or_create(membership_id=lab.membership_id, assignment_id=lab.assignment_id)
    return found.get()


def _beats(new: Result, earlier: list[Result]) -> bool:
    scores = [result.score for result in earlier if result.score is not None and result.points]
    better_score = new.score is not None and all(new.score < score for score in scores)
    return (better_score and new.points > 0) or new.share > max(
        (result.share for result in earlier), default=0
    )


def _supersedes(new: Result, own: list[Result], terms: Terms) -> bool:
    *earlier, last = own
    # A regrade can turn a moment that was no peak into the best one.
    if last.is_peak or _beats(last, earlier):
        return False
    periods = {(terms.penalty(r.done_at), terms.has_closed(r.done_at)) for r in (new, last)}
    return last.done_at <= new.done_at and len(periods) == 1


def feedback(attempt: Attempt) -> dict[str, Any]:
    """The attempt's grade for its student's browser, without hidden results or locked hints."""
    result = attempt.results.defer("evidence").latest("done_at", "pk")
    standing = _standings_of(attempt).get()
    return _feedback(standing, result, standing.assignment.terms_for(standing.membership))


def _feedback(standing: Standing, result: Result, terms: Terms) -> dict[str, Any]:
    hidden = not (standing.membership.is_staff or standing.assignment.shows_results(terms))
    now = timezone.now()
    return {
        "hidden": hidden,
        "points": None if hidden else result.points,
        "possible": result.possible,
        "checks": [] if hidden else checks_for_student(result, standing),
        "questions": result.questions,
        "closed": terms.has_closed(now),
        "penalty": terms.penalty(now),
        "help_wanted": standing.help_wanted_at is not None,
    }


def checks_for_student(result: Result, standing: Standing) -> list[dict[str, Any]]:
    shown = []
    for check in result.checks:
        hints = check["hints"][: standing.hints_unlocked.get(check["name"], 0)]
        shown.append({**check, "hints": hints, "hints_left": len(check["hints"]) - len(hints)})
    return shown
