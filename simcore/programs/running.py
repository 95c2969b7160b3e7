"""A run in progress: how far it has got, and how fast it goes beside the others."""

import math
from collections import Counter
from typing import Final

from msgspec import Struct, field

from simcore.programs.application import Value
from simcore.programs.records import Run
from simcore.units import Millis

TOLERANCE: Final = 1e-3
_NEVER: Final = 2**50


class Claim(Struct, frozen=True, array_like=True):
    """`wanted` of a pool of CPUs, GPUs or megabytes that has `size` for all who claim it."""

    pool: str
    wanted: int
    size: int


class ActiveRun(Struct, omit_defaults=True):
    """Work is counted in the milliseconds that it takes when nothing slows it."""

    record: Run
    application: str
    names: dict[str, Value]
    pids: list[int]  # by rank
    hosts: list[str]  # by rank
    task: int  # the task of its step that rank 0 belongs to
    gpu: int | None
    claims: list[Claim]
    memory: list[Claim]
    work: Millis
    since: Millis  # when its rate last changed; this lies ahead while it writes a checkpoint
    busy_cpus: float
    memory_mb: int  # the peak of each rank
    ramp: Millis  # the work over which its memory grows to that peak
    gpu_memory_mb: int = 0
    speed: float = 1.0  # work for each millisecond, with nothing else running
    rate: float = 1.0  # the same, beside the runs that share its CPUs now
    done: float = 0.0
    first: float = 0.0  # the work that a checkpoint held
    done_then: float = 0.0  # `done` at `since`
    cpu_then: Millis = 0  # its CPU time at `since`
    stop_at: Millis | None = None  # where it fails, if it does
    failure: int = 0  # the index of that failure
    # The work at which it will be killed for memory, by the pool that runs out.
    oom_at: dict[str, float] = field(default_factory=dict, name="doomed")
    lines: list[int] = field(default_factory=list)  # how many of each progress line it has printed
    saved: float = 0.0  # the work in its latest checkpoint
    saving: bool = False
    stopped: bool = False  # by a signal to any of its ranks

    @property
    def goal(self) -> float:
        return min([self.work if self.stop_at is None else self.stop_at, *self.oom_at.values()])

    @property
    def full_host(self) -> str:
        """The node on which its memory has run out, if it has."""
        pools = (pool for pool, work in self.oom_at.items() if work <= self.done + TOLERANCE)
        return next(pools, "").partition("/")[0]

    @property
    def resident_mb(self) -> int:
        """The memory that each rank holds by now."""
        return round(self.memory_mb * self.grown(self.done))

    def grown(self, done: float) -> float:
        """The share of its peak memory that it holds after so much work."""
        return min(1.0, (done - self.first) / self.ramp) if self.ramp else 1.0

    def done_at(self, time: Millis) -> float:
        return self.done_then + max(0, time - self.since) * self.rate

    @property
    def used_cpus(self) -> float:
        crowded = self.rate < self.speed and (self.gpu is None or self.stopped)
        return self.claimed_cpus * self.rate / self.speed if crowded else self.busy_cpus

    @property
    def claimed_cpus(self) -> int:
        return sum(claim.wanted for claim in self.claims if "/" not in claim.pool)

    @property
    def ranks_on_fullest_node(self) -> int:
        return max(Counter(self.hosts).values()) if len(self.hosts) > 1 else 1

    def catch_up(self, now: Millis) -> Millis:
        """Count the work done by `now`, and return the CPU time that this adds.

        It works from `since`, so the result does not depend on how often anyone has looked.
        """
        span = max(0, now - self.since)
        self.done = min(self.goal, self.done_at(now))
        before, self.record.cpu_time = (
            self.record.cpu_time,
            self.cpu_then + round(span * self.used_cpus),
        )
        return self.record.cpu_time - before

    def go_on_at(self, time: Millis, rate: float) -> None:
        """Call it after `catch_up`."""
        self.since, self.rate = max(time, self.since), rate
        self.done_then, self.cpu_then = self.done, self.record.cpu_time

    def time_of(self, work: float) -> Millis:
        if not self.rate:
            return _NEVER
        return self.since + max(0, math.ceil((work - self.done_then) / self.rate - 1e-6))
