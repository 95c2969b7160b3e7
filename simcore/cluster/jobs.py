"""A job as the controller keeps it. Everyone else only reads these."""

from operator import attrgetter
from typing import Final

from msgspec.structs import astuple

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.job_records import JobRecord
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER, Dependency, JobRequest
from simcore.cluster.states import JobState, Reason
from simcore.units import Millis

# Looking up an enum's member is slow.
PENDING: Final = JobState.PENDING
RUNNING: Final = JobState.RUNNING
SUSPENDED: Final = JobState.SUSPENDED
COMPLETED: Final = JobState.COMPLETED
NO_REASON: Final[str] = Reason.NONE.value

_FIELDS: Final = JobRecord.__struct_fields__
_DEFAULTS: Final = JobRecord.__struct_defaults__
_REQUIRED: Final = len(_FIELDS) - len(_DEFAULTS)
_VALUES: Final = attrgetter(*_FIELDS)


class Job:
    """Compiled code reads a plain class far faster than a Struct, which is only for storing."""

    __slots__ = _FIELDS

    def __init__(
        self,
        job_id: int,
        request: JobRequest,
        demand: Demand,
        account: str,
        qos: str,
        limit: Millis,
        submit: Millis,
        size: int,
        order: int,
    ) -> None:
        self.id = job_id
        self.request = request
        self.demand = demand  # in the partition where it runs, or else the first that it may use
        self.account = account
        self.qos = qos
        self.limit = limit  # UNLIMITED if it has none
        self.submit = submit
        self.size = size  # the CPUs that it needs, with those of its other heterogeneous parts
        self.order = order  # the queue is sorted by this, then by id
        self.eligible: Millis | None = None
        self.queued = False  # nothing but the scheduler keeps it from starting
        self.state: JobState = PENDING
        self.start: Millis | None = None  # cancelled while pending: start == end, and no nodes
        self.end: Millis | None = None
        self.nodes: NodeSet = ()
        self.node_count = 0
        self.cpus = 0
        self.slices: tuple[Slice, ...] = ()  # empty on interchangeable whole nodes: use `layout`
        self.fixed_priority: int | None = None  # set by an operator: see `controller.priority(job)`
        self.noted_reason = NO_REASON  # read it through `controller.reason(job)`
        self.driven = False  # it has processes, and runs until `controller.finish` is called
        self.demands: tuple[Demand, ...] = ()  # one for each partition, if it names several
        self.exit_code = 0
        self.exit_signal = 0
        self.cancelled_by = ""
        self.held: Reason | None = None
        self.begin: Millis | None = None
        self.unmet: dict[int, Dependency] | None = None  # by place in the request
        self.timer = 0  # the number of its current timer
        self.restarts = 0
        self.backfilled = False
        self.warned = False
        self.configuring = False
        self.completing = False  # it has its final state, or is pending again, but holds its nodes
        self.array_id = 0
        self.array_task: int | None = None  # None on the record of the unstarted tasks
        self.array_waiting: tuple[int, ...] = ()  # those tasks, as edges like a NodeSet
        self.het_id = 0
        self.het_offset = 0
        self.het_size = 0
        self.in_prolog = False  # why it is `configuring`; otherwise its nodes are booting
        self.pauses: tuple[Millis, ...] = ()  # when it was suspended and resumed, by turns
        self.paused: Millis = 0  # the length of the pauses that are over
        self.yielding = False  # it is suspended only until its CPUs are free
        self.preempt_time: Millis | None = None  # when it was chosen to be requeued or cancelled
        self.grace_end: Millis = NEVER
        self.attracted = False  # its reservation is a magnetic one, which it did not ask for

    @staticmethod
    def restored(record: JobRecord) -> "Job":
        values = astuple(record)
        job = Job(*values[:_REQUIRED])
        for index in range(_REQUIRED, len(values)):
            if values[index] is not _DEFAULTS[index - _REQUIRED]:
                setattr(job, _FIELDS[index], values[index])
        if job.unmet:
            job.unmet = job.unmet.copy()
        return job

    def record(self) -> JobRecord:
        return JobRecord(*_VALUES(self))

    def copy(self) -> "Job":
        return Job.restored(self.record())

    def __reduce__(self) -> tuple[object, ...]:
        return Job.restored, (self.record(),)

    def __repr__(self) -> str:
        asked = f"size={self.size}, limit={self.limit}, submit={self.submit}"
        return f"Job(id={self.id}, user={self.user!r}, {asked}, state={self.state})"

    @property
    def user(self) -> str:
        return self.request.user

    @property
    def name(self) -> str:
        return self.request.name

    @property
    def partition(self) -> str:
        """Where it runs; until then, every partition that it names."""
        if self.demands and not self.nodes:
            return ",".join(demand.partition for demand in self.demands)
        return self.demand.partition

    @property
    def dependencies(self) -> tuple[Dependency, ...]:
        """Those not yet met."""
        return tuple(self.unmet.values()) if self.unmet else ()

    @property
    def task_count(self) -> int:
        """1, except on the record of an array's unstarted tasks."""
        return nodesets.count(self.array_waiting) or 1

    @property
    def finished(self) -> bool:
        return self.state is not PENDING and not self.active

    @property
    def active(self) -> bool:
        return self.state is RUNNING or self.state is SUSPENDED

    @property
    def in_pause(self) -> bool:
        """It is off its CPUs: suspended, or stopped while it was."""
        return len(self.pauses) % 2 == 1

    @property
    def set_aside(self) -> bool:
        """It is suspended until someone resumes it."""
        return self.state is SUSPENDED and not self.yielding

    @property
    def leaving(self) -> bool:
        """It will soon give back its nodes, whatever else happens."""
        return self.completing or self.grace_end < NEVER

    @property
    def due(self) -> Millis:
        """When a running job's time is up."""
        return min((self.start or 0) + self.limit + self.paused, self.grace_end)

    @property
    def shown_state(self) -> JobState:
        if self.completing:
            return JobState.COMPLETING
        return JobState.CONFIGURING if self.configuring and not self.in_prolog else self.state

    def elapsed(self, now: Millis) -> Millis:
        """How long it has run, which leaves out the time that it was suspended."""
        if self.start is None:
            return 0
        end = now if self.end is None else self.end
        return (self.pauses[-1] if self.in_pause else end) - self.start - self.paused

    def spells(self, start: Millis, end: Millis) -> list[tuple[Millis, Millis]]:
        """The parts of that period in which it was not suspended."""
        edges = [start, *[min(max(start, edge), end) for edge in self.pauses], end]
        pairs = [(edges[index], edges[index + 1]) for index in range(0, len(edges) - 1, 2)]
        return [(low, high) for low, high in pairs if low < high or start == end]
