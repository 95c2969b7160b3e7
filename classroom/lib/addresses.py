"""Which addresses of other services may be trusted with secrets."""

from urllib.parse import urlsplit

from classroom.lib.environment import public_url

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_secure(url: str) -> bool:
    """HTTPS, or a service on this machine while the site itself is being tried without TLS."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if parts.scheme == "http":
        return parts.hostname in LOOPBACK and public_url().startswith("http://")
    return parts.scheme == "https" and bool(parts.hostname)
