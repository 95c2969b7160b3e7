"""Files that management commands read and write. `-` is standard input or output."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO


@contextmanager
def reading(name: str) -> Iterator[IO[bytes]]:
    if name == "-":
        yield sys.stdin.buffer
    else:
        with open(name, "rb") as file:
            yield file


@contextmanager
def writing_privately(name: str) -> Iterator[IO[bytes]]:
    """Only its owner can read the file, and an older one stays until the new one is whole."""
    if name == "-":
        yield sys.stdout.buffer
        return
    with TemporaryDirectory(dir=Path(name).parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(name)
