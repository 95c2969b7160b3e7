"""The calls that labs make upward, to the module that `LAB_GRADER` names."""

import logging
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib import import_module
from typing import Any

import msgspec
from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction

from classroom.background.database import DATABASE_TROUBLE
from classroom.background.tasks import in_background
from classroom.labs.models import Attempt
from classroom.labs.notify import refresh_labs
from simcore.exercises import Evidence, collect_evidence, grade
from simcore.lab.lab import Lab as Simulation
from simcore.workloads.injections import Wall

logger = logging.getLogger(__name__)


@contextmanager
def _contained(attempt: Attempt) -> Iterator[None]:
    """A fault in grading must not stop the student's work, which a regrade can mark later."""
    try:
        yield
    except DATABASE_TROUBLE:
        raise
    except Exception:
        logger.exception("Grading failed", extra={"lab": attempt.lab_id})


def record(attempt: Attempt, simulation: Simulation, done_at: datetime) -> None:
    with _contained(attempt):
        exercise = attempt.version.load()
        evidence = collect_evidence(exercise, attempt.variant, simulation)
        disturbed = any(not isinstance(each.injection, Wall) for each in evidence.injections)
        with transaction.atomic():
            if exercise.rules.best and disturbed and simulation.own_jobs():
                # *Best* must be searched for again, which would hold up the worker's other labs.
                packed = b64encode(msgspec.msgpack.encode(evidence)).decode()
                in_background(record_later, attempt.pk, packed, done_at.isoformat())
            else:
                import_module(settings.LAB_GRADER).record(attempt, evidence, done_at)


def record_later(attempt_id: int, packed: str, done_at: str) -> None:
    evidence = msgspec.msgpack.decode(b64decode(packed), type=Evidence)
    for attempt in Attempt.objects.filter(pk=attempt_id).select_related("lab", "version"):
        with _contained(attempt):
            # This finds *best* and caches it, so that the transaction holds its locks briefly.
            grade(attempt.version.load(), attempt.variant, evidence)
            with transaction.atomic():
                import_module(settings.LAB_GRADER).record(
                    attempt, evidence, datetime.fromisoformat(done_at)
                )
                refresh_labs([attempt.lab_id])


def feedback(attempt: Attempt) -> dict[str, Any] | None:
    """None while the attempt's first grade is on the bulk queue."""
    with _contained(attempt), suppress(ObjectDoesNotExist):
        return dict(import_module(settings.LAB_GRADER).feedback(attempt))
    return None
