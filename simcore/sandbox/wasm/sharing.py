"""Memory that the processes of a launch share. Each region is part of one file without a name.

create_shared(key, size)    Makes a region and returns its key. A key of 0 asks for a new one.
shared_size(key)
attach_shared(key, address) Lays the region over the process's own memory, from a page's start.
unlink_shared(key)          Processes that have the region keep it.
"""

import mmap
from contextlib import ExitStack
from itertools import count
from tempfile import TemporaryFile
from typing import Final, NamedTuple
from weakref import finalize

from simcore.sandbox.wasm.history import History
from simcore.sandbox.wasm.launch import MOST_MEMORY, LabError, Launch, Process, Thread
from simcore.sandbox.wasm.mapping import READ_WRITE, map_file
from simcore.sandbox.wasm.processes import host_call

_PAGE_BYTES: Final = 65536
_MOST_MAPPINGS: Final = 8192


class _Region(NamedTuple):
    offset: int
    size: int


def _whole_pages(size: int) -> int:
    return -(-size // _PAGE_BYTES) * _PAGE_BYTES


class _Regions(dict[int, _Region]):
    def __init__(self, launch: Launch) -> None:
        with ExitStack() as failing:
            self.file = failing.enter_context(TemporaryFile())
            finalize(self, failing.pop_all().close)
        self.end, self.mappings, self.keys_unused = 0, 0, count(1 << 62)

    def __missing__(self, key: int) -> _Region:
        raise LabError("ENOENT")


class _Attached(dict[int, _Region]):
    """By address."""

    def __init__(self, process: Process) -> None:
        pass


def lay_over(process: Process) -> None:
    """Also after something else has been mapped there."""
    for address, region in process.part(_Attached).items():
        _map(process, address, region)


def _map(process: Process, address: int, region: _Region) -> None:
    regions = process.launch.part(_Regions)
    for memory in process.threads[0].fiber.memories:
        regions.mappings += 1
        if regions.mappings > _MOST_MAPPINGS:
            process.launch.stop(process.launch.now, "it has shared memory too many times")
            return
        start, size = memory.address + address, _whole_pages(region.size)
        map_file(start, size, READ_WRITE, mmap.MAP_SHARED, regions.file, region.offset)
    process.part(History).shared.setdefault((address, _whole_pages(region.size)), b"")


def inherit(child: Process, parent: Process) -> None:
    child.part(_Attached).update(parent.part(_Attached))
    lay_over(child)


def content(launch: Launch, key: int) -> mmap.mmap:
    regions = launch.part(_Regions)
    return mmap.mmap(regions.file.fileno(), regions[key].size, offset=regions[key].offset)


def create(launch: Launch, key: int, size: int) -> int:
    regions = launch.part(_Regions)
    if key in regions:
        raise LabError("EEXIST")
    if size <= 0 or key < 0:
        raise LabError("EINVAL")
    if regions.end + size > MOST_MEMORY:
        raise LabError("ENOSPC")
    regions[key := key or next(regions.keys_unused)] = _Region(regions.end, size)
    regions.end += _whole_pages(size)
    regions.file.truncate(regions.end)
    return key


@host_call
def create_shared(thread: Thread, key: int, size: int) -> int:
    return create(thread.launch, key, size)


@host_call
def shared_size(thread: Thread, key: int) -> int:
    return thread.launch.part(_Regions)[key].size


@host_call
def attach_shared(thread: Thread, key: int, address: int) -> int:
    process, region = thread.process, thread.launch.part(_Regions)[key]
    if address % _PAGE_BYTES:
        raise LabError("EINVAL")
    process.room(address, _whole_pages(region.size))
    process.part(_Attached)[address] = region
    _map(process, address, region)
    return 0


@host_call
def unlink_shared(thread: Thread, key: int) -> int:
    if not thread.launch.part(_Regions).pop(key, None):
        raise LabError("ENOENT")
    return 0
