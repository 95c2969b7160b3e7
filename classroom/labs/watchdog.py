"""Ending a turn that would never end, which only a fault in the simulator can cause."""

import ctypes
from threading import Thread, get_ident
from time import process_time, sleep

LONGEST_CPU_SECONDS = 10.0
LOOK_SECONDS = 1.0


class StuckError(Exception):
    pass


class Watchdog:
    """Raises StuckError inside `with`, once the process has computed for too long in there.

    A signal would do for Celery, but the embedded worker is not the main thread.
    """

    def __init__(self) -> None:
        self._watched: tuple[int, float] | None = None
        self._thread = Thread(target=self._watch, name="watchdog", daemon=True)

    def __enter__(self) -> None:
        if self._thread.ident is None:
            self._thread.start()
        self._watched = get_ident(), process_time()

    def __exit__(self, *_: object) -> None:
        self._watched = None

    def _watch(self) -> None:
        while True:
            sleep(LOOK_SECONDS)
            watched = self._watched
            if watched and process_time() - watched[1] > LONGEST_CPU_SECONDS:
                self._watched = watched[0], process_time()
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(watched[0]), ctypes.py_object(StuckError)
                )


watchdog = Watchdog()
