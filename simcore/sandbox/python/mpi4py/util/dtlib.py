"""MPI's datatypes for numpy's."""

import numpy as np

from mpi4py._data import BY_FORMAT, Datatype


def from_numpy_dtype(dtype):
    dtype = np.dtype(dtype)
    if dtype.subdtype:
        base, shape = dtype.subdtype
        return from_numpy_dtype(base).Create_contiguous(int(np.prod(shape)))
    if not dtype.names:
        return BY_FORMAT[memoryview(np.empty(0, dtype)).format]
    kinds, places = zip(*(dtype.fields[name][:2] for name in dtype.names), strict=True)
    fields = Datatype.Create_struct([1] * len(kinds), places, list(map(from_numpy_dtype, kinds)))
    return fields.Create_resized(0, dtype.itemsize)
