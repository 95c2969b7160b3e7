"""The calls that labs make upward, to the module that `LAB_GRADER` names."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import transaction
from simcore.exercises import collect_evidence
from simcore.lab.lab import Lab as Simulation

from classroom.background.database import DATABASE_TROUBLE
from classroom.labs.models import Attempt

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
        evidence = collect_evidence(attempt.version.load(), attempt.variant, simulation)
        with transaction.atomic():
            import_module(settings.LAB_GRADER).record(attempt, evidence, done_at)


def feedback(attempt: Attempt) -> dict[str, Any] | None:
    with _contained(attempt):
        return dict(import_module(settings.LAB_GRADER).feedback(attempt))
    return None
