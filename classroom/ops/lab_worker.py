"""The lab worker under Celery: its task, and how several workers share out the queues."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from celery import bootsteps
from django.conf import settings

from classroom.background.faults import surviving
from classroom.background.heartbeat import BEAT_SECONDS, Heartbeat, living
from classroom.celery import app
from classroom.connections.dispatch import SERVE_TASK, queue_name
from classroom.labs.worker import Worker

worker, heartbeat = Worker(), Heartbeat("worker")


@app.task(name=SERVE_TASK)  # type: ignore[untyped-decorator]
def serve(*requests: bytes) -> None:
    worker.serve(*requests)


class ShareQueues(bootsteps.StartStopStep):  # type: ignore[misc]
    """Living workers deal the queues out among themselves, so that a lab usually finds the
    worker that has it loaded. If two disagree for a moment, that costs a reload and no more."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer: Any = None

    def start(self, consumer: Any) -> None:
        self._timer = consumer.timer.call_repeatedly(BEAT_SECONDS, self._beat, (consumer,))

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()

    @surviving("the heartbeat")
    def _beat(self, consumer: Any) -> None:
        worker.unload_idle()
        heartbeat.beat(worker.statistics)
        peers = list(living("worker").values_list("name", flat=True))
        for index in range(settings.LAB_QUEUES if peers else 0):
            queue, mine = queue_name(index), peers[index % len(peers)] == heartbeat.name
            if mine != consumer.task_consumer.consuming_from(queue):
                (consumer.add_task_queue if mine else consumer.cancel_task_queue)(queue)


@contextmanager
def lab_worker() -> Iterator[list[str]]:
    """Gives the queues to consume, and stores every loaded lab at the end."""
    worker.preload()
    app.steps["consumer"].add(ShareQueues)
    with closing(worker):
        try:
            yield [queue_name(index) for index in range(settings.LAB_QUEUES)]
        finally:
            heartbeat.stop()
