"""Jobs that wait for one another, submitted held and released at once."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import Final

from msgspec import Struct

from simcore.cluster.requests import Dependency, DependencyKind, JobRequest, Resources
from simcore.errors import InputError
from simcore.hardware.work import Work
from simcore.units import Millis
from simcore.workloads.workload import Arrival, Workload

USER: Final = "user1"


class WorkflowTask(Struct, frozen=True, gc=False):
    name: str
    parents: Sequence[int]  # places in the list of tasks
    run_time: Millis
    limit: Millis
    resources: Resources


def workflow(name: str, tasks: Sequence[WorkflowTask]) -> Workload:
    """Tasks keep their numbers, from 1, but each is submitted after its parents."""
    after = [Dependency(DependencyKind.AFTER_OK, place + 1) for place in range(len(tasks))]
    arrivals = []
    for place in _parents_first(tasks):
        task = tasks[place]
        request = JobRequest(
            USER,
            task.resources,
            task.limit,
            task.name,
            hold=True,
            dependencies=tuple([after[parent] for parent in task.parents]),
            kill_on_invalid_dependency=True,
        )
        work = Work(task.run_time)
        arrivals.append(Arrival(place + 1, 0, request, work, release_at=0, label=task.name))
    return Workload(arrivals, header={"Workflow": name})


def _parents_first(tasks: Sequence[WorkflowTask]) -> Sequence[int]:
    if all(parent < place for place, task in enumerate(tasks) for parent in task.parents):
        return range(len(tasks))
    children: list[list[int]] = [[] for _ in tasks]
    for place, task in enumerate(tasks):
        for parent in task.parents:
            children[parent].append(place)
    awaited = [len(task.parents) for task in tasks]
    ready = [place for place, count in enumerate(awaited) if not count]
    order = []
    while ready:
        order.append(place := heappop(ready))
        for child in children[place]:
            awaited[child] -= 1
            if not awaited[child]:
                heappush(ready, child)
    if len(order) < len(tasks):
        place = next(place for place, count in enumerate(awaited) if count)
        seen = set()
        while place not in seen:
            seen.add(place)
            place = next(parent for parent in tasks[place].parents if awaited[parent])
        raise InputError(f"task {tasks[place].name!r} waits for itself, through its parents")
    return order
