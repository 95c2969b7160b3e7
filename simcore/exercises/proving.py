"""Draws variants and proves them: the solutions earn full marks, and the wrong attempts do not."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, Final

from msgspec import structs

from simcore.datafiles import FileError, Problem
from simcore.errors import InputError
from simcore.exercises.best import with_best
from simcore.exercises.collecting import collect_evidence
from simcore.exercises.definition import Draw
from simcore.exercises.drawing import draw_values
from simcore.exercises.exercise import SETUP, SOLUTION, Exercise, Variant
from simcore.exercises.grading import Grade, grade, with_slow_work
from simcore.exercises.hand_ins import requests
from simcore.exercises.hosting import can_obey, named_defaults
from simcore.exercises.lesson import ending_html, lesson_html
from simcore.exercises.reading import read_exercise
from simcore.exercises.setting import lab_setup, open_lab
from simcore.formulas import evaluate, free_names, show
from simcore.lab.driving import play, printed
from simcore.lab.lab import Lab
from simcore.lab.setup import prepare_lab

MAX_DRAWS: Final = 2000
MAX_SEARCHES: Final = 30
PROOF_VARIANTS: Final = 20
_NAMED_FAILURES: Final = 8
_SETUP_ERRORS: Final = ".setup-errors"


def load_exercise(files: Mapping[str, bytes]) -> Exercise:
    """Read an exercise, and fill it in once to find the mistakes that only show then."""
    exercise = read_exercise(files)
    sample = next(_draws(exercise, 0))
    lab_setup(exercise, sample, "student")
    lesson_html(exercise, sample)
    requests(exercise, sample)
    return exercise


def draw_variant(exercise: Exercise, seed: int, tries: int = MAX_SEARCHES) -> Variant:
    """The first draw from `seed` that can be given to a student. Raises if there is none."""
    for variant in islice(_variants(exercise, seed), tries):
        if not (problems := list(_problems(exercise, variant))):
            return variant
        failure = variant, problems
    raise FileError(*_with_values(exercise, *failure))


def variant_to_debug(exercise: Exercise, seed: int) -> tuple[Variant, list[Problem]]:
    """The seed's first draw, even if it cannot be given to a student, and what is wrong with it."""
    variant = next(_variants(exercise, seed))
    return variant, _with_values(exercise, variant, list(_problems(exercise, variant)))


def prove_exercise(exercise: Exercise, count: int = PROOF_VARIANTS) -> int:
    """Prove up to `count` variants, the same ones every time, and say how many there were.

    Raises an error that names the values of those that fail.
    """
    variants = [next(_variants(exercise, seed)) for seed in _varied_seeds(exercise, count)]
    failures = [(each, found) for each in variants if (found := _all_problems(exercise, each))]
    if not failures:
        return len(variants)
    problems = _with_values(exercise, *failures[0])
    advice = f"to debug it, give batchlab shell --exercise the option --seed {failures[0][0].seed}"
    problems[0] = problems[0]._replace(cause=f"{problems[0].cause}; {advice}")
    if len(failures) > 1:
        named = sorted({_drawn_values(exercise, each) for each, _ in failures})
        listed = "; ".join(named[:_NAMED_FAILURES]) + "; and more" * (len(named) > _NAMED_FAILURES)
        cause = f"{len(failures)} of {len(variants)} variants fail: {listed}"
        problems.append(exercise.document.problem(("vary",), cause))
    raise FileError(*problems)


def _varied_seeds(exercise: Exercise, count: int) -> list[int]:
    """Seeds whose draws show as many values of each name as they can, its extremes first."""
    draws = {seed: next(_draws(exercise, seed)).values for seed in range(10 * count)}
    # The seed also decides other users' jobs and random faults.
    is_random = exercise.document.data.keys() & {"load", "workload", "events"}
    traits = {
        seed: {("all", repr(values), seed if is_random else 0)}
        | {(name, repr(value), 0) for name, value in values.items()}
        for seed, values in draws.items()
    }
    for name in exercise.rules.vary:
        numbers = {seed: v[name] for seed, v in draws.items() if isinstance(v[name], int | float)}
        for extreme in (min, max) if numbers else ():
            traits[extreme(numbers, key=numbers.__getitem__)].add((name, extreme.__name__, 0))
    seeds: list[int] = []
    while len(seeds) < count and any(traits.values()):
        seeds.append(max(traits, key=lambda seed: len(traits[seed])))
        shown = traits[seeds[-1]]
        traits = {seed: unseen - shown for seed, unseen in traits.items()}
    return seeds


def _drawn_values(exercise: Exercise, variant: Variant) -> str:
    drawn = (name for name, entry in exercise.rules.vary.items() if isinstance(entry, Draw))
    values = ", ".join(f"{name} = {show(variant.values[name])[:60]}" for name in drawn)
    return values or f"seed {variant.seed}"


def _with_values(exercise: Exercise, variant: Variant, problems: list[Problem]) -> list[Problem]:
    values = _drawn_values(exercise, variant)
    return [each._replace(cause=f"{each.cause} (with {values})") for each in problems]


def _all_problems(exercise: Exercise, variant: Variant) -> list[Problem]:
    """Find `_problems`, and the slower ones in setup.sh, in the lesson and in right/."""
    try:
        lesson_html(exercise, variant)
        requests(exercise, variant)
        problems = [*_problems(exercise, variant), *_setup_errors(exercise, variant)]
        for name in exercise.attempts("right"):
            problems += _misses(exercise, variant, open_lab(exercise, variant, "student")[0], name)
    except FileError as error:
        return error.problems
    return problems


def _problems(exercise: Exercise, variant: Variant) -> Iterator[Problem]:
    try:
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
    except FileError as error:
        yield from error.problems


def _setup_errors(exercise: Exercise, variant: Variant) -> list[Problem]:
    """A lab opens if the script's last command succeeds. A proof also minds the earlier ones."""
    if SETUP not in exercise.files:
        return []
    setup = lab_setup(exercise, variant, "student")
    watch = f"""exec 2>{_SETUP_ERRORS}; trap 'echo "line $LINENO: status $?" >&2' ERR; """
    try:
        lab, _ = prepare_lab(replace(setup, script=watch + setup.script))
    except InputError:
        return []  # `_problems` has reported this.
    errors = lab.files.read(_SETUP_ERRORS).decode(errors="replace").strip()
    return [Problem(SETUP, 0, f"has an error: {errors[:300]!r}")] if errors else []


def _misses(exercise: Exercise, variant: Variant, lab: Lab, name: str) -> list[Problem]:
    output = "".join(map(printed, play(lab, attempt_script(exercise, variant, name)))).strip()
    tail = f" (it printed: {output[-200:]!r})" if output else ""
    evidence = with_slow_work(exercise, variant, collect_evidence(exercise, variant, lab))
    missed = [c for c in grade(exercise, variant, evidence, strict=True).checks if not c.passed]
    if not missed:
        ending_html(exercise, variant, evidence)
    return [Problem(name, 0, f"misses the check {c.name}: {c.message}{tail}") for c in missed[:1]]


def _undeserved(exercise: Exercise, variant: Variant, lab: Lab, name: str) -> list[Problem]:
    """A student's best result is what counts, so a wrong attempt must fail after every step."""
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
    lines = exercise.filled(name, {**variant.values, "best": variant.best, "user": "student"})
    site = exercise.site_of(variant)
    return named_defaults(site) + lines if site and variant.obeys_site else lines


def _variants(exercise: Exercise, seed: int) -> Iterator[Variant]:
    """The seed's draws, each with its best result. Raises if `keep_if` accepts none."""
    is_empty = True
    for drawn in islice(_draws(exercise, seed), MAX_SEARCHES):
        variant = with_best(exercise, drawn)
        if _has_good_best(exercise, variant):
            is_empty = False
            yield _obeying(exercise, drawn) or variant
    if is_empty:
        cause = f"no draw in {MAX_SEARCHES} had a best result that `keep_if` accepts"
        raise FileError(exercise.document.problem(("best",), cause))


def _obeying(exercise: Exercise, drawn: Variant) -> Variant | None:
    """The draw under the site's rules at submission, if its proof holds with them."""
    if not can_obey(exercise):
        return None
    with suppress(FileError):
        variant = with_best(exercise, structs.replace(drawn, obeys_site=True))
        if _has_good_best(exercise, variant) and not _all_problems(exercise, variant):
            return variant
    return None


def _has_good_best(exercise: Exercise, variant: Variant) -> bool:
    names = {**variant.values, "best": variant.best}
    return not exercise.rules.best or bool(variant.best and _kept(exercise, names))


def _draws(exercise: Exercise, seed: int) -> Iterator[Variant]:
    random, rejected = Random(f"{seed}:variant"), 0
    while rejected < MAX_DRAWS:
        values = draw_values(exercise, random)
        rejected += 1
        if _kept(exercise, values):
            rejected = 0
            yield Variant(seed, values, site=exercise.site.key if exercise.site else "")
    raise FileError(exercise.document.problem(("keep_if",), f"rejects {MAX_DRAWS} draws in a row"))


def _kept(exercise: Exercise, names: dict[str, Any]) -> bool:
    """A condition on `best` is passed over until that is known."""
    for number, condition in enumerate(exercise.rules.keep_if):
        with exercise.blame("keep_if", number):
            if free_names(condition) <= names.keys() and not evaluate(condition, names):
                return False
    return True
