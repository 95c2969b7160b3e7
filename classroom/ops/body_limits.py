"""Refusing a large request body as it arrives. Daphne would first read all of it into memory.

Daphne has no setting for this, so this module extends its request class and reads a private
attribute of Twisted's. pyproject.toml pins both.
"""

from http.cookies import SimpleCookie
from typing import Any

from daphne.http_protocol import WebRequest
from django.conf import settings
from django.db import connection
from django.urls import Resolver404, resolve
from twisted.internet.defer import Deferred, succeed
from twisted.internet.threads import deferToThread

from classroom.courses.access import membership_in
from classroom.signon.sessions import signed_in_users

LARGEST_BODY = 3 * 1024 * 1024
LARGEST_UPLOAD = 32 * 1024 * 1024
# The routes to which a course's staff may send that much.
UPLOAD_ROUTES = {
    "import_roster", "confirm_import", "import_exercise", "edit_exercise", "studies",
    "sandbox_cluster", "material",
}  # fmt: skip
# Closing at once would reset the connection, and the sender might never read the answer.
LINGER_SECONDS = 5

_REFUSAL = (
    b"HTTP/1.1 413 Content Too Large\r\nContent-Type: text/plain\r\nConnection: close\r\n"
    b"Content-Length: 80\r\n\r\n"
    b"That is too large. A form may hold 3 MB, and an upload by signed-in staff 32 MB."
)


def _may_upload(path: str, cookies: str) -> bool:
    cookie = SimpleCookie(cookies).get(settings.SESSION_COOKIE_NAME)
    try:
        route = resolve(path)
        if route.url_name not in UPLOAD_ROUTES or cookie is None:
            return False
        users = signed_in_users([cookie.value]).values()
        members = (membership_in(user, route.kwargs["course_id"]) for user in users)
        return any(member and member.is_staff for member in members)
    except Resolver404:
        return False
    finally:
        connection.close()


class BoundedRequest(WebRequest):  # type: ignore[misc]
    _received, _is_refused = 0, False
    _check: Deferred[Any] | None = None

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        super().gotLength(length)
        self._judge(length or 0)

    def handleContentChunk(self, data: bytes) -> None:  # noqa: N802
        self._received += len(data)
        self._judge(self._received)
        if not self._is_refused:
            super().handleContentChunk(data)

    def requestReceived(self, *line: bytes) -> None:  # noqa: N802
        go_on = super().requestReceived
        (self._check or succeed(None)).addCallback(lambda _: self._is_refused or go_on(*line))

    def _judge(self, size: int) -> None:
        if size > LARGEST_UPLOAD:
            self._refuse()
        elif size > LARGEST_BODY and not self._check:
            # Twisted gives a request its path only after the body.
            path = self.channel._path.decode("latin-1").partition("?")[0]
            self._check = deferToThread(_may_upload, path, self.getHeader("cookie") or "")
            self._check.addBoth(lambda allowed: None if allowed is True else self._refuse())

    def _refuse(self) -> None:
        if self.channel and not self._is_refused:
            self.transport.write(_REFUSAL)
            self.channel.callLater(LINGER_SECONDS, self.transport.abortConnection)
        self._is_refused = True


def bound_bodies(factory: Any) -> None:
    """Make Daphne's HTTP factory use `BoundedRequest`."""
    build = factory.buildProtocol

    def build_bounded(address: Any) -> Any:
        protocol = build(address)
        protocol.requestFactory = BoundedRequest
        return protocol

    factory.buildProtocol = build_bounded
