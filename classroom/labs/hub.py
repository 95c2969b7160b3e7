"""What the sockets of one web process share: the channel layer, the way to the workers, and a
sweep that checks them against the database in batches."""

import asyncio
import logging
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec
from channels.layers import get_channel_layer
from django.utils import timezone
from redis import RedisError

from classroom.background.database import DATABASE_TROUBLE, recover
from classroom.background.heartbeat import Heartbeat
from classroom.labs import access, notify, presence
from classroom.labs.access import Claim, Grant
from classroom.labs.dispatch import Dispatcher
from classroom.labs.exchange import Pending, Report
from classroom.labs.pacing import SlowLane, Traffic
from classroom.labs.protocol import Close

if TYPE_CHECKING:
    from classroom.labs.consumer import LabConsumer

LATENCY_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
SOCKETS_PER_PERSON = 20
SWEEP_SECONDS = 1.0
RECHECK_SECONDS = 15.0
ATTACH_CPU_SECONDS = 0.005
# An injection or a regrade reaches a large class over this long, so that nobody notices the rush.
REFRESH_SECONDS_EACH = 0.008
LONGEST_REFRESH_SECONDS = 8.0
FEW_SOCKETS = 4

logger = logging.getLogger(__name__)
_reports = msgspec.msgpack.Decoder(Report)


@dataclass
class Findings:
    grants: dict[Claim, Grant]
    last_steps: dict[int, int] = field(default_factory=dict)
    injections_waiting: set[int] = field(default_factory=set)


class Hub:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self.send = dispatcher.send
        self._traffic = Traffic()
        self.slow_lane = SlowLane(self._traffic, least_share=0.15)
        self._door = SlowLane(self._traffic, least_share=0.6)
        self._by_lab: defaultdict[int, set[LabConsumer]] = defaultdict(set)
        self._by_user: Counter[int] = Counter()
        self._check_at: dict[LabConsumer, float] = {}
        self._newcomers: dict[LabConsumer, asyncio.Future[Grant | Close]] = {}
        self._left: set[int] = set()
        self._typed: set[int] = set()
        self._latencies = [0] * (len(LATENCY_BUCKETS) + 1)
        self._latency_sum = self._refreshing_until = 0.0
        self._heartbeat = Heartbeat("web")
        self._database = ThreadPoolExecutor(1, "sweep")

    def start(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._layer = get_channel_layer()
        self._listening = asyncio.Event()
        self._knock = asyncio.Event()
        notify.use_server_loop(loop)
        self._tasks = [loop.create_task(self._listen()), loop.create_task(self._sweep_for_ever())]

    async def stop(self) -> None:
        notify.use_server_loop(None)
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        await self._loop.run_in_executor(self._database, self._heartbeat.stop)

    async def admit(self, socket: "LabConsumer") -> Close | None:
        if not socket.claim.session_key:
            return Close.FORBIDDEN
        now = self._loop.time()
        await asyncio.sleep(self._door.book(ATTACH_CPU_SECONDS, now) - now)
        verdict = self._newcomers[socket] = self._loop.create_future()
        self._knock.set()
        grant = await verdict
        if isinstance(grant, Close):
            return grant
        if self._by_user[grant.user_id] >= SOCKETS_PER_PERSON:
            return Close.TOO_MUCH
        if not self._listening.is_set():
            return Close.TRY_AGAIN
        socket.grant = grant
        self._by_user[grant.user_id] += 1
        self._by_lab[socket.claim.lab_id].add(socket)
        self._check_at[socket] = self._loop.time() + RECHECK_SECONDS
        try:
            await self._layer.group_add(notify.lab_group(socket.claim.lab_id), self._channel)
        except (RedisError, OSError):
            return Close.TRY_AGAIN
        return None

    async def leave(self, socket: "LabConsumer") -> None:
        if self._check_at.pop(socket, None) is None:
            return
        lab_id = socket.claim.lab_id
        self._by_user[socket.grant.user_id] -= 1
        self._by_lab[lab_id].remove(socket)
        if socket.grant.writes and not any(other.grant.writes for other in self._by_lab[lab_id]):
            self._left.add(lab_id)
        if not self._by_lab[lab_id]:
            del self._by_lab[lab_id]
            with suppress(RedisError, OSError):
                await self._layer.group_discard(notify.lab_group(lab_id), self._channel)

    def note_input(self, socket: "LabConsumer") -> None:
        self._traffic.note(self._loop.time())
        if socket.grant.writes:
            self._typed.add(socket.claim.lab_id)

    def note_answered(self, inputs: Iterable[Pending]) -> None:
        for pending in inputs:
            seconds = (timezone.now() - pending.received_at).total_seconds()
            self._latencies[bisect_left(LATENCY_BUCKETS, seconds)] += 1
            self._latency_sum += seconds

    async def _listen(self) -> None:
        while not self._listening.is_set():
            try:
                self._channel = await self._layer.new_channel()
                await self._layer.group_add(notify.EVERY_PROCESS, self._channel)
                self._listening.set()
            except (RedisError, OSError) as error:
                logger.warning("Cannot reach Redis: %s", error)
                await asyncio.sleep(1)
        while True:
            message = await self._layer.receive(self._channel)
            try:
                await self._route(message)
            except Exception:
                logger.exception("A message from the channel layer was dropped")

    async def _route(self, message: dict[str, Any]) -> None:
        if message["type"] == "report":
            report = _reports.decode(message["report"])
            for socket in list(self._by_lab.get(message["lab"], ())):
                await socket.take(report)
        elif message["type"] == "refresh":
            sockets = [each for lab in message["labs"] for each in self._by_lab.get(lab, ())]
            self._refresh(sockets, only_injections=message["only_injections"])
        else:
            members = set(message["members"])
            for socket in self._check_at:
                if socket.grant.membership_id in members:
                    self._check_at[socket] = 0
            self._knock.set()

    def _refresh(self, sockets: "list[LabConsumer]", *, only_injections: bool = False) -> None:
        now = self._loop.time()
        start = max(now, self._refreshing_until) if len(sockets) > FEW_SOCKETS else now
        end = min(start + len(sockets) * REFRESH_SECONDS_EACH, now + LONGEST_REFRESH_SECONDS)
        self._refreshing_until = max(self._refreshing_until, end)
        for index, socket in enumerate(sockets):
            if socket.conversation:
                at = start + (end - start) * index / len(sockets)
                socket.conversation.refresh(at, only_injections=only_injections)
                socket.schedule()

    async def _sweep_for_ever(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(SWEEP_SECONDS):
                    await self._knock.wait()
            self._knock.clear()
            newcomers, self._newcomers = self._newcomers, {}
            grants = None
            try:
                grants = await self._sweep(list(newcomers))
            except DATABASE_TROUBLE as error:
                await self._loop.run_in_executor(self._database, recover, error)
            except Exception:
                logger.exception("The sweep failed")
            for socket, verdict in newcomers.items():
                if not verdict.done():
                    verdict.set_result(
                        Close.TRY_AGAIN
                        if grants is None
                        else grants.get(socket.claim, Close.FORBIDDEN)
                    )
            # Those who arrive meanwhile share the next round of queries.
            await asyncio.sleep(0.05)

    async def _sweep(self, newcomers: "list[LabConsumer]") -> dict[Claim, Grant]:
        now = self._loop.time()
        # Sockets that came together are spread out, so that no sweep is long.
        due = sorted(
            (each for each, at in self._check_at.items() if at <= now),
            key=self._check_at.__getitem__,
        )
        del due[50 + len(self._check_at) // 10 :]
        left, typed, self._left, self._typed = self._left, self._typed, set(), set()
        findings = await self._loop.run_in_executor(
            self._database,
            self._consult,
            [socket.claim for socket in newcomers],
            [socket.claim for socket in due],
            left,
            typed,
            self._statistics(),
        )
        behind = []
        for socket in due:
            if socket not in self._check_at:
                continue
            grant, lab_id = findings.grants.get(socket.claim), socket.claim.lab_id
            if grant != socket.grant:
                await socket.end(Close.TRY_AGAIN if grant else Close.FORBIDDEN)
                continue
            self._check_at[socket] = now + RECHECK_SECONDS
            seen = socket.conversation and socket.conversation.seen
            if findings.last_steps.get(lab_id, 0) > (seen or 0) or (
                socket.grant.writes and lab_id in findings.injections_waiting
            ):
                behind.append(socket)
        self._refresh(behind)
        return findings.grants

    def _consult(
        self,
        new: list[Claim],
        old: list[Claim],
        left: set[int],
        typed: set[int],
        statistics: dict[str, Any],
    ) -> Findings:
        """Runs in the sweep's thread. It also finds what a lost message should have told us."""
        findings = Findings(access.check([*new, *old]) if new or old else {})
        if labs := {claim.lab_id for claim in old}:
            findings.last_steps = presence.last_steps(labs)
            findings.injections_waiting = presence.with_injections_waiting(labs)
        online = {claim.lab_id for claim, grant in findings.grants.items() if grant.writes}
        # With a full disk, students must still get in to be told so.
        with suppress(*DATABASE_TROUBLE):
            presence.record(online=online, left=left, typed=typed)
        self._heartbeat.beat(statistics)
        return findings

    def _statistics(self) -> dict[str, Any]:
        return {
            **self._dispatcher.statistics,
            "sockets": len(self._check_at),
            "labs_attached": len(self._by_lab),
            "latencies": list(self._latencies),
            "latency_sum": self._latency_sum,
        }
