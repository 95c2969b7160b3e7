"""The predefined reductions, as small WebAssembly loops of ours, since Python's would be slow.

A reduction is 16 * operation + type. The operations, from 1, are SUM, PROD, MIN, MAX, LAND, LOR,
LXOR, BAND, BOR and BXOR. The types, from 0, are those of `_TYPES`.
"""

from collections.abc import Callable, Sequence
from functools import cache
from struct import pack
from typing import Final

import wasmtime

from simcore.sandbox.wasm.mpi.operations import MpiError

_TYPES: Final = ("s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "f32", "f64")
_TRUTHS: Final = "({t}.eqz (local.get $a)) ({t}.eqz (local.get $b))"
_OPERATIONS: Final = (
    "{both} {t}.add",
    "{both} {t}.mul",
    "{both} {both} {t}.lt{sign} select",
    "{both} {both} {t}.gt{sign} select",
    f"{_TRUTHS} i32.or i32.eqz {{widen}}",
    f"{_TRUTHS} i32.and i32.eqz {{widen}}",
    f"{_TRUTHS} i32.xor {{widen}}",
    "{both} {t}.and",
    "{both} {t}.or",
    "{both} {t}.xor",
)
_MINUS_ZEROS: Final = {16 + 8: pack("<f", -0.0), 16 + 9: pack("<d", -0.0)}
_LARGEST_TREE: Final = 16
_ROOM: Final = 1 << 20
# Neighbours are combined first, then pairs of them, as in a binomial tree.
_LOOP: Final = """(module (import "" "" (memory 16))
  (func (export "fold") (param $size i32) (param $end i32)
    (local $gap i32) (local $left i32) (local $at i32) (local $a {t}) (local $b {t})
    (local.set $gap (local.get $size))
    (loop $level
      (local.set $left (i32.const 0))
      (loop $pair
        (local.set $at (local.get $left))
        (loop $element
          (local.set $a ({load} (local.get $at)))
          (local.set $b ({load} (i32.add (local.get $at) (local.get $gap))))
          local.get $at {operation} {store}
          (local.set $at (i32.add (local.get $at) (i32.const {width})))
          (br_if $element (i32.lt_u (local.get $at) (i32.add (local.get $left) (local.get $size)))))
        (local.set $left (i32.add (local.get $left) (i32.shl (local.get $gap) (i32.const 1))))
        (br_if $pair (i32.lt_u (i32.add (local.get $left) (local.get $gap)) (local.get $end))))
      (local.set $gap (i32.shl (local.get $gap) (i32.const 1)))
      (br_if $level (i32.lt_u (local.get $gap) (local.get $end))))))"""


@cache
def _workspace() -> tuple[wasmtime.Store, wasmtime.Memory, memoryview]:
    config = wasmtime.Config()
    config.parallel_compilation = False
    store = wasmtime.Store(wasmtime.Engine(config))
    memory = wasmtime.Memory(store, wasmtime.MemoryType(wasmtime.Limits(16, 16)))
    return store, memory, memoryview(memory.get_buffer_ptr(store)).cast("B")


@cache
def _loop(reduction: int) -> Callable[..., object]:
    operation, number = divmod(reduction, 16)
    if not 1 <= operation <= (4 if number >= 8 else len(_OPERATIONS)) or number >= len(_TYPES):
        raise MpiError("the reduction is not defined for this datatype")
    letter, bits = _TYPES[number][0], int(_TYPES[number][1:])
    kind = f"{'f' if letter == 'f' else 'i'}{max(bits, 32)}"
    words = {
        "t": kind,
        "both": "local.get $a local.get $b",
        "sign": "" if letter == "f" else f"_{letter}",
        "widen": "i64.extend_i32_u" if bits == 64 else "",
        "load": f"{kind}.load" + f"{bits}_{letter}" * (bits < 32),
        "store": f"{kind}.store" + str(bits) * (bits < 32),
        "width": bits // 8,
    }
    text = _LOOP.format(operation=_OPERATIONS[operation - 1].format(**words), **words)
    store, memory, _view = _workspace()
    loop = wasmtime.Instance(store, wasmtime.Module(store.engine, text), [memory]).exports(store)
    function = loop["fold"]
    assert isinstance(function, wasmtime.Func)
    return function


def check_reduction(reduction: int) -> None:
    _loop(reduction)


def fold(reduction: int, operands: Sequence[bytes | memoryview]) -> bytes:
    """The operands have the same size."""
    if len(operands) == 1:
        return bytes(operands[0])
    loop, (store, _memory, view) = _loop(reduction), _workspace()
    step, result = (_ROOM // len(operands) - 8) // 8 * 8, []
    for start in range(0, len(operands[0]), step):
        pieces = [operand[start : start + step] for operand in operands]
        size = len(pieces[0])
        view[: size * len(pieces)] = b"".join(pieces)
        loop(store, size, size * len(pieces))
        result.append(bytes(view[:size]))
    return b"".join(result)


def in_order(reduction: int, operands: list[bytes], root: int | None) -> list[bytes]:
    """Arrange the terms of one floating-point sum so that `fold` rounds as Open MPI does.

    Without a `root` it is MPI_Allreduce's. Minus zero, which adds nothing, fills the gaps.
    """
    zero, count = _MINUS_ZEROS.get(reduction, b""), len(operands)
    if not zero or any(len(each) != len(zero) for each in operands):
        return operands
    if root is None:
        paired = 2 * (count - (1 << count.bit_length() - 1))
        return operands[:paired] + [term for each in operands[paired:] for term in (each, zero)]
    operands = operands[root:] + operands[:root]
    if count == 3 and len(zero) == 4:
        return operands[::-1]

    def below(rank: int) -> list[bytes]:
        """A binary tree, in which a rank's children are one and two widths of its level on."""
        terms, width = [operands[rank]], 1 << (rank + 1).bit_length() - 1
        for child in range(rank + width, min(rank + 2 * width + 1, count), width):
            size = max(len(terms), len(others := below(child)))
            terms = [*terms, *[zero] * (size - len(terms)), *others, *[zero] * (size - len(others))]
        return terms

    return below(0) if count <= _LARGEST_TREE else operands
