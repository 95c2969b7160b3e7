"""Running totals of dead, powered and busy nodes, and of the cloud's cost."""

from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from simcore.units import HOUR, Millis


class Levels(NamedTuple):
    """Numbers of nodes. All but `dead` are about the cloud."""

    dead: int = 0
    up: int = 0  # booting or on, and so paid for
    busy: int = 0
    spare: int = 0  # left by the cloud's owners and the cap


class Meter(Struct, frozen=True):
    at: Millis
    levels: Levels = field(default_factory=Levels)
    totals: Levels = field(default_factory=Levels)  # in node-milliseconds
    price: float = 1.0  # of a cloud node for an hour
    cost: float = 0.0

    def read(self, now: Millis) -> "Meter":
        """The meter as it stands at `now`, if no level changes before."""
        span = now - self.at
        totals = Levels(
            *(sum_ + n * span for sum_, n in zip(self.totals, self.levels, strict=True))
        )
        cost = self.cost + self.levels.up * span * self.price / HOUR
        return replace(self, at=now, totals=totals, cost=cost)

    @property
    def used(self) -> float:
        """The share of the cloud's idle capacity that ran jobs."""
        return self.totals.busy / self.totals.spare if self.totals.spare else 0.0
