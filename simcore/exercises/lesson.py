"""Renders lesson.md and ending.md. Pictures come only from the exercise's files."""

from base64 import b64encode
from collections.abc import Mapping
from posixpath import normpath, splitext
from typing import Any, Final
from urllib.parse import unquote

from simcore.datafiles import FileError, Problem
from simcore.exercises.evidence import Evidence
from simcore.exercises.exercise import ENDING, LESSON, Exercise, Variant
from simcore.exercises.grading import names_after
from simcore.exercises.markup import MARKDOWN

_PICTURES: Final = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
_MAX_PICTURE_BYTES: Final = 8 << 20


def lesson_html(exercise: Exercise, variant: Variant) -> str:
    return _html(exercise, LESSON, variant.values)


def ending_html(exercise: Exercise, variant: Variant, evidence: Evidence) -> str:
    """What a student reads once every check has passed. It can quote their own jobs.

    The evidence must hold its slow work, as that of a stored result does.
    """
    return _html(exercise, ENDING, names_after(exercise, variant, evidence, quickly=True))


def _placeable(exercise: Exercise) -> set[str]:
    questions = exercise.document.data.get("questions")
    asked = questions if isinstance(questions, dict) else ()
    return {*asked, *(check.name for check in exercise.rules.checks if not check.hand_in)}


def _html(exercise: Exercise, file: str, names: Mapping[str, Any]) -> str:
    tokens, room = MARKDOWN.parse(exercise.filled(file, names)), _MAX_PICTURE_BYTES
    unplaced = _placeable(exercise) if file == LESSON else set()
    for block in tokens:
        line = (block.map or [0])[0] + 1
        for name in str(block.attrs.get("data-checks", "")).split():
            if name not in unplaced:
                cause = f"{name} is not a check or a question, or {LESSON} already shows it"
                raise FileError(Problem(file, line, cause))
            unplaced.remove(name)
        for token in block.children or ():
            if token.type == "link_open":
                token.attrs.update(target="_blank", rel="noopener noreferrer")
            elif token.type == "image":
                name = normpath(unquote(str(token.attrs["src"])))
                kind = _PICTURES.get(splitext(name)[1].lower())
                if not kind or name not in exercise.files:
                    raise FileError(Problem(file, line, f"the exercise has no picture {name}"))
                picture = exercise.files[name]
                if (room := room - len(picture)) < 0:
                    raise FileError(Problem(file, line, "a lesson can show 8 MB of pictures"))
                token.attrs["src"] = f"data:{kind};base64,{b64encode(picture).decode()}"
    html: str = MARKDOWN.renderer.render(tokens, MARKDOWN.options, {})
    return html
