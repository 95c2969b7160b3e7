"""Finds a variant that keeps the lesson: the solution passes and the wrong attempts fail."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random
from typing import Any, Final

from simcore.datafiles import FileError, Problem
from simcore.exercises.best import find_best
from simcore.exercises.collecting import collect_evidence
from simcore.exercises.drawing import draw_values
from simcore.exercises.exercise import SOLUTION, Exercise, Variant
from simcore.exercises.grading import Grade, grade
from simcore.exercises.lesson import lesson_html
from simcore.exercises.reading import read_exercise
from simcore.exercises.setting import lab_setup, open_lab
from simcore.formulas import evaluate, free_names
from simcore.lab.driving import play, printed
from simcore.lab.lab import Lab

MAX_DRAWS: Final = 2000
MAX_SEARCHES: Final = 30
MAX_PROOFS: Final = 4


def load_exercise(files: Mapping[str, bytes]) -> Exercise:
    """Read an exercise, and fill it in once to find the mistakes that only show then."""
    exercise = read_exercise(files)
    sample = next(_draws(exercise, 0))
    lab_setup(exercise, sample, "student")
    lesson_html(exercise, sample)
    return exercise


def draw_variant(exercise: Exercise, seed: int) -> Variant:
    """The first draw from `seed` that is proven. Raises the last proof's problems if none is."""
    problems: list[Problem] = []
    for variant in islice(_searched(exercise, seed), MAX_PROOFS):
        problems = list(_prove(exercise, variant))
        if not problems:
            return variant
    cause = f"no draw in {MAX_SEARCHES} had a best result that `keep_if` accepts"
    raise FileError(*problems or [exercise.document.problem(("best",), cause)])


def prove_others(exercise: Exercise, variant: Variant) -> Iterator[Problem]:
    """The solutions in right/, which a student need not wait for, must earn full marks too."""
    for name in exercise.attempts("right"):
        yield from _misses(exercise, variant, open_lab(exercise, variant, "student")[0], name)


def _prove(exercise: Exercise, variant: Variant) -> Iterator[Problem]:
    lab, _ = open_lab(exercise, variant, "student")
    if not exercise.rules.checks:
        return
    yield from _misses(exercise, variant, lab.copy(), SOLUTION)
    for check in _grade(exercise, variant, lab).checks:
        if check.points:
            cause = f"the check {check.name} gives points before anything is done"
            yield exercise.document.problem(("checks",), cause)
    for name in exercise.attempts("wrong"):
        yield from _undeserved(exercise, variant, lab.copy(), name)


def _misses(exercise: Exercise, variant: Variant, lab: Lab, name: str) -> list[Problem]:
    output = "".join(map(printed, play(lab, attempt_script(exercise, variant, name)))).strip()
    tail = f" (it printed: {output[-200:]!r})" if output else ""
    missed = [check for check in _grade(exercise, variant, lab).checks if not check.passed]
    return [Problem(name, 0, f"misses the check {c.name}: {c.message}{tail}") for c in missed[:1]]


def _undeserved(exercise: Exercise, variant: Variant, lab: Lab, name: str) -> list[Problem]:
    """An attempt's best moment is what counts, so a wrong one must fail at each."""
    named = re.findall(r"^# must miss: (\w+)", exercise.text(name), re.MULTILINE)
    progress = None
    for _ in play(lab, attempt_script(exercise, variant, name)):
        if progress != lab.progress:
            progress, checks = lab.progress, _grade(exercise, variant, lab).checks
            missed = {check.name for check in checks if not check.passed}
            if not missed:
                return [Problem(name, 0, "passes every check")]
            if passed := set(named) - missed:
                return [Problem(name, 0, f"does not miss the check {min(passed)}")]
    return []


def _grade(exercise: Exercise, variant: Variant, lab: Lab) -> Grade:
    return grade(exercise, variant, collect_evidence(exercise, variant, lab), strict=True)


def attempt_script(exercise: Exercise, variant: Variant, name: str = SOLUTION) -> str:
    """The lines that the solution, or another attempt, types as the user `student`."""
    return exercise.filled(name, {**variant.values, "best": variant.best, "user": "student"})


def _searched(exercise: Exercise, seed: int) -> Iterator[Variant]:
    for drawn in islice(_draws(exercise, seed), MAX_SEARCHES):
        best = find_best(exercise, drawn)
        if not exercise.rules.best or (best and _kept(exercise, {**drawn.values, "best": best})):
            yield Variant(seed, drawn.values, best)


def _draws(exercise: Exercise, seed: int) -> Iterator[Variant]:
    random, rejected = Random(f"{seed}:variant"), 0
    while rejected < MAX_DRAWS:
        values = draw_values(exercise, random)
        rejected += 1
        if _kept(exercise, values):
            rejected = 0
            yield Variant(seed, values)
    raise FileError(exercise.document.problem(("keep_if",), f"rejects {MAX_DRAWS} draws in a row"))


def _kept(exercise: Exercise, names: dict[str, Any]) -> bool:
    """A condition on `best` is passed over until that is known."""
    for number, condition in enumerate(exercise.rules.keep_if):
        with exercise.blame("keep_if", number):
            if free_names(condition) <= names.keys() and not evaluate(condition, names):
                return False
    return True
