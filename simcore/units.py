"""Simulated time: whole milliseconds, counted from the Unix epoch."""

import re
from typing import Final, TypeAlias

Millis: TypeAlias = int

SECOND: Final = 1000
MINUTE: Final = 60 * SECOND
HOUR: Final = 60 * MINUTE
DAY: Final = 24 * HOUR

_UNITS: Final = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), SECOND),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), MINUTE),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), HOUR),
    **dict.fromkeys(("d", "day", "days"), DAY),
}
_LONGEST: Final = 100 * 365 * DAY


def parse_span(value: float | str) -> Millis:
    """A length of time as people write it: `3h30m`, `1.5 hours`, `2:48:00`, or seconds.

    Raises ValueError for `2:48`, which is minutes to Slurm and hours to most people.
    """
    if isinstance(value, str):
        text = value.strip().lower()
        span = -_written_span(text[1:]) if text.startswith("-") else _written_span(text)
    else:
        span = value * SECOND
    if not abs(span) <= _LONGEST:
        raise ValueError(f"{value} is too long a time")
    return round(span)


def _written_span(text: str) -> float:
    if clock := re.fullmatch(r"(?:(\d{1,5})-)?(\d{1,6}):(\d\d?):(\d\d?)", text):
        parts = (int(part or 0) for part in clock.groups())
        return sum(n * unit for n, unit in zip(parts, (DAY, HOUR, MINUTE, SECOND), strict=True))
    if re.fullmatch(r"\d+:\d\d", text):
        raise ValueError(f"{text} could be hours or minutes: write {text}:00 or 0:{text}")
    part = r"(\d{1,12}(?:\.\d{1,17})?) ?([a-z]{1,7}) ?"
    if re.fullmatch(f"(?:{part}){{1,4}}", text):
        written = re.findall(part, text)
        if all(unit in _UNITS for _, unit in written):
            return sum(float(number) * _UNITS[unit] for number, unit in written)
    raise ValueError(f"{text!r} is not a length of time such as 90s, 45min, 3h30m or 2:48:00")
