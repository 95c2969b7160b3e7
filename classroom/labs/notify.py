"""Reaching sockets through the channel layer, from any thread of any process."""

import asyncio
import logging
import threading
from collections.abc import Iterable
from functools import partial
from typing import Any

import msgspec
from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction
from redis import RedisError

from classroom.labs.exchange import Report

EVERY_PROCESS = "web"

logger = logging.getLogger(__name__)


class _Loops(threading.local):
    """The in-memory layer works only on the server's loop. Redis's works on any that lasts."""

    server: asyncio.AbstractEventLoop | None = None

    def __init__(self) -> None:
        self.own = asyncio.Runner()


_loops = _Loops()


def use_server_loop(loop: asyncio.AbstractEventLoop | None) -> None:
    _Loops.server = loop


def lab_group(lab_id: int) -> str:
    return f"lab.{lab_id}"


def publish_report(lab_id: int, report: Report) -> None:
    _publish(
        lab_group(lab_id),
        {"type": "report", "lab": lab_id, "report": msgspec.msgpack.encode(report)},
    )


def refresh_labs(lab_ids: Iterable[int], *, only_injections: bool = False) -> None:
    """After the commit, open sockets of these labs fetch injections, feedback and limits anew."""
    message = {"type": "refresh", "labs": list(lab_ids), "only_injections": only_injections}
    transaction.on_commit(partial(_publish, EVERY_PROCESS, message))


def recheck_members(membership_ids: Iterable[int]) -> None:
    _publish(EVERY_PROCESS, {"type": "recheck", "members": list(membership_ids)})


def _publish(group: str, message: dict[str, Any]) -> None:
    if _Loops.server:
        asyncio.run_coroutine_threadsafe(_send(group, message), _Loops.server)
    elif settings.REDIS_URL:
        _loops.own.get_loop().run_until_complete(_send(group, message))


async def _send(group: str, message: dict[str, Any]) -> None:
    """Losing a message only delays: sockets repeat requests, and their processes sweep."""
    try:
        await get_channel_layer().group_send(group, message)
    except (RedisError, OSError) as error:
        logger.warning("Cannot reach Redis: %s", error)
