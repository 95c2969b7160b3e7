"""`batchlab marks`, `skip` and `clock`, which stand in for the page's buttons."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast, get_args

from django.utils.translation import gettext as _

from classroom.gateway.client import LabClient, RefusedError
from classroom.gateway.display import plain
from classroom.labs.feedback import Feedback
from classroom.labs.protocol import Action, SetSpeed, Speed
from simcore.lab.inputs import AdvanceTo, SkipToJobEvent
from simcore.units import SECOND, parse_span

GRADE_SECONDS = 30
USAGE = """\
batchlab marks        show your checks and points
batchlab skip         skip until one of your jobs starts or ends
batchlab skip TIME    skip so far, such as 10min or 2h
batchlab clock SPEED  run the clock at 1, 10 or 60 times real time, or pause it with 0
"""


def words_of(line: str) -> list[str]:
    """Nothing, unless the line is for `run`."""
    words = line.split()
    return words if words[:1] == ["batchlab"] else []


async def run(client: LabClient, words: list[str]) -> tuple[str, int]:
    """What to print, and the status."""
    action: Action
    try:
        match words[1:]:
            case ["marks"]:
                # A new lab's first grade may be worked out in the background.
                with suppress(TimeoutError):
                    await asyncio.wait_for(client.until(lambda: client.grade), GRADE_SECONDS)
                return _marks(client.grade), 0
            case ["skip"]:
                action = SkipToJobEvent()
            case ["skip", *span]:
                action = AdvanceTo(client.session.now + parse_span(" ".join(span)))
            case ["clock", speed] if speed in map(str, get_args(Speed)):
                action = SetSpeed(cast("Speed", int(speed)))
            case rest:
                return USAGE, 0 if rest in ([], ["help"], ["--help"]) else 2
        await client.apply(action)
        await client.until(lambda: not client.session.is_working)
    except (ValueError, RefusedError) as error:
        return f"batchlab: {error}\n", 1
    now = datetime.fromtimestamp(client.session.now // SECOND, UTC)
    return _("It is %s.") % f"{now:%Y-%m-%d %H:%M:%S}" + "\n", 0


def points_of(grade: Feedback) -> str:
    return _("%(points)g of %(possible)g points") % {
        "points": grade.points or 0,
        "possible": grade.possible,
    }


def _marks(grade: Feedback | None) -> str:
    if grade is None:
        return _("Your marks are still being worked out.") + "\n"
    if grade.hidden:
        return _("Your marks are not shown yet.") + "\n"
    if not grade.checks:
        return _("This lab has no marks.") + "\n"
    lines = []
    for check in grade.checks:
        box = "[x]" if check.passed else "[ ]"
        lines.append(f"{box} {check.title} ({check.points:g}/{check.possible:g})")
        lines += [f"    {text}" for text in (check.message, *check.hints) if text]
    return "".join(f"{plain(line)}\n" for line in (*lines, points_of(grade)))
