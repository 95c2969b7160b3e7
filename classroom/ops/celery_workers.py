"""The lab worker and the runner under Celery: their messages, and how they share the queues."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from celery import bootsteps
from django.conf import settings
from kombu import Consumer, Message, Queue
from msgspec import msgpack

from classroom.background.faults import surviving
from classroom.background.heartbeat import BEAT_SECONDS, Heartbeat, living
from classroom.celery import app, send_message
from classroom.connections.dispatch import REQUESTS, queue_name
from classroom.labs.blobs import load_blob
from classroom.labs.calls import LoadBlob, Order, Reply
from classroom.labs.runner import Runner
from classroom.labs.worker import Worker

ORDER, REPLY = "order", "reply"
MOST_CACHED_BLOBS, LARGEST_CACHED_BLOB = 1000, 64 * 1024


def program_queue(student: int) -> str:
    """A student's calls all go to one runner, which holds their programs and knows their use."""
    return f"programs.{student % settings.LAB_QUEUES}"


def _send_order(order: Order, _load: LoadBlob) -> None:
    send_message(program_queue(order.student), ORDER, msgpack.encode(order))


def _send_reply(reply: Reply) -> None:
    send_message(queue_name(reply.lab), REPLY, msgpack.encode(reply))


def _load_blob(lab_id: int, key: str) -> bytes:
    """Every turn of a program needs much the same small blobs."""
    if (data := _small_blobs.get((lab_id, key))) is None:
        data = load_blob(lab_id, key)
        if len(_small_blobs) >= MOST_CACHED_BLOBS:
            _small_blobs.clear()
        if len(data) <= LARGEST_CACHED_BLOB:
            _small_blobs[lab_id, key] = data
    return data


_small_blobs: dict[tuple[int, str], bytes] = {}
worker, runner = Worker(send_order=_send_order), Runner(_send_reply)


@surviving("the consumer of messages")
def _receive(body: list[Any], _message: Message) -> None:
    kind, *parts = body
    if kind == REQUESTS:
        worker.serve(*parts)
    elif kind == REPLY:
        worker.receive(msgpack.decode(parts[0], type=Reply))
    elif kind == ORDER:
        order = msgpack.decode(parts[0], type=Order)
        runner.submit(order, partial(_load_blob, order.lab))


@contextmanager
def _sharing(
    role: str, queue_of: Callable[[int], str], tend: Callable[[], dict[str, int]]
) -> Iterator[None]:
    """Have the Celery worker consume the role's queues. `tend` gives each heartbeat's statistics.

    The living processes of a role deal its queues out among themselves, so that a message usually
    finds the one that has its lab or program in memory. If two disagree for a moment, that costs
    a reload and no more.
    """
    heartbeat = Heartbeat(role)
    queues = [Queue(queue_of(index)) for index in range(settings.LAB_QUEUES)]

    @surviving("the heartbeat")
    def beat(consumer: Consumer) -> None:
        heartbeat.beat(tend())
        peers = list(living(role).values_list("name", flat=True))
        for index, queue in enumerate(queues if peers else ()):
            if peers[index % len(peers)] != heartbeat.name:
                consumer.cancel_by_queue(queue)
            elif not consumer.consuming_from(queue):
                consumer.add_queue(queue)
                consumer.consume()

    class ShareQueues(bootsteps.ConsumerStep):  # type: ignore[misc]
        _timer: Any = None

        def get_consumers(self, channel: Any) -> list[Consumer]:
            return [
                Consumer(channel, queues, no_ack=True, callbacks=[_receive], accept=["msgpack"])
            ]

        def start(self, parent: Any) -> None:
            super().start(parent)
            beat(*self.consumers)  # At once, or it would load labs that the others have.
            self._timer = parent.timer.call_repeatedly(BEAT_SECONDS, beat, tuple(self.consumers))

        def stop(self, parent: Any) -> None:
            if self._timer:
                self._timer.cancel()
            super().stop(parent)

    Worker.preload()
    app.steps["consumer"].add(ShareQueues)
    try:
        yield
    finally:
        heartbeat.stop()


@contextmanager
def lab_worker() -> Iterator[None]:
    """Serve labs, and store every loaded one at the end."""

    def tend() -> dict[str, int]:
        worker.unload_idle()
        return worker.statistics

    with closing(worker), _sharing("worker", queue_name, tend):
        yield


@contextmanager
def program_runner() -> Iterator[None]:
    runner.preparation.start()
    with closing(runner), _sharing("runner", program_queue, lambda: runner.statistics):
        yield
