"""Datatypes, reductions, and the ways in which a call can name a buffer."""

import math
import operator
import struct
from functools import reduce
from itertools import accumulate, product

from _lab import host

from mpi4py._errors import MPIError

ORDER_C, ORDER_FORTRAN, ORDER_F = 0, 1, 1
IN_PLACE = type("InPlaceType", (), {"__repr__": lambda self: "IN_PLACE"})()
_HOST_TYPES = "bBhHiIqQfd"


class Datatype:
    """`blocks` are the (offset, size) of its bytes, and `code` is `struct`'s for its elements."""

    def __init__(self, name, code, blocks=None, extent=None):
        self.name, self.code = name, code
        self.blocks = [(0, struct.calcsize(code))] if blocks is None else blocks
        self.size = sum(size for _, size in self.blocks)
        self.extent = extent or max((at + size for at, size in self.blocks), default=0)
        self.alignment, self.lb = struct.calcsize(code[0]), 0
        self.is_plain = self.blocks == [(0, self.extent)]

    @classmethod
    def Create_struct(cls, blocklengths, displacements, datatypes):
        blocks, alignment, end = [], 1, 0
        for length, start, kind in zip(blocklengths, displacements, datatypes, strict=True):
            start, length = int(start), int(length)
            alignment, end = max(alignment, kind.alignment), max(end, start + length * kind.extent)
            if kind.is_plain:
                blocks.append((start, length * kind.size))
            else:
                places = range(start, start + length * kind.extent, kind.extent)
                blocks += [(place + at, size) for place in places for at, size in kind.blocks]
        codes = {kind.code for kind in datatypes}
        made = cls("", codes.pop() if len(codes) == 1 else "B", blocks, end + -end % alignment)
        made.alignment = alignment
        return made

    def Create_hindexed(self, blocklengths, displacements):
        return self.Create_struct(blocklengths, displacements, [self] * len(blocklengths))

    def Create_hvector(self, count, blocklength, stride):
        return self.Create_hindexed([blocklength] * count, [n * stride for n in range(count)])

    def Create_indexed_block(self, blocklength, displacements):
        return self._at(displacements, [blocklength] * len(displacements))

    def Create_hindexed_block(self, blocklength, displacements):
        return self.Create_hindexed([blocklength] * len(displacements), displacements)

    def _at(self, offsets, lengths):
        return self.Create_hindexed(lengths, [offset * self.extent for offset in offsets])

    def Create_contiguous(self, count):
        return self._at([0], [count])

    def Create_vector(self, count, blocklength, stride):
        return self._at([each * stride for each in range(count)], [blocklength] * count)

    def Create_indexed(self, blocklengths, displacements):
        return self._at(displacements, blocklengths)

    def Create_subarray(self, sizes, subsizes, starts, order=ORDER_C):
        if order == ORDER_FORTRAN:
            sizes, subsizes, starts = sizes[::-1], subsizes[::-1], starts[::-1]
        rows = product(*(range(a, a + n) for a, n in zip(starts[:-1], subsizes, strict=False)))
        strides = [math.prod(sizes[axis + 1 :]) for axis in range(len(sizes) - 1)]
        offsets = [sum(map(operator.mul, row, strides)) + starts[-1] for row in rows]
        part = self._at(offsets, [subsizes[-1]] * len(offsets))
        return part.Create_resized(0, math.prod(sizes) * self.extent)

    def Create_resized(self, lb, extent):
        resized = Datatype("", self.code, self.blocks, extent)
        resized.lb = lb
        return resized

    def Commit(self):
        return self

    Dup = Commit

    def Free(self):
        pass

    def Get_size(self):
        return self.size

    def Get_extent(self):
        return self.lb, self.extent

    def Get_true_extent(self):
        start = min((at for at, _size in self.blocks), default=0)
        return start, max((at + size for at, size in self.blocks), default=0) - start

    def Get_name(self):
        return self.name

    def Set_name(self, name):
        self.name = name

    def Pack_size(self, count, comm):
        return count * self.size

    def Pack(self, inbuf, outbuf, position, comm):
        given = Message([inbuf, self])
        memoryview(outbuf).cast("B")[position : position + given.size] = given.content
        return position + given.size

    def Unpack(self, inbuf, position, outbuf, comm):
        room = Message([outbuf, self], is_written=True)
        room.content[:] = memoryview(inbuf).cast("B")[position : position + room.size]
        room.finish()
        return position + room.size

    free, Resized = Free, Create_resized
    ub = property(lambda self: self.lb + self.extent)


_CODES = {
    "b": "CHAR SIGNED_CHAR INT8_T CHARACTER",
    "B": "BYTE UNSIGNED_CHAR UINT8_T PACKED",
    "h": "SHORT INT16_T",
    "H": "UNSIGNED_SHORT UINT16_T",
    "i": "INT INTEGER INT32_T INTEGER4 SIGNED_INT",
    "I": "UNSIGNED UNSIGNED_INT UINT32_T",
    "q": "LONG LONG_LONG INT64_T AINT OFFSET COUNT INTEGER8",
    "Q": "UNSIGNED_LONG UNSIGNED_LONG_LONG UINT64_T",
    "f": "FLOAT REAL REAL4",
    "d": "DOUBLE DOUBLE_PRECISION REAL8",
    "?": "C_BOOL BOOL CXX_BOOL",
    "ff": "C_FLOAT_COMPLEX COMPLEX COMPLEX8 C_COMPLEX CXX_FLOAT_COMPLEX",
    "dd": "C_DOUBLE_COMPLEX DOUBLE_COMPLEX COMPLEX16 CXX_DOUBLE_COMPLEX",
}
DATATYPES = {
    name: Datatype(f"MPI_{name}", code) for code, names in _CODES.items() for name in names.split()
}
_PAIRS = {"FLOAT_INT": "f", "DOUBLE_INT": "d", "LONG_INT": "q", "INT_INT": "i", "TWOINT": "i"}
DATATYPES |= {
    name: Datatype(f"MPI_{name}", f"{code}i", extent=2 * struct.calcsize(code))
    for name, code in _PAIRS.items()
}
BY_FORMAT = {code: DATATYPES[names.split()[0]] for code, names in _CODES.items()}
BY_FORMAT |= {"l": BY_FORMAT["i"], "L": BY_FORMAT["I"], "c": BY_FORMAT["b"]}
BY_FORMAT |= {"Zf": BY_FORMAT["ff"], "Zd": BY_FORMAT["dd"]}


class Op:
    """`number` is the host's. `combine` is for objects, and `function` for buffers."""

    def __init__(self, combine, number=0, function=None):
        self._combine, self.number, self.function = combine, number, function

    @classmethod
    def Create(cls, function, commute=False):
        return cls(lambda first, second: function(first, second, None), 0, function)

    def Free(self):
        pass

    free = Free

    def __call__(self, x, y):
        return self._combine(x, y)

    def for_host(self, kind):
        """0 if it is the student's own."""
        code = "B" if kind.code == "?" else kind.code
        if self.function is None and not (self.number and (len(code) == 1 or self.number == 1)):
            raise MPIError("MPI_ERR_OP: invalid reduce operation")
        return self.number and 16 * self.number + _HOST_TYPES.index(code[0])

    def fold(self, operands, size, kind):
        def step(first, second):
            self.function(first, second, kind)
            return second

        return reduce(step, (operands[at : at + size] for at in range(0, len(operands), size)))


def _of_pairs(choose):
    def function(first, second, kind):
        if kind.code[1:] != "i":
            raise MPIError("MPI_ERR_OP: invalid reduce operation")
        for at in range(0, len(first), kind.size):
            pairs = (struct.unpack_from(kind.code, each, at) for each in (first, second))
            struct.pack_into(kind.code, second, at, *choose(*pairs))

    return Op(choose, 0, function)


_COMBINATIONS = {
    "SUM": operator.add, "PROD": operator.mul, "MIN": lambda x, y: y if y < x else x,
    "MAX": lambda x, y: y if y > x else x, "LAND": lambda x, y: x and y, "LOR": lambda x, y: x or y,
    "LXOR": lambda x, y: bool(x) != bool(y), "BAND": operator.and_, "BOR": operator.or_,
    "BXOR": operator.xor,
}  # fmt: skip
OPS = {name: Op(each, number) for number, (name, each) in enumerate(_COMBINATIONS.items(), 1)}
OPS["MINLOC"] = _of_pairs(lambda x, y: tuple(min(x, y)))
OPS["MAXLOC"] = _of_pairs(lambda x, y: tuple(max(x, y, key=lambda pair: (pair[0], -pair[1]))))
OPS["NO_OP"] = Op(lambda x, y: x)
OPS["REPLACE"] = Op(lambda x, y: y)


class Message:
    """The bytes that a call sends or receives. A derived datatype's pass through a copy.

    With `ranks`, the buffer has a block for each, and with `is_uneven` a count and a place too.
    """

    def __init__(self, spec, *, is_written=False, ranks=1, is_uneven=False):
        buffer, *details = spec if isinstance(spec, list | tuple) else [spec]
        view = memoryview(b"" if buffer is None else buffer)
        if not view.contiguous:
            raise BufferError("dlpack: buffer is not contiguous")
        if is_written and view.readonly and view.nbytes:
            raise BufferError("Object is not writable.")
        kind = details.pop() if details and isinstance(details[-1], Datatype | str) else view.format
        self.kind = kind = kind if isinstance(kind, Datatype) else BY_FORMAT[kind.lstrip("@=<")]
        self._view, self.address, self.parts, self._staged = view, host.address(view), None, None
        span = max((at + size for at, size in kind.blocks), default=0)
        room = (view.nbytes - span) // (kind.extent or 1) + 1 if view.nbytes >= span else 0
        if len(details) == 1 and isinstance(details[0], tuple) and len(details[0]) == 2:
            details = list(details[0])
        counts, places = (*details, None, None)[:2]
        if is_uneven:
            count = self._divide(counts, places, room, ranks)
            self.size = count * kind.size
        else:
            if counts is None and room % ranks:
                raise ValueError(
                    f"message: cannot infer count, number of entries {room} is not a multiple of "
                    f"required number of blocks {ranks}"
                )
            self.size = (room // ranks if counts is None else counts) * kind.size
            self.address += (places or 0) * kind.extent
            count = (self.size // (kind.size or 1)) * ranks + (places or 0)
        if count > room:
            raise MPIError("MPI_ERR_BUFFER: the count reaches past the end of the buffer")
        if not kind.is_plain:
            self._stage(count, is_written)

    def _divide(self, counts, places, room, ranks):
        if counts is None:
            counts = [room // ranks + (rank < room % ranks) for rank in range(ranks)]
        counts = list(map(int, counts)) if hasattr(counts, "__len__") else [counts] * ranks
        places = [0, *accumulate(counts[:-1])] if places is None else list(map(int, places))
        if len(counts) != ranks or len(places) != ranks:
            raise ValueError(f"expecting {ranks} items, got {len(counts)}")
        pairs, size = list(zip(places, counts, strict=True)), self.kind.size
        self.parts = [each * size for pair in pairs for each in pair]
        return max(map(sum, pairs))

    def _stage(self, count, is_written):
        kind, start = self.kind, host.address(self._view)
        places = range(start, start + count * kind.extent, kind.extent)
        pieces = [memory(place + at, size) for place in places for at, size in kind.blocks]
        self._copy = bytearray().join(pieces)
        self._staged, self.address = pieces if is_written else None, host.address(self._copy)

    @property
    def content(self):
        return memory(self.address, self.size)

    def finish(self):
        at = 0
        for piece in self._staged or ():
            piece[:], at = self._copy[at : at + len(piece)], at + len(piece)


def memory(address, size):
    return host.words.cast("B")[address : address + size]
