"""Signs of life, by the database's clock, which is the same for every host."""

import os
import socket
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from classroom.background.database import recover
from classroom.background.models import Process

BEAT_SECONDS = 0.9 if settings.REDIS_URL else 5
# A silent worker's queues go to the others. Bulk tasks and sweeps may take longer in good health.
SILENCE = {
    "worker": timedelta(seconds=3),
    "web": timedelta(seconds=15),
    "bulk": timedelta(minutes=2),
}


def living(role: str) -> QuerySet[Process]:
    return Process.objects.filter(role=role, seen_at__gt=Now() - SILENCE[role]).order_by("name")


class Heartbeat:
    def __init__(self, role: str) -> None:
        self.name = f"{role}@{socket.gethostname()}:{os.getpid()}"
        self._role = role
        self._next_at = 0.0

    def beat(self, statistics: dict[str, Any]) -> bool:
        """Store a sign of life if one is due, and say whether that happened."""
        if monotonic() < self._next_at:
            return False
        self._next_at = monotonic() + BEAT_SECONDS
        if name := os.environ.get("BATCHLAB_ALIVE_FILE"):
            Path(name).touch()
        sign = {"role": self._role, "seen_at": Now(), "statistics": statistics}
        try:
            if not Process.objects.filter(name=self.name).update(**sign):
                Process.objects.create(name=self.name, **sign)
        except Error as error:
            recover(error)
            return False
        return True

    def peers(self) -> list[str]:
        """The living processes of this role, or none if the database cannot say."""
        with suppress(Error):
            return list(living(self._role).values_list("name", flat=True))
        return []

    def stop(self) -> None:
        with suppress(Error):
            Process.objects.filter(name=self.name).delete()
        connection.close()
