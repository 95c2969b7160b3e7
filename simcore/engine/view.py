"""The controller as a policy sees it."""

from collections.abc import Sequence

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.engine.allocator import Allocator
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.table import JobTable
from simcore.engine.victims import Victims
from simcore.scheduling.policy import Machine
from simcore.units import Millis


@mypyc_attr(serializable=True)
class PolicyView(Machine):
    """No part that this leads to holds the hardware, a job's work or a running job's timer."""

    def __init__(
        self, site: Site, table: JobTable, queue: JobQueue, allocator: Allocator, victims: Victims
    ) -> None:
        self._site, self._table, self._allocator, self._victims = site, table, allocator, victims
        self.queue, self.running = queue.jobs, allocator.running
        self.kinds = queue.kinds
        self.started_at = site.clock.started_at
        self.refresh()

    def refresh(self) -> None:
        self.spec, self.pool, self.calendar = self._site.spec, self._site.pool, self._site.calendar
        self.preemption = self._site.preemption

    @property
    def now(self) -> Millis:
        return self._site.clock.now

    def start(self, job: Job, within: NodeSet | None = None) -> Job | None:
        return self._allocator.start(job, within)

    def make_room(self, job: Job, within: NodeSet | None = None) -> NodeSet:
        return self._victims.claim(job, within)

    def parts(self, job: Job) -> Sequence[Job]:
        return self._table.parts(job)
