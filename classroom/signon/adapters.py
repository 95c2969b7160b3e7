"""Where the second factor departs from allauth's defaults."""

from typing import Any

import qrcode
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from django.utils import timezone
from qrcode.image.svg import SvgPathFillImage

from classroom.accounts.adapter import AccountAdapter

RECENT_SECONDS = 300


class SignOnAccountAdapter(AccountAdapter):
    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Ask again for a password or code, if the account has one and it was not just typed."""
        user, since = self.request.user, timezone.now().timestamp() - RECENT_SECONDS
        records = get_authentication_records(self.request, user)
        if any(each["method"] in ("password", "mfa") and each["at"] > since for each in records):
            return False
        wanted = super().is_reauthentication_required(app=app, **kwargs)
        return bool(wanted and self.get_reauthentication_methods(user))


class FactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def build_totp_svg(self, url: str) -> str:
        """On white, because no camera reads black on the dark theme."""
        return str(qrcode.make(url, image_factory=SvgPathFillImage).to_string(encoding="unicode"))
