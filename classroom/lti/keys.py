"""The key that we sign with."""

import hashlib
import secrets
import time
from functools import lru_cache
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from classroom.lib.encryption import decrypt, encrypt
from classroom.lti.models import SigningKey

ALGORITHM = "RS256"
MESSAGE_SECONDS = 300


def _new_encrypted_pem() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return encrypt(key.private_bytes(*form, serialization.NoEncryption()).decode())


@lru_cache(maxsize=1)
def _load(pem: str) -> tuple[rsa.RSAPrivateKey, dict[str, Any]]:
    key = serialization.load_pem_private_key(pem.encode(), None)
    assert isinstance(key, rsa.RSAPrivateKey)
    numbers = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
    name = hashlib.sha256(numbers["n"].encode()).hexdigest()[:16]
    public = {part: numbers[part] for part in ("kty", "n", "e")}
    return key, {**public, "kid": name, "alg": ALGORITHM, "use": "sig"}


def _key() -> tuple[rsa.RSAPrivateKey, dict[str, Any]]:
    new: dict[str, Any] = {"pem": _new_encrypted_pem}
    stored = SigningKey.objects.get_or_create(pk=1, defaults=new)[0]
    return _load(decrypt(stored.pem))


def public_keys() -> dict[str, Any]:
    return {"keys": [_key()[1]]}


def sign(claims: dict[str, Any]) -> str:
    (key, public), now = _key(), int(time.time())
    once = {"iat": now, "exp": now + MESSAGE_SECONDS, "jti": secrets.token_urlsafe(16)}
    return jwt.encode({**claims, **once}, key, ALGORITHM, headers={"kid": public["kid"]})
