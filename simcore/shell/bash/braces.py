"""Brace expansion. Sizes are worked out before anything is built."""

import re
from collections.abc import Callable
from typing import Final, TypeAlias

from simcore.shell.bash.code import Part, Variable
from simcore.shell.bash.words import with_tildes
from simcore.shell.kernel.process import OverLimit

Charge: TypeAlias = Callable[[int], None]

MAX_WORDS: Final = 1_000_000
_MAX_CHARACTERS: Final = 16 << 20
_MAX_NESTING: Final = 20
_NUMBERS: Final = re.compile(r"([-+]?[0-9]{1,18})\.\.([-+]?[0-9]{1,18})(?:\.\.([-+]?[0-9]{1,18}))?")
_LETTERS: Final = re.compile(r"([A-Za-z])\.\.([A-Za-z])(?:\.\.([-+]?[0-9]{1,18}))?")
_EXPANSION: Final = re.compile(r"(\0[0-9]+\0|\$[A-Za-z_][A-Za-z0-9_]*)")


def _check_size(words: int, characters: int = 0) -> None:
    if words > MAX_WORDS or characters > _MAX_CHARACTERS:
        raise OverLimit(f"braces that expand to more than {MAX_WORDS:,} words or 16 MB")


def _sequence(text: str, charge: Charge) -> list[str] | None:
    found = _NUMBERS.fullmatch(text) or _LETTERS.fullmatch(text)
    if not found:
        return None
    ends = found[1], found[2]
    first, last = map(ord if found.re is _LETTERS else int, ends)
    step = (abs(int(found[3] or 1)) or 1) * (1 if first <= last else -1)
    values = range(first, last + (1 if step > 0 else -1), step)
    _check_size(len(values))
    charge(len(values) // 4)
    if found.re is _LETTERS:
        return [chr(value) for value in values]
    if any(re.match("-?0[0-9]", end) for end in ends):
        width = max(map(len, ends))
        return [str(value).zfill(width) for value in values]
    return list(map(str, values))


def _groups(text: str) -> dict[int, list[int]]:
    """For each opening brace that is closed: the places of its commas and of its end."""
    groups: dict[int, list[int]] = {}
    stack: list[list[int]] = []
    for mark in re.finditer("[{,}]", text):
        if mark[0] == "{":
            stack.append([mark.start()])
        elif stack:
            stack[-1].append(mark.start())
            if mark[0] == "}":
                start, *marks = stack.pop()
                groups[start] = marks
    return groups


def _expand(text: str, depth: int, charge: Charge) -> list[str]:
    if depth > _MAX_NESTING:
        raise OverLimit("braces nested too deeply")
    words, done, work = [""], 0, 0
    for start, marks in sorted(_groups(text).items()):
        if start < done:
            continue
        choices: list[str] = []
        if len(marks) > 1:
            for left, right in zip([start, *marks], marks, strict=False):
                choices += _expand(text[left + 1 : right], depth + 1, charge)
                _check_size(len(choices))
        elif marks[0] - start <= 70:
            choices = _sequence(text[start + 1 : marks[0]], charge) or []
        if not choices:
            continue
        between, done = text[done:start], marks[-1] + 1
        count = len(words) * len(choices)
        work += len(choices) * sum(map(len, words)) + len(words) * sum(map(len, choices))
        _check_size(count, work + count * (len(between) + len(text) - done))
        charge(count // 4)
        words = [word + between + choice for word in words for choice in choices]
    return [word + text[done:] for word in words] if done < len(text) else words


def _marked(index: int, part: Part) -> str:
    """Braces come before all other expansions, so `$n{1,2}` names the variables n1 and n2."""
    if isinstance(part, Variable) and part.bare:
        return f"${part.name}"
    return part if isinstance(part, str) else f"\0{index}\0"


def expand_braces(parts: list[Part], charge: Charge) -> list[str] | list[list[Part]]:
    """Plain strings if there is nothing else to expand in them."""
    marked = "".join(map(_marked, range(len(parts)), parts))
    texts = _expand(marked, 0, charge)
    if not re.search("[\0$~]", marked):
        return texts
    _check_size(len(texts) * len(parts))
    return [with_tildes(_restore(text, parts), False) for text in texts]


def _restore(text: str, parts: list[Part]) -> list[Part]:
    return [
        piece if not at % 2 else Variable(piece[1:]) if piece[0] == "$" else parts[int(piece[1:-1])]
        for at, piece in enumerate(_EXPANSION.split(text))
        if piece
    ]
