"""Finds the best result that a variant allows, by trying every request on a copy of the lab."""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b
from math import ceil, inf, isclose
from typing import Any, Final, NamedTuple, TypeAlias

from msgspec import msgpack
from msgspec.structs import replace

from simcore.errors import InputError
from simcore.exercises.definition import Best as Goal
from simcore.exercises.definition import Setting
from simcore.exercises.drawing import combinations
from simcore.exercises.estimates import LONGEST_WAIT, Estimate, Records, Waits, estimate_from
from simcore.exercises.evidence import read_records
from simcore.exercises.exercise import DEFINITION, LESSON, Exercise, Variant
from simcore.exercises.names import Names
from simcore.exercises.setting import open_lab
from simcore.formulas import evaluate, free_names
from simcore.formulas.templates import fill
from simcore.lab.driving import finish, skip_until_jobs_end, type_lines
from simcore.lab.inputs import Inject
from simcore.lab.lab import Lab
from simcore.units import SECOND
from simcore.workloads.agenda import Injected
from simcore.workloads.injections import Blocks, Burst, Cloud, Reserve, SteadyLoad, Wall

MAX_COMBINATIONS: Final = 500
_SETTING: Final = Setting.__struct_fields__
_LONE_SBATCH: Final = re.compile(r"sbatch [^\n;|&`$<]*")

Best: TypeAlias = dict[str, Any] | None


def with_best(exercise: Exercise, variant: Variant) -> Variant:
    """The variant, with the results of all the tried values and the best of them."""
    if exercise.rules.best is None:
        return variant
    search = _Search(exercise, exercise.rules.best, variant, ())
    results, estimates = [], []
    for tried in search.candidates:
        played = search.play(tried)
        results.append(played.result)
        estimates.append(search.estimate(played))
    packed = msgpack.encode(estimates) if any(estimates) else b""
    return replace(variant, best=search.best, results=tuple(results), estimates=packed)


def find_best(exercise: Exercise, variant: Variant, injections: Sequence[Injected]) -> Best:
    """The tried values that give the lowest result, and that result as `value`.

    Each request has a bound, below which its result cannot be. The one with the lowest is timed
    on the controller alone, which raises its bound, or else played, until no other could win.
    """
    if exercise.rules.best is None:
        return None
    search = _Search(exercise, exercise.rules.best, variant, injections)
    leads = sorted(_leads(variant, injections, len(search.candidates)))
    while leads and leads[0].bound < search.lowest:
        lead = leads.pop(0)
        if lead.estimate is None:
            result = search.play(search.candidates[lead.place]).result
            if result is not None and result < lead.bound and not isclose(result, lead.bound):
                # The bounds do not hold for this exercise, so nothing can be passed over.
                leads = [_Lead(-inf, False, each.place) for each in leads]
        else:
            hoped = (each.bound for each in leads if each.is_timed)
            insort(leads, _timed(lead, search.waits, min([search.lowest, *hoped])))
    return search.best


class _Lead(NamedTuple):
    """A request that may yet win. It has an `estimate` while timing it could raise its bound."""

    bound: float
    is_open: bool  # it has an estimate, so among equal bounds it goes last
    place: int
    estimate: Estimate | None = None
    is_timed: bool = False


def _leads(variant: Variant, injections: Sequence[Injected], count: int) -> Iterator[_Lead]:
    """More load makes no request better. A fault may, but only by letting it start sooner."""
    kinds = {type(each.injection) for each in injections}
    is_load = kinds <= {Burst, SteadyLoad, Reserve} and bool(variant.results)
    estimates: list[Estimate | None] = [None] * count
    if variant.estimates and kinds.isdisjoint((Blocks, Cloud)):
        estimates = msgpack.decode(variant.estimates, type=list[Estimate | None])
    for place, estimate in enumerate(estimates):
        bound: float | None = -inf
        if is_load:
            bound = variant.results[place]
        elif estimate:
            bound = estimate.result_after(0)
        if bound is not None:
            is_open = bool(estimate and estimate.slope)
            yield _Lead(bound, is_open, place, estimate if is_open else None)


def _timed(lead: _Lead, waits: Waits, to_beat: float) -> _Lead:
    """The wait is followed only for as long as the request could beat that result."""
    assert lead.estimate
    longest = ceil(min(lead.estimate.wait_for(to_beat) + SECOND, LONGEST_WAIT))
    wait = waits.at_least(lead.estimate.request, longest)
    bound = lead.estimate.result_after(wait)
    if wait == longest < LONGEST_WAIT:
        return lead._replace(bound=bound)
    return _Lead(bound, False, lead.place, is_timed=True)


class _Played(NamedTuple):
    lab: Lab
    typed: str
    records: Records
    result: float | None


class _Search:
    def __init__(
        self, exercise: Exercise, goal: Goal, variant: Variant, injections: Sequence[Injected]
    ) -> None:
        self._exercise, self._goal, self._values = exercise, goal, variant.values
        self.best: Best = None
        self.lowest = inf
        with exercise.blame("best", "try"):
            self.candidates = combinations(goal.tries, variant.values, MAX_COMBINATIONS)
        self._lab, _ = open_lab(exercise, variant, "student")
        for injected in injections:
            finish(self._lab, Inject(injected.id, injected.injection, injected.at))
        self._start = self._lab.snapshot()

    @cached_property
    def waits(self) -> Waits:
        return Waits(self._lab)

    def play(self, tried: dict[str, Any]) -> _Played:
        with self._exercise.blame("best"):
            lab = Lab.restore(self._start, self._lab.blobs.peek, self._lab.blobs.unsaved)
            type_lines(lab, typed := fill(self._goal.run, {**self._values, **tried}))
            skip_until_jobs_end(lab)
            value = self._judge(records := read_records(lab))
        if value is not None and (self.best is None or value < self.lowest):
            self.best, self.lowest = {**tried, "value": value}, value
        return _Played(lab, typed, records, value)

    def estimate(self, played: _Played) -> Estimate | None:
        """Only a lone `sbatch` is sure to ask for the same, whatever is in the queue."""
        if played.result is None or not _LONE_SBATCH.fullmatch(played.typed.strip()):
            return None
        return estimate_from(self._lab, played.lab, played.records, played.result, self._judge)

    def _judge(self, records: Records) -> float | None:
        names = Names(self._exercise, {**self._values, **records}, lambda: None)
        value: object = evaluate(self._goal.minimise, names)
        if not isinstance(value, int | float | None):
            raise InputError("`minimise` must give a number")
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
    if exercise is drawn_for:
        return variant
    if _goal(exercise) != _goal(drawn_for):
        return replace(variant, best=None, results=(), estimates=b"")
    is_same_lab = _digest(exercise, _SETTING) == _digest(drawn_for, _SETTING)
    return variant if is_same_lab else replace(variant, results=(), estimates=b"")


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


def search_digest(exercise: Exercise) -> str:
    """Equal for two versions of an exercise whose searches must come out the same."""
    return _digest(exercise, ("best", "measures", *_SETTING))


@lru_cache(maxsize=128)
def _digest(exercise: Exercise, keys: tuple[str, ...]) -> str:
    files = sorted(item for item in exercise.files.items() if item[0] not in (DEFINITION, LESSON))
    inputs = msgpack.encode(([exercise.document.data.get(key) for key in keys], files))
    return blake2b(inputs, digest_size=8).hexdigest()
