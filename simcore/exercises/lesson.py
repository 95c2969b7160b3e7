"""Renders lesson.md. HTML in it stays text, and pictures come only from the exercise's files."""

from base64 import b64encode
from posixpath import normpath, splitext
from typing import Final
from urllib.parse import unquote

from markdown_it import MarkdownIt

from simcore.datafiles import FileError, Problem
from simcore.exercises.exercise import LESSON, Exercise, Variant

_PICTURES: Final = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
_MAX_PICTURE_BYTES: Final = 8 << 20
_MARKDOWN: Final = MarkdownIt("commonmark", {"html": False}).enable("table")


def lesson_html(exercise: Exercise, variant: Variant) -> str:
    tokens, room = _MARKDOWN.parse(exercise.filled(LESSON, variant.values)), _MAX_PICTURE_BYTES
    for block in tokens:
        block.attrs.pop("style", None)  # a table's alignment, which the page's policy would refuse
        for token in block.children or ():
            if token.type == "link_open":
                token.attrs.update(target="_blank", rel="noopener noreferrer")
            elif token.type == "image":
                name = normpath(unquote(str(token.attrs["src"])))
                kind, line = _PICTURES.get(splitext(name)[1].lower()), (block.map or [0])[0] + 1
                if not kind or name not in exercise.files:
                    raise FileError(Problem(LESSON, line, f"the exercise has no picture {name}"))
                picture = exercise.files[name]
                if (room := room - len(picture)) < 0:
                    raise FileError(Problem(LESSON, line, "a lesson can show 8 MB of pictures"))
                token.attrs["src"] = f"data:{kind};base64,{b64encode(picture).decode()}"
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return html
