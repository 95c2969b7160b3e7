"""Finds the source line of a place in a compiled program, from its DWARF 4 line table."""

import posixpath
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Final, NamedTuple

from simcore.sandbox.toolchain.target import INCLUDE, LIB

_CUSTOM_SECTION, _CODE_SECTION = 0, 10
_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _ADD_PC, _FIXED_PC = 0, 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_MOST_TABLE_BYTES: Final = 2 << 20


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


class _Reader:
    """Raises IndexError or ValueError where the bytes are not what they should be."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def byte(self) -> int:
        self.at += 1
        return self.data[self.at - 1]

    def fixed(self, size: int, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def number(self, *, signed: bool = False) -> int:
        """LEB128."""
        value = 0
        for shift in range(0, 70, 7):
            value |= ((byte := self.byte()) & 127) << shift
            if byte < 128:
                return value - (128 << shift if signed and byte & 64 else 0)
        raise ValueError("a number without end")

    def text(self) -> str:
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode(errors="replace")


class SourceLines:
    """Knows only the student's files. Code inlined from a library has the line of its caller."""

    def __init__(self, binary: bytes) -> None:
        self._code_start, rows = 0, list[tuple[int, Line | None]]()
        with suppress(IndexError, ValueError, ZeroDivisionError):
            table = self._read_sections(_Reader(binary, 8))
            while table.at < len(table.data):
                rows += _rows(_Reader(table.take(table.fixed(4))))
        rows.sort(key=lambda row: row[0])
        self._addresses, self._lines = [row[0] for row in rows], [row[1] for row in rows]

    def _read_sections(self, module: _Reader) -> _Reader:
        while True:
            kind, size = module.byte(), module.number()
            self._code_start = module.at if kind == _CODE_SECTION else self._code_start
            section = _Reader(module.take(size))
            if kind == _CUSTOM_SECTION and section.take(section.number()) == b".debug_line":
                return _Reader(section.take(_MOST_TABLE_BYTES))

    def first(self, offsets: Iterable[int]) -> Line | None:
        """Given the module offsets of a stack's calls, innermost first."""
        for offset in offsets:
            after = bisect_right(self._addresses, offset - self._code_start)
            if after and (line := self._lines[after - 1]):
                return line
        return None


def _files(header: _Reader) -> Iterator[str]:
    """A library's file is given as an empty name."""
    folders = ["", *iter(header.text, "")]
    for name in iter(header.text, ""):
        path = posixpath.normpath(posixpath.join(folders[header.number()], name))
        _date, _size = header.number(), header.number()
        yield "" if path.startswith((f"{INCLUDE}/", f"{LIB}/")) else path


def _rows(unit: _Reader) -> Iterator[tuple[int, Line | None]]:
    """The address at which each line's code starts, and with None where a function ends."""
    _version = unit.fixed(2)
    header = _Reader(unit.take(unit.fixed(4)), 3)
    line_base, line_range, first_special = (
        header.fixed(1, signed=True),
        header.byte(),
        header.byte(),
    )
    operand_counts = header.take(first_special - 1)
    files = ["", *_files(header)]
    address, file, number = 0, 1, 1
    while unit.at < len(unit.data):
        code = unit.byte()
        if code >= first_special:
            address += (code - first_special) // line_range
            number += line_base + (code - first_special) % line_range
        elif code == _EXTENDED:
            extended = _Reader(unit.take(unit.number()))
            if (action := extended.byte()) == _SET_ADDRESS:
                address = extended.fixed(8)
            elif action == _END_SEQUENCE:
                yield address, None
                address, file, number = 0, 1, 1
        elif code == _ADVANCE_LINE:
            number += unit.number(signed=True)
        elif code == _SET_FILE:
            file = unit.number()
        elif code == _ADVANCE_PC:
            address += unit.number()
        elif code == _ADD_PC:
            address += (255 - first_special) // line_range
        elif code == _FIXED_PC:
            address += unit.fixed(2)
        else:
            for _ in range(operand_counts[code - 1]):
                unit.number()
        if (code >= first_special or code == _COPY) and number and files[file]:
            yield address, Line(files[file], number)
