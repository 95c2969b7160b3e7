"""The jobs that wait only for the scheduler, in order of priority."""

from operator import attrgetter
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.table import JobTable
from simcore.scheduling.policy import Policy

QUEUE_KEY: Final = attrgetter("order", "id")


@mypyc_attr(serializable=True)
class JobQueue:
    policy: Policy  # told of every change

    def __init__(self, site: Site, table: JobTable, state: ControllerState) -> None:
        self._site, self._clock = site, site.clock
        self.jobs = sorted([job for job in table.by_id.values() if job.queued], key=QUEUE_KEY)
        self.ranked_at = state.ranked_at
        # By partition and QOS, so that a pass can tell when the rest cannot concern it.
        self.kinds: dict[tuple[str, str], set[Job]] = {}
        for job in self.jobs if site.ranks_differ else []:
            self._classify(job)

    def _classify(self, job: Job) -> None:
        for demand in job.demands or (job.demand,):
            self.kinds.setdefault((demand.partition, job.qos), set()).add(job)

    def _declassify(self, job: Job) -> None:
        for demand in job.demands or (job.demand,):
            if alike := self.kinds.get(kind := (demand.partition, job.qos)):
                alike.discard(job)
                if not alike:
                    del self.kinds[kind]

    def add(self, job: Job) -> None:
        queue = self.jobs
        if self._site.multifactor and not queue:
            self.ranked_at = -NEVER  # a job on its own needs no priority yet
        elif self._site.multifactor:
            self.rank(joined=True)
            job.order = self._site.priorities.order(job, self._clock.now)
        if not queue or queue[-1].order < job.order:
            queue.append(job)
        else:
            queue.insert(self._place_of(job), job)
        job.queued = True
        if self._site.ranks_differ:
            self._classify(job)
        self.policy.queued(job)
        self._site.ask_for_review()

    def remove(self, job: Job) -> None:
        queue = self.jobs
        job.queued = False
        if self.kinds:
            self._declassify(job)
        place = 0 if queue[0] is job else self._place_of(job)
        # A user's policy may have put the queue in another order.
        queue.pop(place if place < len(queue) and queue[place] is job else queue.index(job))

    def withdraw(self, job: Job) -> None:
        """Take out a job that is not going to start, if it is there."""
        if job.queued:
            self.remove(job)
            self.policy.withdrawn(job)
            self._site.ask_for_review()

    def rank(self, *, joined: bool = False) -> bool:
        """Recalculate multifactor priorities if that is due. True if the order changed.

        A queue of one has no order, unless it is about to be `joined`.
        """
        if not self._site.multifactor:
            return False
        tick = self._site.accounts.tick(self._clock.now)
        if tick == self.ranked_at or (len(self.jobs) < 2 and not joined):
            return False
        self.ranked_at = tick
        self._site.priorities.reorder(self.jobs, tick)
        for index in range(1, len(self.jobs)):
            if _precedes(self.jobs[index], self.jobs[index - 1]):
                self.jobs.sort(key=QUEUE_KEY)
                return True
        return False

    def _place_of(self, job: Job) -> int:
        """Compiled, this search is quicker than `bisect`."""
        low, high = 0, len(self.jobs)
        while low < high:
            middle = (low + high) >> 1
            if _precedes(self.jobs[middle], job):
                low = middle + 1
            else:
                high = middle
        return low

    def save(self, state: ControllerState) -> None:
        state.ranked_at, state.policy = self.ranked_at, self.policy.freeze()


def _precedes(job: Job, other: Job) -> bool:
    return job.order < other.order or (job.order == other.order and job.id < other.id)
