"""Finds the best result that a variant allows, by trying every request on a copy of the lab."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from math import inf
from operator import itemgetter
from typing import Any, Final, TypeAlias

from msgspec import msgpack
from msgspec.structs import replace

from simcore.errors import InputError
from simcore.exercises.definition import Best as Goal
from simcore.exercises.definition import Setting
from simcore.exercises.drawing import combinations
from simcore.exercises.evidence import read_records
from simcore.exercises.exercise import DEFINITION, LESSON, Exercise, Variant
from simcore.exercises.names import Names
from simcore.exercises.setting import open_lab
from simcore.formulas import evaluate, free_names
from simcore.formulas.templates import fill
from simcore.lab.driving import finish, skip_until_jobs_end, type_lines
from simcore.lab.inputs import Inject
from simcore.lab.lab import Lab
from simcore.workloads.agenda import Injected
from simcore.workloads.injections import Burst, Reserve, SteadyLoad, Wall

MAX_COMBINATIONS: Final = 500

Best: TypeAlias = dict[str, Any] | None


def with_best(exercise: Exercise, variant: Variant) -> Variant:
    """The variant, with the results of all the tried values and the best of them."""
    if exercise.rules.best is None:
        return variant
    search = _Search(exercise, exercise.rules.best, variant, ())
    results = [search.play(tried) for tried in search.candidates]
    return replace(variant, best=search.best, results=tuple(results))


def find_best(exercise: Exercise, variant: Variant, injections: Sequence[Injected]) -> Best:
    """The tried values that give the lowest result, and that result as `value`.

    More load makes no request better, so the requests are tried from the best down, until even
    their undisturbed results could not win. A fault may help a request, by ending a job before it.
    """
    if exercise.rules.best is None:
        return None
    search = _Search(exercise, exercise.rules.best, variant, injections)
    is_load = all(isinstance(each.injection, Burst | SteadyLoad | Reserve) for each in injections)
    bounds = variant.results if is_load and variant.results else [-inf] * len(search.candidates)
    pairs = zip(bounds, search.candidates, strict=True)
    for bound, tried in sorted((each for each in pairs if each[0] is not None), key=itemgetter(0)):
        if search.best and bound is not None and search.best["value"] <= bound:
            break
        search.play(tried)
    return search.best


class _Search:
    def __init__(
        self, exercise: Exercise, goal: Goal, variant: Variant, injections: Sequence[Injected]
    ) -> None:
        self._exercise, self._goal, self._values = exercise, goal, variant.values
        self.best: Best = None
        with exercise.blame("best", "try"):
            self.candidates = combinations(goal.tries, variant.values, MAX_COMBINATIONS)
        self._lab, _ = open_lab(exercise, variant, "student")
        for injected in injections:
            finish(self._lab, Inject(injected.id, injected.injection, injected.at))
        self._start = self._lab.snapshot()

    def play(self, tried: dict[str, Any]) -> float | None:
        with self._exercise.blame("best"):
            played = Lab.restore(self._start, self._lab.blobs.peek, self._lab.blobs.unsaved)
            type_lines(played, fill(self._goal.run, {**self._values, **tried}))
            skip_until_jobs_end(played)
            names = Names(self._exercise, {**self._values, **read_records(played)}, lambda: None)
            value: object = evaluate(self._goal.minimise, names)
            if not isinstance(value, int | float | None):
                raise InputError("`minimise` must give a number")
        if value is not None and (self.best is None or value < self.best["value"]):
            self.best = {**tried, "value": value}
        return value


def must_search(exercise: Exercise, variant: Variant, injections: Sequence[Injected]) -> bool:
    """Whether the variant's own best result is missing, or injections may have changed it."""
    return exercise.rules.best is not None and bool(not variant.best or _disturbing(injections))


def best_under(exercise: Exercise, variant: Variant, injections: Sequence[Injected]) -> Best:
    if not must_search(exercise, variant, injections):
        return variant.best
    return _searched(exercise, msgpack.encode((variant, _disturbing(injections)))) or variant.best


def _disturbing(injections: Sequence[Injected]) -> list[Injected]:
    return [each for each in injections if not isinstance(each.injection, Wall)]


def variant_for(exercise: Exercise, variant: Variant, drawn_for: Exercise) -> Variant:
    """The variant for another version, which keeps its best result if it has the same goal."""
    if _goal(exercise) == _goal(drawn_for):
        return variant
    return replace(variant, best=None, results=())


@lru_cache(maxsize=64)
def _goal(exercise: Exercise) -> object:
    """The search, and the measures that it minimises."""
    search, measures = exercise.rules.best, exercise.rules.measures
    used: dict[str, str] = {}
    unread = [search.minimise] if search else []
    while unread:
        for name in free_names(unread.pop()) & measures.keys() - used.keys():
            used[name] = measures[name]
            unread.append(measures[name])
    return search, used


@lru_cache(maxsize=2048)
def _searched(exercise: Exercise, packed: bytes) -> Best:
    variant, injections = msgpack.decode(packed, type=tuple[Variant, list[Injected]])
    return find_best(exercise, variant, injections)


@lru_cache(maxsize=64)
def search_digest(exercise: Exercise) -> str:
    """Equal for two versions of an exercise whose searches must come out the same."""
    keys = ("best", "measures", *Setting.__struct_fields__)
    files = sorted(item for item in exercise.files.items() if item[0] not in (DEFINITION, LESSON))
    inputs = msgpack.encode(([exercise.document.data.get(key) for key in keys], files))
    return blake2b(inputs, digest_size=8).hexdigest()
