"""Point-to-point messages: matching sends with receives, eagerly or by rendezvous."""

from collections import defaultdict, deque
from typing import TypeAlias

from simcore.sandbox.wasm.launch import Launch, Process
from simcore.sandbox.wasm.mpi.links import Links
from simcore.sandbox.wasm.mpi.operations import ANY, CANCELLED, Budget, Comm, Operation, Record

_Box: TypeAlias = tuple[int, int]  # a communicator, and a rank of the world


class _Message:
    """An eager one has its `data`. Any other has its `sender`, who waits."""

    def __init__(self, origin: int, source: int, tag: int, size: int, sent: int) -> None:
        self.origin, self.source, self.tag, self.size, self.sent = origin, source, tag, size, sent
        self.data: bytes = b""
        self.sender: Operation | None = None
        self.receiver: Operation | None = None
        self.arrival: float | None = None

    def arrive(self, time: float) -> None:
        self.arrival = time
        if self.sender:
            self.sender.finish(time)
        if self.receiver:
            self.receiver.finish(time)


def _wants(record: Record, source: int, tag: int) -> bool:
    return record.peer in (source, ANY) and record.tag in (tag, ANY)


class Messages:
    def __init__(self, launch: Launch, links: Links, budget: Budget) -> None:
        self._launch, self._links, self._budget = launch, links, budget
        self._unexpected: dict[_Box, deque[_Message]] = defaultdict(deque)
        self._posted: dict[_Box, deque[Operation]] = defaultdict(deque)
        self._probes: dict[_Box, list[Operation]] = {}

    def send(
        self, process: Process, comm: Comm, record: Record, now: int, sender: Operation | None
    ) -> None:
        """Without a `sender` to finish later, the message is eager."""
        tag, size = record.tag, record.send_size
        data, target = process.span(record.send, size), comm.members[record.peer]
        box, source = (record.comm, target), comm.rank_of[process.rank]
        message = _Message(process.rank, source, tag, size, now)
        if sender:
            message.sender = sender
        else:
            self._links.send(process.rank, target, size, now, message.arrive)
        posted = self._posted[box]
        for index, receiver in enumerate(posted):
            if _wants(receiver.record, source, tag):
                del posted[index]
                self._match(message, data, receiver, now)
                return
        if not sender:
            message.data = bytes(data)
        self._budget.take(len(message.data))
        self._unexpected[box].append(message)
        for probe in self._probes.pop(box, ()):
            self.probe(probe)

    def receive(self, receiver: Operation, now: int) -> None:
        record = receiver.record
        if record.receive != ANY:
            receiver.process.room(record.receive, record.receive_size)
        unexpected = self._unexpected[box := (record.comm, receiver.process.rank)]
        for index, message in enumerate(unexpected):
            if _wants(record, message.source, message.tag):
                del unexpected[index]
                self._budget.give_back(len(message.data))
                if not (sender := message.sender):
                    self._match(message, message.data, receiver, now)
                elif not sender.process.has_ended:
                    data = sender.process.span(sender.record.send, message.size)
                    self._match(message, data, receiver, now)
                return
        self._posted[box].append(receiver)

    def _match(
        self, message: _Message, data: bytes | memoryview, receiver: Operation, now: int
    ) -> None:
        record = receiver.record
        receiver.source, receiver.tag, receiver.size = message.source, message.tag, message.size
        if record.receive == ANY:
            receiver.held = bytes(data)
            self._budget.take(len(data))
        else:
            receiver.deliver(data, record.receive, record.receive_size)
        if message.sender:
            start, message.receiver = max(now, message.sent), receiver
            self._links.send(
                message.origin, receiver.process.rank, len(data), start, message.arrive
            )
            return
        receiver.cost = self._links.overhead
        if message.arrival is None:
            message.receiver = receiver
        else:
            receiver.finish(message.arrival)

    def probe(self, probe: Operation) -> None:
        box = probe.record.comm, probe.process.rank
        for message in self._unexpected[box]:
            if _wants(probe.record, message.source, message.tag):
                probe.source, probe.tag, probe.size = message.source, message.tag, message.size
                probe.finish(message.sent + self._links.latency(message.origin, box[1]))
                return
        self._probes.setdefault(box, []).append(probe)

    def withdraw(self, operation: Operation) -> None:
        """A receive or a probe that has found no message yet."""
        box = operation.record.comm, operation.process.rank
        for waiting in (self._posted[box], self._probes.get(box, [])):
            if operation in waiting:
                waiting.remove(operation)
                operation.state = CANCELLED
                operation.finish(self._launch.now)
