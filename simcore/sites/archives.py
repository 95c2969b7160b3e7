"""A site's folder as one zip file."""

import zipfile
import zlib
from io import BytesIO

from simcore.errors import InputError
from simcore.sites.folder import MAX_BYTES, MAX_FILES, TOO_LARGE


def is_zip(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def unzipped(content: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_BYTES:
                raise InputError(TOO_LARGE)
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, UnicodeError):
        raise InputError("the zip file is damaged or has a password") from None
