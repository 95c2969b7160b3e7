"""The controller's log for operators, and its events for whoever runs jobs."""

from collections import deque
from collections.abc import Iterable
from enum import Enum
from typing import Final

from simcore.cluster.events import Change, JobEvent
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import Data
from simcore.cluster.states import JobState
from simcore.units import Millis

_LENGTH: Final = 5000


class Logged(Enum):
    SUBMITTED = "submitted"
    STARTED = "started"
    ENDED = "ended"  # detail: the state
    REQUEUED = "requeued"  # detail: the cause
    NODES_DOWN = "nodes down"  # detail: the reason
    NODES_DRAINED = "nodes drained"
    NODES_RESUMED = "nodes resumed"
    POWERING_UP = "powering up"
    POWERED_UP = "powered up"
    POWERING_DOWN = "powering down"
    RESERVED = "reserved"  # detail: the reservation's name
    UNRESERVED = "unreserved"
    RECONFIGURED = "reconfigured"


class LogEntry(Data, frozen=True):
    at: Millis
    event: Logged
    job: int = 0
    nodes: NodeSet = ()
    detail: str = ""
    by: str = ""


class Log:
    def __init__(self, entries: Iterable[LogEntry], written: int, events: Iterable[JobEvent]):
        self.entries = deque(entries, maxlen=_LENGTH)
        self.written = written  # how many entries there have ever been
        self.events = list(events)

    def write(
        self, at: Millis, event: Logged, job: int, nodes: NodeSet, detail: str = "", by: str = ""
    ) -> None:
        self.entries.append(LogEntry(at, event, job, nodes, detail, by))
        self.written += 1

    def report(
        self, at: Millis, change: Change, job: int, cause: JobState | None = None, node: str = ""
    ) -> None:
        self.events.append(JobEvent(change, job, at, cause, node))

    def take_entries(self) -> list[LogEntry]:
        """Those about jobs are then dropped, since they would fill every snapshot."""
        taken = list(self.entries)
        self.entries.clear()
        self.entries.extend([entry for entry in taken if not entry.job][-_LENGTH // 10 :])
        return taken

    def take_events(self) -> list[JobEvent]:
        taken, self.events = self.events, []
        return taken
