"""What this process has read of each lab. Forgetting any of it only makes a reading slower."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Final
from weakref import WeakKeyDictionary

from simcore.exercises.inspected import InspectedFiles
from simcore.exercises.job_history import JobHistory
from simcore.lab.lab import Lab

# Of all labs together. A record takes about 1 kB.
MOST_RECORDS: Final = 30_000
_SWEEP_AFTER: Final = 1000


@dataclass(slots=True)
class _Read:
    history: JobHistory
    files: InspectedFiles
    size: int = 0


_labs: Final[WeakKeyDictionary[Lab, _Read]] = WeakKeyDictionary()
_lock: Final = Lock()
_unswept = 0


@contextmanager
def remembered(lab: Lab) -> Iterator[tuple[JobHistory, InspectedFiles]]:
    with _lock:
        read = _labs.pop(lab, None)
    spec = lab.world.controller.spec
    if read is None or read.history.spec is not spec:
        read = _Read(JobHistory(spec), InspectedFiles())
    try:
        yield read.history, read.files
    finally:
        # Also when the budget ran out, so that the next reading gets further.
        with _lock:
            _keep(lab, read)


def _keep(lab: Lab, read: _Read) -> None:
    """The labs that were read longest ago make room."""
    global _unswept
    before, read.size = read.size, read.history.size + read.files.size
    if read.size <= MOST_RECORDS:
        _labs[lab] = read
        _unswept += max(0, read.size - before)
    if _unswept > _SWEEP_AFTER:
        _unswept = total = 0
        for other, each in reversed(list(_labs.items())):
            if (total := total + each.size) > MOST_RECORDS:
                del _labs[other]
