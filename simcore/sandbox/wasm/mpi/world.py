"""MPI's state in one launch: its communicators, its operations, and the threads that wait."""

from collections import Counter
from functools import partial
from struct import Struct
from typing import Final

from simcore.sandbox.launches import MILLISECOND, Question
from simcore.sandbox.wasm.launch import Launch, Process, Thread
from simcore.sandbox.wasm.mpi.collectives import Collectives
from simcore.sandbox.wasm.mpi.links import Links
from simcore.sandbox.wasm.mpi.messages import Message, Messages
from simcore.sandbox.wasm.mpi.operations import (
    ANY,
    DONE,
    Budget,
    Comm,
    Kind,
    MpiError,
    Operation,
    Record,
    Tally,
)
from simcore.sandbox.wasm.mpi.windows import Windows

WORLD, SELF = 0, 1
_READ_TABLE: Final = [Struct(f"<{count}Q").unpack_from for count in range(16)]
_write_outcome: Final = Struct("<4q").pack_into
# An enum's members are slow to look up.
_SEND: Final = 1
_SYNCHRONOUS: Final = 2
_RECEIVE: Final = 3
_PROBE: Final = 4
_FIRST_COLLECTIVE: Final = 16
_SIGKILL: Final = 9
# After one rank has failed, the others have this long to print what they were about to.
_GRACE: Final = 10 * MILLISECOND
_START_COST: Final = 2000
_COST_FOR_EACH_RANK: Final = 200
# What the guest's library spends on an operation is part of the network's overhead, not more.
_LIBRARY_FUEL: Final = 1150
_MOST_PREPAID: Final = 16 * _LIBRARY_FUEL
# A rank that does nothing but test waits for longer each time: this share of its wait so far.
_POLL_GROWTH: Final = 16


class _Wait:
    """One thread's call, until `need` of the operations are over."""

    def __init__(
        self, thread: Thread, rank: "Rank", operations: dict[int, Operation], need: int
    ) -> None:
        """With `need` 0 it is a test, which ends at the first of them or at `settle_at`."""
        self.thread, self.rank, self.operations, self.need = thread, rank, operations, need
        self.is_over, self.known, self.name = False, 0, 0

    def begin(self) -> None:
        note_end = self._note_end
        for operation in self.operations.values():
            if operation.end is None:
                operation.then = note_end
            else:
                self.known += 1
        self._plan()

    def _note_end(self) -> None:
        self.known += 1
        self._plan()

    def _plan(self) -> None:
        if self.known < (self.need or 1):
            return
        if self.need == len(self.operations):
            self.settle(None)
        else:
            ends = sorted(each.end for each in self.operations.values() if each.end is not None)
            self.settle_at(ends[(self.need or 1) - 1])

    def settle_at(self, time: float) -> None:
        time = max(time, self.thread.clock)
        self.thread.launch.call_at(int(time), partial(self.settle, time))

    def settle(self, time: float | None) -> None:
        """Report what is over by `time`, or everything."""
        thread, process = self.thread, self.thread.process
        if self.is_over or process.has_ended:
            return
        self.is_over, clock, view = True, float(thread.clock), process.memory.view
        for address, operation in self.operations.items():
            operation.then, end = None, operation.end
            if end is not None and (time is None or end <= time):
                clock = (end if end > clock else clock) + operation.cost
                outcome = operation.state, operation.source, operation.tag, operation.size
                _write_outcome(view, address, *outcome)
                self.rank.polled = 0
                if not operation.held:
                    self.rank.operations.pop(address, None)
            elif operation.record.kind == _PROBE:
                thread.launch.part(World).messages.withdraw(operation)
                self.rank.operations.pop(address, None)
        self.rank.resumed = resumed = int(max(clock, time or 0))
        process.cpu_time += resumed - thread.clock  # MPI waits by spinning
        thread.launch.wake(thread, 0, resumed)

    def describe(self) -> str:
        call = self.thread.process.memory.text_at(self.name)[:60]
        waits = [each.record for each in self.operations.values() if each.end is None]
        return ", ".join([call, *filter(None, map(_describe_record, waits[:3]))])


class Rank:
    def __init__(self, process: Process) -> None:
        self.operations: dict[int, Operation] = {}
        """By the address of their records."""
        self.own = Comm(SELF, [process.rank])
        self.made: Counter[tuple[int, bytes]] = Counter()
        self.polled = self.resumed = 0
        self.has_finalized = self.has_aborted = False


class World:
    def __init__(self, launch: Launch) -> None:
        description, budget = launch.description, Budget()
        network = description.network.slowed(description.time_scale)
        self._launch, self.size, self.budget = launch, len(description.ranks), budget
        self.links = links = Links(launch, network, [rank.host for rank in description.ranks])
        self.messages, self.windows = Messages(launch, links, budget), Windows(launch, links)
        self._collectives = Collectives(launch, links, budget)
        self.ranks = [Rank(process) for process in launch.processes[: self.size]]
        self._comms = {WORLD: Comm(WORLD, list(range(self.size)))}
        self._numbers: dict[tuple[int, bytes, int], int] = {}
        self._meeting: list[Thread] = []
        self._has_failed, self._tally = False, launch.part(Tally)
        for process in launch.processes[: self.size]:
            process.on_end.append(partial(self._ended, process.rank))
            if process.has_ended:
                self._ended(process.rank, 0)

    def comm(self, number: int, rank: int) -> Comm:
        return self.ranks[rank].own if number == SELF else self._comms[number]

    def make_comm(self, rank: int, parent: int, table: memoryview) -> int:
        """The members agree on a number, since each counts how often it has asked for this one."""
        made, ranks = self.ranks[rank].made, self.comm(parent, rank).members
        members = [ranks[each] for each in table.cast("q")]
        made[key := (parent if parent != SELF else ~rank, bytes(table))] += 1
        number = self._numbers.setdefault((*key, made[key]), len(self._numbers) + 2)
        if number not in self._comms:
            self.budget.take(100 * len(members))
            self._comms[number] = Comm(number, members)
        return number

    def meet(self, thread: Thread, call: str) -> None:
        """Wait for every rank."""
        self._meeting.append(thread)
        thread.waits_for = call
        if len(self._meeting) == self.size:
            threads, self._meeting = self._meeting, []
            for each in threads:
                self._launch.wake(each, 0, thread.clock)

    def start(self, thread: Thread, records: list[Record]) -> None:
        for record in records:
            if record.kind <= _RECEIVE:
                self._check(thread.process, record)
                self._post(self._prepare(thread, record), thread.clock)
                continue
            operation = self._open(thread, record)
            comm = self.comm(record.comm, thread.process.rank)
            if record.kind == _PROBE:
                self.messages.probe(operation)
            elif Kind(record.kind) >= _FIRST_COLLECTIVE:
                self._launch.cost += _COST_FOR_EACH_RANK * len(comm.members)
                self._collectives.start(operation, comm, thread.clock)
            else:
                thread.clock += self.links.overhead
                self.windows.start(operation, comm, thread.clock)

    def start_later(self, thread: Thread, records: list[Record]) -> None:
        """Sends and receives of a thread that is ahead of the others. It may go on meanwhile."""
        process, now = thread.process, thread.clock
        for record in records:
            self._check(process, record)
        items = [self._prepare(thread, record) for record in records]
        self._launch.call_at(now, _Later(self, process, items, now).post)

    def is_eager(self, record: Record) -> bool:
        return record.kind == _SEND and record.send_size < self.links.eager_bytes

    def _check(self, process: Process, record: Record) -> None:
        """Raises LookupError unless the send or the receive can start."""
        comm, memory = self.comm(record.comm, process.rank), process.memory
        if record.kind == _RECEIVE:
            size = 0 if record.receive == ANY else record.receive_size
            is_sound = not size or memory.is_writable(record.receive, size)
        else:
            is_sound = 0 <= record.peer < len(comm.members) and process.rank in comm.rank_of
            is_sound = is_sound and memory.is_readable(record.send, record.send_size)
        if not is_sound:
            raise IndexError(record.address)

    def _count(self, thread: Thread, record: Record) -> None:
        process = thread.process
        thread.prepaid_fuel = min(thread.prepaid_fuel + _LIBRARY_FUEL, _MOST_PREPAID)
        self._launch.cost += _START_COST
        self._tally.kinds[record.kind] += 1
        self._tally.bytes += min(max(record.send_size, 0), len(process.memory.view))

    def _open(self, thread: Thread, record: Record) -> Operation:
        self._count(thread, record)
        operation = Operation(thread.process, record)
        self.ranks[thread.process.rank].operations[record.address] = operation
        return operation

    def _prepare(self, thread: Thread, record: Record) -> Message | Operation:
        """The part of a send or a receive that concerns only its own rank."""
        process = thread.process
        comm = self.comm(record.comm, process.rank)
        if record.kind == _RECEIVE:
            return self._open(thread, record)
        thread.clock += self.links.overhead
        if not self.is_eager(record):
            return Message(process, comm, record, thread.clock, self._open(thread, record))
        self._count(thread, record)
        message = Message(process, comm, record, thread.clock, None)
        _write_outcome(process.memory.view, record.address, DONE, 0, 0, 0)
        self.ranks[process.rank].operations.pop(record.address, None)
        return message

    def _post(self, item: Message | Operation, now: int) -> None:
        if isinstance(item, Message):
            self.messages.send(item)
        else:
            self.messages.receive(item, now)

    def wait(self, thread: Thread, name: int, addresses: tuple[int, ...], need: int) -> int | None:
        rank = self.ranks[thread.process.rank]
        known = rank.operations
        operations = {address: known[address] for address in addresses if address in known}
        is_test, need = not need, (need or 1) - len(addresses) + len(operations)
        if need <= 0 or not operations:
            return 0
        wait = _Wait(thread, rank, operations, 0 if is_test else min(need, len(operations)))
        wait.name, thread.describe_wait = name, wait.describe
        thread.is_sending = all(each.record.kind <= _SYNCHRONOUS for each in operations.values())
        if not is_test:
            wait.begin()
            return None
        overhead = max(self.links.overhead, 1)
        if thread.clock - rank.resumed > 2 * overhead:
            rank.polled = 0
        rank.polled += (pause := max(overhead, rank.polled // _POLL_GROWTH))
        wait.settle_at(thread.clock + min(pause, 1 << 40))
        wait.begin()
        return None

    def _ended(self, number: int, status: int) -> None:
        rank, launch = self.ranks[number], self._launch
        if rank.has_finalized or self._has_failed:
            return
        self._has_failed = True
        outcome = [number, status >> 8, status & 255, rank.has_aborted]
        launch.answer(Question(launch.now, 0, "lost", outcome))
        launch.call_at(launch.now + _GRACE, self._kill_all)

    def _kill_all(self) -> None:
        for process in self._launch.processes:
            self._launch.signal(process, _SIGKILL)


class _Later:
    def __init__(
        self, world: World, process: Process, items: list[Message | Operation], now: int
    ) -> None:
        self._world, self._process, self._items, self._now = world, process, items, now

    def post(self) -> None:
        now = self._now
        try:
            for item in [] if self._process.has_ended else self._items:
                now = item.sent if isinstance(item, Message) else now
                self._world._post(item, now)
        except MpiError as error:
            self._process.launch.stop(now, error.args[0])


def _addresses(process: Process, table: int, count: int) -> tuple[int, ...]:
    if not count:
        return ()
    if not process.memory.is_readable(table, 8 * count):
        raise IndexError(table)
    read = _READ_TABLE[count] if count < len(_READ_TABLE) else Struct(f"<{count}Q").unpack_from
    return read(process.memory.view, table)


def run(
    thread: Thread, name: int, starts: int, start_count: int, waits: int, wait_count: int, need: int
) -> int | None:
    """The call `mpi_run`."""
    world, process = thread.launch.part(World), thread.process
    records = [Record(process, each) for each in _addresses(process, starts, start_count)]
    try:
        world.start(thread, records)
    except MpiError as error:
        thread.launch.stop(thread.clock, error.args[0])
        return None
    return world.wait(thread, name, _addresses(process, waits, wait_count), need)


def run_ahead(
    thread: Thread, name: int, starts: int, start_count: int, waits: int, wait_count: int, need: int
) -> int | None:
    """The same, if it starts only sends and receives and has nothing to wait for."""
    if not start_count or wait_count > 1:
        return None
    world, process = thread.launch.part(World), thread.process
    records = [Record(process, each) for each in _addresses(process, starts, start_count)]
    if wait_count and not (
        world.is_eager(records[-1]) and _addresses(process, waits, 1)[0] == records[-1].address
    ):
        return None
    if not all(_SEND <= record.kind <= _RECEIVE for record in records):
        return None
    world.start_later(thread, records)
    return 0


def _describe_record(record: Record) -> str:
    peer = "any rank" if record.peer == ANY else f"rank {record.peer}"
    peer += " of its communicator" * (record.comm > WORLD)
    tag = "any tag" if record.tag == ANY else f"tag {record.tag}"
    if record.kind in (Kind.SEND, Kind.SYNCHRONOUS_SEND):
        return f"sending {record.send_size} bytes to {peer} with {tag}"
    if record.kind in (Kind.RECEIVE, Kind.PROBE):
        return f"for a message from {peer} with {tag}"
    if record.kind == Kind.LOCK:
        return f"for the lock of {peer}"
    return f"with root {record.peer}" if Kind.BCAST <= record.kind <= Kind.GATHER else ""
