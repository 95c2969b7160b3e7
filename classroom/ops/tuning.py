"""Settings of the interpreter and the process that keep replies quick."""

import gc
import resource
import sys
from contextlib import suppress


def tune_process() -> None:
    """Call once the imports are done."""
    # The event loop gives up the GIL at each system call, and waits this long to have it back.
    sys.setswitchinterval(0.0005)
    # A full collection walks every loaded lab or open socket. It must be rare, yet only it frees
    # those that have gone.
    gc.freeze()
    gc.set_threshold(5000, 10, 10)
    # The usual limit of 1,024 open files is less than one class.
    with suppress(ValueError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
