"""The way from a session to a worker. A thread does the sending, so the event loop never waits."""

from collections import defaultdict
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import sleep

from django.conf import settings
from msgspec import msgpack

from classroom.background.heartbeat import living
from classroom.celery import send_message
from classroom.labs.exchange import Request
from classroom.labs.worker import Worker

REQUESTS = "requests"
# After sending, the dispatcher rests: the longer, the more it has sent. So a lone student hardly
# waits, and a busy class's requests share messages and commits.
LEAST_REST_SECONDS, REST_SECONDS_PER_REQUEST, MOST_REST_SECONDS = 0.006, 0.002, 0.03


def queue_name(lab_id: int) -> str:
    return f"labs.{lab_id % settings.LAB_QUEUES}"


class Dispatcher:
    """Sends to Celery's workers or, in the embedded default, to a worker of its own."""

    def __init__(self) -> None:
        self.waiting: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
        self.worker = None if settings.REDIS_URL else Worker()
        self._workers = 0

    def count_workers(self) -> None:
        """Call it at every heartbeat."""
        self._workers = living("worker").count()

    def _queue_for(self, lab_id: int) -> str:
        """The first queue of the lab's worker. With n workers, each has every nth queue."""
        return queue_name(lab_id % settings.LAB_QUEUES % (self._workers or settings.LAB_QUEUES))

    def send(self, request: Request) -> None:
        self.waiting.put((request.lab, msgpack.encode(request)))

    def forward(self) -> None:
        """Pass on the requests that wait, or the first that comes within half a second."""
        batches: defaultdict[str, list[bytes]] = defaultdict(list)
        with suppress(Empty):
            while True:
                lab_id, packed = self.waiting.get(block=not batches, timeout=0.5)
                batches[self._queue_for(lab_id)].append(packed)
        for queue, batch in batches.items():
            if self.worker:
                self.worker.serve(*batch)
            else:
                send_message(queue, REQUESTS, *batch)
        if self.worker:
            self.worker.unload_idle()
        elif sent := sum(map(len, batches.values())):
            sleep(min(LEAST_REST_SECONDS + sent * REST_SECONDS_PER_REQUEST, MOST_REST_SECONDS))
