"""Parses a formula and turns its tree into nested functions."""

import ast
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, Final, TypeAlias

from simcore.formulas.pages import Memo, Output, Page, Paged, matching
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
# Nothing is less than, more than or inside a value that is missing.
_COMPARISONS: Final[dict[type[ast.AST], Callable[[Any, Any], bool]]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: lambda a, b: a is not None and b is not None and a < b,
    ast.LtE: lambda a, b: a is not None and b is not None and a <= b,
    ast.Gt: lambda a, b: a is not None and b is not None and a > b,
    ast.GtE: lambda a, b: a is not None and b is not None and a >= b,
    ast.In: lambda a, b: a is not None and b is not None and a in b,
    ast.NotIn: lambda a, b: a is None or b is None or a not in b,
}
_ALLOWED: Final = (
    *_ARITHMETIC, *_COMPARISONS, ast.And, ast.Or, ast.Not,
    ast.USub, ast.Load, ast.Store, ast.Constant, ast.Name, ast.List, ast.Attribute, ast.Subscript,
    ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.ListComp,
    ast.GeneratorExp, ast.comprehension,
)  # fmt: skip


def evaluate(formula: str, names: Mapping[str, Any]) -> Any:
    """The value of `formula`. `names` holds numbers, text, lists and dicts of those."""
    try:
        return _compiled(formula)(_Run(names))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise FormulaError(f"cannot work out `{formula}`: {error}") from None


def free_names(formula: str) -> set[str]:
    """The names that `formula` needs to be given. It is checked on the way."""
    return _free_names(_parse(formula)) - CONSTANTS.keys()


def _free_names(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(id=name):
            return {name}
        case ast.ListComp() | ast.GeneratorExp():
            # From the inside out. A loop binds its name in all but the list that it goes through.
            names = _free_names(node.elt)
            for loop in reversed(node.generators):
                names = names.union(*map(_free_names, loop.ifs)) - _free_names(loop.target)
                names |= _free_names(loop.iter)
            return names
    parts = node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return set[str]().union(*map(_free_names, parts))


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


class _Run:
    """One evaluation: its names, those that its loops have bound, and the work done so far."""

    __slots__ = ("bound", "memo", "names", "sought", "steps", "wholes")

    def __init__(self, names: Mapping[str, Any]) -> None:
        self.names = names
        self.bound: dict[str, Any] = {}
        self.steps = 0
        # For the loop that is going through a page: what it depends on.
        self.memo: Memo | None = None
        self.sought: set[Hashable] = set()
        # Lists without pages, each as one page, so that they too are indexed only once.
        self.wholes: dict[str, Page] = {}

    def charge(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise ValueError("it takes too many steps")

    def made(self, value: Any) -> Any:
        if isinstance(value, list | str):
            self.charge(_weight(value))
        elif isinstance(value, int | float) and not abs(value) < _LARGEST:
            raise ValueError("a number is too large")
        return value

    def value_of(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        raise ValueError(f"there is no value named {name}")

    def look_up(self, name: str) -> Any:
        if name in self.bound:
            value = self.bound[name]
        else:
            value = self.value_of(name)
            if self.memo:
                self.memo.names[name] = value
        if isinstance(value, list):
            self.charge(len(value) // 8)  # Whatever takes a list goes through it.
        return value

    def seek(self, name: str, field: str, value: Hashable) -> Any:
        """The part of the named list that `matching` gives."""
        records = self.value_of(name)
        if self.memo and isinstance(records, Paged):
            self.memo.searched[name, field] = records
            self.sought.add(value)
        elif self.memo:
            self.memo.names[name] = records
        if isinstance(records, Paged):
            return matching(records.pages, field, value)
        if not isinstance(records, list):
            return records
        return matching([self.wholes.setdefault(name, Page(records))], field, value)


_Code: TypeAlias = Callable[[_Run], Any]


@lru_cache(maxsize=4096)
def _compiled(formula: str) -> _Code:
    return _compile(_parse(formula))


def _compile(node: ast.expr) -> _Code:
    match node:
        case ast.Constant(value=value):
            _Run({}).made(value)
            return lambda run: value
        case ast.Name(id=name):
            return lambda run: run.look_up(name)
        case ast.Attribute(value=ast.Name(id=owner), attr=name):
            return _compile_field(owner, name)
        case ast.Attribute(attr=name):
            record = _compile(node.value)
            return lambda run: _field(record(run), name)
        case ast.Subscript():
            container, key = _compile(node.value), _compile(node.slice)
            return lambda run: _item(container(run), key(run))
        case ast.BinOp():
            sign, left, right = type(node.op), _compile(node.left), _compile(node.right)
            return lambda run: run.made(_arithmetic(sign, left(run), right(run)))
        case ast.UnaryOp(op=ast.Not()):
            operand = _compile(node.operand)
            return lambda run: not operand(run)
        case ast.UnaryOp():
            return _compile(ast.BinOp(ast.Constant(0), ast.Sub(), node.operand))
        case ast.Compare(ops=[kind], comparators=[other]):
            holds, left, right = _COMPARISONS[type(kind)], _compile(node.left), _compile(other)
            return lambda run: holds(left(run), right(run))
        case ast.Compare(ops=kinds):
            sides = [_compile(part) for part in (node.left, *node.comparators)]
            return lambda run: _chain(kinds, [side(run) for side in sides])
        case ast.BoolOp():
            stop, parts = isinstance(node.op, ast.Or), list(map(_compile, node.values))
            return lambda run: _first_that_is(stop, parts, run)
        case ast.IfExp():
            test, body, otherwise = map(_compile, (node.test, node.body, node.orelse))
            return lambda run: body(run) if test(run) else otherwise(run)
        case ast.Call(func=ast.Name(id="any"), args=[ast.ListComp() | ast.GeneratorExp() as each]):
            values = _compile_list(each, only_true=True)
            return lambda run: any(values(run))
        case ast.Call(func=ast.Name(id=name)):
            function, arguments = FUNCTIONS[name], list(map(_compile, node.args))
            return lambda run: run.made(function(*[argument(run) for argument in arguments]))
        case ast.List():
            items = list(map(_compile, node.elts))
            return lambda run: run.made([item(run) for item in items])
        case _:
            assert isinstance(node, ast.ListComp | ast.GeneratorExp)
            return _compile_list(node, only_true=False)


def _compile_field(owner: str, name: str) -> _Code:
    """Most of the work on a long history is `job.state` and the like, inside a loop."""

    def field(run: _Run) -> Any:
        record = run.bound.get(owner)
        if isinstance(record, dict) and name in record:
            return record[name]
        return _field(run.look_up(owner), name)

    return field


def _compile_list(node: ast.ListComp | ast.GeneratorExp, only_true: bool) -> _Code:
    """Compile a comprehension. With `only_true`, false elements may be left out."""
    size = sum(1 for _ in ast.walk(node)) // 8
    element = _compile(node.elt)
    code: _Code = lambda run: [element(run)]  # noqa: E731
    conditions = [node.elt] if only_true else []
    for loop in reversed(node.generators):
        code, conditions = _compile_loop(loop, [*loop.ifs, *conditions], code, size), []
    return lambda run: run.made(code(run))


def _compile_loop(
    node: ast.comprehension, conditions: list[ast.expr], inner: _Code, size: int
) -> _Code:
    """Each turn costs in proportion to the formula's `size`."""
    assert isinstance(node.target, ast.Name)
    name, tests = node.target.id, list(map(_compile, node.ifs))
    source = _compile_source(node.iter, name, conditions)

    def take_turns(run: _Run, items: Sequence[Any]) -> list[Any]:
        outer, found = run.bound, []
        run.charge(len(items) * (1 + size))
        run.bound = bound = dict(outer)
        for bound[name] in items:
            if not tests or _first_that_is(False, tests, run):
                found += inner(run)
        run.bound = outer
        return found

    def loop(run: _Run) -> list[Any]:
        items = source(run) or ()
        if isinstance(items, Paged) and not run.bound:
            return _by_page(run, items, take_turns)
        return take_turns(run, items)

    return loop


def _by_page(run: _Run, items: Paged, take_turns: Callable[[_Run, list[Any]], list[Any]]) -> Paged:
    memo = items.memos.pop(take_turns, None)
    run.memo = memo = memo if memo and memo.catch_up(run.value_of) else Memo()
    earlier, memo.outputs = memo.outputs, {}
    for page in items.pages:
        if output := earlier.get(page):
            run.steps += output.steps
        else:
            before, run.sought = run.steps, set()
            made = Page(take_turns(run, page.items))
            output = Output(made, run.steps - before, frozenset(run.sought) or None)
        memo.outputs[page] = output
    items.memos[take_turns], run.memo = memo, None
    return Paged([output.page for output in memo.outputs.values()], items.memos)


def _compile_source(node: ast.expr, name: str, conditions: list[ast.expr]) -> _Code:
    """Inside a loop over jobs, `for run in runs if run.job == job.id` takes only the job's runs."""
    whole = _compile(node)
    joins = [pair for pair in _equal_fields(conditions) if pair[0][0] == name != pair[1][0]]
    if not (joins and isinstance(node, ast.Name)):
        return whole
    (_, field), (owner, key) = joins[0]

    def source(run: _Run) -> Any:
        record = run.bound.get(owner)
        can_seek = isinstance(record, dict) and key in record and node.id not in run.bound
        if record and can_seek and not isinstance(record[key], list | dict):
            return run.seek(node.id, field, record[key])
        return whole(run)

    return source


def _equal_fields(conditions: Iterable[ast.expr]) -> Iterator[list[tuple[str, str]]]:
    """The owners and fields of each `a.x == b.y` that must hold, both ways round."""
    for condition in conditions:
        match condition:
            case ast.BoolOp(op=ast.And()):
                yield from _equal_fields(condition.values)
            case ast.Compare(
                left=ast.Attribute(value=ast.Name(id=one), attr=its),
                ops=[ast.Eq()],
                comparators=[ast.Attribute(value=ast.Name(id=other), attr=theirs)],
            ):
                yield [(one, its), (other, theirs)]
                yield [(other, theirs), (one, its)]


def _first_that_is(truth: bool, parts: list[_Code], run: _Run) -> Any:
    """The first value that has this truth, or else the last, as `and` and `or` give."""
    for part in parts:
        if bool(result := part(run)) is truth:
            break
    return result


def _chain(kinds: list[ast.cmpop], values: list[Any]) -> bool:
    return all(
        _COMPARISONS[type(kind)](*pair) for kind, pair in zip(kinds, pairwise(values), strict=True)
    )


def _weight(value: list[Any] | str) -> int:
    """Nested lists count in full, since they may repeat one list many times."""
    if isinstance(value, str):
        return len(value) // 16
    if isinstance(value, Paged):
        return sum([page.derive(_weight) for page in value.pages])
    return len(value) + sum(_weight(item) for item in value if isinstance(item, list | str))


def _field(value: Any, name: str) -> Any:
    if value is None:
        return None
    if isinstance(value, Paged):
        return Paged([page.derive(_page_of_field, name) for page in value.pages], value.memos)
    if isinstance(value, list):
        return [_field(item, name) for item in value]
    if not isinstance(value, dict):
        raise ValueError(f"{value!r} has no fields")
    if name not in value:
        raise ValueError(f"there is no field {name}, only {', '.join(value)}")
    return value[name]


def _page_of_field(items: list[Any], name: str) -> Page:
    return Page(_field(items, name))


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
