"""The runner, which does the labs' calls in a few child processes and shares those out fairly.

A call is one turn of a program. A student has one call at a time, and whoever has had the least
time lately goes next, so a short program waits for at most one turn of a long one.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from threading import Condition, Thread
from time import monotonic

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from classroom.background.database import DATABASE_TROUBLE, forget_dead_connection
from classroom.background.faults import note_fault, surviving
from classroom.labs.calls import LoadBlob, Order, Reply
from classroom.lib.allowance import Allowance
from simcore.lab.calls import run_call
from simcore.lab.inputs import Results
from simcore.sandbox import Sandbox
from simcore.sandbox.guests import UnpreparedError
from simcore.sandbox.preparation import Preparation

HALF_LIFE_SECONDS = 5.0
# The others' programs in a sandbox that has died must run again, so that counts as this long.
LOSS_SECONDS = 30

logger = logging.getLogger(__name__)


class _Use:
    """How much of the runner's time one student has had."""

    def __init__(self) -> None:
        self.allowance = Allowance(settings.PROGRAM_MINUTES * 60, settings.PROGRAM_MINUTES / 60)
        self._recent = self._counted_at = 0.0

    def recent(self, now: float) -> float:
        return self._recent * float(0.5 ** ((now - self._counted_at) / HALF_LIFE_SECONDS))

    def add(self, seconds: float, now: float) -> None:
        self._recent, self._counted_at = self.recent(now) + seconds, now
        self.allowance.spend(seconds, now)


class Runner:
    def __init__(self, reply: Callable[[Reply], None]) -> None:
        self._reply = reply
        self._sandbox = Sandbox(builds=False, program_seconds=settings.PROGRAM_SECONDS)
        self.preparation = Preparation()
        self._changed, self._is_closed = Condition(), False
        self._threads: list[Thread] = []
        self._waiting: dict[int, tuple[Order, LoadBlob]] = {}  # by lab
        self._running: dict[int, Order] = {}  # by student
        self._uses: defaultdict[int, _Use] = defaultdict(_Use)
        self._counts = Counter(calls=0)

    @property
    def statistics(self) -> dict[str, int]:
        if self.preparation.has_failed:
            note_fault("The students' compiler and Python could not be prepared. See the log.")
        return {**self._counts, "calls_waiting": len(self._waiting)}

    def submit(self, order: Order, load_blob: LoadBlob) -> None:
        """Queue an order in place of the lab's earlier one, unless the same call has begun."""
        with self._changed:
            running = self._running.get(order.student)
            if running and _identity(running) == _identity(order):
                return
            self._waiting[order.lab] = order, load_blob
            wanted = min(len(self._waiting) + len(self._running), settings.PROGRAM_PROCESSES)
            if len(self._threads) < wanted:
                self._threads.append(
                    thread := Thread(target=self._work, name="runner", daemon=True)
                )
                thread.start()
            self._changed.notify()

    def _choose(self) -> Order | None:
        now = monotonic()
        ready = (
            each for each, _load in self._waiting.values() if each.student not in self._running
        )
        return min(ready, key=lambda each: self._uses[each.student].recent(now), default=None)

    def _work(self) -> None:
        while True:
            with self._changed:
                while not self._is_closed and not (order := self._choose()):
                    self._changed.wait()
                if self._is_closed or not order:
                    connection.close()
                    return
                self._running[order.student], load_blob = self._waiting.pop(order.lab)
                use, began, outcome = self._uses[order.student], monotonic(), None
            with surviving("a runner"):
                has_some = use.allowance.left(began) > 0
                outcome = self._do(order, load_blob) if has_some else _used_up()
            with self._changed:
                losses = self._sandbox.take_losses()
                use.add(monotonic() - began + losses * LOSS_SECONDS, monotonic())
                self._counts["calls"] += 1
                del self._running[order.student]
                self._changed.notify()
            if outcome is not None and not self._is_closed:
                with surviving("a runner"):
                    self._reply(Reply(*_identity(order), outcome))

    def _do(self, order: Order, load_blob: LoadBlob) -> Results | str:
        forget_dead_connection()
        try:
            return run_call(order.call, load_blob, self._sandbox)
        except UnpreparedError:
            self.preparation.start(is_missed=True)
            return _(
                "This server is still setting up its compiler and Python, which takes about ten "
                "minutes after an installation. Your command will go on by itself. Ctrl-C stops it."
            )
        except DATABASE_TROUBLE:
            raise  # The order will be repeated.
        except Exception:
            logger.exception("A sandbox call failed", extra={"lab": order.lab})
            return order.call.failed()

    def close(self) -> None:
        """Calls that have begun are dropped. Their orders are repeated after the next start."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self.preparation.stop()
        self._sandbox.close()
        for thread in self._threads:
            thread.join()


def _identity(order: Order) -> tuple[int, int, str]:
    return order.lab, order.attempt, order.call.key


def _used_up() -> str:
    return _(
        "Your programs have used your %(minutes)d minutes an hour of this server's real time, so "
        "they now go on only slowly. Ctrl-C or scancel stops one."
    ) % {"minutes": settings.PROGRAM_MINUTES}
