"""What a rank has started, and the communicators that it starts things in."""

from collections import Counter
from collections.abc import Callable
from enum import IntEnum
from typing import Final, NamedTuple

from simcore.network import Traffic
from simcore.sandbox.wasm.launch import Launch, Process

ANY: Final = -1
DONE, TRUNCATED, CANCELLED, BAD_ADDRESS = 1, 2, 3, 4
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


class Record(NamedTuple):
    """What the guest asks for. The package's docstring explains the fields."""

    kind: int
    comm: int
    peer: int
    tag: int
    send: int = 0
    send_size: int = 0
    receive: int = 0
    receive_size: int = 0
    send_parts: int = 0
    receive_parts: int = 0
    reduction: int = 0


class Comm:
    def __init__(self, number: int, members: list[int]) -> None:
        self.number, self.members = number, members
        """`members` are ranks of the world."""
        self.rank_of = {member: rank for rank, member in enumerate(members)}


class Operation:
    """Its `end` is set as soon as it is known, which may be before that time has come."""

    __slots__ = (
        "cost", "end", "held", "process", "record", "size", "source", "state", "tag", "then",
    )  # fmt: skip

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
        self.kinds: Counter[int] = Counter()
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
