"""What OpenID Connect demands of a client and allauth leaves out."""

import hashlib
import logging
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote_plus, urlsplit

import jwt
import msgspec
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.base import ProviderException
from allauth.socialaccount.providers.oauth2.client import OAuth2Client
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest

from classroom.lib.addresses import is_secure

PROFILE_CLAIMS = ("sub", "name", "given_name", "family_name", "preferred_username", "email")
# The second is what Microsoft Entra ID can be told to send in place of the first.
VERIFIED_CLAIMS = ("email_verified", "xms_edov")

logger = logging.getLogger(__name__)


class Discovered(msgspec.Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class IdToken(msgspec.Struct):
    sub: Annotated[str, msgspec.Meta(min_length=1)]
    aud: str | list[str]
    exp: float
    iat: float
    nonce: str
    azp: str | None = None


def _nonce_for(verifier: str) -> str:
    """Ties the ID token to the session even where the provider ignores PKCE (Core 15.5.2)."""
    return hashlib.sha256(f"nonce {verifier}".encode()).hexdigest()


class Client(OAuth2Client):  # type: ignore[misc]
    def get_redirect_url(self, authorization_url: str, *arguments: object) -> str:
        """The endpoint keeps its own query (RFC 6749, 3.1)."""
        url, ours = urlsplit(authorization_url), super().get_redirect_url("", *arguments)
        return url._replace(query=f"{url.query}&{ours[1:]}".lstrip("&")).geturl()


class CodeFlow(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    client_class = Client

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        found = msgspec.convert(super().openid_config, Discovered)
        if found.issuer.rstrip("/") != self.get_provider().app.settings["server_url"]:
            raise ProviderException(f"BATCHLAB_OIDC_ISSUER is not {found.issuer}")  # Discovery 4.3
        # TLS stands in for the ID token's signature (Core 3.1.3.7).
        for url in (found.authorization_endpoint, found.token_endpoint, found.userinfo_endpoint):
            if url is not None and not is_secure(url):
                raise ProviderException(f"{url} does not start with https://")
        return msgspec.structs.asdict(found)

    @property
    def basic_auth(self) -> bool:
        """The default of Core 9, unless the provider lacks it. allauth would prefer to post."""
        chosen = self.get_provider().app.settings["token_auth_method"]
        methods = self.openid_config["token_endpoint_auth_methods_supported"]
        return "client_secret_basic" in ([chosen] if chosen else methods)

    def get_access_token_data(
        self, request: HttpRequest, app: SocialApp, client: Client, pkce_code_verifier: str
    ) -> Any:
        self._nonce = _nonce_for(pkce_code_verifier)
        if client.basic_auth:  # RFC 6749, 2.3.1
            client.consumer_key = quote_plus(app.client_id)
            client.consumer_secret = quote_plus(app.secret)
        return super().get_access_token_data(request, app, client, pkce_code_verifier)

    def complete_login(
        self, request: HttpRequest, app: SocialApp, token: SocialToken, response: dict[str, Any]
    ) -> SocialLogin:
        claims = jwt.decode(
            response.get("id_token", ""),
            options={"verify_signature": False, "verify_iss": True, "verify_exp": True},
            issuer=self.openid_config["issuer"],
        )
        checked = msgspec.convert(claims, IdToken)
        if checked.aud not in (app.client_id, [app.client_id]):
            raise ProviderException("the ID token is not meant for this client alone")
        if checked.azp not in (None, app.client_id) or checked.nonce != self._nonce:
            raise ProviderException("the ID token answers another request")
        info = self._user_info(token.token) if self.profile_url else claims
        if not isinstance(info, dict) or info.get("sub") != checked.sub:  # Core 5.3.2
            raise ProviderException("the user info describes another person than the ID token")
        profile = {"userinfo": _profile([claims, info], app.settings["trusted_domains"])}
        return self.get_provider().sociallogin_from_response(request, profile)

    def _user_info(self, access_token: str) -> Any:
        with get_adapter().get_requests_session() as http:
            answer = http.get(self.profile_url, headers={"Authorization": f"Bearer {access_token}"})
        answer.raise_for_status()
        return answer.json()


def _profile(sources: list[dict[str, Any]], trusted_domains: list[str]) -> dict[str, Any]:
    """A provider may put a claim in the ID token or in the user info. The later source wins."""
    profile: dict[str, Any] = {}
    for source in sources:
        profile |= {key: source[key] for key in PROFILE_CLAIMS if isinstance(source.get(key), str)}
    if address := profile.get("email"):
        about_it = [each for each in sources if each.get("email") == address]
        verdicts = [each[key] for each in about_it for key in VERIFIED_CLAIMS if key in each]
        if verdicts:
            profile["email_verified"] = all(each in (True, "true", "1") for each in verdicts)
        elif (domain := address.rpartition("@")[2].lower()) in trusted_domains:
            profile["email_verified"] = True
        else:
            logger.warning(
                "The provider does not say whether an address at %s is verified, so it is not "
                "used. See BATCHLAB_OIDC_DOMAINS in docs/integrations.md.",
                domain,
            )
    return profile


class Campus(OpenIDConnectProvider):  # type: ignore[misc]
    package = OpenIDConnectProvider.get_package()
    oauth2_adapter_class = CodeFlow

    def get_pkce_params(self) -> dict[str, str]:
        pkce = super().get_pkce_params()
        return {**pkce, "nonce": _nonce_for(pkce["code_verifier"])}

    def get_redirect_from_request_kwargs(self, request: HttpRequest) -> dict[str, Any]:
        """allauth would let a link rewrite the request, down to its `redirect_uri`."""
        asked = super().get_redirect_from_request_kwargs(request)
        return {**asked, "scope": self.get_scope(), "auth_params": {}}

    def extract_uid(self, data: dict[str, Any]) -> str:
        """A subject is unique only for its issuer, and the administrator may change that."""
        issuer, subject = self.app.settings["server_url"], data["userinfo"]["sub"]
        return hashlib.sha256(f"{issuer} {subject}".encode()).hexdigest()
