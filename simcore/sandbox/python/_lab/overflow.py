"""Keeps numpy's 32-bit default integers from overflowing, wherever they come from.

numpy has two types of 32 bits here. `integers` gives students C's `int` when they ask for 32 bits,
and that wraps round as on a cluster. The other, C's `long`, would have 64 bits there. So a result
of that type is worked out again in 64 bits, and is given in those if it does not fit.
"""

from functools import update_wrapper

import numpy as np

from _lab import casts, host

NARROW, _EXPLICIT = np.dtype("l"), np.dtype("i")
_OPERATORS = "add sub mul pow lshift matmul"
_NEVER_GROWING = "mod floordiv and or xor rshift"
_TOTALS = "sum prod cumsum cumprod dot"
_UNBOUNDED_DRAWS = "binomial geometric negative_binomial"
_DOES_NOT_FIT = (
    "this array's integers have only 32 bits in the simulator, and the result does not fit. "
    "Convert it first, with .astype(int)"
)
_assign = np.ndarray.__setitem__
_ARRAYS, _INT64, _equal = (np.ndarray, np.generic), np.int64, np.equal


def is_narrow(value):
    return isinstance(value, _ARRAYS) and value.dtype.char == "l"


def retyped(result, operands):
    """Some of numpy's loops give `int` although nobody asked for it."""
    if getattr(result, "dtype", None) is not _EXPLICIT or not isinstance(result, _ARRAYS):
        return result
    return result if any(map(_is_explicit, operands)) else result.astype(NARROW)


def _is_explicit(value):
    """Smaller types, too, can add up to 32 bits."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    kind = value if isinstance(value, np.dtype) else getattr(value, "dtype", None)
    return value is _EXPLICIT.type or (isinstance(kind, np.dtype) and kind.char in "bBhHi")


def _wide(value):
    return (
        value.astype(_INT64) if isinstance(value, _ARRAYS) and value.dtype.kind in "bi" else value
    )


def _differ(one, other):
    return not _equal(one, other).all()


def fitting(result, function, args, options):
    """`result` is narrow, and is what `function` gave."""
    if options.get("dtype") is not None or options.get("out") is not None:
        return result
    wide = function(*map(_wide, args), **options)
    return wide if _differ(wide, result) else result


def are_default(operands):
    """Whether all that are whole numbers would have 64 bits on a cluster."""
    return not any(isinstance(each, _ARRAYS) and each.dtype.char in "bBhHiI" for each in operands)


def store(narrow, wide):
    if _differ(fitted := wide.astype(NARROW), wide):
        raise OverflowError(_DOES_NOT_FIT)
    np.copyto(narrow, fitted)


def _in_64_bits(own, array, other):
    """numpy refuses a Python integer that is too large for the array's type."""
    try:
        return own(array, other)
    except OverflowError:
        if array.dtype is not NARROW:
            raise
    return own(_wide(array), other)


def _checked_operator(own):
    def operator(self, other, *modulus):
        result = own(self, other) if type(other) is not int else _in_64_bits(own, self, other)
        if (kind := getattr(result, "dtype", None)) is not NARROW and kind is not _EXPLICIT:
            return result
        result = retyped(result, (self, other))
        return fitting(result, own, (self, other), {}) if is_narrow(result) else result

    return update_wrapper(operator, own)


def _retyping_operator(own):
    def operator(self, other):
        return retyped(_in_64_bits(own, self, other), (self, other))

    return update_wrapper(operator, own)


def _checked_update(own, plain):
    def update(self, other):
        if self.dtype is not NARROW:
            return own(self, other)
        wide, result = plain(_wide(np.asarray(self)), other), own(self, other)
        if result is not NotImplemented and _differ(wide, result):
            raise OverflowError(_DOES_NOT_FIT)
        return result

    return update_wrapper(update, own)


def _checked_total(own):
    def total(*args, **options):
        result = own(*args, **options)
        has_no_dtype = all(each is None for each in args[2:])
        return fitting(result, own, args, options) if is_narrow(result) and has_no_dtype else result

    return update_wrapper(total, own)


def _checked_scalar(name):
    """numpy would warn of the overflow, so the wide answer comes first."""
    own, wide_operator = getattr(NARROW.type, name), getattr(_INT64, name)

    def operator(self, other, *modulus):
        if isinstance(other, int | np.signedinteger):
            wide = wide_operator(_INT64(self), other)
            if not -(2**31) <= wide < 2**31 or not -(2**31) <= other < 2**31:
                return wide
        return own(self, other, *modulus)

    return update_wrapper(operator, own)


def is_too_large(value):
    numbers = np.asarray(value)
    is_numeric = numbers.size and numbers.dtype.kind in "iuf" and numbers.dtype.itemsize >= 4
    return is_numeric and numbers.dtype is not NARROW and (abs(numbers + 0.5) > 2**31).any()


def _checked_store(self, where, value):
    if self.dtype is NARROW and type(value) is not int and is_too_large(value):
        raise OverflowError(_DOES_NOT_FIT)
    _assign(self, where, value)


def check_stores():
    """It slows every store down, so it waits for a package that hands out narrow arrays."""
    np.ndarray.__setitem__ = _checked_store


def _checked_conversion(own):
    def astype(self, dtype, *args, **options):
        is_default = dtype is int or dtype is NARROW
        dtype = _INT64 if is_default and is_too_large(self) else dtype
        return casts.mended(self, own(self, dtype, *args, **options))

    return update_wrapper(astype, own)


def _checked_draw(own, place):
    """`place` is that of the first parameter."""

    def draw(*args, **options):
        trials, result = options.get("n", args[place] if args[place:] else 0), own(*args, **options)
        has_wrapped = type(trials) is not int and is_too_large(trials)
        if has_wrapped or (result if type(result) is int else result.max(initial=0)) == 2**31 - 1:
            raise OverflowError("in the simulator this stops at 2**31; use np.random.default_rng")
        return result

    return update_wrapper(draw, own)


def check_numpy():
    legacy = host.unlock(np.random.RandomState)
    for name in _UNBOUNDED_DRAWS.split():
        setattr(legacy, name, _checked_draw(vars(legacy)[name], 1))
        setattr(np.random, name, _checked_draw(getattr(np.random, name), 0))
    array, own = host.unlock(np.ndarray), dict(vars(np.ndarray))
    for name in _OPERATORS.split():
        setattr(array, f"__i{name}__", _checked_update(own[f"__i{name}__"], own[f"__{name}__"]))
        for method in (f"__{name}__", f"__r{name}__"):
            setattr(array, method, _checked_operator(own[method]))
            if name != "matmul":
                setattr(host.unlock(NARROW.type), method, _checked_scalar(method))
    for name in _NEVER_GROWING.split():
        for method in (f"__{name}__", f"__r{name}__"):
            setattr(array, method, _retyping_operator(own[method]))
    for name in _TOTALS.split():
        setattr(array, name, _checked_total(own[name]))
    array.astype = _checked_conversion(own["astype"])
