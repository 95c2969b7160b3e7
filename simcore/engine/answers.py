"""What the controller's queries give back."""

from collections import Counter

from msgspec import Struct

from simcore.cluster.nodesets import NodeSet
from simcore.cluster.states import JobState
from simcore.scheduling.limits import Breach
from simcore.scheduling.records import Planned
from simcore.units import Millis


class Forecast(Struct, frozen=True):
    """What would become of a request. `start` is None if the scheduler cannot say."""

    job_id: int
    start: Millis | None
    nodes: NodeSet
    cpus: int
    partition: str
    reason: str = ""  # why it would wait
    preempts: tuple[int, ...] = ()


class Explanation(Struct, frozen=True):
    """Why a job waits. Jobs are given by id."""

    reason: str
    planned: Planned | None = None
    running: tuple[int, ...] = ()  # they hold nodes that it waits for
    ahead: tuple[int, ...] = ()  # they are planned on its nodes before it
    would_delay: tuple[int, ...] = ()  # it fits now, but on nodes that are promised to these
    dependencies: tuple[int, ...] = ()
    reservation: str = ""
    unavailable: NodeSet = ()
    breach: Breach | None = None
    preempted: tuple[int, ...] = ()  # they are leaving, to make room for it


class Statistics(Struct):
    submitted: int = 0
    started: int = 0
    completed: int = 0
    cancelled: int = 0
    failed: int = 0
    backfilled: int = 0
    pending: int = 0
    running: int = 0
    queue_length: int = 0
    main_cycles: int = 0
    backfill_cycles: int = 0
    backfill_depth: int = 0  # jobs considered, over all cycles
    last_backfill: Millis | None = None


def count_statistics(
    live: Counter[str], archived: Counter[str], cycles: dict[str, int], queue_length: int
) -> Statistics:
    """From `archive.tally` of the jobs, and the counters of the policy."""
    counts, pending, running = archived + live, live[JobState.PENDING], live[JobState.RUNNING]
    counts[JobState.SUSPENDED] = 0
    ended = sum(counts[state] for state in JobState) - pending - running
    usual = (JobState.COMPLETED, JobState.CANCELLED, JobState.REQUEUED)
    return Statistics(
        submitted=counts["submitted"],
        started=counts["started"],
        completed=counts[JobState.COMPLETED],
        cancelled=counts[JobState.CANCELLED],
        failed=ended - sum(counts[state] for state in usual),
        backfilled=counts["backfilled"],
        pending=pending,
        running=running,
        queue_length=queue_length,
        main_cycles=cycles.get("main_cycles", 0),
        backfill_cycles=cycles.get("backfill_cycles", 0),
        backfill_depth=cycles.get("backfill_depth", 0),
        last_backfill=cycles["last_backfill"] if cycles.get("backfill_cycles") else None,
    )
