"""Compiled loops do not handle signals or let other threads run, unless they call this."""


def heed_interrupts() -> None:
    """Python does both on entering any interpreted function, so this must never be compiled."""
