"""Files that processes share: locks on them, and mappings of them.

lock_file(fd, how, start, size)     `how` is a `Locking`. A `start` of -1 means a lock of `flock`,
                                    and a `size` of 0 for all the rest. EAGAIN if another has it.
rival_lock(fd, how, start, size, out)
                                    Stores the kind, start, size and owner of a lock in the way.
map_file(fd, offset, size, writes)  The key of a region (see `sharing`) that holds this part. All
                                    processes of the launch that map the part get the same one.
                                    ENOSPC tells a reader to make do with a copy.
claim_file(fd)                      Stops the launch if another one has claimed the open file.
sync_files()                        Writes what has changed in regions to their files. That also
                                    happens before the process does what could show the difference.
"""

from dataclasses import dataclass
from typing import Final

from simcore.sandbox.launches import Locking
from simcore.sandbox.wasm import sharing
from simcore.sandbox.wasm.launch import LabError, Launch, Process, Thread
from simcore.sandbox.wasm.processes import host_call
from simcore.sandbox.wasm.wasi_files import MOST_DESCRIPTORS, MOST_TRANSFER, Descriptors

_BLOCK: Final = 16384
_MOST_MAPPED_BYTES: Final = 80 << 20
_MOST_PARTS: Final = 64
_READERS_SHARE: Final = 0.25
_CLAIM: Final = [1 << 61, 1]
_MAY_SHOW: Final = frozenset({"open", "spawn", "lock", "rename", "exit"})


def _span(how: int, start: int, size: int) -> list[int]:
    if how not in list(Locking) or start < -1 or size < 0:
        raise LabError("EINVAL")
    return [] if start < 0 else [start, size]


@host_call
def lock_file(thread: Thread, fd: int, how: int, start: int, size: int) -> int:
    if thread.process.part(Descriptors)[fd].kind != "file":
        raise LabError("ENOTSUP")
    if not thread.ask("lock", fd, how, _span(how, start, size)):
        raise LabError("EAGAIN")
    return 0


@host_call
def rival_lock(thread: Thread, fd: int, how: int, start: int, size: int, out: int) -> int:
    thread.process.pack("4q", out, *thread.ask("rival_lock", fd, how, _span(how, start, size)))
    return 0


@dataclass(slots=True)
class _Part:
    key: int
    offset: int
    saved: bytearray
    """What the file was last known to hold."""


class _Parts(dict[tuple[int, int, int], _Part]):
    """By the file's number, the offset and the size."""

    def __init__(self, launch: Launch) -> None:
        pass


class _Writable(dict[int, _Part]):
    """By a descriptor beyond those of the guest, which may close its own."""

    def __init__(self, process: Process) -> None:
        self.own_descriptors: set[int] = set()


def inherit(child: Process, parent: Process) -> None:
    if parent.before_asking:
        child.part(_Writable).update(parent.part(_Writable))
        child.part(_Writable).own_descriptors |= parent.part(_Writable).own_descriptors
        child.before_asking = _sync_in_time


def _sync_in_time(thread: Thread, call: str, args: tuple[object, ...]) -> None:
    is_reading_back = call == "read" and args[0] in thread.process.part(_Writable).own_descriptors
    try:
        if is_reading_back or call in _MAY_SHOW:
            _sync(thread)
    except LabError as error:
        thread.launch.stop(thread.clock, f"a mapped file could not be written: {error.args[0]}")


def _sync(thread: Thread) -> None:
    for fd, part in thread.process.part(_Writable).items():
        thread.launch.charge(len(part.saved) // 2)
        with sharing.content(thread.launch, part.key) as region:
            for at in range(0, len(part.saved), _BLOCK):
                block = slice(at, min(at + _BLOCK, len(part.saved)))
                if (new := region[block]) != part.saved[block]:
                    thread.ask("merge", fd, part.offset + at, bytes(part.saved[block]), new)
                    part.saved[block] = new


def _read(thread: Thread, fd: int, offset: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        wanted = min(size - len(data), MOST_TRANSFER)
        data += thread.ask("read", fd, wanted, offset + len(data)) or bytes(size - len(data))
    return data


def _load(thread: Thread, fd: int, offset: int, size: int, writes: int) -> _Part:
    """Bring the part's region up to date with the file. Readers leave room for writers."""
    launch, parts = thread.launch, thread.launch.part(_Parts)
    place = thread.ask("stat_open", fd)[1], offset, size
    if not (part := parts.get(place)):
        mapped = sum(len(each.saved) for each in parts.values())
        fullness = max((mapped + size) / _MOST_MAPPED_BYTES, (len(parts) + 1) / _MOST_PARTS)
        if fullness > _READERS_SHARE and not writes:
            raise LabError("ENOSPC")
        if fullness > 1:
            limit = f"{_MOST_PARTS} files of {_MOST_MAPPED_BYTES >> 20} MB in all"
            launch.stop(thread.clock, f"a program may map {limit} for writing")
            raise LabError("ENOSPC")
        part = parts[place] = _Part(sharing.create(launch, 0, size), offset, bytearray(size))
    data = _read(thread, fd, offset, size)
    with sharing.content(launch, part.key) as region:
        for at in range(0, size, _BLOCK):
            block = slice(at, min(at + _BLOCK, size))
            if region[block] == part.saved[block] != data[block]:
                region[block] = part.saved[block] = data[block]
    return part


@host_call
def map_file(thread: Thread, fd: int, offset: int, size: int, writes: int) -> int:
    process = thread.process
    if process.part(Descriptors)[fd].kind != "file" or offset < 0 or size <= 0:
        raise LabError("EINVAL")
    is_readable, is_writable = thread.ask("access_of", fd)
    if not is_readable or (writes and not is_writable):
        raise LabError("EACCES")
    _sync(thread)
    part, writable = _load(thread, fd, offset, size, writes), process.part(_Writable)
    if writes and not any(each is part for each in writable.values()):
        thread.ask("duplicate", fd, kept := MOST_DESCRIPTORS + 1 + len(writable))
        writable[kept], process.before_asking = part, _sync_in_time
    writable.own_descriptors.add(fd)
    return part.key


@host_call
def claim_file(thread: Thread, fd: int) -> int:
    """For shared memory that has a name, which would be useless if it were only a copy."""
    *_, owner = thread.ask("rival_lock", fd, Locking.EXCLUSIVE, _CLAIM)
    if owner and all(each.spec.pid != owner for each in thread.launch.processes):
        limit = "only forks, threads and MPI ranks can use named memory or semaphores at once"
        thread.launch.stop(thread.clock, limit)
    else:
        thread.ask("lock", fd, Locking.SHARED, _CLAIM)
    return 0


@host_call
def sync_files(thread: Thread) -> int:
    _sync(thread)
    return 0
