"""Parses Lua into nested tuples, each of which starts with its kind."""

import re
from typing import Any, Final, TypeAlias

from simcore.programs.environments.lmod.scripts import Budget, ScriptError, UnsupportedError

Node: TypeAlias = tuple[Any, ...]
Block: TypeAlias = list[tuple[int, Node]]  # statements with their lines

_TOKEN: Final = re.compile(
    r"""(?P<gap>\s+|--\[(?P<a>=*)\[.*?\](?P=a)\]|--(?!\[=*\[)[^\n]*)
    |(?P<name>[A-Za-z_]\w*)
    |(?P<number>0[xX][0-9a-fA-F]{1,15}|(?:\d{1,18}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<string>"(?:[^"\\\n]|\\z\s*|\\.)*+"|'(?:[^'\\\n]|\\z\s*|\\.)*+')
    |(?P<long>\[(?P<b>=*)\[\n?(?P<text>.*?)\](?P=b)\])
    |(?P<symbol>\.\.\.?|[=~<>]=|//|::|<<|>>|(?!--|\[=*\[)[-+*/%^\#<>=(){}\[\];:,.&|~])""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_ESCAPE: Final = re.compile(r"\\(?:(\d{1,3})|x([0-9a-fA-F]{2})|z\s*|(.))", re.DOTALL | re.ASCII)
_ESCAPED: Final = dict(zip("abfnrtv\\\"'\n", "\a\b\f\n\r\t\v\\\"'\n", strict=True))
_KEYWORDS: Final = {
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if", "in",
    "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
}  # fmt: skip
_LACKING: Final = ("goto", "::", "repeat", "...", "&", "|", "~", "<<", ">>")
_CONSTANTS: Final = {"nil": None, "true": True, "false": False}
_BINDING: Final = {
    "or": 1, "and": 2, "<": 3, ">": 3, "<=": 3, ">=": 3, "~=": 3, "==": 3, "..": 4,
    "+": 5, "-": 5, "*": 6, "/": 6, "//": 6, "%": 6, "^": 8,
}  # fmt: skip
_UNARY_BINDING: Final = 7


def _unescape(found: re.Match[str]) -> str:
    decimal, hexadecimal, letter = found.groups()
    if decimal or hexadecimal:
        return chr(int(decimal) if decimal else int(hexadecimal, 16))
    if letter and letter not in _ESCAPED:
        raise UnsupportedError(f"the escape `\\{letter}'")
    return _ESCAPED.get(letter, "")


class Parser:
    def __init__(self, source: str, budget: Budget) -> None:
        self._source, self._budget, self._at = source, budget, 0
        self.line = 1
        self._kind = self._text = ""
        self._value: object = None

    def parse(self) -> Block:
        self._budget.allow(len(self._source))
        try:
            self._advance()
            block = self._block()
            self._expect("<eof>")
        except ScriptError as error:
            error.line = self.line
            raise
        return block

    def _advance(self) -> Any:
        """Move to the next token, and return the value of the one that is left."""
        left, kind = self._value, "gap"
        while kind == "gap":
            self._budget.charge(4)
            self.line += self._text.count("\n")
            if self._at == len(self._source):
                self._kind = self._text = "<eof>"
                return left
            found = _TOKEN.match(self._source, self._at)
            if not found:
                rest = self._source[self._at : self._at + 40].partition("\n")[0]
                raise ScriptError(f"unfinished string or unexpected symbol near '{rest}'")
            self._at, self._text, kind = found.end(), found[0], found.lastgroup or ""
        assert found
        self._kind, self._value = kind, (text := self._text)
        if kind == "symbol" or text in _KEYWORDS:
            self._kind = text
            if text in _LACKING:
                raise UnsupportedError(f"`{text}'")
        elif kind == "string":
            self._value = _ESCAPE.sub(_unescape, text[1:-1])
        elif kind == "long":
            self._kind, self._value = "string", found["text"]
        elif kind == "number":
            is_hex = text[:2].lower() == "0x"
            self._value = int(text, 16) if is_hex else int(text) if text.isdigit() else float(text)
        return left

    def _take(self, kind: str) -> bool:
        if taken := self._kind == kind:
            self._advance()
        return taken

    def _mistake(self, what: str) -> ScriptError:
        near = self._text if self._kind == "<eof>" else f"'{self._text[:40]}'"
        return ScriptError(f"{what} near {near}")

    def _expect(self, kind: str) -> Any:
        if self._kind != kind:
            raise self._mistake(f"'{kind}' expected")
        return self._advance()

    def _names(self) -> list[str]:
        names = [self._expect("name")]
        while self._take(","):
            names.append(self._expect("name"))
        return names

    def _expressions(self) -> list[Node]:
        nodes = [self._expression()]
        while self._take(","):
            nodes.append(self._expression())
        return nodes

    def _at_block_end(self) -> bool:
        return self._kind in ("<eof>", "end", "else", "elseif")

    def _block(self) -> Block:
        block = []
        with self._budget:
            while not self._at_block_end():
                if not self._take(";"):
                    block.append((self.line, self._statement()))
        return block

    def _body(self, opening: str = "") -> Block:
        if opening:
            self._expect(opening)
        block = self._block()
        self._expect("end")
        return block

    def _statement(self) -> Node:
        if self._take("local"):
            if self._take("function"):
                return ("local", [self._expect("name")], [self._function()])
            return ("local", self._names(), self._expressions() if self._take("=") else [])
        if self._take("function"):
            target: Node = ("name", self._expect("name"))
            while self._take("."):
                target = ("index", target, ("value", self._expect("name")))
            return ("assign", [target], [self._function()])
        if self._take("if"):
            return self._conditional()
        if self._take("for"):
            names = self._names()
            kind = "count" if self._take("=") else self._expect("in")
            return (kind, names, self._expressions(), self._body("do"))
        if self._take("while"):
            return ("while", self._expression(), self._body("do"))
        if self._take("do"):
            return ("if", [(("value", True), self._body())])
        if self._take("return"):
            bare = self._at_block_end() or self._kind == ";"
            return ("return", [] if bare else self._expressions())
        return ("break",) if self._take("break") else self._call_or_assignment()

    def _call_or_assignment(self) -> Node:
        targets = [self._suffixed()]
        if targets[0][0] == "call":
            return targets[0]
        while self._take(","):
            targets.append(self._suffixed())
        if any(target[0] not in ("name", "index") for target in targets) or not self._take("="):
            raise self._mistake("syntax error")
        return ("assign", targets, self._expressions())

    def _conditional(self) -> Node:
        branches: list[tuple[Node, Block]] = []
        while not branches or self._take("elseif"):
            condition = self._expression()
            self._expect("then")
            branches.append((condition, self._block()))
        if self._take("else"):
            branches.append((("value", True), self._block()))
        self._expect("end")
        return ("if", branches)

    def _function(self) -> Node:
        self._expect("(")
        names = self._names() if self._kind == "name" else []
        with self._budget:
            return ("function", names, self._body(")"))

    def _expression(self, above: int = 0) -> Node:
        with self._budget:
            if self._kind in ("not", "-", "#"):
                node: Node = ("unary", self._advance(), self._expression(_UNARY_BINDING))
            else:
                node = self._simple()
            while (binding := _BINDING.get(self._kind, 0)) > above:
                operator = self._advance()
                node = ("binary", operator, node, self._expression(binding - (operator == "^")))
            return node

    def _simple(self) -> Node:
        if self._kind in ("string", "number"):
            return ("value", self._advance())
        if self._kind in _CONSTANTS:
            return ("value", _CONSTANTS[self._advance()])
        if self._take("function"):
            return self._function()
        return self._table() if self._kind == "{" else self._suffixed()

    def _suffixed(self) -> Node:
        if self._take("("):
            node: Node = ("first", self._expression())
            self._expect(")")
        elif self._kind == "name":
            node = ("name", self._advance())
        else:
            raise self._mistake("unexpected symbol")
        while True:
            if self._take("."):
                node = ("index", node, ("value", self._expect("name")))
            elif self._take("["):
                node = ("index", node, self._expression())
                self._expect("]")
            elif self._take(":"):
                node = ("call", node, self._expect("name"), self._arguments())
            elif self._kind in ("(", "{", "string"):
                node = ("call", node, "", self._arguments())
            else:
                return node

    def _arguments(self) -> list[Node]:
        with self._budget:
            if self._kind in ("{", "string"):
                return [self._simple()]
            self._expect("(")
            nodes = [] if self._kind == ")" else self._expressions()
            self._expect(")")
            return nodes

    def _table(self) -> Node:
        self._expect("{")
        items, pairs = [], []
        while self._kind != "}":
            if self._take("["):
                key = self._expression()
                self._expect("]")
                self._expect("=")
                pairs.append((key, self._expression()))
            elif (node := self._expression())[0] == "name" and self._take("="):
                pairs.append((("value", node[1]), self._expression()))
            else:
                items.append(node)
            if not self._take(",") and not self._take(";"):
                break
        self._expect("}")
        return ("table", items, pairs)
