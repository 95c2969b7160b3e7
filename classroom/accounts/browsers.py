"""A cookie that shows whose accounts a browser has been in. It signs nobody in."""

import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.deprecation import MiddlewareMixin

from classroom.accounts.models import User
from classroom.lib.environment import host_cookie

COOKIE = host_cookie("known_browser")
LIFETIME_SECONDS = 365 * 24 * 3600
# Many people use a computer in a teaching room.
MAX_ACCOUNTS = 40


def _mark(browser: str, user: User) -> str:
    """A new password makes strangers of all browsers."""
    value = f"{user.pk} {user.password} {browser}"
    return salted_hmac("known browser", value, algorithm="sha256").hexdigest()[:24]


def mark_in(request: HttpRequest, user: User) -> str | None:
    """What names this browser for this account, if it has been in it."""
    browser, *marks = request.COOKIES.get(COOKIE, "").split(".")
    mark = _mark(browser, user)
    return mark if any(constant_time_compare(mark, each) for each in marks) else None


def note_password_reset(request: HttpRequest, user: User, **_: object) -> None:
    request.password_reset_for = user  # type: ignore[attr-defined]


class RememberBrowser(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        user = getattr(request, "password_reset_for", None)
        # A page that has not looked at the session is spared the query.
        if user is None and request.session.accessed and request.user.is_authenticated:
            user = request.user
        if user and not mark_in(request, user):
            browser, *marks = (request.COOKIES.get(COOKIE) or secrets.token_hex(12)).split(".")
            response.set_cookie(
                COOKIE,
                ".".join([browser, _mark(browser, user), *marks[: MAX_ACCOUNTS - 1]]),
                max_age=LIFETIME_SECONDS,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response
