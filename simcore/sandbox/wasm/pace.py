"""How fast a process works: its noise, and the CPUs that it shares."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Final

from simcore.sandbox.launches import Description, Rank

# With `padding`'s count, that makes a core of 3.25 GHz.
NANOSECONDS_PER_FUEL: Final = 0.07
_LAUNCH_NOISE, _RANK_NOISE = 0.01, 0.002


def _noise(seed: str, most: float) -> float:
    """Seeding a `Random` for each rank would take ten times as long."""
    drawn = int.from_bytes(blake2b(seed.encode(), digest_size=4).digest(), "big")
    return most * (drawn / (1 << 31) - 1)


def nanoseconds_per_fuel(description: Description, rank: Rank) -> float:
    """Two runs differ by about one per cent, and the ranks of one by less."""
    run = f"{description.seed}:{description.origin}:{description.ranks[0].pid}"
    noise = _noise(run, _LAUNCH_NOISE) + _noise(f"{run}:{rank.pid}", _RANK_NOISE)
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
