"""What the controller reports about driven jobs, to the code that runs their processes."""

from enum import Enum

from simcore.cluster.spec import Data
from simcore.cluster.states import JobState
from simcore.units import Millis


class Change(Enum):
    QUEUED = "queued"
    STARTED = "started"  # launch it; the parts of a heterogeneous job start together
    WARNED = "warned"  # send `request.warning`
    PREEMPTING = "preempting"  # its grace time begins: warn it
    SUSPENDED = "suspended"  # stop its processes
    RESUMED = "resumed"  # continue them
    MUST_STOP = "must stop"  # send SIGTERM; call `finish` when its processes are gone
    MUST_DIE = "must die"  # KillWait has passed: send SIGKILL and call `finish`
    ENDED = "ended"  # it is in its final state and holds nothing
    REQUEUED = "requeued"  # it is pending again and holds nothing


class JobEvent(Data, frozen=True):
    """Something that happened to a driven job."""

    change: Change
    job: int
    at: Millis
    cause: JobState | None = None  # of MUST_STOP: CANCELLED, TIMEOUT, NODE_FAIL, REQUEUED, ...
    node: str = ""  # the node that failed
