"""Slurm's words for a request that is turned down."""

from collections.abc import Iterable

from simcore.cluster.refusals import NOT_RESERVED, RESERVED_TWICE, Refusal, RefusedError
from simcore.cluster.states import Reason
from simcore.errors import InputError

BAD_OPTION = 255
PARTITION_OBSTACLE = "Requested partition configuration not available now"
BAD_GRES = "Invalid generic resource (gres) specification"
BAD_TRES = "Invalid Trackable RESource (TRES) specification"
WRONG_SHAPE = "Socket, core and/or thread specification can not be satisfied"
_NODE_CONFIGURATION = "Requested node configuration is not available"
REFUSAL_TEXTS = {
    Refusal.INVALID_PARTITION: "Invalid partition name specified",
    Refusal.NO_DEFAULT_PARTITION: "No partition specified or system default partition",
    Refusal.PARTITION_UNAVAILABLE: "Required partition not available (inactive or drain)",
    Refusal.PARTITION_ACCESS: "Access/permission denied",
    Refusal.INVALID_ACCOUNT: "Invalid account or account/partition combination specified",
    Refusal.INVALID_QOS: "Invalid qos specification",
    Refusal.INVALID_NODE_NAME: "Invalid node name specified",
    Refusal.INVALID_FEATURE: "Invalid feature specification",
    Refusal.INVALID_GRES: BAD_GRES,
    Refusal.INVALID_TRES: BAD_TRES,
    Refusal.NO_PREEMPTION: "Preemption is required but is disabled on this system",
    Refusal.INVALID_LICENSES: "Invalid license specification",
    Refusal.INVALID_NICE: "Invalid --nice value",
    Refusal.INVALID_ARRAY: "Invalid job array specification",
    Refusal.INVALID_TIME_LIMIT: "Requested time limit is invalid (missing or exceeds some limit)",
    Refusal.INVALID_TIME_MIN: (
        "Invalid time-min specification (exceeds job's time or other limits)"
    ),
    Refusal.INVALID_NODE_COUNT: "Node count specification invalid",
    Refusal.INVALID_TASK_COUNT: "Task count specification invalid",
    Refusal.TOO_MANY_CPUS: "More processors requested than permitted",
    Refusal.CPUS_PER_NODE: _NODE_CONFIGURATION,
    Refusal.MEMORY_PER_NODE: _NODE_CONFIGURATION,
    Refusal.TMP_DISK: _NODE_CONFIGURATION,
    Refusal.NODE_CONFIGURATION: _NODE_CONFIGURATION,
    Refusal.MEMORY_LIMIT: "Memory required by task is not available",
    Refusal.DEPENDENCY: "Job dependency problem",
    Refusal.CIRCULAR_DEPENDENCY: "Circular job dependency",
    Refusal.LIMIT: (
        "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
    ),
    Refusal.QUEUE_FULL: "Resource temporarily unavailable",
    Refusal.NODES_BUSY: "Requested nodes are busy",
    Refusal.INVALID_RESERVATION: "Requested reservation is invalid",
    Refusal.RESERVATION_ACCESS: "Access denied to requested reservation",
    Refusal.RESERVATION_OVERLAP: "Requested reservation overlaps with another reservation",
    Refusal.RESERVATION_IN_USE: "Requested reservation is in use",
    Refusal.INVALID_NODE_STATE: "Invalid node state specified",
    Refusal.INVALID_NODE_TRANSITION: "Invalid node state transition",
    Refusal.ACCESS_DENIED: "Access/permission denied",
    Refusal.JOB_FINISHED: "Job/step already completing or completed",
    Refusal.JOB_NOT_PENDING: "Job is no longer pending execution",
    Refusal.JOB_PENDING: "Job is pending execution",
    Refusal.JOB_NOT_SUSPENDED: "Job is not suspended",
    Refusal.JOB_HELD: "Job is in held state, pending scheduler release",
    Refusal.NOT_SUPPORTED: "Requested operation not supported on this system",
    Refusal.BATCH_ONLY: "Only batch jobs are accepted or processed",
    Refusal.REQUEUE_DISABLED: "Requested operation is presently disabled",
}
_EXPLANATIONS = {
    Refusal.INVALID_PARTITION: "invalid partition specified: {}",
    Refusal.CPUS_PER_NODE: "CPU count per node can not be satisfied",
    Refusal.MEMORY_PER_NODE: "Memory specification can not be satisfied",
    Refusal.TMP_DISK: "Temporary disk specification can not be satisfied",
    Refusal.LIMIT: "{}",
}
_DETAILS = {
    WRONG_SHAPE: WRONG_SHAPE,
    NOT_RESERVED: "Problem using reservation",
    RESERVED_TWICE: "Required nodes outside of the reservation",
}
_NODE_UNAVAILABLE = "Required node not available (down, drained or reserved)"
WAITING_NOTICES: dict[str, str] = {
    **dict.fromkeys(
        (Reason.NODES_UNAVAILABLE, Reason.NODES_BOOKED, Reason.NODES_DOWN), _NODE_UNAVAILABLE
    ),
    **dict.fromkeys(
        (Reason.PARTITION_NODE_LIMIT, Reason.PARTITION_CONFIG, Reason.ACCOUNT_NOT_ALLOWED),
        PARTITION_OBSTACLE,
    ),
    Reason.PARTITION_DOWN: "Partition in DOWN state",
    Reason.LICENSES: "Licenses currently unavailable",
    Reason.RESERVATION: "Requested reservation not usable now",
}
"""What srun and salloc say first, by the reason for which their job must wait."""


class RejectedError(Exception):
    """Ends a command with `NAME: error: message` for each message."""

    def __init__(
        self,
        *messages: str,
        status: int = 1,
        level: str = "error: ",
        before: str = "",
        after: str = "",
    ) -> None:
        super().__init__(messages[-1] if messages else before or after)
        self.messages = messages
        self.status = status
        self.level = level
        self.before = before
        self.after = after

    def text(self, tool: str) -> str:
        lines = [self.before, *(f"{tool}: {self.level}{m}" for m in self.messages), self.after]
        return "".join(f"{line}\n" for line in lines if line)


def not_simulated(what: str) -> RejectedError:
    return RejectedError(f"{what} is real Slurm, but this simulator does not model it")


def check_clusters(names: Iterable[str], own: str) -> None:
    for name in sorted(set(names) - {"all", own}):
        raise RejectedError(
            f"No cluster '{name}' known by database.",
            f"'{name}' can't be reached now, or it is an invalid entry for --cluster.  "
            "Use 'sacctmgr list clusters' to see available clusters.",
        )


def refusal_text(error: InputError) -> str:
    known = REFUSAL_TEXTS.get(error.refusal) if isinstance(error, RefusedError) else None
    return known or str(error)


def immediate_rejection(reason: str, failure: str) -> RejectedError:
    """For a job that had to start at once, and would have waited for `reason`."""
    if reason.startswith(("JobHeld", "Dependency", "BeginTime", "Reservation")):
        return RejectedError(f"{failure}: {REFUSAL_TEXTS[Refusal.DEPENDENCY]}")
    if reason in WAITING_NOTICES or reason.startswith("Partition"):
        return RejectedError(f"{failure}: {WAITING_NOTICES.get(reason, PARTITION_OBSTACLE)}")
    if reason == Reason.PRIORITY:
        return RejectedError(f"{failure}: Immediate execution impossible, insufficient priority")
    if reason == Reason.NODES_RESERVED:
        return RejectedError(f"{failure}: {REFUSAL_TEXTS[Refusal.RESERVATION_IN_USE]}")
    if reason.startswith(("QOS", "Assoc", "Max")):
        return RejectedError(f"{failure}: {REFUSAL_TEXTS[Refusal.LIMIT]}")
    return RejectedError(f"Unable to allocate resources: {REFUSAL_TEXTS[Refusal.NODES_BUSY]}")


def rejection(error: RefusedError, failure: str) -> RejectedError:
    """How a tool reports a refused job; `failure` is its own lead-in."""
    explanation = _DETAILS.get(error.detail) or _EXPLANATIONS.get(error.refusal)
    lines = [explanation.format(error.detail or "(null)")] if explanation else []
    if error.refusal is Refusal.INVALID_GRES:
        return RejectedError(refusal_text(error))
    if error.refusal is Refusal.NODES_BUSY:
        return immediate_rejection(error.detail, failure)
    return RejectedError(*lines, f"{failure}: {refusal_text(error)}")
