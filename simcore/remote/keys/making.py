"""New keys. They follow from a lab's seed, so they are valid but not secret."""

from base64 import b64decode
from itertools import combinations
from math import lcm
from random import Random
from typing import Final

from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from simcore.remote.keys.primes import PRIMES
from simcore.remote.keys.private import PrivateKey
from simcore.remote.keys.public import PublicKey, pack

CURVES: Final = {256: ec.SECP256R1(), 384: ec.SECP384R1(), 521: ec.SECP521R1()}
_EXPONENT: Final = 65537


def make_key(family: str, bits: int, comment: str, seed: int, number: int) -> PrivateKey:
    """`number` counts the lab's keys, so that each differs from those before it."""
    random = Random(f"key:{seed}:{number}")
    if family == "rsa":
        blob, fields = _rsa(bits, seed + number)
    elif family == "ecdsa":
        scalar = random.getrandbits(bits - 2) + 1
        point = ec.derive_private_key(scalar, CURVES[bits]).public_key()
        encoded = point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        blob = pack(b"ecdsa-sha2-nistp%d" % bits, b"nistp%d" % bits, encoded)
        fields = blob + pack(scalar)
    else:
        secret = random.randbytes(32)
        public = ed25519.Ed25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()
        blob = pack(b"ssh-ed25519", public)
        fields = blob + pack(secret + public)
    return PrivateKey(PublicKey(blob, comment), fields)


def _rsa(bits: int, choice: int) -> tuple[bytes, bytes]:
    data, size = b64decode(PRIMES[bits]), bits // 16
    primes = [int.from_bytes(data[at : at + size]) for at in range(0, len(data), size)]
    pairs = list(combinations(primes, 2))
    p, q = pairs[choice % len(pairs)]
    private = pow(_EXPONENT, -1, lcm(p - 1, q - 1))
    fields = pack(b"ssh-rsa", p * q, _EXPONENT, private, pow(q, -1, p), p, q)
    return pack(b"ssh-rsa", _EXPONENT, p * q), fields
