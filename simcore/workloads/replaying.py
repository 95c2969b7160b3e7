"""Running a workload through the controller."""

from collections import Counter
from collections.abc import Callable
from heapq import heappop, heappush
from typing import Final

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import JobRequest
from simcore.cluster.states import Reason
from simcore.engine.controller import Controller
from simcore.units import Millis
from simcore.workloads.workload import Arrival, Workload

_BATCH: Final = 1024
_CAUSES: Final[dict[str, str]] = {
    Reason.PARTITION_CONFIG: "larger than the cluster or partition",
    Reason.PARTITION_NODE_LIMIT: "larger than the cluster or partition",
    Reason.PARTITION_TIME_LIMIT: "longer than the partition allows",
}


@mypyc_attr(serializable=True)
class Schedule:
    """`jobs[i]` is what became of `arrivals[i]`: for an array or heterogeneous job, its first."""

    def __init__(
        self,
        controller: Controller,
        arrivals: list[Arrival],
        jobs: list[Job],
        skipped: Counter[str],
    ) -> None:
        self.controller = controller
        self.arrivals = arrivals
        self.jobs = jobs
        self.skipped = skipped


def replay(
    workload: Workload, controller: Controller, progress: Callable[[int], None] | None = None
) -> Schedule:
    """Submit each arrival on time, and go on until every job has ended or nothing can happen.

    Jobs that the cluster refuses, or that never end, are counted as skipped.
    `progress` is now and then given the number of jobs that have ended.
    """
    run = _Run(controller, workload.skipped.copy())
    arrivals = workload.arrivals
    for done in range(0, len(arrivals), _BATCH):
        if progress:
            progress(controller.ended)
        run.submit(arrivals[done : done + _BATCH])
        controller.forget_old_jobs()
    return run.finish(progress)


class _Run:
    def __init__(self, controller: Controller, skipped: Counter[str]) -> None:
        self.controller = controller
        self.skipped = skipped
        self.arrivals: list[Arrival] = []
        self.jobs: list[Job] = []
        self._job_ids: dict[int, int] = {}  # by arrival, filled in when a dependency needs it
        self._indexed = 0
        self._moved: dict[JobRequest, JobRequest] = {}  # so that equal requests stay one object
        self._orders: list[tuple[Millis, int, bool]] = []  # when, which job, and cancel or release

    def submit(self, arrivals: list[Arrival]) -> None:
        controller, orders = self.controller, self._orders
        for arrival in arrivals:
            while orders and orders[0][0] < arrival.at:
                self._cancel_or_release(*heappop(orders))
            controller.advance(arrival.at, False)
            request = arrival.request
            if request.dependencies:
                request = self._with_job_ids(request)
            try:
                job = controller.submit(request, arrival.work)
            except RefusedError as error:
                if not (job_elsewhere := self._refused(arrival, request, error)):
                    continue
                job = job_elsewhere
            self.arrivals.append(arrival)
            self.jobs.append(job)
            if arrival.cancel_at is not None:
                heappush(orders, (arrival.cancel_at, job.id, True))
            if arrival.release_at is not None:
                heappush(orders, (arrival.release_at, job.id, False))
            if arrival.parts:
                for offset, work in enumerate(arrival.parts, 1):
                    controller.hardware.accept(job.id + offset, work)

    def _refused(self, arrival: Arrival, request: JobRequest, error: RefusedError) -> Job | None:
        """A job from a partition that this cluster lacks goes to the default one."""
        if error.refusal is Refusal.INVALID_PARTITION:
            if request not in self._moved:
                parts = tuple(replace(part, partitions=()) for part in request.components)
                self._moved[request] = replace(request, partitions=(), components=parts)
            try:
                return self.controller.submit(self._moved[request], arrival.work)
            except RefusedError as second:
                error = second
        self.skipped[f"refused: {error.refusal.name.lower().replace('_', ' ')}"] += 1
        return None

    def _with_job_ids(self, request: JobRequest) -> JobRequest:
        ids = self._job_ids
        for index in range(self._indexed, len(self.jobs)):
            ids[self.arrivals[index].id] = self.jobs[index].id
        self._indexed = len(self.jobs)
        known = tuple([replace(each, job=ids.get(each.job, 0)) for each in request.dependencies])
        return replace(request, dependencies=known)

    def _cancel_or_release(self, time: Millis, job_id: int, cancel: bool) -> None:
        controller = self.controller
        controller.advance(time, False)
        for job in controller.find(job_id):
            if not job.finished:
                (controller.cancel if cancel else controller.release)(job, job.user)

    def finish(self, progress: Callable[[int], None] | None) -> Schedule:
        controller = self.controller
        while self._orders:
            self._cancel_or_release(*heappop(self._orders))
        controller.run_dry(progress)
        if controller.unfinished:
            stuck = [job for job in self.jobs if job.end is None]
            ended = [job.end is not None for job in self.jobs]
            reasons = map(controller.reason, stuck)
            self.skipped.update(_CAUSES.get(each, f"never started: {each}") for each in reasons)
            self.arrivals = [each for each, kept in zip(self.arrivals, ended, strict=True) if kept]
            self.jobs = [job for job in self.jobs if job.end is not None]
        return Schedule(controller, self.arrivals, self.jobs, self.skipped)
