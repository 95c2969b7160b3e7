"""Dates as users type them after --begin, --deadline, sacct -S and scontrol's StartTime=."""

import calendar
import re
import time

from simcore.units import DAY, HOUR, MINUTE, SECOND, Millis

_NAMED_HOURS = {"midnight": 0, "noon": 12, "fika": 15, "teatime": 16}
_UNITS = {"second": SECOND, "minute": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_LAST = 253_402_300_799 * SECOND  # the end of the year 9999
_PART = re.compile(
    r"""(?P<word>today|tomorrow|midnight|noon|fika|teatime)
    | (?P<now>now)(?:\s*(?P<count>[+-]\d{1,10})\s*(?:(?P<unit>second|minute|hour|day|week)s?)?)?
    | (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?\s*(?P<half>am|pm)?
    | (?P<iso_year>\d{4})-(?P<iso_month>\d\d?)-(?P<iso_day>\d\d?)
    | (?P<month>\d\d?)[/.]?(?P<day>\d\d)(?:[/.]?(?P<year>\d\d))?
    | [\s\-T]""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


class DateError(ValueError):
    """Its text is the line that Slurm's tools print before their own complaint."""

    def __init__(self, text: str, position: int) -> None:
        super().__init__(f"Invalid time specification (pos={position}): {text}")


def _fault(text: str, position: int) -> int:
    """Slurm takes a number that could be a month, and then points at what follows it."""
    month = re.compile(r"1[0-2]|[1-9](?![0-9])").match(text, position)
    return month.end() if month else position


def _time_of_day(part: re.Match[str]) -> Millis:
    hour, minute, second = int(part["hour"]), int(part["minute"]), int(part["second"] or 0)
    half = (part["half"] or "").lower()
    if half == "pm" and hour != 12:
        hour += 12
    elif half == "am" and hour >= 12:
        hour = 0 if hour == 12 else 24
    for name, wrong in (("hour", hour > 23), ("minute", minute > 59), ("second", second > 59)):
        if wrong:
            raise DateError(part.string, part.start(name))
    return hour * HOUR + minute * MINUTE + second * SECOND


def _midnight(year: int, month: int, day: int) -> Millis:
    return calendar.timegm((year, month, day, 0, 0, 0)) * SECOND


def parse_date(text: str, now: Millis, *, past: bool = False) -> Millis:
    """Read a date. What it leaves out is chosen so that it lies ahead, or behind if `past`."""
    today = now - now % DAY
    day: Millis | None = None
    clock: Millis | None = None
    yearless: tuple[int, int] | None = None
    position = 0
    while position < len(text):
        part = _PART.match(text, position)
        if not part:
            raise DateError(text, _fault(text, position))
        word = (part["word"] or "").lower()
        if word in _NAMED_HOURS:
            clock = _NAMED_HOURS[word] * HOUR
        elif word:
            day = today + (DAY if word == "tomorrow" else 0)
        elif part["count"] and re.match(r"[A-Za-z.]", text[part.end() :]):
            raise DateError(text, part.start("count") + 1)
        elif part["now"]:
            shift = int(part["count"] or 0) * _UNITS[(part["unit"] or "second").lower()]
            days, clock = divmod(now - now % SECOND + shift, DAY)
            day = days * DAY
        elif part["hour"]:
            clock = _time_of_day(part)
        elif part["iso_year"] or part["month"]:
            month = int(part["iso_month"] or part["month"])
            date = int(part["iso_day"] or part["day"])
            year = int(part["iso_year"] or f"20{part['year'] or 0}")
            if not 1 <= month <= 12:
                raise DateError(text, max(position, part.start("iso_month")))
            if not (1 <= date <= 31 and year):
                raise DateError(text, max(position, part.start("iso_day")))
            if part["iso_year"] or part["year"]:
                day = _midnight(year, month, date)
            else:
                yearless = month, date
        position = part.end()

    if yearless:
        year = time.gmtime(now // SECOND).tm_year
        passed = _midnight(year, *yearless) + (clock or 0) < now
        step = (0 if passed else -1) if past else int(passed)
        day = _midnight(year + step, *yearless)
    elif day is None:
        if clock is None:
            raise DateError(text, 0)
        day = today if past or today + clock > now else today + DAY
    moment = day + (clock or 0)
    if not 0 <= moment <= _LAST:
        raise DateError(text, 0)
    return moment
