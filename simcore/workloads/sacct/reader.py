"""Turns the records of a dump into arrivals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Final

from msgspec.structs import replace

from simcore.cluster.requests import NEVER, Dependency, DependencyKind, JobRequest, Resources
from simcore.cluster.spec import Gres
from simcore.cluster.states import JobState
from simcore.errors import InputError
from simcore.hardware.work import Work
from simcore.units import MINUTE, Millis
from simcore.workloads.sacct.cells import Row
from simcore.workloads.sacct.records import Record, is_step, read_record
from simcore.workloads.sacct.rows import SUGGESTION, read_rows
from simcore.workloads.workload import Arrival, Workload, jobs_text

_NEEDED: Final = {
    "Submit": ("submit",),
    "Start": ("start",),
    "End": ("end", "elapsed", "elapsedraw"),
    "NNodes": ("nnodes", "allocnodes", "ncpus", "alloccpus", "alloctres", "reqtres"),
}
_WANTED: Final = {
    "User": ("user", "uid"),
    "Account": ("account",),
    "QOS": ("qos",),
    "Partition": ("partition",),
    "Eligible": ("eligible",),
    "Timelimit": ("timelimit", "timelimitraw"),
    "NCPUS": ("ncpus", "alloccpus", "reqcpus", "alloctres", "reqtres"),
    "ReqMem": ("reqmem", "alloctres", "reqtres"),
    "AllocTRES": ("alloctres", "reqtres", "reqgres", "allocgres"),
    "Constraints": ("constraints",),
}
_DEPENDENCY: Final = re.compile(r"\s(?:-d\s*|--dependency[=\s])[\"']?([a-z]+:[\w:,]+)")
_KINDS: Final = {kind.value: kind for kind in DependencyKind}
_UNFINISHED: Final = (JobState.PENDING, JobState.RUNNING)
_PUT_BACK: Final = (JobState.PREEMPTED, JobState.REQUEUED)
# Each further run of such a job is a record of its own.
_CUT_OFF: Final = (*_PUT_BACK, JobState.NODE_FAIL, JobState.BOOT_FAIL)


def read_sacct(
    text: str,
    *,
    detailed: bool = False,
    whole_nodes: bool = True,
    preempts: bool = False,
    fields: Sequence[str] = (),
) -> Workload:
    """`detailed` keeps what Slurm would also know: outcomes and dependencies.

    With `whole_nodes` a job asks only for its nodes; otherwise for its CPUs, memory and GPUs too.
    If the cluster `preempts`, the runs of a requeued job are one job, for it to preempt anew.
    """
    skipped: Counter[str] = Counter()
    records, columns = _read_records(read_rows(text, fields), skipped)
    records = list(_usable(_last_runs(records) if preempts else records, skipped))
    if not records and not +skipped:
        raise InputError("the dump holds no job")
    groups: dict[object, list[Record]] = {}
    for record in records:
        leader, plus, offset = record.label.partition("+")
        together = detailed and plus and offset.isdecimal()
        groups.setdefault((leader, record.submit) if together else id(record), []).append(record)
    ordered = sorted(groups.values(), key=lambda parts: (parts[0].submit, parts[0].number))
    # Array tasks and requeued jobs share a number, and all but the first need a new one.
    spare = count(max((parts[0].number for parts in ordered), default=0) + 1)
    ids: dict[int, list[int]] = {}
    arrivals = []
    for parts in ordered:
        arrival_id = next(spare) if parts[0].number in ids else parts[0].number
        arrival = _arrival(arrival_id, parts, whole_nodes, detailed)
        arrivals.append(_with_conditions(arrival, parts[0], ids) if detailed else arrival)
        ids.setdefault(parts[0].number, []).append(arrival_id)
    lacks = tuple(_missing(_WANTED, columns))
    return Workload(arrivals, +skipped, None, lacks, _caveats(records, whole_nodes, detailed))


def _read_records(
    rows: Iterator[tuple[int, Row | None]], skipped: Counter[str]
) -> tuple[list[Record], set[str]]:
    """The jobs' records, and the names of the dump's columns."""
    records: dict[tuple[str, Millis, Millis | None], Record] = {}
    columns: set[str] = set()
    for line, row in rows:
        if row is None or is_step(row):
            skipped["a job step" if row else "columns run together"] += 1
            continue
        if not columns and (missing := _missing(_NEEDED, columns := set(row))):
            raise InputError(f"the dump has no {', '.join(missing)}. Make one with: {SUGGESTION}")
        try:
            record = read_record(row)
        except ValueError as error:
            raise InputError(f"line {line}: {error}") from None
        # Of two rows for one run, the later is fuller. Ids that sacct cut short may differ.
        key = record.label + str(line) * record.label.endswith("+"), record.submit, record.start
        skipped["listed twice"] += key in records
        records[key] = record
    return list(records.values()), columns


def _missing(wanted: Mapping[str, Sequence[str]], columns: set[str]) -> list[str]:
    return [name for name, any_of in wanted.items() if columns.isdisjoint(any_of)]


def _last_runs(records: list[Record]) -> Iterator[Record]:
    """A job that was put back and ran again is its last run, submitted when its first was."""
    put_back: dict[str, Record] = {}
    for record in sorted(records, key=lambda record: (record.submit, record.start or NEVER)):
        ran = record.start is not None and record.end is not None
        if ran and (first := put_back.pop(record.label, None)):
            record = replace(record, submit=first.submit, eligible=first.eligible)
        if ran and record.state in _PUT_BACK and not record.label.endswith("+"):
            put_back[record.label] = record
        else:
            yield record
    yield from put_back.values()


def _usable(records: Iterable[Record], skipped: Counter[str]) -> Iterator[Record]:
    for record in records:
        if reason := _unusable(record):
            skipped[reason] += record.jobs
        else:
            yield record


def _unusable(record: Record) -> str:
    if record.end is None:
        return "still pending" if record.start is None else "still running"
    if record.start is None:
        return "never started"
    if record.end < record.start:
        return "impossible times"
    return "" if record.nodes or record.cpus else "no processors"


def _caveats(records: list[Record], whole_nodes: bool, detailed: bool) -> tuple[str, ...]:
    counts = {
        "Reservations are not replayed, so jobs that ran in one queue like any other": sum(
            record.reserved for record in records
        ),
        "On identical whole nodes, GPUs and features are not replayed": whole_nodes
        and sum(bool(record.gres or record.constraint) for record in records),
        "Only the policy slurm makes jobs wait for their holds and dependencies": not detailed
        and sum((record.eligible or 0) > record.submit + MINUTE for record in records),
    }
    return tuple(f"{text} ({jobs_text(jobs)})." for text, jobs in counts.items() if jobs)


def _arrival(arrival_id: int, parts: list[Record], whole_nodes: bool, detailed: bool) -> Arrival:
    first = parts[0]
    request, *components = [_request(part, whole_nodes, detailed) for part in parts]
    work, *other_work = [_work(part, detailed) for part in parts]
    return Arrival(
        arrival_id,
        first.submit,
        replace(request, components=tuple(components)) if components else request,
        work,
        recorded_wait=max(0, (first.start or 0) - first.submit),
        parts=tuple(other_work),
        label=first.label,
    )


def _run_time(record: Record) -> Millis:
    return (record.end or 0) - (record.start or 0)


def _work(record: Record, detailed: bool) -> Work:
    if not detailed or record.state in _UNFINISHED:
        return Work(_run_time(record))
    state = JobState.PREEMPTED if record.state is JobState.REQUEUED else record.state
    return Work(_run_time(record), state, record.exit_code)


# Equal jobs share one request, by which the scheduler quickly knows that they are alike.
_shared_request: Final = lru_cache(maxsize=4096)(JobRequest)


def _request(record: Record, whole_nodes: bool, detailed: bool) -> JobRequest:
    if whole_nodes:
        resources = _resources(record.nodes or record.cpus)
    else:
        cpus = max(record.cpus, record.nodes)
        resources = _resources(record.nodes, cpus, record.memory, record.gres, record.constraint)
    return _shared_request(
        record.user,
        resources,
        record.limit or max(1, -(-_run_time(record) // MINUTE)) * MINUTE,
        record.name,
        record.partitions if detailed or not whole_nodes else (),
        record.account,
        record.qos,
        licenses=record.licenses,
        requeue=False if record.state in _CUT_OFF else None,
    )


@lru_cache(maxsize=4096)
def _resources(
    nodes: int, cpus: int = 0, memory: int = 0, gres: tuple[Gres, ...] = (), constraint: str = ""
) -> Resources:
    """What divides evenly is taken to have been asked for on each node."""
    share = nodes or 1
    gpus = [each for each in gres if each.name == "gpu"]
    uneven = bool(gpus) and (not nodes or any(each.count % share for each in gpus))
    kind = gpus[0].type if len(gpus) == 1 else ""
    on_each = (each for each in gres if not (uneven and each.name == "gpu"))
    return Resources(
        min_nodes=nodes or None,
        tasks=cpus or None,
        tasks_per_node=cpus // nodes if nodes > 1 and cpus and not cpus % nodes else None,
        memory_per_node=memory // share or None,
        gres=tuple(replace(each, count=max(1, each.count // share)) for each in on_each),
        gpus=Gres("gpu", kind, sum(each.count for each in gpus)) if uneven else None,
        constraint=constraint,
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
