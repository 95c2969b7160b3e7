"""A lab worker's end of the calls that its labs wait for. A runner is at the other end.

Either message may be lost, so an order is repeated until its reply comes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from django.utils.translation import gettext as _
from msgspec import Struct

from classroom.labs.loaded import LoadedLab
from simcore.lab.inputs import Results
from simcore.lab.lab import Call

FIRST_REPEAT_SECONDS, LONGEST_REPEAT_SECONDS, LONG_WAIT_SECONDS = 3.0, 20.0, 15.0

LoadBlob = Callable[[str], bytes]


class Order(Struct):
    lab: int
    student: int
    attempt: int
    call: Call


class Reply(Struct):
    """`outcome` is the results, or else words for the student on why there are none yet."""

    lab: int
    attempt: int
    key: str
    outcome: Results | str


@dataclass(slots=True)
class _Awaited:
    attempt: int
    key: str
    since: float
    repeat_at: float = 0.0
    outcome: Results | str | None = None


class Calls:
    def __init__(self, send: Callable[[Order, LoadBlob], None]) -> None:
        self._send = send
        self._awaited: dict[int, _Awaited] = {}
        # By lab, why its student was last told to wait, so that it is not said at every turn.
        self._told: dict[int, str] = {}

    def order(self, lab: LoadedLab) -> None:
        """Send the call that the lab waits for, or repeat it. This must follow every turn."""
        if not lab.simulation.waits:
            if not lab.simulation.busy:
                self.forget(lab.id)
            return
        now, awaited = monotonic(), self._current(lab)
        awaited = self._awaited[lab.id] = awaited or _Awaited(*_wanted(lab), now)
        if now >= awaited.repeat_at and not isinstance(awaited.outcome, Results):
            waited = now - awaited.since
            awaited.repeat_at = now + min(max(waited, FIRST_REPEAT_SECONDS), LONGEST_REPEAT_SECONDS)
            student = lab.attempt.lab.membership.user_id or 0
            order = Order(lab.id, student, awaited.attempt, lab.simulation.call())
            self._send(order, lab.simulation.blobs.peek)

    def receive(self, reply: Reply) -> bool:
        """Keep a reply, and say whether its lab was waiting for it. Any thread may call this."""
        awaited = self._awaited.get(reply.lab)
        if not awaited or (awaited.attempt, awaited.key) != (reply.attempt, reply.key):
            return False
        if not isinstance(awaited.outcome, Results):
            awaited.outcome, awaited.since = reply.outcome, monotonic()
        return True

    def take(self, lab: LoadedLab) -> Results | str | None:
        """The results that the lab waits for, or news for its student."""
        if not lab.simulation.waits or not (awaited := self._current(lab)):
            return None
        if isinstance(outcome := awaited.outcome, Results):
            del self._awaited[lab.id]
            return outcome
        if outcome is None and monotonic() - awaited.since > LONG_WAIT_SECONDS:
            outcome = _("Your program is waiting for its turn on the server. Ctrl-C stops it.")
        if not outcome or outcome == self._told.get(lab.id):
            return None
        self._told[lab.id] = outcome
        return outcome

    def forget(self, lab_id: int) -> None:
        self._awaited.pop(lab_id, None)
        self._told.pop(lab_id, None)

    def _current(self, lab: LoadedLab) -> _Awaited | None:
        """The call that was ordered, unless Ctrl-C or a rewind has left the lab wanting another."""
        awaited = self._awaited.get(lab.id)
        return awaited if awaited and (awaited.attempt, awaited.key) == _wanted(lab) else None


def _wanted(lab: LoadedLab) -> tuple[int, str]:
    return lab.attempt.number, lab.simulation.call_key
