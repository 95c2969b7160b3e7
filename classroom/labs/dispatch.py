"""The way from a socket to a worker. A thread takes the requests, so the event loop never waits."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic

import msgspec
from django.conf import settings
from django.db import connection

from classroom.celery import send_task
from classroom.labs.exchange import Request
from classroom.labs.notify import publish_report


def queue_name(lab_id: int) -> str:
    return f"labs.{lab_id % settings.LAB_QUEUES}"


class Dispatcher:
    """Sends to Celery's workers or, in the embedded default, is the worker."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[Request | None] = SimpleQueue()
        self.send: Callable[[Request], None] = self._requests.put
        work = self._forward if settings.REDIS_URL else self._work
        # Those of the embedded worker.
        self.statistics: dict[str, int] = {}
        self._thread = Thread(target=work, name="dispatcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def depth(self) -> int:
        return self._requests.qsize()

    def stop(self) -> None:
        self._requests.put(None)
        self._thread.join()

    def _waiting(self) -> list[Request | None]:
        waiting = []
        with suppress(Empty):
            waiting.append(self._requests.get(timeout=1))
            while True:
                waiting.append(self._requests.get_nowait())
        return waiting

    def _forward(self) -> None:
        waiting: list[Request | None] = []
        while None not in waiting:
            waiting = self._waiting()
            batches = defaultdict(list)
            for request in filter(None, waiting):
                batches[queue_name(request.lab)].append(request)
            for queue, batch in batches.items():
                send_task("classroom.labs.tasks.step_labs", queue, msgspec.msgpack.encode(batch))

    def _work(self) -> None:
        from classroom.labs.worker import Worker

        worker, tidied_at = Worker(publish_report), monotonic()
        waiting: list[Request | None] = []
        while None not in waiting:
            waiting = self._waiting()
            for request in filter(None, waiting):
                worker.serve(request)
            if monotonic() - tidied_at > 1:
                worker.tidy()
                self.statistics.update(worker.statistics)
                tidied_at = monotonic()
        worker.stop()
        connection.close()
