"""bc's grammar. A statement or an expression is a tuple that starts with its kind."""

import re
from typing import Any, TypeAlias

Node: TypeAlias = tuple[Any, ...]

_MAX_DEPTH = 40
_TOKEN = re.compile(
    r"""(?:[ \t]++|\\\n|\#[^\n]*+|/\*.*?\*/)*+
    ( [0-9A-Z]++\.?[0-9A-Z]*+ | \.[0-9A-Z]++ | [a-z][a-z0-9_]*+ | "[^"]*+" | /\*
    | \+\+ | -- | && | \|\| | [-+*/%^<>=!]= | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "^=")
_POWERS = {
    "||": 1, "&&": 2, "<": 4, ">": 4, "<=": 4, ">=": 4, "==": 4, "!=": 4,
    "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, "^": 8,
}  # fmt: skip
_KEYWORDS = frozenset({
    "if", "else", "while", "for", "break", "continue", "halt", "quit", "return", "define",
    "auto", "print",
})  # fmt: skip
_PUNCTUATION = frozenset("()[]{};,.!=<>+-*/%^\n")


class IncompleteError(Exception):
    """The text ends inside a statement."""


class BcSyntaxError(Exception):
    pass


class Parser:
    def __init__(self, text: str, start: int = 0) -> None:
        self._text = text
        self._depth = 0
        self.position = start
        """Where the next token's leading blanks begin."""
        self._scan()

    def _scan(self) -> None:
        found = _TOKEN.match(self._text, self.position)
        assert found
        self.token, self._end = found[1], found.end()

    def _take(self) -> str:
        token = self.token
        if token in ("", '"', "/*"):
            raise IncompleteError
        self.position = self._end
        self._scan()
        return token

    def _accept(self, token: str) -> bool:
        return self.token == token and bool(self._take())

    def _fail(self) -> BcSyntaxError | IncompleteError:
        token = self.token
        if token in ("", '"', "/*"):
            return IncompleteError()
        if (
            len(token) == 1
            and not (token.isascii() and token.isalnum())
            and token not in _PUNCTUATION
        ):
            shown = f"^{chr(ord(token) + 64)}" if token < " " else token
            return BcSyntaxError(f"illegal character: {shown}")
        return BcSyntaxError("syntax error")

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._fail()

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise BcSyntaxError("nested too deeply")

    def line(self) -> list[Node]:
        """The statements up to and including a line's end."""
        statements = []
        while not self._accept("\n"):
            if not self._accept(";"):
                statements.append(self._statement())
                if self.token not in (";", "\n") and statements[-1][0] != "define":
                    raise self._fail()
        return statements

    def _skip_newlines(self) -> None:
        while self._accept("\n"):
            pass

    def _block(self) -> Node:
        statements = []
        while not self._accept("}"):
            if not (self._accept(";") or self._accept("\n")):
                statements.append(self._statement())
                if self.token not in (";", "\n", "}"):
                    raise self._fail()
        return "block", statements

    def _body(self) -> Node:
        self._skip_newlines()
        return ("block", []) if self.token == ";" else self._statement()

    def _statement(self) -> Node:
        self._deeper()
        statement = self._plain_statement()
        self._depth -= 1
        return statement

    def _plain_statement(self) -> Node:
        start = self.position
        if self.token.startswith('"'):
            return "text", self._take()[1:-1]
        if self._accept("{"):
            return self._block()
        if self.token not in _KEYWORDS:
            return "show", self._expression()
        match keyword := self._take():
            case "if":
                test, body = self._between("(", ")"), self._body()
                return "if", test, body, self._body() if self._accept("else") else ("block", [])
            case "while":
                return "for", None, self._between("(", ")"), None, self._body()
            case "for":
                head = self._between("(", ";"), self._between("", ";"), self._between("", ")")
                return "for", *head, self._body()
            case "return":
                return "return", None if self.token in (";", "\n", "}") else self._expression()
            case "print":
                items = [self._printed()]
                while self._accept(","):
                    items.append(self._printed())
                return "print", items
            case "auto":
                return "auto", self._names()
            case "define":
                name = self._name()
                self._expect("(")
                parameters = [] if self.token == ")" else self._names()
                self._expect(")")
                self._skip_newlines()
                self._expect("{")
                return "define", name, parameters, self._block(), self._text[start : self.position]
            case "else":
                raise BcSyntaxError("syntax error")
        return (keyword,)

    def _between(self, opener: str, closer: str) -> Node | None:
        if opener:
            self._expect(opener)
        inside = None if self.token == closer else self._expression()
        self._expect(closer)
        return inside

    def _printed(self) -> Node:
        return ("text", self._take()[1:-1]) if self.token.startswith('"') else self._expression()

    def _name(self) -> str:
        if not "a" <= self.token[:1] <= "z" or self.token in _KEYWORDS:
            raise self._fail()
        return self._take()

    def _names(self) -> list[str]:
        names = [self._name()]
        while self._accept(","):
            names.append(self._name())
        return names

    def _expression(self, floor: int = 0) -> Node:
        self._deeper()
        first, rest = self._operand(), []
        while (power := _POWERS.get(self.token, 0)) > floor:
            operator = self._take()
            rest.append((operator, self._expression(power - (operator == "^"))))
        self._depth -= 1
        return ("chain", first, rest) if rest else first

    def _operand(self) -> Node:
        token = self.token
        if token in ("-", "!"):
            return self._take(), self._expression(8 if token == "-" else 3)
        if token in ("++", "--"):
            self._take()
            return "step", self._place(self._name()), token[0], True
        if self._accept("("):
            inside = self._expression()
            self._expect(")")
            return "chain", inside, []
        if token != "." and token[:1] and token[0] in ".0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ":
            return "number", self._take()
        name = "last" if self._accept(".") else self._name()
        if self._accept("("):
            arguments = [] if self.token == ")" else [self._expression()]
            while self._accept(","):
                arguments.append(self._expression())
            self._expect(")")
            return "call", name, arguments
        place = self._place(name)
        if self.token in _ASSIGNMENTS:
            return "assign", place, self._take()[:-1], self._expression(5)
        if self.token in ("++", "--"):
            return "step", place, self._take()[0], False
        return place

    def _place(self, name: str) -> Node:
        return "place", name, self._between("[", "]") if self.token == "[" else None
