"""Collective operations. Their data is copied directly: only their times follow an algorithm."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from struct import iter_unpack
from typing import Any, Final

from simcore.sandbox.wasm.launch import Launch
from simcore.sandbox.wasm.mpi import algorithms
from simcore.sandbox.wasm.mpi.folding import check_reduction, fold, in_order
from simcore.sandbox.wasm.mpi.links import Links
from simcore.sandbox.wasm.mpi.operations import TRUNCATED, Budget, Comm, Kind, Operation
from simcore.sandbox.wasm.mpi.schedules import Lockstep, Relay, Steps

_RELAYED: Final[dict[int, Callable[[int, int], algorithms.Rounds]]] = {
    Kind.BCAST: algorithms.bcast,
    Kind.SCATTER: algorithms.scatter,
    Kind.GATHER: algorithms.gather,
    Kind.REDUCE: algorithms.reduce,
}
_IN_LOCKSTEP: Final[dict[int, Callable[[int, int], algorithms.Rounds | algorithms.Direct]]] = {
    Kind.BARRIER: lambda ranks, _size: algorithms.barrier(ranks),
    Kind.ALLGATHER: algorithms.allgather,
    Kind.ALLTOALL: algorithms.alltoall,
    Kind.ALLREDUCE: algorithms.allreduce,
    Kind.REDUCE_SCATTER: algorithms.reduce_scatter,
    Kind.SCAN: algorithms.scan,
    Kind.EXSCAN: algorithms.scan,
}
_SENDS_BLOCKS: Final = frozenset({Kind.SCATTER, Kind.ALLTOALL, Kind.REDUCE_SCATTER})
_UNEVEN: Final = 1
"""As the `tag` of a GATHER or a SCATTER, it marks a v-variant for ranks that have no parts."""


class _Entry:
    """One rank's part. What it sends is copied, since it may leave before the others come."""

    def __init__(self, operation: Operation, ranks: int, is_root: bool, time: int) -> None:
        self.operation, self.time = operation, time
        record, span = operation.record, operation.process.span
        self.data: bytes = b""
        self.blocks: list[bytes] = []
        self.places: list[tuple[Any, ...]] = []
        if record.receive_parts:
            self.places = list(iter_unpack("<2q", span(record.receive_parts, 16 * ranks)))
        if record.kind not in _SENDS_BLOCKS:
            self.data = bytes(span(record.send, record.send_size))
        elif record.send_parts:
            parts = iter_unpack("<2q", span(record.send_parts, 16 * ranks))
            self.blocks = [bytes(span(record.send + at, size)) for at, size in parts]
        elif is_root or record.kind != Kind.SCATTER:
            size = record.send_size
            data = bytes(span(record.send, size * ranks))
            self.blocks = [data[rank * size : rank * size + size] for rank in range(ranks)]

    @property
    def size(self) -> int:
        return len(self.data) + sum(map(len, self.blocks))

    def receive(self, data: bytes) -> None:
        record = self.operation.record
        self.operation.deliver(data, record.receive, record.receive_size)

    def receive_blocks(self, blocks: Sequence[bytes], joined: bytes = b"") -> None:
        """`joined` is the blocks in one piece, if they are known to be of one size."""
        operation, record = self.operation, self.operation.record
        places, room = self.places, record.receive_size
        if not places and (joined or set(map(len, blocks)) == {room}):
            data = joined or b"".join(blocks)
            if len(data) == room * len(blocks):
                operation.deliver(data, record.receive, len(data))
                return
        places = places or [(rank * room, room) for rank in range(len(blocks))]
        for block, (offset, size) in zip(blocks, places, strict=True):
            operation.deliver(block, record.receive + offset, size)

    def receive_result(self, result: bytes | None) -> None:
        if result is None:
            self.operation.state = TRUNCATED
        else:
            self.operation.deliver(result, self.operation.record.receive, len(result))


def _combined(reduction: int, operands: Sequence[bytes]) -> bytes | None:
    if len(set(map(len, operands))) > 1:
        return None
    return fold(reduction, operands) if reduction and operands else b"".join(operands)


class _Meeting:
    def __init__(self) -> None:
        self.entries: dict[int, _Entry] = {}
        self.relay: Relay | None = None
        self.left = 0
        self.first = 0
        """The rank that the relay's algorithm calls 0."""
        self.delay = 0.0


class Collectives:
    """Ranks meet only in calls of the same kind and root, so a mismatch hangs as it really does."""

    def __init__(self, launch: Launch, links: Links, budget: Budget) -> None:
        self._launch, self._links, self._budget = launch, links, budget
        self._calls: Counter[tuple[int, int]] = Counter()
        self._meetings: dict[tuple[int, ...], _Meeting] = {}
        self._laid_out: set[Comm] = set()
        self._lockstep = lru_cache(32)(self._plan_lockstep)

    def start(self, operation: Operation, comm: Comm, now: int) -> None:
        record, caller = operation.record, (comm.number, operation.process.rank)
        ranks, rank = len(comm.members), comm.rank_of[caller[1]]
        if record.reduction:
            check_reduction(record.reduction)
        entry = _Entry(operation, ranks, rank == record.peer, now)
        self._budget.take(entry.size)
        self._calls[caller] += 1
        key = comm.number, self._calls[caller], record.kind, record.peer
        meeting = self._meetings.get(key) or self._meetings.setdefault(key, _Meeting())
        meeting.entries[rank] = entry
        if record.kind in _RELAYED:
            self._relay(key, comm, rank)
        elif len(meeting.entries) == ranks:
            entries = [meeting.entries[rank] for rank in range(ranks)]
            schedule = self._schedule(comm, entries)
            delay = self._lay_out(comm) if schedule.needs_layout else 0.0
            ends = schedule.ends([each.time + delay for each in entries])
            _exchange(record.kind, record.reduction, entries)
            self._close(key)
            for each, end in zip(entries, ends, strict=True):
                each.operation.finish(max(end, now))

    def _lay_out(self, comm: Comm) -> float:
        if comm in self._laid_out:
            return 0
        self._laid_out.add(comm)
        ranks = len(comm.members)
        rounds, times = algorithms.layout(ranks, len({self._links.nodes[n] for n in comm.members}))
        return times * max(Lockstep(self._links, comm.members, rounds).ends([0.0] * ranks))

    def _close(self, key: tuple[int, ...]) -> None:
        for entry in self._meetings.pop(key).entries.values():
            self._budget.give_back(entry.size)

    def _schedule(self, comm: Comm, entries: list[_Entry]) -> Lockstep:
        record = entries[0].operation.record
        if record.kind == Kind.ALLTOALL and record.send_parts:
            return self._lockstep(comm, 0, tuple(tuple(map(len, each.blocks)) for each in entries))
        if record.kind == Kind.ALLGATHER and record.receive_parts:
            return self._lockstep(comm, 0, sum(len(each.data) for each in entries) // len(entries))
        return self._lockstep(comm, record.kind, record.send_size)

    def _plan_lockstep(
        self, comm: Comm, kind: int, size: int | Sequence[Sequence[int]]
    ) -> Lockstep:
        """The v-variants have kind 0."""
        if not isinstance(size, int):
            return Lockstep(self._links, comm.members, algorithms.alltoallv(size))
        algorithm = _IN_LOCKSTEP[kind] if kind else algorithms.allgatherv
        return Lockstep(self._links, comm.members, algorithm(len(comm.members), size))

    def _relay(self, key: tuple[int, ...], comm: Comm, rank: int) -> None:
        meeting, ranks = self._meetings[key], len(comm.members)
        entry = meeting.entries[rank]
        record, root = entry.operation.record, entry.operation.record.peer
        is_uneven = record.tag == _UNEVEN or bool(record.send_parts or record.receive_parts)
        if not meeting.relay:
            size = record.send_size or record.receive_size
            if root and record.kind == Kind.BCAST and algorithms.bcast_fan(ranks, size):
                steps = _steps_through_first(ranks, size, root)
            else:
                steps = _steps(record.kind, ranks, None if is_uneven else size)
                meeting.first = root
            members = comm.members[meeting.first :] + comm.members[: meeting.first]
            meeting.relay = Relay(self._launch, self._links, members, steps)
            meeting.delay = self._lay_out(comm) if steps.needs_layout else 0
        sizes = None
        if is_uneven:
            sizes = (
                list(map(len, entry.blocks[root:] + entry.blocks[:root])) or [entry.size] * ranks
            )
        leave = partial(self._leave, key, rank, ranks)
        place = (rank - meeting.first) % ranks
        meeting.relay.enter(place, entry.time + meeting.delay, sizes, leave)

    def _leave(self, key: tuple[int, ...], rank: int, ranks: int, time: float) -> None:
        meeting = self._meetings[key]
        entries, entry = meeting.entries, meeting.entries[rank]
        record = entry.operation.record
        is_root = rank == record.peer
        if record.kind == Kind.BCAST and not is_root:
            entry.receive(entries[record.peer].data)
        elif record.kind == Kind.SCATTER:
            entry.receive(entries[record.peer].blocks[rank])
        elif record.kind == Kind.GATHER and is_root:
            entry.receive_blocks([entries[each].data for each in range(ranks)])
        elif record.kind == Kind.REDUCE and is_root:
            operands = [entries[each].data for each in range(ranks)]
            operands = in_order(record.reduction, operands, rank)
            entry.receive_result(_combined(record.reduction, operands))
        meeting.left += 1
        if meeting.left == ranks:
            self._close(key)
        entry.operation.finish(time)


@lru_cache(64)
def _steps(kind: int, ranks: int, size: int | None) -> Steps:
    if size is not None:
        return Steps(ranks, _RELAYED[kind](ranks, size))
    is_gather = kind == Kind.GATHER
    return Steps(ranks, algorithms.gatherv(ranks) if is_gather else algorithms.linear(ranks, 0))


@lru_cache(8)
def _steps_through_first(ranks: int, size: int, root: int) -> Steps:
    return Steps(ranks, algorithms.bcast_through_first(ranks, size, root))


def _exchange(kind: int, reduction: int, entries: list[_Entry]) -> None:
    if kind == Kind.ALLGATHER:
        blocks = [entry.data for entry in entries]
        joined = b"".join(blocks) if len(set(map(len, blocks))) == 1 else b""
        for entry in entries:
            entry.receive_blocks(blocks, joined)
    elif kind == Kind.ALLREDUCE:
        result = _combined(reduction, in_order(reduction, [each.data for each in entries], None))
        for entry in entries:
            entry.receive_result(result)
    elif kind in (Kind.SCAN, Kind.EXSCAN):
        operands = [entry.data for entry in entries]
        for rank, entry in enumerate(entries):
            entry.receive_result(_combined(reduction, operands[: rank + (kind == Kind.SCAN)]))
    elif kind != Kind.BARRIER:
        columns = zip(*(entry.blocks for entry in entries), strict=True)
        for entry, column in zip(entries, columns, strict=True):
            if kind == Kind.ALLTOALL:
                entry.receive_blocks(column)
            else:
                entry.receive_result(_combined(reduction, column))
