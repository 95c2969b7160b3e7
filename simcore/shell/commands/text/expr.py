"""expr."""

import re
from typing import Final

from simcore.shell.command import CommandError, UsageError
from simcore.shell.commands.support.declaring import command
from simcore.shell.commands.support.words import curly
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.regex import RegexError, compile_posix, group
from simcore.shell.text import decode, encode

_MAX_DEPTH: Final = 40
_INTEGER = re.compile(r"-?[0-9]{1,2000}")
_LEVELS = (
    ("|",),
    ("&",),
    ("<", "<=", "=", "==", "!=", ">=", ">"),
    ("+", "-"),
    ("*", "/", "%"),
    (":",),
)
_FUNCTIONS = {"length": 1, "match": 2, "index": 2, "substr": 3}


def _is_true(value: str) -> bool:
    return bool(int(value) if _INTEGER.fullmatch(value) else value)


def _arithmetic(operator: str, left: str, right: str) -> int:
    if not (_INTEGER.fullmatch(left) and _INTEGER.fullmatch(right)):
        raise CommandError("non-integer argument", 2)
    a, b = int(left), int(right)
    if operator in "+-*":
        return a * b if operator == "*" else a + b if operator == "+" else a - b
    if not b:
        raise CommandError("division by zero", 2)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return quotient if operator == "/" else a - quotient * b


class _Expression:
    def __init__(self, proc: Process, words: list[str]) -> None:
        self._proc = proc
        self.rest = words[::-1]
        self._last = ""
        self._depth = 0

    def _take(self) -> str:
        if not self.rest:
            raise CommandError(f"syntax error: missing argument after {curly(self._last)}", 2)
        self._proc.charge(10)
        self._last = self.rest.pop()
        return self._last

    def value(self, level: int = 0) -> str:
        if level == len(_LEVELS):
            self._depth += 1
            if self._depth > _MAX_DEPTH:
                raise CommandError("syntax error: nested too deeply", 2)
            value = self._primary()
            self._depth -= 1
            return value
        value = self.value(level + 1)
        while self.rest and self.rest[-1] in _LEVELS[level]:
            value = self._apply(self._take(), value, self.value(level + 1))
        return value

    def _primary(self) -> str:
        word = self._take()
        if word == "+":
            return self._take()
        if word == ")":
            raise CommandError("syntax error: unexpected ')'", 2)
        if word == "(":
            value = self.value()
            if not self.rest or self.rest[-1] != ")":
                where = (
                    f"instead of {curly(self.rest[-1])}"
                    if self.rest
                    else f"after {curly(self._last)}"
                )
                raise CommandError(f"syntax error: expecting ')' {where}", 2)
            self._take()
            return value
        match word, [self.value(len(_LEVELS)) for _ in range(_FUNCTIONS.get(word, 0))]:
            case "length", [text]:
                return str(len(text))
            case "match", [text, pattern]:
                return self._match(text, pattern)
            case "index", [text, wanted]:
                characters = set(wanted)
                return str(next((at for at, char in enumerate(text, 1) if char in characters), 0))
            case "substr", [text, start, length]:
                valid = all(_INTEGER.fullmatch(n) and int(n) > 0 for n in (start, length))
                return text[int(start) - 1 :][: int(length)] if valid else ""
        return word

    def _match(self, text: str, pattern: str) -> str:
        self._proc.charge(len(pattern))
        try:
            regex = compile_posix(pattern, extended=False)
        except RegexError as error:
            raise CommandError(str(error), 2) from None
        found = regex.search(data := encode(text), self._proc.charge)
        at_start = found and found.span()[0] == 0
        matched = decode(group(data, found, min(regex.groups, 1))) if found and at_start else ""
        return matched if regex.groups else str(len(matched))

    def _apply(self, operator: str, left: str, right: str) -> str:
        if operator == "|":
            return left if _is_true(left) else right if _is_true(right) else "0"
        if operator == "&":
            return left if _is_true(left) and _is_true(right) else "0"
        if operator == ":":
            return self._match(left, right)
        if operator not in _LEVELS[2]:
            return str(_arithmetic(operator, left, right))
        if _INTEGER.fullmatch(left) and _INTEGER.fullmatch(right):
            order = "<" if int(left) < int(right) else ">" if int(left) > int(right) else "="
        else:
            order = "<" if left < right else ">" if left > right else "="
        return str(int(order != "=" if operator == "!=" else order in operator))


@command(
    "expr",
    "work out an expression of whole numbers or text",
    usage="EXPRESSION",
    manual="Each number and sign is a word of its own, and the shell's signs need a backslash: "
    "expr 6 \\* 7. It has + - * / %, comparisons, | and &, TEXT : PATTERN, length, index and "
    "substr. The exit status is 1 if the result is 0 or empty.",
    operands=(),
    usage_status=2,
    raw=True,
)
def expr(proc: Process, args: Args) -> int:
    words = args.operands[args.operands[:1] == ["--"] :]
    if not words:
        raise UsageError("missing operand")
    expression = _Expression(proc, words)
    value = expression.value()
    if expression.rest:
        raise CommandError(f"syntax error: unexpected argument {curly(expression.rest[-1])}", 2)
    proc.print(value)
    return int(not _is_true(value))
