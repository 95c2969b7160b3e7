"""Keeping second factors and the LTI key encrypted under the key that is in use."""

import logging

from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.db import transaction

from classroom.lib.encryption import decrypt, encrypt, remember_keys
from classroom.lti.models import SigningKey

# Every Fernet token starts like this. Version 0.1.0 stored secrets unencrypted.
TOKEN_START = "gAAAAA"
SECRET_FIELDS = {Authenticator.Type.TOTP: "secret", Authenticator.Type.RECOVERY_CODES: "seed"}

logger = logging.getLogger(__name__)


def _readable(stored: str) -> str | None:
    try:
        return decrypt(stored) if stored.startswith(TOKEN_START) else stored
    except InvalidToken:
        return None


@transaction.atomic
def reencrypt_secrets() -> None:
    remember_keys()
    for factor in Authenticator.objects.select_for_update():
        field = SECRET_FIELDS[factor.type]
        if secret := _readable(factor.data[field]):
            factor.data[field] = encrypt(secret)
            factor.save(update_fields=["data"])
    for key in SigningKey.objects.select_for_update():
        if pem := _readable(key.pem):
            key.pem = encrypt(pem)
            key.save()
        else:
            logger.warning("The LTI key cannot be decrypted, so a new one replaces it.")
            key.delete()
    warn_of_unreadable_factors()


def unreadable_factors() -> list[Authenticator]:
    apps = Authenticator.objects.filter(type=Authenticator.Type.TOTP).select_related("user")
    return [each for each in apps if not _readable(each.data["secret"])]


def warn_of_unreadable_factors() -> None:
    """Such factors are kept, because removing one would let a password alone open the account."""
    if names := sorted(each.user.username for each in unreadable_factors()):
        logger.error(
            "The second factors of %s were encrypted under a secret key that is not known here, so "
            "they cannot sign in. Set BATCHLAB_SECRET_KEY to the old key, or run "
            "`batchlab manage reset_second_factor --unreadable` to let them set up new ones.",
            ", ".join(names),
        )
