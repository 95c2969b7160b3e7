"""An editor's keys, from when they are shown until they are stored.

A page sends them again after a crash, but `ssh` cannot. So the gateway notes them in a file, and
sends what it finds there when it starts. The file is not synced: it outlives only the process.
"""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from django.conf import settings

from simcore.lab.inputs import Key


class Typist(msgspec.Struct):
    """Who typed, into which lab, and as which of its senders."""

    fingerprint: str
    lab_id: int
    sender: int


class Stroke(msgspec.Struct):
    """`seen` is the last step that had been shown."""

    typist: Typist
    seen: int
    seq: int
    key: Key


def _folder() -> Path:
    return Path(settings.DATA_DIR) / "ssh-typing"


class Notebook:
    """One session's file, which exists while it has such keys. A full disk stops nothing."""

    def __init__(self, typist: Typist) -> None:
        self._typist, self._strokes = typist, list[Stroke]()
        self._path = _folder() / secrets.token_hex(16)
        self._file: BinaryIO | None = None

    def note(self, seen: int, seq: int, key: Key) -> None:
        self._strokes.append(Stroke(self._typist, seen, seq, key))
        self._write(self._strokes[-1:])

    def forget(self, ack: int) -> None:
        if self._strokes and self._strokes[0].seq <= ack:
            self._strokes = [each for each in self._strokes if each.seq > ack]
            self.close()
            self._write(self._strokes)

    def _write(self, strokes: list[Stroke]) -> None:
        with suppress(OSError):
            if strokes and not self._file:
                self._path.parent.mkdir(mode=0o700, exist_ok=True)
                self._file = self._path.open("ab", buffering=0)
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Gateways share the folder.
            if self._file:
                self._file.write(msgspec.json.Encoder().encode_lines(strokes))

    def close(self) -> None:
        if self._file:
            with suppress(OSError), self._file:
                self._path.unlink()
            self._file = None


def left_behind() -> Iterator[tuple[Path, list[Stroke]]]:
    """The files of gateways that have crashed, each with its whole lines."""
    for path in _folder().glob("*"):
        with suppress(OSError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            strokes = []
            with suppress(msgspec.DecodeError):
                for line in file:
                    strokes.append(msgspec.json.decode(line, type=Stroke))
            yield path, strokes
