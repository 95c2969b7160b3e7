"""Times whole processes."""

import os
import subprocess
import sys
from typing import NamedTuple

BATCHLAB = (sys.executable, "-m", "classroom.entry")


class Cost(NamedTuple):
    seconds: float  # of CPU, user and system
    megabytes: float  # at the peak


def measure(*command: object) -> Cost:
    # A child's peak starts at its parent's size, so callers must hold no large data.
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best_of(repeats: int, commands: dict[str, tuple[object, ...]]) -> dict[str, Cost]:
    """The commands take turns, so that a busy spell costs them all alike."""
    rounds = [{name: measure(*each) for name, each in commands.items()} for _ in range(repeats)]
    return {name: min(costs[name] for costs in rounds) for name in commands}
