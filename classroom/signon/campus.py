"""Which account a campus sign-on opens."""

import logging
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from django.db import transaction
from django.http import HttpRequest

from classroom.accounts.models import User
from classroom.signon.external_accounts import new_account

logger = logging.getLogger(__name__)


class CampusAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, login: SocialLogin, data: dict[str, Any]) -> Any:
        full_name = " ".join(filter(None, [data.get("first_name"), data.get("last_name")]))
        login.user.name = data.get("name") or full_name or data.get("username") or ""
        return login.user

    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, login: SocialLogin) -> None:
        if login.state.get("process", AuthProcess.LOGIN) != AuthProcess.LOGIN:
            return
        address = next((each.email.lower() for each in login.email_addresses if each.verified), "")
        known = EmailAddress.objects.filter(email=address, verified=True)
        if not login.is_existing:
            # Campuses give old addresses to new people, so each account is claimed only once.
            owner = User.objects.filter(pk__in=known.values("user"), socialaccount=None).first()
            login.user = owner or new_account(login.user.name)
            login.save(request, connect=True)
        if address and not known.exists():
            EmailAddress.objects.update_or_create(
                user=login.user, email=address, defaults={"verified": True}
            )[0].set_as_primary(conditional=True)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: object,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: object = None,
    ) -> None:
        cause = exception and (exception.__cause__ or exception)
        logger.warning("Campus sign-on failed: %s", cause or request.GET.get("error") or error)
