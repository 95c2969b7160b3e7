"""The states of jobs and nodes, and the reasons for them."""

from enum import StrEnum
from typing import Final

from msgspec.structs import replace

from simcore.cluster.spec import Data
from simcore.units import DAY, HOUR, Millis


class JobState(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    SUSPENDED = "SUSPENDED"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    TIMEOUT = "TIMEOUT"
    OUT_OF_MEMORY = "OUT_OF_MEMORY"
    NODE_FAIL = "NODE_FAIL"
    BOOT_FAIL = "BOOT_FAIL"
    DEADLINE = "DEADLINE"
    PREEMPTED = "PREEMPTED"
    REQUEUED = "REQUEUED"  # only on the record of an earlier run
    # These two are only ever a job's `shown_state`.
    CONFIGURING = "CONFIGURING"
    COMPLETING = "COMPLETING"


class Reason(StrEnum):
    """Why a job waits, or why it ended. Limits add their own, such as AssocMaxJobsLimit."""

    NONE = "None"
    PRIORITY = "Priority"
    RESOURCES = "Resources"
    DEPENDENCY = "Dependency"
    DEPENDENCY_NEVER = "DependencyNeverSatisfied"
    BEGIN_TIME = "BeginTime"
    HELD_BY_USER = "JobHeldUser"
    HELD_BY_ADMIN = "JobHeldAdmin"
    REQUEUED_HELD = "job requeued in held state"
    LAUNCH_FAILED_HELD = "launch failed requeued held"
    ARRAY_TASK_LIMIT = "JobArrayTaskLimit"
    PARTITION_TIME_LIMIT = "PartitionTimeLimit"
    PARTITION_NODE_LIMIT = "PartitionNodeLimit"
    PARTITION_CONFIG = "PartitionConfig"
    ACCOUNT_NOT_ALLOWED = "AccountNotAllowed"  # by its partition, like the next
    QOS_NOT_ALLOWED = "QOSNotAllowed"
    PARTITION_DOWN = "PartitionDown"
    PARTITION_INACTIVE = "PartitionInactive"
    BAD_CONSTRAINTS = "BadConstraints"
    NODES_UNAVAILABLE = "ReqNodeNotAvail"  # see `controller.unavailable_nodes(job)`
    NODES_RESERVED = "ReqNodeNotAvail, Reserved for maintenance"
    NODES_BOOKED = "ReqNodeNotAvail, May be reserved for other job"
    NODES_DOWN = (
        "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority "
        "partitions"
    )
    RESERVATION = "Reservation"
    RESERVATION_DELETED = "ReservationDeleted"
    LICENSES = "Licenses"
    TIME_LIMIT = "TimeLimit"
    NON_ZERO_EXIT = "NonZeroExitCode"
    LAUNCH_FAILURE = "JobLaunchFailure"
    OUT_OF_MEMORY = "OutOfMemory"
    NODE_DOWN = "NodeDown"
    DEADLINE = "DeadLine"


class Power(StrEnum):
    ON = "on"
    OFF = "off"
    BOOTING = "booting"
    STOPPING = "stopping"


class NodeCondition(Data, frozen=True):
    """A node's health and power. The default is a node in service."""

    down: bool = False
    drain: bool = False
    not_responding: bool = False
    future: bool = False
    power: Power = Power.ON
    reason: str = ""
    reason_by: str = ""
    reason_at: Millis = 0

    @property
    def in_service(self) -> bool:
        return not (self.down or self.drain or self.future or self.power is Power.STOPPING)


class NodeStatus(Data, frozen=True):
    """What is happening on a node now."""

    condition: NodeCondition = NodeCondition()
    cpus: int = 0  # allocated, like memory and gres
    memory: int = 0
    gres: tuple[int, ...] = ()  # a count for each entry of the node's `gres`, or () for none
    completing: bool = False
    planned: bool = False  # idle, and kept for a waiting job
    reserved: bool = False
    maintenance: bool = False


REPEATS: Final = {"HOURLY": HOUR, "DAILY": DAY, "WEEKDAY": DAY, "WEEKEND": DAY, "WEEKLY": 7 * DAY}
"""The flags that make a reservation come again, each with its period."""

_SKIPPED_DAYS: Final = {"WEEKDAY": (5, 6), "WEEKEND": (0, 1, 2, 3, 4)}  # Monday is 0
_FIRST_WEEKDAY: Final = 3  # time began on a Thursday


class Reservation(Data, frozen=True):
    """Nodes kept for some users or accounts from `start` until `end`."""

    name: str
    start: Millis
    end: Millis
    nodes: str = "ALL"  # a host list
    users: tuple[str, ...] = ()  # here and in `accounts`, "-NAME" admits everyone else
    accounts: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # as scontrol names them, with at most one of REPEATS
    partition: str = ""
    groups: tuple[str, ...] = ()  # each user has a group of the same name
    features: str = ""  # by which its nodes were chosen
    comment: str = ""
    lead: Millis | None = None  # TIME_FLOAT: it always starts this long after now

    @property
    def repeat(self) -> str:
        return next((flag for flag in self.flags if flag in REPEATS), "")

    def admits(self, user: str, account: str) -> bool:
        """If it lists both users and accounts, a job must match both."""
        lists = ((user, self.users + self.groups), (account, self.accounts))
        verdicts = [_is_admitted(name, listed) for name, listed in lists if listed]
        return bool(verdicts) and all(verdicts)

    def as_of(self, time: Millis) -> "Reservation":
        """If it repeats, the first of its occurrences that has not ended by `time`."""
        if self.lead is not None:
            start = time + self.lead
            return replace(self, start=start, end=start + self.end - self.start)
        if time < self.end or not (repeat := self.repeat):
            return self
        period = REPEATS[repeat]
        shift = ((time - self.end) // period + 1) * period
        while ((self.start + shift) // DAY + _FIRST_WEEKDAY) % 7 in _SKIPPED_DAYS.get(repeat, ()):
            shift += period
        return replace(self, start=self.start + shift, end=self.end + shift)


def _is_admitted(name: str, listed: tuple[str, ...]) -> bool:
    return f"-{name}" not in listed if listed[0].startswith("-") else name in listed
