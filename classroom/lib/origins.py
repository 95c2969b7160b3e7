from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_our_page(scope: dict[str, Any]) -> bool:
    """Whether a WebSocket was opened by a page of this site.

    Channels' own validator ignores the port, but cookies are shared between a host's ports.
    """
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    origin, host = headers.get(b"origin", ""), headers.get(b"host", "")
    known = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    scheme = urlsplit(settings.PUBLIC_URL).scheme
    return origin == settings.PUBLIC_URL or (known and origin == f"{scheme}://{host}")
