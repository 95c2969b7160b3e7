"""Public keys as OpenSSH writes and shows them."""

import hashlib
from base64 import b64decode, b64encode
from typing import Final

from msgspec import Struct

_FAMILIES: Final = {
    "ssh-ed25519": "ED25519",
    "ssh-rsa": "RSA",
    **{f"ecdsa-sha2-nistp{bits}": "ECDSA" for bits in (256, 384, 521)},
}
_ART_WIDTH, _ART_HEIGHT, _ART_SYMBOLS = 17, 9, " .o+=*BOX@%&#/^"


def pack(*fields: bytes | int) -> bytes:
    """The strings and large integers of RFC 4251."""
    parts = (f.to_bytes(f.bit_length() // 8 + 1) if isinstance(f, int) else f for f in fields)
    return b"".join(len(part).to_bytes(4) + part for part in parts)


def unpack(data: bytes, count: int) -> tuple[list[bytes], bytes]:
    """The first `count` strings, and what follows them. Raises ValueError."""
    fields = []
    for _ in range(count):
        end = 4 + int.from_bytes(data[:4])
        if end > len(data):
            raise ValueError("cut short")
        fields.append(data[4:end])
        data = data[end:]
    return fields, data


class PublicKey(Struct, frozen=True, array_like=True):
    blob: bytes
    comment: str = ""

    @classmethod
    def checked(cls, blob: bytes, comment: str = "") -> "PublicKey":
        """Raises ValueError unless the blob is a whole key of a known kind."""
        key = cls(blob, comment)
        if key.kind not in _FAMILIES or unpack(blob, 2 if key.family == "ED25519" else 3)[1]:
            raise ValueError("not a key")
        return key

    @property
    def kind(self) -> str:
        return unpack(self.blob, 1)[0][0].decode()

    @property
    def family(self) -> str:
        return _FAMILIES[self.kind]

    @property
    def bits(self) -> int:
        if self.family == "RSA":
            return int.from_bytes(unpack(self.blob, 3)[0][2]).bit_length()
        return int(self.kind[-3:]) if self.family == "ECDSA" else 256

    @property
    def text(self) -> str:
        """The key as one line, without its comment."""
        return f"{self.kind} {b64encode(self.blob).decode()}"

    @property
    def line(self) -> str:
        return f"{self.text} {self.comment}" if self.comment else self.text

    def fingerprint(self, algorithm: str = "sha256") -> str:
        digest = hashlib.new(algorithm, self.blob).digest()
        text = digest.hex(":") if algorithm == "md5" else b64encode(digest).decode().rstrip("=")
        return f"{algorithm.upper()}:{text}"

    def summary(self, algorithm: str = "sha256") -> str:
        comment = self.comment or "no comment"
        return f"{self.bits} {self.fingerprint(algorithm)} {comment} ({self.family})"

    def randomart(self, algorithm: str = "sha256") -> str:
        """A walk from the centre, one diagonal move for each two bits of the fingerprint."""
        visits = [[0] * _ART_WIDTH for _ in range(_ART_HEIGHT)]
        x, y = _ART_WIDTH // 2, _ART_HEIGHT // 2
        for byte in hashlib.new(algorithm, self.blob).digest():
            for shift in range(0, 8, 2):
                x = min(max(x + (1 if byte >> shift & 1 else -1), 0), _ART_WIDTH - 1)
                y = min(max(y + (1 if byte >> shift & 2 else -1), 0), _ART_HEIGHT - 1)
                visits[y][x] += 1
        rows = [[_ART_SYMBOLS[min(n, len(_ART_SYMBOLS) - 1)] for n in row] for row in visits]
        rows[_ART_HEIGHT // 2][_ART_WIDTH // 2] = "S"
        rows[y][x] = "E"
        top, bottom = f"[{self.family} {self.bits}]", f"[{algorithm.upper()}]"
        inside = [f"|{''.join(row)}|" for row in rows]
        return "\n".join([f"+{top:-^{_ART_WIDTH}}+", *inside, f"+{bottom:-^{_ART_WIDTH}}+"])


def parse_line(line: str) -> tuple[str, PublicKey] | None:
    """The key on a line, and what comes before it: hosts in known_hosts, or options."""
    words = line.split()
    if not words or words[0].startswith("#"):
        return None
    for at, word in enumerate(words[:-1]):
        if word in _FAMILIES:
            try:
                blob = b64decode(words[at + 1], validate=True)
                key = PublicKey.checked(blob, " ".join(words[at + 2 :]))
            except ValueError:
                return None
            return (" ".join(words[:at]), key) if key.kind == word else None
    return None
