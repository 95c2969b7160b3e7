"""The file of the index, or staging area."""

import struct
from hashlib import sha1
from io import BytesIO
from typing import Final

from dulwich import index as dulwich
from dulwich.objects import ObjectID

from simcore.shell.commands.git.storage.basics import Entry, Index, fatal, unsupported
from simcore.shell.text import decode, encode

STAMP: Final = struct.Struct(">4L")
"""A file's version, the seconds of its last change, its inode and its size."""


def read_index(data: bytes) -> Index:
    index = Index()
    try:
        for row in dulwich.read_index(BytesIO(data)):
            if row.stage() is not dulwich.Stage.NORMAL:
                raise unsupported("an index with merge conflicts")
            path, seconds = decode(row.name), row.mtime[0] if isinstance(row.mtime, tuple) else 0
            index.entries[path] = Entry(row.mode, row.sha.decode())
            index.stamps[path] = STAMP.pack(row.dev, seconds, row.ino, row.size)
    except (AssertionError, ValueError, struct.error, dulwich.UnsupportedIndexFormat):
        raise fatal("index file corrupt") from None
    return index


def index_bytes(index: Index) -> bytes:
    rows, file = [], BytesIO()
    for path, (mode, sha) in sorted(index.entries.items()):
        version, time, inode, size = STAMP.unpack(index.stamps.get(path, bytes(STAMP.size)))
        rows.append(dulwich.SerializedIndexEntry(
            encode(path), time, time, version, inode, mode, 0, 0, size, ObjectID(sha.encode()), 0, 0
        ))  # fmt: skip
    dulwich.write_index(file, rows)
    return file.getvalue() + sha1(file.getvalue(), usedforsecurity=False).digest()
