"""Jobs and arrays as they are stored."""

from msgspec import Struct, field

from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER, Dependency, JobRequest
from simcore.cluster.states import JobState, Reason
from simcore.units import Millis


class JobRecord(Struct, omit_defaults=True, gc=False):
    """A `Job`, field for field."""

    id: int
    request: JobRequest
    demand: Demand
    account: str
    qos: str
    limit: Millis
    submit: Millis
    size: int
    order: int
    eligible: Millis | None = None
    queued: bool = False
    state: JobState = JobState.PENDING
    start: Millis | None = None
    end: Millis | None = None
    nodes: NodeSet = ()
    node_count: int = 0
    cpus: int = 0
    slices: tuple[Slice, ...] = ()
    fixed_priority: int | None = None
    noted_reason: str = Reason.NONE.value
    driven: bool = False
    demands: tuple[Demand, ...] = ()
    exit_code: int = 0
    exit_signal: int = 0
    cancelled_by: str = ""
    held: Reason | None = None
    begin: Millis | None = None
    unmet: dict[int, Dependency] | None = None
    timer: int = field(default=0, name="alarm")
    restarts: int = 0
    backfilled: bool = False
    warned: bool = False
    configuring: bool = False
    completing: bool = False
    array_id: int = 0
    array_task: int | None = None
    array_waiting: tuple[int, ...] = ()
    het_id: int = 0
    het_offset: int = 0
    het_size: int = 0
    in_prolog: bool = False
    pauses: tuple[Millis, ...] = ()
    paused: Millis = 0
    yielding: bool = False
    preempt_time: Millis | None = None
    grace_end: Millis = NEVER
    attracted: bool = False


class JobArray(Struct, omit_defaults=True):
    id: int
    tasks: tuple[int, ...]  # all that were submitted, as edges
    throttle: int = 0
    running: int = 0
    unfinished: int = 0
    unstarted: int = 0
    failed: int = 0
    last_start: Millis = 0
    jobs: dict[int, int] = {}  # task -> job id, for tasks that have a record of their own
