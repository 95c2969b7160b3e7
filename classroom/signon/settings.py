"""Settings for campus sign-on and the second factor, which the project's settings import whole."""

import os
from typing import Any

from classroom.lib.addresses import is_secure
from classroom.lib.environment import one_of, public_url
from simcore.errors import InputError


def _second_factor_is_required() -> bool:
    is_production = public_url().startswith("https://") and os.environ.get("BATCHLAB_DEMO") != "1"
    choice = one_of("BATCHLAB_SECOND_FACTOR", "required", "optional")
    return choice == "required" if choice else is_production


def _campus_apps() -> list[dict[str, Any]]:
    names = [f"BATCHLAB_OIDC_{part}" for part in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")]
    issuer, client_id, secret = values = [os.environ.get(name, "").strip() for name in names]
    if not any(values):
        return []
    if not all(values):
        raise InputError(f"campus sign-on also needs {names[values.index('')]}")
    if not is_secure(issuer):
        raise InputError(f"BATCHLAB_OIDC_ISSUER must start with https://, not {issuer!r}")
    issuer = issuer.removesuffix("/.well-known/openid-configuration").rstrip("/")
    domains = os.environ.get("BATCHLAB_OIDC_DOMAINS", "")
    return [
        {
            "provider_id": "campus",
            "name": os.environ.get("BATCHLAB_OIDC_NAME") or "your campus account",
            "client_id": client_id,
            "secret": secret,
            "settings": {
                "server_url": issuer,
                "oauth_pkce_enabled": True,
                "token_auth_method": one_of(
                    "BATCHLAB_OIDC_AUTH_METHOD", "client_secret_basic", "client_secret_post"
                ),
                "trusted_domains": domains.lower().replace(",", " ").replace("@", "").split(),
            },
        }
    ]


SECOND_FACTOR_REQUIRED = _second_factor_is_required()
EXTERNAL_ACCOUNTS_MAY_SET_PASSWORD = (
    one_of("BATCHLAB_CAMPUS_PASSWORDS", "allowed", "refused") == "allowed"
)
MFA_ADAPTER = "classroom.signon.factors.FactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "batchlab"
# Accept the previous and the next code too, for slow typing and clocks that differ.
MFA_TOTP_TOLERANCE = 1
# Without a mail server no address can be verified, and none is needed to sign in.
MFA_ALLOW_UNVERIFIED_EMAIL = True

SOCIALACCOUNT_ADAPTER = "classroom.signon.campus.CampusAdapter"
SOCIALACCOUNT_EMAIL_VERIFICATION = "none"
SOCIALACCOUNT_REAUTHENTICATION_REQUIRED = True
SOCIALACCOUNT_PROVIDERS: dict[str, dict[str, Any]] = {
    "openid_connect": {"APPS": _campus_apps(), "provider_class": "classroom.signon.openid.Campus"}
}
