"""Keeps object files small. WebAssembly's spell out every zero of a large static array."""

import zlib
from contextlib import suppress
from typing import Final

from simcore.sandbox.toolchain import archives, shared

_OBJECT, _SHRUNK = b"\0asm", b"\0obj"
_LARGE: Final = 1 << 20
_MOST_BYTES: Final = 900 << 20


def shrunk(data: bytes) -> bytes:
    is_large_object = len(data) > _LARGE and data.startswith(_OBJECT)
    return _SHRUNK + zlib.compress(data, 1) if is_large_object else data


def expanded(data: bytes, most_bytes: int = _MOST_BYTES) -> bytes:
    """Also the members of a library. Anything damaged is left for the linker to refuse."""
    if data.startswith(shared.MAGIC):
        data = data.partition(b"\n")[2]
    with suppress(zlib.error, ValueError):
        if data.startswith(_SHRUNK):
            return zlib.decompressobj().decompress(data[len(_SHRUNK) :], max(most_bytes, 1))
        if data.startswith(archives.MAGIC) and _SHRUNK in data:
            members = []
            for name, member in archives.unpack(data):
                whole = expanded(member, most_bytes) if member.startswith(_SHRUNK) else member
                members.append((name, whole))
                most_bytes -= len(whole)
            return archives.pack(members)
    return data
