"""The lab's WebSocket, as an ASGI application. It checks frames and hands them to a session."""

from contextlib import suppress
from typing import Any, cast

import msgspec
from autobahn.exception import Disconnected
from channels.routing import URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.urls import re_path

from classroom.connections.hub import Hub
from classroom.connections.intake import Intake
from classroom.connections.session import CloseError, Session
from classroom.labs.access import Claim
from classroom.labs.protocol import MAX_MESSAGE_SIZE, ClientMessage, Close
from classroom.lib.origins import is_our_page

_messages: msgspec.json.Decoder[ClientMessage] = msgspec.json.Decoder(ClientMessage)


class _Socket:
    def __init__(self, send: Any) -> None:
        self._send = send

    async def send(self, message: bytes) -> None:
        await self._pass({"type": "websocket.send", "text": message.decode()})

    async def close(self, code: Close) -> None:
        await self._pass({"type": "websocket.close", "code": int(code)})

    async def _pass(self, event: dict[str, Any]) -> None:
        # The caller serves every lab, so a socket that is just closing must not stop it.
        with suppress(Disconnected):
            await self._send(event)


def socket_application(hub: Hub) -> Any:
    deny = WebsocketDenier.as_asgi()

    async def lab(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if not is_our_page(scope):
            await deny(scope, receive, send)
            return
        key = scope["cookies"].get(settings.SESSION_COOKIE_NAME, "")
        claim, socket = Claim(key, int(scope["url_route"]["kwargs"]["lab_id"])), _Socket(send)
        await receive()
        # Only an open socket can be given a close code that the page can read.
        await send({"type": "websocket.accept"})
        try:
            async with hub.session(claim, socket) as session:
                await _read(receive, session)
        except CloseError as error:
            await socket.close(error.args[0])

    routes = [re_path(r"^ws/labs/(?P<lab_id>[0-9]{1,15})/$", cast("Any", lab)), re_path("", deny)]
    return CookieMiddleware(URLRouter(routes))


async def _read(receive: Any, session: Session) -> None:
    intake = Intake()
    while (event := await receive())["type"] == "websocket.receive" and not session.is_closed:
        text = event.get("text") or ""
        if len(text) > MAX_MESSAGE_SIZE or intake.take(len(text)):
            raise CloseError(Close.TOO_MUCH)
        try:
            message = _messages.decode(text)
        except (msgspec.DecodeError, RecursionError):
            raise CloseError(Close.BAD_MESSAGE) from None
        await session.receive(message, len(text))
