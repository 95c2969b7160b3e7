"""Private keys in OpenSSH's file format.

A real passphrase goes through bcrypt, which is slow on purpose. Here it only scrambles the secret
part, so a locked key has the real layout but opens nowhere else.
"""

from base64 import b64decode, b64encode
from hashlib import blake2b, shake_256
from typing import Final

from msgspec import Struct

from simcore.remote.keys.public import PublicKey, pack, unpack
from simcore.shell.text import decode, encode

_BEGIN: Final = "-----BEGIN OPENSSH PRIVATE KEY-----"
_END: Final = "-----END OPENSSH PRIVATE KEY-----"
_MAGIC: Final = b"openssh-key-v1\0"
_OUR_SALT: Final = b"batchlab"
_FIELDS: Final = {"ED25519": 3, "ECDSA": 4, "RSA": 7}
DAMAGED: Final = "error in libcrypto"
_FOREIGN: Final = "the simulator reads only keys that its own ssh-keygen could have made"


class BadKeyError(Exception):
    """`str(error)` is OpenSSH's reason."""


class WrongPassphraseError(BadKeyError):
    def __init__(self) -> None:
        super().__init__("incorrect passphrase supplied to decrypt private key")


def lock_for(passphrase: str) -> bytes:
    """All that a lab keeps of a passphrase. It is too short to give away a real password."""
    return blake2b(encode(passphrase), digest_size=2).digest() if passphrase else b""


def _scrambled(data: bytes, lock: bytes, salt: bytes) -> bytes:
    mask = shake_256(salt + lock).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(mask)).to_bytes(len(data))


class PrivateKey(Struct, frozen=True, array_like=True):
    public: PublicKey
    fields: bytes

    def labelled(self, comment: str) -> "PrivateKey":
        return PrivateKey(PublicKey(self.public.blob, comment), self.fields)

    def file_text(self, lock: bytes, rounds: int = 16) -> str:
        noise = blake2b(self.fields, digest_size=12).digest()
        secret = noise[:4] * 2 + self.fields + pack(encode(self.public.comment))
        secret += bytes(range(1, 1 + -len(secret) % (16 if lock else 8)))
        header = pack(b"none", b"none", b"")
        if lock:
            salt = _OUR_SALT + noise[4:]
            header = pack(b"aes256-ctr", b"bcrypt", pack(salt) + rounds.to_bytes(4))
            secret = _scrambled(secret, lock, salt)
        text = b64encode(_MAGIC + header + (1).to_bytes(4) + pack(self.public.blob, secret))
        lines = [text[at : at + 70].decode() for at in range(0, len(text), 70)]
        return "\n".join([_BEGIN, *lines, _END, ""])


class KeyFile(Struct, frozen=True):
    """A private key's file, whose public half can be read without the passphrase."""

    public: PublicKey
    salt: bytes
    secret: bytes

    @classmethod
    def parse(cls, text: str) -> "KeyFile":
        body, end, _ = text.removeprefix(_BEGIN + "\n").partition(f"\n{_END}\n")
        if not (text.startswith(_BEGIN + "\n") and end):
            is_pem = text.startswith("-----BEGIN") and not text.startswith(_BEGIN)
            raise BadKeyError(_FOREIGN if is_pem else DAMAGED)
        try:
            (_, _, derivation), rest = unpack(b64decode(body).removeprefix(_MAGIC), 3)
            (blob, secret), _ = unpack(rest[4:], 2)
            salt = unpack(derivation, 1)[0][0] if derivation else b""
            return cls(PublicKey.checked(blob), salt, secret)
        except ValueError:
            raise BadKeyError(DAMAGED) from None

    @property
    def is_locked(self) -> bool:
        return bool(self.salt)

    def unlock(self, lock: bytes = b"") -> PrivateKey:
        if self.salt and not self.salt.startswith(_OUR_SALT):
            raise BadKeyError(_FOREIGN)
        secret = _scrambled(self.secret, lock, self.salt) if self.salt else self.secret
        if secret[:4] != secret[4:8]:
            raise WrongPassphraseError
        try:
            (*fields, comment), _ = unpack(secret[8:], _FIELDS[self.public.family] + 1)
        except ValueError:
            raise BadKeyError(DAMAGED) from None
        return PrivateKey(PublicKey(self.public.blob, decode(comment)), pack(*fields))
