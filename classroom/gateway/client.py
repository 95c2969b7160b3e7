"""The gateway's end of a session. It speaks docs/protocol.md, as a lab page does."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from django.utils.translation import gettext as _

from classroom.connections.intake import Intake
from classroom.connections.session import Session
from classroom.gateway.unstored_keys import Notebook
from classroom.labs import protocol
from classroom.labs.feedback import Feedback
from classroom.labs.protocol import Close, Update
from simcore.lab.events import Event
from simcore.lab.inputs import Key
from simcore.lab.queries import Refusal

# Well within the session's limits, whatever their sizes.
MOST_UNANSWERED, MOST_UNANSWERED_SIZE = protocol.MAX_UNANSWERED // 2, protocol.MAX_MESSAGE_SIZE

Drain = Callable[[], Awaitable[None]]
Reply = TypeVar("Reply")
_messages: msgspec.json.Decoder[protocol.ServerMessage] = msgspec.json.Decoder(
    protocol.ServerMessage
)
_events = msgspec.json.Decoder(list[Event])


class RefusedError(Exception):
    """The lab did not take an input or answer a query. The text is for the student."""


class EndedError(RefusedError):
    """The session is over."""


def events_of(step: protocol.ShownStep) -> list[Event]:
    return _events.decode(step.events)


def reason_for(code: Close) -> str:
    if code is Close.FORBIDDEN:
        return _("You may no longer use this lab.")
    if code is Close.TOO_MUCH:
        return _("You have too many connections open. Close some and try again.")
    return _("The connection has to start afresh. Your work is safe: connect again.")


class LabClient:
    """`session` is set by whoever opens it. `drain` waits until the student has read enough."""

    session: Session

    def __init__(self, warn: Callable[[str], None], drain: Drain | None) -> None:
        self.warn, self._drain = warn, drain
        self.sender = secrets.randbelow(2**53 - 1) + 1
        # Called with each update. It must not wait, as its caller serves every lab.
        self.listener: Callable[[Update], None] = lambda update: None
        # What the first update said, and the latest grade.
        self.welcome: Update | None = None
        self.grade: Feedback | None = None
        self.ended: asyncio.Future[Close] = asyncio.get_running_loop().create_future()
        # Sent when the student has gone.
        self.farewell: protocol.Action | None = None
        self.notebook: Notebook | None = None
        self._seen = 0
        self._intake, self._number, self._trouble = Intake(), 0, ""
        self._unanswered: dict[int, int] = {}
        self._unacknowledged: list[int] = []
        self._answers: dict[int, msgspec.Raw | list[Event] | str | None] = {}
        self._changed = asyncio.Event()
        self._pong: asyncio.Task[None] | None = None

    async def greet(self, last: int | None = None) -> None:
        await self.session.receive(protocol.Hello(self.sender, last=last, paced=True), 0)

    async def send(self, message: bytes) -> None:
        match _messages.decode(message):
            case protocol.Ping():
                self._pong = asyncio.create_task(self._answer_ping())
            case protocol.Trouble(text) if text != self._trouble:
                self._trouble = text
                self.warn(text)
            case Update() as update:
                self._take(update)

    async def close(self, code: Close) -> None:
        if not self.ended.done():
            self.ended.set_result(code)
        if self._pong:
            self._pong.cancel()
        self.stir()

    async def _answer_ping(self) -> None:
        if self._drain:
            await self._drain()
        await self.session.receive(protocol.Pong(), 0)

    def _take(self, update: Update) -> None:
        self._trouble, self.grade = "", update.grade or self.grade
        self.welcome = self.welcome or update
        if self.notebook:
            self.notebook.forget(update.ack)
        for step in update.steps:
            self._seen = step.number
            if step.sender == self.sender and step.seq in self._answers:
                self._answers[step.seq] = events_of(step)
        for refused in update.refused:
            if refused.seq in self._answers:
                self._answers[refused.seq] = refused.error
        while self._unacknowledged and self._unacknowledged[0] <= update.ack:
            del self._unanswered[self._unacknowledged.pop(0)]
        for reply in update.replies:
            del self._unanswered[reply.id]
            if reply.id in self._answers:
                self._answers[reply.id] = reply.reply
        self.listener(update)
        self.stir()

    def stir(self) -> None:
        """Make every `until` look again."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._require_open()
            await self._changed.wait()

    def _require_open(self) -> None:
        if self.ended.done():
            raise EndedError(reason_for(self.ended.result()))

    async def settled(self) -> None:
        """Wait until every input is stored."""
        await self.until(lambda: not self._unacknowledged)

    async def throttle(self, size: int) -> None:
        """Where a socket that sends too fast is closed, SSH can make the sender wait."""
        if wait := self._intake.take(size):
            await asyncio.sleep(wait)

    async def _enter(self, item: protocol.Action | protocol.Question) -> tuple[int, msgspec.Raw]:
        raw, sizes = msgspec.Raw(msgspec.json.encode(item)), self._unanswered.values()
        await self.throttle(len(raw))
        await self.until(lambda: len(sizes) < MOST_UNANSWERED and sum(sizes) < MOST_UNANSWERED_SIZE)
        self._require_open()
        self._number += 1
        self._unanswered[self._number] = len(raw)
        return self._number, raw

    async def post(self, action: protocol.Action) -> int:
        """Send an input without waiting for it to be stored, and give its number."""
        seq, raw = await self._enter(action)
        self._unacknowledged.append(seq)
        if self.notebook and isinstance(action, Key):
            self.notebook.note(self._seen, seq, action)
        await self.session.receive(protocol.Send(seq, raw), len(raw))
        return seq

    async def repeat(self, seq: int, action: protocol.Action) -> None:
        """Send an input under the number that it had before. The lab takes it only once."""
        self._number = seq - 1
        await self.post(action)

    async def _answer_to(self, number: int) -> msgspec.Raw | list[Event] | str | None:
        self._answers[number] = None
        try:
            await self.until(lambda: number not in self._unanswered)
            return self._answers[number]
        finally:
            del self._answers[number]

    async def apply(self, action: protocol.Action) -> list[Event] | None:
        """The events of its step, or None if a flood of other steps has crowded that out."""
        answer = await self._answer_to(await self.post(action))
        if isinstance(answer, str):
            raise RefusedError(answer)
        return answer if isinstance(answer, list) else None

    async def ask(self, question: protocol.Question, kind: type[Reply]) -> Reply:
        number, raw = await self._enter(question)
        await self.session.receive(protocol.Ask(number, raw), len(raw))
        answer = await self._answer_to(number)
        assert isinstance(answer, msgspec.Raw)
        try:
            return msgspec.json.decode(answer, type=kind)
        except msgspec.ValidationError:
            raise RefusedError(msgspec.json.decode(answer, type=Refusal).error) from None
