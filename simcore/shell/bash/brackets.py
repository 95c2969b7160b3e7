"""Parsing `[[ ... ]]`."""

from typing import Final, NoReturn

from simcore.shell.bash.code import Logic, Part, Test
from simcore.shell.bash.scanner import ParseError
from simcore.shell.bash.words import WordParser

UNARY: Final = frozenset("-" + letter for letter in "abcdefghknoprstuvwxzGLNORS")
BINARY: Final = frozenset(
    ("=", "==", "!=", "<", ">", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef")
)


class BracketsError(ParseError):
    """Unlike other syntax errors, it leaves the exit status as it was."""


def parse_brackets(parser: WordParser) -> Test | Logic:
    """What follows `[[`, up to and including `]]`."""
    extglob, parser.extglob = parser.extglob, True
    test = _joined(parser, "||")
    parser.extglob = extglob
    if not parser.accept_keyword("]]"):
        token = parser.operator() and f": unexpected token `{parser.next_token()}'"
        _fail(parser, f"syntax error in conditional expression{token}")
    return test


def _fail(parser: WordParser, message: str) -> NoReturn:
    if parser.ended:
        raise ParseError("unexpected EOF while looking for `]]'", parser.line, incomplete=True)
    raise BracketsError(message, parser.line)


def _joined(parser: WordParser, operator: str) -> Test | Logic:
    terms = []
    while True:
        terms.append(_joined(parser, "&&") if operator == "||" else _term(parser))
        parser.newlines()
        if not parser.accept(operator):
            return terms[0] if len(terms) == 1 else Logic(operator, terms)


def _operand(parser: WordParser, role: str, regex: bool = False) -> list[Part]:
    parts = [] if parser.bare_word() == "]]" else parser.word_parts(regex=regex)
    if not parts:
        _fail(parser, role.replace("TOKEN", parser.next_token()))
    return parts


def _term(parser: WordParser) -> Test | Logic:
    parser.newlines()
    with parser.nested():
        if parser.accept_keyword("!"):
            term: Test | Logic = Logic("!", [_term(parser)])
        elif parser.accept("("):
            term = _joined(parser, "||")
            if not parser.accept(")"):
                _fail(parser, f"unexpected token `{parser.next_token()}', expected `)'")
        else:
            term = _test(parser)
    return term


def _test(parser: WordParser) -> Test:
    operator = parser.bare_word()
    if operator in UNARY and parser.accept(operator):
        role = "unexpected argument `TOKEN' to conditional unary operator"
        return Test(operator, [_operand(parser, role)])
    left = _operand(parser, "unexpected token `TOKEN' in conditional command")
    operator = parser.operator() or parser.bare_word()
    if operator in ("]]", "&&", "||", ")"):
        return Test("-n", [left])
    if operator not in BINARY and operator != "=~":
        _fail(parser, "conditional binary operator expected")
    parser.accept(operator)
    role = "unexpected argument `TOKEN' to conditional binary operator"
    return Test(operator, [left, _operand(parser, role, regex=operator == "=~")])
