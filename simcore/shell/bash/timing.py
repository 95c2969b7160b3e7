"""What the `time` keyword prints."""

import re

from simcore.units import MINUTE, SECOND, Millis

_USUAL = "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
_POSIX = "real %2R\nuser %2U\nsys %2S"


def duration(time: Millis, places: int = 3, minutes: bool = True) -> str:
    fraction = f".{time % SECOND:03}"[: places + 1] if places else ""
    if minutes:
        return f"{time // MINUTE}m{time % MINUTE // SECOND}{fraction}s"
    return f"{time // SECOND}{fraction}"


def time_report(template: str | None, posix: bool, real: Millis, user: Millis) -> str:
    def fill(field: re.Match[str]) -> str:
        if field[3] is None:
            return "%" if field[0] == "%%" else f"{100 * user / (real or 1):.2f}"
        time = {"R": real, "U": user, "S": 0}[field[3]]
        return duration(time, int(field[1] or 3), bool(field[2]))

    template = _POSIX if posix else _USUAL if template is None else template
    return template and re.sub("%([0-9]?)(l?)([RUS])|%[%P]", fill, template[:10_000]) + "\n"
