"""An OpenID Connect provider that insists on PKCE, and on one way to send the client's secret."""

import base64
import hashlib
import secrets
from urllib.parse import unquote_plus, urlencode

from tests.integrations.web import Party

SECRET = "a+b: 100%25"


class Provider(Party):
    def __init__(self):
        super().__init__()
        self.person = {"sub": "one", "name": "Student 1"}
        self.method = "client_secret_basic"  # The one that the client is registered with.
        self.token_changes, self.discovery_changes, self._codes, self._tokens = {}, {}, {}, {}
        self.environment = {
            "BATCHLAB_OIDC_ISSUER": self.url,
            "BATCHLAB_OIDC_CLIENT_ID": "batchlab",
            "BATCHLAB_OIDC_CLIENT_SECRET": SECRET,
            "BATCHLAB_OIDC_NAME": "Campus ID",
        }

    def on_well_known_openid_configuration(self, request):
        """A change to None leaves a field out."""
        fields = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "jwks_uri": f"{self.url}/keys",
            "token_endpoint_auth_methods_supported": ["client_secret_post", "client_secret_basic"],
            **self.discovery_changes,
        }
        return {name: value for name, value in fields.items() if value is not None}

    def on_authorize(self, request):
        asked = self.asked = request.fields
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        assert "openid" in asked["scope"].split()
        assert asked["redirect_uri"].endswith("/accounts/oidc/campus/login/callback/")
        code = secrets.token_hex()
        self._codes[code] = asked, self.person
        self.callback = (
            f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
        )
        return 302, "", {"Location": self.callback}

    def on_token(self, request):
        asked, person = self._codes.pop(request.fields["code"])
        basic = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        sent = {
            "client_secret_basic": [*map(unquote_plus, basic.decode().split(":"))],
            "client_secret_post": [request.fields.get(f"client_{x}") for x in ("id", "secret")],
        }
        if [method for method in sent if sent[method] == ["batchlab", SECRET]] != [self.method]:
            return 401, {"error": "invalid_client"}, {}
        proof = hashlib.sha256(request.fields["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(proof).decode().rstrip("=") == asked["code_challenge"]
        token = secrets.token_hex()
        self._tokens[f"Bearer {token}"] = person
        claims = {"sub": person["sub"], "aud": "batchlab", "nonce": asked.get("nonce")}
        id_token = self.signed(claims | self.token_changes)
        return {"access_token": token, "token_type": "Bearer", "id_token": id_token}

    def on_userinfo(self, request):
        return self._tokens[request.headers["Authorization"]]
