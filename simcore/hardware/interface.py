"""The only way by which the engine reaches nodes."""

from collections.abc import Iterable

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.hardware.reports import Report
from simcore.hardware.work import HardwareState, Work
from simcore.units import Millis


@mypyc_attr(allow_interpreted_subclasses=True)
class Hardware:
    """Nodes that never fail and do everything at once.

    Each run of a job goes through `allocate`, `launch` and `release`, though one that is
    stopped while it is being set up is never launched.
    """

    def __init__(self, work: dict[int, Work] | None = None) -> None:
        self.next_event: Millis = NEVER  # when `advance` is next due
        self._work = dict(work or {})

    def attach(self, table: NodeTable, now: Millis) -> None:
        """Learn the nodes: at the start, after a restore, and after a change of configuration."""

    def accept(self, job_id: int, work: Work) -> None:
        """Learn what a job that is not driven will do. An array's tasks all do the same."""
        self._work[job_id] = work

    def forget(self, job_id: int) -> None:
        """The job, or the whole array, can no longer be run again."""
        self._work.pop(job_id, None)

    def allocate(self, job: Job, now: Millis) -> bool:
        """Give the job its nodes, which are on. Return False if a PrologEnded is to follow."""
        return True

    def launch(self, job: Job, now: Millis) -> Work | None:
        """What this run will do, or None for a driven job."""
        return self._work.get(job.array_id or job.id)

    def suspend(self, job: Job, now: Millis) -> None:
        """The job's processes stand still, so another job may use its CPUs."""

    def resume(self, job: Job, now: Millis) -> None:
        """The job's processes go on, on the same CPUs."""

    def release(self, job: Job, now: Millis) -> bool:
        """Free the nodes of a job that has ended. Return False if an EpilogEnded will follow."""
        return True

    def power_up(self, nodes: NodeSet, now: Millis) -> bool:
        """Return False if NodesBooted is to follow. Nodes that miss ResumeTimeout go down."""
        return True

    def power_down(self, nodes: NodeSet, now: Millis) -> None:
        """The nodes, which hold no job, are switched off."""

    def resumed(self, nodes: NodeSet, now: Millis) -> None:
        """The nodes are back in service: whoever resumed them has repaired them."""

    def slowdown(self, job_id: int) -> float:
        """How many times longer the programs of a running, driven job take."""
        return 1.0

    def advance(self, now: Millis) -> Iterable[Report]:
        """Everything that is due by `now`. Act on each report before taking the next."""
        return ()

    def freeze(self) -> HardwareState:
        return HardwareState(dict(self._work))
