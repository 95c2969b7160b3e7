"""WfCommons' WfFormat, versions 1.0 to 1.6.

Two keys of a task's execution are our own: `nodeCount` and `timeLimitInSeconds`.
"""

import re
from functools import cache
from math import ceil
from typing import Annotated, Final, TypeAlias

import msgspec
from msgspec import Meta, Struct

from simcore.cluster.requests import Resources
from simcore.errors import InputError
from simcore.units import MINUTE, SECOND
from simcore.workloads.workflows import WorkflowTask, workflow
from simcore.workloads.workload import Workload

_Amount: TypeAlias = Annotated[float, Meta(ge=0, le=1e9)]
_Name: TypeAlias = str | int
_EPOCH: Final = "1970-01-01T00:00:00Z"


class _Task(Struct, rename="camel", omit_defaults=True, gc=False):
    """Since 1.5, a task's specification and its execution are separate records."""

    name: _Name | None = None
    id: _Name | None = None
    parents: tuple[_Name, ...] | None = None
    children: tuple[_Name, ...] | None = None
    runtime_in_seconds: _Amount | None = None
    runtime: _Amount | None = None  # until 1.3
    core_count: _Amount | None = None
    cores: _Amount | None = None  # until 1.4
    memory_in_bytes: Annotated[float, Meta(le=1e18)] | None = None
    node_count: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    time_limit_in_seconds: _Amount | None = None


class _Tasks(Struct, rename="camel"):
    tasks: list[_Task] = []
    makespan_in_seconds: _Amount | None = None


class _Workflow(Struct, rename="camel"):
    specification: _Tasks | None = None
    execution: _Tasks | None = None
    tasks: list[_Task] = []  # 1.3 and 1.4
    jobs: list[_Task] = []  # until 1.2
    makespan_in_seconds: _Amount | None = None  # 1.4
    makespan: _Amount | None = None  # until 1.3


class _Instance(Struct):
    workflow: _Workflow
    name: str | None = None


def read_workflow(text: str, *, whole_nodes: bool = True, memory: bool = False) -> Workload:
    """With `whole_nodes` a task's cores may lie on several nodes; otherwise they share one."""
    instance = _decode(text)
    found = instance.workflow
    listed = found.specification.tasks if found.specification else found.tasks or found.jobs
    if not listed:
        raise InputError("the workflow holds no task")
    # Parents are named by id since 1.5. Before that they mostly go by name.
    names = [
        str(task.name if task.id is None or (task.name and not found.specification) else task.id)
        for task in listed
    ]
    places = {str(task.id): place for place, task in enumerate(listed) if task.id is not None}
    own: dict[str, int] = {}
    for place, name in enumerate(names):
        if own.setdefault(name, place) != place:
            raise InputError(f"two tasks are called {name!r}")
    parents = _parents(listed, names, places | own)
    executed = {str(task.id): task for task in found.execution.tasks} if found.execution else {}

    @cache
    def resources(nodes: int | None, cores: int, megabytes: int) -> Resources:
        if nodes:
            return Resources(min_nodes=nodes, exclusive=True)
        if whole_nodes:
            return Resources(tasks=cores)
        return Resources(tasks=1, cpus_per_task=cores, memory_per_node=megabytes or None)

    tasks = []
    for name, task, before in zip(names, listed, parents, strict=True):
        run = executed.get(name, task)
        seconds = run.runtime if run.runtime_in_seconds is None else run.runtime_in_seconds
        if seconds is None:
            raise InputError(f"task {name!r} has no runtimeInSeconds")
        run_time = max(1, round(seconds * SECOND))
        limit = round((run.time_limit_in_seconds or 0) * SECOND) or ceil(run_time / MINUTE) * MINUTE
        megabytes = max(0, ceil((run.memory_in_bytes or 0) / 2**20)) if memory else 0
        asked = resources(run.node_count, ceil(run.core_count or run.cores or 1), megabytes)
        tasks.append(WorkflowTask(name, before, run_time, limit, asked))
    made = workflow(instance.name or "", tasks)
    if recorded := (found.execution or found).makespan_in_seconds or found.makespan:
        made.header["Makespan"] = str(round(recorded))
    return made


def _decode(text: str) -> _Instance:
    try:
        return msgspec.json.decode(text, type=_Instance, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"this is not WfFormat: {error}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        place = re.search(r" \(byte (\d+)\)", str(error))
        line = text.encode().count(b"\n", 0, int(place[1]) if place else None) + 1
        cause = str(error).replace(place[0], "") if place else "the file is cut short"
        raise InputError(f"line {line}: {cause}") from None


def _parents(listed: list[_Task], names: list[str], places: dict[str, int]) -> list[list[int]]:
    """An edge counts whichever of its ends names it."""
    parents: list[list[int]] = [[] for _ in listed]
    for place, task in enumerate(listed):
        try:
            parents[place] += [places[str(parent)] for parent in task.parents or ()]
            for child in task.children or ():
                parents[places[str(child)]].append(place)
        except KeyError as error:
            raise InputError(f"task {names[place]!r} names {error}, which is no task") from None
    return [sorted(set(each)) for each in parents]


def write_workflow(workload: Workload) -> bytes:
    """As version 1.5. It has never run, so its dates and its makespan are zero."""
    arrivals = workload.arrivals
    names = {arrival.id: arrival.label for arrival in arrivals}
    children: dict[int, list[str]] = {arrival.id: [] for arrival in arrivals}
    for arrival in arrivals:
        for dependency in arrival.request.dependencies:
            children[dependency.job].append(arrival.label)
    specified = [
        _Task(
            arrival.label,
            arrival.label,
            tuple([names[each.job] for each in arrival.request.dependencies]),
            tuple(children[arrival.id]),
        )
        for arrival in arrivals
    ]
    executed = [
        _Task(
            id=arrival.label,
            runtime_in_seconds=arrival.work.run_time / SECOND,
            node_count=arrival.request.resources.min_nodes,
            time_limit_in_seconds=(arrival.request.time_limit or 0) / SECOND,
        )
        for arrival in arrivals
    ]
    execution = {"makespanInSeconds": 0, "executedAt": _EPOCH, "tasks": executed}
    instance = {
        "name": workload.header["Workflow"],
        "createdAt": _EPOCH,
        "schemaVersion": "1.5",
        "workflow": {"specification": {"tasks": specified}, "execution": execution},
    }
    # A task on each line. No name that the generator makes holds a brace.
    return msgspec.json.encode(instance).replace(b"},{", b"},\n{") + b"\n"
