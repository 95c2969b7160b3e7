"""Turns a program's `memory.copy` and `memory.fill` into calls of c/layout/layout.c.

wasmtime carries those two out in native code, where a protected page would end the whole sandbox
and not just the program. Each call is as long as the instruction, so no address changes.
"""

import re
from typing import Final

from simcore.sandbox.toolchain.binary import CODE, EXPORTS, IMPORTS, Reader, sections

_REPLACEMENTS: Final = {b"\xfc\x0a\0\0": b"__copy", b"\xfc\x0b\0": b"__fill"}
_BULK: Final = re.compile(b"|".join(_REPLACEMENTS))
_CALL, _BRANCH_TABLE, _TYPED_SELECT, _TRY_TABLE = 0x10, 0x0E, 0x1C, 0x1F
# Any instructions of a fixed shape, but not those two. N stands for a number in LEB128.
_OTHERS: Final = re.compile(
    rb"""(?: [\x02-\x04\x08\x0c\x0d\x10\x12\x20-\x26\x3f-\x42\xd0\xd2] N
    | [\x00\x01\x05\x0a\x0b\x0f\x1a\x1b\x45-\xc4\xd1]
    | [\x11\x13\x28-\x3e] N N | \x43 .{4} | \x44 .{8}
    | \xfc (?: [\x00-\x07] | [\x09\x0d\x0f-\x11] N | [\x08\x0c\x0e] N N )
    | \xfd (?: [\x00-\x0b\x5c\x5d] N N | [\x0c\x0d] .{16} | [\x15-\x22] . | [\x54-\x5b] N N . | N )
    | \xfe (?: \x03 . | . N N ) )*+""".replace(b"N", rb"[\x80-\xff]*+."),
    re.VERBOSE | re.DOTALL,
)


def redirected(program: bytes) -> bytes:
    """Raises ValueError if the program has an instruction that clang does not make."""
    parts, result = dict(sections(program)), bytearray(program)
    exports, code = parts[EXPORTS], parts[CODE]
    numbers = {}
    for _ in range(exports.number()):
        name, _kind = exports.take(exports.number()), exports.byte()
        numbers[name] = exports.number()
    calls = {old: _call(numbers[name], len(old)) for old, name in _REPLACEMENTS.items()}
    exempt = {numbers[name] for name in _REPLACEMENTS.values()}
    first = parts[IMPORTS].number() - 1  # all but the memory are functions
    for function in range(first, first + code.number()):
        end = code.number() + code.at
        if function not in exempt and _BULK.search(program, code.at, end):
            for found in _bulk_instructions(code, end):
                result[found.start() : found.end()] = calls[found[0]]
        code.at = end
    return bytes(result)


def _call(function: int, size: int) -> bytes:
    *low, high = (function >> 7 * place & 127 for place in range(size - 1))
    return bytes([_CALL, *(digit | 128 for digit in low), high])


def _bulk_instructions(body: Reader, end: int) -> list[re.Match[bytes]]:
    """The same bytes can be part of a constant, so this reads every instruction."""
    found = []
    for _ in range(body.number()):
        _count, _type_of_locals = body.number(), body.byte()
    while (others := _OTHERS.match(body.data, body.at, end)) and others.end() < end:
        body.at = others.end()
        if bulk := _BULK.match(body.data, body.at):
            found.append(bulk)
            body.at = bulk.end()
        else:
            _skip_list(body)
    return found


def _skip_list(body: Reader) -> None:
    """An instruction with any number of operands."""
    kind = body.byte()
    if kind == _TRY_TABLE:
        _block_type = body.number()
        for _ in range(body.number()):
            if body.byte() < 2:  # it catches one tag, and not all
                body.number()
            body.number()
    elif kind in (_BRANCH_TABLE, _TYPED_SELECT):
        for _ in range(body.number() + (kind == _BRANCH_TABLE)):
            body.number()
    else:
        raise ValueError(f"unknown instruction {kind:#x}")
