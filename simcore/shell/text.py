"""Text is `str` and streams are `bytes`; these two functions carry any bytes between them.

A byte that is not UTF-8 becomes a private-use character. Python's usual lone surrogates
would do the same, but neither a snapshot nor RE2 can hold them.
"""

import codecs
import re

_RAW_BASE = 0x10FF00
_RAW_BYTE = re.compile(rb"\xf4\x8f([\xbe\xbf])([\x80-\xbf])")


def _keep_raw(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return chr(_RAW_BASE + error.object[error.start]), error.start + 1


codecs.register_error("batchlab", _keep_raw)


def decode(data: bytes | bytearray) -> str:
    return data.decode("utf-8", "batchlab")


def encode(text: str) -> bytes:
    data = text.encode("utf-8", "replace")
    if b"\xf4\x8f" not in data:
        return data
    return _RAW_BYTE.sub(lambda raw: bytes([(raw[1][0] & 3) << 6 | raw[2][0] & 63]), data)


def plural(number: int, noun: str) -> str:
    """Such as "1 file" or "3 files"."""
    return f"{number} {noun}{'s' * (number != 1)}"
