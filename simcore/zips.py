"""Reading an uploaded zip file into memory, within limits."""

import zipfile
import zlib
from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple

from simcore.errors import InputError


class Zipped(NamedTuple):
    content: bytes
    mode: int


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read_zip(
    content: bytes,
    max_files: int,
    max_bytes: int,
    too_large: str,
    is_wanted: Callable[[str], bool] = bool,
    damaged: str = "This is not a zip file, or it is damaged or encrypted.",
) -> dict[str, Zipped]:
    """The wanted files, by their paths. `too_large` and `damaged` are messages of errors."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            named = ((each.filename.replace("\\", "/"), each) for each in archive.infolist())
            entries = {path: each for path, each in named if path[-1:] != "/" and is_wanted(path)}
            if len(entries) > max_files or sum(e.file_size for e in entries.values()) > max_bytes:
                raise InputError(too_large)
            return {path: _read(archive, entry) for path, entry in entries.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(damaged) from None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Zipped:
    # Python unpacks other methods whole, so an entry that lied about its size could fill memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("Make the zip file with the usual compression (deflate).")
    with archive.open(entry) as file:
        return Zipped(file.read(entry.file_size + 1), entry.external_attr >> 16)
