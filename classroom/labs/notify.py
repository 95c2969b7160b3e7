"""Messages to the web processes. A lost one only delays: see `classroom.connections`."""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from msgspec import msgpack

from classroom.labs.exchange import Report
from classroom.lib.broadcast import broadcast

EVERY_PROCESS = "web"


def lab_group(lab_id: int) -> str:
    return f"lab.{lab_id}"


def publish(lab_id: int, report: Report | None) -> None:
    """With no report, the lab's sessions ask again: a helper or a sandbox call has finished."""
    packed = report and msgpack.encode(report)
    broadcast(lab_group(lab_id), {"type": "report", "lab": lab_id, "report": packed})


def refresh_labs(lab_ids: Iterable[int]) -> None:
    """After the commit, these labs' sessions fetch injections, feedback and limits again."""
    message = {"type": "refresh", "labs": list(lab_ids)}
    transaction.on_commit(partial(broadcast, EVERY_PROCESS, message))


def recheck_members(membership_ids: Iterable[int], **_: object) -> None:
    broadcast(EVERY_PROCESS, {"type": "recheck", "members": list(membership_ids)})
