"""How fast a process works: its noise, and the CPUs that it shares."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Final

from simcore.sandbox.launches import Description, Rank

# Compiled kernels then take about as long as gcc's code does on a server of today.
NANOSECONDS_PER_FUEL: Final = 0.07
_LAUNCH_NOISE, _RANK_NOISE = 0.01, 0.002


@lru_cache(1)
def _noise_of_launch(run: str) -> float:
    return Random(run).uniform(-_LAUNCH_NOISE, _LAUNCH_NOISE)


def nanoseconds_per_fuel(description: Description, rank: Rank) -> float:
    """Two runs differ by about one per cent, and the ranks of one by less."""
    run = f"{description.seed}:{description.origin}:{description.ranks[0].pid}"
    noise = _noise_of_launch(run) + Random(f"{run}:{rank.pid}").uniform(-_RANK_NOISE, _RANK_NOISE)
    return NANOSECONDS_PER_FUEL * (1 + noise) * description.slowdown


class Node:
    """The CPUs that a launch has on one host. Its ranks go at the pace of the fullest pool."""

    def __init__(self) -> None:
        self.crowding = 1.0
        self._wanted = 0
        self._pools: Sequence[Sequence[int]] = ()

    @property
    def is_contended(self) -> bool:
        return any(others and others + self._wanted > size for size, others in self._pools)

    def share(self, pools: Sequence[Sequence[int]]) -> None:
        """For each pool of CPUs: its size, and how many of them other programs want."""
        self._pools = pools
        self.want(0)

    def want(self, more: int) -> None:
        self._wanted += more
        self.crowding = 1.0
        for size, others in self._pools:
            self.crowding = max(self.crowding, (self._wanted + others) / size)
