"""Keeps integers 64 bits wide on their way into and out of the packages that are built on numpy.

Those make arrays of 32 bits, and their compiled code needs that of indices. So a list becomes a
wide array there if its numbers are large, and what a student gets back is widened.
"""

import sys
from functools import update_wrapper
from types import BuiltinFunctionType, FunctionType, ModuleType

import numpy as np

from _lab import host, integers, overflow
from _lab.disguises import is_named_by_student

_BUILT_ON_NUMPY = ("scipy", "sklearn", "networkx", "numpy.polynomial")
_CONVERTERS = "array asarray asanyarray ascontiguousarray atleast_1d atleast_2d"
_POSITIONS = "argsort searchsorted get_indexer get_indexer_for get_indexer_non_unique factorize"
_stand_ins = {}


class _Function:
    """A package's, as a student sees it."""

    def __init__(self, function):
        update_wrapper(self, function)

    def __call__(self, *args, **options):
        if self.__module__.startswith("scipy.signal"):  # it converts lists out of our sight
            args = (_as_array(each) if type(each) is list else each for each in args)
        if "dtype" in options:
            options["dtype"] = integers.spelled_out(options["dtype"])
        return integers.widened(self.__wrapped__(*args, **options))

    def __repr__(self):
        return repr(self.__wrapped__)

    def __reduce__(self):
        return _Function, (self.__wrapped__,)


class _Module(ModuleType):
    def __getattribute__(self, name):
        found = super().__getattribute__(name)
        if type(found) in (FunctionType, BuiltinFunctionType) and is_named_by_student(
            sys._getframe(1)
        ):
            return _stand_ins.get(found) or _stand_ins.setdefault(found, _Function(found))
        return found


_Module.__name__ = "module"


def _careful(convert):
    """If the squares of a list's numbers add up to 32 bits, then so does any sum of products."""

    def call(*args, **options):
        result = convert(*args, **options)
        if type(result) is not np.ndarray or not overflow.is_narrow(result) or not args:
            return result
        kind = options.get("dtype", args[1] if args[1:] else None)
        if (kind is int or kind is overflow.NARROW) and overflow.is_too_large(args[0]):
            return convert(args[0], np.int64)
        if type(args[0]) not in (list, tuple, range) or args[1:2] or options.get("dtype"):
            return result
        numbers = result.astype(float)
        return integers.widened(result) if (numbers * numbers).sum() >= 2**31 else result

    return update_wrapper(call, convert)


def _as_array(numbers):
    return (
        integers.widened(np.asarray(numbers)) if all(type(n) is int for n in numbers) else numbers
    )


def prepare():
    for name in _CONVERTERS.split():
        attribute = vars(type(np))[name]
        attribute.give_to(("scipy.", "sklearn.", "numpy.ma."), _careful(vars(np)[name]))


def follow(module):
    """Called with each bundled module that a process imports."""
    name = module.__name__
    is_plain = type(module) in (ModuleType, type(sys))  # importlib gives it the class of `sys`
    if name.startswith(_BUILT_ON_NUMPY) and is_plain and "._" not in name:
        module.__class__ = _Module
    if name in ("scipy", "pandas", "networkx"):
        overflow.check_stores()


def _of_positions(own):
    def method(self, *args, **options):
        result = own(self, *args, **options)
        if not host.is_students(sys._getframe(1)):
            return result
        if hasattr(result, "iloc") and result.dtype == overflow.NARROW:
            return result.astype(np.int64)
        return integers.widened(result)

    return update_wrapper(method, own)


def widen_positions(pandas):
    for kind in (pandas.Series, pandas.Index, pandas.RangeIndex, pandas.MultiIndex):
        for name in filter(dir(kind).__contains__, _POSITIONS.split()):
            if name in vars(kind) or kind in (pandas.Series, pandas.Index):
                setattr(kind, name, _of_positions(getattr(kind, name)))
