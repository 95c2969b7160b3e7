"""From the pieces of an expanded word to fields, text or a pattern."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final

from simcore.shell.bash.errors import ShellError
from simcore.shell.bash.globbing import glob
from simcore.shell.bash.state import Piece, Shell
from simcore.shell.kernel.process import MAX_STEP_FUEL
from simcore.shell.locales import collation
from simcore.shell.patterns import escape, has_magic

# The kinds of piece. They are stored while an instruction waits.
LITERAL: Final = 0
QUOTED: Final = 1
EXPANDED: Final = 2
"""Unquoted, and so to be split."""
BREAK: Final = 3
"""Between the elements of a list. Its text joins them where there can be only one field."""

# A field takes a few hundred bytes while it is expanded, however short it is.
_FIELD_FUEL: Final = 3
_MAY_GLOB: Final = re.compile(r"[*?\[(]")


def as_text(pieces: list[Piece]) -> str:
    return pieces[0][0] if len(pieces) == 1 else "".join([text for text, _ in pieces])


def as_pattern(pieces: list[Piece], protect: Callable[[str], str] = escape) -> str:
    return "".join([protect(text) if kind == QUOTED else text for text, kind in pieces])


@lru_cache(maxsize=64)
def delimiter_of(separators: str) -> re.Pattern[str]:
    """Matches one delimiter; its group is the character that is not white space, if any."""
    white = "".join(char for char in separators if char in " \t\n")
    other = re.escape("".join(char for char in separators if char not in white))
    blank, mark = f"[{white}]" if white else "(?!)", f"[{other}]" if other else "(?!)"
    return re.compile(f"(?:{blank}++|(?={mark}))(?:({mark})(?:{blank})*+)?")


def _split(sh: Shell, pieces: list[Piece]) -> list[list[Piece]]:
    fields: list[list[Piece]] = []
    current: list[Piece] = []
    for piece in pieces:
        text, kind = piece
        if kind == BREAK:
            if current:
                fields.append(current)
                current = []
        elif kind != EXPANDED:
            current.append(piece)
        elif text:
            sh.charge(len(text) // 6)
            most = (MAX_STEP_FUEL - sh.proc.kernel.step_fuel) // _FIELD_FUEL
            chunks = delimiter_of(sh.separators()).split(text, most + 1)
            sh.charge(len(chunks) // 2 * _FIELD_FUEL)
            for index in range(0, len(chunks), 2):
                if index and (current or chunks[index - 1]):
                    fields.append(current)
                    current = []
                if chunks[index]:
                    current.append((chunks[index], EXPANDED))
    if current:
        fields.append(current)
    return fields


def _glob(sh: Shell, pattern: str) -> list[str]:
    if not (ignored := sh.get("GLOBIGNORE")):
        return glob(sh.proc, pattern, sh.options)
    options = [*sh.options, "dotglob"]
    unwanted = {path for each in ignored.split(":") for path in glob(sh.proc, each, options)}
    return [path for path in glob(sh.proc, pattern, options) if path not in unwanted]


def add_fields(sh: Shell, pieces: list[Piece], into: list[str]) -> None:
    if len(pieces) == 1:
        text, kind = pieces[0]
        if kind == QUOTED or (text.isalnum() and sh.values.get("IFS") == " \t\n"):
            into.append(text)
            return
    for field in _split(sh, pieces):
        text = as_text(field)
        if _MAY_GLOB.search(text) and "noglob" not in sh.options:
            pattern = as_pattern(field)
            if has_magic(pattern):
                sh.charge_for_pattern(pattern)
                paths = sorted(_glob(sh, pattern), key=collation(sh.get) or str)
                if not paths and "failglob" in sh.options:
                    raise ShellError(f"no match: {text}")
                if paths or "nullglob" in sh.options:
                    into += paths
                    continue
        into.append(text)
