"""Data that never changes, kept out of snapshots and stored once under its hash."""

import re
from collections.abc import Callable
from hashlib import blake2b

# A key follows a space, or the length that msgpack writes before it, which is the same byte.
_KEY = re.compile(rb" ([0-9a-f]{32})")


def keys_in(data: bytes) -> set[str]:
    """Every blob that a snapshot or another blob names, and perhaps text that looks like a key."""
    return {found.decode() for found in _KEY.findall(data)}


class Blobs:
    """File contents, compiled scripts and finished jobs of one lab.

    A snapshot holds only keys, so its size follows what is live and not the lab's past.
    `load` fetches a blob that an earlier snapshot handed over, when it is first needed.
    """

    def __init__(self, load: Callable[[str], bytes] | None = None) -> None:
        self._load = load
        self._held: dict[str, bytes] = {}
        self._unsaved: list[str] = []

    def put(self, data: bytes) -> str:
        key = blake2b(data, digest_size=16).hexdigest()
        if key not in self._held:
            self._held[key] = data
            self._unsaved.append(key)
        return key

    def get(self, key: str) -> bytes:
        if key not in self._held and self._load:
            self._held[key] = self._load(key)
        return self._held[key]

    def take_unsaved(self) -> dict[str, bytes]:
        """Hand over what was added since the last call; the caller must keep it."""
        keys, self._unsaved = self._unsaved, []
        return {key: self._held[key] for key in keys}
