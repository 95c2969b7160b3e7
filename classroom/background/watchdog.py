"""Stopping a computation that would never end, which only a fault in our code can cause."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Event, get_ident
from time import process_time

from classroom.background.faults import repeat

_deadlines: dict[int, float] = {}


class StuckError(Exception):
    pass


@contextmanager
def time_limit(cpu_seconds: float) -> Iterator[None]:
    """Raise StuckError in the block once the process has computed for this long.

    A signal cannot do this, since it reaches only the main thread.
    """
    _start_watching()
    _deadlines[get_ident()] = process_time() + cpu_seconds
    try:
        yield
    finally:
        _deadlines.pop(get_ident(), None)


@cache
def _start_watching() -> None:
    repeat("the watchdog", _stop_overdue, 1, Event())


def _stop_overdue() -> None:
    for thread, deadline in list(_deadlines.items()):
        if process_time() > deadline and _deadlines.pop(thread, 0):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(StuckError)
            )
