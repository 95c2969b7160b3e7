"""Working out the formulas and templates of an application."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from simcore.formulas import FormulaError, evaluate, show
from simcore.programs.application import Formula, Template

Names: TypeAlias = Mapping[str, Any]

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+?)(?::(0?\d{0,2}(?:\.\d)?f))?\}")


def value(formula: Formula, names: Names) -> Any:
    return evaluate(formula, names) if isinstance(formula, str) else formula


def amount(formula: Formula, names: Names) -> float:
    result = value(formula, names)
    if not isinstance(result, int | float) or not 0 <= result < 1e12:
        raise FormulaError(f"`{formula}` gives {show(result)}, where a number from 0 is needed")
    return result


def fill(template: Template, names: Names) -> str:
    def text(field: re.Match[str]) -> str:
        if field[1] is None:
            return field[0][0]
        return (
            format(amount(field[1], names), field[2]) if field[2] else show(value(field[1], names))
        )

    return _FIELD.sub(text, template)


def formulas_in(template: Template) -> list[str]:
    return [field[1] for field in _FIELD.finditer(template) if field[1]]
