"""Turns evidence into a stored result, and updates the student's mark."""

from bisect import insort
from dataclasses import dataclass, field
from datetime import datetime
from weakref import ref

import msgspec
from msgspec.structs import replace

from classroom.courses.models import ExerciseVersion, Terms
from classroom.grading import statements
from classroom.grading.counting import COUNTED_FIELDS, count
from classroom.grading.models import Result, Standing
from classroom.grading.packing import pack, pack_pages, without_pages
from classroom.grading.statements import Stamp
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
from simcore.exercises.sources import Sources
from simcore.formulas.pages import Page

GRADED_FIELDS = ["version", "has_work", "points", "possible", "score", "checks", "questions"]
_RESULT_FIELDS = ["standing", "attempt", "done_at", "is_peak", "evidence", *GRADED_FIELDS]
# All that can differ between two results of an attempt with the same checks and questions.
_USUAL_FIELDS = ["done_at", "is_peak", "evidence", "has_work", "score"]
_KNOWN = "known_to_grading"


def terms_of(standing: Standing) -> Terms:
    if standing.membership.is_staff:
        return standing.assignment.terms_for(standing.membership)
    return standing.assignment.terms(standing.extension)


def judged_by(version: ExerciseVersion, attempt: Attempt) -> tuple[Exercise, Variant]:
    exercise = version.load()
    return exercise, variant_for(exercise, attempt.variant, attempt.version.load())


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


@dataclass(slots=True)
class Known:
    """A standing and its results as an attempt's last grade left them, to spare reading them."""

    stamp: Stamp
    standing: Standing
    results: list[Result]
    version: ExerciseVersion  # that which judges the attempt
    # The attempt's latest result with its checks, its searches and trials, and its pages.
    latest: Result | None = None
    slow_work: Evidence | None = None
    pages: list[ref[Page]] = field(default_factory=list)


def save_result(
    attempt: Attempt, evidence: Evidence, done_at: datetime, *, quickly: bool = False
) -> Result:
    """Grade the evidence and store the result. Call this in a transaction.

    Results from the background may come late, or twice. With `quickly`, this raises TooSlowError
    rather than wait for the student's row, run a trial or search for the best result.

    What it has read stays on the `attempt` object, so drop that if the transaction fails.
    """
    known: Known | None = vars(attempt).pop(_KNOWN, None)
    saved = None
    try:
        saved = known and _save(attempt, known, evidence, done_at, quickly)
    except TooSlowError:
        # Otherwise the background may have stored the search or the trial since.
        if known and statements.is_unchanged(known.stamp):
            vars(attempt)[_KNOWN] = known
            raise
    while not (known and saved):
        known = _read(attempt, quickly)
        saved = _save(attempt, known, evidence, done_at, quickly)
    vars(attempt)[_KNOWN] = known
    return saved


def latest_result(attempt: Attempt) -> Result | None:
    """The attempt's last result, with its standing loaded but perhaps not its evidence."""
    known: Known | None = vars(attempt).get(_KNOWN)
    if known and known.latest and statements.is_unchanged(known.stamp):
        return known.latest
    if latest := statements.read_latest(attempt.pk):
        latest.standing = statements.read_standing(attempt.lab_id)
    return latest


def _read(attempt: Attempt, quickly: bool) -> Known:
    stamp = _lock_standing(attempt, quickly)
    standing = statements.read_standing(attempt.lab_id)
    results = statements.read_results("standing", standing.pk)
    return Known(stamp, standing, results, _judging_version(attempt, _own(attempt, results)))


def _own(attempt: Attempt, results: list[Result]) -> list[Result]:
    return [result for result in results if result.attempt_id == attempt.pk]


def _save(
    attempt: Attempt, known: Known, evidence: Evidence, done_at: datetime, quickly: bool
) -> Result | None:
    """Store a new result. If `known` is out of date, write nothing and return None."""
    standing, results, terms = known.standing, known.results, terms_of(known.standing)
    own, previous = _own(attempt, results), known.latest
    evidence = _with_earlier_work(attempt, known.version, evidence, own, quickly, known.slow_work)
    new = Result(standing=standing, attempt=attempt, done_at=done_at)
    mark(new, known.version, evidence, quickly=quickly)
    new.evidence, pages = pack(evidence)
    if not own and not new.points:
        # The first input may have arrived before the worker opened the lab. Sort this one first.
        new.done_at = done_at = min(done_at, attempt.created_at)
    new.is_peak = _beats(new, [result for result in own if result.done_at <= done_at])
    fields = _RESULT_FIELDS
    if own and _supersedes(new, own, terms):
        results.remove(own[-1])
        new.pk = own[-1].pk
        if previous and (previous.checks, previous.questions) == (new.checks, new.questions):
            fields = _USUAL_FIELDS
    is_added, page_refs = not new.pk, list(map(ref, pages))
    if is_added or not previous or page_refs != known.pages:
        new.pages, fields = pack_pages(pages), [*fields, "pages"]
    if not statements.write_result(new, fields, known.stamp):
        return None

    progress = standing.passed, standing.improved_at
    if all(result.done_at <= done_at for result in results):
        standing.passed = passed_names(new)
        if not standing.improved_at or _beats(new, results):
            standing.improved_at = done_at
    insort(results, new, key=lambda result: (result.done_at, result.pk))
    assignment = standing.assignment
    current = attempt if attempt.version_id == assignment.version_id else assignment
    recounted = count(standing, results, terms, current.version.points)
    # Only the lab's worker grades an attempt twice, and it need not tell itself of a change.
    is_news = is_added or not previous
    if is_news or recounted or progress != (standing.passed, standing.improved_at):
        standing.revision += 1
        known.stamp = known.stamp._replace(revision=standing.revision)
        statements.write_rows([standing], [*COUNTED_FIELDS, "passed", "improved_at", "revision"])

    known.latest = known.slow_work = None
    if _own(attempt, results)[-1] is new:
        known.latest, known.slow_work = new, replace(evidence, records={}, sources=Sources())
        known.pages = page_refs
    # A worker holds thousands of these. Django reads a deleted field again if it is asked for.
    del new.evidence, new.pages
    if previous:
        del previous.checks, previous.questions
    return new


def do_slow_work(attempt: Attempt, evidence: Evidence) -> Evidence:
    """Add the trials and the best result that grading needs. Hold no lock meanwhile."""
    own = statements.read_results("attempt", attempt.pk)
    version = _judging_version(attempt, own)
    evidence = _with_earlier_work(attempt, version, evidence, own, quickly=False)
    return with_slow_work(*judged_by(version, attempt), evidence)


def _with_earlier_work(
    attempt: Attempt,
    version: ExerciseVersion,
    evidence: Evidence,
    own: list[Result],
    quickly: bool,
    earlier: Evidence | None = None,
) -> Evidence:
    """Reuse the last search until an injection, and the last trials until the source changes."""
    exercise, variant = judged_by(version, attempt)
    if not own or not (
        exercise.rules.trials or must_search(exercise, variant, evidence.injections)
    ):
        return evidence
    earlier = earlier or without_pages(statements.read_evidence(own[-1].pk))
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


def _lock_standing(attempt: Attempt, quickly: bool) -> Stamp:
    if stamp := statements.lock_standing(attempt.lab_id, waits=not quickly):
        return stamp
    lab = Lab.objects.get(pk=attempt.lab_id)
    Standing.objects.get_or_create(membership_id=lab.membership_id, assignment_id=lab.assignment_id)
    if stamp := statements.lock_standing(attempt.lab_id, waits=not quickly):
        return stamp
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
