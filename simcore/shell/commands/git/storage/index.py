"""The index, or staging area, in git's format of version 2."""

from hashlib import sha1
from struct import Struct as Layout
from typing import Final, Self

from msgspec import Struct

from simcore.shell.commands.git.storage.basics import Entry, Listing, fatal, unsupported
from simcore.shell.text import decode, encode

_ROW: Final = Layout(">24sL12s20sH")
_NO_STAMP: Final = bytes(36)


class Index(Struct):
    entries: Listing = {}
    stamps: dict[str, bytes] = {}
    """How a file looked from outside when it last had its entry's content."""

    def put(self, path: str, entry: Entry | None) -> None:
        if self.entries.get(path) != entry:
            self.stamps.pop(path, None)
        if entry:
            self.entries[path] = entry
        else:
            self.entries.pop(path, None)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        index, at = cls(), 12
        if not data.startswith(b"DIRC\0\0\0\2"):
            raise fatal("index file corrupt")
        for _ in range(int.from_bytes(data[8:12])):
            end = data.find(b"\0", at + _ROW.size)
            if end < 0:
                raise fatal("index file corrupt")
            before, mode, after, sha, flags = _ROW.unpack_from(data, at)
            if flags & 0x3000:
                raise unsupported("an index with merge conflicts")
            path = decode(data[at + _ROW.size : end])
            index.entries[path], index.stamps[path] = Entry(mode, sha.hex()), before + after
            at += (end - at + 8) // 8 * 8
        return index

    def to_bytes(self) -> bytes:
        data = bytearray(b"DIRC\0\0\0\2" + len(self.entries).to_bytes(4))
        for path, (mode, sha) in sorted(self.entries.items()):
            name, stamp = encode(path), self.stamps.get(path, _NO_STAMP)
            data += _ROW.pack(
                stamp[:24], mode, stamp[24:], bytes.fromhex(sha), min(len(name), 4095)
            )
            data += name + bytes(8 - (_ROW.size + len(name)) % 8)
        return bytes(data) + sha1(data, usedforsecurity=False).digest()
