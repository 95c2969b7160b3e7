"""The sessions of one web process, and the workers' messages to them."""

import asyncio
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from channels.layers import get_channel_layer
from django.utils import timezone
from msgspec import msgpack
from redis import RedisError

from classroom.background.faults import DISK_FULL, note_fault, surviving
from classroom.connections.admission import RECHECK_SECONDS, Admission
from classroom.connections.pacing import Pacer
from classroom.connections.session import CloseError, Connection, Session
from classroom.labs.access import Claim, Grant
from classroom.labs.exchange import News, Report, Request
from classroom.labs.notify import EVERY_PROCESS, WITH_SESSIONS
from classroom.labs.protocol import Close

LATENCY_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
SESSIONS_PER_PERSON = 20

_news = msgpack.Decoder(list[News])


class Hub:
    def __init__(self, send: Callable[[Request], None]) -> None:
        self._send = send
        self._by_lab: defaultdict[int, set[Session]] = defaultdict(set)
        self._by_user: Counter[int] = Counter()
        self._channel = ""
        self._latencies, self._latency_sum = [0] * (len(LATENCY_BUCKETS) + 1), 0.0

    async def run(self) -> None:
        """Serve on the running loop until cancelled."""
        self._layer, self._pacer, self._admission = get_channel_layer(), Pacer(), Admission()
        await asyncio.gather(
            _repeat("the listener for workers", self._receive),
            _repeat("the check of connections", self._admission.run_round),
        )

    async def admit(self, claim: Claim) -> Grant | Close:
        return await self._admission.admit(claim) if self._channel else Close.TRY_AGAIN

    @asynccontextmanager
    async def session(self, claim: Claim, connection: Connection) -> AsyncIterator[Session]:
        """The way into a lab, for any kind of connection. Raises CloseError to refuse one."""
        grant = await self.admit(claim)
        if isinstance(grant, Close):
            raise CloseError(grant)
        if self._by_user[grant.user_id] >= SESSIONS_PER_PERSON:
            raise CloseError(Close.TOO_MUCH)
        session = Session(claim, grant, connection, self._pacer, self._send)
        self._by_user[grant.user_id] += 1
        self._by_lab[claim.lab_id].add(session)
        self._admission.check_at[session] = asyncio.get_running_loop().time() + RECHECK_SECONDS
        try:
            await self._layer.group_add(WITH_SESSIONS, self._channel)
            yield session
        except (RedisError, OSError):
            raise CloseError(Close.TRY_AGAIN) from None
        finally:
            await self._remove(session)

    async def _remove(self, session: Session) -> None:
        lab_id = session.claim.lab_id
        session.close(saving=True)
        del self._admission.check_at[session]
        self._by_user[session.grant.user_id] -= 1
        self._by_lab[lab_id].remove(session)
        if session.grant.writes and not any(each.grant.writes for each in self._by_lab[lab_id]):
            self._admission.left.add(lab_id)
        if not self._by_lab[lab_id]:
            del self._by_lab[lab_id]
        if not self._by_lab:
            with suppress(RedisError, OSError):
                await self._layer.group_discard(WITH_SESSIONS, self._channel)

    async def _receive(self) -> None:
        if not self._channel:
            channel = await self._layer.new_channel()
            await self._layer.group_add(EVERY_PROCESS, channel)
            self._channel = channel
        message = await self._layer.receive(self._channel)
        if message["type"] == "recheck":
            self._admission.recheck(set(message["members"]))
        elif message["type"] == "refresh":
            for session in [each for lab in message["labs"] for each in self._by_lab.get(lab, ())]:
                session.refresh()
        else:
            for lab_id, report in _news.decode(message["news"]):
                await self._pass_on(lab_id, report)

    async def _pass_on(self, lab_id: int, report: Report | None) -> None:
        if report and report.disk_full:
            note_fault(DISK_FULL)
        for session in list(self._by_lab.get(lab_id, ())):
            if not report:
                session.wake()
                continue
            for pending in await session.take(report):
                seconds = (timezone.now() - pending.received_at).total_seconds()
                self._latencies[bisect_left(LATENCY_BUCKETS, seconds)] += 1
                self._latency_sum += seconds

    @property
    def statistics(self) -> dict[str, Any]:
        counts = {"sockets": sum([*self._by_user.values()]), "labs_attached": len(self._by_lab)}
        return {**counts, "latencies": list(self._latencies), "latency_sum": self._latency_sum}


async def _repeat(part: str, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        with surviving(part):
            await work()
            continue
        await asyncio.sleep(0.5)
