"""What a replay gives back."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Final

from msgspec import Raw, json

from simcore.cluster.jobs import Job
from simcore.reports import columns
from simcore.reports.figures import JobRow, Summary
from simcore.reports.metrics import Runs, critical_path, summarise
from simcore.reports.sections import Section
from simcore.workloads.replaying import Schedule

CSV_HEADER: Final = ",".join(JobRow._fields).encode() + b"\n"


class Result:
    """One workload, scheduled. `pandas.DataFrame(result.jobs)` is its table."""

    def __init__(
        self,
        schedule: Schedule,
        policy: str,
        sections: Sequence[Section] = (),
        header: Mapping[str, str] | None = None,
        caveats: Sequence[str] = (),
    ) -> None:
        self.schedule = schedule
        self.policy = policy
        self.sections = tuple(sections)
        self.skipped: Counter[str] = schedule.skipped
        self.header = header or {}  # of the workload
        self.caveats = tuple(caveats)  # what could have changed the answer, and was not used
        nodes = schedule.controller.nodes
        self.cluster_cpus = nodes.cpus(nodes.all)

    @cached_property
    def jobs(self) -> list[JobRow]:
        """In order of id."""
        return [JobRow._make(row) for page in self._pages(lambda text: text) for row in page]

    @cached_property
    def summary(self) -> Summary:
        chain = critical_path(self.schedule) if "Workflow" in self.header else None
        return summarise(self.runs, self.cluster_cpus, chain)

    @property
    def recorded_makespan(self) -> int | None:
        """Of a workflow, whose file has no times of its tasks' starts."""
        written = self.header.get("Makespan", "")
        return int(written) if "Workflow" in self.header and written.isdecimal() else None

    @cached_property
    def states(self) -> Counter[str]:
        return columns.states(self.schedule)

    @property
    def faults(self) -> bytes:
        """The recorded fault trace, which is itself a scenario file."""
        return b"".join(section.files.get("faults", b"") for section in self.sections)

    @cached_property
    def runs(self) -> Runs:
        every = self._every_job
        return every if all(every.nodes) else every.only(every.nodes)

    def csv_rows(self) -> bytes:
        """The lines below `CSV_HEADER`."""
        # A JSON array of numbers and raw cells is a CSV row in brackets, and is written in C.
        encode = json.Encoder().encode_lines
        pages = self._pages(lambda text: Raw(csv_cell(text or "").encode()))
        return b"".join([encode(page)[1:-2].replace(b"]\n[", b"\n") + b"\n" for page in pages])

    def other_parts(self, job: Job) -> list[Job]:
        """Of a heterogeneous job, whose row counts them all."""
        return self._other_parts.get(job.id, [])

    @cached_property
    def _other_parts(self) -> dict[int, list[Job]]:
        return columns.other_parts(self.schedule)

    @cached_property
    def _every_job(self) -> Runs:
        return columns.every_job(self.schedule, self.other_parts)

    def _pages(self, cell: Callable[[str | None], object]) -> Iterator[list[Any]]:
        return columns.pages(self.schedule, self._every_job, self.policy, cell)


def csv_cell(text: str) -> str:
    """Users' text on one line, which a spreadsheet does not take for a formula."""
    text = " ".join(text.splitlines())
    if text.startswith(("=", "+", "-", "@", "\t")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text
