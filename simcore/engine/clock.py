"""Simulated time, and the timers that jobs wait on."""

from heapq import heapify, heappop, heappush
from typing import TypeAlias

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.engine.state import ControllerState
from simcore.hardware.work import Work
from simcore.units import Millis

Timer: TypeAlias = tuple[Millis, int, Job, Work | None, Millis]
"""When it is due, its number and its job. For a job that is not driven, its work and true end."""


@mypyc_attr(serializable=True)
class Clock:
    def __init__(self, state: ControllerState) -> None:
        self.now, self.started_at = state.now, state.started_at
        self.revision = state.revision  # grows with every change, so answers can be cached by it
        self.timers_set = state.timers_set

    def save(self, state: ControllerState) -> None:
        state.revision, state.timers_set = self.revision, self.timers_set


@mypyc_attr(serializable=True)
class Timers:
    """A job has one timer at a time, whose number is `job.timer`. Older ones are ignored."""

    def __init__(self, clock: Clock, jobs: dict[int, Job], state: ControllerState, waiting: bool):
        """Takes the stored timers of the jobs that are `waiting`, or else of those with nodes."""
        self._clock = clock
        self.heap: list[Timer] = [
            (time, number, jobs[job_id], work, end)
            for time, number, job_id, work, end in state.timers
            if waiting != bool(jobs[job_id].nodes)
        ]
        heapify(self.heap)

    def set(self, job: Job, time: Millis, work: Work | None = None, end: Millis = 0) -> None:
        job.timer = self._clock.timers_set = self._clock.timers_set + 1
        if time < NEVER:
            heappush(self.heap, (time, job.timer, job, work, end))

    def next_due(self, jobs: int) -> Millis:
        """Also drops replaced timers, once they far outnumber the `jobs` that could have one."""
        heap = self.heap
        if len(heap) > 2 * jobs + 64:
            heap[:] = [timer for timer in heap if timer[1] == timer[2].timer]
            heapify(heap)
        while heap and heap[0][1] != heap[0][2].timer:
            heappop(heap)
        return heap[0][0] if heap else NEVER

    def save(self, state: ControllerState) -> None:
        current = [
            (t, n, job.id, work, end) for t, n, job, work, end in self.heap if n == job.timer
        ]
        state.timers = sorted(state.timers + current)
