"""Parses a formula and walks its tree."""

import ast
import math
import operator
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Final

from simcore.formulas.values import CONSTANTS, FUNCTIONS, FormulaError

MAX_LENGTH: Final = 2000
MAX_DEPTH: Final = 60
MAX_STEPS: Final = 1_000_000
_LARGEST: Final = 1e18

_ARITHMETIC: Final[dict[type[ast.AST], Callable[[Any, Any], Any]]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}
_ORDER: Final[dict[type[ast.AST], Callable[[Any, Any], bool]]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_ALLOWED: Final = (
    *_ARITHMETIC, *_ORDER, ast.Eq, ast.NotEq, ast.In, ast.NotIn, ast.And, ast.Or, ast.Not,
    ast.USub, ast.Load, ast.Store, ast.Constant, ast.Name, ast.List, ast.Attribute, ast.Subscript,
    ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.ListComp,
    ast.GeneratorExp, ast.comprehension,
)  # fmt: skip


def evaluate(formula: str, names: Mapping[str, Any]) -> Any:
    """The value of `formula`. `names` holds numbers, text, lists and dicts of those."""
    try:
        return _Walk().value(_parse(formula), names)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise FormulaError(f"cannot work out `{formula}`: {error}") from None


def free_names(formula: str) -> set[str]:
    """The names that `formula` needs to be given. It is checked on the way."""
    nodes = list(ast.walk(_parse(formula)))
    called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name) and id(node) not in called]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - bound - CONSTANTS.keys()


@lru_cache(maxsize=4096)
def _parse(formula: str) -> ast.expr:
    if len(formula) > MAX_LENGTH:
        raise FormulaError(f"a formula is limited to {MAX_LENGTH} characters")
    try:
        tree = ast.parse(f"({formula}\n)", mode="eval").body
        _check(tree, 0)
    except SyntaxError as error:
        raise FormulaError(f"cannot read the formula `{formula}`: {error.msg}") from None
    except (MemoryError, RecursionError, ValueError):
        raise FormulaError(f"the formula `{formula[:40]}...` is nested too deeply") from None
    return tree


def _check(node: ast.AST, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise RecursionError
    match node:
        case ast.Call(func=ast.Name(id=name)) if name not in FUNCTIONS:
            raise SyntaxError(f"there is no function {name}")
        case ast.Call(func=function) if not isinstance(function, ast.Name):
            raise SyntaxError("only functions can be called")
        case ast.comprehension(target=target) if not isinstance(target, ast.Name):
            raise SyntaxError("`for` takes one name")
        case ast.Constant(value=value) if not isinstance(value, int | float | str | None):
            raise SyntaxError(f"{value!r} is neither a number nor text")
        case _ if not isinstance(node, _ALLOWED):
            raise SyntaxError(f"formulas have no {type(node).__name__}")
    for child in ast.iter_child_nodes(node):
        _check(child, depth + 1)


class _Walk:
    def __init__(self) -> None:
        self._steps = 0

    def value(self, node: ast.expr, names: Mapping[str, Any]) -> Any:
        result = self._value(node, names)
        self._steps += 1 + (_weight(result) if isinstance(result, list | str) else 0)
        if self._steps > MAX_STEPS:
            raise ValueError("it takes too many steps")
        if isinstance(result, int | float) and not abs(result) < _LARGEST:
            raise ValueError("a number is too large")
        return result

    def _value(self, node: ast.expr, names: Mapping[str, Any]) -> Any:
        match node:
            case ast.Constant():
                return node.value
            case ast.Name(id=name):
                if name not in names and name not in CONSTANTS:
                    raise ValueError(f"there is no value named {name}")
                return names[name] if name in names else CONSTANTS[name]
            case ast.Attribute():
                return _field(self.value(node.value, names), node.attr)
            case ast.BinOp():
                left, right = self.value(node.left, names), self.value(node.right, names)
                return _arithmetic(type(node.op), left, right)
            case ast.Compare():
                values = [self.value(part, names) for part in (node.left, *node.comparators)]
                return all(map(_compare, node.ops, values, values[1:]))
            case ast.BoolOp():
                for part in node.values:
                    result = self.value(part, names)
                    if bool(result) == isinstance(node.op, ast.Or):
                        break
                return result
            case ast.UnaryOp():
                operand = self.value(node.operand, names)
                if isinstance(node.op, ast.Not):
                    return not operand
                return _arithmetic(ast.Sub, 0, operand)
            case ast.IfExp():
                return self.value(node.body if self.value(node.test, names) else node.orelse, names)
            case ast.Call(func=ast.Name(id=name)):
                return FUNCTIONS[name](*(self.value(part, names) for part in node.args))
            case ast.Subscript():
                return _item(self.value(node.value, names), self.value(node.slice, names))
            case ast.List():
                return [self.value(part, names) for part in node.elts]
            case _:
                assert isinstance(node, ast.ListComp | ast.GeneratorExp)
                return [self.value(node.elt, each) for each in self._loop(node.generators, names)]

    def _loop(
        self, loops: list[ast.comprehension], names: Mapping[str, Any]
    ) -> Iterator[Mapping[str, Any]]:
        if not loops:
            yield names
            return
        loop = loops[0]
        assert isinstance(loop.target, ast.Name)
        for item in self.value(loop.iter, names) or ():
            inner = ChainMap({loop.target.id: item}, names)  # type: ignore[arg-type]
            if all(self.value(test, inner) for test in loop.ifs):
                yield from self._loop(loops[1:], inner)


def _weight(value: list[Any] | str) -> int:
    """Nested lists count in full, since they may repeat one list many times."""
    if isinstance(value, str):
        return len(value) // 16
    return len(value) + sum(_weight(item) for item in value if isinstance(item, list | str))


def _field(value: Any, name: str) -> Any:
    if value is None:
        return None
    if isinstance(value, list):
        return [_field(item, name) for item in value]
    if not isinstance(value, dict):
        raise ValueError(f"{value!r} has no fields")
    if name not in value:
        raise ValueError(f"there is no field {name}, only {', '.join(value)}")
    return value[name]


def _item(container: Any, key: Any) -> Any:
    if isinstance(container, dict):
        return container.get(key)
    if container is None or key is None or not -len(container) <= key < len(container):
        return None
    return container[key]


def _arithmetic(kind: type[ast.AST], left: Any, right: Any) -> Any:
    if left is None or right is None:
        return None
    numbers = isinstance(left, int | float) and isinstance(right, int | float)
    if not numbers and kind is not ast.Add:
        raise TypeError("arithmetic needs numbers")
    if right == 0 and kind in (ast.Div, ast.FloorDiv, ast.Mod):
        return None
    return _ARITHMETIC[kind](left, right)


def _compare(kind: ast.cmpop, left: Any, right: Any) -> bool:
    if isinstance(kind, ast.Eq | ast.NotEq):
        return bool(left == right) == isinstance(kind, ast.Eq)
    if isinstance(kind, ast.In | ast.NotIn):
        found = left is not None and right is not None and left in right
        return found == isinstance(kind, ast.In)
    return left is not None and right is not None and _ORDER[type(kind)](left, right)
