"""An exercise as a zip file. Nothing is ever unpacked to disk."""

import io
import zipfile
from pathlib import PurePosixPath

from django.utils.text import slugify
from django.utils.translation import gettext as _

from simcore.errors import InputError
from simcore.exercises.exercise import DEFINITION
from simcore.exercises.reading import MAX_BYTES, MAX_FILES
from simcore.zips import read_zip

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


def unpack(content: bytes, filename: str) -> tuple[str, dict[str, bytes]]:
    """The exercise's name and files, from the top of the zip or from a folder in it."""
    if len(content) > MAX_ZIP_SIZE:
        raise InputError(_("The zip file is larger than %d MB.") % (MAX_ZIP_SIZE >> 20))
    too_large = _("An exercise can hold %(files)d files and %(size)d MB.")
    too_large %= {"files": MAX_FILES, "size": MAX_BYTES >> 20}
    found = read_zip(content, MAX_FILES, MAX_BYTES, too_large, _is_wanted)
    every = {checked_path(path): file.content for path, file in found.items()}
    root = _root(list(every))
    files = {str(p.relative_to(root)): data for p, data in every.items() if p.is_relative_to(root)}
    return slugify(root.name or PurePosixPath(filename).stem)[:80] or "exercise", files


def _is_wanted(path: str) -> bool:
    return _LITTER.isdisjoint(path.split("/"))


def _root(paths: list[PurePosixPath]) -> PurePosixPath:
    roots = sorted(
        (path.parent for path in paths if path.name == DEFINITION), key=lambda p: p.parts
    )
    if not roots:
        raise InputError(_("The zip file holds no exercise.yaml."))
    if not all(root.is_relative_to(roots[0]) for root in roots):
        raise InputError(_("The zip file holds several exercises. Import one at a time."))
    return roots[0]
