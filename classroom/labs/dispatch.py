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


def send_to_worker(queue: str, requests: list[Request]) -> None:
    send_task("classroom.labs.tasks.step_labs", queue, msgspec.msgpack.encode(requests))


class Dispatcher:
    """Sends to Celery's workers or, in the embedded default, is the worker."""

    def __init__(self) -> None:
        self._stopping = False
        # None only wakes the thread.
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
        self._stopping = True
        self._requests.put(None)
        self._thread.join()

    def _waiting(self) -> list[Request]:
        waiting = []
        with suppress(Empty):
            waiting.append(self._requests.get(timeout=1))
            while True:
                waiting.append(self._requests.get_nowait())
        return list(filter(None, waiting))

    def _forward(self) -> None:
        while not (self._stopping and self._requests.empty()):
            batches = defaultdict(list)
            for request in self._waiting():
                batches[queue_name(request.lab)].append(request)
            for queue, batch in batches.items():
                send_to_worker(queue, batch)

    def _work(self) -> None:
        from classroom.labs.worker import Worker, preload_simulator

        preload_simulator()
        worker = Worker(publish_report, wake=lambda _lab: self._requests.put(None))
        tidied_at = monotonic()
        while not (self._stopping and self._requests.empty()):
            for request in self._waiting():
                worker.serve(request)
            worker.resume()
            if monotonic() - tidied_at > 1:
                worker.tidy()
                self.statistics.update(worker.statistics)
                tidied_at = monotonic()
        worker.stop()
        connection.close()
