"""Tcl's syntax: words, substitution and `expr`. Every value is text."""

import operator
import re
from collections.abc import Callable
from typing import Any, Final

from simcore.programs.environments.lmod.scripts import Host, ScriptError, UnsupportedError

_BETWEEN_COMMANDS: Final = re.compile(r"(?:[\s;]+|\\\n|#(?:\\.|[^\n])*+)*+", re.DOTALL)
_BETWEEN_WORDS: Final = re.compile(r"(?:[ \t]+|\\\n)*+")
_SPACE: Final = re.compile(r"(?:\s+|\\\n)*+")
_BRACE: Final = re.compile(r"\\.|[{}]", re.DOTALL)
_PLAIN: Final = re.compile(r'[^\s;"$\\\[\])]+|.', re.DOTALL)
_VARIABLE: Final = re.compile(r"\$(?:\{([^}]{0,200})\}|((?:\w|::)+)(\()?)")
_ESCAPE: Final = re.compile(r"\\(?:(\n[ \t]*)|([0-7]{1,3})|(.?))", re.DOTALL)
_ESCAPED: Final = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMBER: Final = re.compile(r"-?[0-9]{1,18}(\.[0-9]*)?")
_BARE: Final = re.compile(r"[\w.]+")
_SIGN: Final = re.compile(r"\|\||&&|[=!<>]=|(?:eq|ne|in|ni)\b|[-+*/%<>]")
_BINDING: Final = {"||": 1, "&&": 2, "+": 4, "-": 4, "*": 5, "/": 5, "%": 5}
_COMPARING: Final = 3
_OPERATORS: Final[dict[str, Callable[[Any, Any], Any]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "%": operator.mod,
    "/": lambda a, b: a // b if isinstance(a + b, int) else a / b,
    "==": operator.eq, "!=": operator.ne, "eq": operator.eq, "ne": operator.ne,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_TRUTHS: Final = {"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}


def _number(text: str) -> int | float | None:
    found = _NUMBER.fullmatch(text.strip())
    return None if not found else float(text) if found[1] else int(text)


def _truth(text: str) -> bool:
    value = _TRUTHS.get(text.lower(), _number(text))
    if value is None:
        raise ScriptError(f'expected boolean value but got "{text[:60]}"')
    return bool(value)


def as_list(items: list[str]) -> list[str]:
    """Each item as a list spells it."""
    return [item if re.fullmatch(r'[^\s{}"\\]+', item) else f"{{{item}}}" for item in items]


class Tcl:
    """`call` runs one command. An element of an array is a variable such as `name(key)`."""

    def __init__(self, host: Host, call: Callable[[list[str]], str]) -> None:
        self.host, self.call, self.budget = host, call, host.budget
        self.globals: dict[str, str] = {}
        self.locals = self.globals
        self.shared: set[str] = set()  # the names that the running proc declared `global`

    def place(self, name: str) -> tuple[dict[str, str], str]:
        is_global = name.startswith("::") or name.partition("(")[0] in self.shared
        return self.globals if is_global else self.locals, name.removeprefix("::")

    def find(self, name: str) -> str | None:
        variables, name = self.place(name)
        if name.startswith("env(") and name not in variables:
            return self.host.getenv(name[4:-1])
        return variables.get(name)

    def get(self, name: str) -> str:
        if (value := self.find(name)) is None:
            raise ScriptError(f'can\'t read "{name}": no such variable')
        return value

    def set(self, name: str, value: str) -> str:
        variables, name = self.place(name)
        variables[name] = value
        return value

    def run(self, source: str) -> str:
        with self.budget:
            return _Reader(self, source).script()

    def evaluate(self, expression: str) -> str:
        reader = _Reader(self, expression)
        value = reader.expression()
        if rest := expression[reader.at :].strip():
            raise UnsupportedError(f"`{rest[:40]}' in an expression")
        return value

    def holds(self, condition: str) -> bool:
        return _truth(self.evaluate(condition))

    def items(self, text: str) -> list[str]:
        return _Reader(self, text).items()


class _Reader:
    """Runs text as it reads it. While not `live` it only reads, as for the far side of `&&`."""

    def __init__(self, tcl: Tcl, text: str) -> None:
        tcl.budget.allow(len(text))
        self.tcl, self.text, self.at, self.live = tcl, text, 0, True

    def _skip(self, pattern: re.Pattern[str]) -> str:
        self.tcl.budget.charge(2)
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _next(self) -> str:
        return self.text[self.at : self.at + 1]

    def _take(self, character: str) -> bool:
        taken = self._next() == character
        self.at += taken
        return taken

    def _close(self, character: str) -> None:
        if not self._take(character):
            raise ScriptError(f"missing {character}")

    def script(self, closer: str = "") -> str:
        result = ""
        while True:
            self._skip(_BETWEEN_COMMANDS)
            if self._next() in ("", closer):
                return result
            start, words = self.at, []
            try:
                while self._next() not in ("", "\n", ";", closer):
                    words.append(self._word(" \t\n;" + closer))
                    self._skip(_BETWEEN_WORDS)
                result = self.tcl.call(words) if self.live else ""
            except ScriptError as error:
                error.line = self.text.count("\n", 0, start) + 1
                raise

    def items(self) -> list[str]:
        items = []
        self._skip(_SPACE)
        while self._next():
            items.append(self._word(" \t\n", substitutes=False))
            self._skip(_SPACE)
        return items

    def _word(self, stops: str, substitutes: bool = True) -> str:
        if self.text.startswith("{*}", self.at) and self.text[self.at + 3 : self.at + 4].strip():
            raise UnsupportedError("`{*}'")
        if self._next() == "{":
            return self._braced()
        if not self._take('"'):
            return self._until(stops, substitutes)
        word = self._until('"', substitutes)
        self._close('"')
        return word

    def _braced(self) -> str:
        depth, start = 0, self.at
        for found in _BRACE.finditer(self.text, start):
            self.tcl.budget.charge(1)
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            if not depth:
                self.at = found.end()
                return re.sub(r"\\\n[ \t]*", " ", self.text[start + 1 : found.start()])
        raise ScriptError("missing close-brace")

    def _until(self, stops: str, substitutes: bool = True) -> str:
        parts = []
        while (character := self._next()) and character not in stops:
            if character == "\\":
                if " " in stops and self.text.startswith("\\\n", self.at):
                    break
                parts.append(self._escape())
            elif substitutes and character in "$[":
                parts.append(self._substitution())
            else:
                parts.append(self._skip(_PLAIN))
        return self.tcl.budget.join(parts)

    def _escape(self) -> str:
        self.tcl.budget.charge(2)
        found = _ESCAPE.match(self.text, self.at)
        assert found
        self.at = found.end()
        if found[3] in ("x", "u", "U"):
            raise UnsupportedError(f"the escape `{found[0]}'")
        if found[2]:
            return chr(int(found[2], 8))
        return " " if found[1] else _ESCAPED.get(found[3], found[3])

    def _substitution(self) -> str:
        with self.tcl.budget:
            if self._take("["):
                result = self.script("]")
                self._close("]")
                return result
            found = _VARIABLE.match(self.text, self.at)
            if not found:
                return self._skip(_PLAIN)
            self.at, name = found.end(), found[1] or found[2] or ""
            if found[3]:
                name += f"({self._until(')')})"
                self._close(")")
            return self.tcl.get(name) if self.live else ""

    def expression(self, above: int = 0) -> str:
        with self.tcl.budget:
            value = self._operand()
            while True:
                self._skip(_SPACE)
                found = _SIGN.match(self.text, self.at)
                if not found or (binding := _BINDING.get(found[0], _COMPARING)) <= above:
                    return value
                self.at, sign, live = found.end(), found[0], self.live
                if live and sign in ("&&", "||") and _truth(value) == (sign == "||"):
                    self.live = False
                    self.expression(binding)
                    value, self.live = str(int(sign == "||")), True
                else:
                    other = self.expression(binding)
                    value = self._apply(sign, value, other) if live else ""

    def _operand(self) -> str:
        self._skip(_SPACE)
        if self._take("!"):
            value = self.expression(max(_BINDING.values()))
            return str(int(self.live and not _truth(value)))
        if self._take("("):
            value = self.expression()
            self._close(")")
            return value
        if self._next() in ("$", "["):
            return self._substitution()
        if self._next() in ('"', "{"):
            return self._word("")
        word = "-" * self._take("-") + self._skip(_BARE)
        if _number(word) is None and word.lower() not in _TRUTHS:
            raise UnsupportedError(f"`{word or self._next()}' in an expression")
        return word

    def _apply(self, sign: str, a: str, b: str) -> str:
        if sign in ("&&", "||"):
            return str(int(_truth(b)))
        if sign in ("in", "ni"):
            return str(int((a in self.tcl.items(b)) == (sign == "in")))
        numbers = _number(a), _number(b)
        if sign not in _BINDING:
            as_text = None in numbers or sign in ("eq", "ne")
            return str(int(_OPERATORS[sign](*((a, b) if as_text else numbers))))
        if None in numbers or (sign in "/%" and not numbers[1]):
            raise ScriptError(f"cannot calculate {a[:40]} {sign} {b[:40]}")
        return str(_OPERATORS[sign](*numbers))
