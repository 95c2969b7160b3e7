"""Makes a call of printf whose format does not fit its arguments print what it does on x86-64.

There, each integer has a register of its own whatever its size, and so has each double. So
`printf("%d %d", strlen(s), n)` works. WebAssembly packs arguments, and would print a wrong `n`.
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import Final

_STRING: Final = re.compile(r'^(@[\w.]+) = .* constant \[\d+ x i8\] c"(.*)"', re.MULTILINE)
_CALL: Final = re.compile(r"(.* \(((?:\w+, )+)\.\.\.\) @(?:|f|s|sn|d|as)printf\()(.*)(\)[^)]*)")
_CONVERSION: Final = re.compile(r"%([-+ #0'\d.*]*)([hlLqjzt]*)([a-zA-Z%$])")
_ARGUMENT: Final = re.compile(
    r"(\w+) (?:(?:noundef|nonnull|signext|zeroext|align \d+|\w+\(\d+\)) )*(.*)"
)
_REGISTERS: Final = {"i32": "i", "i64": "i", "ptr": "i", "double": "d", "fp128": "q"}
_CASTS: Final = {
    ("i32", "i64"): "zext", ("i64", "i32"): "trunc", ("ptr", "i32"): "ptrtoint",
    ("ptr", "i64"): "ptrtoint", ("i32", "ptr"): "inttoptr", ("i64", "ptr"): "inttoptr",
}  # fmt: skip


def rewrite(code: str) -> str:
    """`code` is LLVM's text."""
    strings, numbers = dict(_STRING.findall(code)), count()

    def mend(line: str) -> list[str]:
        call = _CALL.fullmatch(line) if "printf(" in line else None
        if not call:
            return [line]
        arguments, fixed = list(_split(call[3])), call[2].count(",")
        wanted = list(_types(strings.get(arguments[fixed - 1].split()[-1], "%$")))
        given = [match.groups() for each in arguments[fixed:] if (match := _ARGUMENT.match(each))]
        if "" in wanted or any(kind not in _REGISTERS for kind, _value in given):
            return [line]
        queues = {r: deque(g for g in given if _REGISTERS[g[0]] == r) for r in _REGISTERS.values()}
        casts, passed = [], arguments[:fixed]
        for kind in wanted:
            queue = queues[_REGISTERS[kind]]
            actual, value = queue.popleft() if queue else (kind, "zeroinitializer")
            if actual != kind:
                cast = f"{_CASTS[actual, kind]} {actual} {value} to {kind}"
                casts.append(f"  {(value := f'%format.{next(numbers)}')} = {cast}")
            passed.append(f"{kind} {value}")
        return [*casts, call[1] + ", ".join(passed) + call[4]]

    return "\n".join(mended for line in code.split("\n") for mended in mend(line))


def _split(arguments: str) -> Iterator[str]:
    depth = start = 0
    for at, character in enumerate(arguments):
        depth += (character in "([{<") - (character in ")]}>")
        if character == "," and not depth:
            yield arguments[start:at].strip()
            start = at + 1
    yield arguments[start:].strip()


def _types(text: str) -> Iterator[str]:
    """Of the arguments that a format takes. An empty one says that they cannot be told."""
    for options, size, letter in _CONVERSION.findall(text):
        yield from ["i32"] * options.count("*")
        if letter in "diouxXc":
            yield "i64" if size.strip("h") and letter != "c" else "i32"
        elif letter in "aAeEfFgG":
            yield "fp128" if size == "L" else "double"
        elif letter not in "%m":
            yield "ptr" if letter in "spn" else ""
