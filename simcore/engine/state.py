"""A controller as it is stored. Each part reads its own fields, and writes them in `save`."""

from msgspec import Struct, field

from simcore.cluster.events import JobEvent
from simcore.cluster.job_records import JobArray, JobRecord
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import NodeCondition
from simcore.engine.archive import ArchiveState
from simcore.engine.log import LogEntry
from simcore.hardware.work import HardwareState, Work
from simcore.scheduling.records import PolicyState, ReservedNodes, Usage
from simcore.units import Millis


class ControllerState(Struct, omit_defaults=True):
    spec: ClusterSpec
    now: Millis
    started_at: Millis
    next_id: int
    jobs: list[JobRecord] = []  # the finished ones last, in the order in which they ended
    policy: PolicyState | None = None  # None in a new controller
    hardware: HardwareState = field(default_factory=HardwareState)
    archive: ArchiveState = field(default_factory=ArchiveState)
    arrays: tuple[JobArray, ...] = ()
    timers: list[tuple[Millis, int, int, Work | None, Millis]] = field(default=[], name="alarms")
    timers_set: int = field(default=0, name="alarms_set")
    overdue: tuple[int, ...] = ()
    parked: tuple[int, ...] = ()
    throttled: tuple[int, ...] = ()
    limited: tuple[int, ...] = ()
    events: tuple[JobEvent, ...] = field(default=(), name="happenings")
    ranked_at: Millis = 0
    conditions: tuple[tuple[NodeCondition, NodeSet], ...] = ()
    power_due: dict[int, Millis] = {}
    bookings: tuple[ReservedNodes, ...] = ()
    usages: tuple[Usage, ...] = ()
    spent: dict[str, int] = {}
    operators: tuple[str, ...] = ()
    log: tuple[LogEntry, ...] = ()
    logged: int = 0
    revision: int = 0
    review_at: Millis = NEVER
    awaited: dict[int, tuple[int, ...]] = {}
    # The time and name of the latest reservations that were made, by their numbers.
    reserved: dict[int, tuple[Millis, str]] = {}
    work_left: dict[int, Work] = {}
