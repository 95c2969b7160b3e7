"""Messages to the web processes. A lost one only delays: see `classroom.connections`."""

from collections.abc import Iterable, Sequence
from functools import partial

from django.db import transaction
from msgspec import msgpack

from classroom.labs.exchange import News
from classroom.lib.broadcast import broadcast

# The second group is the web processes that have a session just now.
EVERY_PROCESS, WITH_SESSIONS = "web", "sessions"


def publish(news: Sequence[News]) -> None:
    broadcast(WITH_SESSIONS, {"type": "news", "news": msgpack.encode(news)})


def refresh_labs(lab_ids: Iterable[int]) -> None:
    """After the commit, these labs' sessions fetch injections, feedback and limits again."""
    message = {"type": "refresh", "labs": list(lab_ids)}
    transaction.on_commit(partial(broadcast, EVERY_PROCESS, message))


def recheck_members(membership_ids: Iterable[int], **_: object) -> None:
    broadcast(EVERY_PROCESS, {"type": "recheck", "members": list(membership_ids)})
