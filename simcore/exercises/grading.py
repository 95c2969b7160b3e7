"""A grade is a pure function of the exercise, the variant and the evidence."""

from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from simcore.datafiles import FileError
from simcore.errors import InputError
from simcore.exercises.best import Best, best_under, must_search, search_digest
from simcore.exercises.commands import NOT_RUN
from simcore.exercises.drawing import complete_values
from simcore.exercises.evidence import Evidence, QuestionState
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.names import Names
from simcore.exercises.records import TooSlowError
from simcore.exercises.trials import outcomes, with_trials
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
    """`score` is the student's result divided by the best one.

    Checks that a person marks count in `possible`, but are not among the `checks`.
    """

    points: float
    possible: float
    checks: list[CheckResult]
    questions: list[QuestionState]
    score: float | None = None


def with_slow_work(exercise: Exercise, variant: Variant, evidence: Evidence) -> Evidence:
    """Do the trials and the search that a grade needs, and keep their results in the evidence."""
    evidence = with_trials(exercise, variant, evidence)
    try:
        if must_search(exercise, variant, evidence.injections):
            grade(exercise, variant, evidence, quickly=True)
    except TooSlowError:
        best = best_under(exercise, complete_values(exercise, variant), evidence.injections)
        return replace(evidence, bests={**evidence.bests, search_digest(exercise): best})
    return evidence


def grade(
    exercise: Exercise,
    variant: Variant,
    evidence: Evidence,
    *,
    strict: bool = False,
    quickly: bool = False,
) -> Grade:
    """Grade the evidence. Unless `strict`, a check whose formula fails earns nothing.

    With `quickly`, this raises TooSlowError rather than run a trial or search for the best result.
    """
    names = names_after(exercise, variant, evidence, quickly=quickly)
    checks = []
    for number, check in enumerate(exercise.rules.checks):
        if check.hand_in:
            continue
        try:
            checks.append(_judge(exercise, number, names))
        except FileError:
            if strict:
                raise
            message = "This check has a fault and could not be worked out. Tell your instructor."
            checks.append(CheckResult(check.name, check.name, 0, check.points, False, message, []))
    points = sum(check.points for check in checks)
    return Grade(points, exercise.points, checks, evidence.questions, _score(exercise, names))


def names_after(
    exercise: Exercise, variant: Variant, evidence: Evidence, *, quickly: bool = False
) -> Names:
    """What formulas can use once the lab has been played."""
    variant = complete_values(exercise, variant)

    def best() -> Best:
        if (digest := search_digest(exercise)) in evidence.bests:
            return evidence.bests[digest]
        if quickly and must_search(exercise, variant, evidence.injections):
            raise TooSlowError
        return best_under(exercise, variant, evidence.injections)

    # Evidence that was stored for an earlier version lacks this one's reruns and commands.
    not_run: dict[str, Any] = {name: [] for name in exercise.rules.reruns}
    not_run |= dict.fromkeys(exercise.rules.commands, NOT_RUN)
    tried = outcomes(exercise, variant, with_trials(exercise, variant, evidence, quickly=quickly))
    return Names(exercise, {**variant.values, **not_run, **evidence.records, **tried}, best)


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
    result = None
    if exercise.rules.best:
        with suppress(InputError):
            result = evaluate(exercise.rules.best.minimise, names)
    if isinstance(result, int | float) and (best := names["best"]) and best["value"]:
        return float(result / best["value"])
    return None
