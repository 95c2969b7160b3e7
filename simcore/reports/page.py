"""One HTML file that runs no script and loads nothing."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import Final, NamedTuple

CONTENT_POLICY: Final = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class Measure(NamedTuple):
    """A cell with a bar under it, as long as `value` is beside the others of its column."""

    text: str
    value: float


def page(title: str, lead: str, blocks: Iterable[str]) -> str:
    """`blocks` are HTML, from the functions here and in `charts`."""
    styles = (files("simcore.reports") / "page.css").read_text("utf-8")
    body = "\n".join(blocks)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)} · batchlab</title><style>{styles}</style></head><body>"
        f"<header><small>batchlab report</small><h1>{escape(title)}</h1>{note(lead)}</header>"
        f"<main>{body}</main></body></html>\n"
    )


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def note(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def listed(title: str, items: Iterable[str]) -> str:
    lines = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f'<section class="listed"><b>{escape(title)}</b><ul>{lines}</ul></section>'


def folded(title: str, block: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{block}</details>"


def table(
    title: str, head: Sequence[str], rows: Sequence[Sequence[str | Measure]], labels: int = 1
) -> str:
    """The first `labels` columns name the row."""
    largest = [
        max((cell.value for cell in column if isinstance(cell, Measure)), default=0)
        for column in zip(*rows, strict=True)
    ]
    lines = []
    for row in rows:
        cells = []
        for index, cell in enumerate(row):
            text = escape(cell if isinstance(cell, str) else cell.text)
            if isinstance(cell, Measure) and len(rows) > 1 and largest[index]:
                text += f'<i style="width:{cell.value / largest[index]:.0%}"></i>'
            cells.append(f'<th scope="row">{text}</th>' if index < labels else f"<td>{text}</td>")
        lines.append(f"<tr>{''.join(cells)}</tr>")
    names = "".join(
        f'<th scope="col" class="{"label" if index < labels else "figure"}">{escape(name)}</th>'
        for index, name in enumerate(head)
    )
    return (
        f'<div class="table" tabindex="0"><table><caption>{escape(title)}</caption>'
        f"<thead><tr>{names}</tr></thead><tbody>{''.join(lines)}</tbody></table></div>"
    )
