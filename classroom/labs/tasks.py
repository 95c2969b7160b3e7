"""The Celery task that steps labs, and how workers share out the queues."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from celery import bootsteps
from django.conf import settings

from classroom.background.faults import surviving
from classroom.background.heartbeat import BEAT_SECONDS, Heartbeat, living
from classroom.celery import app
from classroom.labs.dispatch import queue_name, send_to_worker
from classroom.labs.exchange import Request
from classroom.labs.notify import publish_report
from classroom.labs.worker import Worker, preload_simulator

logger = logging.getLogger(__name__)
_requests = msgspec.msgpack.Decoder(list[Request])
worker = Worker(publish_report, wake=lambda lab_id: send_to_worker(queue_name(lab_id), []))
heartbeat = Heartbeat("worker")


@app.task  # type: ignore[untyped-decorator]
def step_labs(requests: bytes) -> None:
    worker.resume()
    for request in _requests.decode(requests):
        worker.serve(request)


class ShareQueues(bootsteps.StartStopStep):  # type: ignore[misc]
    """Living workers deal the queues out among themselves, so that a lab usually finds the
    worker that has it loaded. If two disagree for a moment, that costs a reload and no more."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer: Any = None

    def start(self, consumer: Any) -> None:
        self._timer = consumer.timer.call_repeatedly(BEAT_SECONDS, self._look_around, (consumer,))

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()

    @surviving("the heartbeat")
    def _look_around(self, consumer: Any) -> None:
        worker.tidy()
        heartbeat.beat(worker.statistics)
        peers = list(living("worker").values_list("name", flat=True))
        for index in range(settings.LAB_QUEUES if peers else 0):
            queue, mine = queue_name(index), peers[index % len(peers)] == heartbeat.name
            if mine and not consumer.task_consumer.consuming_from(queue):
                consumer.add_task_queue(queue)
            elif not mine and consumer.task_consumer.consuming_from(queue):
                consumer.cancel_task_queue(queue)


@contextmanager
def lab_worker() -> Iterator[list[str]]:
    preload_simulator()
    app.steps["consumer"].add(ShareQueues)
    try:
        yield [queue_name(index) for index in range(settings.LAB_QUEUES)]
    finally:
        heartbeat.stop()
        worker.stop()
