"""Turns the records of a dump into arrivals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Final

from msgspec.structs import replace

from simcore.cluster.requests import Dependency, DependencyKind, JobRequest, Resources
from simcore.cluster.spec import Gres
from simcore.cluster.states import JobState
from simcore.errors import InputError
from simcore.hardware.work import Work
from simcore.units import MINUTE, Millis
from simcore.workloads.sacct.records import Record, is_step, read_record
from simcore.workloads.sacct.rows import SUGGESTION, Row, read_rows
from simcore.workloads.workload import Arrival, Workload

_NEEDED: Final = {
    "Submit": ("submit",),
    "Start": ("start",),
    "End": ("end", "elapsed", "elapsedraw"),
    "NNodes": ("nnodes", "allocnodes", "ncpus", "alloccpus", "alloctres", "reqtres"),
}
_DEPENDENCY: Final = re.compile(r"\s(?:-d\s*|--dependency[=\s])[\"']?([a-z]+:[\w:,]+)")
_KINDS: Final = {kind.value: kind for kind in DependencyKind}
_UNFINISHED: Final = (JobState.PENDING, JobState.RUNNING)


def read_sacct(
    text: str, *, detailed: bool = False, whole_nodes: bool = True, fields: Sequence[str] = ()
) -> Workload:
    """`detailed` keeps what Slurm would also know: outcomes, cancellations and dependencies.

    With `whole_nodes` a job asks only for its nodes; otherwise for its CPUs, memory and GPUs too.
    """
    skipped: Counter[str] = Counter()
    groups: dict[object, list[Record]] = {}
    for record in _usable(read_rows(text, fields), skipped, detailed):
        leader, plus, offset = record.label.partition("+")
        together = detailed and plus and offset.isdecimal()
        groups.setdefault((leader, record.submit) if together else id(record), []).append(record)
    if not groups and not skipped:
        raise InputError("the dump holds no job")
    ordered = sorted(groups.values(), key=lambda parts: parts[0].submit)
    # Array tasks and requeued jobs share a number, and all but the first need a new one.
    spare = count(max((parts[0].number for parts in ordered), default=0) + 1)
    ids: dict[int, list[int]] = {}
    arrivals = []
    for parts in ordered:
        arrival_id = next(spare) if parts[0].number in ids else parts[0].number
        arrival = _arrival(arrival_id, parts, whole_nodes, detailed)
        arrivals.append(_with_conditions(arrival, parts[0], ids) if detailed else arrival)
        ids.setdefault(parts[0].number, []).append(arrival_id)
    return Workload(arrivals, skipped)


def _usable(
    rows: Iterator[tuple[int, Row | None]], skipped: Counter[str], detailed: bool
) -> Iterator[Record]:
    records: dict[tuple[str, Millis, Millis | None], Record] = {}
    for line, row in rows:
        if row is None or is_step(row):
            skipped["a job step" if row else "columns run together"] += 1
            continue
        if not records:
            _check_columns(row)
        try:
            record = read_record(row)
        except ValueError as error:
            raise InputError(f"line {line}: {error}") from None
        # Of two rows for one run, the later is fuller. Ids that sacct cut short may differ.
        key = record.label + str(line) * record.label.endswith("+"), record.submit, record.start
        skipped["listed twice"] += key in records
        records[key] = record
    for record in records.values():
        if reason := _unusable(record, detailed):
            skipped[reason] += 1
        else:
            yield record
    skipped += Counter()  # drops the reasons that were never met


def _check_columns(row: Row) -> None:
    if missing := [name for name, any_of in _NEEDED.items() if not row.keys() & any_of]:
        raise InputError(f"the dump has no {', '.join(missing)}. Make one with: {SUGGESTION}")


def _unusable(record: Record, detailed: bool) -> str:
    if record.end is None:
        return "still pending" if record.start is None else "still running"
    if record.start is None and not detailed:
        return "never started"
    if record.end < (record.start or record.submit):
        return "impossible times"
    return "" if record.nodes or record.cpus else "no processors"


def _arrival(arrival_id: int, parts: list[Record], whole_nodes: bool, detailed: bool) -> Arrival:
    first = parts[0]
    request, *components = [_request(part, whole_nodes, detailed) for part in parts]
    work, *other_work = [_work(part, detailed) for part in parts]
    return Arrival(
        arrival_id,
        first.submit,
        replace(request, components=tuple(components)) if components else request,
        work,
        recorded_wait=None if first.start is None else max(0, first.start - first.submit),
        cancel_at=first.end if first.start is None else None,
        parts=tuple(other_work),
        label=first.label,
    )


def _run_time(record: Record) -> Millis:
    if record.start is None or record.end is None:
        # It never ran. Should it start here, it runs until its owner cancels it.
        return record.limit or (record.end or record.submit) - record.submit + MINUTE
    return record.end - record.start


def _work(record: Record, detailed: bool) -> Work:
    if not detailed or record.state in _UNFINISHED:
        return Work(_run_time(record))
    # Its next run is a record of its own.
    state = JobState.PREEMPTED if record.state is JobState.REQUEUED else record.state
    return Work(_run_time(record), state, record.exit_code)


def _request(record: Record, whole_nodes: bool, detailed: bool) -> JobRequest:
    if whole_nodes:
        resources = _resources(record.nodes or record.cpus)
    else:
        resources = _resources(
            record.nodes, max(record.cpus, record.nodes), record.memory, record.gpus
        )
    limit = record.limit or max(1, -(-_run_time(record) // MINUTE)) * MINUTE
    partitions = record.partitions if detailed or not whole_nodes else ()
    return JobRequest(record.user, resources, limit, record.name, partitions, requeue=False)


@lru_cache(maxsize=4096)
def _resources(nodes: int, cpus: int = 0, memory: int = 0, gpus: int = 0) -> Resources:
    return Resources(
        min_nodes=nodes or None,
        tasks=cpus or None,
        memory_per_node=memory // (nodes or 1) or None,
        gpus=Gres("gpu", "", gpus) if gpus else None,
    )


def _with_conditions(arrival: Arrival, record: Record, ids: dict[int, list[int]]) -> Arrival:
    """Its dependencies, if its command line names any; else the time when it became eligible."""
    written = _DEPENDENCY.search(record.command_line)
    dependencies = [
        Dependency(_KINDS[kind], earlier)
        for kind, *jobs in (part.split(":") for part in (written[1].split(",") if written else ()))
        for job in jobs
        if kind in _KINDS and job.isdecimal()
        for earlier in ids.get(int(job[:12]), ())
    ]
    if dependencies:
        request = replace(
            arrival.request, dependencies=tuple(dependencies), kill_on_invalid_dependency=True
        )
    elif record.eligible and record.eligible > record.submit:
        request = replace(arrival.request, begin=record.eligible)
    else:
        return arrival
    return arrival.asking(request)
