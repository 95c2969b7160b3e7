"""The state of the whole installation, as any web process can read it."""

import shutil
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from django.conf import settings
from django.db import connection
from django.db.models import F
from django.utils import timezone
from redis import Redis, RedisError

from classroom.background.faults import recent_faults
from classroom.background.heartbeat import SILENCE, living
from classroom.background.models import Process, Task
from classroom.connections.dispatch import queue_name
from classroom.connections.hub import LATENCY_BUCKETS
from classroom.ops.models import Installation

FULL_DISK_BYTES = 32 * 1024**2
MISSING = {
    "worker": "No lab worker is running, so labs do not answer.",
    "runner": "No runner is running, so students' programs wait.",
    "bulk": "No bulk worker is running, so proofs, regrades and other background tasks wait.",
}


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)


def queue_depth() -> int | None:
    """Messages that wait for a lab worker, or None if Redis cannot be reached."""
    if not settings.REDIS_URL:
        from classroom.asgi import dispatcher

        return dispatcher.waiting.qsize()
    lengths = _redis().pipeline(transaction=False)
    for index in range(settings.LAB_QUEUES):
        lengths.llen(queue_name(index))
    try:
        return sum(lengths.execute())
    except RedisError:
        return None


def disk_free() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def problems() -> list[str]:
    """Why a class cannot work now. A cause is given in place of its effects.

    Raises one of `DATABASE_TROUBLE` if the database is the cause.
    """
    processes = living_processes()
    if disk_free() < FULL_DISK_BYTES:
        return ["The disk is full."]
    if queue_depth() is None:
        return ["Redis cannot be reached."]
    roles = {process.role for process in processes}
    missing = [text for role, text in MISSING.items() if settings.REDIS_URL and role not in roles]
    if missing:
        # Living processes also fall silent when the database cannot store their heartbeats.
        Installation.objects.update(simulator=F("simulator"))
    faults = [fault for process in processes for fault in process.statistics.get("faults", [])]
    return list(dict.fromkeys(missing + recent_faults() + faults))


def living_processes() -> list[Process]:
    return [process for role in SILENCE for process in living(role)]


def _database_size() -> int:
    if connection.vendor == "postgresql":
        query = "SELECT pg_database_size(current_database())"
    else:
        query = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
    with connection.cursor() as cursor:
        cursor.execute(query)
        return int(cursor.fetchone()[0])


@dataclass(frozen=True)
class Readings:
    processes: list[Process]
    queue_depth: int | None
    tasks_due: int
    tasks_failing: int
    database_size: int
    disk_free: int

    @classmethod
    def take(cls) -> "Readings":
        return cls(
            living_processes(),
            queue_depth(),
            Task.objects.filter(due_at__lte=timezone.now()).count(),
            Task.objects.filter(tries__gt=1).count(),
            _database_size(),
            disk_free(),
        )

    def total(self, statistic: str) -> int:
        return sum(process.statistics.get(statistic, 0) for process in self.processes)

    def p95_bound(self) -> float | None:
        """An upper bound, in seconds, on the 95th percentile since the web processes started."""
        histograms = [each.statistics["latencies"] for each in self.processes if each.role == "web"]
        totals = list(accumulate(map(sum, zip(*histograms, strict=True))))
        within = (
            bound
            for bound, total in zip(LATENCY_BUCKETS, totals, strict=False)
            if total >= 0.95 * totals[-1] > 0
        )
        return next(within, None)
