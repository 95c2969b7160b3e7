"""The names that an object file defines and needs."""

from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from simcore.sandbox.toolchain import archives, contents
from simcore.sandbox.toolchain.binary import Reader

_FUNCTION, _DATA, _SECTION = 0, 1, 3
_WEAK, _LOCAL, _UNDEFINED, _HAS_NAME = 1, 2, 0x10, 0x40
_SEGMENTS, _TABLE = 5, 8
_DATA_LETTERS: Final = {".bss": "B", ".tbss": "B", ".rodata": "R"}


class Symbol(NamedTuple):
    """`letter` is nm's: T for code, D, B or R for data, W if weak, U if needed, small if static."""

    name: str
    letter: str


def symbols_of(module: bytes) -> list[Symbol]:
    """Raises ValueError or LookupError if it is no object file."""
    if not (section := contents.custom_section(module, "linking")):
        raise ValueError("no object file")
    _version, parts = section.number(), {}
    while section.at < section.end:
        part = section.byte()
        parts[part] = Reader(section.take(section.number()))
    imported = [each.name for each in contents.imports(module) if each.kind == contents.FUNCTION]
    segments = list(_segment_letters(parts[_SEGMENTS])) if _SEGMENTS in parts else []
    return list(_symbols(parts[_TABLE], imported, segments)) if _TABLE in parts else []


def _segment_letters(part: Reader) -> Iterator[str]:
    for _ in range(part.number()):
        name, _alignment, _flags = part.name(), part.number(), part.number()
        yield _DATA_LETTERS.get(f".{name.split('.')[1]}", "D")


def _symbols(table: Reader, imported: list[str], segments: list[str]) -> Iterator[Symbol]:
    for _ in range(table.number()):
        kind, flags, letter = table.byte(), table.number(), "T"
        if kind != _DATA:
            index = table.number()
            has_name = kind != _SECTION and (flags & _HAS_NAME or not flags & _UNDEFINED)
            name = table.name() if has_name else imported[index] if kind == _FUNCTION else ""
        else:
            name = table.name()
            if not flags & _UNDEFINED:
                letter, _offset, _size = segments[table.number()], table.number(), table.number()
        if kind in (_FUNCTION, _DATA):
            letter = "U" if flags & _UNDEFINED else "W" if flags & _WEAK else letter
            yield Symbol(name, letter.lower() if flags & _LOCAL else letter)


class Unit(NamedTuple):
    """One input of a link: an object file, or the members of a library."""

    is_library: bool
    objects: list[tuple[str, list[Symbol]]]


def unit(path: str, data: bytes) -> Unit:
    if not data.startswith(archives.MAGIC):
        return Unit(False, [(path, symbols_of(data))])
    return Unit(
        True, [(f"{path}({name})", symbols_of(each)) for name, each in archives.unpack(data)]
    )


def needed_too_late(units: Iterable[Unit]) -> list[tuple[str, str]]:
    """GNU ld takes from a library only what is needed by then. Gives who misses what."""
    taken_names, passed_over, needed = set[str](), set[str](), {"__main_argc_argv": "", "main": ""}
    for is_library, objects in units:
        left = [(file, each, defined(each)) for file, each in objects]
        while taken := [each for each in left if not is_library or not each[2].isdisjoint(needed)]:
            left = [each for each in left if each not in taken]
            for file, symbols, names in taken:
                taken_names |= names
                needed |= {each.name: file for each in symbols if each.letter == "U"}
            needed = {name: file for name, file in needed.items() if name not in taken_names}
        passed_over.update(*(names for _file, _symbols, names in left))
    return [(file, name) for name, file in needed.items() if name in passed_over]


def defined(symbols: list[Symbol]) -> set[str]:
    return {each.name for each in symbols if each.letter.isupper() and each.letter != "U"}
