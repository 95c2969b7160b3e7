"""Closures for the expressions that never pause: all but calls, getline, system and close."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, Final, TypeAlias

from simcore.shell.commands.awk import functions
from simcore.shell.commands.awk.memory import SPLITTERS, Memory
from simcore.shell.commands.awk.syntax import Node, ProgramError
from simcore.shell.commands.awk.values import (
    Array,
    FatalError,
    Value,
    check_size,
    is_true,
    regex_of,
    to_integer,
    to_number,
)
from simcore.shell.text import encode

Run: TypeAlias = Callable[[Memory], Value]
Place: TypeAlias = Callable[[Memory], tuple[Any, Any]]
"""Gives a container, and the key under which the value is read and assigned."""

RECORD: Final = Node("field", [Node("number", [], "0")])
_ARITHMETIC: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": functions.divide,
    "%": functions.remainder, "^": functions.power,
}  # fmt: skip
_COMPARISONS: Final[dict[str, Callable[[Any, Any], bool]]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
    "!=": operator.ne,
}  # fmt: skip
_TESTS: Final = {*_COMPARISONS, "&&", "||", "!x", "~", "!~", "in", "regex"}
_NUMBERS: Final = {*_ARITHMETIC, *_TESTS, "number", "-x", "+x", "postfix"}


class Expressions:
    """`slots` gives the place of each local name, and `arrays` the names that are arrays."""

    def __init__(self, slots: Mapping[str, int], arrays: set[str]) -> None:
        self.slots, self.arrays = slots, arrays

    def number(self, node: Node) -> Callable[[Memory], float]:
        run = self._field(node) if node.kind == "field" else self.value(node)
        if node.kind in _NUMBERS:
            return run
        return lambda m: value if type(value := run(m)) is float else to_number(value)

    def text(self, node: Node) -> Callable[[Memory], str]:
        run = self.printable(node)
        if node.kind in ("string", "join"):
            return run
        return lambda m: value if type(value := run(m)) is str else m.text(value)

    def printable(self, node: Node) -> Run:
        """As `value`, where it does not matter whether a field looks like a number."""
        return self._field(node) if node.kind == "field" else self.value(node)

    def pattern(self, node: Node) -> Callable[[Memory], str]:
        if node.kind != "regex":
            text = self.text(node)
            return lambda m: m.paid_pattern(text(m))
        try:
            regex_of(node.text, False)
        except FatalError as error:
            message = str(error).replace("invalid regexp", "error")
            raise ProgramError(message, node.at, points=False) from None
        return lambda m: node.text

    def key(self, nodes: list[Node]) -> Callable[[Memory], str]:
        if not nodes[1:]:
            return self.text(nodes[0])
        parts = [part for node in nodes for part in (Node("name", [], "SUBSEP"), node)]
        return self.text(Node("join", parts[1:]))

    def handle(self, node: Node) -> Run:
        """For an array. An element that is not there yet becomes an array."""
        if node.kind == "name":
            return self._variable(node.text)
        if node.kind != "element":
            return self.value(node)
        place = self.place(node)

        def subarray(m: Memory) -> Value:
            array, key = place(m)
            if array[key] is None:
                array[key] = m.new_array()
            return array[key]

        return subarray

    def array(self, node: Node) -> Callable[[Memory], Array]:
        handle = self.handle(node)
        return lambda m: m.array(handle(m))

    def argument(self, node: Node) -> Run:
        """A value, or a whole array."""
        return self._variable(node.text) if node.kind == "name" else self.value(node)

    def place(self, node: Node) -> Place:
        name = node.text
        if node.kind == "field":
            number = self.number(node.parts[0])
            return lambda m: (m, to_integer(number(m)))
        if node.kind == "element":
            array_of, key_of = self.array(node.parts[0]), self.key(node.parts[1:])

            def element(m: Memory) -> tuple[Array, str]:
                key, array = key_of(m), array_of(m)
                if key not in array:
                    array[key] = None
                    m.fuel += 2 + len(key) // 64
                return array, key

            return element
        if node.kind != "name":
            value = self.value(node)
            return lambda m: ([value(m)], 0)
        if name in self.arrays:
            return self.value(node)
        if (slot := self.slots.get(name)) is not None:
            return lambda m: (m.locals, slot)
        if name in SPLITTERS:
            return lambda m: m.choose_splitter(name)
        return (lambda m: (m, None)) if name == "NF" else lambda m: (m.globals, name)

    def _variable(self, name: str) -> Run:
        if (slot := self.slots.get(name)) is not None:
            return lambda m: m.locals[slot]
        return (lambda m: m[None]) if name == "NF" else lambda m: m.globals[name]

    def _field(self, node: Node) -> Run:
        if node.parts[0].kind == "number":
            fixed = to_integer(functions.literal_number(node.parts[0].text))
            return (lambda m: m.field(fixed)) if fixed else Memory.whole_record
        number = self.number(node.parts[0])
        return lambda m: m.field(to_integer(number(m)))

    def test(self, node: Node) -> Callable[[Memory], bool]:
        kind, parts = node.kind, node.parts
        if kind in _COMPARISONS:
            return self._comparison(_COMPARISONS[kind], *parts)
        if kind in ("&&", "||"):
            left, right = map(self.test, parts)
            return (
                (lambda m: left(m) and right(m)) if kind == "&&" else lambda m: left(m) or right(m)
            )
        if kind == "!x":
            inner = self.test(parts[0])
            return lambda m: not inner(m)
        if kind == "in":
            array, key = self.array(parts[0]), self.key(parts[1:])
            return lambda m: key(m) in array(m)
        if kind in ("~", "!~", "regex"):
            text, pattern = (
                self.text(parts[0] if parts else RECORD),
                self.pattern([node, *parts][-1]),
            )
            lacks = kind == "!~"
            return lambda m: (
                (m.regex(pattern(m)).search(encode(text(m)), m.charge) is None) == lacks
            )
        if kind == "group" and not parts[1:]:
            return self.test(parts[0])
        value = self.value(node)
        return lambda m: is_true(value(m))

    def _comparison(
        self, compare: Callable[[Any, Any], bool], first: Node, second: Node
    ) -> Callable[[Memory], bool]:
        left, right = self.value(first), self.value(second)
        if first.kind in _NUMBERS and second.kind in _NUMBERS:
            return lambda m: compare(left(m), right(m))

        def run(m: Memory) -> bool:
            a, b = left(m), right(m)
            if type(a) is not str and type(b) is not str:
                return compare(
                    a if type(a) is float else to_number(a), b if type(b) is float else to_number(b)
                )
            a, b = m.text(a), m.text(b)
            m.fuel += len(a) // 256
            return (
                compare(a.lower(), b.lower()) if is_true(m.globals["IGNORECASE"]) else compare(a, b)
            )

        return run

    def value(self, node: Node) -> Run:
        kind, parts, text = node.kind, node.parts, node.text
        if kind in _TESTS:
            test = self.test(node)
            return lambda m: float(test(m))
        if kind in _ARITHMETIC:
            operation, left, right = _ARITHMETIC[kind], *map(self.number, parts)
            return lambda m: operation(left(m), right(m))
        match kind:
            case "number" | "string" | "nothing":
                constant = {"number": functions.literal_number(text), "string": text}.get(kind)
                return lambda m: constant
            case "name":
                return _misused(text) if text in self.arrays else self._variable(text)
            case "field" | "element":
                place = self.place(node)
                return lambda m: operator.getitem(*place(m))
            case "-x" | "+x":
                number, sign = self.number(parts[0]), float(f"{kind[0]}1")
                return lambda m: sign * number(m)
            case "?":
                test, chosen, other = self.test(parts[0]), *map(self.value, parts[1:])
                return lambda m: chosen(m) if test(m) else other(m)
            case "join":
                return self._join(parts)
            case "=" | "postfix":
                return self._assignment(node)
            case "builtin":
                return self._builtin(text, parts)
            case "group" if not parts[1:]:
                return self.value(parts[0])
        raise ProgramError("syntax error", node.at)

    def _join(self, parts: list[Node]) -> Run:
        runs = [*map(self.text, parts)]

        def join(m: Memory) -> str:
            texts = [run(m) for run in runs]
            if (size := sum(map(len, texts))) > 1024:
                check_size(size)
                # Copying is quick. A value that is kept pays for its size when it is assigned.
                m.charge(size // 4096)
            return "".join(texts)

        return join

    def _assignment(self, node: Node) -> Run:
        place, is_postfix = self.place(node.parts[0]), node.kind == "postfix"
        if not node.text:
            value = self.value(node.parts[1])

            def assign(m: Memory) -> Value:
                new, (container, key) = value(m), place(m)
                if type(new) is int:
                    raise FatalError("attempt to use array in a scalar context")
                if type(new) is not float:
                    m.pay_for(new, None if container is m else container[key])
                container[key] = new
                return new

            return assign
        operation = _ARITHMETIC[node.text]
        amount = (lambda m: 1.0) if is_postfix else self.number(node.parts[1])

        def update(m: Memory) -> float:
            change, (container, key) = amount(m), place(m)
            old = container[key]
            old = old if type(old) is float else to_number(old)
            new = container[key] = operation(old, change)
            return old if is_postfix else new

        return update

    def _builtin(self, name: str, parts: list[Node]) -> Run:
        defaults = {"length": (0, RECORD), "split": (2, Node("name", [], "FS"))}
        defaults |= {"sub": (2, RECORD), "gsub": (2, RECORD), "gensub": (3, RECORD)}
        count, default = defaults.get(name, (-1, RECORD))
        parts = [*parts, default] if len(parts) == count else parts
        if name in ("sub", "gsub"):
            return self._substitution(int(name == "sub"), *parts)
        takes_pattern = {"match": 1, "gensub": 0, "split": 2, "patsplit": 2}.get(name)
        takes_any = name in ("length", "isarray", "typeof")
        runs: list[Run] = [
            self.handle(part) if at in functions.ARRAY_ARGUMENTS.get(name, ())
            else self.pattern(part) if at == takes_pattern
            else self.argument(part) if takes_any
            else self.value(part) if name == "sprintf"
            else self.printable(part)
            for at, part in enumerate(parts)
        ]  # fmt: skip
        if name == "split":
            is_regex = parts[2].kind == "regex"
            return lambda m: functions.split(m, is_regex, *[run(m) for run in runs])
        function = functions.FUNCTIONS[name]

        def call(m: Memory) -> Value:
            result = function(m, *[run(m) for run in runs])
            m.fuel += 2 + (len(result) // 128 if type(result) is str else 0)
            return result

        return call

    def _substitution(self, which: int, regex: Node, replacement: Node, target: Node) -> Run:
        pattern, new, place = self.pattern(regex), self.text(replacement), self.place(target)

        def substitute(m: Memory) -> float:
            container, key = place(m)
            text, count = functions.substitute(m, pattern(m), new(m), m.text(container[key]), which)
            if count:
                container[key] = text
            return count

        return substitute


def _misused(name: str) -> Run:
    def fail(m: Memory) -> Value:
        raise FatalError(f"attempt to use array `{name}' in a scalar context")

    return fail
