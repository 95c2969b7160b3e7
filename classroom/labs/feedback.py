"""What a student sees of their grade, and the interface through which labs get it.

The `grading` app sits above `labs`, so it registers its grader here when Django starts.
"""

from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from simcore.exercises import QuestionState
from simcore.lab.lab import Lab as Simulation

if TYPE_CHECKING:
    # Clients import these structs through `protocol` without setting Django up.
    from classroom.labs.journal import NewStep
    from classroom.labs.models import Attempt


class CheckFeedback(Struct, frozen=True):
    name: str
    title: str
    points: float
    possible: float
    passed: bool
    message: str
    hints: list[str]  # only those that the student has unlocked
    hints_left: int


class Feedback(Struct, frozen=True):
    """While results are `hidden`, `points` is None and `checks` is empty."""

    hidden: bool
    points: float | None
    possible: float
    checks: list[CheckFeedback]
    questions: list[QuestionState]
    closed: bool
    penalty: int  # the percentage taken from work that is done now
    help_wanted: bool
    trying: bool = False  # newer source is being built and run, so the checks may change


class Grader(Protocol):
    """The methods are quick enough for a lab's worker, and raise only database errors."""

    def record(
        self, attempt: "Attempt", simulation: Simulation, step: "NewStep"
    ) -> Feedback | None:
        """Grade the simulation as `step` left it. Call this in the step's transaction.

        None means that the grade is too slow to work out here. A background task then rebuilds
        the step from the journal, grades it and refreshes the lab's sockets.
        """

    def feedback(self, attempt: "Attempt") -> Feedback | None:
        """The attempt's latest grade, or None if it has none yet."""

    def oldest_queued(self, lab_id: int) -> int | None:
        """The first step that waits to be graded in the background, and so must not be pruned."""


_grader: Grader


def register_grader(implementation: Grader) -> None:
    global _grader
    _grader = implementation


def grader() -> Grader:
    return _grader
