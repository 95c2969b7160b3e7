"""A grade is a pure function of the exercise, the variant and the evidence."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from simcore.datafiles import FileError
from simcore.exercises.best import Best, best_under, must_search, own_result, search_digest
from simcore.exercises.drawing import complete_values
from simcore.exercises.evidence import Evidence, QuestionState
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.names import Names
from simcore.formulas import evaluate
from simcore.formulas.templates import fill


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
    return _grade(exercise, variant, evidence, partial(_best, exercise, variant, evidence), strict)


def lacks_best(exercise: Exercise, variant: Variant, evidence: Evidence) -> bool:
    """Whether `grade` would have to search, which takes far longer than all the rest of it."""
    if not must_search(exercise, variant, evidence.injections):
        return False
    if search_digest(exercise) in evidence.bests:
        return False
    is_asked_for = False

    def stand_in() -> Best:
        nonlocal is_asked_for
        is_asked_for = True
        return variant.best

    _grade(exercise, complete_values(exercise, variant), evidence, stand_in, strict=False)
    return is_asked_for


def with_best(exercise: Exercise, variant: Variant, evidence: Evidence) -> Evidence:
    """Add the best result under its injections, so that no later grade has to search for it."""
    if not lacks_best(exercise, variant, evidence):
        return evidence
    best = _best(exercise, complete_values(exercise, variant), evidence)
    return replace(evidence, bests={**evidence.bests, search_digest(exercise): best})


def _grade(
    exercise: Exercise, variant: Variant, evidence: Evidence, best: Callable[[], Best], strict: bool
) -> Grade:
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


def _best(exercise: Exercise, variant: Variant, evidence: Evidence) -> Best:
    if (digest := search_digest(exercise)) in evidence.bests:
        return evidence.bests[digest]
    return best_under(exercise, variant, evidence.injections)
