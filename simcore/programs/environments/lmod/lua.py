"""Runs the part of Lua that modulefiles use. Values are Python's own, but for `Table`."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, Final

from simcore.programs.environments.lmod.lua_syntax import Block, Node, Parser
from simcore.programs.environments.lmod.scripts import Budget, ScriptError, UnsupportedError

_OPERATORS: Final[dict[str, Callable[[Any, Any], Any]]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "^": lambda a, b: float(a) ** b,
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_KINDS: Final = {type(None): "nil", bool: "boolean", int: "number", float: "number", str: "string"}


class Table:
    """A `library` such as `os` refuses the names that it lacks, where a table gives nil."""

    def __init__(self, entries: dict[Any, Any], library: str = "") -> None:
        self.entries, self.library = entries, library

    @classmethod
    def of(cls, items: list[Any]) -> "Table":
        return cls({at: item for at, item in enumerate(items, 1) if item is not None})

    def items(self, budget: Budget) -> list[Any]:
        budget.charge(1 + len(self.entries) // 4)
        items: list[Any] = []
        while len(items) + 1 in self.entries:
            items.append(self.entries[len(items) + 1])
        return items


def kind_of(value: object) -> str:
    return "table" if isinstance(value, Table) else _KINDS.get(type(value), "function")


def is_true(value: object) -> bool:
    return value is not None and value is not False


def to_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else kind_of(value)


def to_number(value: object) -> int | float | None:
    text = to_text(value).strip()
    if not text.isascii() or not text[-1:].isdigit() or "_" in text or len(text) > 40:
        return None
    try:
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        return None


class _Scope:
    """One declaration's variables. A later `local` of the same name makes another."""

    def __init__(self, values: dict[str, Any], outer: "_Scope | None" = None) -> None:
        self.values, self.outer = values, outer


def _bound(names: list[str], values: list[Any] | tuple[Any, ...], outer: _Scope) -> _Scope:
    return _Scope(dict.fromkeys(names) | dict(zip(names, values, strict=False)), outer)


def _named(node: Node) -> str:
    return f" (variable '{node[1]}')" if node[0] == "name" else ""


class Lua:
    """A function returns a tuple for several values. An iterator stands for Lua's iterators."""

    def __init__(self, library: dict[str, Any], budget: Budget) -> None:
        self._globals, self._budget = _Scope(library), budget
        self._strings = library["string"]

    def run(self, source: str) -> None:
        self._block(Parser(source, self._budget).parse(), self._globals)

    def _holder(self, name: str, scope: _Scope) -> dict[str, Any]:
        steps = 0
        while scope.outer and name not in scope.values:
            scope, steps = scope.outer, steps + 1
        self._budget.charge(steps // 8)
        return scope.values

    def _block(self, block: Block, scope: _Scope) -> list[Any] | str | None:
        """What it returns, "break", or None if it runs to its end."""
        with self._budget:
            for line, node in block:
                try:
                    if node[0] == "local":
                        outer, scope = scope, _bound(node[1], [], scope)
                        recursive = [value[0] for value in node[2]] == ["function"]
                        values = self._values(node[2], scope if recursive else outer)
                        scope.values.update(zip(node[1], values, strict=False))
                    elif (ending := self._statement(node, scope)) is not None:
                        return ending
                except ScriptError as error:
                    error.line = error.line or line
                    raise
        return None

    def _statement(self, node: Node, scope: _Scope) -> list[Any] | str | None:
        self._budget.charge(3)
        match node:
            case ("call", *_):
                self._call(node, scope)
            case ("assign", targets, nodes):
                values = self._values(nodes, scope) + [None] * len(targets)
                for target, value in zip(targets, values, strict=False):
                    self._assign(target, value, scope)
            case ("if", branches):
                for condition, block in branches:
                    if is_true(self._value(condition, scope)):
                        return self._block(block, scope)
            case ("return", nodes):
                return self._values(nodes, scope)
            case ("break",):
                return "break"
            case _:
                for inner in self._rounds(node, scope):
                    if (ending := self._block(node[-1], inner)) is not None:
                        return None if ending == "break" else ending
        return None

    def _rounds(self, loop: Node, scope: _Scope) -> Iterator[_Scope]:
        if loop[0] == "while":
            while is_true(self._value(loop[1], scope)):
                yield scope
            return
        values = self._values(loop[2], scope)
        if loop[0] == "count":
            if len(values) not in (2, 3) or {*map(type, values)} != {int} or values[2:] == [0]:
                raise UnsupportedError("a `for' that does not count in whole numbers")
            first, last, step = [*values, 1][:3]
            values = [zip(range(first, last + (1 if step > 0 else -1), step), strict=True)]
        if not values or not isinstance(values[0], Iterator):
            raise UnsupportedError("a `for' over anything but pairs, ipairs, gmatch or split")
        for row in values[0]:
            yield _bound(loop[1], row, scope)

    def _assign(self, target: Node, value: object, scope: _Scope) -> None:
        if target[0] == "name":
            self._holder(target[1], scope)[target[1]] = value
            return
        table, key = self._value(target[1], scope), self._value(target[2], scope)
        if not isinstance(table, Table):
            raise ScriptError(f"attempt to index a {kind_of(table)} value{_named(target[1])}")
        if value is None:
            table.entries.pop(key, None)
        else:
            table.entries[key] = value

    def _values(self, nodes: list[Node], scope: _Scope) -> list[Any]:
        if nodes and nodes[-1][0] == "call":
            with self._budget:
                first = [self._value(node, scope) for node in nodes[:-1]]
                return [*first, *self._call(nodes[-1], scope)]
        return [self._value(node, scope) for node in nodes]

    def _value(self, node: Node, scope: _Scope) -> Any:
        with self._budget:
            match node:
                case ("value", value):
                    return value
                case ("name", name):
                    return self._holder(name, scope).get(name)
                case ("binary", sign, left, right):
                    return self._binary(sign, left, right, scope)
                case ("unary", sign, operand):
                    return self._unary(sign, self._value(operand, scope))
                case ("index", owner, key):
                    return self._index(owner, self._value(owner, scope), self._value(key, scope))
                case ("first", inner):
                    return self._value(inner, scope)
                case ("function", names, block):
                    return lambda *given: self._enter(block, _bound(names, given, scope))
                case ("table", items, pairs):
                    table = Table.of(self._values(items, scope))
                    for key, entry in pairs:
                        if (value := self._value(entry, scope)) is not None:
                            table.entries[self._value(key, scope)] = value
                    return table
            return next(iter(self._call(node, scope)), None)

    def _enter(self, block: Block, scope: _Scope) -> tuple[Any, ...]:
        with self._budget:
            ending = self._block(block, scope)
        return tuple(ending) if isinstance(ending, list) else ()

    def _index(self, node: Node, owner: object, key: object) -> Any:
        table = self._strings if isinstance(owner, str) else owner
        if not isinstance(table, Table):
            raise ScriptError(f"attempt to index a {kind_of(owner)} value{_named(node)}")
        if table.library and key not in table.entries:
            raise UnsupportedError(f"`{table.library}.{to_text(key)}'")
        return table.entries.get(key)

    def _call(self, node: Node, scope: _Scope) -> tuple[Any, ...]:
        _, callee, method, nodes = node
        function, arguments = self._value(callee, scope), []
        if method:
            function, arguments = self._index(callee, function, method), [function]
        elif function is None and callee[0] == "name":
            raise UnsupportedError(f"`{callee[1]}', which is no function that it knows")
        if not callable(function):
            raise ScriptError(f"attempt to call a {kind_of(function)} value{_named(callee)}")
        with self._budget:
            result = function(*arguments, *self._values(nodes, scope))
        return result if isinstance(result, tuple) else (result,)

    def _unary(self, sign: str, value: object) -> Any:
        if sign == "not":
            return not is_true(value)
        if sign == "-":
            return _calculate("-", 0, value)
        if not isinstance(value, str | Table):
            raise ScriptError(f"attempt to get length of a {kind_of(value)} value")
        return len(value if isinstance(value, str) else value.items(self._budget))

    def _binary(self, sign: str, left: Node, right: Node, scope: _Scope) -> Any:
        a = self._value(left, scope)
        if sign in ("and", "or"):
            return self._value(right, scope) if is_true(a) == (sign == "and") else a
        b = self._value(right, scope)
        if isinstance(a, str):
            self._budget.charge(len(a) // 256)
        if sign in ("==", "~="):
            return (kind_of(a) == kind_of(b) and a == b) == (sign == "==")
        if sign == "..":
            for node, value in ((left, a), (right, b)):
                if (kind := kind_of(value)) not in ("string", "number"):
                    raise ScriptError(f"attempt to concatenate a {kind} value{_named(node)}")
            return self._budget.join([to_text(a), to_text(b)])
        if sign[0] not in "<>":
            return _calculate(sign, a, b)
        if kind_of(a) != kind_of(b) or kind_of(a) not in ("string", "number"):
            raise ScriptError(f"attempt to compare {kind_of(a)} with {kind_of(b)}")
        return _OPERATORS[sign](a, b)


def _calculate(sign: str, a: object, b: object) -> int | float:
    for value in (a, b):
        if to_number(value) is None:
            raise ScriptError(f"attempt to perform arithmetic on a {kind_of(value)} value")
    try:
        result = _OPERATORS[sign](to_number(a), to_number(b))
    except ArithmeticError:
        result = None
    if not isinstance(result, int | float) or not abs(result) < 1 << 63:
        raise UnsupportedError(f"`{to_text(a)} {sign} {to_text(b)}'")
    return result
