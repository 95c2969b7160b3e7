"""Draws the values under `vary`, and lists those under `try`."""

from collections.abc import Mapping
from itertools import product
from math import prod
from random import Random
from typing import Any

from msgspec.structs import replace

from simcore.errors import InputError
from simcore.exercises.definition import Draw
from simcore.exercises.exercise import SITE, Exercise, Variant
from simcore.exercises.hosting import role_names
from simcore.formulas import evaluate


def draw_values(
    exercise: Exercise, random: Random, known: dict[str, Any] | None = None
) -> dict[str, Any]:
    values = dict(known or {})
    if exercise.roles and SITE not in values:
        values[SITE] = role_names(exercise, exercise.site)
    for name, draw in exercise.rules.vary.items():
        if name not in values:
            with exercise.blame("vary", name):
                values[name] = _draw(draw, random, values)
    return values


def complete_values(exercise: Exercise, variant: Variant) -> Variant:
    """Add what a later version of the exercise varies, so that old work can be regraded."""
    known = variant.values
    if exercise.roles and SITE not in known:
        known = {SITE: role_names(exercise, exercise.site_of(variant)), **known}
    elif exercise.rules.vary.keys() <= known.keys():
        return variant
    return replace(variant, values=draw_values(exercise, Random(variant.seed), known))


def combinations(
    tries: Mapping[str, str], names: Mapping[str, Any], most: int
) -> list[dict[str, Any]]:
    choices = {name: evaluate(each, names) for name, each in tries.items()}
    if not all(isinstance(values, list) for values in choices.values()):
        raise InputError("each formula under `try` must give a list")
    if prod(map(len, choices.values())) > most:
        raise InputError(f"at most {most} combinations can be tried")
    return [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]


def _value(given: Any, values: dict[str, Any]) -> Any:
    return evaluate(given, values) if isinstance(given, str) else given


def _draw(draw: Draw | float | str, random: Random, values: dict[str, Any]) -> Any:
    if not isinstance(draw, Draw):
        return _value(draw, values)
    if draw.between:
        low, high = (_value(bound, values) for bound in draw.between)
        if not (isinstance(low, int | float) and isinstance(high, int | float) and low <= high):
            raise InputError(f"there is no number between {low} and {high}")
        steps = int(min((high - low) / draw.step, 1e15) + 1e-9)
        number = round(float(low + draw.step * random.randint(0, steps)), 9)
        return int(number) if number.is_integer() else number
    choices, count = _value(draw.one_of, values), _value(draw.pick, values)
    if not isinstance(choices, list) or not choices:
        raise InputError("`one_of` needs a list with something in it")
    if draw.pick is None:
        return random.choice(choices)
    if not isinstance(count, int) or not 0 <= count <= len(choices):
        raise InputError(f"cannot pick {count} of {len(choices)}")
    return random.sample(choices, count)
