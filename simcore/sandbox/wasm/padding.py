"""Makes a program's fuel a measure of its time.

wasmtime counts one unit of fuel for most instructions, whatever they cost a real core. So each
basic block gets as many more instructions as its cycles call for. They do nothing, and leave no
trace in the machine code but their count.
"""

from array import array
from bisect import bisect_right
from typing import Final

from simcore.sandbox.toolchain import contents
from simcore.sandbox.toolchain.binary import CODE, Reader, encoded, replaced, sections
from simcore.sandbox.toolchain.instructions import call, read_instructions, read_locals
from simcore.sandbox.wasm.cycles import blocks_of

_UNITS_A_CYCLE: Final = 17.6
_UNITS_A_WATCH: Final = 8
"""Room for the arguments of such a call. `threads` takes it off again."""
_WATCHING: Final = (b"__race_access", b"__race_update")
_MOST_BYTES: Final = 32 << 20
_SIZE_BYTES: Final = 5
_FREE: Final = b"\x00\x01\x02\x03\x05\x0b\x0f\x1a"
"""The instructions that wasmtime does not count."""
_ONE_I32, _ZERO, _TEE, _DROP = b"\x01\x7f", b"\x41\0", b"\x22", b"\x1a"


class Origins:
    """Where each basic block starts, in the padded module and in the original."""

    def __init__(self) -> None:
        self.code_start = 0
        self.new = array("I")
        """From the start of the code."""
        self.old = array("I")

    def of(self, offset: int) -> int:
        """Where an instruction was in the original."""
        index = bisect_right(self.new, offset := offset - self.code_start) - 1
        return self.old[index] + offset - self.new[index] if index >= 0 else 0


def padded(wasm: bytes) -> tuple[bytes, Origins]:
    """Raises ValueError or LookupError if it is damaged or too large."""
    types, kinds = contents.types(wasm), contents.function_types(wasm)
    code = dict(sections(wasm))[CODE]
    count = code.number()
    result, origins, watching = bytearray(encoded(count)), Origins(), _watching(wasm, len(kinds))
    for kind in kinds[len(kinds) - count :]:
        end, at = code.number() + code.at, len(result)
        result += bytes(_SIZE_BYTES)
        _pad_function(code, end, len(types[kind].parameters), result, origins, watching)
        result[at : at + _SIZE_BYTES] = encoded(len(result) - at - _SIZE_BYTES, _SIZE_BYTES)
    wasm = replaced(wasm, {CODE: bytes(result)})
    origins.code_start = dict(sections(wasm))[CODE].at
    return wasm, origins


def _watching(wasm: bytes, functions: int) -> set[bytes]:
    """The instructions that call the race detector."""
    is_watched = any(name in wasm for name in _WATCHING)
    names = contents.function_names(wasm, set(range(functions * is_watched)))
    return {call(each) for each in names if names[each] in _WATCHING}


def _pad_function(
    code: Reader, end: int, parameters: int, result: bytearray, origins: Origins,
    watching: set[bytes],
) -> None:  # fmt: skip
    """The padding sets a local variable of its own again and again."""
    groups, declared = code.number(), code.at
    filler = _TEE + encoded(parameters + read_locals(code, groups))
    result += encoded(groups + 1) + code.data[declared : code.at] + _ONE_I32
    at = code.at
    instructions = read_instructions(code, end)
    for block in blocks_of(instructions, watching):
        own = instructions[block.start : block.end]
        missing = round(block.cycles * _UNITS_A_CYCLE)
        for instruction in own:
            missing -= instruction[0] not in _FREE
            missing += _UNITS_A_WATCH * (instruction in watching)
        if len(result) + missing * len(filler) > _MOST_BYTES:
            raise ValueError("too large")
        if missing > 0:
            result += _ZERO + filler * (missing - 1) + _DROP
        origins.new.append(len(result))
        origins.old.append(at)
        result += (original := b"".join(own))
        at += len(original)
