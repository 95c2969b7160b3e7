"""Slurm's ways of printing durations and dates. A lab's time zone is UTC."""

import time
from collections.abc import Callable, Mapping
from functools import lru_cache

from simcore.cluster.conf.values import long_duration as long_duration
from simcore.cluster.conf.values import short_duration as short_duration
from simcore.units import DAY, MINUTE, SECOND, Millis

DateFormat = Callable[[Millis | None], str]


def cpu_duration(duration: Millis) -> str:
    """As sacct prints TotalCPU: `00:03.250` under an hour, else as `long_duration`."""
    if not 0 < duration < 60 * MINUTE:
        return long_duration(duration)
    return f"{duration // MINUTE:02}:{duration // SECOND % 60:02}.{duration % SECOND:03}"


def _strftime(pattern: str, moment: Millis) -> str:
    return time.strftime(pattern, time.gmtime(moment // SECOND))


@lru_cache(maxsize=1024)
def iso_date(moment: Millis | None) -> str:
    """`2030-01-07T09:00:00`, or `Unknown` for None."""
    return "Unknown" if moment is None else _strftime("%Y-%m-%dT%H:%M:%S", moment)


def banner_date(moment: Millis) -> str:
    """The line above `squeue -l` and `sinfo -l`."""
    return _strftime("%a %b %d %H:%M:%S %Y", moment)


def log_date(moment: Millis) -> str:
    """`2030-01-07T09:00:00.000`, as the daemons stamp their logs."""
    return f"{iso_date(moment)}.{moment % SECOND:03}"


def _relative_pattern(moment: Millis, now: Millis) -> str:
    days = moment // DAY - now // DAY
    if -1 <= days <= 1:
        return ("%H:%M:%S", "Tomorr %H:%M", "Ystday %H:%M")[days]
    if abs(days) > 365:
        return "%-d %b %Y"
    return "%a %H:%M" if 0 < days < 7 else "%-d %b %H:%M"


def date_format(environment: Mapping[str, str], now: Millis) -> DateFormat:
    """The way of printing dates that SLURM_TIME_FORMAT asks for."""
    wanted = environment.get("SLURM_TIME_FORMAT", "")
    if wanted != "relative" and not ("%" in wanted and len(wanted) < 32 and wanted.isprintable()):
        return iso_date

    def show(moment: Millis | None) -> str:
        if moment is None:
            return "Unknown"
        if wanted == "relative":
            return _strftime(_relative_pattern(moment, now), moment)
        # The C library answers these three from the host's time zone.
        pattern = wanted.replace("%s", str(moment // SECOND))
        return _strftime(pattern.replace("%Z", "UTC").replace("%z", "+0000"), moment)[:64]

    return show
