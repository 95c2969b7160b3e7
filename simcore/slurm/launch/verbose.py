"""The value of an option as --verbose lists it."""

from contextlib import suppress

from simcore.cluster.conf.values import parse_memory, parse_time_limit
from simcore.shell.signals import NAMES
from simcore.slurm.launch.options import MEMORY_OPTIONS, niceness
from simcore.slurm.launch.values import parse_mail_types, parse_warning
from simcore.slurm.text.dates import parse_date
from simcore.slurm.text.sizes import memory_text
from simcore.slurm.text.times import iso_date, long_duration
from simcore.units import SECOND, Millis


def as_understood(key: str, value: str, now: Millis) -> str:
    if key in ("time", "time-min"):
        return long_duration(parse_time_limit(value) or None)
    if key in MEMORY_OPTIONS:
        return memory_text(parse_memory(value))
    if key in ("begin", "deadline"):
        with suppress(ValueError):
            return iso_date(parse_date(value, now))
    if key == "mail-type":
        return ",".join(parse_mail_types(value)) or "NONE"
    if key == "signal":
        warning = parse_warning(value)
        name = NAMES.get(warning.signal, warning.signal)
        return f"{'B:' * warning.batch_only}{name}@{warning.before // SECOND}"
    if key == "nice":
        return str(niceness(value))
    if key == "gres":
        return ",".join(f"gres/{item.removeprefix('gres/')}" for item in value.split(","))
    return value or ("exclusive" if key == "exclusive" else "set")
