"""Dynamic linking, by WebAssembly's convention for it.

A *runtime* is our libraries, linked and translated to machine code once. A dynamic program holds
only the student's code, and names what it needs of a runtime. Memory then holds the guard, the
stack, the runtime's data, the program's data and the heap, in that order.
"""

from collections.abc import Mapping
from typing import Final, NamedTuple

from msgspec import Struct

from simcore.sandbox.toolchain import contents
from simcore.sandbox.toolchain.binary import (
    ELEMENTS,
    GLOBALS,
    IMPORTS,
    TABLES,
    Reader,
    encoded,
    replaced,
    vector,
)
from simcore.sandbox.toolchain.contents import FUNCTION, GLOBAL, Import, Type
from simcore.sandbox.toolchain.target import FIRST_POINTER

MOST_POINTERS: Final = 512
"""A runtime leaves room for this many of the program's functions in its table."""
_PAGE_BYTES: Final = 65536
_STACK_POINTER: Final = "__stack_pointer"
_BASES: Final = ("__memory_base", "__table_base", "__heap_base")
_CONSTANT, _END = b"\x7e\0\x42", b"\x0b"
_TABLE_OF_FUNCTIONS: Final = b"\x70\x05"  # with 64-bit pointers and a maximum


class Symbol(Struct, array_like=True):
    library: str
    """Empty for what the linker makes, such as the stack pointer."""
    address: int
    type: Type | None
    """A function's."""


class Interface(Struct):
    """What a runtime offers."""

    symbols: dict[str, Symbol]
    end: int
    """Of its data."""


class Placed(NamedTuple):
    wasm: bytes
    end: int
    """Of its data."""


def with_all_pointers(runtime: bytes) -> bytes:
    """Gives every function that it exports an address, since a program may ask for any."""
    start, table = contents.table(runtime)
    exported = {each.number for each in contents.exports(runtime).values() if each.kind == FUNCTION}
    table += sorted(exported.difference(table))
    size = encoded(FIRST_POINTER + MOST_POINTERS + len(table))
    elements = b"\0" + start + vector(list(map(encoded, table)))
    tables = vector([_TABLE_OF_FUNCTIONS + size + size])
    return replaced(runtime, {TABLES: tables, ELEMENTS: vector([elements])})


def interface_of(runtime: bytes, libraries: Mapping[str, str]) -> Interface:
    """`libraries` has the library of each name."""
    types, kinds = contents.types(runtime), contents.function_types(runtime)
    values, (_start, table) = contents.constants(runtime), contents.table(runtime)
    pointers = {each: at for at, each in enumerate(table, FIRST_POINTER + MOST_POINTERS)}
    symbols = {"memory": Symbol("", 0, None)}
    for name, (kind, number) in contents.exports(runtime).items():
        library = libraries.get(name, "")
        if kind == FUNCTION:
            symbols[name] = Symbol(library, pointers[number], types[kinds[number]])
        else:
            symbols[name] = Symbol(library, values[number] if kind == GLOBAL else 0, None)
    return Interface(symbols, symbols.pop("__heap_base").address)


def sizes(program: bytes) -> tuple[int, int] | None:
    """The bytes of its data and the number of its function pointers, if it is dynamic."""
    if not (section := contents.custom_section(program, "dylink.0")):
        return None
    _part, _length, size, _alignment = (section.number() for _ in range(4))
    return size, section.number()


def libraries_used(program: bytes, interface: Interface) -> set[str] | None:
    """None if the runtime lacks something, or has a function of that name with another type."""
    types, used = contents.types(program), set()
    for each in contents.imports(program):
        if each.name in _BASES:
            continue
        if not (symbol := interface.symbols.get(each.name)):
            return None
        if each.kind == FUNCTION and (each.owner, types[each.type]) != ("env", symbol.type):
            return None
        if each.kind == GLOBAL and each.owner == "env" and each.name != _STACK_POINTER:
            return None
        used.add(symbol.library)
    return used - {""}


def placed(program: bytes, size: int, interface: Interface) -> Placed:
    """The addresses that it imports become constants, which is faster to start and to run."""
    start = -(-interface.end // _PAGE_BYTES) * _PAGE_BYTES
    end = start + -(-size // 16) * 16
    bases = dict(zip(_BASES, (start, FIRST_POINTER, end), strict=True))
    kept, constants = list[bytes](), list[bytes]()
    for each in contents.imports(program):
        if _is_address(each):
            value = bases[each.name] if each.name in bases else interface.symbols[each.name].address
            constants.append(_CONSTANT + encoded(value, 10) + _END)
        else:
            kept.append(each.entry)
    # They keep their numbers, as the stack pointer is the first global and imports come before it.
    own = [_global(entry) for entry in contents.entries(program, GLOBALS)]
    changes = {IMPORTS: vector(kept), GLOBALS: vector(constants + own)}
    return Placed(replaced(program, changes), end)


def _is_address(wanted: Import) -> bool:
    return wanted.kind == GLOBAL and wanted.name != _STACK_POINTER


def _global(entry: Reader) -> bytes:
    start, _head, _value, _end = entry.at, entry.take(3), entry.number(), entry.byte()
    return entry.data[start : entry.at]
