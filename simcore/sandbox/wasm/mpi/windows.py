"""One-sided operations. They act on their target's memory at once, and end a round trip later."""

import ctypes
import mmap
import os
from collections import defaultdict, deque
from typing import Final

from simcore.sandbox.wasm.launch import Launch, Process
from simcore.sandbox.wasm.mpi.folding import fold
from simcore.sandbox.wasm.mpi.links import Links
from simcore.sandbox.wasm.mpi.operations import Comm, Kind, MpiError, Operation

_PAGE: Final = 65536
_MAP_FIXED: Final = 0x10
_MOST_SHARED: Final = 64
_map: Final = ctypes.CDLL(None).mmap
_map.restype = ctypes.c_void_p
_map.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]


class _Lock:
    def __init__(self) -> None:
        self.holders: dict[int, int] = {}  # by rank, whether it is exclusive
        self.queue: deque[Operation] = deque()


class Windows:
    def __init__(self, launch: Launch, links: Links) -> None:
        self._launch, self._links = launch, links
        self._locks: dict[tuple[int, int], _Lock] = defaultdict(_Lock)
        self._shared: dict[Comm, list[tuple[Process, int]]] = defaultdict(list)
        self._shared_count = 0

    def start(self, operation: Operation, comm: Comm, now: int) -> None:
        record, origin = operation.record, operation.process
        target = self._launch.processes[comm.members[record.peer]]
        if record.kind in (Kind.LOCK, Kind.UNLOCK):
            self._lock(operation, target.rank, now)
            return
        if target.has_ended:
            return
        data = origin.span(record.send, record.send_size)
        if record.kind == Kind.COMPARE_AND_SWAP:
            data, expected = data[: len(data) // 2], data[len(data) // 2 :]
        cell = target.span(record.tag, len(data) or record.receive_size)
        old = bytes(cell) if record.receive_size else b""
        if record.reduction and data:
            cell[:] = fold(record.reduction, [cell, data])
        elif data and (record.kind != Kind.COMPARE_AND_SWAP or cell == expected):
            cell[:] = data
        operation.deliver(old, record.receive, record.receive_size)
        ends = (target.rank, origin.rank) if record.kind == Kind.GET else (origin.rank, target.rank)
        self._links.send(*ends, len(cell), now + self._links.latency(*ends), operation.finish)

    def _lock(self, operation: Operation, target: int, now: int) -> None:
        lock = self._locks[operation.record.comm, target]
        if operation.record.kind == Kind.LOCK:
            lock.queue.append(operation)
        else:
            lock.holders.pop(operation.process.rank, None)
            operation.finish(now + self._links.latency(operation.process.rank, target))
        while lock.queue and not (
            lock.holders and (lock.queue[0].record.tag or any(lock.holders.values()))
        ):
            first = lock.queue.popleft()
            lock.holders[first.process.rank] = first.record.tag
            first.finish(now + 2 * self._links.latency(first.process.rank, target))

    def share(self, process: Process, comm: Comm | None, address: int, size: int) -> None:
        """The pages are mapped once the last member has asked, so a barrier must follow."""
        if address % _PAGE or size % _PAGE or not process.room(address, size):
            raise MpiError("shared memory must be whole pages")
        if comm is None:
            _remap(process, address, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1)
            return
        places = self._shared[comm]
        places.append((process, address))
        if len(places) < len(comm.members):
            return
        del self._shared[comm]
        self._shared_count += 1
        if self._shared_count > _MOST_SHARED:
            raise MpiError(f"a program can make {_MOST_SHARED} shared windows here")
        with open(os.memfd_create("window"), "wb") as pages:
            pages.truncate(size)
            for each, start in places:
                if not each.has_ended:
                    _remap(each, start, size, mmap.MAP_SHARED, pages.fileno())


def _remap(process: Process, address: int, size: int, flags: int, fd: int) -> None:
    """Python's mmap cannot place a mapping. `span` keeps this one inside the guest's memory."""
    process.span(address, size)
    start, access = process.memory.address + address, mmap.PROT_READ | mmap.PROT_WRITE
    if _map(start, size, access, flags | _MAP_FIXED, fd, 0) != start:
        raise MpiError("there is no memory for the shared window")
