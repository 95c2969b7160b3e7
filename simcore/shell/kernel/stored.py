"""Tasks in snapshots, and the large unchanging values that they keep in blobs."""

from collections.abc import Iterator
from typing import Self

from msgspec import Raw, Struct, msgpack

from simcore.blobs import Blobs
from simcore.shell.command import CommandTable, Task


class Shared:
    """A value that never changes. A task may hold one; its snapshot holds only the blob's key."""

    __slots__ = ()
    growth = 12
    """It takes about this many times its stored size in memory."""

    def to_bytes(self) -> bytes:
        raise NotImplementedError

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        raise NotImplementedError


class SharedText(Shared):
    __slots__ = ("text",)
    growth = 1

    def __init__(self, text: str) -> None:
        self.text = text

    def to_bytes(self) -> bytes:
        return self.text.encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(data.decode())


class SavedTask(Struct, array_like=True):
    tag: str
    fields: Raw


class Codec:
    """Serves one snapshot. It takes from `earlier` the keys of the values that are still held."""

    def __init__(self, blobs: Blobs, earlier: "Codec | None" = None) -> None:
        self._blobs = blobs
        self._earlier_keys = earlier._keys if earlier else {}
        self._keys: dict[Shared, str] = {}
        self._values: dict[tuple[type, str], Shared] = {}

    def encode(self, value: object) -> bytes:
        return msgpack.encode(value, enc_hook=self._store)

    def _store(self, value: object) -> str:
        if not isinstance(value, Shared):
            raise NotImplementedError(f"a snapshot cannot hold {type(value)}")
        if value not in self._keys:
            self._keys[value] = self._earlier_keys.get(value) or self._blobs.put(value.to_bytes())
        return self._keys[value]

    def load(self, kind: type[Shared], key: str) -> Shared:
        if (kind, key) not in self._values:
            value = self._values[kind, key] = kind.from_bytes(self._blobs.get(key))
            self._keys[value] = key
        return self._values[kind, key]

    def save_task(self, task: Task) -> SavedTask:
        tag = task.__struct_config__.tag
        assert isinstance(tag, str), f"{type(task).__name__} needs a tag"
        return SavedTask(tag, Raw(self.encode(task)))

    def load_task(self, saved: SavedTask, commands: CommandTable) -> Task:
        if saved.tag not in _task_classes:
            commands.load_all()
            _task_classes.update({kind.__struct_config__.tag: kind for kind in task_classes()})
        return msgpack.decode(saved.fields, type=_task_classes[saved.tag], dec_hook=self.load)


_task_classes: dict[object, type[Task]] = {}


def task_classes(base: type[Task] = Task) -> Iterator[type[Task]]:
    """Every kind of task that has been imported, without the bases that have no tag."""
    for kind in base.__subclasses__():
        if kind.__struct_config__.tag:
            yield kind
        yield from task_classes(kind)
