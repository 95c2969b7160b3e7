"""The rows and figures of a replay. Times are in seconds."""

from typing import NamedTuple

from msgspec import Struct


class JobRow(NamedTuple):
    """A job that never ran has no nodes, and starts when it ends."""

    job_id: int
    submit: int
    start: int
    end: int
    nodes: int
    label: str  # what its file calls it, if that is not `job_id`
    state: str
    user: str
    partition: str
    cpus: int
    limit: int | None
    recorded_wait: int | None
    policy: str


class Group(Struct, frozen=True):
    name: str
    jobs: int
    mean_wait: float
    mean_bounded_slowdown: float
    recorded_mean_wait: float | None = None  # on the real machine


class Summary(Struct, frozen=True):
    """Of the jobs that ran. `utilisation` is the share of all CPUs held over the makespan."""

    jobs: int = 0
    mean_wait: float = 0.0
    median_wait: int = 0
    p95_wait: int = 0
    max_wait: int = 0
    mean_bounded_slowdown: float = 0.0
    utilisation: float | None = 0.0  # None for a recorded schedule on a machine of unknown size
    makespan: int = 0
    critical_path: int | None = None  # of a workflow
    by_size: tuple[Group, ...] = ()  # in nodes
    by_user: tuple[Group, ...] = ()  # those with the most jobs first
    by_partition: tuple[Group, ...] = ()
    by_account: tuple[Group, ...] = ()
    by_qos: tuple[Group, ...] = ()
    by_gpu: tuple[Group, ...] = ()  # "none", "any" or the type that the job asked for
    recorded_mean_wait: float | None = None

    def splits(self) -> dict[str, tuple[Group, ...]]:
        """By title. A split that puts all jobs in one group says nothing, and is left out."""
        named = {"partition": self.by_partition, "account": self.by_account, "QOS": self.by_qos}
        telling = {
            title: groups for title, groups in (named | {"GPU": self.by_gpu}).items() if groups[1:]
        }
        return telling | {"nodes": self.by_size, "user": self.by_user}
