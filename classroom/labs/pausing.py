"""Setting a turn aside while it waits for a child process.

A student's awk or Python may compute for seconds. The simulator simply calls and waits, so each
turn runs in a greenlet, and the worker serves other labs until the answer is there.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import monotonic, thread_time

from django.db import connection
from greenlet import greenlet

from classroom.labs.watchdog import watchdog

PATIENCE_SECONDS = 0.005

_helpers = ThreadPoolExecutor(3, "sandbox")


class Errand(greenlet):
    """A piece of work that can pause. It counts what it costs, child processes included."""

    def __init__(self, work: Callable[["Errand"], None], wake: Callable[[], None]) -> None:
        super().__init__(lambda: work(self))
        self._wake = wake
        self._awaited: Future[bytes] | None = None
        self._spent = self._resumed_at = 0.0

    @property
    def cpu_seconds(self) -> float:
        return self._spent + thread_time() - self._resumed_at

    def go_on(self) -> bool:
        """Run as far as possible, and say whether that was to the end."""
        if self._awaited is None or self._awaited.done():
            self._resumed_at = thread_time()
            with watchdog:
                self.switch()
        return self.dead

    def call(self, run: Callable[[], bytes]) -> bytes:
        def timed() -> bytes:
            began = monotonic()
            try:
                return run()
            finally:
                self._spent += monotonic() - began
                connection.close()  # A script that opens a file may have loaded a blob.

        future = self._awaited = _helpers.submit(timed)
        # Other labs use the same connection, and must not find a transaction open on it.
        if (
            self.parent
            and wait([future], PATIENCE_SECONDS).not_done
            and not connection.in_atomic_block
        ):
            self._spent += thread_time() - self._resumed_at
            future.add_done_callback(lambda _: self._wake())
            self.parent.switch()
        return future.result()
