"""A run in progress: how far it has got, and how fast it goes beside the others."""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct, field

from simcore.programs.application import Value
from simcore.programs.records import Run
from simcore.units import Millis


class Claim(Struct, frozen=True, array_like=True):
    """`wanted` of a pool of CPUs or GPUs that has only `size` for all who claim it."""

    pool: str
    wanted: int
    size: int


class Running(Struct, omit_defaults=True):
    """Work is counted in the milliseconds that it takes when nothing slows it."""

    record: Run
    application: str
    names: dict[str, Value]
    pids: list[int]  # by rank
    hosts: list[str]  # by rank
    task: int  # the task of its step that rank 0 belongs to
    gpu: int | None
    claims: list[Claim]
    work: Millis
    since: Millis  # `done` was right at this time, which lies ahead while it writes a checkpoint
    busy_cpus: float
    memory_mb: int  # the peak of each rank
    ramp: Millis
    gpu_memory_mb: int = 0
    speed: float = 1.0
    rate: float = 1.0
    done: float = 0.0
    first: float = 0.0  # the work that a checkpoint held
    cpu_time: float = 0.0
    stop_at: Millis | None = None  # where it fails, if it does
    failure: int | None = None  # the index of that failure; None if memory runs out
    full_host: str = ""
    lines: list[int] = field(default_factory=list)  # how many of each progress line it has printed
    saved: float = 0.0
    saving: bool = False

    @property
    def resident_mb(self) -> int:
        """Of each rank, so far."""
        grown = min(1.0, (self.done - self.first) / self.ramp) if self.ramp else 1.0
        return round(self.memory_mb * grown)

    @property
    def used_cpus(self) -> float:
        crowded = self.rate < self.speed and self.gpu is None
        return self.claimed_cpus * self.rate / self.speed if crowded else self.busy_cpus

    @property
    def claimed_cpus(self) -> int:
        return sum(claim.wanted for claim in self.claims if "/" not in claim.pool)

    @property
    def ranks_on_fullest_node(self) -> int:
        return max(Counter(self.hosts).values()) if len(self.hosts) > 1 else 1

    def memory_on(self, host: str) -> int:
        return self.memory_mb * self.hosts.count(host)

    def catch_up(self, now: Millis) -> Millis:
        """Count the work done by `now`, and return the CPU time that this adds."""
        if now <= self.since:
            return 0
        self.done = min(self.work, self.done + (now - self.since) * self.rate)
        self.cpu_time += (now - self.since) * self.used_cpus
        self.since = now
        added, self.record.cpu_time = int(self.cpu_time) - self.record.cpu_time, int(self.cpu_time)
        return added

    def time_of(self, work: float) -> Millis:
        return self.since + max(0, math.ceil((work - self.done) / self.rate - 1e-6))


def share_out(runs: Sequence[Running]) -> list[Running]:
    """Slow each run to the pace of its most crowded pool. Returns those whose rate changed."""
    wanted: Counter[str] = Counter()
    for run in runs:
        for claim in run.claims:
            wanted[claim.pool] += claim.wanted
    changed = []
    for run in runs:
        rate = run.speed * min(1.0, *(claim.size / wanted[claim.pool] for claim in run.claims))
        if rate != run.rate:
            run.rate = rate
            changed.append(run)
    return changed
