"""Storing and removing second factors."""

from collections.abc import Collection

import qrcode
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext as _
from qrcode.image.svg import SvgPathFillImage

from classroom.accounts.models import User
from classroom.accounts.revocation import end_sessions, revoke_credentials
from classroom.lib import encryption


class FactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def build_totp_svg(self, url: str) -> str:
        """Give the QR code a white background, or cameras cannot read it on the dark theme."""
        return str(qrcode.make(url, image_factory=SvgPathFillImage).to_string(encoding="unicode"))

    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return encryption.decrypt(encrypted_text)
        except InvalidToken:
            text = _("This site can no longer check your codes. Ask its administrator.")
            raise ValidationError(text) from None


@transaction.atomic
def remove_lost_factors(user_ids: Collection[int]) -> None:
    """Remove the app and the recovery codes, and end whatever their finder may have opened."""
    Authenticator.objects.filter(user__in=user_ids).delete()
    end_sessions(user_ids)
    revoke_credentials(user_ids)


def on_removed_by_owner(request: HttpRequest, user: User, **_: object) -> None:
    end_sessions([user.pk], keep=request.session.session_key)
