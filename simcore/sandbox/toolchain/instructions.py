"""Reads instructions, and replaces those with which a program could stop the whole sandbox.

Each replacement is as long as the instruction, so no address changes. The functions raise
ValueError or LookupError if they meet code that clang does not make.
"""

import re
from collections.abc import Container, Iterator
from typing import Final

from simcore.sandbox.toolchain import contents
from simcore.sandbox.toolchain.binary import CODE, START, Reader, encoded, sections

_COPY, _FILL, _DROP = b"\xfc\x0a\0\0", b"\xfc\x0b\0", b"\x1a"
_FUNCTIONS: Final = {_COPY: "__copy", _FILL: "__fill"}
_BULK: Final = re.compile(b"|".join(_FUNCTIONS))
_WAIT: Final = re.compile(rb"\xfe[\x01\x02\x81\x82]")
_INDIRECT_CALL: Final = re.compile(rb"\x11")
_UNREACHABLE, _CALL, _BRANCH_TABLE, _TYPED_SELECT, _TRY_TABLE = 0, 0x10, 0x0E, 0x1C, 0x1F
_LONG_TYPES: Final = (0x63, 0x64)


def _pattern(text: bytes) -> re.Pattern[bytes]:
    """M stands for an alignment and an offset, and N for a number in LEB128."""
    text = text.replace(b"M", rb"[\x00-\x3f] N").replace(b"N", rb"[\x80-\xff]*+.")
    return re.compile(text, re.VERBOSE | re.DOTALL)


_ONE_RISKY: Final = (
    rb"\xfc\x0a\x00\x00 | \xfc\x0b\x00 | \xfe[\x01\x02] M | \x11 N N | [\xa8-\xab\xaf\xb1]"
)
_ONE_HARMLESS: Final = rb"""[\x08\x0c\x0d\x10\x12\x20-\x26\x3f-\x42\xd0\xd2] N
    | [\x00\x01\x05\x0a\x0b\x0f\x1a\x1b\x45-\xa7\xac-\xae\xb0\xb2-\xc4\xd1] | [\x28-\x3e] M
    | [\x02-\x04] (?![\x63\x64]) N | \x13 N N | \x43 .{4} | \x44 .{8}
    | \xfc (?: [\x00-\x07] | [\x09\x0d\x0f-\x11] N | [\x08\x0c\x0e] N N )
    | \xfd (?: [\x00-\x0b\x5c\x5d] M | [\x0c\x0d] .{16} | [\x15-\x22] . | [\x54-\x5b] M .
             | [\x0e-\x14\x23-\x53\x5e-\x7f] | [\x80-\xff][\x01\x02] )
    | \xfe (?: \x03 . | [\x00\x10-\x4e] M )"""
_RISKY, _HARMLESS = _pattern(_ONE_RISKY), _pattern(b"(?: %s )*+" % _ONE_HARMLESS)
_ONE: Final = _pattern(_ONE_HARMLESS + b"|" + _ONE_RISKY)
_SEVERAL: Final = _pattern(b"(?: %s | %s )*+" % (_ONE_HARMLESS, _ONE_RISKY))


def with_checked_copies(program: bytes) -> bytes:
    """wasmtime copies and fills memory in native code, which must not meet a protected page.

    So those two instructions become calls of c/layout/layout.c. The start function only fills new
    memory with zeros, which would make the host provide every page of it, so that is dropped.
    """
    result, exports = bytearray(program), contents.exports(program)
    calls = {old: call(exports[name].number, len(old)) for old, name in _FUNCTIONS.items()}
    imported = sum(each.kind == contents.FUNCTION for each in contents.imports(program))
    exempt = {exports[name].number - imported for name in _FUNCTIONS.values()}
    parts = dict(sections(program))
    start = parts[START].number() - imported if START in parts else -1
    for function, found in _find(parts[CODE], _BULK, exempt):
        is_needless = function == start and found[0] == _FILL
        result[found.start() : found.end()] = _DROP * 3 if is_needless else calls[found[0]]
    return bytes(result)


def without_waits(program: bytes) -> bytes:
    """`memory.atomic.wait` would put the sandbox to sleep, so it traps. No library needs it."""
    result = bytearray(program)
    for kind, section in sections(program):
        for _function, found in _find(section, _WAIT) if kind == CODE else ():
            result[found.start() : found.end()] = [_UNREACHABLE] * len(found[0])
    return bytes(result)


def uses(module: bytes, conversions: bytes) -> bool:
    """Whether it converts a floating-point number with one of these opcodes."""
    wanted = re.compile(b"[%s]" % conversions)
    return any(any(_find(section, wanted)) for kind, section in sections(module) if kind == CODE)


def indirect_calls(code: Reader) -> Iterator[tuple[int, slice]]:
    """The type of each, and where the number of its table is."""
    for _function, found in _find(code, _INDIRECT_CALL):
        operands = Reader(code.data, found.start() + 1)
        yield operands.number(), slice(operands.at, found.end())


def read_locals(body: Reader, groups: int) -> int:
    """How many a function declares."""
    count = 0
    for _ in range(groups):
        count += body.number()
        _skip_type(body)
    return count


def read_instructions(body: Reader, end: int) -> list[bytes]:
    found: list[bytes] = []
    while body.at < end and (several := _SEVERAL.match(body.data, body.at, end)):
        found += _ONE.findall(several[0])
        body.at = several.end()
        if body.at < end:
            _skip_list(body)
            found.append(body.data[several.end() : body.at])
    return found


def call(function: int, size: int = 6) -> bytes:
    """The instruction. The linker leaves room for any function's number."""
    return bytes([_CALL]) + encoded(function, size - 1)


def _find(
    code: Reader, start: re.Pattern[bytes], exempt: Container[int] = ()
) -> Iterator[tuple[int, re.Match[bytes]]]:
    for function in range(code.number()):
        end = code.number() + code.at
        if function not in exempt and start.search(code.data, code.at, end):
            risky = _risky_instructions(code, end)
            yield from ((function, each) for each in risky if start.match(each[0]))
        code.at = end


def _risky_instructions(body: Reader, end: int) -> Iterator[re.Match[bytes]]:
    """The same bytes can be part of a constant, so this reads every instruction."""
    read_locals(body, body.number())
    while (harmless := _HARMLESS.match(body.data, body.at, end)) and harmless.end() < end:
        body.at = harmless.end()
        if risky := _RISKY.match(body.data, body.at):
            yield risky
            body.at = risky.end()
        else:
            _skip_list(body)


def _skip_type(body: Reader) -> None:
    if body.data[body.at] in _LONG_TYPES:
        body.byte()
    body.number()


def _skip_list(body: Reader) -> None:
    """An instruction with any number of operands."""
    kind = body.byte()
    if kind == _TRY_TABLE:
        _skip_type(body)
        for _ in range(body.number()):
            if body.byte() < 2:  # it catches one tag, and not all
                body.number()
            body.number()
    elif kind == _BRANCH_TABLE:
        for _ in range(body.number() + 1):
            body.number()
    elif kind == _TYPED_SELECT:
        for _ in range(body.number()):
            _skip_type(body)
    else:
        raise ValueError(f"unknown instruction {kind:#x}")
