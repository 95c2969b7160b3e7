"""Working out the formulas and templates of an application."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypeAlias

from simcore.formulas import FormulaError, evaluate, free_names, show, templates
from simcore.programs.application import Formula, Template

Names: TypeAlias = Mapping[str, Any]

_OLD_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")


def value(formula: Formula, names: Names) -> Any:
    return evaluate(formula, names) if isinstance(formula, str) else formula


def amount(formula: Formula, names: Names) -> float:
    result = value(formula, names)
    if not isinstance(result, int | float) or not 0 <= result < 1e12:
        raise FormulaError(f"`{formula}` gives {show(result)}, where a number from 0 is needed")
    return result


def fill(template: Template, names: Names) -> str:
    return templates.fill(_upgraded(template), names)


def formulas_in(template: Template) -> list[str]:
    return [formula for _, formula in templates.formulas_in(_upgraded(template))]


@lru_cache(maxsize=1024)
def _upgraded(text: Template) -> Template:
    """Exercises and stored labs of 0.2.0 have `{formula}` in a text, and `{{` for a brace."""
    if templates.FIELD.search(text):
        return text
    try:
        for field in filter(None, _OLD_FIELD.findall(text)):
            free_names(templates.split_format(field)[0])
    except FormulaError:
        return text  # Its braces hold no formula, as in JSON.
    return _OLD_FIELD.sub(lambda old: "{" + old[0] + "}" if old[1] else old[0][0], text)
