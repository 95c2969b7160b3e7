"""Makes numpy's default integer 64 bits wide, as it is on a cluster.

This build is for 32-bit addresses, and its compiled code relies on 32-bit indices. So only
students' code sees the wider functions below, and the bundled packages keep numpy's own.
`overflow` sees to the narrow arrays that students get from those.
"""

import re
import sys
from array import array
from contextlib import suppress
from functools import update_wrapper
from struct import pack
from types import FunctionType, MethodType

import numpy as np

from _lab import casts, floats, host, overflow
from _lab.disguises import ForStudents, WhenCalled, disguise

_INDICES = """argmax argmin argpartition argsort argwhere bincount count_nonzero diag_indices
digitize flatnonzero histogram indices ix_ lexsort nanargmax nanargmin nonzero ravel_multi_index
searchsorted tril_indices triu_indices unravel_index"""
_TOTALS = """sum prod cumsum cumprod nansum nanprod nancumsum nancumprod cumulative_sum
cumulative_prod trace"""
_ARITHMETIC = """add subtract multiply power square left_shift lcm matmul dot vdot inner outer kron
cross convolve correlate diff polyval tensordot vander polymul vecdot"""
_MAKERS = """append arange array asanyarray asarray ascontiguousarray atleast_1d atleast_2d block
broadcast_to choose clip column_stack concatenate copy delete diag empty empty_like eye flip
frombuffer fromfile fromfunction fromiter full full_like genfromtxt hstack identity iinfo insert
issubdtype linspace loadtxt max meshgrid min ones ones_like pad put ravel repeat reshape roll
select sort split array_split stack take tile transpose tri unique vstack where zeros zeros_like
abs absolute maximum minimum mod floor_divide gcd sign negative
apply_along_axis einsum resize trim_zeros amax amin round tril triu union1d intersect1d
squeeze expand_dims dstack fromstring remainder divmod partition flipud fliplr rot90 result_type
bitwise_and bitwise_or bitwise_xor right_shift fmod setdiff1d logspace geomspace
asfortranarray require can_cast nan_to_num"""
_LINEAR_ALGEBRA = "matrix_power matmul multi_dot outer tensordot vecdot"
_OTHER_UFUNCS = "ceil floor fmax fmin invert positive trunc"
_CONVERTERS = "array asanyarray asarray ascontiguousarray astype"
_SCALARS = "int8 int16 int64 uint8 uint16 uint32 uint64"
_METHODS = "astype view repeat take put choose"
_RANDOM = """binomial choice geometric hypergeometric logseries multinomial negative_binomial
permutation poisson randint random_integers zipf"""
_ARRAYS, _SEQUENCES = (np.ndarray, np.generic), (list, tuple, range)
_HOLDERS = (*_ARRAYS, tuple, list)
_DEFAULT, _INT64 = overflow.NARROW.char, np.int64
_SPELLINGS = {
    "int": _INT64, "long": _INT64, "uint": np.uint64,
    "int32": np.intc, "i4": np.intc, "<i4": np.intc,
}  # fmt: skip
_NAME = 12  # the offset in a type
_INDEX_OPTIONS = {"indices", "repeats"}
_FIELDS, _ARRAY_BYTES, _new_array = 8, np.ndarray.__basicsize__, np.ndarray.__new__
_HEAP = 16 << 20
_array, _int32, _vectorized = np.asarray, np.int32, np.vectorize.__call__


def widened(result):
    if isinstance(result, _ARRAYS):
        return result.astype(_INT64) if result.dtype.char == _DEFAULT else result
    if type(result) in (tuple, list) and any(isinstance(each, _HOLDERS) for each in result[:9]):
        return type(result)(map(widened, result))
    return result


def _with_wide_fields(table):
    if not isinstance(table, np.ndarray) or not table.dtype.names:
        return table
    kinds = ((name, table.dtype[name]) for name in table.dtype.names)
    return table.astype([(name, _INT64 if kind.char == _DEFAULT else kind) for name, kind in kinds])


def _may_mean_32_bits(value):
    """A narrow array may have come from a file, and then it has 32 bits on a cluster too."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    kind = value if isinstance(value, np.dtype) else getattr(value, "dtype", None)
    return isinstance(kind, np.dtype) and kind.char == _DEFAULT


def spelled_out(value):
    if type(value) is str:
        return _SPELLINGS.get(value, value)
    return _INT64 if value is int else value


def _spelled_out_fields(dtype):
    if type(dtype) is list:
        return [
            (each[0], _spelled_out_fields(each[1]), *each[2:]) if type(each) is tuple else each
            for each in dtype
        ]
    if type(dtype) is dict and "formats" in dtype:
        return dtype | {"formats": list(map(spelled_out, dtype["formats"]))}
    if type(dtype) is str and "," in dtype:
        return re.sub(r"\b(int|long)\b", "i8", dtype)
    if type(dtype) is str and dtype in ("l", "L", "p", "P"):
        return "q" if dtype.islower() else "Q"
    return spelled_out(dtype)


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
        self._converts = 0 if name in _CONVERTERS.split() else {"full": 1, "full_like": 1}.get(name)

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
        args = [spelled_out(each) for each in given]
        if "dtype" in options:
            options["dtype"] = _spelled_out_fields(options["dtype"])
        elif self._is_arithmetic and args:
            self._widen_operands(args, options)
        elif self._name == "einsum":
            args[1:] = (widened(_array(x)) if type(x) in _SEQUENCES else x for x in args[1:])
        elif self._name == "randint" and len(args) < 4:
            options["dtype"] = _INT64
            result = self._function(*args, **options)
            return int(result) if isinstance(result, np.generic) else result
        try:
            result = self._call_checked(args, options)
        except OverflowError:
            is_ours = type(self._function) is np.ufunc or self._name in ("where", "full_like")
            if not is_ours or "out" in options or not overflow.are_default(args):
                raise
            args = [_INT64(each) if type(each) is int else widened(each) for each in args]
            result = self._function(*args, **options)
        except TypeError as error:
            if "from dtype('int64') to dtype('int32')" not in str(error):
                raise
            place = 0 if self._name in ("bincount", "choose") else 1
            args[place : place + 1] = map(_as_index, args[place : place + 1])
            options |= {key: _as_index(options[key]) for key in options.keys() & _INDEX_OPTIONS}
            result = self._function(*args, **options)
        if self._converts is not None and len(args) > self._converts:
            result = casts.mended(args[self._converts], result)
        if type(self._function) is np.ufunc:
            operands = *args, *options.values()
            if type(result) is tuple:
                result = tuple(overflow.retyped(each, operands) for each in result)
            result = overflow.retyped(result, operands)
        if self._name == "genfromtxt" and options.get("dtype", float) is None:
            result = _with_wide_fields(result)
        if isinstance(result, _ARRAYS) and result.dtype.char != _DEFAULT:
            return result
        is_wanted = not self._gives_indices and any(
            map(_may_mean_32_bits, (*args, *options.values()))
        )
        # A third argument may be where the result goes, which must not be updated twice.
        if is_wanted and (self._name == "einsum" or (self._is_arithmetic and len(args) < 3)):
            return overflow.fitting(result, self._function, args, options)
        return result if is_wanted else widened(result)

    def _call_checked(self, args, options):
        if self._name == "at" and overflow.is_narrow(args[0]):
            self._function(wide := widened(args[0]), *args[1:])
            return overflow.store(args[0], wide)
        if type(self._function) is np.ufunc and overflow.is_narrow(out := options.get("out")):
            wide = self._function(*map(widened, args), **options | {"out": widened(out)})
            overflow.store(out, wide)
            return out
        return self._function(*args, **options)

    def _widen_operands(self, args, options):
        for place in range(min(len(args), 1 if self._is_total else 2)):
            if type(operand := args[place]) in _SEQUENCES and not _may_mean_32_bits(operand):
                args[place] = widened(_array(operand))
        if type(args[0]) is int and not any(isinstance(each, _ARRAYS) for each in args):
            args[0] = widened(_array(args[0]))
        is_small = isinstance(args[0], _ARRAYS) and args[0].dtype.itemsize < 8
        if self._is_total and is_small and len(args) < 3 and args[0].dtype.kind in "biu":
            options["dtype"] = np.uint64 if args[0].dtype.kind == "u" else _INT64


class _Rechecked(_Wide):
    """Any other function. If lists of integers give 32 bits, it is called again with arrays."""

    def __reduce__(self):
        return _Rechecked, (self._function, self._name)

    def __call__(self, *given, **options):
        args = [_INT64 if each is int else each for each in given]
        if "dtype" in options:
            options["dtype"] = _spelled_out_fields(options["dtype"])
        result = self._function(*args, **options)
        if not overflow.is_narrow(result) or any(
            map(_may_mean_32_bits, (*args, *options.values()))
        ):
            return result
        if args and _holds_plain_integers(args[0]):
            rest = (_as_wide(each) if type(each) is list else each for each in args[1:])
            with suppress(TypeError, ValueError):
                result = self._function(_as_wide(args[0]), *rest, **options)
        return widened(result)


def _as_wide(numbers):
    return widened(_array(numbers)) if _holds_plain_integers(numbers) else numbers


def _other_functions(module):
    names = [name for name, each in vars(module).items() if type(each) is type(np.sum)]
    names += _OTHER_UFUNCS.split() * (module is np)
    return {name: _Rechecked(getattr(module, name), name) for name in names}


def _converting(kind):
    def convert(*args, **options):
        result = kind(*args, **options)
        return casts.mended(args[0], result) if args else result

    return convert


def _start_array(self, *args, **options):
    """`ndarray.__new__` cannot be replaced, so a narrow array changes places with a wide one."""
    is_plain = type(self).__new__ is _new_array and host.is_students(sys._getframe(1))
    if is_plain and (self.dtype.char == _DEFAULT or self.dtype.names):
        if "dtype" in options:
            options["dtype"] = _spelled_out_fields(options["dtype"])
        args = *args[:1], *map(_spelled_out_fields, args[1:2]), *args[2:]
        wide, words = _new_array(type(self), *args, **options), host.words
        own, other = (slice(id(a) + _FIELDS >> 2, id(a) + _ARRAY_BYTES >> 2) for a in (self, wide))
        kept = array("I", words[own])
        words[own], words[other] = words[other], kept


class _WideDtype(_Wide):
    def __call__(self, dtype, *args, **options):
        return self._function(_spelled_out_fields(dtype), *args, **options)

    def __instancecheck__(self, value):
        return isinstance(value, self._function)

    def __getitem__(self, scalar):
        return self._function[scalar]

    def __or__(self, other):
        return self._function | other

    __ror__ = __or__


class _Watched(_Wide):
    """A function of floating-point numbers, which warns as it does on a cluster."""

    def __reduce__(self):
        return _Watched, (self._function, self._name)

    def __call__(self, *args, **options):
        result = self._function(*args, **options)
        if not options:
            floats.check(self._function.__name__, args, result, sys._getframe(1))
        return result


class _WideGrid:
    """An object such as `np.mgrid`, which makes an array when it is indexed."""

    def __init__(self, own):
        self._own = own

    def __getitem__(self, key):
        return self._own[key] if _may_mean_32_bits(key) else widened(self._own[key])


class _Method(ForStudents):
    __get__ = ForStudents.__get__

    def _for_student(self, instance):
        return self._wide if instance is None else MethodType(self._wide, instance)

    def _for_library(self, instance, owner):
        return self._own.__get__(instance, owner)


class _Int32(ForStudents):
    def __get__(self, instance, owner):
        """pickle, too, must find a student's type under its name."""
        frame = sys._getframe(1)
        is_pickling = frame.f_code.co_filename.endswith("multiprocessing/reduction.py")
        return self._wide if is_pickling or host.is_students(frame) else self._own


def _widen_module(module, names, **others):
    disguise(
        module, **{name: _Wide(getattr(module, name), name) for name in names.split()} | others
    )


def _widen_methods(kind, names):
    for name in filter(vars(kind).__contains__, names.split()):
        own = vars(kind)[name]
        setattr(host.unlock(kind), name, _Method(own, _Wide(own, name)))


def _widen_data(kind, name, *, has_data=True):
    """Have a class take `int`, and a list of integers that it is made from, as 64 bits wide."""
    make = getattr(kind, name)

    def make_wide(first, *args, **options):
        if host.is_students(sys._getframe(1)):
            args = *args[:1], *map(_spelled_out_fields, args[1:2]), *args[2:]
            options |= {
                key: _spelled_out_fields(options[key]) for key in options.keys() & {"dtype"}
            }
        if args and has_data and type(args[0]) in _SEQUENCES:
            args = _as_wide(args[0]), *args[1:]
        return make(first, *args, **options)

    setattr(kind, name, update_wrapper(make_wide, make))


def _holds_plain_integers(value):
    return (
        all(map(_holds_plain_integers, value)) if type(value) in _SEQUENCES else type(value) is int
    )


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
    return widened(result) if host.is_students(sys._getframe(1)) else result


def widen_numpy():
    overflow.check_numpy()
    floats.check_division()
    for ufunc in (np.add, np.subtract, np.multiply, np.power, np.left_shift):
        _widen_truths(ufunc)
    _widen_methods(np.ndarray, f"{_INDICES} {_TOTALS} {_METHODS}")
    _widen_methods(np.random.RandomState, _RANDOM)
    _widen_methods(np.generic, "astype")
    _widen_methods(np.random.Generator, "choice integers permutation permuted")
    host.unlock(np.dtypes.Int64DType).__eq__ = _equals
    _widen_module(np.random, _RANDOM)
    products = {name: _Wide(getattr(np.linalg, name), "dot") for name in _LINEAR_ALGEBRA.split()}
    disguise(np.linalg, **_other_functions(np.linalg) | products)
    others = _other_functions(np)
    np.ndarray.__init__ = _start_array
    for kind in (np.memmap, np.recarray):
        _widen_data(kind, "__new__", has_data=False)
    _widen_data(np.matrix, "__new__")
    _widen_data(np.poly1d, "__init__")
    np.vectorize.__call__ = _call_vectorized
    implied = np._core.arrayprint._typelessdata  # the types that a repr does not name
    implied[implied.index(_int32)] = _INT64
    named = f"{_INDICES} {_TOTALS} {_ARITHMETIC} {_MAKERS} promote_types"
    _widen_module(
        np, named, **{name: each for name, each in others.items() if name not in named.split()},
        int_=_INT64, intp=_INT64, long=_INT64, uint=np.uint64, uintp=np.uint64, ulong=np.uint64,
        dtype=_WideDtype(np.dtype, "dtype"),
        **{name: _Watched(getattr(np, name), name) for name in floats.FUNCTIONS.split()},
        **{name: _WideGrid(getattr(np, name)) for name in ("r_", "c_", "mgrid", "ogrid")},
    )  # fmt: skip
    host.words[id(np.intc) + _NAME >> 2] = host.words[id(_int32) + _NAME >> 2]
    for name in _SCALARS.split():
        setattr(type(np), name, WhenCalled(kind := getattr(np, name), _converting(kind)))
    type(np).int32 = _Int32(_int32, np.intc)


def widen_pandas(common):
    """`common` is the module in which pandas reads every dtype that it is given."""
    read = common.pandas_dtype
    common.pandas_dtype = update_wrapper(lambda dtype: read(spelled_out(dtype)), read)


def widen_masked(masked):
    _widen_data(masked.MaskedArray, "__new__")
    makers = [name for name in masked.__all__ if name.startswith("masked_")]
    makers = [name for name in makers if type(getattr(masked, name)) is FunctionType]
    _widen_module(masked, f"arange array asarray ones zeros {' '.join(makers)}")


def widen_sparse(utilities):
    """scipy's sparse matrices ask this module for the type of each sum and product."""
    upcast, read = utilities.upcast, utilities.getdtype
    utilities.getdtype = lambda dtype, *args, **options: read(spelled_out(dtype), *args, **options)

    def wide_upcast(*kinds):
        is_default = any(np.dtype(kind).char == _DEFAULT for kind in kinds)
        return upcast(*kinds, _INT64) if is_default else upcast(*kinds)

    def get_wide_data(given, dtype=None, *args, _own=utilities.getdata, **options):
        data = _own(given, dtype, *args, **options)
        return widened(data) if type(given) in _SEQUENCES and dtype is None else data

    utilities.upcast, utilities.getdata = wide_upcast, get_wide_data
