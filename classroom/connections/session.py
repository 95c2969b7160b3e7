"""One connection's use of a lab: what to ask the workers for, and when.

It knows nothing of WebSockets. The running clock lives here, so it stops when the connection ends.
"""

import asyncio
import secrets
from collections.abc import Callable
from math import inf
from typing import Any, Protocol

import msgspec
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.connections.pacing import Pacer
from classroom.labs import protocol
from classroom.labs.access import Claim, Grant
from classroom.labs.exchange import Asked, Pending, Position, Report, Request
from classroom.labs.protocol import Ask, Close, Hello, OpenPanels, Ping, Pong, Send
from simcore.units import SECOND, Millis

RETRY_SECONDS = 2.0
# A running clock is stored this often, and wakes its lab at most this often.
SAVE_CLOCK_SECONDS, WAKE_GAP_SECONDS = 30.0, 1.0
# Without allowance, a turn that cost more than this is followed by a rest that is as long.
COSTLY_SECONDS, LONGEST_REST_SECONDS = 0.03, 2.0
BYTES_PER_CPU_SECOND = 4 * 1024 * 1024
BYTES_PER_PING = 32 * 1024
ITEMS_PER_REQUEST = 32
# Keys in an editor are shown at once, and stored together this long after the first of them.
STORE_KEYS_SECONDS = 2.0

_actions: msgspec.json.Decoder[protocol.Action] = msgspec.json.Decoder(protocol.Action)
_questions: msgspec.json.Decoder[protocol.Question] = msgspec.json.Decoder(protocol.Question)


class Connection(Protocol):
    async def send(self, message: bytes) -> None: ...
    async def close(self, code: Close) -> None: ...


class CloseError(Exception):
    """Its one argument is the `Close` code with which the connection must end."""


class Session:
    def __init__(
        self,
        claim: Claim,
        grant: Grant,
        connection: Connection,
        pacer: Pacer,
        send: Callable[[Request], None],
    ) -> None:
        self.claim, self.grant, self.connection = claim, grant, connection
        self._pacer, self._send, self._allowance = pacer, send, pacer.allowances[grant.user_id]
        self._loop = asyncio.get_running_loop()
        self._id, self._requests = secrets.randbits(62), 0
        self._hello = Hello(0)  # sender 0 until the browser has said hello
        self.seen: int | None = None  # the last step that the browser has
        self.has_typed = self.is_closed = self._was_woken = False
        self._panels: frozenset[protocol.Panel] = frozenset()
        # What is not answered yet, and the size of the message that brought each.
        self._inputs: list[tuple[Pending, int]] = []
        self._questions: list[tuple[Asked, int]] = []
        # How many of the inputs the screen shows already, and when they must be stored.
        self._previewed, self._store_at = 0, inf
        self._request: Request | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._position: Position | None = None
        # An update brings new steps and panels. A refresh also reads injections and the grade.
        self._wants_refresh = self._wants_update = False
        self._is_charged = False  # the request under way counts against the user's allowance
        # Loop times: of the next tick, of the end of a forced rest, and of the last step or tick.
        self._tick_at, self._rest_until, self._stepped_at = inf, 0.0, 0.0
        # The lab's time, and the loop's time at which the clock showed that.
        self._clock: tuple[Millis, float] = 0, 0.0
        self._sent_since_ping, self._awaits_pong = 0, False

    async def receive(self, message: protocol.ClientMessage, size: int) -> None:
        match message, bool(self._hello.sender):
            case Ping(), _:
                await self.connection.send(msgspec.json.encode(Pong()))
            case Hello() as hello, False:
                self._hello, self.seen, self._panels = hello, hello.last, hello.panels
            case Send(seq, raw), True:
                self.has_typed = writes = self.grant.writes
                action = _decode(_actions, raw) if writes else (None, _("This lab is read-only."))
                self._inputs.append((Pending(seq, timezone.now(), *action), size))
            case Ask(number, raw), True:
                self._questions.append((Asked(number, *_decode(_questions, raw)), size))
            case OpenPanels(panels), True:
                self._panels, self._wants_update = panels, True
            case Pong(), True:
                self._awaits_pong = False
            case _:
                raise CloseError(Close.BAD_MESSAGE)
        sizes = [size for _item, size in (*self._inputs, *self._questions)]
        if len(sizes) > protocol.MAX_UNANSWERED or sum(sizes) > protocol.MAX_UNANSWERED_SIZE:
            raise CloseError(Close.TOO_MUCH)
        self._schedule()

    @property
    def is_working(self) -> bool:
        """Whether the lab has work in hand that needs no clock, such as a skip or a compiler."""
        return self._position is not None and (self._position.busy or self._position.waits)

    @property
    def now(self) -> Millis:
        return self._read_clock(self._loop.time())

    def refresh(self) -> None:
        self._wants_refresh = True
        self._schedule()

    def wake(self) -> None:
        """A worker has finished something slow, and may have dropped a request meanwhile."""
        self._was_woken = True
        self._transmit()
        if self._position and self._position.waits and self.grant.writes:
            self._tick_at = 0.0
            self._schedule()

    def close(self, *, saving: bool) -> None:
        """With `saving`, a last request stores the clock and any inputs that are in hand."""
        if saving and not self.is_closed and self.grant.writes and (self._speed or self._inputs):
            self._tick_at, self._panels, self._questions = 0.0, frozenset(), []
            self._awaits_pong = False
            self._start()
        self.is_closed, self._request = True, None
        self._pacer.leave(self._start)
        self._set_timer(inf, self._schedule)

    def _schedule(self) -> None:
        """Send the next request, queue it or set a timer for it, by the rule in `pacing`."""
        if self._request or self.is_closed or not self._hello.sender:
            return
        now, position = self._loop.time(), self._position
        # Until the browser has caught up, nothing but its own inputs may make more output.
        tick_at = inf if self._awaits_pong else self._tick_at
        wants_update = self._wants_update and not self._awaits_pong
        typed = len(self._inputs) > self._previewed or bool(self._questions)
        typed, tick_due = typed or self._store_at <= now, tick_at <= now
        self._is_charged = typed or (tick_due and self.is_working) or wants_update
        is_long = not typed and position is not None and position.busy
        if self._is_charged and not is_long and self._allowance.left(now) > 0:
            self._start(queued=False)
        elif now < self._rest_until:
            self._set_timer(self._rest_until, self._schedule)
        elif self._is_charged or not position:
            # Whoever has used least goes first, so a long command does not wait for endless ones.
            self._pacer.work.join(self._start, now if typed else self._allowance.full_at(now))
        elif tick_due or self._wants_refresh:
            self._pacer.news.join(self._start, now)
        else:
            self._set_timer(min(tick_at, self._store_at), self._schedule)

    def _set_timer(self, time: float, callback: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_at(time, callback) if time < inf else None

    def _start(self, *, queued: bool = True) -> None:
        now = self._loop.time()
        # A whole class gets a refresh at once, so it must not jump the queue with a typed line.
        refresh = not self._position or (queued and self._wants_refresh)
        self._wants_refresh &= not refresh
        self._pacer.leave(self._start)
        self._requests += 1
        self._request = Request(
            self.claim.lab_id,
            self._id,
            self._requests,
            timezone.now(),
            writes=self.grant.writes,
            seen=self.seen,
            attempt=self._position.attempt if self._position else 0,
            clock=self._read_clock(now) if self._speed else None,
            tick=self._tick_at <= now and not (self._inputs or self._awaits_pong),
            refresh=refresh,
            sender=self._hello.sender,
            inputs=[each for each, _size in self._inputs[:ITEMS_PER_REQUEST]],
            may_preview=0 < len(self._inputs) < ITEMS_PER_REQUEST
            and now < min(self._store_at, self._tick_at)
            and not refresh,
            questions=[each for each, _size in self._questions[:ITEMS_PER_REQUEST]],
            panels=self._panels,
        )
        self._wants_update = self._was_woken = False
        self._transmit()

    def _transmit(self) -> None:
        if self._request:
            self._send(self._request)
            self._set_timer(self._loop.time() + RETRY_SECONDS, self._transmit)

    async def take(self, report: Report) -> list[Pending]:
        """Take any report about this lab. Gives the inputs that it is the first to answer."""
        request, position, done = self._request, report.position, []
        if report.session != self._id:
            self._wants_update |= position is not None and position.step > (self.seen or 0)
            if report.id == 1 and self._speed:
                self._tick_at = 0.0  # A second tab has opened: store our clock, so it shows it.
        elif request and request.id == report.id:
            if position:
                answered = len(request.inputs) if report.previewed else report.inputs_done
                done = request.inputs[self._previewed : answered]
                self._accept(request, report, position)
            await self._show(report.message)
        self._schedule()
        return done

    def _accept(self, request: Request, report: Report, position: Position) -> None:
        now, before = self._loop.time(), self._position
        del self._inputs[: report.inputs_done], self._questions[: report.questions_done]
        self._previewed = len(request.inputs) if report.previewed else 0
        self._store_at = min(self._store_at, now + STORE_KEYS_SECONDS) if report.previewed else inf
        if position.step != self.seen or request.tick or not before:
            self._stepped_at = now
        # A report's time is a round trip old, so it must not set a running clock back.
        same = before and (before.attempt, before.speed) == (position.attempt, position.speed)
        if not same or position.now > self._read_clock(now):
            self._clock = position.now, now
        self._request, self._position, self.seen = None, position, position.step
        self._tick_at = self._next_tick(position, now) if self.grant.writes else inf
        # Bytes count too, since they wait in this process's memory until the browser reads them.
        cost = report.cpu_seconds + len(report.message) / BYTES_PER_CPU_SECOND
        if self._is_charged and not self._allowance.spend(cost, now) and cost > COSTLY_SECONDS:
            self._rest_until = now + min(cost, LONGEST_REST_SECONDS)
        self._pacer.answered(self._start)

    async def _show(self, message: bytes) -> None:
        await self.connection.send(message)
        self._sent_since_ping += len(message)
        if self._hello.paced and self._sent_since_ping > BYTES_PER_PING and not self._awaits_pong:
            self._sent_since_ping, self._awaits_pong = 0, True
            await self.connection.send(msgspec.json.encode(Ping()))

    @property
    def _speed(self) -> int:
        return self._position.speed * SECOND if self._position and self.grant.writes else 0

    def _read_clock(self, now: float) -> Millis:
        return self._clock[0] + int((now - self._clock[1]) * self._speed)

    def _next_tick(self, position: Position, now: float) -> float:
        """When to ask again unprompted: to resume work, or as the clock reaches the next event."""
        if position.busy or position.waits:
            return now if position.busy or self._was_woken else now + RETRY_SECONDS
        if not position.speed:
            return inf
        wake = inf if position.wake is None else position.wake + 1
        due = self._clock[1] + (wake - self._clock[0]) / self._speed - self._stepped_at
        return self._stepped_at + min(max(due, WAKE_GAP_SECONDS), SAVE_CLOCK_SECONDS)


def _decode(decoder: msgspec.json.Decoder[Any], raw: msgspec.Raw) -> tuple[Any, str]:
    """The value, or None and the reason for refusing it."""
    try:
        value = decoder.decode(raw)
        msgspec.msgpack.encode(value)  # JSON has numbers that the queue and the journal lack.
    except (msgspec.DecodeError, RecursionError, OverflowError) as error:
        return None, _("That is too large or malformed, and was left out: %s") % str(error)[:200]
    return value, ""
