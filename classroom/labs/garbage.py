"""Freeing the labs that a worker has dropped.

A lab's parts refer to each other, so only a full collection frees it. That walks every loaded lab
too, and holds the worker for about a second per thousand. So it comes only when it will pay.
"""

import gc
from threading import Lock
from weakref import WeakSet

from classroom.labs.loaded import LoadedLab
from simcore.lab.lab import Lab as Simulation

# What a lab takes besides its processes and blobs.
LAB_BYTES = 500 * 1024
MOST_BYTES = 256 * 1024 * 1024


class Garbage:
    def __init__(self) -> None:
        # A dropped `LoadedLab` goes at once, and leaves its simulation behind.
        self._labs: WeakSet[LoadedLab] = WeakSet()
        self._simulations: WeakSet[Simulation] = WeakSet()
        self._copied_bytes = 0
        self._lock = Lock()

    def note(self, lab: LoadedLab, *, is_copied: bool) -> None:
        """Note a lab after a helper's turn. A rewind or a what-if leaves a copy behind."""
        with self._lock:
            self._labs.add(lab)
            self._simulations.add(lab.simulation)
            self._copied_bytes += is_copied * (LAB_BYTES + lab.memory)

    def collect_if_large(self) -> None:
        with self._lock:
            dropped = set(self._simulations) - {lab.simulation for lab in self._labs}
        size = self._copied_bytes + sum(LAB_BYTES + each.memory for each in dropped)
        if size > MOST_BYTES:
            self._copied_bytes = 0
            dropped.clear()
            gc.collect()
