"""Settings of the interpreter and the process that keep replies quick."""

import gc
import os
import resource
import sys
from contextlib import suppress

YOUNG_OBJECTS = 1000
# About 80 MB.
BLOCKS_BETWEEN_FULL_COLLECTIONS = 1_000_000
# A lab worker grows with its labs, and knows by itself when it has dropped enough of them.
BLOCKS_OF_A_LAB_WORKER = 10_000_000
_NEVER = 2**31 - 1


class _Collections:
    """Everything waits for a collection, so young ones are small.

    A full one walks every loaded lab or open socket, yet only it frees those that have gone. So it
    comes when memory has grown, and not, as it would by default, when objects have been replaced.
    """

    def __init__(self, growth: int) -> None:
        self._blocks, self._growth = sys.getallocatedblocks(), growth
        gc.set_threshold(YOUNG_OBJECTS, 1, _NEVER)

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase == "stop" and info["generation"]:
            blocks = sys.getallocatedblocks()
            if info["generation"] == 2:
                self._blocks = blocks
            has_grown = blocks > self._blocks + self._growth
            gc.set_threshold(YOUNG_OBJECTS, 1, 0 if has_grown else _NEVER)


def tune_process(*, holds_labs: bool = False) -> None:
    """Call once the imports are done."""
    # The event loop gives up the GIL at each system call, and waits this long to have it back.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    growth = BLOCKS_OF_A_LAB_WORKER if holds_labs else BLOCKS_BETWEEN_FULL_COLLECTIONS
    gc.callbacks.append(_Collections(growth))
    # The usual limit of 1,024 open files is less than one class.
    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def use_spare_time() -> None:
    """From now on this thread, and all that it starts, gets only the CPU time that others leave.

    With a mere low priority, Linux would count its core as taken and queue labs on the others.
    """
    if sys.platform == "linux":
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
