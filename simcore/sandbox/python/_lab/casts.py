"""Makes a float that does not fit an integer type convert as it does on x86-64.

WebAssembly gives the nearest integer of the type. x86-64 converts to a signed integer of 32 or 64
bits, gives the least one where that fails, and keeps the low bits.
"""

import numpy as np

_ARRAYS, _where, _abs = (np.ndarray, np.generic), np.where, np.abs
_convert, _copy = np.ndarray.astype, np.copyto
_asarray, _least, _most = np.asarray, np.minimum.reduce, np.maximum.reduce
_INT64 = np.int64


def _signed(values, bits):
    edge = 2.0 ** (bits - 1)
    return _convert(_where(_abs(values) < edge, values, -edge), _INT64)


def _fits(values, kind):
    half = 2.0 ** (8 * kind.itemsize - 1)
    low, high = (-1, 2 * half) if kind.kind == "u" else (-half - 1, half)
    return low < float(_least(values, None)) and float(_most(values, None)) < high


def mended(given, result):
    """`result` is what numpy has made of `given`."""
    if not isinstance(result, _ARRAYS) or result.dtype.kind not in "iu" or not result.size:
        return result
    if not isinstance(given, float) and not (
        isinstance(given, _ARRAYS) and given.dtype.kind == "f"
    ):
        return result
    if _fits(values := _asarray(given), kind := result.dtype):
        return result
    values, is_unsigned = _convert(values, float), kind.kind == "u"
    right = _asarray(_signed(values, 64 if kind.itemsize + is_unsigned > 4 else 32))
    if kind.itemsize == 8 and is_unsigned:
        right = _where(values >= 2.0**63, _signed(values - 2.0**63, 64) ^ _INT64(-(2**63)), right)
    if isinstance(result, np.generic):
        return _convert(right, kind)[()]
    _copy(_asarray(result), right, casting="unsafe")
    return result
