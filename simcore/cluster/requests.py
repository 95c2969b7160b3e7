"""What a user asks of the cluster. `None` means that the user did not say."""

from enum import StrEnum
from typing import Final

from simcore.cluster.spec import Data, Gres
from simcore.units import DAY, Millis

UNLIMITED: Final[Millis] = 365 * DAY * 100
"""The time limit of a job that has none."""

NEVER: Final[Millis] = (1 << 62) - 1
"""The largest int that is fast in compiled code. A stored time may be later: compare with `>=`."""


class Resources(Data, frozen=True, cache_hash=True):
    """Memory and disk are in megabytes."""

    min_nodes: int | None = None
    max_nodes: int | None = None  # None is the same as min_nodes
    tasks: int | None = None
    cpus_per_task: int | None = None
    tasks_per_node: int | None = None
    tasks_per_core: int | None = None
    threads_per_core: int | None = None
    min_cpus_per_node: int | None = None
    memory_per_node: int | None = None  # 0 is all that the node has
    memory_per_cpu: int | None = None
    memory_per_gpu: int | None = None
    tmp_disk: int = 0
    gres: tuple[Gres, ...] = ()  # on each node: --gres and --gpus-per-node
    gpus: Gres | None = None  # in the whole job
    gpus_per_task: Gres | None = None
    cpus_per_gpu: int | None = None
    constraint: str = ""  # as typed: a&b, a|b, (a|b)&c, [a|b], [a*2&b*1]
    nodelist: str = ""
    exclude: str = ""
    exclusive: bool = False
    contiguous: bool = False
    overcommit: bool = False
    spread: bool = False  # --spread-job: as many nodes as it has tasks, if they are free
    node_counts: tuple[int, ...] = ()  # the only ones of its range that will do, if it has gaps
    prefer: str = ""  # a constraint that holds only if such nodes are free


class DependencyKind(StrEnum):
    AFTER = "after"
    AFTER_ANY = "afterany"
    AFTER_OK = "afterok"
    AFTER_NOT_OK = "afternotok"
    AFTER_CORRESPONDING = "aftercorr"
    SINGLETON = "singleton"


class Dependency(Data, frozen=True):
    kind: DependencyKind
    job: int = 0  # an array's id means all its tasks, unless `task` names one
    task: int | None = None
    delay: Millis = 0  # after:ID+MINUTES
    failed: bool = False  # set by the controller: it can never be met


class ArrayRequest(Data, frozen=True):
    tasks: tuple[int, ...]  # ascending, without repeats
    throttle: int = 0  # 0 is no limit


class WarningSignal(Data, frozen=True):
    """--signal: sent `before` the time limit."""

    signal: int
    before: Millis
    batch_only: bool = False


class JobRequest(Data, frozen=True):
    user: str
    resources: Resources = Resources()
    time_limit: Millis | None = None  # used as given: the caller rounds to minutes
    name: str = ""
    partitions: tuple[str, ...] = ()
    account: str = ""
    qos: str = ""
    reservation: str = ""
    licenses: tuple[tuple[str, int], ...] = ()
    time_min: Millis | None = None
    begin: Millis | None = None
    deadline: Millis | None = None
    nice: int = 0
    hold: bool = False
    dependencies: tuple[Dependency, ...] = ()
    any_dependency: bool = False  # joined by "?": one is enough
    kill_on_invalid_dependency: bool | None = None
    array: ArrayRequest | None = None
    requeue: bool | None = None
    no_kill: bool = False
    warning: WarningSignal | None = None
    batch: bool = True  # False for srun and salloc, which are tried at once and never requeued
    immediate: bool = False  # refuse it unless it starts at once
    components: tuple["JobRequest", ...] = ()  # the further parts of a heterogeneous job
    cron: str = ""  # the times of a crontab, at each of which it runs again
    # The controller only keeps the rest, for those who launch and show the job.
    submission: str = ""  # the blob that holds its script and environment
    command: str = ""
    submit_line: str = ""
    submit_host: str = ""
    work_dir: str = ""
    stdin: str = ""
    stdout: str = ""  # patterns such as %j are not yet filled in
    stderr: str = ""
    comment: str = ""
    wckey: str = ""
    mail_user: str = ""
    mail_types: tuple[str, ...] = ()
    oversubscribe: bool = False
    shares_with: str = ""  # the word after --exclusive=, in capitals
    extra: str = ""
