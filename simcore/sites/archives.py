"""A site's folder as one zip file."""

from simcore.sites.folder import MAX_BYTES, MAX_FILES, TOO_LARGE
from simcore.zips import read_zip


def unzipped(content: bytes) -> dict[str, bytes]:
    files = read_zip(content, MAX_FILES, MAX_BYTES, TOO_LARGE)
    return {path: file.content for path, file in files.items()}
