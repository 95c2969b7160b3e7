"""Slurm's ways of printing amounts of memory."""

UNITS = "KMGTP"


def memory_text(megabytes: int) -> str:
    """As requests are shown: `500M`, `2G`, `1500M`, `1.50G`, and `0` for none."""
    return size_text(megabytes * 1024, smallest="M")


def size_text(kilobytes: int, *, smallest: str = "K", unit: str | None = None) -> str:
    """A size in `unit` or, without one, in the largest that holds it in wholes or halves."""
    if not kilobytes:
        return "0"
    power = UNITS.index(unit or smallest)
    value = kilobytes / 1024**power
    while not unit and value >= 1024 and value % 512 == 0 and power < len(UNITS) - 1:
        value /= 1024
        power += 1
    return f"{value:.0f}{UNITS[power]}" if value == int(value) else f"{value:.2f}{UNITS[power]}"
