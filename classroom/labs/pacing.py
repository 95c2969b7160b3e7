"""Sharing the workers fairly, and the clock that runs beside a socket. Times are in seconds."""

from math import exp

from classroom.labs.exchange import Position
from simcore.units import SECOND, Millis


class Allowance:
    """A token bucket, which may be overdrawn."""

    def __init__(self, size: float, per_second: float) -> None:
        self._size = self._left = size
        self._per_second = per_second
        self._counted_at: float | None = None

    def spend(self, amount: float, now: float) -> bool:
        """Whether there was enough."""
        refill = (now - (self._counted_at or now)) * self._per_second
        self._left = max(min(self._size, self._left + refill) - amount, -amount)
        self._counted_at = now
        return self._left >= 0


class Traffic:
    """Inputs per second, over the last few seconds."""

    WINDOW = 2.0

    def __init__(self) -> None:
        self._count = self._counted_at = 0.0

    def rate(self, now: float) -> float:
        return self._count * exp((self._counted_at - now) / self.WINDOW) / self.WINDOW

    def note(self, now: float) -> None:
        self._count, self._counted_at = self.rate(now) * self.WINDOW + 1, now


class SlowLane:
    """Work that can wait gets one core while nobody types, and less the more people do."""

    LONGEST_SHARED = 0.05

    def __init__(self, traffic: Traffic, least_share: float) -> None:
        self._traffic = traffic
        self._least_share = least_share
        self._free_at = 0.0

    def share(self, now: float) -> float:
        return max(self._least_share, 1 / (1 + self._traffic.rate(now) / 20))

    def book(self, cpu_seconds: float, now: float) -> float:
        """Count work of this size, and say when the next may start."""
        share = self.share(now)
        start = max(now, self._free_at)
        # One very slow piece of work makes its own lab wait, and not the others in the lane.
        shared = min(cpu_seconds, self.LONGEST_SHARED)
        self._free_at = start + shared / share
        return start + (cpu_seconds - shared) / share


class RunningClock:
    """A lab's time between steps. It lives with the socket, so it stops when that closes."""

    def __init__(self, position: Position, now: float) -> None:
        self._attempt, self._speed = position.attempt, position.speed
        self._time, self._set_at = position.now, now

    def read(self, now: float) -> Millis:
        return self._time + int((now - self._set_at) * self._speed * SECOND)

    def when(self, time: Millis) -> float:
        """The first moment at which a running clock reads `time` or more."""
        return self._set_at + (time + 1 - self._time) / (self._speed * SECOND)

    def follow(self, position: Position, now: float) -> "RunningClock":
        """A report is a round trip old, so it sets the clock only if it is news."""
        same = (position.attempt, position.speed) == (self._attempt, self._speed)
        return self if same and position.now <= self.read(now) else RunningClock(position, now)
