"""The Celery application."""

import itertools
import logging
import os
import secrets

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

BULK_QUEUE = "bulk"
_PROCESS, _numbers = secrets.token_hex(8), itertools.count()

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
logger = logging.getLogger(__name__)

app = Celery("batchlab")
app.config_from_object("django.conf:settings", namespace="CELERY")


def send_task(name: str, queue: str, *args: bytes) -> None:
    """Try once. Redis may lose any message, so every sender repeats what gets no answer."""
    try:
        # `app.send_task` costs twice as much, on routing, results and signals that we do not use.
        with app.producer_or_acquire() as producer:
            headers = {"task": name, "id": f"{_PROCESS}-{next(_numbers)}", "ignore_result": True}
            producer.publish(
                (args, {}, {}), queue, serializer="msgpack", headers=headers, exchange=""
            )
    except (OperationalError, RedisError) as error:
        logger.warning("Cannot reach Redis: %s", error)
