"""What a rank has started, and the communicators that it starts things in."""

from collections.abc import Callable
from enum import IntEnum
from struct import Struct
from typing import Final

from simcore.network import Traffic
from simcore.sandbox.wasm.launch import Launch, Process

ANY: Final = -1
DONE: Final = 1
TRUNCATED, CANCELLED, BAD_ADDRESS = 2, 3, 4
_RECORD_BYTES: Final = 120
_read_record: Final = Struct("<32x11q").unpack_from
_MOST_HELD: Final = 512 << 20
_BOOKKEEPING: Final = 400


class Kind(IntEnum):
    SEND = 1
    SYNCHRONOUS_SEND = 2
    RECEIVE = 3
    PROBE = 4
    PUT = 5
    GET = 6
    ACCUMULATE = 7
    COMPARE_AND_SWAP = 8
    LOCK = 9
    UNLOCK = 10
    BARRIER = 16
    BCAST = 17
    SCATTER = 18
    GATHER = 19
    ALLGATHER = 20
    ALLTOALL = 21
    REDUCE = 22
    ALLREDUCE = 23
    SCAN = 24
    EXSCAN = 25
    REDUCE_SCATTER = 26


class MpiError(Exception):
    """The program cannot go on. The argument is for its user."""


class Record:
    """What the guest asks for. The package's docstring explains the fields."""

    def __init__(self, process: Process, address: int) -> None:
        if not process.memory.is_writable(address, _RECORD_BYTES):
            raise IndexError(address)
        fields: tuple[int, int, int, int, int, int, int, int, int, int, int]
        fields = _read_record(process.memory.view, address)
        self.address = address
        self.kind, self.comm, self.peer, self.tag = fields[0], fields[1], fields[2], fields[3]
        self.send, self.send_size = fields[4], fields[5]
        self.receive, self.receive_size = fields[6], fields[7]
        self.send_parts, self.receive_parts, self.reduction = fields[8], fields[9], fields[10]


class Comm:
    def __init__(self, number: int, members: list[int]) -> None:
        self.number, self.members = number, members
        """`members` are ranks of the world."""
        self.rank_of = {member: rank for rank, member in enumerate(members)}


class Operation:
    """Its `end` is set as soon as it is known, which may be before that time has come."""

    def __init__(self, process: Process, record: Record) -> None:
        self.process, self.record = process, record
        self.end: float | None = None
        self.then: Callable[[], None] | None = None
        self.state, self.held = DONE, b""
        self.source = self.tag = self.size = 0
        self.cost = 0
        """The time that it takes the rank to notice the end."""

    def finish(self, time: float) -> None:
        self.end = time
        if self.then:
            self.then()

    def deliver(self, data: bytes | memoryview, address: int, room: int) -> None:
        if len(data) > room:
            self.state, data = TRUNCATED, data[:room]
        if not self.process.memory.is_writable(address, len(data)):
            self.state = BAD_ADDRESS if data else self.state
        elif not self.process.has_ended:
            self.process.memory.view[address : address + len(data)] = data


class Tally:
    """Counts the operations that a launch starts, for checks to see."""

    def __init__(self, _launch: Launch) -> None:
        self.kinds = [0] * (max(Kind) + 1)
        self.bytes = 0

    def traffic(self) -> Traffic:
        sends = Kind.SEND, Kind.SYNCHRONOUS_SEND, Kind.PUT, Kind.GET, Kind.ACCUMULATE
        used = [kind.name.lower() for kind in Kind if kind >= Kind.BARRIER and self.kinds[kind]]
        return Traffic(sum(self.kinds[kind] for kind in sends), self.bytes, tuple(used))


class Budget:
    """The memory that the host spends on messages that nobody has received."""

    def __init__(self) -> None:
        self._held = 0

    def take(self, size: int) -> None:
        self._held += size + _BOOKKEEPING
        if self._held > _MOST_HELD:
            raise MpiError(f"over {_MOST_HELD >> 20} MB of messages have not been received")

    def give_back(self, size: int) -> None:
        self._held -= size + _BOOKKEEPING
