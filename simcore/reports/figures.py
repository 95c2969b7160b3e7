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
