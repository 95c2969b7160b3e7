"""Lets a program call its functions through pointers of other types, as it can on x86-64.

WebAssembly traps on such a call. So each type of call gets a table of its own, in which a function
of another type is replaced by an adapter. A call of the right type costs nothing more.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from simcore.sandbox.toolchain import instructions
from simcore.sandbox.toolchain.binary import (
    CODE,
    CUSTOM,
    ELEMENTS,
    FUNCTIONS,
    IMPORTS,
    TABLES,
    TYPES,
    Reader,
    encoded,
    joined,
    sections,
)
from simcore.sandbox.toolchain.lines import CODE_HAS_MOVED
from simcore.sandbox.toolchain.target import MOST_TABLES

_I32, _I64, _F32, _F64 = 0x7F, 0x7E, 0x7D, 0x7C
_ZEROS: Final = {_I32: b"\x41\0", _I64: b"\x42\0", _F32: b"\x43\0\0\0\0", _F64: b"\x44" + bytes(8)}
_CASTS: Final = {(_I32, _I64): b"\xad", (_I64, _I32): b"\xa7"}
_CALL, _DROP, _GET, _END = b"\x10", b"\x1a", b"\x20", b"\x0b"
_FUNCTION_NAMES: Final = 1
_MOST_ADAPTERS, _MOST_ENTRIES = 4000, 200_000


class _Type(NamedTuple):
    parameters: bytes
    results: bytes


def with_adapters(program: bytes, objects: Sequence[bytes | bytearray]) -> bytes:
    """Only for the C functions that the student's `objects` name."""
    parts = dict(sections(program))
    if ELEMENTS not in parts:
        return program
    elements = parts[ELEMENTS]
    if elements.take(3) != b"\1\0\x42":  # one segment, at a constant place of the only table
        return program
    place = b"\x42" + elements.take(2)
    table = [elements.number() for _ in range(elements.number())]
    names = _names(program, set(table))
    wanted = [each for each in table if _is_named_in(names.get(each, b""), objects)]
    if not wanted:
        return program
    types = list(_types(parts[TYPES]))
    own = [parts[FUNCTIONS].number() for _ in range(parts[FUNCTIONS].number())]
    kinds = [*_imported_types(parts[IMPORTS]), *own]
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


def _is_named_in(name: bytes, objects: Sequence[bytes | bytearray]) -> bool:
    """What the compiler makes, and what is private to a library, is called correctly."""
    is_plain = name.replace(b"_", b"").isalnum() and not name.startswith(b"_")
    return is_plain and any(encoded(len(name)) + name in each for each in objects)


def _names(program: bytes, functions: set[int]) -> dict[int, bytes]:
    for kind, section in sections(program):
        if kind == CUSTOM and section.take(section.number()) == b"name":
            while section.byte() != _FUNCTION_NAMES:
                section.take(section.number())
            _size, count = section.number(), section.number()
            pairs = ((section.number(), section.take(section.number())) for _ in range(count))
            return {number: name for number, name in pairs if number in functions}
    return {}


def _types(section: Reader) -> Iterator[_Type]:
    for _ in range(section.number()):
        _form = section.byte()
        yield _Type(section.take(section.number()), section.take(section.number()))


def _imported_types(section: Reader) -> Iterator[int]:
    for _ in range(section.number()):
        _module, _name = section.take(section.number()), section.take(section.number())
        if section.byte():  # the memory
            _flags, _least, _most = section.byte(), section.number(), section.number()
        else:
            yield section.number()


def _adapter(given: _Type, function: int, real: _Type) -> bytes | None:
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
