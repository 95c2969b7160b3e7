"""The editor's files on their way to and from the browser."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.translation import gettext as _

from classroom.authoring.archives import checked_path
from simcore.datafiles import FileError
from simcore.errors import InputError
from simcore.exercises import load_exercise
from simcore.exercises.exercise import DEFINITION, ENDING, LESSON, SOLUTION
from simcore.exercises.reading import MAX_BYTES

MAX_EDITABLE_SIZE = 200_000
FIRST = [DEFINITION, LESSON, ENDING, SOLUTION]


@dataclass(frozen=True)
class EditorFile:
    path: str
    # None for a picture or other file that a text box would spoil.
    text: str | None


def editor_files(files: dict[str, bytes]) -> list[EditorFile]:
    order = sorted(files, key=lambda path: (FIRST.index(path) if path in FIRST else 9, path))
    return [EditorFile(path, _text(files[path])) for path in order]


def _text(content: bytes) -> str | None:
    if len(content) > MAX_EDITABLE_SIZE or b"\0" in content:
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return None


def edited_files(original: dict[str, bytes], request: HttpRequest) -> dict[str, bytes]:
    """The editor sends only changes: each `path` with its `content`, and paths to `remove`."""
    removed = set(request.POST.getlist("remove"))
    files = {path: content for path, content in original.items() if path not in removed}
    paths, contents = request.POST.getlist("path"), request.FILES.getlist("content")
    if len(paths) != len(contents):
        raise InputError(_("Some files did not arrive."))
    for path, content in zip(paths, contents, strict=True):
        files[str(checked_path(path))] = content.read(MAX_BYTES + 1)
    return files


def problems_in(files: dict[str, bytes]) -> list[str]:
    try:
        load_exercise(files)
    except FileError as error:
        return [
            f"{file}, line {line}: {cause}" if line else f"{file}: {cause}"
            for file, line, cause in error.problems
        ]
    except InputError as error:
        return [str(error)]
    return []
