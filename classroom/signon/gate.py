"""The check of the second factor. It looks at each session, so it covers every way to sign in."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.views import redirect_to_login
from django.db.models import BooleanField, Exists, ExpressionWrapper, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from classroom.accounts.access import AnyView
from classroom.accounts.allauth_internals import record_authentication
from classroom.accounts.models import User
from classroom.courses.models import Membership, Role

# The session key for the id of the authenticator whose code was entered.
VERIFIED = "second_factor"
ENTER_CODE, SET_UP = "mfa_reauthenticate", "mfa_activate_totp"
_ALWAYS_OPEN = {"account_logout", "javascript-catalog"}
_OPEN_PAGES = {ENTER_CODE: {ENTER_CODE}, SET_UP: {SET_UP, "account_reauthenticate"}}


@dataclass(frozen=True, slots=True)
class Factor:
    """One user's authenticator app, if any, and whether they count as staff."""

    authenticator_id: int | None
    is_staff: bool

    @property
    def is_missing(self) -> bool:
        return settings.SECOND_FACTOR_REQUIRED and self.is_staff and self.authenticator_id is None

    def next_step(self, verified_id: object) -> str | None:
        """The page that a session must pass first, if any."""
        if self.is_missing:
            return SET_UP
        return None if self.authenticator_id in (None, verified_id) else ENTER_CODE


def factors_of(user_ids: Collection[int]) -> dict[int, Factor]:
    apps = Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)
    memberships = Membership.objects.filter(user=OuterRef("pk"), status=Membership.Status.ACTIVE)
    teaches = Exists(memberships.exclude(role=Role.STUDENT))
    staff = Q(can_teach=True) | Q(is_staff=True) | Q(is_superuser=True) | Q(teaches)
    users = User.objects.filter(pk__in=user_ids).annotate(
        app=Subquery(apps.values("pk")), staff=ExpressionWrapper(staff, BooleanField())
    )
    return {pk: Factor(*rest) for pk, *rest in users.values_list("pk", "app", "staff")}


def cleared(sessions: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Keep the signed-in sessions that have passed the second factor or do not need it."""
    factors = factors_of({int(data[SESSION_KEY]) for data in sessions.values()})
    return {
        key: data
        for key, data in sessions.items()
        if (factor := factors.get(int(data[SESSION_KEY])))
        and not factor.next_step(data.get(VERIFIED))
    }


def on_code_entered(request: HttpRequest, user: User, **_: object) -> None:
    request.session[VERIFIED] = factors_of([user.pk])[user.pk].authenticator_id


def on_set_up(request: HttpRequest, user: User, **_: object) -> None:
    """Setting up took a code, so the page of recovery codes need not ask for another."""
    record_authentication(request, user, "mfa")
    on_code_entered(request, user)
    if onward := get_next_redirect_url(request):
        request.session["after_set_up"] = onward


def ignores_session(view: AnyView) -> AnyView:
    """Exempt a view from the check. It must not use the session to decide who is asking."""
    view.ignores_session = True  # type: ignore[attr-defined]
    return view


class SecondFactorGate(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., object], *_: object
    ) -> HttpResponse | None:
        if hasattr(view, "ignores_session") or not request.user.is_authenticated:
            return None
        assert request.resolver_match
        factor = factors_of([request.user.pk]).get(request.user.pk)
        step = factor.next_step(request.session.get(VERIFIED)) if factor else None
        if step is None or request.resolver_match.view_name in _ALWAYS_OPEN | _OPEN_PAGES[step]:
            return None
        return redirect_to_login(request.get_full_path(), step)
