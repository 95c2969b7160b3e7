"""The open panels of a loaded lab's sockets."""

import logging
import secrets
from time import thread_time

import msgspec

from classroom.background.database import DATABASE_TROUBLE
from classroom.labs.exchange import Report, Request
from classroom.labs.protocol import Update
from simcore.lab.insight.panels import Watcher
from simcore.lab.lab import Lab as Simulation

MAX_WATCHERS = 8
QUICK_SECONDS = 0.02

logger = logging.getLogger(__name__)


class Panels:
    """A token names what a browser holds. If a report was lost, it matches no watcher."""

    def __init__(self) -> None:
        self._watchers: dict[int, Watcher] = {}
        self._are_slow = False

    def describe(
        self, simulation: Simulation, request: Request, update: Update, report: Report
    ) -> None:
        if request.panels and request.inputs and self._are_slow:
            # The terminal's output goes first, and the socket asks again.
            report.panel_token, report.panels_put_off = request.panel_token, True
            return
        known = self._watchers.pop(request.panel_token, None)
        if not request.panels:
            return
        watcher, began = known or Watcher(set(request.panels)), thread_time()
        try:
            update.panels = [
                msgspec.Raw(msgspec.json.encode(each)) for each in watcher.changes(simulation)
            ]
        except DATABASE_TROUBLE:
            raise
        except Exception:
            logger.exception("A panel cannot be drawn", extra={"lab": request.lab})
            return
        self._are_slow |= thread_time() - began > QUICK_SECONDS
        update.panels_fresh, report.panel_token = known is None, secrets.randbits(62)
        self._watchers[report.panel_token] = watcher
        if len(self._watchers) > MAX_WATCHERS:
            del self._watchers[next(iter(self._watchers))]
