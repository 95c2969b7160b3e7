"""A cluster as its administrator describes it. Memory and disk are in megabytes.

`None` means unlimited or not set. A slurm.conf that is read gets the defaults of Slurm 26.05.
"""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from simcore.network import Network
from simcore.units import DAY, MINUTE, SECOND, Millis


class Data(Struct, frozen=True, omit_defaults=True):
    """A value that is stored by field name, so that later releases can add fields."""


class Gres(Data, frozen=True):
    """A generic resource, such as `gpu:a100:4`. In a request, an empty type matches any."""

    name: str = "gpu"
    type: str = ""
    count: int = 1


class NodeGroup(Data, frozen=True, cache_hash=True):
    """Identical nodes. Nodes are numbered from 0 in the order of their groups and names."""

    names: str  # a host list
    cpus: int = 1
    memory: int = 1
    boards: int = 1
    sockets: int = 1  # on all boards together
    cores_per_socket: int = 1
    threads_per_core: int = 1
    tmp_disk: int = 0
    features: tuple[str, ...] = ()
    gres: tuple[Gres, ...] = ()
    weight: int = 1
    state: Literal["up", "down", "drain", "cloud", "future"] = "up"
    reason: str = ""


class PartitionState(StrEnum):
    UP = "UP"
    DOWN = "DOWN"  # accepts jobs, starts none
    DRAIN = "DRAIN"  # starts jobs, accepts none
    INACTIVE = "INACTIVE"


class PreemptMode(StrEnum):
    """What happens to a running job whose place a more important one needs."""

    OFF = "OFF"
    CANCEL = "CANCEL"
    REQUEUE = "REQUEUE"  # or cancel, if the job does not allow it
    SUSPEND = "SUSPEND"


class Partition(Data, frozen=True):
    name: str
    nodes: str = "ALL"  # a host list, "ALL" or ""
    default: bool = False
    state: PartitionState = PartitionState.UP
    hidden: bool = False
    max_time: Millis | None = None
    default_time: Millis | None = None
    min_nodes: int = 0
    max_nodes: int | None = None
    default_memory_per_cpu: int | None = None
    default_memory_per_node: int | None = None
    default_memory_per_gpu: int | None = None
    default_cpus_per_gpu: int | None = None
    max_memory_per_cpu: int | None = None
    max_memory_per_node: int | None = None
    exclusive: bool = False  # OverSubscribe=EXCLUSIVE
    least_loaded: bool = False  # LLN=YES
    root_only: bool = False
    priority_factor: int = 1
    priority_tier: int = 1
    qos: str = ""  # whose limits apply to every job here
    allow_accounts: tuple[str, ...] = ()  # empty allows all
    deny_accounts: tuple[str, ...] = ()
    allow_qos: tuple[str, ...] = ()
    deny_qos: tuple[str, ...] = ()
    allow_groups: tuple[str, ...] = ()  # shown only: a lab's user is in every group
    billing_weights: dict[str, float] = {}  # by TRES name; "mem" is per megabyte
    preempt_mode: PreemptMode | None = None  # None follows the cluster
    grace_time: Millis = 0  # between the choice of a job here for preemption and its end
    sharing: str = ""  # OverSubscribe=FORCE:N or YES:N; shown only, since jobs share no CPU


class Limits(Data, frozen=True):
    """Limits of an account, a user or a QOS.

    TRES names are "cpu", "mem", "node", "billing", "gres/gpu" and "gres/gpu:TYPE".
    """

    max_wall: Millis | None = None
    max_jobs: int | None = None  # running, for each user
    max_submit: int | None = None  # pending and running, for each user
    max_tres_per_job: dict[str, int] = {}
    max_tres_per_user: dict[str, int] = {}
    min_tres_per_job: dict[str, int] = {}
    group_jobs: int | None = None
    group_submit: int | None = None
    group_tres: dict[str, int] = {}
    group_tres_minutes: dict[str, int] = {}  # a budget
    max_tres_per_node: dict[str, int] = {}
    max_tres_minutes_per_job: dict[str, int] = {}
    # These two count what running jobs could still use before their time limits.
    group_tres_run_minutes: dict[str, int] = {}
    max_tres_run_minutes_per_user: dict[str, int] = {}
    # Only a QOS has limits for each account.
    max_jobs_per_account: int | None = None
    max_submit_per_account: int | None = None
    max_tres_per_account: dict[str, int] = {}
    max_tres_run_minutes_per_account: dict[str, int] = {}


QOS_FLAGS = (
    "PartitionMaxNodes", "PartitionMinNodes", "PartitionTimeLimit", "OverPartQOS", "NoDecay",
)  # fmt: skip
"""Those that are simulated, besides DenyOnLimit. A budget never decays here."""


class Qos(Data, frozen=True):
    name: str
    priority: int = 0
    usage_factor: float = 1.0
    deny_on_limit: bool = False
    limits: Limits = Limits()
    description: str = ""
    preempt: tuple[str, ...] = ()  # the QOS whose jobs it may preempt
    preempt_mode: PreemptMode | None = None  # for its own jobs; None follows the cluster
    grace_time: Millis = 0
    preempt_exempt_time: Millis | None = None  # None follows the cluster
    flags: tuple[str, ...] = ()  # of QOS_FLAGS


class Account(Data, frozen=True):
    name: str
    parent: str = "root"
    shares: int = 1
    qos: tuple[str, ...] = ()  # allowed; empty inherits, and at the root allows all
    default_qos: str = ""
    limits: Limits = Limits()
    description: str = ""
    organization: str = ""


class Association(Data, frozen=True):
    """A user's place in an account. A user's first association is the default one."""

    user: str
    account: str
    shares: int = 1
    qos: tuple[str, ...] = ()
    default_qos: str = ""
    limits: Limits = Limits()
    past_usage: float = 0.0  # billing-seconds already used when the cluster starts


class SchedulerSettings(Data, frozen=True):
    backfill: bool = True  # False is sched/builtin
    sched_interval: Millis | None = 60 * SECOND
    batch_sched_delay: Millis = 3 * SECOND
    default_queue_depth: int = 100
    bf_interval: Millis | None = 30 * SECOND
    bf_window: Millis = DAY
    bf_resolution: Millis = 60 * SECOND
    bf_max_job_test: int = 500
    bf_max_job_user: int = 0  # 0 is no limit
    kill_invalid_depend: bool = False
    user_top: bool = False  # enable_user_top: anyone may use `scontrol top`


class PrioritySettings(Data, frozen=True):
    multifactor: bool = False
    weight_age: int = 0
    weight_fairshare: int = 0
    weight_job_size: int = 0
    weight_partition: int = 0
    weight_qos: int = 0
    favor_small: bool = False
    max_age: Millis = 7 * DAY
    decay_half_life: Millis = 7 * DAY  # 0 never decays
    calc_period: Millis = 5 * MINUTE


class PowerSettings(Data, frozen=True):
    suspend_time: Millis | None = None  # idle this long, a cloud node powers down
    suspend_timeout: Millis = 30 * SECOND
    resume_timeout: Millis = 60 * SECOND
    exclude_nodes: str = ""
    exclude_partitions: tuple[str, ...] = ()


class PreemptSettings(Data, frozen=True):
    by: Literal["none", "partition_prio", "qos"] = "none"  # PreemptType
    mode: PreemptMode = PreemptMode.OFF
    gang: bool = False
    exempt_time: Millis = 0  # a job runs this long before it may be requeued or cancelled
    youngest_first: bool = False
    send_user_signal: bool = False  # grace time begins with the job's --signal, not SIGTERM


class Settings(Data, frozen=True):
    whole_nodes: bool = False  # select/linear
    track_memory: bool = True  # CR_*_Memory
    allocate_cores: bool = True  # CR_Core: a job gets every thread of its cores
    block_sizes: tuple[int, ...] = ()  # allocate whole nodes in aligned blocks of these sizes
    default_memory_per_cpu: int | None = None
    default_memory_per_node: int | None = None
    default_memory_per_gpu: int | None = None
    default_cpus_per_gpu: int | None = None
    max_memory_per_cpu: int | None = None
    max_memory_per_node: int | None = None
    enforce_partition_limits: Literal["NO", "ANY", "ALL"] = "NO"
    enforce_associations: bool = False
    enforce_limits: bool = False
    gres_types: tuple[str, ...] = ()  # besides those that nodes have
    first_job_id: int = 1
    max_array_size: int = 1001
    max_job_count: int = 10_000
    min_job_age: Millis = 300 * SECOND
    kill_wait: Millis = 30 * SECOND
    over_time_limit: Millis = 0
    requeue: bool = True  # JobRequeue
    scheduler: SchedulerSettings = SchedulerSettings()
    priority: PrioritySettings = PrioritySettings()
    power: PowerSettings = PowerSettings()
    preemption: PreemptSettings = PreemptSettings()
    scrontab: bool = False  # ScronParameters=enable


class ClusterSpec(Data, frozen=True):
    nodes: tuple[NodeGroup, ...]
    partitions: tuple[Partition, ...]
    name: str = "batchlab"
    login_node: str = "login1"
    policy: str = "slurm"
    settings: Settings = Settings()
    accounts: tuple[Account, ...] = ()  # "root" is implied
    associations: tuple[Association, ...] = ()
    default_account: str = "class"  # a user with no association gets one here
    qos: tuple[Qos, ...] = (Qos("normal"),)
    licenses: dict[str, int] = {}
    extra: dict[str, str] = {}  # settings that are shown but do not affect the engine
    network: Network = Network()


def uniform_cluster(nodes: int, policy: str, cpus: int = 1) -> ClusterSpec:
    """Interchangeable nodes that are given out whole, in one partition without limits."""
    width = max(2, len(str(nodes)))
    return ClusterSpec(
        nodes=(NodeGroup(f"node[{1:0{width}}-{nodes:0{width}}]", cpus, cores_per_socket=cpus),),
        partitions=(Partition("batch", default=True),),
        policy=policy,
        settings=Settings(whole_nodes=True, track_memory=False),
    )
