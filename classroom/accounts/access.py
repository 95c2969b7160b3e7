"""Access rules that need no course. A view's rule is its `access_rule` attribute."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from classroom.accounts.models import User

View = Callable[..., HttpResponseBase]
AnyView = TypeVar("AnyView", bound=Callable[..., Any])


class SignedInRequest(HttpRequest):
    user: User


def declare(rule: str, view: AnyView) -> AnyView:
    view.access_rule = rule  # type: ignore[attr-defined]
    return view


def public(view: AnyView) -> AnyView:
    """Let anyone in, signed in or not. The view checks any token itself."""
    return declare("public", view)


def _account_rule(rule: str, allows: Callable[[User], bool]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, /, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            if not allows(request.user):
                raise PermissionDenied
            return view(request, **kwargs)

        return declare(rule, guarded)

    return decorate


signed_in = _account_rule("signed_in", lambda user: True)
course_creator = _account_rule("course_creator", lambda user: user.may_create_courses)
site_admin = _account_rule("site_admin", lambda user: user.is_superuser)
