"""Checking a web process's sessions against the database, many at a time.

Each round admits newcomers, closes sessions whose access has ended, records who is online, and
finds the steps and injections that a lost message should have announced.
"""

import asyncio
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from classroom.background.faults import surviving
from classroom.connections.session import Session
from classroom.labs import access
from classroom.labs.access import Claim, Grant
from classroom.labs.models import Delivery, Lab, Step
from classroom.labs.protocol import Close

RECHECK_SECONDS = 15.0
ONLINE_FOR = timedelta(seconds=2 * RECHECK_SECONDS)
# Those who arrive within this time share one round of queries.
GATHER_SECONDS = 0.1


class Admission:
    def __init__(self) -> None:
        self._loop, self._thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "admission")
        self.check_at: dict[Session, float] = {}
        # The labs whose last writer has left since the last round.
        self.left: set[int] = set()
        self._newcomers: list[tuple[Claim, asyncio.Future[Grant | Close]]] = []
        self._wanted = asyncio.Event()

    async def admit(self, claim: Claim) -> Grant | Close:
        verdict: asyncio.Future[Grant | Close] = self._loop.create_future()
        self._newcomers.append((claim, verdict))
        self._wanted.set()
        return await asyncio.shield(verdict)

    def recheck(self, membership_ids: Collection[int]) -> None:
        for session in self.check_at:
            if session.grant.membership_id in membership_ids:
                self.check_at[session] = 0
        self._wanted.set()

    async def run_round(self) -> None:
        await asyncio.sleep(GATHER_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), 1)
        self._wanted.clear()
        now, newcomers, left = self._loop.time(), self._newcomers, self.left
        self._newcomers, self.left = [], set()
        due = [each for each, at in self.check_at.items() if at <= now]
        due.sort(key=self.check_at.__getitem__)
        # A class that connected at once falls due at once, so each round checks only a part.
        del due[50 + len(self.check_at) // 10 :]
        self.check_at.update(dict.fromkeys(due, now + RECHECK_SECONDS))
        typed = [each for each in self.check_at if each.has_typed]
        for session in typed:
            session.has_typed = False
        claims = [claim for claim, _ in newcomers]
        grants, behind = await self._loop.run_in_executor(
            self._thread, _query, claims, due, left, {each.claim.lab_id for each in typed}
        )
        refusal = Close.TRY_AGAIN if grants is None else Close.FORBIDDEN
        for claim, verdict in newcomers:
            verdict.set_result((grants or {}).get(claim, refusal))
        for session in due:
            if grants is not None and (grant := grants.get(session.claim)) != session.grant:
                session.close(saving=False)
                await session.connection.close(Close.TRY_AGAIN if grant else Close.FORBIDDEN)
        for session in behind:
            session.refresh()


def _query(
    new: list[Claim], old: list[Session], left: set[int], typed: set[int]
) -> tuple[dict[Claim, Grant] | None, list[Session]]:
    """The grants, unless the database cannot say, and the sessions that have missed something."""
    grants, behind, now = None, [], timezone.now()
    # With a full disk only the writes fail, so students still get in to be told so.
    with surviving("the check of connections"):
        grants = access.check([*new, *(each.claim for each in old)]) if new or old else {}
        behind = _behind(old) if old else []
        online = {claim.lab_id for claim, grant in grants.items() if grant.writes}
        Lab.objects.filter(pk__in=left).update(online_until=now)
        Lab.objects.filter(pk__in=online).update(online_until=now + ONLINE_FOR)
        Lab.objects.filter(pk__in=typed).update(last_input_at=now)
    return grants, behind


def _behind(sessions: list[Session]) -> list[Session]:
    """The sessions whose lab has steps that they have not seen, or injections that wait."""
    last = Step.objects.filter(lab=OuterRef("pk")).order_by("-number").values("number")[:1]
    waiting = Delivery.objects.filter(
        membership=OuterRef("membership"),
        injection__assignment=OuterRef("assignment"),
        delivered_at=None,
    )
    labs = Lab.objects.filter(pk__in={each.claim.lab_id for each in sessions})
    rows = list(labs.values_list("pk", Subquery(last), Exists(waiting)))
    numbers = {pk: number for pk, number, _waits in rows}
    injected = {pk for pk, _number, waits in rows if waits}
    return [
        each
        for each in sessions
        if (numbers.get(each.claim.lab_id) or 0) > (each.seen or 0)
        or (each.grant.writes and each.claim.lab_id in injected)
    ]
