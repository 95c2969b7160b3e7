"""Templates: text with `{{ formula }}` in it, or `{{ formula:.1f }}` to format a number."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Final

from simcore.formulas.evaluator import evaluate, free_names
from simcore.formulas.values import FormulaError, show

MAX_FILLED: Final = 2 << 20
FIELD: Final = re.compile(r"\{\{([^{}]*)\}\}")
_NUMBER_FORMAT: Final = re.compile(r"0?\d{0,2}(\.\d)?f")


def split_format(field: str) -> tuple[str, str]:
    formula, colon, number_format = field.strip().rpartition(":")
    if colon and _NUMBER_FORMAT.fullmatch(number_format):
        return formula, number_format
    return field.strip(), ""


def formulas_in(template: str) -> Iterator[tuple[int, str]]:
    """Yield the line number and the text of each formula."""
    line, position = 1, 0
    for match in FIELD.finditer(template):
        line += template.count("\n", position, match.start())
        position = match.start()
        yield line, split_format(match[1])[0]


def fill(template: str, names: Mapping[str, Any], *, partly: bool = False) -> str:
    """With `partly`, a formula that needs other names is left for a later call."""
    room = MAX_FILLED

    def filled(match: re.Match[str]) -> str:
        nonlocal room
        formula, number_format = split_format(match[1])
        if partly and not free_names(formula) <= names.keys():
            return match[0]
        value = evaluate(formula, names)
        is_formatted = number_format and isinstance(value, int | float)
        text = format(value, number_format) if is_formatted else show(value)
        room -= len(text)
        if room < 0:
            raise FormulaError(f"formulas can add at most {MAX_FILLED >> 20} MB to a text")
        return text

    return FIELD.sub(filled, template)


def fill_value(template: str, names: Mapping[str, Any]) -> Any:
    """A template that is one formula and nothing else keeps the formula's type."""
    if (whole := FIELD.fullmatch(template)) and not split_format(whole[1])[1]:
        value = evaluate(whole[1].strip(), names)
        return int(value) if isinstance(value, float) and value.is_integer() else value
    return fill(template, names)
