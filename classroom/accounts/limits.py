"""The rate limits of ACCOUNT_RATE_LIMITS, for our own views."""

from allauth.core.internal import ratelimit
from django.http import HttpRequest


def within_limit(request: HttpRequest, action: str, key: str | None = None) -> bool:
    """Count this request. allauth's public function would pass over every GET."""
    usage = ratelimit.consume(
        request, app="allauth.account", action=action, key=key, limit_get=True
    )
    return usage is not None
