"""Data races, as they are kept in the record of a run."""

from typing import Final

from msgspec import Struct

MOST_RACES: Final = 8


class Access(Struct, frozen=True):
    place: str
    """Such as "count.c:12", or empty if it is not known."""
    is_write: bool
    thread: int

    def __str__(self) -> str:
        verb = "writes" if self.is_write else "reads"
        return f"thread {self.thread} {verb} at {self.place or 'an unknown line'}"


class Race(Struct, frozen=True):
    """Two threads used the same memory, one of them wrote to it, and nothing put them in order."""

    first: Access
    second: Access
