class Allowance:
    """A token bucket. Times are in seconds."""

    def __init__(self, size: float, per_second: float) -> None:
        self._size = self._left = size
        self._per_second = per_second
        self._counted_at: float | None = None

    def has_some(self, now: float) -> bool:
        return self._left + (now - (self._counted_at or now)) * self._per_second > 0

    def spend(self, amount: float, now: float) -> bool:
        """Say whether there was enough. The debt is never more than the last amount."""
        refill = (now - (self._counted_at or now)) * self._per_second
        self._left = max(min(self._size, self._left + refill) - amount, -amount)
        self._counted_at = now
        return self._left >= 0
