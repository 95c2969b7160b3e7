"""Simulated time: whole milliseconds, counted from the Unix epoch."""

from typing import Final, TypeAlias

Millis: TypeAlias = int

SECOND: Final = 1000
MINUTE: Final = 60 * SECOND
HOUR: Final = 60 * MINUTE
DAY: Final = 24 * HOUR
