"""The rate limits of ACCOUNT_RATE_LIMITS, for our own code."""

from collections.abc import Mapping

from django.http import HttpRequest

from classroom.accounts.allauth_internals import RateLimitUsage, consume


def consume_all(
    request: HttpRequest, keys_by_action: Mapping[str, str | None]
) -> RateLimitUsage | None:
    """Count this request against each limit in turn, or against none if one is reached."""
    consumed = RateLimitUsage([])
    for action, key in keys_by_action.items():
        # allauth's public function does not count GET requests, and cannot roll back.
        one = consume(request, app="allauth.account", action=action, key=key, limit_get=True)
        if one is None:
            consumed.rollback()
            return None
        consumed.usage += one.usage
    return consumed


def within_limit(request: HttpRequest, action: str, key: str | None = None) -> bool:
    return consume_all(request, {action: key}) is not None
