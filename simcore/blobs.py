"""Data that never changes, kept out of snapshots and stored once under its hash."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

# A large file is cut into blobs of this size, so that reading a part of it loads only that part.
PIECE_BYTES = 256 << 10
_MAX_CACHED_BYTES = 24 << 20
_DROP_AFTER_BYTES = 56 << 20
# A key follows a space, or the length that msgpack writes before it, which is the same byte.
_KEY = re.compile(rb" ([0-9a-f]{32})")


def keys_in(data: bytes) -> set[str]:
    """Every blob that a snapshot or another blob names, and perhaps text that looks like a key."""
    return {found.decode() for found in _KEY.findall(data)}


def key_of(data: bytes) -> str:
    import hashlib  # slow to import, and a replay stores nothing

    return hashlib.blake2b(data, digest_size=16).hexdigest()


class StoredFile(Struct, frozen=True, array_like=True):
    """Content that is in blobs already. Each but the last holds `PIECE_BYTES`."""

    size: int
    keys: tuple[str, ...]


def store_file(put: Callable[[bytes], str], data: bytes) -> StoredFile:
    starts = range(0, len(data), PIECE_BYTES)
    return StoredFile(len(data), tuple(put(data[at : at + PIECE_BYTES]) for at in starts))


class Blobs:
    """File contents, compiled scripts and finished jobs of one lab.

    A snapshot holds only keys, so its size follows what is live and not the lab's past.
    `load` fetches a blob that was handed over earlier. Without it, none is ever forgotten.
    """

    def __init__(
        self, load: Callable[[str], bytes] | None = None, unsaved: Mapping[str, bytes] = {}
    ) -> None:
        self.load = load
        self.unsaved = dict(unsaved)
        self._saved: dict[str, bytes] = {}  # the least recently used come first
        self._saved_bytes = 0
        self._added_bytes = 0

    @property
    def size(self) -> int:
        """The bytes that are in memory."""
        return self._saved_bytes + self.unsaved_size

    @property
    def unsaved_size(self) -> int:
        return sum(map(len, self.unsaved.values()))

    def put(self, data: bytes) -> str:
        key = key_of(data)
        if key not in self.unsaved:
            self.unsaved[key] = data
            self._added_bytes += len(data)
        return key

    def get(self, key: str) -> bytes:
        if key in self.unsaved:
            return self.unsaved[key]
        data = self.peek(key)
        self._remember(key, data)
        return data

    def peek(self, key: str) -> bytes:
        """Like `get`, but it changes nothing, so a copy of the lab may call it from a thread."""
        data = self.unsaved.get(key, self._saved.get(key))
        if data is not None:
            return data
        if self.load is None:
            raise KeyError(key)
        return self.load(key)

    def _remember(self, key: str, data: bytes) -> None:
        self._saved_bytes += len(data) - len(self._saved.pop(key, b""))
        self._saved[key] = data
        while self.load and self._saved_bytes > _MAX_CACHED_BYTES:
            self._saved_bytes -= len(self._saved.pop(next(iter(self._saved))))

    def take_unsaved(self) -> dict[str, bytes]:
        """Hand over what was added since the last call; the caller must keep it."""
        unsaved, self.unsaved, self._added_bytes = self.unsaved, {}, 0
        for key, data in unsaved.items():
            self._remember(key, data)
        return unsaved

    def drop_unused(self, snapshot: bytes) -> None:
        """A lab that nobody stores would otherwise keep every version of every file."""
        if self._added_bytes < max(_DROP_AFTER_BYTES, self.unsaved_size // 2):
            return
        used, wanted = {}, keys_in(snapshot)
        while wanted:
            key = wanted.pop()
            if key in self.unsaved and key not in used:
                used[key] = self.unsaved[key]
                wanted |= keys_in(used[key])
        self.unsaved, self._added_bytes = used, 0
