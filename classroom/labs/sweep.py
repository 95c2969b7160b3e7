"""Checking a web process's sockets against the database, in batches.

It admits newcomers, closes sockets whose right has lapsed, records who is online, and finds
whatever a lost message should have announced.
"""

import asyncio
import logging
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from classroom.background.database import DATABASE_TROUBLE, recover
from classroom.background.heartbeat import Heartbeat
from classroom.labs import access, presence
from classroom.labs.access import Claim, Grant
from classroom.labs.gate import Line, Start
from classroom.labs.protocol import Close

if TYPE_CHECKING:
    from classroom.labs.consumer import LabConsumer

SWEEP_SECONDS = 1.0
RECHECK_SECONDS = 15.0
# Those who arrive within this time share one round of queries.
GATHER_SECONDS = 0.1

logger = logging.getLogger(__name__)


@dataclass
class _Round:
    new: list[Claim]
    old: list[Claim]
    left: set[int]
    typed: set[int]
    statistics: dict[str, Any]
    grants: dict[Claim, Grant] = field(default_factory=dict)
    last_steps: dict[int, int] = field(default_factory=dict)
    injections_waiting: set[int] = field(default_factory=set)


class Sweep:
    def __init__(
        self, wait: Callable[[Line, Start], None], statistics: Callable[[], dict[str, Any]]
    ) -> None:
        self._wait, self._statistics = wait, statistics
        # Ids of labs, since the last round.
        self.left: set[int] = set()
        self.typed: set[int] = set()
        self._check_at: dict[LabConsumer, float] = {}
        self._newcomers: dict[LabConsumer, asyncio.Future[Grant | Close]] = {}
        self._knock = asyncio.Event()
        self._heartbeat = Heartbeat("web")
        self._thread = ThreadPoolExecutor(1, "sweep")

    async def judge(self, socket: "LabConsumer") -> Grant | Close:
        self._newcomers[socket] = asyncio.get_running_loop().create_future()
        self._knock.set()
        return await self._newcomers[socket]

    def add(self, socket: "LabConsumer") -> None:
        self._check_at[socket] = asyncio.get_running_loop().time() + RECHECK_SECONDS

    def remove(self, socket: "LabConsumer") -> None:
        del self._check_at[socket]

    def recheck(self, membership_ids: Collection[int]) -> None:
        for socket in self._check_at:
            if socket.grant.membership_id in membership_ids:
                self._check_at[socket] = 0
        self._knock.set()

    async def run(self) -> None:
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(SWEEP_SECONDS):
                        await self._knock.wait()
                self._knock.clear()
                await self._try_round()
                await asyncio.sleep(GATHER_SECONDS)
        finally:
            await self._in_thread(self._heartbeat.stop)

    async def _in_thread(self, function: Callable[..., None], *args: object) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, function, *args)

    async def _try_round(self) -> None:
        newcomers, self._newcomers = self._newcomers, {}
        grants: dict[Claim, Grant] = {}
        refusal = Close.TRY_AGAIN
        try:
            grants = await self._round([socket.claim for socket in newcomers])
            refusal = Close.FORBIDDEN
        except DATABASE_TROUBLE as error:
            await self._in_thread(recover, error)
        except Exception:
            logger.exception("The sweep failed")
        for socket, verdict in newcomers.items():
            if not verdict.done():
                verdict.set_result(grants.get(socket.claim, refusal))

    async def _round(self, new: list[Claim]) -> dict[Claim, Grant]:
        now = asyncio.get_running_loop().time()
        due = [socket for socket, at in self._check_at.items() if at <= now]
        # Sockets that came together are spread out, so that no round is long.
        due = sorted(due, key=self._check_at.__getitem__)[: 50 + len(self._check_at) // 10]
        self._check_at.update(dict.fromkeys(due, now + RECHECK_SECONDS))
        round = _Round(new, [each.claim for each in due], self.left, self.typed, self._statistics())
        self.left, self.typed = set(), set()
        await self._in_thread(self._consult, round)
        for socket in due:
            grant = round.grants.get(socket.claim)
            if grant != socket.grant and socket in self._check_at:
                await socket.end(Close.TRY_AGAIN if grant else Close.FORBIDDEN)
            self._pass_on_news(socket, round)
        return round.grants

    def _pass_on_news(self, socket: "LabConsumer", round: _Round) -> None:
        lab_id, seen = socket.claim.lab_id, socket.conversation and socket.conversation.seen
        if socket.grant.writes and lab_id in round.injections_waiting:
            self._wait(Line.INJECTION, socket.fetch_injections)
        if round.last_steps.get(lab_id, 0) > (seen or 0):
            self._wait(Line.WORK, socket.fetch_news)

    def _consult(self, round: _Round) -> None:
        if round.new or round.old:
            round.grants = access.check([*round.new, *round.old])
        if labs := {claim.lab_id for claim in round.old}:
            round.last_steps = presence.last_steps(labs)
            round.injections_waiting = presence.with_injections_waiting(labs)
        online = {claim.lab_id for claim, grant in round.grants.items() if grant.writes}
        # With a full disk, students must still get in to be told so.
        with suppress(*DATABASE_TROUBLE):
            presence.record(online=online, left=round.left, typed=round.typed)
            self._heartbeat.beat(round.statistics)
