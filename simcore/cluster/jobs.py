"""A job as the controller keeps it. Everyone else only reads these."""

from enum import Enum

from msgspec import Struct

from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import Dependency, JobRequest
from simcore.cluster.spec import Data, Gres
from simcore.cluster.states import JobState, Reason
from simcore.units import Millis


class Demand(Data, frozen=True, cache_hash=True):
    """A request's resources in one partition, with the site's defaults filled in."""

    partition: str
    eligible: NodeSet  # the nodes that could hold a part of the job
    nodes: int  # the fewest that can hold it
    cpus: int  # asked for, in all
    size: int  # the CPUs that it takes from others: more than `cpus` on whole nodes
    memory: int  # in all
    min_nodes: int = 1
    max_nodes: int = 1
    grows: bool = False  # a node range: take as many as are free
    tasks: int = 0  # 0 is `tasks_per_node` on each node that it gets
    tasks_per_node: int = 0  # the most; 0 is as many as fit
    cpus_per_task: int = 1
    min_cpus_per_node: int = 1
    whole_cores: bool = False  # it gets every thread of a core
    one_thread: bool = False  # and uses only one of them
    counts_memory: bool = True
    memory_per_node: int | None = None  # 0 is all
    memory_per_cpu: int | None = None
    memory_per_gpu: int = 0
    cpus_per_gpu: int = 0
    gres: tuple[Gres, ...] = ()  # on each node
    gpus: Gres | None = None  # in all
    gpus_per_task: Gres | None = None
    required: NodeSet = ()
    alternatives: tuple[NodeSet, ...] = ()  # all nodes come from one of these
    quotas: tuple[tuple[NodeSet, int], ...] = ()  # at least so many nodes from each
    whole: bool = False
    contiguous: bool = False
    overcommit: bool = False
    aligned: bool = False  # one block of `nodes` nodes, starting at a multiple of that
    spread: bool = False
    least_loaded: bool = False
    interchangeable: bool = False  # any `nodes` idle nodes of `eligible` will do
    anywhere: bool = False  # and every node of the cluster is eligible
    obstacle: Reason | None = None  # why the partition can never run it


class Slice(Struct, frozen=True, array_like=True, gc=False):
    """A job's part of one node."""

    node: int
    tasks: int
    cpu_ids: tuple[int, ...]  # edges, as in a NodeSet
    cpus: int
    memory: int
    gres: tuple[tuple[int, ...], ...] = ()  # for each entry of the node's `gres`, id edges


class Host(Data, frozen=True):
    """A job's part of one node, spelled out: see `controller.layout(job)`."""

    node: int
    name: str
    tasks: int
    cpus: int
    cpu_ids: tuple[int, ...]
    memory: int
    gpu_ids: tuple[int, ...] = ()
    gres: tuple[Gres, ...] = ()


class Job(Struct, omit_defaults=True, eq=False, gc=False):
    id: int
    request: JobRequest
    demand: Demand  # in the partition where it runs, or else the first that it may use
    account: str
    qos: str
    limit: Millis  # UNLIMITED if it has none
    submit: Millis
    size: int  # the CPUs that it needs, with those of its other heterogeneous parts
    order: int  # the queue is sorted by this, then by id
    eligible: Millis | None = None
    queued: bool = False  # nothing but the scheduler keeps it from starting
    state: JobState = JobState.PENDING
    start: Millis | None = None  # a job cancelled while pending has start == end and no nodes
    end: Millis | None = None
    nodes: NodeSet = ()
    node_count: int = 0
    cpus: int = 0
    slices: tuple[Slice, ...] = ()  # empty on interchangeable whole nodes: use `layout`
    fixed_priority: int | None = None  # set by an operator: see `controller.priority(job)`
    noted_reason: str = Reason.NONE.value  # read it through `controller.reason(job)`
    driven: bool = False  # it runs until `controller.finish` is called
    demands: tuple[Demand, ...] = ()  # one for each partition, if it names several
    exit_code: int = 0
    exit_signal: int = 0
    cancelled_by: str = ""
    held: Reason | None = None
    begin: Millis | None = None
    unmet: dict[int, Dependency] | None = None  # by place in the request
    alarm: int = 0  # the number of the one timer that still counts for it
    restarts: int = 0
    backfilled: bool = False
    warned: bool = False
    configuring: bool = False
    completing: bool = False  # it has its final state, or is pending again, but holds its nodes
    array_id: int = 0
    array_task: int | None = None  # None on the one record that stands for unstarted tasks
    array_waiting: tuple[int, ...] = ()  # those tasks, as edges: `nodesets.members` lists them
    het_id: int = 0
    het_offset: int = 0
    het_size: int = 0
    in_prolog: bool = False  # why it is `configuring`; otherwise its nodes are booting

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
    def finished(self) -> bool:
        return self.state is not JobState.PENDING and self.state is not JobState.RUNNING

    @property
    def shown_state(self) -> JobState:
        if self.completing:
            return JobState.COMPLETING
        return JobState.CONFIGURING if self.configuring and not self.in_prolog else self.state

    def elapsed(self, now: Millis) -> Millis:
        if self.start is None:
            return 0
        return (now if self.end is None else self.end) - self.start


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


class Change(Enum):
    QUEUED = "queued"
    STARTED = "started"  # launch it; the parts of a heterogeneous job start together
    WARNED = "warned"  # send `request.warning`
    MUST_STOP = "must stop"  # send SIGTERM; call `finish` when its processes are gone
    MUST_DIE = "must die"  # KillWait has passed: send SIGKILL and call `finish`
    ENDED = "ended"  # it is in its final state and holds nothing
    REQUEUED = "requeued"  # it is pending again and holds nothing


class Happening(Data, frozen=True):
    """Something that happened to a driven job."""

    change: Change
    job: int
    at: Millis
    cause: JobState | None = None  # of MUST_STOP: CANCELLED, TIMEOUT, NODE_FAIL, REQUEUED, ...
    node: str = ""  # the node that failed
