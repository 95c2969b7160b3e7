"""numpy's warnings about division by zero, invalid values and overflow.

WebAssembly has no flags for these, so the results of the usual culprits are looked at instead.
"""

import math
import sys
import warnings
from functools import update_wrapper

import numpy as np

from _lab import host

_WORDS = {"divide": "divide by zero", "over": "overflow", "invalid": "invalid value"}
_HAVE_POLES = {"divide", "log", "log2", "log10", "log1p"}
FUNCTIONS = "divide true_divide log log2 log10 log1p sqrt exp arcsin arccos"
_FLOATS = (np.ndarray, np.floating)
_isfinite, _isinf, _isnan, _equal = np.isfinite, np.isinf, np.isnan, np.equal


def check(name, operands, result, frame):
    """`frame` is the caller's, in which a warning is shown."""
    if isinstance(result, float) and math.isfinite(result):
        return
    if not isinstance(result, _FLOATS) or result.dtype.kind != "f" or _isfinite(result).all():
        return
    if not host.is_students(frame) or any(each is result for each in operands):
        return
    were_finite = were_numbers = True
    for each in operands:
        were_finite, were_numbers = were_finite & _isfinite(each), were_numbers & ~_isnan(each)
    infinite = _isinf(result) & were_finite
    at_pole = _equal(operands[-1], 0) if name == "divide" else np.bool(name in _HAVE_POLES)
    found = infinite & at_pole, infinite & ~at_pole, _isnan(result) & were_numbers
    for (kind, words), places in zip(_WORDS.items(), found, strict=True):
        if places.any():
            _report(np.geterr()[kind], f"{words} encountered in {name}", frame)


def _report(action, message, frame):
    if action == "raise":
        raise FloatingPointError(message)
    if action == "warn":
        names, place = frame.f_globals, (frame.f_code.co_filename, frame.f_lineno)
        seen = names.setdefault("__warningregistry__", {})
        warnings.warn_explicit(message, RuntimeWarning, *place, names.get("__name__"), seen)


def _checked_division(own, order):
    def divide(*operands):
        result = own(*operands)
        if type(result) is np.ndarray:
            check("divide", operands[::order], result, sys._getframe(1))
        return result

    return update_wrapper(divide, own)


def check_division():
    array = host.unlock(np.ndarray)
    array.__truediv__, array.__rtruediv__ = (
        _checked_division(array.__truediv__, 1),
        _checked_division(array.__rtruediv__, -1),
    )
