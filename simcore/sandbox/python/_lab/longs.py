"""Makes C's `long` 64 bits wide wherever the standard library shows it to students."""

import array
import builtins
import csv
import math
import random
import struct
import sys
from functools import update_wrapper

from _lab import host
from _lab.disguises import disguise

_WIDER = str.maketrans("lLnNP", "qQqQQ")
_WITH_A_FORMAT = "calcsize iter_unpack pack pack_into unpack unpack_from"
_LARGEST, _HASH_MODULUS = sys.maxsize, 2**61 - 1
_XXHASH = 11400714785074694791, 14029467366897019727, 2870177450012600261


def _wider(code):
    """Formats that name a byte order have the same sizes everywhere."""
    return code.translate(_WIDER) if type(code) is str and code[:1] not in "<>=!" else code


def _with_wider_format(function):
    def call(layout, /, *args, **options):
        return function(_wider(layout), *args, **options)

    return update_wrapper(call, function)


def _wider_class(own):
    """Calling it makes an `own`, whose first argument is a format."""

    class Kind(type):
        def __call__(cls, layout, /, *args, **options):
            if cls is wide:
                return own(_wider(layout), *args, **options)
            return super().__call__(layout, *args, **options)

        def __instancecheck__(cls, value):
            return isinstance(value, own) if cls is wide else super().__instancecheck__(value)

    wide = Kind(own.__name__, (own,), {"__module__": own.__module__})
    return wide


def _field_size_limit(*limit, _own=csv.field_size_limit):
    return _own(*(min(each, _LARGEST) for each in limit))


def _wide_hash(value):
    """CPython's with 64 bits, for numbers and tuples of them. None for anything else."""
    if type(value) in (int, bool) or (type(value) is float and math.isfinite(value)):
        top, bottom = abs(value).as_integer_ratio()
        size = top * pow(bottom, -1, _HASH_MODULUS) % _HASH_MODULUS
        return size if value >= 0 else -(size + (size == 1))
    if type(value) is not tuple or None in (lanes := list(map(_wide_hash, value))):
        return None
    total = _XXHASH[2]
    for lane in lanes:
        total = (total + lane * _XXHASH[1]) % 2**64
        total = (total << 31 | total >> 33) * _XXHASH[0] % 2**64
    return (total + (len(lanes) ^ _XXHASH[2] ^ 3527539) + 2**63) % 2**64 - 2**63


def _hash(value, /, _own=hash):
    """What `__hash__` returns must agree with the interpreter's own."""
    frame = sys._getframe(1)
    is_shown = frame.f_code.co_name != "__hash__" and host.is_students(frame)
    return (is_shown and _wide_hash(value)) or _own(value)


def _seed(self, a=None, version=2, _own=random.Random.seed):
    is_hashed = type(a) is float and math.isfinite(a)
    _own(self, _wide_hash(a) % 2**64 if is_hashed else a, version)


def widen_library():
    builtins.hash = staticmethod(update_wrapper(_hash, hash))
    random.Random.seed, random.seed = _seed, _seed.__get__(random._inst)
    disguise(sys, maxsize=2**63 - 1)
    disguise(csv, field_size_limit=_field_size_limit)  # it is often given sys.maxsize
    disguise(array, array=_wider_class(array.array))
    functions = {name: _with_wider_format(getattr(struct, name)) for name in _WITH_A_FORMAT.split()}
    disguise(struct, Struct=_wider_class(struct.Struct), **functions)


def widen_ctypes(ctypes):
    signed, unsigned = ctypes.c_longlong, ctypes.c_ulonglong
    disguise(ctypes, c_long=signed, c_ssize_t=signed, c_ulong=unsigned, c_size_t=unsigned)
