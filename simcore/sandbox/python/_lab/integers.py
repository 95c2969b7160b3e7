"""Makes numpy's default integer 64 bits wide, as it is on a cluster.

This build is for 32-bit addresses, and its compiled code relies on 32-bit indices. So only
students' code sees the wider functions below, and the bundled packages keep numpy's own.
"""

import opcode
import sys
from functools import update_wrapper
from struct import pack
from types import MethodType

import numpy as np

from _lab import host

_INDICES = """argmax argmin argpartition argsort argwhere bincount count_nonzero diag_indices
digitize flatnonzero histogram indices ix_ lexsort nanargmax nanargmin nonzero ravel_multi_index
searchsorted tril_indices triu_indices unravel_index"""
_TOTALS = "sum prod cumsum cumprod nansum nanprod nancumsum trace"
_ARITHMETIC = """add subtract multiply power square left_shift lcm matmul dot vdot inner outer kron
cross convolve correlate diff polyval tensordot vander"""
_MAKERS = """append arange array asanyarray asarray ascontiguousarray atleast_1d atleast_2d block
broadcast_to choose clip column_stack concatenate copy delete diag empty empty_like eye flip
frombuffer fromfile fromfunction fromiter full full_like genfromtxt hstack identity iinfo insert
issubdtype linspace loadtxt max meshgrid min ones ones_like pad put ravel repeat reshape roll
select sort split array_split stack take tile transpose tri unique vstack where zeros zeros_like
abs absolute maximum minimum mod floor_divide gcd sign negative
apply_along_axis einsum resize trim_zeros"""
_METHODS = "astype view repeat take put choose"
_RANDOM = "binomial choice geometric hypergeometric multinomial permutation poisson randint zipf"
_LOOKUPS = {opcode.opmap[name] for name in ("LOAD_ATTR", "IMPORT_FROM", "CALL_INTRINSIC_1")}
_ARRAYS, _SEQUENCES = (np.ndarray, np.generic), (list, tuple, range)
_DEFAULT, _INT64, _INT32_NAMES = np.dtype(int).char, np.int64, ("int32", "i4", "<i4", "i")
_INDEX_OPTIONS = {"indices", "repeats"}
_HEAP = 16 << 20
_array, _int32, _vectorized = np.asarray, np.int32, np.vectorize.__call__


def _widened(result):
    if isinstance(result, _ARRAYS):
        return result.astype(_INT64) if result.dtype.char == _DEFAULT else result
    return type(result)(map(_widened, result)) if type(result) in (tuple, list) else result


def _asks_for_32_bits(value):
    while isinstance(value, list | tuple) and value:
        value = value[0]
    if isinstance(value, str):
        return value in _INT32_NAMES
    kind = value if isinstance(value, np.dtype) else getattr(value, "dtype", None)
    return value is _int32 or (isinstance(kind, np.dtype) and kind.char == _DEFAULT)


def _spelled_out(value):
    return _INT64 if value is int or (type(value) is str and value in ("int", "long")) else value


def _as_index(value):
    is_wide = isinstance(value, np.ndarray) and value.dtype == _INT64
    return narrow if is_wide and ((narrow := value.astype(_int32)) == value).all() else value


class _Wide:
    """A function of numpy whose default integers have 64 bits."""

    def __init__(self, function, name):
        update_wrapper(self, function, updated=())
        self._function, self._name = function, name
        self._gives_indices, self._is_total = name in _INDICES.split(), name in _TOTALS.split()
        self._is_arithmetic = self._is_total or name in _ARITHMETIC.split()

    def __getattr__(self, name):
        found = getattr(self._function, name)
        if name in ("at", "reduceat"):
            return _Wide(found, name)
        return _Wide(found, "dot") if name in ("outer", "reduce", "accumulate") else found

    @property
    def __class__(self):
        return type(self._function)

    def __repr__(self):
        return repr(self._function)

    def __reduce__(self):
        return _Wide, (self._function, self._name)

    def __call__(self, *given, **options):
        args = [_spelled_out(each) for each in given]
        if "dtype" in options:
            options["dtype"] = _spelled_out(options["dtype"])
        elif self._is_arithmetic and args:
            self._widen_operands(args, options)
        elif self._name == "randint" and len(args) < 4:
            options["dtype"] = _INT64
            result = self._function(*args, **options)
            return int(result) if isinstance(result, np.generic) else result
        try:
            result = self._function(*args, **options)
        except TypeError as error:
            if "from dtype('int64') to dtype('int32')" not in str(error):
                raise
            place = 0 if self._name in ("bincount", "choose") else 1
            args[place : place + 1] = map(_as_index, args[place : place + 1])
            options |= {key: _as_index(options[key]) for key in options.keys() & _INDEX_OPTIONS}
            result = self._function(*args, **options)
        if isinstance(result, _ARRAYS) and result.dtype.char != _DEFAULT:
            return result
        is_wanted = not self._gives_indices and any(
            map(_asks_for_32_bits, (*args, *options.values()))
        )
        return result if is_wanted else _widened(result)

    def _widen_operands(self, args, options):
        for place in range(min(len(args), 1 if self._is_total else 2)):
            if type(operand := args[place]) in _SEQUENCES and not _asks_for_32_bits(operand):
                args[place] = _widened(_array(operand))
        if type(args[0]) is int and not any(isinstance(each, _ARRAYS) for each in args):
            args[0] = _widened(_array(args[0]))
        is_small = isinstance(args[0], _ARRAYS) and args[0].dtype.itemsize < 8
        if self._is_total and is_small and len(args) < 3 and args[0].dtype.kind in "biu":
            options["dtype"] = np.uint64 if args[0].dtype.kind == "u" else _INT64


class _ForStudents:
    """An attribute that has another value where a student's code names it."""

    def __init__(self, own, wide):
        self._own, self._wide, self.__doc__ = own, wide, own.__doc__

    def __get__(self, instance, owner):
        frame = sys._getframe(1)
        # Compiled code has no frame, so the frame of a student who called it is at a call.
        if host.is_students(frame) and frame.f_code.co_code[frame.f_lasti] in _LOOKUPS:
            return self._for_student(instance)
        return self._for_library(instance, owner)

    def _for_student(self, instance):
        return self._wide

    def _for_library(self, instance, owner):
        return self._own

    def __set__(self, instance, value):
        self._own = self._wide = value


class _Method(_ForStudents):
    __get__ = _ForStudents.__get__

    def _for_student(self, instance):
        return self._wide if instance is None else MethodType(self._wide, instance)

    def _for_library(self, instance, owner):
        return self._own.__get__(instance, owner)


def _widen_module(module, names, **others):
    wide = {name: _Wide(getattr(module, name), name) for name in names.split()} | others
    attributes = {name: _ForStudents(getattr(module, name), each) for name, each in wide.items()}
    module.__class__ = type("module", (type(module),), attributes)


def _widen_methods(kind, names):
    for name in filter(vars(kind).__contains__, names.split()):
        own = vars(kind)[name]
        setattr(host.unlock(kind), name, _Method(own, _Wide(own, name)))


def _widen_truths(ufunc):
    """Have a boolean array and a Python integer, as in `mask * 1000`, give 64 bits."""
    memory, end = host.words, host.call(b"py_memory", 0)
    truth, narrow, wide = np.dtypes.BoolDType, type(np.dtype(int)), np.dtypes.Int64DType
    integer = next(kind for kind in _all_dtypes(np.dtype) if kind.__name__ == "_PyLongDType")
    fields = memory[id(ufunc) >> 2 : id(ufunc) + type(ufunc).__basicsize__ >> 2]
    places = (at for at in fields if at < end and memory[at + 4 >> 2] == id(dict))
    loops = next(each for each in map(host.object_at, places) if (wide,) * 3 in each)
    # A ufunc remembers each choice of a loop, in front of the types of the operands.
    ufunc(_array([True]), 1), ufunc(1, _array([True]))
    for kinds in ((truth, integer), (integer, truth)):
        choice = pack("4I", id(loops[(narrow,) * 3]), *map(id, kinds), 0)
        at = _HEAP
        while (at := memory.obj.find(choice, at + 1, end)) > 0:
            if not 0 <= at - id(choice) < sys.getsizeof(choice):
                memory[at >> 2] = id(loops[(wide,) * 3])


def _all_dtypes(kind):
    for each in type.__subclasses__(kind):
        yield each
        yield from _all_dtypes(each)


def _equals(kind, other):
    is_default = other is int and host.is_students(sys._getframe(1))
    return is_default or np.dtype.__eq__(kind, other)


def _call_vectorized(self, *args, **options):
    result = _vectorized(self, *args, **options)
    return _widened(result) if host.is_students(sys._getframe(1)) else result


def widen_numpy():
    for ufunc in (np.add, np.subtract, np.multiply, np.power, np.left_shift):
        _widen_truths(ufunc)
    _widen_methods(np.ndarray, f"{_INDICES} {_TOTALS} {_METHODS}")
    _widen_methods(np.random.RandomState, _RANDOM)
    _widen_methods(np.random.Generator, "permutation")
    host.unlock(np.dtypes.Int64DType).__eq__ = _equals
    _widen_module(np.random, _RANDOM)
    _widen_module(np.linalg, "", matrix_power=_Wide(np.linalg.matrix_power, "power"))
    np.vectorize.__call__ = _call_vectorized
    implied = np._core.arrayprint._typelessdata  # the types that a repr does not name
    implied[implied.index(_int32)] = _INT64
    _widen_module(
        np, f"{_INDICES} {_TOTALS} {_ARITHMETIC} {_MAKERS}",
        int_=_INT64, intp=_INT64, long=_INT64, uint=np.uint64, uintp=np.uint64, ulong=np.uint64,
    )  # fmt: skip


def widen_pandas(common):
    """`common` is the module in which pandas reads every dtype that it is given."""
    read = common.pandas_dtype
    common.pandas_dtype = update_wrapper(lambda dtype: read(_spelled_out(dtype)), read)
