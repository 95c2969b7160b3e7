"""Finds the source line of a place in a compiled program, from its DWARF 4 line table."""

import posixpath
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Final, NamedTuple

from simcore.sandbox.toolchain.binary import CODE, CUSTOM, Reader, sections
from simcore.sandbox.toolchain.target import INCLUDE, LIB

_EXTENDED, _COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE, _ADD_PC, _FIXED_PC = 0, 1, 2, 3, 4, 8, 9
_END_SEQUENCE, _SET_ADDRESS = 1, 2
_MOST_TABLE_BYTES: Final = 2 << 20
CODE_HAS_MOVED: Final = b"batchlab.moved"
"""The name of a section which says that the code is a byte further on than the table has it."""


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


class SourceLines:
    """Knows only the student's files. Code inlined from a library has the line of its caller."""

    def __init__(self, binary: bytes) -> None:
        self._code_start, rows = 0, list[tuple[int, Line | None]]()
        with suppress(IndexError, ValueError, ZeroDivisionError):
            table = self._read_sections(binary)
            while table.at < len(table.data):
                rows += _rows(Reader(table.take(table.fixed(4))))
        rows.sort(key=lambda row: row[0])
        self._addresses, self._lines = [row[0] for row in rows], [row[1] for row in rows]

    def _read_sections(self, binary: bytes) -> Reader:
        for kind, section in sections(binary):
            self._code_start = section.at if kind == CODE else self._code_start
            name = section.take(section.number()) if kind == CUSTOM else b""
            self._code_start += name == CODE_HAS_MOVED
            if name == b".debug_line":
                return Reader(section.take(min(section.end - section.at, _MOST_TABLE_BYTES)))
        return Reader(b"")

    def first(self, offsets: Iterable[int]) -> Line | None:
        """Given the module offsets of a stack's calls, innermost first."""
        for offset in offsets:
            after = bisect_right(self._addresses, offset - self._code_start)
            if after and (line := self._lines[after - 1]):
                return line
        return None


def _files(header: Reader) -> Iterator[str]:
    """A library's file is given as an empty name."""
    folders = ["", *iter(header.text, "")]
    for name in iter(header.text, ""):
        path = posixpath.normpath(posixpath.join(folders[header.number()], name))
        _date, _size = header.number(), header.number()
        yield "" if path.startswith((f"{INCLUDE}/", f"{LIB}/")) else path


def _rows(unit: Reader) -> Iterator[tuple[int, Line | None]]:
    """The address at which each line's code starts, and with None where a function ends."""
    _version = unit.fixed(2)
    header = Reader(unit.take(unit.fixed(4)), 3)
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
            extended = Reader(unit.take(unit.number()))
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
