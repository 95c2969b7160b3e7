"""Encryption for the secrets that the database must be able to give back.

The key is derived from Django's secret key, which every process has. The data folder keeps each
key that has been used, so that changing the secret key loses nothing.
"""

import hashlib
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from pathlib import Path

from cryptography.fernet import Fernet, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings

from classroom.lib.files import writing_privately


def _file() -> Path:
    return Path(settings.DATA_DIR, "encryption-keys")


def _remembered() -> list[str]:
    return _file().read_text().split() if _file().exists() else []


def known_keys() -> list[str]:
    """The one in use comes first."""
    derived = HKDF(SHA256(), 32, None, b"stored secrets").derive(settings.SECRET_KEY.encode())
    return list(dict.fromkeys([urlsafe_b64encode(derived).decode(), *_remembered()]))


def remember_keys(others: Iterable[str] = ()) -> None:
    keys = {*known_keys(), *others}
    if keys != set(_remembered()):
        with writing_privately(str(_file())) as file:
            file.write("".join(f"{key}\n" for key in sorted(keys)).encode())


def token_digest(token: str) -> str:
    """What to store of a random token that only has to be recognised, and never shown again."""
    return hashlib.sha256(token.encode()).hexdigest()


def encrypt(text: str) -> str:
    return Fernet(known_keys()[0]).encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    """Raises `InvalidToken` if its key is not known here."""
    return MultiFernet(map(Fernet, known_keys())).decrypt(token).decode()
