"""Durations and sizes as Slurm spells them. Every parser raises ValueError on anything else."""

import re
from functools import lru_cache

from simcore.units import DAY, HOUR, MINUTE, SECOND, Millis

_DURATION = re.compile(r"(?:([0-9]{1,9})-)?([0-9]{1,10})(?::([0-9]{1,9}))?(?::([0-9]{1,9}))?")
_MEMORY = re.compile(r"\s*\+?([0-9]{1,12})(?:([KMGT])B?)?", re.IGNORECASE)
_COUNT = re.compile(r"([0-9]{1,12})([KMGT]?)", re.IGNORECASE)
_POWERS = {"": 0, "K": 1, "M": 2, "G": 3, "T": 4}
# Slurm keeps a duration as 32 bits of seconds.
_LONGEST = 2**31 * SECOND


def parse_duration(text: str) -> Millis | None:
    """Read `m`, `m:s`, `h:m:s`, `d-h`, `d-h:m` or `d-h:m:s`. None stands for "unlimited"."""
    if text.upper() in ("-1", "INFINITE", "UNLIMITED"):
        return None
    match = _DURATION.fullmatch(f"{text}0" if text.endswith("-") else text)
    if not match:
        raise ValueError(f"{text!r} is not a duration")
    days, *clock = match.groups()
    parts = [int(part) for part in clock if part is not None]
    units = (HOUR, MINUTE, SECOND) if days or len(parts) == 3 else (MINUTE, SECOND)
    total = int(days or 0) * DAY + sum(p * unit for p, unit in zip(parts, units, strict=False))
    if total >= _LONGEST:
        raise ValueError(f"{text!r} is too long a duration")
    return total


def parse_time_limit(text: str) -> Millis | None:
    """A duration rounded up to whole minutes, as Slurm keeps limits."""
    duration = parse_duration(text)
    return None if duration is None else -(-duration // MINUTE) * MINUTE


def parse_memory(text: str) -> int:
    """Megabytes from `500`, `500M`, `2G`, `2gb` or `4096K`. Fractions are not allowed."""
    match = _MEMORY.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a memory size")
    kilobytes: int = int(match[1]) * 1024 ** (_POWERS[(match[2] or "M").upper()] - 1)
    if kilobytes >= 2**62:
        raise ValueError(f"{text!r} is too large a memory size")
    return -(-kilobytes // 1024)


def parse_count(text: str) -> int:
    """A whole number, where a suffix K, M, G or T multiplies by a power of 1024."""
    match = _COUNT.fullmatch(text)
    count: int = int(match[1]) * 1024 ** _POWERS[match[2].upper()] if match else -1
    if not 0 <= count < 2**62:
        raise ValueError(f"{text!r} is not a whole number")
    return count


def _split(duration: Millis) -> tuple[int, int, int, int]:
    minutes, seconds = divmod(max(duration, 0) // SECOND, 60)
    hours, minutes = divmod(minutes, 60)
    return (*divmod(hours, 24), minutes, seconds)


@lru_cache(maxsize=1024)
def short_duration(duration: Millis | None) -> str:
    """As squeue and sinfo print: `5:00`, `1:30:00`, `1-06:30:00`, or `UNLIMITED` for None."""
    if duration is None:
        return "UNLIMITED"
    days, hours, minutes, seconds = _split(duration)
    if days:
        return f"{days}-{hours:02}:{minutes:02}:{seconds:02}"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def long_duration(duration: Millis | None) -> str:
    """As scontrol and sacct print: `00:05:00`, `1-06:30:00`, or `UNLIMITED` for None."""
    if duration is None:
        return "UNLIMITED"
    days, hours, minutes, seconds = _split(duration)
    clock = f"{hours:02}:{minutes:02}:{seconds:02}"
    return f"{days}-{clock}" if days else clock
