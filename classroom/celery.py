"""The Celery application."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

BULK_QUEUE = "bulk"

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
logger = logging.getLogger(__name__)

app = Celery("batchlab")
app.config_from_object("django.conf:settings", namespace="CELERY")


def send_message(queue: str, kind: str, *parts: bytes) -> None:
    """Send a plain message to a worker's own consumer. It costs a fifth of what a task does."""
    with _trying_once(), app.producer_or_acquire() as producer:
        producer.publish([kind, *parts], routing_key=queue, serializer="msgpack")


def send_task(name: str, queue: str, *args: str) -> None:
    with _trying_once():
        app.send_task(name, args, queue=queue, ignore_result=True, retry=False)


@contextmanager
def _trying_once() -> Iterator[None]:
    """Redis may lose any message, so every sender repeats what gets no answer."""
    try:
        yield
    except (OperationalError, RedisError) as error:
        logger.warning("Cannot reach Redis: %s", error)
