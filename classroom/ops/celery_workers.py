"""The lab worker and the runner under Celery: their tasks, and how several share out the queues."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from celery import bootsteps
from django.conf import settings
from msgspec import msgpack

from classroom.background.faults import surviving
from classroom.background.heartbeat import BEAT_SECONDS, Heartbeat, living
from classroom.celery import app, send_task
from classroom.connections.dispatch import SERVE_TASK, queue_name
from classroom.labs.blobs import load_blob
from classroom.labs.calls import LoadBlob, Order, Reply
from classroom.labs.runner import Runner
from classroom.labs.worker import Worker

ORDER_TASK, REPLY_TASK = "programs.order", "labs.reply"
MOST_CACHED_BLOBS, LARGEST_CACHED_BLOB = 1000, 64 * 1024


def program_queue(student: int) -> str:
    """A student's calls all go to one runner, which holds their programs and knows their use."""
    return f"programs.{student % settings.LAB_QUEUES}"


def _send_order(order: Order, _load: LoadBlob) -> None:
    send_task(ORDER_TASK, program_queue(order.student), msgpack.encode(order))


def _send_reply(reply: Reply) -> None:
    send_task(REPLY_TASK, queue_name(reply.lab), msgpack.encode(reply))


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


@app.task(name=SERVE_TASK)  # type: ignore[untyped-decorator]
def serve(*requests: bytes) -> None:
    worker.serve(*requests)


@app.task(name=ORDER_TASK)  # type: ignore[untyped-decorator]
def take_order(packed: bytes) -> None:
    order = msgpack.decode(packed, type=Order)
    runner.submit(order, partial(_load_blob, order.lab))


@app.task(name=REPLY_TASK)  # type: ignore[untyped-decorator]
def take_reply(reply: bytes) -> None:
    worker.receive(msgpack.decode(reply, type=Reply))


@contextmanager
def _sharing(
    role: str, queue_of: Callable[[int], str], tend: Callable[[], dict[str, int]]
) -> Iterator[list[str]]:
    """Gives the queues to consume. `tend` is called at every heartbeat, and gives statistics.

    The living processes of a role deal its queues out among themselves, so that a message usually
    finds the one that has its lab or program in memory. If two disagree for a moment, that costs
    a reload and no more.
    """
    heartbeat = Heartbeat(role)
    queues = [queue_of(index) for index in range(settings.LAB_QUEUES)]

    @surviving("the heartbeat")
    def beat(consumer: Any) -> None:
        heartbeat.beat(tend())
        peers = list(living(role).values_list("name", flat=True))
        for index, queue in enumerate(queues if peers else ()):
            mine = peers[index % len(peers)] == heartbeat.name
            if mine != consumer.task_consumer.consuming_from(queue):
                (consumer.add_task_queue if mine else consumer.cancel_task_queue)(queue)

    class ShareQueues(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.consumer.tasks:Tasks",)
        _timer: Any = None

        def start(self, consumer: Any) -> None:
            self._timer = consumer.timer.call_repeatedly(BEAT_SECONDS, beat, (consumer,))

        def stop(self, consumer: Any) -> None:
            if self._timer:
                self._timer.cancel()

    Worker.preload()
    app.steps["consumer"].add(ShareQueues)
    try:
        yield queues
    finally:
        heartbeat.stop()


@contextmanager
def lab_worker() -> Iterator[list[str]]:
    """Stores every loaded lab at the end."""

    def tend() -> dict[str, int]:
        worker.unload_idle()
        return worker.statistics

    with closing(worker), _sharing("worker", queue_name, tend) as queues:
        yield queues


@contextmanager
def program_runner() -> Iterator[list[str]]:
    runner.preparation.start()
    with closing(runner), _sharing("runner", program_queue, lambda: runner.statistics) as queues:
        yield queues
