"""The files that commands write, and the bar that shows how far they are."""

import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from simcore.errors import InputError

STANDARD_OUTPUT: Final = Path("-")
_QUIET_SECONDS: Final = 0.5
_BAR: Final = 30


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Fail before a long run if an output cannot be written. No file is changed."""
    taken = [path for path in inputs if path and path.is_file()]
    for path in outputs:
        if path is None or path == STANDARD_OUTPUT:
            continue
        if any(_same(path, other) for other in taken):
            raise InputError(f"{path} is named twice, and would be overwritten")
        _try_writing(path)
        if not path.is_char_device():
            taken.append(path)


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()


def _try_writing(path: Path) -> None:
    if not path.exists():
        path.touch()
        path.resolve().unlink()
    elif not path.is_fifo():  # closing a pipe would end its reader
        path.open("ab").close()


def write_output(path: Path, content: bytes | str) -> None:
    """A name that ends in .gz is gzipped."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.suffix == ".gz":
        import gzip

        data = gzip.compress(data, 6, mtime=0)
    if path == STANDARD_OUTPUT:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
    else:
        path.write_bytes(data)


class ProgressBar:
    """The bar is drawn on standard error if that is a terminal, once the work proves long."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._due = time.monotonic() + _QUIET_SECONDS
        self._drawn = False
        self.visible = sys.stderr.isatty()

    def __enter__(self) -> "ProgressBar":
        return self

    def __call__(self, done: int, total: int) -> None:
        if self.visible and time.monotonic() >= self._due:
            self._due, self._drawn = time.monotonic() + 0.1, True
            bar = "#" * (_BAR * done // max(total, done, 1))
            self._draw(f"{self._title} [{bar:{_BAR}}] {done:,}/{total:,}")

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            self._draw("")

    def _draw(self, text: str) -> None:
        print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
