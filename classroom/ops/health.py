"""The state of the whole installation, as any web process can read it."""

import shutil
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone
from redis import Redis, RedisError

from classroom.background.heartbeat import SILENCE, living
from classroom.background.models import Process, Task
from classroom.labs.dispatch import queue_name
from classroom.labs.hub import LATENCY_BUCKETS


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2)


def queue_depth() -> int | None:
    """Messages that wait for a lab worker, or None if Redis cannot be reached."""
    if not settings.REDIS_URL:
        from classroom.asgi import dispatcher

        return dispatcher.depth
    lengths = _redis().pipeline(transaction=False)
    for index in range(settings.LAB_QUEUES):
        lengths.llen(queue_name(index))
    try:
        return sum(lengths.execute())
    except RedisError:
        return None


def has_workers() -> bool:
    return not settings.REDIS_URL or living("worker").exists()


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
            [process for role in SILENCE for process in living(role)],
            queue_depth(),
            Task.objects.filter(due_at__lte=timezone.now()).count(),
            Task.objects.filter(tries__gt=1).count(),
            _database_size(),
            shutil.disk_usage(Path(settings.DATA_DIR)).free,
        )

    def total(self, statistic: str) -> int:
        return sum(process.statistics.get(statistic, 0) for process in self.processes)

    def p95_bound(self) -> float | None:
        """The least bucket's bound, in seconds, that holds 95% of the inputs since each start."""
        histograms = [each.statistics["latencies"] for each in self.processes if each.role == "web"]
        totals = list(accumulate(map(sum, zip(*histograms, strict=True))))
        within = (
            bound
            for bound, total in zip(LATENCY_BUCKETS, totals, strict=False)
            if total >= 0.95 * totals[-1] > 0
        )
        return next(within, None)
