"""tar --transform."""

import re

from simcore.shell.command import CommandError
from simcore.shell.kernel import Process
from simcore.shell.regex import RegexError, compile_posix, group
from simcore.shell.text import decode, encode


def renamed(proc: Process, expressions: list[str], name: str) -> str:
    for expression in expressions:
        _, *parts = expression.split(expression[1:2] or "/")
        is_known = expression[:1] == "s" and len(parts) == 3 and not parts[2].strip("gix")
        if not is_known or re.search(r"\\[LUlu]", parts[1]):
            raise CommandError("the simulator transforms only with s/OLD/NEW/ and g, i or x", 2)
        name = decode(_substituted(proc, encode(name), *parts))
    return name


def _substituted(proc: Process, name: bytes, pattern: str, template: str, flags: str) -> bytes:
    try:
        regex = compile_posix(pattern, extended="x" in flags, ignore_case="i" in flags)
    except RegexError as error:
        raise CommandError(f"Invalid transform expression: {error}", 2) from None
    pieces, at = list[bytes](), 0
    for found in regex.find_all(name, proc.charge):
        proc.charge(len(template) * (1 + len(name) // 16))
        pieces.append(name[at : found.span()[0]])
        for token in re.findall(r"\\.|.", template, re.DOTALL):
            number = 0 if token == "&" else int(token[1]) if token[1:].isdecimal() else -1
            is_group = 0 <= number <= regex.groups
            pieces.append(group(name, found, number) if is_group else encode(token[-1]))
        at = found.span()[1]
        if "g" not in flags:
            break
    return b"".join(pieces) + name[at:]
