"""Heartbeats of processes. They use the database's clock, which is the same for every host."""

import os
import socket
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from classroom.background.faults import recent_faults
from classroom.background.models import Process

BEAT_SECONDS = 0.9 if settings.REDIS_URL else 4
# A process that is silent for this long counts as dead. A lab worker's queues then go to others.
SILENCE = {
    "worker": timedelta(seconds=3),
    "runner": timedelta(seconds=10),
    "web": timedelta(seconds=15),
    "bulk": timedelta(seconds=15),
}


def living(role: str) -> QuerySet[Process]:
    return Process.objects.filter(role=role, seen_at__gt=Now() - SILENCE[role]).order_by("name")


class Heartbeat:
    def __init__(self, role: str) -> None:
        self.name = f"{role}@{socket.gethostname()}:{os.getpid()}"
        self._role = role

    def beat(self, statistics: dict[str, Any]) -> None:
        """Call this every `BEAT_SECONDS`."""
        if name := os.environ.get("BATCHLAB_ALIVE_FILE"):
            Path(name).touch()
        statistics = {**statistics, "faults": recent_faults()}
        fields = {"role": self._role, "seen_at": Now(), "statistics": statistics}
        if not Process.objects.filter(name=self.name).update(**fields):
            Process.objects.create(name=self.name, **fields)

    def stop(self) -> None:
        with suppress(Error):
            Process.objects.filter(name=self.name).delete()
        connection.close()
