"""How fast one connection may send."""

from time import monotonic

from classroom.lib.allowance import Allowance

MESSAGE_BURST, MESSAGES_PER_SECOND = 5000, 500
BYTE_BURST, BYTES_PER_SECOND = 64 * 1024 * 1024, 2 * 1024 * 1024


class Intake:
    def __init__(self) -> None:
        self._messages = Allowance(MESSAGE_BURST, MESSAGES_PER_SECOND)
        self._bytes = Allowance(BYTE_BURST, BYTES_PER_SECOND)

    def take(self, size: int) -> float:
        """Count a message, and give the seconds by which it came too early."""
        now = monotonic()
        self._messages.spend(1, now)
        self._bytes.spend(size, now)
        debts = (
            self._messages.left(now) / MESSAGES_PER_SECOND,
            self._bytes.left(now) / BYTES_PER_SECOND,
        )
        return max(0, -min(debts))
