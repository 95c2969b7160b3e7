"""The student's source files, as evidence keeps them for trials."""

from posixpath import dirname, join
from typing import Final

from msgspec import Struct

from simcore.errors import InputError
from simcore.shell import patterns
from simcore.shell.fs import Files, FsError

MAX_SOURCE_FILES: Final = 100
MAX_SOURCE_BYTES: Final = 256 << 10


class Sources(Struct, frozen=True, omit_defaults=True):
    """Paths are relative to the home folder."""

    patterns: tuple[str, ...] = ()
    files: dict[str, bytes] = {}
    refused: dict[str, str] = {}
    """For each pattern that could not be read, what to tell the student."""
    untouched: tuple[str, ...] = ()
    """The files that are still as the exercise gave them."""

    def matching(self, wanted: tuple[str, ...]) -> dict[str, bytes]:
        for pattern in wanted:
            if not any(known == pattern or fits(known, pattern) for known in self.patterns):
                raise InputError(f"{pattern} was not kept when this work was done")
        return {p: text for p, text in self.files.items() if any(fits(w, p) for w in wanted)}


def fits(pattern: str, path: str) -> bool:
    return dirname(pattern) == dirname(path) and patterns.matches(pattern, path)


def read_sources(home: Files, wanted: tuple[str, ...]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The `files` and `refused` of `Sources`."""
    files: dict[str, bytes] = {}
    refused = {}
    for pattern in wanted:
        try:
            for path in _paths(home, pattern):
                if path not in files:
                    files[path] = _source(home, path, files)
        except InputError as error:
            refused[pattern] = str(error)
    return files, refused


def _paths(home: Files, pattern: str) -> list[str]:
    if not patterns.has_magic(pattern):
        return [pattern]
    folder = dirname(pattern)
    try:
        names = home.listdir(folder or ".")
    except FsError as error:
        raise InputError(f"Cannot read ~/{folder}: {error}.") from None
    if len(names) > 10 * MAX_SOURCE_FILES:
        raise InputError(f"~/{folder} holds more than {10 * MAX_SOURCE_FILES:,} files.")
    return [path for name in names if name[0] != "." and fits(pattern, path := join(folder, name))]


def _source(home: Files, path: str, earlier: dict[str, bytes]) -> bytes:
    try:
        file = home.stat(path)
        size = file.size + sum(map(len, earlier.values()))
        if size > MAX_SOURCE_BYTES or len(earlier) == MAX_SOURCE_FILES:
            limit = f"{MAX_SOURCE_FILES} files and {MAX_SOURCE_BYTES >> 10} KB"
            raise InputError(f"With ~/{path}, your source is over the limit of {limit}.")
        content = home.read(path)
    except FsError as error:
        raise InputError(f"Cannot read ~/{path}: {error}.") from None
    if b"\0" in content or not path.isprintable():
        raise InputError(f"~/{path!a:.200} is not source code in UTF-8.".replace("'", ""))
    return content
