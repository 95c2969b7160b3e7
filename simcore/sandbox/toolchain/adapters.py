"""Lets a program call its functions through pointers of other types, as it can on x86-64.

WebAssembly traps on such a call. So each type of call gets a table of its own, in which a function
of another type is replaced by an adapter. A call of the right type costs nothing more.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Final

from simcore.sandbox.toolchain import contents, instructions
from simcore.sandbox.toolchain.binary import (
    CODE,
    CUSTOM,
    ELEMENTS,
    FUNCTIONS,
    TABLES,
    encoded,
    joined,
    sections,
)
from simcore.sandbox.toolchain.contents import Type
from simcore.sandbox.toolchain.lines import CODE_HAS_MOVED
from simcore.sandbox.toolchain.target import MOST_TABLES

_I32, _I64, _F32, _F64 = 0x7F, 0x7E, 0x7D, 0x7C
_ZEROS: Final = {_I32: b"\x41\0", _I64: b"\x42\0", _F32: b"\x43\0\0\0\0", _F64: b"\x44" + bytes(8)}
_CASTS: Final = {(_I32, _I64): b"\xad", (_I64, _I32): b"\xa7"}
_CALL, _DROP, _GET, _END = b"\x10", b"\x1a", b"\x20", b"\x0b"
_MOST_ADAPTERS, _MOST_ENTRIES = 4000, 200_000
# The library's usual calls of a program's functions. A j is a pointer and an i is an int.
_CALLBACKS: Final = {
    "qsort": "jj:i", "bsearch": "jj:i", "pthread_create": "j:j", "atexit": ":", "signal": "i:",
    "sigaction": "i:", "MPI_Op_create": "jjjj:",
}  # fmt: skip
_LETTERS: Final = bytes.maketrans(b"ij", bytes([_I32, _I64]))


def may_need_adapters(program: bytes, objects: Sequence[bytes | bytearray]) -> bool:
    """Of a dynamic program, which can have none: whether it may mistype a function pointer."""
    if not (wanted := _wanted(program, objects)):
        return False
    types, kinds = contents.types(program), contents.function_types(program)
    calls = instructions.indirect_calls(dict(sections(program))[CODE])
    called = {types[kind] for kind, _table in calls}
    for each in contents.imports(program):
        if letters := _CALLBACKS.get(each.name):
            called.add(Type(*letters.encode().translate(_LETTERS).split(b":")))
    return any({types[kinds[each]]} != called for each in wanted)


def with_adapters(program: bytes, objects: Sequence[bytes | bytearray]) -> bytes:
    if not (wanted := _wanted(program, objects)):
        return program
    parts, (place, table) = dict(sections(program)), contents.table(program)
    types, kinds = contents.types(program), contents.function_types(program)
    calls = list(instructions.indirect_calls(parts[CODE]))
    called = sorted({kind for kind, _table in calls})[: MOST_TABLES - 1]
    if len(called) * len(wanted) > _MOST_ADAPTERS or len(called) * len(table) > _MOST_ENTRIES:
        return program

    added: dict[int, list[bytes]] = {FUNCTIONS: [], TABLES: [], ELEMENTS: [], CODE: []}
    numbers, limits = dict[int, int](), program[parts[TABLES].at + 1 : parts[TABLES].end]
    for kind in called:
        adapters = {}
        for each in wanted:
            if kinds[each] != kind and (body := _adapter(types[kind], each, types[kinds[each]])):
                adapters[each] = len(kinds) + len(added[CODE])
                added[FUNCTIONS].append(encoded(kind))
                added[CODE].append(encoded(len(body)) + body)
        numbers[kind] = len(numbers) + 1
        entries = b"".join(encoded(adapters.get(each, each)) for each in table)
        added[TABLES].append(limits)
        added[ELEMENTS].append(
            b"\2" + encoded(numbers[kind]) + place + b"\0" + encoded(len(table)) + entries
        )
    result = bytearray(program)
    for kind, operand in calls:
        result[operand] = encoded(numbers.get(kind, 0), operand.stop - operand.start)
    return joined(_extended(bytes(result), added))


def _wanted(program: bytes, objects: Sequence[bytes | bytearray]) -> list[int]:
    """The C functions that have an address, and that the student's `objects` name."""
    _place, table = contents.table(program)
    names = contents.function_names(program, set(table))
    return [each for each in table if _is_named_in(names.get(each, b""), objects)]


def _is_named_in(name: bytes, objects: Sequence[bytes | bytearray]) -> bool:
    """What the compiler makes, and what is private to a library, is called correctly."""
    is_plain = name.replace(b"_", b"").isalnum() and not name.startswith(b"_")
    return is_plain and any(encoded(len(name)) + name in each for each in objects)


def _adapter(given: Type, function: int, real: Type) -> bytes | None:
    """Whole numbers travel in one row of registers, and floating-point numbers in another."""
    if not set(b"".join([*given, *real])) <= _ZEROS.keys():
        return None
    rows: tuple[deque[tuple[int, int]], ...] = deque(), deque()
    for number, kind in enumerate(given.parameters):
        rows[kind in (_F32, _F64)].append((number, kind))
    body = b"\0"  # it has no locals
    for wanted in real.parameters:
        if row := rows[wanted in (_F32, _F64)]:
            number, kind = row.popleft()
            body += _GET + encoded(number) + _converted(kind, wanted)
        else:
            body += _ZEROS[wanted]
    body += _CALL + encoded(function)
    if given.results and real.results:
        return body + _converted(real.results[0], given.results[0]) + _END
    return body + _DROP * len(real.results) + b"".join(_ZEROS[k] for k in given.results) + _END


def _converted(kind: int, wanted: int) -> bytes:
    return b"" if kind == wanted else _CASTS.get((kind, wanted), _DROP + _ZEROS[wanted])


def _extended(program: bytes, added: dict[int, list[bytes]]) -> Iterator[tuple[int, bytes]]:
    for kind, section in sections(program):
        if kind not in added:
            yield kind, program[section.at : section.end]
            continue
        start, count = section.at, encoded(section.number() + len(added[kind]))
        yield kind, b"".join([count, program[section.at : section.end], *added[kind]])
        if kind == CODE and len(count) > section.at - start:
            yield CUSTOM, encoded(len(CODE_HAS_MOVED)) + CODE_HAS_MOVED
