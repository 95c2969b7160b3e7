"""Sending to a group of the channel layer, from any thread of any process."""

import asyncio
import logging
import threading
from typing import Any

import uvloop
from channels.layers import get_channel_layer
from django.conf import settings
from redis import RedisError

logger = logging.getLogger(__name__)


class _Loops(threading.local):
    """The in-memory layer needs the server's event loop. With Redis each thread keeps its own."""

    server: asyncio.AbstractEventLoop | None = None

    def __init__(self) -> None:
        self.own = asyncio.Runner(loop_factory=uvloop.new_event_loop)


_loops = _Loops()


def use_server_loop(loop: asyncio.AbstractEventLoop | None) -> None:
    _Loops.server = loop


def broadcast(group: str, message: dict[str, Any]) -> None:
    """The message may be lost, so receivers must have another way to catch up."""
    if _Loops.server:
        asyncio.run_coroutine_threadsafe(_send(group, message), _Loops.server)
    elif settings.REDIS_URL:
        _loops.own.get_loop().run_until_complete(_send(group, message))


async def _send(group: str, message: dict[str, Any]) -> None:
    try:
        await get_channel_layer().group_send(group, message)
    except (RedisError, OSError) as error:
        logger.warning("Cannot reach Redis: %s", error)
