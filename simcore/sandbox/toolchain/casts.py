"""Makes a floating-point number that does not fit an integer type convert as it does on x86-64.

The language leaves that open, but students meet it with negative pixels and indices. x86-64
converts only to signed integers of 32 and 64 bits, so this spells every other conversion with
those, in LLVM's text.
"""

import re
from itertools import count
from typing import Final

from simcore.sandbox.toolchain import instructions

_CONVERSION: Final = re.compile(
    r"(?m)^  (%\S+) = fpto([su])i (<\d+ x )?(float|double)>? (%[^ ,]+) to \S*(?: x )?i(\d+)>?(.*)$"
)
_SMALL_SIGNED: Final = re.compile(
    rb"\(\s*(signed\s+)?char\s*\)|<char>\s*\(|\b(short|int(8|16)_t)\b"
)
# WebAssembly's conversions. C++'s hash tables use the last, so there it proves nothing.
_TO_SIGNED_32, _TO_UNSIGNED, _FLOAT_TO_UNSIGNED_64 = b"\xa8\xaa", b"\xa9\xab\xb1", b"\xaf"


def may_differ(code: bytes, source: bytes | bytearray, *, is_cxx: bool) -> bool:
    """Whether an object file is worth compiling again with `rewrite`."""
    opcodes = _TO_UNSIGNED + (b"" if is_cxx else _FLOAT_TO_UNSIGNED_64)
    return instructions.uses(code, opcodes + _TO_SIGNED_32 * bool(_SMALL_SIGNED.search(source)))


def rewrite(code: str) -> str:
    numbers = count()

    def spell(found: re.Match[str]) -> str:
        result, sign, lanes, real, value, bits, rest = found.groups()

        def of(kind: str) -> str:
            return f"{lanes}{kind}>" if lanes else kind

        def constant(kind: str, text: str) -> str:
            return f"splat ({kind} {text})" if lanes else text

        own, given = f"%cast.{next(numbers)}", f"{of(real)} {value}"
        if (sign, bits) == ("u", "64"):
            half, truth, long = constant(real, "0x43E0000000000000"), of("i1"), of("i64")
            lines = [
                f"{own}.high = fcmp oge {given}, {half}",
                f"{own}.less = fsub {given}, {half}",
                f"{own}.part = select {truth} {own}.high, {of(real)} {own}.less, {given}",
                f"{own}.low = fptosi {of(real)} {own}.part to {long}",
                f"{own}.top = xor {long} {own}.low, {constant('i64', str(-1 << 63))}",
                f"{result} = select {truth} {own}.high, {long} {own}.top, {long} {own}.low",
            ]
        elif bits in ("8", "16") or (sign, bits) == ("u", "32"):
            wide = of("i64" if bits == "32" else "i32")
            lines = [
                f"{own} = fptosi {given} to {wide}",
                f"{result} = trunc {wide} {own} to {of(f'i{bits}')}",
            ]
        else:
            return found[0]
        return "\n".join(f"  {line}{rest}" for line in lines)

    return _CONVERSION.sub(spell, code)
