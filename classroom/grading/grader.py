"""The grader that labs call: this module implements `classroom.labs.feedback.Grader`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

import msgspec
from django import db
from django.db.models import QuerySet
from django.utils import timezone
from msgspec.structs import replace

from classroom.background.models import Task
from classroom.background.tasks import in_background, task
from classroom.grading.models import Result, Standing
from classroom.grading.packing import as_text, from_text
from classroom.grading.rebuilding import rebuilt
from classroom.grading.recording import do_slow_work, latest_result, save_result, terms_of
from classroom.labs.feedback import CheckFeedback, Feedback
from classroom.labs.journal import NewStep
from classroom.labs.models import Attempt, Step
from classroom.labs.notify import refresh_labs
from simcore.exercises import Evidence, QuestionState, TooSlowError, collect_evidence
from simcore.lab.lab import Lab as Simulation

logger = logging.getLogger(__name__)


def record(attempt: Attempt, simulation: Simulation, step: NewStep) -> Feedback | None:
    with _logging_faults(attempt):
        exercise, evidence = attempt.version.load(), None
        with suppress(TooSlowError):
            evidence = collect_evidence(exercise, attempt.variant, simulation, quickly=True)
            return _feedback(save_result(attempt, evidence, step.received_at, quickly=True))
        if exercise.rules.trials:
            in_background(try_step, attempt.pk, step.number)
        elif evidence and (text := as_text(evidence)):
            in_background(record_evidence, attempt.pk, step.received_at.isoformat(), text)
        else:
            in_background(record_step, attempt.pk, step.number)
    return None


@task("grading.record_step")
def record_step(attempt_id: int, number: int) -> None:
    """Grade a stored step in the background, however long that takes."""
    for attempt in _attempts(attempt_id):
        with _logging_faults(attempt):
            done_at = Step.objects.get(lab=attempt.lab_id, number=number).received_at
            with rebuilt(attempt, number) as simulation:
                evidence = collect_evidence(attempt.version.load(), attempt.variant, simulation)
            _record_slowly(attempt, evidence, done_at)


@task("grading.record_evidence")
def record_evidence(attempt_id: int, done_at: str, text: str) -> None:
    """Grade evidence that the lab's worker has collected, which spares rebuilding the lab."""
    for attempt in _attempts(attempt_id):
        with _logging_faults(attempt):
            _record_slowly(attempt, from_text(text), datetime.fromisoformat(done_at))


def _attempts(attempt_id: int) -> QuerySet[Attempt]:
    """The attempt, or an empty set if it has been deleted since its task was queued."""
    found = Attempt.objects.filter(pk=attempt_id).select_related("version")
    return found.defer("version__packed")


def _record_slowly(attempt: Attempt, evidence: Evidence, done_at: datetime) -> None:
    evidence = do_slow_work(attempt, evidence)
    with db.transaction.atomic():
        save_result(attempt, evidence, done_at)
    refresh_labs([attempt.lab_id])


@task("grading.try_step", lane="trials", is_timed=True)
def try_step(attempt_id: int, number: int) -> None:
    """`record_step` in a lane of its own, as a student's program may run for a minute."""
    record_step(attempt_id, number)
    # Students take turns: this one's other steps go to the back of the queue.
    waiting = Task.objects.filter(name="grading.try_step", args__0=attempt_id, tries=0)
    waiting.update(due_at=timezone.now())


def oldest_queued(lab_id: int) -> int | None:
    attempts = list(Attempt.objects.filter(lab=lab_id).values_list("pk", flat=True))
    names = ("grading.record_step", "grading.try_step")
    tasks = Task.objects.filter(name__in=names).values_list("args", flat=True)
    return min((number for attempt, number in tasks if attempt in attempts), default=None)


def feedback(attempt: Attempt) -> Feedback | None:
    with _logging_faults(attempt):
        if latest := latest_result(attempt):
            shown = _feedback(latest)
            return replace(shown, trying=not shown.hidden and _is_trying(attempt, latest))
    return None


def _is_trying(attempt: Attempt, latest: Result) -> bool:
    """A task is still listed when it has saved its result, so the dates decide."""
    if not attempt.version.load().rules.trials:
        return False
    tasks = Task.objects.filter(name="grading.try_step", args__0=attempt.pk)
    numbers = [number for _attempt, number in tasks.values_list("args", flat=True)]
    steps = Step.objects.filter(lab=attempt.lab_id, number__in=numbers)
    return steps.filter(received_at__gt=latest.done_at).exists()


def _feedback(result: Result) -> Feedback:
    standing, now = result.standing, timezone.now()
    terms = terms_of(standing)
    hidden = not (standing.membership.is_staff or standing.assignment.shows_results(terms))
    return Feedback(
        hidden=hidden,
        points=None if hidden else result.points,
        possible=result.possible,
        checks=[] if hidden else checks_for_student(result, standing),
        questions=msgspec.convert(result.questions, list[QuestionState]),
        closed=terms.has_closed(now),
        penalty=terms.penalty(now),
        help_wanted=standing.help_wanted_at is not None,
    )


def checks_for_student(result: Result, standing: Standing) -> list[CheckFeedback]:
    shown = []
    for check in result.checks:
        hints = check["hints"][: standing.hints_unlocked.get(check["name"], 0)]
        locked = len(check["hints"]) - len(hints)
        shown.append(CheckFeedback(**check | {"hints": hints, "hints_left": locked}))
    return shown


@contextmanager
def _logging_faults(attempt: Attempt) -> Iterator[None]:
    """A fault in grading must not stop the student's work."""
    try:
        yield
    except db.Error:
        raise
    except Exception:
        logger.exception("Grading failed", extra={"lab": attempt.lab_id})
