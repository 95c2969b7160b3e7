"""Runs that share CPUs, GPUs and memory."""

from bisect import bisect_left
from collections import Counter

from simcore.programs.running import ActiveRun, Claim
from simcore.units import Millis


def _wants(run: ActiveRun) -> dict[str, int]:
    """A stopped run keeps its memory, and leaves its CPUs and GPU to the others."""
    claims = run.memory if run.stopped else (*run.claims, *run.memory)
    return {claim.pool: claim.wanted for claim in claims}


class Contention:
    """The runs of one job, or of the login node. Each goes at the pace of its fullest pool."""

    def __init__(self) -> None:
        self.runs: dict[int, ActiveRun] = {}
        self.measured_at: Millis | None = None
        self._wanted: Counter[str] = Counter()

    def add(self, run: ActiveRun) -> list[ActiveRun]:
        """Returns the runs whose pace may have changed, as `remove` does."""
        self.runs[run.record.id] = run
        self._wanted.update(_wants(run))
        return list(self.runs.values()) if self._share(run) < 1 else [run]

    def remove(self, run: ActiveRun) -> list[ActiveRun]:
        del self.runs[run.record.id]
        was_short = self._share(run) < 1
        self._wanted.subtract(_wants(run))
        return list(self.runs.values()) if was_short else []

    def pace(self, run: ActiveRun) -> float:
        return 0 if run.stopped else run.speed * self._share(run)

    def set_stopped(self, run: ActiveRun, stopped: bool) -> list[ActiveRun]:
        self._wanted.subtract(_wants(run))
        run.stopped = stopped
        self._wanted.update(_wants(run))
        return list(self.runs.values())

    def predict_oom(self, memory: Claim, now: Millis) -> list[ActiveRun]:
        """Work out when a pool of memory will be full, and mark the largest run to be killed then.

        Returns the runs whose `oom_at` may have changed.
        """
        pool = memory.pool
        changed = [run for run in self.runs.values() if run.oom_at.pop(pool, None) is not None]
        if self._wanted[pool] <= memory.size:
            return changed
        users = [
            (run, c.wanted) for run in self.runs.values() for c in run.memory if c.pool == pool
        ]

        def held(time: Millis) -> list[float]:
            return [peak * run.grown(run.done_at(time)) for run, peak in users]

        times = range(now, max(now, *(run.time_of(run.first + run.ramp) for run, _ in users)) + 1)
        full = now + bisect_left(times, True, key=lambda time: sum(held(time)) > memory.size)
        sizes = held(full)
        if sum(sizes) <= memory.size:  # a stopped run does not grow
            return changed
        victim = users[sizes.index(max(sizes))][0]
        victim.oom_at[pool] = victim.done_at(full)
        return [*changed, victim]

    def _share(self, run: ActiveRun) -> float:
        return min(1.0, *(claim.size / max(1, self._wanted[claim.pool]) for claim in run.claims))
