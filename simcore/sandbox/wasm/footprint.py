"""The memory that this process really holds.

A launch counts what its guests allocate, but not the pages that a fork copies or its native stacks.
So each is also weighed, and one that is too heavy is stopped before it can end the others.
"""

import mmap
import resource
import sys
from contextlib import suppress
from pathlib import Path


def held_bytes() -> int:
    """Without the pages of files, which would count once for each guest that maps them."""
    with suppress(OSError):
        _size, resident, of_files, *_rest = Path("/proc/self/statm").read_bytes().split()
        return (int(resident) - int(of_files)) * mmap.PAGESIZE
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
