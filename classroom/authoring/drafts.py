"""The editor's files on their way to and from the browser."""

from dataclasses import dataclass

from django.http import QueryDict

from classroom.authoring.archives import checked_path
from simcore.errors import InputError
from simcore.exercises import ExerciseError, load_exercise
from simcore.exercises.exercise import DEFINITION, LESSON, SOLUTION

MAX_EDITABLE_SIZE = 200_000
FIRST = [DEFINITION, LESSON, SOLUTION]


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


def _unix_lines(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def edited_files(original: dict[str, bytes], form: QueryDict) -> dict[str, bytes]:
    """The version's files, changed by the form's `file:PATH` and `remove` fields."""
    files = dict(original)
    for field in form:
        if field.startswith("file:"):
            path = str(checked_path(field.removeprefix("file:")))
            content = _unix_lines(form.getlist(field)[-1].encode())
            # Browsers rewrite line ends, and an untouched file may have Windows ones on purpose.
            if path not in files or content != _unix_lines(files[path]):
                files[path] = content
    for path in form.getlist("remove"):
        files.pop(path, None)
    return files


def problems_in(files: dict[str, bytes]) -> list[str]:
    try:
        load_exercise(files)
    except ExerciseError as error:
        return [
            f"{file}, line {line}: {cause}" if line else f"{file}: {cause}"
            for file, line, cause in error.problems
        ]
    except InputError as error:
        return [str(error)]
    return []
