"""A grade is a pure function of the exercise, the variant and the evidence."""

from functools import partial
from typing import Any

from msgspec import Struct

from simcore.datafiles import FileError
from simcore.exercises.best import best_under, own_result, search_digest
from simcore.exercises.drawing import complete_values
from simcore.exercises.evidence import Evidence, QuestionState
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.names import Names
from simcore.exercises.templates import fill
from simcore.formulas import evaluate


class CheckResult(Struct, frozen=True):
    name: str
    title: str
    points: float
    possible: float
    passed: bool
    message: str
    hints: list[str]


class Grade(Struct, frozen=True):
    """`score` is the student's result divided by the best one."""

    points: float
    possible: float
    checks: list[CheckResult]
    questions: list[QuestionState]
    score: float | None = None


def grade(exercise: Exercise, variant: Variant, evidence: Evidence, strict: bool = False) -> Grade:
    """Unless `strict`, a check whose formula fails earns nothing and says so."""
    variant = complete_values(exercise, variant)
    best = partial(_best, exercise, variant, evidence)
    blank: dict[str, Any] = {name: [] for name in exercise.rules.reruns}
    names = Names(exercise, {**variant.values, "best": best, **blank, **evidence.records})
    checks = []
    for number, check in enumerate(exercise.rules.checks):
        try:
            checks.append(_judge(exercise, number, names))
        except FileError:
            if strict:
                raise
            message = "This check has a fault and could not be worked out. Tell your instructor."
            checks.append(CheckResult(check.name, check.name, 0, check.points, False, message, []))
    points = sum(check.points for check in checks)
    return Grade(points, exercise.points, checks, evidence.questions, _score(exercise, names))


def _judge(exercise: Exercise, number: int, names: Names) -> CheckResult:
    check = exercise.rules.checks[number]
    passed, message = True, check.passed
    for index, requirement in enumerate(check.require):
        with exercise.blame("checks", number, "require", index):
            if not evaluate(requirement.that, names):
                passed, message = False, requirement.otherwise
                break
    with exercise.blame("checks", number):
        earned = (c.points for c in check.partial if evaluate(c.when, names))
        points = check.points if passed else max(earned, default=0)
        title, message, *hints = (fill(t, names) for t in (check.title, message, *check.hints))
    return CheckResult(check.name, title, points, check.points, passed, message, hints)


def _score(exercise: Exercise, names: Names) -> float | None:
    result = own_result(exercise, names)
    best = None if result is None else names["best"]
    return result / best["value"] if best and best["value"] else None


def _best(exercise: Exercise, variant: Variant, evidence: Evidence) -> dict[str, Any] | None:
    kept = evidence.bests.get(search_digest(exercise))
    return kept or best_under(exercise, variant, evidence.injections)
