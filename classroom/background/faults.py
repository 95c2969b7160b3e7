"""Keeping long-lived threads and coroutines alive, and telling /readyz when they fail."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from classroom.background.database import DATABASE_TROUBLE, is_disk_full, recover

REMEMBERED_SECONDS = 15
DISK_FULL = "the database's disk is full"

logger = logging.getLogger(__name__)
_noted_at: dict[str, float] = {}


def note_fault(sentence: str) -> None:
    _noted_at[sentence] = monotonic()


def recent_faults() -> list[str]:
    """What has failed in this process lately. Heartbeats pass it on to the other processes."""
    since = monotonic() - REMEMBERED_SECONDS
    return [sentence for sentence, at in list(_noted_at.items()) if at > since]


@contextmanager
def surviving(part: str) -> Iterator[None]:
    """Wrap each round of a loop that must never end. An exception ends only that round."""
    try:
        yield
    except DATABASE_TROUBLE as error:
        if is_disk_full(error):
            note_fault(DISK_FULL)
        recover(error)
    except Exception:
        logger.exception("%s failed, and was started again", part)
        note_fault(f"{part} failed, and was started again")


def repeat(part: str, work: Callable[[], object], seconds: float, stopping: Event) -> Thread:
    """Start a thread that calls `work`, with a pause after each call, until `stopping` is set."""

    def run() -> None:
        while not stopping.is_set():
            with surviving(part):
                work()
            stopping.wait(seconds)

    thread = Thread(target=run, name=part, daemon=True)
    thread.start()
    return thread
