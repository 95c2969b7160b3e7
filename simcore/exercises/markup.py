"""The Markdown of lessons: CommonMark with tables, TeX, call-outs, fold-outs and slots for checks.

HTML in it stays text. A quotation that starts with a marker, such as `> [!NOTE]`, becomes a box.
"""

import re
from collections.abc import Sequence
from html import escape
from typing import Any, Final

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from simcore.exercises.tex import mathml

_MARKER: Final = re.compile(
    r"\[!(note|tip|important|warning|caution|details|check)\] *(.*)\n?", re.IGNORECASE
)
# No letter or digit may touch the outside of a dollar, so $HOME/$USER and $5 to $10 stay text.
_TEX: Final = re.compile(
    r"\$\$([^$`]{1,2000})\$\$|(?<![\w$])\$(?!\s)([^$`]{1,2000})(?<![\s\\])\$(?![\w{($])"
)


def _read_tex(state: StateInline, silent: bool) -> bool:
    if not (found := _TEX.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("tex", "math", 0)
        token.content, token.markup = found[1] or found[2], "$$" if found[1] else "$"
    state.pos = found.end()
    return True


def _render_tex(_: Any, tokens: Sequence[Token], index: int, *_rest: Any) -> str:
    token = tokens[index]
    source = token.markup + token.content + token.markup
    return mathml(token.content, block=token.markup == "$$") or escape(source)


def _read_boxes(state: StateCore) -> None:
    """This runs before the text of paragraphs is parsed, so a title can hold `code`."""
    tokens: list[Token] = []
    quotes: list[Token] = []
    for token in state.tokens:
        if token.type == "blockquote_open":
            quotes.append(token)
        elif token.type == "blockquote_close":
            token.tag = quotes.pop().tag
        elif token.type == "inline" and _starts_quote(tokens):
            if marker := _MARKER.match(token.content):
                token.content = token.content[marker.end() :]
                tokens[-1:-1] = _box(quotes[-1], marker[1].lower(), marker[2].strip())
        elif token.type == "paragraph_close" and not tokens[-1].content:
            del tokens[-2:]
            continue
        tokens.append(token)
    state.tokens[:] = tokens


def _starts_quote(tokens: list[Token]) -> bool:
    return [token.type for token in tokens[-2:]] == ["blockquote_open", "paragraph_open"]


def _box(quote: Token, kind: str, title: str) -> list[Token]:
    """Turn the quotation into a box, and give the tokens of its title."""
    if kind == "check":
        quote.tag = "div"
        quote.attrs["data-checks"] = " ".join(title.replace(",", " ").split())
        return []
    quote.tag, tag = ("details", "summary") if kind == "details" else ("div", "p")
    quote.attrs["class"] = "fold-out" if kind == "details" else f"call-out {kind}"
    return [
        Token("title_open", tag, 1, attrs={"class": "box-title"}),
        Token("inline", "", 0, content=title or kind.capitalize(), children=[], map=quote.map),
        Token("title_close", tag, -1),
    ]


def _drop_styles(state: StateCore) -> None:
    """A table's alignment is a style, which the page's policy would refuse."""
    for token in state.tokens:
        token.attrs.pop("style", None)


MARKDOWN: Final = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.inline.ruler.before("escape", "tex", _read_tex)
MARKDOWN.core.ruler.after("block", "boxes", _read_boxes)
MARKDOWN.core.ruler.push("styles", _drop_styles)
MARKDOWN.add_render_rule("tex", _render_tex)
# The parser lists its rules at first use, and a second thread would find the lists half made.
MARKDOWN.render("text")
