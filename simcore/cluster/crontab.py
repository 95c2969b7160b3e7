"""The five time fields of a crontab, in UTC."""

from datetime import date, timedelta
from functools import lru_cache
from typing import Final, NamedTuple

from simcore.cluster.nodesets import of, ranges
from simcore.units import DAY, HOUR, MINUTE, Millis

_SHORTHANDS: Final = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
    "@elevenses": "0 11 * * *",
    "@fika": "0 15 * * *",
    "@teatime": "0 16 * * *",
}
_MONTHS: Final = "jan feb mar apr may jun jul aug sep oct nov dec"
_WEEKDAYS: Final = "sun mon tue wed thu fri sat"
# The first and last value of each field, and the names of its values.
_FIELDS: Final = {
    "minute": (0, 59, ""),
    "hour": (0, 23, ""),
    "date": (1, 31, ""),
    "month": (1, 12, _MONTHS),
    "day": (0, 7, _WEEKDAYS),
}
_EPOCH: Final = date(1970, 1, 1)
_LONGEST_GAP: Final = 8 * 366  # in days, between two leap days


class FieldError(ValueError):
    """A month or a day of the week has an unknown name."""


class CronTimes(NamedTuple):
    minutes: list[int]
    hours: list[int]
    days: list[int]
    months: list[int]
    weekdays: list[int]  # Sunday is 0 or 7
    either_day: bool  # both kinds of day are restricted, and then one match is enough

    def has(self, day: date) -> bool:
        weekday = day.isoweekday()
        hits = day.day in self.days, weekday in self.weekdays or weekday % 7 in self.weekdays
        return day.month in self.months and (any(hits) if self.either_day else all(hits))


def _values(text: str, field: str) -> list[int]:
    first, last, names = _FIELDS[field]
    named = {name: first + index for index, name in enumerate(names.split())}
    values: set[int] = set()
    for item in text.lower().split(","):
        span, slash, step = item.partition("/")
        ends = [str(first), str(last)] if span == "*" else span.split("-", 1)
        if named and not all(end in named or end.isdecimal() for end in ends):
            raise FieldError(f"bad {field} specification")
        numbers = [named[end] if end in named else int(end) for end in ends]
        low, high = numbers[0], numbers[-1]
        if not first <= low <= high <= last or (slash and (len(ends) == 1 or int(step) < 1)):
            raise ValueError(f"{item!r} is not between {first} and {last}")
        values.update(range(low, high + 1, int(step or 1)))
    return sorted(values)


@lru_cache(maxsize=256)
def parse_times(text: str) -> CronTimes:
    """From `*/15 9-17 * * 1-5` or `@daily`. Raises ValueError."""
    words = _SHORTHANDS.get(text.lower(), text).split()
    minutes, hours, days, months, weekdays = (
        _values(word, field) for word, field in zip(words, _FIELDS, strict=True)
    )
    either_day = not (words[2].startswith("*") or words[4].startswith("*"))
    return CronTimes(minutes, hours, days, months, weekdays, either_day)


def spelled_out(text: str) -> str:
    """The same times in numbers alone, without steps."""
    fields = []
    for values, (first, last, names) in zip(parse_times(text), _FIELDS.values(), strict=False):
        assert isinstance(values, list)
        whole = len(values) == last - first + 1
        spans = ranges(of([value % 7 for value in values] if names is _WEEKDAYS else values))
        texts = [str(low) if high == low + 1 else f"{low}-{high - 1}" for low, high in spans]
        fields.append("*" if whole else ",".join(texts))
    return " ".join(fields)


def next_time(text: str, now: Millis) -> Millis:
    """The first of the times after `now`. Raises ValueError, also if there is none."""
    times, today = parse_times(text), now // DAY
    for number in range(today, today + _LONGEST_GAP):
        if times.has(_EPOCH + timedelta(number)):
            hours = (number * DAY + hour * HOUR for hour in times.hours)
            for hour in (hour for hour in hours if hour + HOUR > now):
                for minute in times.minutes:
                    if hour + minute * MINUTE > now:
                        return hour + minute * MINUTE
    raise ValueError(f"{text!r} never comes")
