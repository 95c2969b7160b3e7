"""Why the controller turns a request down. Front ends choose the words."""

from enum import Enum, auto

from simcore.errors import InputError

# Details of NODE_CONFIGURATION, about the nodes that a job in a reservation names.
NOT_RESERVED = "a node is not in the reservation"
RESERVED_TWICE = "a node is in another reservation too"


class Refusal(Enum):
    INVALID_PARTITION = auto()  # detail: its name
    NO_DEFAULT_PARTITION = auto()
    PARTITION_UNAVAILABLE = auto()  # drained or inactive
    PARTITION_ACCESS = auto()  # root only
    INVALID_ACCOUNT = auto()
    INVALID_QOS = auto()
    INVALID_NODE_NAME = auto()
    INVALID_FEATURE = auto()
    INVALID_GRES = auto()
    INVALID_TRES = auto()
    NO_PREEMPTION = auto()
    INVALID_LICENSES = auto()
    INVALID_NICE = auto()
    INVALID_ARRAY = auto()
    INVALID_TIME_LIMIT = auto()  # over the partition's, with EnforcePartLimits; or the deadline
    INVALID_TIME_MIN = auto()
    INVALID_NODE_COUNT = auto()
    INVALID_TASK_COUNT = auto()  # fewer than the partition's MinNodes
    TOO_MANY_CPUS = auto()  # more than the partition has, with EnforcePartLimits
    CPUS_PER_NODE = auto()  # these three are kinds of NODE_CONFIGURATION
    MEMORY_PER_NODE = auto()
    TMP_DISK = auto()
    NODE_CONFIGURATION = auto()
    MEMORY_LIMIT = auto()  # over MaxMemPerNode or MaxMemPerCPU
    DEPENDENCY = auto()
    CIRCULAR_DEPENDENCY = auto()
    LIMIT = auto()  # detail: the limit's reason, such as QOSMaxSubmitJobPerUserLimit
    QUEUE_FULL = auto()  # MaxJobCount
    TOO_LARGE = auto()  # for the simulator; detail: the limit, as a sentence
    NODES_BUSY = auto()  # an immediate request
    INVALID_RESERVATION = auto()
    RESERVATION_ACCESS = auto()
    RESERVATION_OVERLAP = auto()
    RESERVATION_IN_USE = auto()
    INVALID_NODE_STATE = auto()
    INVALID_NODE_TRANSITION = auto()
    ACCESS_DENIED = auto()
    JOB_FINISHED = auto()
    JOB_NOT_PENDING = auto()
    JOB_PENDING = auto()
    JOB_NOT_SUSPENDED = auto()
    JOB_HELD = auto()
    NOT_SUPPORTED = auto()
    BATCH_ONLY = auto()
    REQUEUE_DISABLED = auto()


class RefusedError(InputError):
    def __init__(self, refusal: Refusal, detail: str = "") -> None:
        cause = refusal.name.lower().replace("_", " ")
        super().__init__(f"{cause}: {detail}" if detail else cause)
        self.refusal = refusal
        self.detail = detail
