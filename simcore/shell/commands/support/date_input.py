"""Dates as people write them for `date -d`: "2024-03-01 12:00 +3 days", "next Monday"."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal

from simcore.shell.clock import DAYS, EPOCH, MONTHS

_MAX_LENGTH = 200
_MONTH = "(" + "|".join(f"{name}|{name[:3]}" for name in MONTHS).lower() + r"|sept)\b\.?"
_WEEKDAY = "(" + "|".join(f"{name}|{name[:3]}" for name in DAYS).lower() + r"|tues|thurs?)\b"
_UNITS = {
    "year": ("months", 12), "month": ("months", 1), "fortnight": ("days", 14),
    "week": ("days", 7), "day": ("days", 1), "hour": ("seconds", 3600),
    "minute": ("seconds", 60), "min": ("seconds", 60), "second": ("seconds", 1),
    "sec": ("seconds", 1),
}  # fmt: skip
_COUNTS = {"last": -1, "this": 0, "next": 1, "first": 1, "third": 3, "fourth": 4, "fifth": 5}
_NEAR_DAYS = {"yesterday": -1, "tomorrow": 1, "today": 0, "now": 0}
_ZONES = {
    "utc": 0, "gmt": 0, "ut": 0, "z": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
    "jst": 9, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8,
    "pdt": -7,
}  # fmt: skip
_COUNT = r"(?:([-+]?) ?(\d+) ?|(" + "|".join(_COUNTS) + ") )?"
_OFFSET = r"(?: ?([-+])(\d\d?):?(\d\d)?(?!\d))?"
_YEAR = r"(?:[-, ]+(\d{4})(?![\d:]))?"
_ITEMS = {
    name: re.compile(pattern, re.ASCII)
    for name, pattern in {
        "iso": r"(\d{2,4})-(\d\d?)-(\d\d?)(?:t(?=\d))?",
        "slashed": r"(\d{1,4})/(\d\d?)(?:/(\d{1,4}))?",
        "meridian": r"(\d\d?)(?::(\d\d))?(?::(\d\d))? ?([ap])\.?m\b\.?",
        "time": r"(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?" + _OFFSET,
        "relative": _COUNT + "(" + "|".join(_UNITS) + r")s?\b( ago)?",
        "day_month": r"(\d\d?)[- ]?" + _MONTH + _YEAR,
        "month_day": _MONTH + r"[- ](\d\d?)(?![\d:])" + _YEAR,
        "weekday": "(?:(" + "|".join(_COUNTS) + ") )?" + _WEEKDAY,
        "near": "(" + "|".join(_NEAR_DAYS) + r")\b",
        "zone": "(" + "|".join(_ZONES) + r")\b(?:([-+]\d\d?)(?![\d ]*[a-z]))?",
        "number": r"(\d{1,8})(?!\d)",
    }.items()
}
_SECONDS = re.compile(r"@ ?([-+]?[0-9]+(?:\.[0-9]+)?)")


@dataclass
class _Items:
    year: int
    date: tuple[int, int] | None = None
    time: tuple[int, int, int, int] | None = None
    zone: tzinfo | None = None
    weekday: tuple[int, int] | None = None
    shifts: dict[str, int] = field(default_factory=dict)

    def set_date(self, year: str | None, month: int | str, day: str) -> None:
        if self.date:
            raise ValueError("two dates")
        if isinstance(month, str):
            month = [name[:3].lower() for name in MONTHS].index(month[:3]) + 1
        self.date = month, int(day)
        if year:
            self.year = int(year) + (0 if len(year) != 2 else 2000 if int(year) < 69 else 1900)

    def set_time(self, hour: int, minute: str | None, second: str | None, part: str = "") -> None:
        if self.time:
            raise ValueError("two times")
        self.time = hour, int(minute or 0), int(second or 0), int(part.ljust(6, "0")[:6])

    def shift(self, unit: str, amount: int) -> None:
        self.shifts[unit] = self.shifts.get(unit, 0) + amount

    def add(self, kind: str, found: re.Match[str]) -> None:
        match kind:
            case "iso":
                self.set_date(found[1], int(found[2]), found[3])
            case "slashed" if len(found[1]) == 4:
                self.set_date(found[1], int(found[2]), found[3] or "0")
            case "slashed":
                self.set_date(found[3], int(found[1]), found[2])
            case "day_month":
                self.set_date(found[3], found[2], found[1])
            case "month_day":
                self.set_date(found[3], found[1], found[2])
            case "meridian":
                if not 1 <= int(found[1]) <= 12:
                    raise ValueError("hour")
                self.set_time(int(found[1]) % 12 + 12 * (found[4] == "p"), found[2], found[3])
            case "time":
                self.set_time(int(found[1]), found[2], found[3], found[4] or "")
                if found[5]:
                    east = timedelta(hours=int(found[6]), minutes=int(found[7] or 0))
                    self.zone = timezone(-east if found[5] == "-" else east)
            case "relative":
                count = int(found[1] + found[2]) if found[2] else _COUNTS.get(found[3], 1)
                unit, size = _UNITS[found[4]]
                self.shift(unit, count * size * (-1 if found[5] else 1))
            case "weekday":
                index = [name[:3].lower() for name in DAYS].index(found[2][:3])
                self.weekday = index, _COUNTS.get(found[1], 0)
            case "near":
                self.shift("days", _NEAR_DAYS[found[1]])
            case "zone":
                self.zone = timezone(timedelta(hours=_ZONES[found[1]] + int(found[2] or 0)))
            case _:
                self._add_number(found[1])

    def _add_number(self, digits: str) -> None:
        if len(digits) > 4:
            self.set_date(digits[:-4], int(digits[-4:-2]), digits[-2:])
        elif self.date and self.time:
            self.year = int(digits)
        elif len(digits) > 2:
            self.set_time(int(digits[:-2]), digits[-2:], None)
        else:
            self.set_time(int(digits), None, None)

    def resolve(self, now: datetime) -> datetime:
        when = now.replace(tzinfo=self.zone or now.tzinfo)
        if self.date:
            when = when.replace(self.year, *self.date)
        if self.time or self.date or self.weekday or not self.shifts:
            hour, minute, second, part = self.time or (0, 0, 0, 0)
            when = when.replace(hour=hour, minute=minute, second=second, microsecond=part)
        if self.weekday and not self.date:
            index, count = self.weekday
            ahead = (index - when.weekday()) % 7
            when += timedelta(days=ahead + 7 * (count - (count > 0 and ahead > 0)))
        # A day that the new month lacks runs on into the next one.
        year, month = divmod(when.year * 12 + when.month - 1 + self.shifts.get("months", 0), 12)
        days = when.day - 1 + self.shifts.get("days", 0)
        when = when.replace(year, month + 1, 1) + timedelta(days=days)
        return EPOCH + (when - EPOCH) + timedelta(seconds=self.shifts.get("seconds", 0))


def parse_date(text: str, now: datetime) -> datetime | None:
    """The moment in `now`'s zone, or None if the text is no date in the years 2 to 9998."""
    text = " ".join(text.lower().split())
    if len(text) > _MAX_LENGTH:
        return None
    try:
        if seconds := _SECONDS.fullmatch(text):
            when = EPOCH + timedelta(microseconds=int(Decimal(seconds[1]) * 10**6))
        else:
            when = _read_items(text, now.year).resolve(now)
        return when.astimezone(now.tzinfo) if 1 < when.year < 9999 else None
    except (ValueError, OverflowError):
        return None


def _read_items(text: str, year: int) -> _Items:
    items = _Items(year)
    while text := text.lstrip(" ,"):
        for kind, pattern in _ITEMS.items():
            if found := pattern.match(text):
                items.add(kind, found)
                text = text[found.end() :]
                break
        else:
            raise ValueError(text)
    return items
