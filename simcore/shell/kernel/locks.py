"""Advisory locks on files. Each is kept with an open file, and so ends when that is closed.

As on Linux, those of `flock` belong to the open file and those of `fcntl` to a process, and the two
kinds do not see each other.
"""

from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel.process import Process
from simcore.shell.kernel.streams import FileLock, OpenFile

WHOLE_FILE: Final = 1 << 62
_MOST_LOCKS: Final = 256


def _openings(proc: Process, file: OpenFile) -> list[OpenFile]:
    streams = proc.kernel.streams.entries.values()
    proc.charge(len(streams) // 10)
    return [s for s in streams if isinstance(s, OpenFile) and s.handle.inode == file.handle.inode]


def rival(proc: Process, file: OpenFile, wish: FileLock) -> FileLock | None:
    """A lock of another holder that stands in the way."""
    for each in _openings(proc, file):
        for held in each.locks:
            if wish.owner:
                is_others = held.owner != wish.owner and held.owner in proc.kernel.processes
            else:
                is_others = not held.owner and each is not file
            overlaps = held.start < wish.end and wish.start < held.end
            if is_others and overlaps and (held.is_exclusive or wish.is_exclusive):
                return held
    return None


def release(proc: Process, file: OpenFile, part: FileLock) -> None:
    for each in _openings(proc, file) if part.owner else [file]:
        each.locks = tuple(rest for held in each.locks for rest in _without(held, part))


def _without(held: FileLock, part: FileLock) -> Iterator[FileLock]:
    if held.owner != part.owner:
        yield held
        return
    if held.start < part.start:
        yield replace(held, end=min(held.end, part.start))
    if held.end > part.end:
        yield replace(held, start=max(held.start, part.end))


def take(proc: Process, file: OpenFile, wish: FileLock) -> bool:
    """False if it has a rival."""
    if not wish.owner:
        release(proc, file, wish)  # or two readers that both want to write would wait for ever
    if rival(proc, file, wish):
        return False
    if len(file.locks) >= _MOST_LOCKS:
        raise FsError(Errno.ENOSPC)
    release(proc, file, wish)
    file.locks += (wish,)
    return True
