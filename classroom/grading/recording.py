"""Turns evidence into a stored result, and updates the student's mark."""

from datetime import datetime

import msgspec
import zstandard
from django.db.models import FilteredRelation, Q, QuerySet
from msgspec.structs import replace

from classroom.courses.models import ExerciseVersion, Terms
from classroom.grading.counting import BULKY_FIELDS, COUNTED_FIELDS, count
from classroom.grading.models import Result, Standing
from classroom.labs.models import Attempt, Lab
from classroom.lib.text import storable
from simcore.exercises import (
    Evidence,
    Exercise,
    TooSlowError,
    Variant,
    grade,
    must_search,
    variant_for,
    with_slow_work,
    with_trials,
)

GRADED_FIELDS = ["version", "has_work", "points", "possible", "score", "checks", "questions"]


def standings_of(attempt: Attempt) -> QuerySet[Standing]:
    """The attempt's one standing, with the rows that `terms_of` reads."""
    assignment_id = attempt.lab.assignment_id
    own = Q(membership__extensions__assignment=assignment_id)
    # Through the lab's row, as a merge may have moved the lab since a worker loaded it.
    return (
        Standing.objects.filter(membership__labs=attempt.lab_id, assignment=assignment_id)
        .annotate(extension=FilteredRelation("membership__extensions", condition=own))
        .select_related("membership", "assignment", "extension")  # type: ignore[misc]
    )


def terms_of(standing: Standing) -> Terms:
    if standing.membership.is_staff:
        return standing.assignment.terms_for(standing.membership)
    return standing.assignment.terms(getattr(standing, "extension", None))


def judged_by(version: ExerciseVersion, attempt: Attempt) -> tuple[Exercise, Variant]:
    exercise = version.load()
    return exercise, variant_for(exercise, attempt.variant, attempt.version.load())


def evidence_of(result: Result) -> Evidence:
    """Releases before 0.3.0 did not compress it."""
    packed = bytes(result.evidence)
    packed = zstandard.decompress(packed) if packed.startswith(zstandard.FRAME_HEADER) else packed
    return msgspec.msgpack.decode(packed, type=Evidence)


def pack_evidence(evidence: Evidence) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(evidence), 1)


def mark(result: Result, version: ExerciseVersion, evidence: Evidence, **options: bool) -> None:
    """Fill in the result's GRADED_FIELDS. The options are those of `grade`."""
    exercise, variant = judged_by(version, result.attempt)
    graded = grade(exercise, variant, evidence, **options)
    result.version, result.has_work = version, bool(graded.points) or evidence.shows_work
    result.points, result.possible, result.score = graded.points, graded.possible, graded.score
    result.checks = storable(msgspec.to_builtins(graded.checks))
    result.questions = storable(msgspec.to_builtins(graded.questions))


def passed_names(result: Result) -> list[str]:
    return [check["name"] for check in result.checks if check["passed"]]


def save_result(
    attempt: Attempt, evidence: Evidence, done_at: datetime, *, quickly: bool = False
) -> Result:
    """Grade the evidence and store the result. Call this in a transaction.

    Results from the background may come late, or twice. With `quickly`, this raises TooSlowError
    rather than wait for the student's row, run a trial or search for the best result.
    """
    standing = _lock_standing(attempt, quickly)
    assignment, terms = standing.assignment, terms_of(standing)
    results = list(Result.objects.filter(standing=standing.pk).defer(*BULKY_FIELDS))
    own = [result for result in results if result.attempt_id == attempt.pk]

    version = _judging_version(attempt, own)
    evidence = _with_earlier_work(attempt, version, evidence, own, quickly)
    new = Result(standing=standing, attempt=attempt, done_at=done_at)
    new.evidence = pack_evidence(evidence)
    mark(new, version, evidence, quickly=quickly)
    if not own and not new.points:
        # The first input may have arrived before the worker opened the lab. Sort this one first.
        new.done_at = done_at = min(done_at, attempt.created_at)
    new.is_peak = _beats(new, [result for result in own if result.done_at <= done_at])
    if own and _supersedes(new, own, terms):
        results.remove(own[-1])
        new.pk = own[-1].pk
    new.save()

    progress = standing.passed, standing.improved_at
    if all(result.done_at <= done_at for result in results):
        standing.passed = passed_names(new)
        if not standing.improved_at or _beats(new, results):
            standing.improved_at = done_at
    current = attempt if attempt.version_id == assignment.version_id else assignment
    recounted = count(standing, [*results, new], terms, current.version.points)
    if recounted or progress != (standing.passed, standing.improved_at):
        standing.save(update_fields=[*COUNTED_FIELDS, "passed", "improved_at"])
    return new


def do_slow_work(attempt: Attempt, evidence: Evidence) -> Evidence:
    """Add the trials and the best result that grading needs. Hold no lock meanwhile."""
    own = list(attempt.results.defer(*BULKY_FIELDS))
    version = _judging_version(attempt, own)
    evidence = _with_earlier_work(attempt, version, evidence, own, quickly=False)
    return with_slow_work(*judged_by(version, attempt), evidence)


def _with_earlier_work(
    attempt: Attempt, version: ExerciseVersion, evidence: Evidence, own: list[Result], quickly: bool
) -> Evidence:
    """Reuse the last search until an injection, and the last trials until the source changes."""
    exercise, variant = judged_by(version, attempt)
    if not own or not (
        exercise.rules.trials or must_search(exercise, variant, evidence.injections)
    ):
        return evidence
    earlier = evidence_of(own[-1])
    if earlier.injections == evidence.injections:
        evidence = replace(evidence, bests=earlier.bests | evidence.bests)
    return with_trials(exercise, variant, evidence, earlier.trials, quickly=quickly)


def _judging_version(attempt: Attempt, own: list[Result]) -> ExerciseVersion:
    """The attempt's own, unless a regrade has moved it or the work that it was rewound from."""
    last = own[-1] if own else None
    if last is None and attempt.rewound_to is not None:
        earlier = Result.objects.filter(
            attempt__lab=attempt.lab_id, attempt__first_step__lte=attempt.rewound_to
        )
        last = earlier.only("version").order_by("attempt__number").last()
    return last.version if last and last.version_id != attempt.version_id else attempt.version


def _lock_standing(attempt: Attempt, quickly: bool) -> Standing:
    locked = standings_of(attempt).select_for_update(of=["self"], skip_locked=quickly)
    for standing in locked:
        return standing
    lab = Lab.objects.get(pk=attempt.lab_id)
    Standing.objects.get_or_create(membership_id=lab.membership_id, assignment_id=lab.assignment_id)
    for standing in locked.all():
        return standing
    # The row exists, so a regrade or a recount holds it.
    raise TooSlowError


def _beats(new: Result, earlier: list[Result]) -> bool:
    """Whether it has more of the points, or a lower score, than every earlier result."""
    scores = [result.score for result in earlier if result.score is not None and result.points]
    better_score = new.score is not None and all(new.score < score for score in scores)
    return (better_score and new.points > 0) or new.share > max(
        (result.share for result in earlier), default=0
    )


def _supersedes(new: Result, own: list[Result], terms: Terms) -> bool:
    """Whether the attempt's last result can never count again, so that the new one replaces it."""
    *earlier, last = own
    # A regrade can turn a result that was no peak into the best one.
    if last.is_peak or _beats(last, earlier):
        return False
    periods = {(terms.penalty(r.done_at), terms.has_closed(r.done_at)) for r in (new, last)}
    return last.done_at <= new.done_at and len(periods) == 1
