"""What a replay gives back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress
from typing import Any, Final, NamedTuple

from msgspec import Raw, json
from msgspec.structs import astuple

from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.reports.metrics import Runs, Summary, critical_path, summarise
from simcore.reports.sections import Section
from simcore.units import SECOND
from simcore.workloads.replaying import Schedule
from simcore.workloads.workload import Arrival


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
_TEXT_COLUMNS: Final = (5, 6, 7, 8, 12)
_OPTIONAL_COLUMNS: Final = (10, 11)
_PAGE: Final = 2048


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
        return [JobRow(*row) for page in self._pages() for row in zip(*page, strict=True)]

    @cached_property
    def summary(self) -> Summary:
        chain = critical_path(self.schedule) if self._workflow else None
        return summarise(self.runs, self.cluster_cpus, chain)

    @cached_property
    def states(self) -> Counter[str]:
        states = Counter([job.state for job in self.schedule.jobs])
        return Counter({str(state): count for state, count in states.items()})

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
        every, waits = self._every_job, _recorded_waits(self.schedule.arrivals)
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
        encode, blank = json.Encoder().encode_lines, Raw(b"")
        cell = cache(lambda text: Raw(csv_cell(text).encode()))
        pages = []
        for columns in self._pages():
            for index in _TEXT_COLUMNS:
                texts = columns[index]
                alike = texts.count(texts[0]) == len(texts)
                columns[index] = [cell(texts[0])] * len(texts) if alike else list(map(cell, texts))
            for index in _OPTIONAL_COLUMNS:
                columns[index] = [blank if each is None else each for each in columns[index]]
            # A JSON array of numbers and raw cells is a CSV row in brackets, and is written in C.
            lines = encode(zip(*columns, strict=True))
            pages += [lines[1:-2].replace(b"]\n[", b"\n"), b"\n"]
        return b"".join(pages)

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

    def _pages(self) -> Iterator[list[list[Any]]]:
        """The columns of JobRow, in order of id and a few thousand rows at a time."""
        arrivals, jobs, every = self.schedule.arrivals, self.schedule.jobs, self._every_job
        ids = [arrival.id for arrival in arrivals]
        whole: list[list[Any]] = [ids, arrivals, jobs, *astuple(every)]
        if ids != sorted(ids):
            order = sorted(range(len(ids)), key=ids.__getitem__)
            whole = [list(map(column.__getitem__, order)) for column in whole]
        for first in range(0, len(ids), _PAGE):
            page = (column[first : first + _PAGE] for column in whole)
            ids, arrivals, jobs, submit, start, end, nodes, cpus, user = page
            yield [
                ids,
                submit,
                start,
                end,
                nodes,
                [arrival.label for arrival in arrivals],
                [job.state for job in jobs],
                user,
                [job.demand.partition for job in jobs],
                cpus,
                [job.limit // SECOND if job.limit < UNLIMITED else None for job in jobs],
                _recorded_waits(arrivals),
                [self.policy] * len(ids),
            ]


def _recorded_waits(arrivals: list[Arrival]) -> list[int | None]:
    return [(wait := arrival.recorded_wait) and wait // SECOND for arrival in arrivals]


def _kept(runs: Runs, wanted: Sequence[object]) -> Runs:
    return Runs(*(list(compress(column, wanted)) for column in astuple(runs)))


def csv_cell(text: str) -> str:
    """Users' text on one line, which a spreadsheet does not take for a formula."""
    text = " ".join(text.splitlines())
    if text.startswith(("=", "+", "-", "@", "\t")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
