"""The Celery application."""

import logging
import os

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

BULK_QUEUE = "bulk"

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
logger = logging.getLogger(__name__)

app = Celery("batchlab")
app.config_from_object("django.conf:settings", namespace="CELERY")


def send_task(name: str, queue: str, *args: bytes) -> None:
    """Try once. Redis may lose any message, so every sender repeats what gets no answer."""
    try:
        app.send_task(name, args, queue=queue, ignore_result=True, retry=False, argsrepr="")
    except (OperationalError, RedisError) as error:
        logger.warning("Cannot reach Redis: %s", error)
