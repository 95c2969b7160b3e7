"""Finds a variant that keeps the lesson: the solution passes and the wrong attempts fail."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random
from typing import Any, Final

from simcore.datafiles import FileError, Problem
from simcore.exercises.drawing import draw_values
from simcore.exercises.exercise import SOLUTION, Exercise, Variant
from simcore.exercises.grading import Grade, grade
from simcore.exercises.lesson import lesson_html
from simcore.exercises.reading import read_exercise
from simcore.exercises.setting import lab_setup, open_lab
from simcore.exercises.trials import collect_evidence, find_best, play
from simcore.formulas import evaluate, free_names
from simcore.lab.driving import printed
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
    yield from _misses(exercise, variant, lab, SOLUTION)
    idle = grade(exercise, variant, collect_evidence(exercise, variant, lab), strict=True)
    if all(check.passed for check in idle.checks):
        yield exercise.document.problem(("checks",), "every check passes before anything is done")
    for name in exercise.attempts("wrong"):
        result, _ = _attempt(exercise, variant, lab, name)
        missed = {check.name for check in result.checks if not check.passed}
        named = re.findall(r"^# must miss: (\w+)", exercise.text(name), re.MULTILINE)
        if not missed:
            yield Problem(name, 0, "passes every check")
        elif passed := set(named) - missed:
            yield Problem(name, 0, f"does not miss the check {min(passed)}")


def _misses(exercise: Exercise, variant: Variant, lab: Lab, name: str) -> list[Problem]:
    result, output = _attempt(exercise, variant, lab, name)
    tail = f" (it printed: {output!r})" if output else ""
    missed = [check for check in result.checks if not check.passed]
    return [Problem(name, 0, f"misses the check {c.name}: {c.message}{tail}") for c in missed[:1]]


def _attempt(exercise: Exercise, variant: Variant, lab: Lab, name: str) -> tuple[Grade, str]:
    names = {**variant.values, "best": variant.best, "user": lab.session.user}
    played, events = play(lab, exercise.filled(name, names))
    evidence = collect_evidence(exercise, variant, played)
    return grade(exercise, variant, evidence, strict=True), printed(events).strip()[-200:]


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
