"""What OpenID Connect demands of a client and allauth leaves out."""

import hashlib
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote_plus, urlsplit

import msgspec
from allauth.socialaccount.models import SocialApp, SocialLogin, SocialToken
from allauth.socialaccount.providers.base import ProviderException
from allauth.socialaccount.providers.oauth2.client import OAuth2Client
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.http import HttpRequest

from classroom.lib.addresses import is_secure

PROFILE_CLAIMS = ("sub", "name", "given_name", "family_name", "preferred_username", "email")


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
    """It ties the ID token to the session even where the provider ignores PKCE (Core 15.5.2)."""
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
        claims = self._decode_id_token(app, response.get("id_token", ""))
        checked = msgspec.convert(claims, IdToken)
        if checked.aud not in (app.client_id, [app.client_id]):
            raise ProviderException("the ID token is also meant for another client")
        if checked.azp not in (None, app.client_id) or checked.nonce != self._nonce:
            raise ProviderException("the ID token answers another request")
        info = self._fetch_user_info(token.token) if self.profile_url else claims
        if not isinstance(info, dict) or info.get("sub") != checked.sub:  # Core 5.3.2
            raise ProviderException("the user info describes another person than the ID token")
        profile = {"userinfo": _profile(claims, info)}
        return self.get_provider().sociallogin_from_response(request, profile)


def _profile(*sources: dict[str, Any]) -> dict[str, Any]:
    """A provider may put a claim in either place. `email_verified` is about the address by it."""
    profile: dict[str, Any] = {}
    for source in sources:
        given = {name: source[name] for name in PROFILE_CLAIMS if isinstance(source.get(name), str)}
        if "email" in given and (
            given["email"] != profile.get("email") or "email_verified" in source
        ):
            given["email_verified"] = source.get("email_verified")
        profile |= given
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
