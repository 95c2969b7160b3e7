"""`test` and `[`."""

from simcore.shell.bash.brackets import BINARY, UNARY
from simcore.shell.bash.builtin import BuiltinError, builtin, number
from simcore.shell.bash.conditions import COMPARISONS, binary_test, unary_test
from simcore.shell.bash.state import Shell

_SUMMARY = "Test files (-e -f -d -r -s), strings (-z -n = !=) or integers (-eq -lt -gt ...)."
_MAX_NESTING = 50


def _binary(sh: Shell, left: str, test: str, right: str) -> bool:
    if test in COMPARISONS:
        complaint = "integer expression expected"
        return COMPARISONS[test](number(left, complaint, 2), number(right, complaint, 2))
    return binary_test(sh, left, test, right)


class _Expression:
    """Five words or more, where POSIX no longer decides by counting."""

    def __init__(self, sh: Shell, words: list[str], closer: str) -> None:
        self.sh = sh
        self.rest = words[::-1]
        self.closer = closer

    def accept(self, word: str) -> bool:
        return self.rest[-1:] == [word] and bool(self.rest.pop())

    def either(self, depth: int = 0) -> bool:
        results = [self.both(depth)]
        while self.accept("-o"):
            results.append(self.both(depth))
        return any(results)

    def both(self, depth: int) -> bool:
        results = [self.term(depth)]
        while self.accept("-a"):
            results.append(self.term(depth))
        return all(results)

    def term(self, depth: int) -> bool:
        rest = self.rest
        if not rest or depth > _MAX_NESTING:
            raise BuiltinError("argument expected", 2)
        if self.accept("!"):
            return not self.term(depth + 1)
        if self.accept("("):
            value = self.either(depth + 1)
            if not self.accept(")"):
                found = rest[-1] if rest else self.closer
                raise BuiltinError("`)' expected" + (f", found {found}" if found else ""), 2)
            return value
        if len(rest) >= 3 and rest[-2] in BINARY:
            return _binary(self.sh, rest.pop(), rest.pop(), rest.pop())
        if len(rest) >= 2 and rest[-1] in UNARY:
            return unary_test(self.sh, rest.pop(), rest.pop())
        return bool(rest.pop())


def _evaluate(sh: Shell, words: list[str], closer: str) -> bool:
    match words:
        case []:
            return False
        case [word]:
            return bool(word)
        case ["!", word]:
            return not word
        case [test, operand]:
            if test not in UNARY:
                raise BuiltinError(f"{test}: unary operator expected", 2)
            return unary_test(sh, test, operand)
        case [left, test, right] if test in BINARY:
            return _binary(sh, left, test, right)
        case [left, "-a" | "-o" as test, right]:
            return bool(left and right) if test == "-a" else bool(left or right)
        case ["!", *rest] if len(words) <= 4:
            return not _evaluate(sh, rest, closer)
        case ["(", *inner, ")"] if len(words) <= 4:
            return _evaluate(sh, inner, closer)
        case [_, test, _]:
            raise BuiltinError(f"{test}: binary operator expected", 2)
    expression = _Expression(sh, words, closer)
    value = expression.either()
    if expression.rest:
        extra = expression.rest[-1]
        cause = f"syntax error: `{extra}' unexpected" if extra[:1] == "-" else "too many arguments"
        raise BuiltinError(cause, 2)
    return value


@builtin("test [expr]", _SUMMARY, literal=True)
def test(sh: Shell, words: list[str]) -> int:
    return int(not _evaluate(sh, words, ""))


@builtin("[ arg... ]", _SUMMARY, literal=True)
def bracket(sh: Shell, words: list[str]) -> int:
    if not words or words[-1] != "]":
        raise BuiltinError("missing `]'", 2)
    return int(not _evaluate(sh, words[:-1], "]"))
