"""Running bc's statements."""

from decimal import Decimal
from typing import Final

from simcore.shell.commands.bc import numbers
from simcore.shell.commands.bc.numbers import ONE, ZERO, BcRuntimeError
from simcore.shell.commands.bc.syntax import Node, Parser

MAX_WORK: Final = 1_000_000
_MAX_DEPTH: Final = 200
_LIBRARY = ("s", "c", "a", "l", "e")
_SETTINGS = {"scale": (0, numbers.MAX_DIGITS), "ibase": (2, 36), "obase": (2, 10**9)}
_ESCAPES = {"n": "\n", "t": "\t", "q": '"', "\\": "\\", "a": "\a", "b": "\b", "r": "\r"}


class ExhaustedError(Exception):
    pass


class Interpreter:
    """`variables` holds array elements too, as `name[index]`; `functions` holds source text."""

    def __init__(
        self, variables: dict[str, Decimal], functions: dict[str, str], mathlib: bool, width: int
    ) -> None:
        self.variables = variables
        self.output: list[str] = []
        self.warnings: list[str] = []
        self.work = 0
        self.halted = False
        self.function = "(main)"
        self.address = 0
        """How far real bc's byte code would have got, which its messages tell."""
        self._functions = functions
        self._parsed: dict[str, Node] = {}
        self._mathlib = mathlib
        self._width = width
        self._column = 0
        self._depth = 0
        self._shadowed: list[dict[str, Decimal]] = [{}]
        self._returned = ZERO

    @property
    def place(self) -> str:
        return f"(func={self.function}, adr={self.address})"

    def _setting(self, name: str) -> int:
        return int(self.variables[name])

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise ExhaustedError

    def _emit(self, text: str) -> None:
        self._spend(len(text) // 4)
        for char in text:
            if char != "\n" and self._width > 2 and self._column >= self._width - 2:
                self.output.append("\\\n")
                self._column = 0
            self._column = 0 if char == "\n" else self._column + 1
            self.output.append(char)

    def _show(self, value: Decimal) -> None:
        base = self._setting("obase")
        self._spend(numbers.length_of(value) ** 2 // 1000 if base != 10 else 0)
        self.variables["last"] = value
        self._emit(numbers.write_number(value, base))

    def run_line(self, statements: list[Node]) -> None:
        self.function, self._depth, self.address = "(main)", 0, 0
        self._run(("block", statements))

    def _run(self, node: Node) -> str:
        """Returns the keyword that cut the statement short, if one did."""
        self._spend(1)
        self._depth += 1
        jump = self._statement(node)
        self._depth -= 1
        return "halt" if self.halted else jump

    def _statement(self, node: Node) -> str:
        match node:
            case "show", expression:
                value = self._value(expression)
                self.address += 1
                if expression[0] != "assign" and not self.halted:
                    self._show(value)
                    self._emit("\n")
            case "block", statements:
                for statement in statements:
                    if jump := self._run(statement):
                        return jump
            case "if", test, body, otherwise:
                return self._run(body if self._value(test) else otherwise)
            case "for", first, test, step, body:
                self._value(first)
                while self._value(test):
                    jump = self._run(body)
                    if jump not in ("", "continue"):
                        return "" if jump == "break" else jump
                    self._value(step)
            case "text", text:
                self._emit(text)
            case "print", items:
                for item in items:
                    if item[0] == "text":
                        self._emit(_unescape(item[1]))
                    else:
                        self._show(self._value(item))
            case "return", expression:
                self._returned = self._value(expression) if expression else ZERO
                return "return"
            case "auto", names:
                self._shadow(dict.fromkeys(names, ZERO))
            case "define", name, _, _, source:
                self._functions[name], self._parsed[name] = source, node
            case ("halt" | "quit",):
                self.halted = True
            case _:
                return str(node[0])
        return ""

    def _shadow(self, values: dict[str, Decimal]) -> None:
        for name, value in values.items():
            self._shadowed[-1].setdefault(name, self.variables.get(name, ZERO))
            self._store(name, value)

    def _key(self, place: Node) -> str:
        _, name, index = place
        return f"{name}[{numbers.cut(self._value(index), 0)}]" if index else str(name)

    def _store(self, key: str, value: Decimal) -> Decimal:
        if key in _SETTINGS:
            low, high = _SETTINGS[key]
            value = Decimal(min(max(int(value), low), high))
        self.variables[key] = value
        return value

    def _calculate(self, operator: str, left: Decimal, right: Decimal) -> Decimal:
        self.address += 1
        if operator == "^" and numbers.scale_of(right):
            self.warnings.append(f"{self.place}: non-zero scale in exponent")
        result = numbers.calculate(operator, left, right, self._setting("scale"))
        digits = numbers.length_of(result)
        if digits > numbers.MAX_DIGITS:
            raise numbers.too_long()
        self._spend(2 + (digits + len(str(left))) // 20)
        return result

    def _value(self, node: Node | None) -> Decimal:
        if node is None:
            return ONE
        self._spend(1)
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise BcRuntimeError("calls are nested too deeply for the simulator")
        value = self._expression(node)
        self._depth -= 1
        return value

    def _expression(self, node: Node) -> Decimal:
        match node:
            case "number", text:
                self._spend(len(text) ** 2 // 1000)
                self.address += 1 if text in ("0", "1") else len(text) + 2
                return numbers.read_number(text, self._setting("ibase"))
            case "place", _, _:
                self.address += 2
                return self.variables.get(self._key(node), ZERO)
            case "chain", first, rest:
                value = self._value(first)
                for operator, operand in rest:
                    value = self._calculate(operator, value, self._value(operand))
                return value
            case "assign", place, operator, operand:
                key, value = self._key(place), self._value(operand)
                if operator:
                    value = self._calculate(operator, self.variables.get(key, ZERO), value)
                self.address += 2
                return self._store(key, value)
            case "step", place, operator, is_prefix:
                key = self._key(place)
                before = self.variables.get(key, ZERO)
                after = self._store(key, self._calculate(operator, before, ONE))
                return after if is_prefix else before
            case "call", name, arguments:
                return self._call(name, [self._value(argument) for argument in arguments])
        operand = self._value(node[1])
        return -operand if node[0] == "-" else Decimal(not operand)

    def _call(self, name: str, arguments: list[Decimal]) -> Decimal:
        self.address += 2
        if name not in self._functions:
            if name == "read" or (name == "j" and self._mathlib):
                raise BcRuntimeError(f"the simulator does not have {name}()")
            return self._builtin(name, arguments)
        if name not in self._parsed:
            self._parsed[name] = Parser(self._functions[name] + "\n").line()[0]
        _, _, parameters, body, _ = self._parsed[name]
        if len(parameters) != len(arguments):
            raise BcRuntimeError("Parameter number mismatch")
        caller, self.function = self.function, name
        self._shadowed.append({})
        try:
            self._shadow(dict(zip(parameters, arguments, strict=True)))
            value = self._returned if self._run(body) == "return" else ZERO
        finally:
            self.variables.update(self._shadowed.pop())
        self.function = caller
        return value

    def _builtin(self, name: str, arguments: list[Decimal]) -> Decimal:
        if name not in ("sqrt", "length", "scale", *(_LIBRARY if self._mathlib else ())):
            raise BcRuntimeError(f"Function {name} not defined.")
        if len(arguments) != 1:
            raise BcRuntimeError("Parameter number mismatch")
        value, scale = arguments[0], self._setting("scale")
        if name in ("length", "scale"):
            return Decimal((numbers.length_of if name == "length" else numbers.scale_of)(value))
        digits = min(scale + numbers.length_of(value), numbers.MAX_LIBRARY_SCALE)
        self._spend(digits**2 // 10 if name != "sqrt" else scale + numbers.length_of(value))
        if name == "sqrt":
            return numbers.square_root(value, scale)
        return numbers.library(name, value, scale)


def _unescape(text: str) -> str:
    parts = []
    characters = iter(text)
    for char in characters:
        parts.append(_ESCAPES.get(next(characters, ""), "") if char == "\\" else char)
    return "".join(parts)
