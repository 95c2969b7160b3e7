"""Fills {{ formulas }} into an exercise's text."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Final

from simcore.formulas import FormulaError, evaluate, show

MAX_FILLED: Final = 2 << 20
_FORMULA: Final = re.compile(r"\{\{([^{}]*)\}\}")


def formulas_in(template: str) -> Iterator[tuple[int, str]]:
    """Each formula, after the number of its line."""
    line, position = 1, 0
    for match in _FORMULA.finditer(template):
        line += template.count("\n", position, match.start())
        position = match.start()
        yield line, match[1].strip()


def fill(template: str, names: Mapping[str, Any]) -> str:
    room = MAX_FILLED

    def filled(match: re.Match[str]) -> str:
        nonlocal room
        text = show(evaluate(match[1].strip(), names))
        room -= len(text)
        if room < 0:
            raise FormulaError(f"formulas can add at most {MAX_FILLED >> 20} MB to a text")
        return text

    return _FORMULA.sub(filled, template)


def fill_value(template: str, names: Mapping[str, Any]) -> Any:
    """A template that is one formula and nothing else keeps the formula's type."""
    if whole := _FORMULA.fullmatch(template):
        value = evaluate(whole[1].strip(), names)
        return int(value) if isinstance(value, float) and value.is_integer() else value
    return fill(template, names)
