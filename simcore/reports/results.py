"""What a replay gives back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, repeat
from typing import Any, Final, NamedTuple

from msgspec import Raw, json
from msgspec.structs import astuple

from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.reports.metrics import Runs, Summary, critical_path, summarise
from simcore.reports.sections import Section
from simcore.units import SECOND
from simcore.workloads.replaying import Schedule


class JobRow(NamedTuple):
    """Times are in seconds. A job that never ran has no nodes, and starts when it ends."""

    job_id: int
    submit: int
    start: int
    end: int
    nodes: int
    label: str  # what its file calls it, if that is not `job_id`
    state: str
    user: str
    partition: str
    cpus: int
    limit: int | None
    recorded_wait: int | None
    policy: str


CSV_HEADER: Final = ",".join(JobRow._fields).encode() + b"\n"


class Result:
    """One workload, scheduled. `pandas.DataFrame(result.jobs)` is its table."""

    def __init__(
        self,
        schedule: Schedule,
        policy: str,
        sections: Sequence[Section] = (),
        *,
        workflow: bool = False,
    ) -> None:
        self.schedule = schedule
        self.policy = policy
        self.sections = tuple(sections)
        self.skipped: Counter[str] = schedule.skipped
        self._workflow = workflow
        nodes = schedule.controller.nodes
        self.cluster_cpus = nodes.cpus(nodes.all)

    @cached_property
    def jobs(self) -> list[JobRow]:
        """In order of id."""
        rows = map(JobRow._make, zip(*self._columns(), repeat(self.policy)))
        return sorted(rows, key=lambda row: row.job_id)

    @cached_property
    def summary(self) -> Summary:
        chain = critical_path(self.schedule) if self._workflow else None
        return summarise(self.runs, self.cluster_cpus, chain)

    @cached_property
    def states(self) -> Counter[str]:
        return Counter({str(state): count for state, count in Counter(self._states).items()})

    @property
    def faults(self) -> bytes:
        """The recorded fault trace, which is itself a scenario file."""
        return b"".join(section.files.get("faults", b"") for section in self.sections)

    @cached_property
    def runs(self) -> Runs:
        every = self._every_job
        return every if all(every.nodes) else _kept(every, every.nodes)

    def recorded_runs(self) -> Runs | None:
        """The same jobs as the real machine started them, if the workload says when."""
        every, waits = self._every_job, self._recorded_waits
        known = [nodes and wait is not None for nodes, wait in zip(every.nodes, waits, strict=True)]
        if not any(known):
            return None
        runs = _kept(every, known)
        starts = [
            at + (wait or 0) for at, wait in zip(runs.submit, compress(waits, known), strict=True)
        ]
        runs.end = [
            new + end - old for new, old, end in zip(starts, runs.start, runs.end, strict=True)
        ]
        runs.start = starts
        return runs

    def csv_rows(self) -> bytes:
        """The lines below `CSV_HEADER`."""
        ids, *columns = self._columns()
        for index in (4, 5, 6, 7):
            cells = {text: Raw(csv_cell(text).encode()) for text in set(columns[index])}
            columns[index] = list(map(cells.__getitem__, columns[index]))
        for index in (9, 10):
            if None in columns[index]:
                blank = Raw(b"")
                columns[index] = [blank if cell is None else cell for cell in columns[index]]
        rows: Iterable[Any] = zip(ids, *columns, repeat(Raw(csv_cell(self.policy).encode())))
        if ids != sorted(ids):
            rows = sorted(rows, key=lambda row: row[0])
        # A JSON array of numbers and raw cells is a CSV row in brackets, and is written in C.
        return json.Encoder().encode_lines(rows).replace(b"]\n[", b"\n")[1:-2] + b"\n"

    def other_parts(self, job: Job) -> list[Job]:
        """Of a heterogeneous job, whose row counts them all."""
        return self._other_parts.get(job.id, [])

    @cached_property
    def _other_parts(self) -> dict[int, list[Job]]:
        parts: dict[int, dict[int, Job]] = {}
        if leaders := {job.id for job in self.schedule.jobs if job.het_size}:
            for job in self.schedule.controller.history(leaders):
                if job.het_offset:
                    parts.setdefault(job.het_id, {})[job.id] = job
        return {leader: list(others.values()) for leader, others in parts.items()}

    @cached_property
    def _every_job(self) -> Runs:
        jobs = self.schedule.jobs
        every = Runs(
            [arrival.at // SECOND for arrival in self.schedule.arrivals],
            [(job.start or 0) // SECOND for job in jobs],
            [(job.end or 0) // SECOND for job in jobs],
            [job.node_count for job in jobs],
            [job.cpus for job in jobs],
            [job.request.user for job in jobs],
        )
        for index, job in enumerate(jobs if self._other_parts else ()):
            for part in self.other_parts(job):
                every.end[index] = max(every.end[index], (part.end or 0) // SECOND)
                every.nodes[index] += part.node_count
                every.cpus[index] += part.cpus
        return every

    @cached_property
    def _states(self) -> list[str]:
        return [job.state for job in self.schedule.jobs]

    @cached_property
    def _recorded_waits(self) -> list[int | None]:
        return [
            (wait := arrival.recorded_wait) and wait // SECOND for arrival in self.schedule.arrivals
        ]

    def _columns(self) -> list[list[Any]]:
        arrivals, jobs, every = self.schedule.arrivals, self.schedule.jobs, self._every_job
        return [
            [arrival.id for arrival in arrivals],
            every.submit,
            every.start,
            every.end,
            every.nodes,
            [arrival.label for arrival in arrivals],
            self._states,
            every.user,
            [job.demand.partition for job in jobs],
            every.cpus,
            [job.limit // SECOND if job.limit < UNLIMITED else None for job in jobs],
            self._recorded_waits,
        ]


def _kept(runs: Runs, wanted: Sequence[object]) -> Runs:
    return Runs(*(list(compress(column, wanted)) for column in astuple(runs)))


def csv_cell(text: str) -> str:
    """Users' text on one line, which a spreadsheet does not take for a formula."""
    text = " ".join(text.splitlines())
    if text.startswith(("=", "+", "-", "@", "\t")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
