"""New keys, which are valid but not secret."""

from random import Random
from typing import Final

from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from simcore.remote.keys.private import PrivateKey
from simcore.remote.keys.public import PublicKey, pack

CURVES: Final = {256: ec.SECP256R1(), 384: ec.SECP384R1(), 521: ec.SECP521R1()}


def ed25519_key(random: Random) -> PrivateKey:
    secret = random.randbytes(32)
    public = ed25519.Ed25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()
    blob = pack(b"ssh-ed25519", public)
    return PrivateKey(PublicKey(blob), blob + pack(secret + public))


def ecdsa_key(random: Random, bits: int) -> PrivateKey:
    scalar = random.getrandbits(bits - 2) + 1
    point = ec.derive_private_key(scalar, CURVES[bits]).public_key()
    encoded = point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    blob = pack(b"ecdsa-sha2-nistp%d" % bits, b"nistp%d" % bits, encoded)
    return PrivateKey(PublicKey(blob), blob + pack(scalar))


def rsa_key(bits: int) -> PrivateKey:
    """This takes no seed and can take a second, so it is outside work."""
    key = rsa.generate_private_key(65537, bits).private_numbers()
    n, e = key.public_numbers.n, key.public_numbers.e
    fields = pack(b"ssh-rsa", n, e, key.d, key.iqmp, key.p, key.q)
    return PrivateKey(PublicKey(pack(b"ssh-rsa", e, n)), fields)
