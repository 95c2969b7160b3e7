"""Tasks in snapshots, and the large unchanging values that they keep in blobs."""

from importlib import import_module
from typing import Self

from msgspec import Raw, Struct, msgpack

from simcore.blobs import Blobs
from simcore.shell.command import Task


class Shared:
    """A value that never changes. A task may hold one; its snapshot holds only the blob's key."""

    __slots__ = ()

    def to_bytes(self) -> bytes:
        raise NotImplementedError

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        raise NotImplementedError


class SharedText(Shared):
    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def to_bytes(self) -> bytes:
        return self.text.encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(data.decode())


class SavedTask(Struct, array_like=True):
    kind: str
    fields: Raw


class Codec:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._keys: dict[Shared, str] = {}
        self._values: dict[tuple[type, str], Shared] = {}
        self.encode = msgpack.Encoder(enc_hook=self._store).encode

    def _store(self, value: object) -> str:
        if not isinstance(value, Shared):
            raise NotImplementedError(f"a snapshot cannot hold {type(value)}")
        if value not in self._keys:
            self._keys[value] = self._blobs.put(value.to_bytes())
        return self._keys[value]

    def load(self, kind: type[Shared], key: str) -> Shared:
        if (kind, key) not in self._values:
            value = self._values[kind, key] = kind.from_bytes(self._blobs.get(key))
            self._keys[value] = key
        return self._values[kind, key]

    def save_task(self, task: Task) -> SavedTask:
        kind = type(task)
        return SavedTask(f"{kind.__module__}:{kind.__name__}", Raw(self.encode(task)))

    def load_task(self, saved: SavedTask) -> Task:
        module, name = saved.kind.split(":")
        kind: type[Task] = getattr(import_module(module), name)
        return msgpack.decode(saved.fields, type=kind, dec_hook=self.load)
