"""A cookie that lists the accounts that a browser has been signed in to. It signs nobody in.

Such a known browser has its own limit on wrong passwords, which a guesser cannot use up.
"""

import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.deprecation import MiddlewareMixin

from classroom.accounts.models import User
from classroom.lib.environment import host_cookie

COOKIE = host_cookie("known_browser")
LIFETIME_SECONDS = 365 * 24 * 3600
MAX_ACCOUNTS = 40  # Many people use one computer in a teaching room.


def _token(browser: str, user: User) -> str:
    """The token covers the password's hash, so a new password makes every browser unknown."""
    value = f"{user.pk} {user.password} {browser}"
    return salted_hmac("known browser", value, algorithm="sha256").hexdigest()[:24]


def known_browser_token(request: HttpRequest, user: User) -> str | None:
    browser, *tokens = request.COOKIES.get(COOKIE, "").split(".")
    token = _token(browser, user)
    return token if any(constant_time_compare(token, each) for each in tokens) else None


def on_password_reset(request: HttpRequest, user: User, **_: object) -> None:
    request.password_reset_for = user  # type: ignore[attr-defined]


class RememberBrowser(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code >= 500:  # The database may be down.
            return response
        user = getattr(request, "password_reset_for", None)
        # Reading `request.user` would add a query to pages that do not use the session.
        if user is None and request.session.accessed and request.user.is_authenticated:
            user = request.user
        if user and not known_browser_token(request, user):
            browser, *tokens = (request.COOKIES.get(COOKIE) or secrets.token_hex(12)).split(".")
            response.set_cookie(
                COOKIE,
                ".".join([browser, _token(browser, user), *tokens[: MAX_ACCOUNTS - 1]]),
                max_age=LIFETIME_SECONDS,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response
