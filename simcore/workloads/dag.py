"""Hunhold and Wesner's ranked generator: each job waits for a few jobs of the rank before."""

from math import ceil
from random import Random
from typing import Annotated, Final, TypeAlias

from msgspec import Meta

from simcore.cluster.requests import Resources
from simcore.errors import InputError
from simcore.units import MINUTE, SECOND, parse_span
from simcore.workloads.checking import checked
from simcore.workloads.injections import Span
from simcore.workloads.load import Declared
from simcore.workloads.workflows import WorkflowTask, workflow
from simcore.workloads.workload import Workload

MAX_JOBS: Final = 5_000_000
MAX_EDGES: Final = 20_000_000

Amount: TypeAlias = Annotated[int, Meta(ge=1, le=MAX_JOBS)]
Range: TypeAlias = int | str  # one number, or "LOW-HIGH"


class Dag(Declared, frozen=True, kw_only=True):
    """Give `jobs`, or `ranks` and `jobs_per_rank`. What is left out is chosen to suit the rest."""

    jobs: Amount | None = None
    nodes: Amount | None = None  # of the cluster, which one rank should about fill
    ranks: Amount | None = None
    jobs_per_rank: Range | None = None
    dependencies: Range = "1-3"
    job_nodes: Range | None = None
    run_time: Span = "10min"
    jitter: Annotated[float, Meta(ge=0, le=1)] = 0.2  # the most that a run time is off, as a share

    def __post_init__(self) -> None:
        if not (self.jobs or (self.ranks and self.jobs_per_rank)):
            raise ValueError("give the number of jobs, or the ranks and the jobs per rank")
        if parse_span(self.run_time) < SECOND:
            raise ValueError("the run time must be at least a second")
        _bounds(self.dependencies, 0)
        widest = _bounds(1 if self.job_nodes is None else self.job_nodes)[1]
        if widest > (self.nodes or widest):
            raise ValueError(f"a job of {widest} nodes does not fit on {self.nodes}")
        ranks, low, high = self._shape()
        if self.jobs and not ranks * low <= self.jobs <= ranks * high:
            raise ValueError(f"{ranks} ranks of {low} to {high} jobs cannot make {self.jobs} jobs")
        if (self.jobs or ranks * high) > MAX_JOBS:
            raise ValueError(f"a workload is limited to {MAX_JOBS:,} jobs")

    def workload(self, seed: int) -> Workload:
        return checked(self, Dag, "Dag")._draw(seed)

    def _draw(self, seed: int) -> Workload:
        random = Random(f"{seed}:dag")
        sizes = self._rank_sizes(random)
        fewest, most = _bounds(self.dependencies, 0)
        if sum(sizes) * min(most, max(sizes)) > MAX_EDGES:
            raise InputError(f"a workflow is limited to {MAX_EDGES:,} dependencies")
        fair = 2 * (self.nodes or 0) * len(sizes) // sum(sizes) - 1
        widths = _bounds(self.job_nodes or f"1-{max(1, min(fair, self.nodes or 1))}")
        resources: dict[int, Resources] = {}
        seconds = parse_span(self.run_time) / SECOND
        # A real job needs a moment to start and to stop.
        limit = (int(seconds * (1 + self.jitter) + 10) // 60 + 1) * MINUTE
        tasks: list[WorkflowTask] = []
        before = range(0)
        for rank, size in enumerate(sizes, 1):
            for number in range(1, size + 1):
                parents = random.sample(before, min(len(before), random.randint(fewest, most)))
                run = max(1, round(seconds * (1 + random.uniform(-self.jitter, self.jitter))))
                if (width := random.randint(*widths)) not in resources:
                    resources[width] = Resources(min_nodes=width, exclusive=True)
                name = f"r{rank}_{number}"
                tasks.append(
                    WorkflowTask(name, sorted(parents), run * SECOND, limit, resources[width])
                )
            before = range(len(tasks) - size, len(tasks))
        return workflow(f"dag-{len(tasks)}-jobs-{len(sizes)}-ranks-seed-{seed}", tasks)

    def _shape(self) -> tuple[int, int, int]:
        """The number of ranks, and the fewest and most jobs in one."""
        jobs = self.jobs or 0
        if self.jobs_per_rank is None:
            ranks = self.ranks or ceil(jobs ** (1 / 3))
            return ranks, max(1, jobs // ranks // 2), ceil(1.5 * jobs / ranks)
        low, high = _bounds(self.jobs_per_rank)
        usual = round(2 * jobs / (low + high))
        return self.ranks or max(min(usual, jobs // low), ceil(jobs / high)), low, high

    def _rank_sizes(self, random: Random) -> list[int]:
        ranks, low, high = self._shape()
        sizes = [random.randint(low, high) for _ in range(ranks)]
        missing = self.jobs - sum(sizes) if self.jobs else 0
        while missing:
            step = ceil(abs(missing) / ranks)
            for rank in random.sample(range(ranks), ranks):
                size = min(high, max(low, sizes[rank] + max(-step, min(step, missing))))
                missing -= size - sizes[rank]
                sizes[rank] = size
        return sizes


def _bounds(written: Range, least: int = 1) -> tuple[int, int]:
    parts = [part.strip() for part in str(written).split("-")]
    if len(parts) <= 2 and all(part.isdecimal() and len(part) < 10 for part in parts):
        low, high = int(parts[0]), int(parts[-1])
        if least <= low <= high:
            return low, high
    raise ValueError(f"{written!r} is not a number from {least} up, or a range such as 2-5")
