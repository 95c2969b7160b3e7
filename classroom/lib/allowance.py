class Allowance:
    """A token bucket. Times are in seconds."""

    def __init__(self, size: float, per_second: float) -> None:
        self._size = self._left = size
        self._per_second = per_second
        self._counted_at: float | None = None

    def left(self, now: float) -> float:
        return min(self._size, self._left + (now - (self._counted_at or now)) * self._per_second)

    def full_at(self, now: float) -> float:
        return now + (self._size - self.left(now)) / self._per_second

    def spend(self, amount: float, now: float) -> bool:
        """Say whether there was enough. An overdraft is limited to this one amount."""
        self._left, self._counted_at = max(self.left(now) - amount, -amount), now
        return self._left >= 0
