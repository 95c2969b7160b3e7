"""The handshake that proves who comes from an LMS (1EdTech Security Framework, 5.1)."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any

import jwt
import msgspec
import requests
from django.conf import settings
from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.lib.encryption import token_digest
from classroom.lti import keys
from classroom.lti.claims import CORE, Message
from classroom.lti.models import Context, Launch, Member, Platform
from classroom.lti.services import TIMEOUT_SECONDS, USER_AGENT

HANDSHAKE_LIFETIME = timedelta(minutes=10)
LAUNCH_LIFETIME = timedelta(hours=1)
CLOCK_SKEW = timedelta(minutes=1)
# In seconds. Launches that name unknown keys cannot make us flood an LMS with requests.
KEY_FETCH_PAUSE = 1


class LaunchError(Exception):
    """A refusal, whose text is shown to whoever came from the LMS."""

    def __init__(self, text: str, status: int = 400) -> None:
        super().__init__(text)
        self.status = status


@dataclass(frozen=True)
class Visit:
    """A launch, with its message read."""

    launch: Launch
    message: Message

    @classmethod
    def of(cls, launch: Launch | None) -> "Visit":
        if launch is None:
            raise LaunchError(_("This link has expired. Open it again in your LMS."))
        return cls(launch, msgspec.convert(launch.claims, Message))

    @property
    def platform(self) -> Platform:
        return self.launch.platform

    @property
    def context_key(self) -> dict[str, Any]:
        ids = {"deployment_id": self.message.deployment_id, "lms_id": self.message.context.id}
        return {"platform": self.platform, **ids}

    def context(self) -> Context | None:
        return Context.objects.filter(**self.context_key).select_related("course").first()

    def member(self) -> Member | None:
        members = Member.objects.filter(context__in=Context.objects.filter(**self.context_key))
        return members.filter(subject=self.message.sub).select_related("membership").first()


def launch_url() -> str:
    return f"{settings.PUBLIC_URL}{reverse('lti_launch')}"


def live_launches() -> QuerySet[Launch]:
    recent = Launch.objects.filter(created_at__gt=timezone.now() - LAUNCH_LIFETIME)
    return recent.select_related("platform")


def visit_for(ticket: str) -> Visit:
    return Visit.of(live_launches().filter(digest=token_digest(ticket)).first())


def platform_for(request: Mapping[str, Any]) -> Platform:
    issuer, client_id = request.get("iss", ""), request.get("client_id") or None
    found = [
        platform
        for platform in Platform.objects.all()
        if platform.issuer == issuer and client_id in (None, platform.client_id)
    ]
    if len(found) != 1:
        text = _("The administrator has not registered this LMS (issuer %(iss)s, client %(id)s).")
        raise LaunchError(text % {"iss": issuer[:255] or "–", "id": (client_id or "–")[:255]})
    return found[0]


def authentication_url(platform: Platform, request: Mapping[str, Any], browser: str) -> str:
    """`state` is signed with the browser's cookie, so nothing is stored until the LMS answers."""
    nonce = secrets.token_urlsafe(24)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url(),
        "state": signing.dumps([platform.pk, nonce], salt=f"lti {browser}"),
        "nonce": nonce,
        **{name: request[name] for name in ("login_hint", "lti_message_hint") if name in request},
    }
    return str(requests.Request("GET", platform.auth_url, params=query).prepare().url)


def accept(id_token: str, state: str, browser: str) -> str:
    """Check the LMS's answer and store it. Gives the ticket that stands for the launch."""
    try:
        platform_id, nonce = signing.loads(state, salt=f"lti {browser}", max_age=HANDSHAKE_LIFETIME)
        platform = Platform.objects.get(pk=platform_id)
    except (signing.BadSignature, Platform.DoesNotExist):
        text = _("This launch has expired or began in another browser. Open it again in your LMS.")
        raise LaunchError(text) from None
    try:
        message = _verified(id_token, platform, nonce)
    except (jwt.PyJWTError, ValueError) as error:
        raise LaunchError(_("The LMS’s message was refused: %s") % error, status=401) from None
    ticket, claims = secrets.token_urlsafe(32), msgspec.to_builtins(message)
    try:
        with transaction.atomic():
            Launch.objects.create(
                platform=platform, nonce=nonce, digest=token_digest(ticket), claims=claims
            )
    except IntegrityError:
        raise LaunchError(_("This launch was already used. Open it again in your LMS.")) from None
    return ticket


@lru_cache(maxsize=64)
def _key_set(url: str) -> jwt.PyJWKClient:
    """The client keeps keys for five minutes, and fetches them anew for an unknown one."""
    return jwt.PyJWKClient(
        url, headers=USER_AGENT, timeout=TIMEOUT_SECONDS, cooldown_duration=KEY_FETCH_PAUSE
    )


def _verified(id_token: str, platform: Platform, nonce: str) -> Message:
    claims = jwt.decode(
        id_token,
        _key_set(platform.keys_url).get_signing_key_from_jwt(id_token).key,
        algorithms=[keys.ALGORITHM],
        issuer=platform.issuer,
        audience=platform.client_id,
        leeway=CLOCK_SKEW,
        options={"require": ["exp", "iat", "nonce"]},
    )
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if any(each != platform.client_id for each in [*audiences, claims.get("azp") or audiences[0]]):
        raise ValueError("it is also meant for another client")
    if claims["nonce"] != nonce:
        raise ValueError("it answers another request")
    # LTI makes the person and the course optional, but a lab needs both.
    if not claims.get("sub"):
        raise LaunchError(_("The LMS did not say who you are. Sign in to it first."))
    if not claims.get(f"{CORE}context"):
        raise LaunchError(_("Open batchlab from inside one of your LMS’s courses."))
    message = msgspec.convert(claims, Message)
    if message.deployment_id not in platform.deployment_ids.split():
        raise ValueError(f"the administrator has not registered deployment {message.deployment_id}")
    return message
