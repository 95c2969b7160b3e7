"""The socket's address, behind a check of where the page came from."""

from typing import Any
from urllib.parse import urlsplit

from channels.routing import URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.urls import re_path

from classroom.labs.consumer import LabConsumer
from classroom.labs.hub import Hub


def socket_application(hub: Hub) -> Any:
    deny = WebsocketDenier.as_asgi()
    lab = re_path(r"^ws/labs/(?P<lab_id>[0-9]{1,15})/$", LabConsumer.as_asgi(hub=hub))
    routes = CookieMiddleware(URLRouter([lab, re_path("", deny)]))

    async def application(scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
        ours = _is_our_page(headers.get(b"origin", ""), headers.get(b"host", ""))
        await (routes if ours else deny)(scope, receive, send)

    return application


def _is_our_page(origin: str, host: str) -> bool:
    """Channels' validator ignores the port, but cookies are shared between a host's ports."""
    known = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    scheme = urlsplit(settings.PUBLIC_URL).scheme
    return origin == settings.PUBLIC_URL or (known and origin == f"{scheme}://{host}")
