"""Decides which steps of a loaded attempt are graded."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from classroom.labs.feedback import Feedback, grader
from classroom.labs.models import Attempt, Step
from simcore.lab.events import Event, JobChanged
from simcore.lab.lab import Lab as Simulation

BUSY_GAP_SECONDS = 1.0


class GradeTrigger:
    def __init__(self, attempt: Attempt, simulation: Simulation, *, is_new: bool) -> None:
        self._attempt, self._simulation, self._is_new = attempt, simulation, is_new
        self._rules = attempt.version.load().rules
        # Unfinished work may have made progress that is not graded yet.
        self._progress = None if simulation.busy else simulation.progress
        self._graded_at = 0.0

    def is_due(self, step: Step) -> bool:
        if self._is_new:
            return True
        if self._simulation.progress == self._progress:
            return False
        recent = monotonic() - self._graded_at < BUSY_GAP_SECONDS
        in_mid_work = self._simulation.busy and step.seq is None
        return bool(self._rules.checks or self._simulation.session.sheet.given) and not (
            recent and in_mid_work
        )

    @contextmanager
    def passing_over(self, events: list[Event]) -> Iterator[None]:
        """An injection comes to every lab at once, and is no work of the student's.

        It is graded only if it touches their jobs, or if the cluster is in their charge.
        """
        was_graded = self._progress == self._simulation.progress
        yield
        touched = any(isinstance(event, JobChanged) for event in events)
        if was_graded and not (touched or self._simulation.world.controller.operators):
            self._progress = self._simulation.progress

    def record(self, step: Step) -> Feedback | None:
        self._progress, self._is_new = self._simulation.progress, False
        self._graded_at = monotonic()
        return grader().record(self._attempt, self._simulation, step)
