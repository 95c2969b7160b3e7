"""Point-to-point messages: matching sends with receives, eagerly or by rendezvous."""

from collections import deque

from simcore.sandbox.wasm.launch import Launch, Process
from simcore.sandbox.wasm.mpi.links import Links
from simcore.sandbox.wasm.mpi.operations import ANY, CANCELLED, Budget, Comm, Operation, Record


class Message:
    """An eager one has its `data`. Any other has its `sender`, who waits."""

    def __init__(
        self, process: Process, comm: Comm, record: Record, sent: int, sender: Operation | None
    ) -> None:
        self.comm, self.tag, self.size, self.sent = record.comm, record.tag, record.send_size, sent
        self.origin, self.target = process.rank, comm.members[record.peer]  # in the world
        self.source, self.sender = comm.rank_of[process.rank], sender
        span = process.span(record.send, record.send_size)
        self.data: bytes = b"" if sender else span.tobytes()
        self.receiver: Operation | None = None
        self.arrival: float | None = None

    def arrive(self, time: float) -> None:
        self.arrival = time
        if self.sender:
            self.sender.finish(time)
        if self.receiver:
            self.receiver.finish(time)


def _wants(record: Record, message: Message) -> bool:
    is_from_peer = record.peer == message.source or record.peer == ANY
    return is_from_peer and (record.tag == message.tag or record.tag == ANY)


class _Box:
    """What waits for one rank in one communicator."""

    def __init__(self) -> None:
        self.unexpected: deque[Message] = deque()
        self.posted: deque[Operation] = deque()
        self.probes: list[Operation] = []


class Messages:
    def __init__(self, launch: Launch, links: Links, budget: Budget) -> None:
        self._launch, self._links, self._budget = launch, links, budget
        self._boxes: list[dict[int, _Box]] = [{} for _ in links.nodes]

    def _box(self, comm: int, rank: int) -> _Box:
        boxes = self._boxes[rank]
        return boxes.get(comm) or boxes.setdefault(comm, _Box())

    def send(self, message: Message) -> None:
        if not message.sender:
            self._carry(message, message.sent)
        box = self._box(message.comm, message.target)
        for index, receiver in enumerate(box.posted):
            if _wants(receiver.record, message):
                del box.posted[index]
                self._match(message, receiver, message.sent)
                return
        self._budget.take(len(message.data))
        box.unexpected.append(message)
        probes, box.probes = box.probes, []
        for probe in probes:
            self.probe(probe)

    def receive(self, receiver: Operation, now: int) -> None:
        box = self._box(receiver.record.comm, receiver.process.rank)
        for index, message in enumerate(box.unexpected):
            if _wants(receiver.record, message):
                del box.unexpected[index]
                self._budget.give_back(len(message.data))
                self._match(message, receiver, now)
                return
        box.posted.append(receiver)

    def _carry(self, message: Message, start: int) -> None:
        self._links.send(message.origin, message.target, message.size, start, message.arrive)

    def _match(self, message: Message, receiver: Operation, now: int) -> None:
        record, sender = receiver.record, message.sender
        if sender and sender.process.has_ended:
            return
        data = sender.process.span(sender.record.send, message.size) if sender else message.data
        receiver.source, receiver.tag, receiver.size = message.source, message.tag, message.size
        if record.receive == ANY:
            receiver.held = bytes(data)
            self._budget.take(len(data))
        else:
            receiver.deliver(data, record.receive, record.receive_size)
        message.data, message.receiver = b"", receiver
        if sender:
            self._carry(message, max(now, message.sent))
            return
        receiver.cost = self._links.overhead
        if message.arrival is not None:
            receiver.finish(message.arrival)

    def probe(self, probe: Operation) -> None:
        box = self._box(probe.record.comm, probe.process.rank)
        for message in box.unexpected:
            if _wants(probe.record, message):
                probe.source, probe.tag, probe.size = message.source, message.tag, message.size
                probe.finish(message.sent + self._links.latency(message.origin, message.target))
                return
        box.probes.append(probe)

    def withdraw(self, operation: Operation) -> None:
        """A receive or a probe that has found no message yet."""
        box = self._box(operation.record.comm, operation.process.rank)
        if operation in box.posted:
            box.posted.remove(operation)
        elif operation in box.probes:
            box.probes.remove(operation)
        else:
            return
        operation.state = CANCELLED
        operation.finish(self._launch.now)
