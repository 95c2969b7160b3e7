"""The small expression language of exercise and application files.

It is spelled like Python but never run as Python: a formula sees only the plain values that
it is given, and its work is bounded.
"""

from simcore.formulas.evaluator import evaluate, free_names
from simcore.formulas.values import FormulaError, show

__all__ = ["FormulaError", "evaluate", "free_names", "show"]
