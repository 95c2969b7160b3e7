"""The controller's log, which it keeps for operators."""

from enum import Enum

from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import Data
from simcore.units import Millis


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
