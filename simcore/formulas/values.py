"""What formulas can do with values. A missing value is None, and spreads through arithmetic."""

import math
from collections.abc import Callable
from typing import Any, Final

from simcore.cluster import hostlists
from simcore.errors import InputError

MAX_ITEMS: Final = 100_000


class FormulaError(InputError):
    pass


def show(value: Any) -> str:
    """A value as it appears in text."""
    if isinstance(value, list):
        return ", ".join(map(show, value))
    if isinstance(value, float):
        return f"{value:.3f}".rstrip("0").rstrip(".")
    return "none" if value is None else str(value)


def _present(values: tuple[Any, ...]) -> list[Any]:
    """The items of one list, or several arguments, without the missing ones."""
    items = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return [item for item in items if item is not None]


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: None if None in values else function(*values)


def _round(value: float, digits: int = 0) -> float:
    return round(value, max(-15, min(digits, 15))) if digits else round(value)


def _range(*bounds: int) -> list[int]:
    numbers = range(*bounds)
    if len(numbers) > MAX_ITEMS:
        raise ValueError(f"a range holds at most {MAX_ITEMS:,} numbers")
    return list(numbers)


def _join(items: list[Any], separator: str = ", ") -> str:
    return separator[:20].join(map(show, items))


def _hms(seconds: float) -> str:
    minutes, second = divmod(round(abs(seconds)), 60)
    return f"{'-' * (seconds < 0)}{minutes // 60}:{minutes % 60:02}:{second:02}"


def _duration(seconds: float) -> str:
    minutes, second = divmod(round(abs(seconds)), 60)
    parts = ((minutes // 60, "h"), (minutes % 60, "min"), (second, "s"))
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def _peak(records: list[dict[str, Any]]) -> int:
    """The most records that were between their `start` and `end` at one time."""
    started = [record for record in records if record["start"] is not None]
    steps = [(record["start"], 1) for record in started]
    steps += [(record["end"], -1) for record in started if record["end"] is not None]
    most = running = 0
    for _, step in sorted(steps):
        running += step
        most = max(most, running)
    return most


CONSTANTS: Final[dict[str, Any]] = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "GB": 1024,
    "true": True,
    "false": False,
    "none": None,
}

FUNCTIONS: Final[dict[str, Callable[..., Any]]] = {
    "abs": _numeric(abs),
    "all": all,
    "any": any,
    "ceil": _numeric(math.ceil),
    "count": lambda items: len(items or ()),
    "distinct": lambda items: list(dict.fromkeys(items)),
    "duration": _numeric(_duration),
    "first": lambda items: items[0] if items else None,
    "floor": _numeric(math.floor),
    "hms": _numeric(_hms),
    "hostlist": lambda names: hostlists.compress(map(show, names or ())),
    "int": _numeric(int),
    "join": _join,
    "last": lambda items: items[-1] if items else None,
    "len": lambda items: len(items or ()),
    "log": _numeric(math.log),
    "log2": _numeric(math.log2),
    "lower": _numeric(str.lower),
    "max": lambda *values: max(_present(values), default=None),
    "mean": lambda *values: math.fsum(items) / len(items) if (items := _present(values)) else None,
    "min": lambda *values: min(_present(values), default=None),
    "near": _numeric(lambda value, target, tolerance: abs(value - target) <= tolerance),
    "pad": _numeric(lambda number, width: str(number).zfill(min(width, 20))),
    "peak": _peak,
    "range": _range,
    "round": _numeric(_round),
    "sorted": lambda items: sorted(_present((items,))),
    "sqrt": _numeric(math.sqrt),
    "sum": lambda *values: sum(_present(values)),
    "text": show,
    "words": lambda text: (text or "").replace(",", " ").split(),
}
