"""Parsing an awk program into a tree."""

import re
from typing import Final, NamedTuple

from simcore.shell.commands.awk.values import unescaped

BUILTINS: Final = {
    name: (int(least), int(most))
    for name, least, most in re.findall(
        r"(\w+)/(\d)(\d+)",
        """length/01 substr/23 index/22 split/24 patsplit/24 sub/23 gsub/23 gensub/34 match/23
        sprintf/1999 sin/11 cos/11 atan2/22 exp/11 log/11 sqrt/11 int/11 rand/00 srand/01
        tolower/11 toupper/11 system/11 close/12 fflush/01 strftime/03 systime/00 mktime/12
        asort/13 asorti/13 and/299 or/299 xor/299 lshift/22 rshift/22 compl/11 strtonum/11
        isarray/11 typeof/11""",
    )
}
"""The least and the most arguments of each."""
SECTIONS: Final = ("BEGIN", "END", "BEGINFILE", "ENDFILE")
_KEYWORDS: Final = {
    *SECTIONS, "function", "func", "if", "else", "while", "for", "do", "break", "continue", "next",
    "nextfile", "exit", "return", "delete", "in", "getline", "print", "printf", "switch", "case",
    "default",
}  # fmt: skip
_TOKEN: Final = re.compile(
    r"""(?:[ \t\r]|\\\r?\n|\#[^\n]*)*+(?:
    (?P<number>0[xX][0-9a-fA-F]{1,16}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<string>"(?:[^"\\\n]|\\.)*+")|(?P<name>[A-Za-z_]\w*)
    |(?P<symbol>\*\*=?|[-+*/%^<>=!]=|\+\+|--|&&|\|\||\|&|>>|!~|.|))""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_REGEX: Final = re.compile(r"/((?:\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\n])*+\]|[^[/\\\n])*+)/", re.S)
_OPERAND_ENDS: Final = ("number", "string", "name", "builtin", "regex", ")", "]", "++", "--")
_OPERAND_STARTS: Final = ("number", "string", "name", "call", "builtin", "$", "(", "++", "--", "!")
_ASSIGNMENTS: Final = ("=", "+=", "-=", "*=", "/=", "%=", "^=")
_CHOICE, _COMPARISON, _PIPE, _JOIN, _UNARY = 1, 6, 7, 8, 11
_LEVELS: Final = {
    "?": _CHOICE, "||": 2, "&&": 3, "in": 4, "~": 5, "!~": 5, "|": _PIPE, "+": 9, "-": 9, "*": 10,
    "/": 10, "%": 10, "^": 12, **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARISON),
}  # fmt: skip
_MAX_DEPTH: Final = 120


class ProgramError(Exception):
    """`at` is the offset to point at; without `points`, only its line is named."""

    def __init__(self, message: str, at: int, points: bool = True) -> None:
        super().__init__(message)
        self.at, self.points = at, points


class Node:
    """An expression or a statement. `pauses` says whether something in it needs instructions."""

    __slots__ = ("at", "depth", "kind", "parts", "pauses", "size", "text")

    def __init__(self, kind: str, parts: "list[Node]", text: str = "", at: int = 0) -> None:
        self.kind, self.parts, self.text, self.at = kind, parts, text, at
        self.depth: int = 1 + max((part.depth for part in parts), default=0)
        self.size: int = 1 + sum(part.size for part in parts)
        is_io = kind == "builtin" and text in ("system", "close")
        self.pauses: bool = is_io or kind in ("call", "getline") or any(p.pauses for p in parts)
        if self.depth > _MAX_DEPTH:
            raise ProgramError("nested too deeply for the simulator", at)


NOTHING: Final = Node("nothing", [])


class Function(NamedTuple):
    parameters: list[str]
    body: Node


class _Token(NamedTuple):
    kind: str
    text: str
    at: int


def _tokens(source: str) -> list[_Token]:
    tokens, at = list[_Token](), 0
    while (found := _TOKEN.match(source, at)) and (kind := found.lastgroup):
        text, start, at = found[kind], found.start(kind), found.end()
        if text[:1] == "/" and not (tokens and tokens[-1].kind in _OPERAND_ENDS):
            if not (regex := _REGEX.match(source, start)):
                raise ProgramError("unterminated regexp", start + 1)
            kind, text, at = "regex", regex[1], regex.end()
        elif text == '"':
            raise ProgramError("unterminated string", start)
        elif text in ("@", "|&"):
            raise ProgramError(f"the simulator does not support {text}", start)
        elif kind == "symbol" or text in _KEYWORDS:
            kind = text.replace("**", "^") or "end"
            if text and (text in "'`\\" or not text.isascii()):
                raise ProgramError(f"invalid char '{text}' in expression", start)
        elif kind == "name":
            kind = "builtin" if text in BUILTINS else "call" if source[at : at + 1] == "(" else kind
        tokens.append(_Token(kind, text, start))
        if kind == "end":
            break
    return tokens


class Parser:
    """After `parse`, `rules` holds each section's actions; "" is the section of ordinary rules."""

    def __init__(self, source: str) -> None:
        self.rules: dict[str, list[Node]] = {name: [] for name in ("", *SECTIONS)}
        self.functions: dict[str, Function] = {}
        self._tokens, self._at, self._depth = _tokens(source), 0, 0
        self._in_print = False

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _error(self) -> ProgramError:
        at_end = self._next.kind in ("\n", "end")
        message = "unexpected newline or end of string" if at_end else "syntax error"
        return ProgramError(message, self._next.at)

    def _accept(self, *kinds: str) -> _Token | None:
        if self._next.kind not in kinds:
            return None
        self._at += 1
        return self._tokens[self._at - 1]

    def _expect(self, *kinds: str) -> _Token:
        if not (token := self._accept(*kinds)):
            raise self._error()
        return token

    def _skip(self, *kinds: str) -> None:
        while self._accept("\n", *kinds):
            continue

    def _node(self, kind: str, *parts: Node, text: str = "") -> Node:
        return Node(kind, list(parts), text, self._tokens[self._at - 1].at)

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise ProgramError("nested too deeply for the simulator", self._next.at)

    def parse(self) -> "Parser":
        self._skip(";")
        while self._next.kind != "end":
            if self._accept("function", "func"):
                name = self._expect("call", "name").text
                self._expect("(")
                parameters = [part.text for part in self._list(")")]
                self._skip()
                self.functions[name] = Function(parameters, self._block())
            elif section := self._accept(*SECTIONS):
                if self._next.kind in ("\n", "end", ";"):
                    message = f"{section.text} blocks must have an action part"
                    raise ProgramError(message, section.at, points=False)
                self.rules[section.text].append(self._block())
            else:
                self.rules[""].append(self._rule())
            self._skip(";")
        return self

    def _rule(self) -> Node:
        if self._next.kind == "{":
            return self._block()
        tests = [self._expression()]
        if self._accept(","):
            self._skip()
            tests.append(self._expression())
        if self._next.kind not in ("{", ";", "\n", "end"):
            raise self._error()
        action = self._block() if self._next.kind == "{" else self._node("print", NOTHING)
        return self._node("range" if tests[1:] else "if", *tests, action)

    def _block(self) -> Node:
        self._expect("{")
        block = self._statements("}")
        self._expect("}")
        return block

    def _statements(self, *ends: str) -> Node:
        statements = []
        self._skip(";")
        while self._next.kind not in ends:
            statements.append(self._statement())
            self._skip(";")
        return self._node("block", *statements)

    def _condition(self) -> Node:
        self._expect("(")
        condition = self._expression()
        self._expect(")")
        return condition

    def _statement(self) -> Node:
        self._descend()
        self._skip()
        if self._accept(";"):
            statement = self._node("block")
        elif self._next.kind == "{":
            statement = self._block()
        elif keyword := self._accept("if", "while", "do", "for", "switch"):
            statement = self._compound(keyword.kind)
        else:
            statement = self._simple_statement()
            if self._next.kind != "}":
                self._expect(";", "\n")
        self._depth -= 1
        return statement

    def _compound(self, keyword: str) -> Node:
        if keyword == "if":
            parts, end = [self._condition(), self._statement()], self._at
            self._skip(";")
            if self._accept("else"):
                return self._node("if", *parts, self._statement())
            self._at = end
            return self._node("if", *parts)
        if keyword == "while":
            return self._node("for", NOTHING, self._condition(), NOTHING, self._statement())
        if keyword == "do":
            body = self._statement()
            self._skip(";")
            self._expect("while")
            return self._node("for", NOTHING, self._condition(), NOTHING, body, text="do")
        return self._for() if keyword == "for" else self._switch()

    def _for(self) -> Node:
        self._expect("(")
        parts = []
        for end in (";", ";", ")"):
            self._skip()
            parts.append(NOTHING if self._next.kind == end else self._simple_statement())
            if parts[0].kind == "in" and parts[0].parts[1].kind == "name" and self._accept(")"):
                return self._node("each", *parts[0].parts[:2], self._statement())
            self._expect(end)
        return self._node("for", *parts, self._statement())

    def _switch(self) -> Node:
        parts = [self._condition()]
        self._skip()
        self._expect("{")
        self._skip()
        while (keyword := self._expect("case", "default", "}").kind) != "}":
            parts.append(self._expression(_UNARY) if keyword == "case" else NOTHING)
            self._expect(":")
            parts.append(self._statements("case", "default", "}"))
        return self._node("switch", *parts)

    def _simple_statement(self) -> Node:
        if keyword := self._accept("break", "continue", "next", "nextfile"):
            return self._node(keyword.kind)
        if keyword := self._accept("exit", "return"):
            is_bare = self._next.kind in (";", "\n", "}")
            return self._node(keyword.kind, NOTHING if is_bare else self._expression())
        if self._accept("delete"):
            return self._node("delete", self._place(self._primary()))
        if not (keyword := self._accept("print", "printf")):
            return self._expression()
        self._in_print, items = True, []
        if self._next.kind not in (";", "\n", "}", ">", ">>", "|"):
            items = self._expressions()
        if len(items) == 1 and items[0].kind == "group":
            items = items[0].parts
        arrow = self._accept(">", ">>", "|")
        target = self._expression(_JOIN) if arrow else NOTHING
        self._in_print = False
        return self._node(keyword.kind, target, *items, text=arrow.kind if arrow else "")

    def _expressions(self) -> list[Node]:
        items = [self._expression()]
        while self._accept(","):
            self._skip()
            items.append(self._expression())
        return items

    def _list(self, end: str) -> list[Node]:
        outer, self._in_print = self._in_print, False
        items = [] if end == ")" == self._next.kind else self._expressions()
        self._expect(end)
        self._in_print = outer
        return items

    def _place(self, node: Node) -> Node:
        if node.kind not in ("name", "element", "field"):
            raise ProgramError("syntax error", self._tokens[self._at - 1].at)
        return node

    def _expression(self, least: int = 0) -> Node:
        """Operators that bind less tightly than `least` are left for the caller."""
        self._descend()
        left = self._operand()
        while True:
            kind = self._next.kind
            level = _JOIN if kind in _OPERAND_STARTS else _LEVELS.get(kind, -1)
            if level < least or (self._in_print and kind in (">", "|")):
                self._depth -= 1
                return left
            self._at += level != _JOIN
            left = self._operation(left, kind, level)

    def _operation(self, left: Node, kind: str, level: int) -> Node:
        if kind in ("&&", "||", "?"):
            self._skip()
        if level == _JOIN:
            earlier = left.parts if left.kind == "join" and len(left.parts) < 50 else [left]
            return self._node("join", *earlier, self._expression(level + 1))
        if kind == "?":
            chosen = self._expression()
            self._skip()
            self._expect(":")
            self._skip()
            return self._node(kind, left, chosen, self._expression())
        if kind == "in":
            keys = left.parts if left.kind == "group" else [left]
            return self._node(kind, self._place(self._primary()), *keys)
        if kind == "|":
            self._expect("getline")
            return self._node("getline", self._getline_place(), left, text="|")
        return self._node(kind, left, self._expression(_UNARY if kind == "^" else level + 1))

    def _getline_place(self) -> Node:
        return self._primary() if self._next.kind in ("name", "$") else NOTHING

    def _operand(self) -> Node:
        if sign := self._accept("!", "-", "+"):
            return self._node(f"{sign.kind}x", self._expression(_UNARY))
        node = self._primary()
        if node.kind in ("name", "element", "field"):
            if step := self._accept("++", "--"):
                return self._node("postfix", node, text=step.kind[0])
            if assignment := self._accept(*_ASSIGNMENTS):
                self._skip()
                return self._node("=", node, self._expression(), text=assignment.kind[:-1])
        return node

    def _primary(self) -> Node:
        self._descend()
        token = self._expect(*_OPERAND_STARTS, "regex", "getline", "-", "+")
        kind, text = token.kind, token.text
        if kind in ("++", "--"):
            one = self._node("number", text="1")
            node = self._node("=", self._place(self._primary()), one, text=kind[0])
        elif kind in ("$", "!", "-", "+"):
            node = self._node("field" if kind == "$" else f"{kind}x", self._primary())
        elif kind == "(":
            if not (items := self._list(")")):
                raise ProgramError("syntax error", self._tokens[self._at - 1].at)
            node = self._node("group", *items)
        elif kind == "getline":
            place, arrow = self._getline_place(), self._accept("<")
            source = self._expression(_JOIN + 1) if arrow else NOTHING
            node = self._node(kind, place, source, text="<" * bool(arrow))
        elif kind in ("call", "builtin"):
            is_bare = text == "length" and self._next.kind != "("
            arguments = self._list(")") if not is_bare and self._expect("(") else []
            node = self._node(kind, *arguments, text=text)
            least, most = BUILTINS.get(text, (0, 999))
            if not least <= len(node.parts) <= most:
                message = f"{len(node.parts)} is invalid as number of arguments for {text}"
                raise ProgramError(message, node.at)
        else:
            node = self._node(kind, text=unescaped(text[1:-1]) if kind == "string" else text)
            while kind == "name" and self._accept("["):
                node = self._node("element", node, *self._list("]"))
        self._depth -= 1
        return node
