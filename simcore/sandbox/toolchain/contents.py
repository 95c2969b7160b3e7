"""What a WebAssembly module imports, exports and defines.

Each function raises ValueError or LookupError if the module is damaged.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

from simcore.sandbox.toolchain.binary import (
    CUSTOM,
    ELEMENTS,
    EXPORTS,
    FUNCTIONS,
    GLOBALS,
    IMPORTS,
    TYPES,
    Reader,
    sections,
)

FUNCTION, TABLE, MEMORY, GLOBAL, TAG = range(5)
_FUNCTION_NAMES: Final = 1


class Type(NamedTuple):
    """A function's, with one byte for each value."""

    parameters: bytes
    results: bytes


class Import(NamedTuple):
    owner: str
    name: str
    kind: int
    type: int
    """The number of a function's or a tag's type."""
    entry: bytes
    """All of the above, as it stands in the module."""


class Export(NamedTuple):
    kind: int
    number: int


def entries(module: bytes, wanted: int) -> Iterator[Reader]:
    """The same reader once for each entry of a section. The caller reads the entry."""
    for kind, section in sections(module):
        for _ in range(section.number() if kind == wanted else 0):
            yield section


def custom_section(module: bytes, name: str) -> Reader | None:
    found = (part for kind, part in sections(module) if kind == CUSTOM and part.name() == name)
    return next(found, None)


def types(module: bytes) -> list[Type]:
    found = []
    for entry in entries(module, TYPES):
        _form = entry.byte()
        found.append(Type(entry.take(entry.number()), entry.take(entry.number())))
    return found


def imports(module: bytes) -> list[Import]:
    found = []
    for entry in entries(module, IMPORTS):
        start, owner, name, kind = entry.at, entry.name(), entry.name(), entry.byte()
        entry.at += kind not in (FUNCTION, MEMORY)
        number = entry.number()
        if kind in (TABLE, MEMORY):
            _limits = [entry.number() for _ in range(1 + number % 2)]
        found.append(Import(owner, name, kind, number, module[start : entry.at]))
    return found


def exports(module: bytes) -> dict[str, Export]:
    return {each.name(): Export(each.byte(), each.number()) for each in entries(module, EXPORTS)}


def function_types(module: bytes) -> list[int]:
    """The number of each one's type. Those that it imports come first."""
    imported = [each.type for each in imports(module) if each.kind == FUNCTION]
    return imported + [entry.number() for entry in entries(module, FUNCTIONS)]


def constants(module: bytes) -> list[int]:
    """The first value of each global that it defines. All are whole numbers."""
    found = []
    for entry in entries(module, GLOBALS):
        _type, _is_mutable, _instruction = entry.take(3)
        found.append(entry.number(signed=True))
        _end = entry.byte()
    return found


def table(module: bytes) -> tuple[bytes, list[int]]:
    """The instructions that say where its function pointers start, and their functions."""
    for entry in entries(module, ELEMENTS):
        if entry.byte():
            raise ValueError("an unusual table")
        start, _instruction, _operand, _end = entry.at, entry.byte(), entry.number(), entry.byte()
        return module[start : entry.at], [entry.number() for _ in range(entry.number())]
    return b"", []


def function_names(module: bytes, wanted: set[int]) -> dict[int, bytes]:
    if not wanted or not (section := custom_section(module, "name")):
        return {}
    while section.byte() != _FUNCTION_NAMES:
        section.take(section.number())
    _size, count = section.number(), section.number()
    pairs = ((section.number(), section.take(section.number())) for _ in range(count))
    return {number: name for number, name in pairs if number in wanted}
