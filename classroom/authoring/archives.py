"""An exercise as a zip file. Nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath

from django.utils.text import slugify
from django.utils.translation import gettext as _

from simcore.errors import InputError
from simcore.exercises.exercise import DEFINITION
from simcore.exercises.reading import MAX_BYTES, MAX_FILES

MAX_ZIP_SIZE = 10 * 1024 * 1024

_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"}


def pack(name: str, files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in sorted(files.items()):
            archive.writestr(f"{name}/{path}", content)
    return buffer.getvalue()


def checked_path(text: str) -> PurePosixPath:
    path = PurePosixPath(text.replace("\\", "/"))
    inside = path.parts and not path.is_absolute() and ".." not in path.parts
    if not inside or len(text) > 255 or not text.isprintable():
        raise InputError(_("%r is not a path inside the exercise’s folder.") % text[:100])
    return path


def _check_size(sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        limits = {"files": MAX_FILES, "size": MAX_BYTES >> 20}
        raise InputError(_("An exercise can hold %(files)d files and %(size)d MB.") % limits)


def unpack(content: bytes, filename: str) -> tuple[str, dict[str, bytes]]:
    """The exercise's name and files, from the top of the zip or from a folder in it."""
    if len(content) > MAX_ZIP_SIZE:
        raise InputError(_("The zip file is larger than %d MB.") % (MAX_ZIP_SIZE >> 20))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            named = ((checked_path(e.filename), e) for e in archive.infolist() if not e.is_dir())
            entries = {path: entry for path, entry in named if not _LITTER & set(path.parts)}
            _check_size([entry.file_size for entry in entries.values()])
            root = _root(list(entries))
            files = {
                str(path.relative_to(root)): _read(archive, entry)
                for path, entry in entries.items()
                if path.is_relative_to(root)
            }
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InputError(_("This is not a zip file, or it is damaged or encrypted.")) from None
    return slugify(root.name or PurePosixPath(filename).stem)[:80] or "exercise", files


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Python unpacks other methods whole, so an entry that lied about its size could fill memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(_("Make the zip file with the usual compression (deflate)."))
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)


def _root(paths: list[PurePosixPath]) -> PurePosixPath:
    roots = sorted(
        (path.parent for path in paths if path.name == DEFINITION), key=lambda p: p.parts
    )
    if not roots:
        raise InputError(_("The zip file holds no exercise.yaml."))
    if not all(root.is_relative_to(roots[0]) for root in roots):
        raise InputError(_("The zip file holds several exercises. Import one at a time."))
    return roots[0]
