"""Which account a campus sign-on opens."""

import hashlib
import logging
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess, ProviderException
from django.db import transaction
from django.http import HttpRequest

from classroom.accounts.models import User
from classroom.signon.people import new_account

logger = logging.getLogger(__name__)


class CampusAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, login: SocialLogin, data: dict[str, Any]) -> Any:
        """Runs before any account is looked up."""
        issuer, subject = _checked_subject(login)
        # A subject is unique only for its issuer, and the administrator may change that.
        login.account.uid = hashlib.sha256(f"{issuer} {subject}".encode()).hexdigest()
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


def _checked_subject(login: SocialLogin) -> tuple[str, str]:
    """What OpenID Connect demands and allauth leaves out."""
    app, claims = login.provider.app, login.account.extra_data
    token = claims.get("id_token")
    if not token or token.get("sub") != claims["userinfo"]["sub"]:  # Core 5.3.2
        raise ProviderException("no ID token names the person whom the user info describes")
    if token["iss"].rstrip("/") != app.settings["server_url"]:  # Discovery 4.3
        raise ProviderException(f"BATCHLAB_OIDC_ISSUER is not {token['iss']}")
    if token.get("azp", app.client_id) != app.client_id or "exp" not in token:  # Core 3.1.3.7
        raise ProviderException("the ID token is for another client, or never expires")
    return app.settings["server_url"], token["sub"]
