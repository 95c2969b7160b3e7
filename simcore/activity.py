"""What each rank and thread of a run did over time."""

from msgspec import Struct


class Lane(Struct, frozen=True):
    """One thread. Whatever part of its life it did not compute or send, it waited."""

    rank: int
    thread: int
    start: int
    end: int
    computing: int
    sending: int
    computing_slots: str
    """A digit for each slot of time, from 0 (none of it) to 9 (all of it)."""
    sending_slots: str


class Activity(Struct, frozen=True):
    """Times are nanoseconds from the start of the run."""

    slot: int
    lanes: list[Lane]
    omitted: int
    """How many threads have no lane."""
