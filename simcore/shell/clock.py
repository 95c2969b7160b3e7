"""Simulated time as date(1) prints it."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Final

from simcore.units import Millis

EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)
DAYS: Final = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS: Final = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip

_DIRECTIVE = re.compile(r"%([-_0^#+]{0,4})([0-9]{0,3})[EO]?(:{0,2}[A-Za-z%])")
_FIXED_ZONE = re.compile(r"([A-Za-z]{3,8})([-+]?)([01]?[0-9])(?::([0-5][0-9]))?")
_COMPOSITES = {
    "c": "%a %b %e %H:%M:%S %Y", "D": "%m/%d/%y", "F": "%Y-%m-%d", "r": "%I:%M:%S %p",
    "R": "%H:%M", "T": "%H:%M:%S", "x": "%m/%d/%y", "X": "%H:%M:%S",
}  # fmt: skip


@lru_cache(maxsize=32)
def zone_named(name: str) -> tzinfo:
    """The zone that a value of TZ means. As in the C library, an unknown one is UTC."""
    if name in ("", "UTC"):
        return UTC
    if fixed := _FIXED_ZONE.fullmatch(name):
        west = timedelta(hours=int(fixed[3]), minutes=int(fixed[4] or 0))
        return timezone(west if fixed[2] == "-" else -west, fixed[1])
    from zoneinfo import ZoneInfo, available_timezones

    return ZoneInfo(name) if name in available_timezones() - {"localtime"} else UTC


def moment(time: Millis, zone: tzinfo = UTC) -> datetime:
    return (EPOCH + timedelta(milliseconds=time)).astimezone(zone)


def millis(when: datetime) -> Millis:
    return (when - EPOCH) // timedelta(milliseconds=1)


def _field(when: datetime, letter: str) -> tuple[int, int, str] | str | None:
    """A number with its usual width and padding, or a text."""
    match letter:
        case "Y":
            return when.year, 4, "0"
        case "m" | "d" | "H" | "M" | "S":
            values = when.month, when.day, when.hour, when.minute, when.second
            return values["mdHMS".index(letter)], 2, "0"
        case "C" | "y":
            return divmod(when.year, 100)[letter == "y"], 2, "0"
        case "e" | "k":
            return when.day if letter == "e" else when.hour, 2, " "
        case "I" | "l":
            return when.hour % 12 or 12, 2, "0" if letter == "I" else " "
        case "s":
            return millis(when) // 1000, 1, "0"
        case "q":
            return (when.month + 2) // 3, 1, "0"
        case "j" | "u" | "w" | "U" | "W" | "V" | "G" | "g":
            digits = when.strftime(f"%{letter}")
            return int(digits), len(digits), "0"
        case "a" | "A":
            return DAYS[when.weekday()][: 3 if letter == "a" else None]
        case "b" | "h" | "B":
            return MONTHS[when.month - 1][: None if letter == "B" else 3]
        case "p" | "P":
            return ("AM", "PM", "am", "pm")[(when.hour >= 12) + 2 * (letter == "P")]
        case "z" | ":z" | "::z":
            offset = when.strftime("%z")
            return (
                ":".join([offset[:3], offset[3:5], "00"][: len(letter)]) if letter[1:] else offset
            )
        case "Z":
            return when.tzname()
    if letter in _COMPOSITES:
        return format_time(_COMPOSITES[letter], when)
    return {"n": "\n", "t": "\t", "%": "%"}.get(letter)


def format_time(pattern: str, when: datetime) -> str:
    """strftime with GNU's flags and widths, whatever the host's locale."""

    def expand(directive: re.Match[str]) -> str:
        flags, width, letter = directive[1], int(directive[2] or 0), directive[3]
        if letter == "N":
            return f"{when.microsecond:06}".ljust(width or 9, "0")[: width or 9]
        value = _field(when, letter)
        if value is None:
            return directive[0]
        number, usual, pad = value if isinstance(value, tuple) else (value, 0, " ")
        text = str(number)
        if "^" in flags or "#" in flags:
            text = text.lower() if "#" in flags and letter in "pZ" else text.upper()
        pad = " " if "_" in flags else "0" if "0" in flags else pad
        return text if "-" in flags else text.rjust(width or usual, pad)

    return _DIRECTIVE.sub(expand, pattern)
