"""Parsing words: quotes, parameters, substitutions and assignments."""

import re
from typing import Final

from simcore.shell.bash import code
from simcore.shell.bash.code import Assignment, Code, Compound, Element, Part, Quoted, Word
from simcore.shell.bash.scanner import Scanner
from simcore.shell.escapes import expand_escapes

_NAME: Final = r"[A-Za-z_][A-Za-z0-9_]*"
NAME: Final = re.compile(_NAME)
_METACHARACTERS: Final = " \t\n;&|()<>"
_ORDINARY: Final = re.compile(r"[^ \t\n;&|()<>'\"\\$`{}\[\]/:]+|.", re.DOTALL)
_ORDINARY_IN_QUOTES: Final = re.compile(r'[^;()"\\$`}\[\]]+|.', re.DOTALL)
_SHORT_PARAMETER: Final = re.compile(_NAME + r"|[-0-9?$!#@*]")
_BRACED_PARAMETER: Final = re.compile(
    rf"([#!](?=\w|[-?$!#@*]\}}|[@*#]))?({_NAME}|[0-9]+|[-?$!#@*])"
)
_OPERATOR: Final = re.compile(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|~~?|:|@[QEPAaULuKk](?=\})")
_EVERY: Final = re.compile(r"\[([@*])\]")
_EVERY_NAME: Final = re.compile(r"[@*](?=\})")
_ANSI_BODY: Final = re.compile(r"((?:[^'\\]|\\.)*)'", re.DOTALL)
_BACKQUOTE_BODY: Final = re.compile(r"((?:[^`\\]|\\.)*)`", re.DOTALL)
_ASSIGNED_NAME: Final = re.compile(rf"({_NAME})(?=\+?=|\[[^\n]{{0,500}}?\]\+?=)")
_EQUALS: Final = re.compile(r"\+?=")
_KEYED_ELEMENT: Final = re.compile(r"\[[^\n]{0,500}?\]\+?=")
_TILDE: Final = re.compile(r"~([\w.+-]*)(?=[/:]|\Z)")
_LOOKS_ASSIGNED: Final = re.compile(_NAME + "=")
_GLOBS: Final = re.compile(r"[*?(]|\[(?!\Z)")


def with_tildes(parts: list[Part], assigned: bool) -> list[Part]:
    """Tildes count at the start of a word and, in an assignment, after each colon."""
    result: list[Part] = []
    for index, part in enumerate(parts):
        if not isinstance(part, str) or "~" not in part:
            result.append(part)
            continue
        at = 0
        head = _LOOKS_ASSIGNED.match(part) if index == 0 and not assigned else None
        for tilde in _TILDE.finditer(part):
            start = tilde.start()
            leads = index == 0 and start == (head.end() if head else 0)
            after_colon = (assigned or head) and part[start - 1 : start] == ":"
            if (leads or after_colon) and (tilde.end() < len(part) or index == len(parts) - 1):
                result += [*filter(None, [part[at:start]]), code.Tilde(tilde[1])]
                at = tilde.end()
        result += filter(None, [part[at:]])
    return result


def as_word(parts: list[Part]) -> Word:
    bare = "".join(part if isinstance(part, str) else "x" for part in parts)
    braces = "{" in bare and "}" in bare and ("," in bare or ".." in bare)
    globs = bool(_GLOBS.search(bare))
    texts = [p if isinstance(p, str) else p.text for p in parts if isinstance(p, str | Quoted)]
    if len(texts) == len(parts) and not braces and not globs:
        return "".join(texts)
    return Compound(parts, braces, globs)


class WordParser(Scanner):
    def __init__(self, text: str, at: int = 0, line: int = 1, more_may_come: bool = False) -> None:
        super().__init__(text, at, line, more_may_come)
        self._not_arithmetic: set[int] = set()
        self.extglob = True

    def substitution(self) -> Code:
        """The commands up to and including the closing parenthesis."""
        raise NotImplementedError

    def newlines(self) -> None:
        raise NotImplementedError

    def word_parts(self, *, regex: bool = False, assigned: bool = False) -> list[Part]:
        """The word that starts here; no parts if there is none."""
        parts: list[Part] = []
        depth, start = 0, self.at
        while not self.ended:
            char = self.text[self.at]
            if char in "<>" and self.text.startswith("(", self.at + 1):
                self.at += 2
                parts.append(code.ProcessSubstitution(self.substitution(), char == ">"))
                continue
            if char in _METACHARACTERS:
                last = parts[-1] if parts else None
                extends = self.extglob and isinstance(last, str) and last[-1] in "?*+@!"
                if char == "(" and (regex or depth or extends):
                    depth += 1
                elif char == ")" and depth:
                    depth -= 1
                elif not depth and not (regex and char == "|"):
                    break
            self._read_part(parts, quoted=False)
        if depth:
            self.unclosed(")", start)
        return with_tildes(parts, assigned)

    def word(self) -> tuple[list[Part], str]:
        """The next word, which has to be there, and its text."""
        self.skip_blanks()
        start = self.at
        parts = self.word_parts()
        if self.at == start:
            self.unexpected()
        return parts, self.text[start : self.at]

    def _read_part(self, parts: list[Part], quoted: bool, escapable: str = '$`"\\') -> None:
        char = self.text[self.at]
        part: Part
        if char == "\\":
            following = self.text[self.at + 1 : self.at + 2]
            self.at += 1 + len(following)
            if following == "\n":
                if self.ended and self.more_may_come:
                    self.unexpected()
                return
            kept = not following or (quoted and following not in escapable)
            part = Quoted("\\" + following if kept else following)
        elif char == "$":
            part = self._dollar(quoted, "}" in escapable)
        elif char == "`":
            part = self._backquotes(quoted and '"' in escapable)
        elif char == "'" and not quoted:
            end = self.text.find("'", self.at + 1)
            if end < 0:
                self.unclosed("'", self.at)
            part, self.at = Quoted(self.text[self.at + 1 : end]), end + 1
        elif char == '"' and '"' in escapable:
            part = self._double_quotes()
        else:
            found = self.match(_ORDINARY_IN_QUOTES if quoted else _ORDINARY)
            part = found[0] if found else ""
        if isinstance(part, str) and parts and isinstance(parts[-1], str) and len(parts[-1]) < 4096:
            parts[-1] += part
        else:
            parts.append(part)

    def _until(
        self, stops: str, closer: str, quoted: bool, escapable: str = '$`"\\', opener: str = ""
    ) -> list[Part]:
        """Parts up to one of `stops`, which is left unread. `opener` nests with `closer`."""
        parts: list[Part] = []
        start, depth = self.at, 0
        with self.nested():
            while not self.ended:
                char = self.text[self.at]
                if char in stops and not depth:
                    return parts
                if opener:
                    depth += (char == opener) - (char == closer)
                self._read_part(parts, quoted, escapable)
        return self.unclosed(closer, start)

    def _double_quotes(self) -> Part:
        self.at += 1
        parts = self._until('"', '"', quoted=True)
        self.at += 1
        texts = [p if isinstance(p, str) else p.text for p in parts if isinstance(p, str | Quoted)]
        return Quoted("".join(texts)) if len(texts) == len(parts) else code.DoubleQuoted(parts)

    def rest_as_document(self) -> list[Part]:
        """All the remaining text, read as the body of a here-document is."""
        parts: list[Part] = []
        while not self.ended:
            self._read_part(parts, quoted=True, escapable="$`\\")
        return [code.DoubleQuoted(parts)]

    def _backquotes(self, quoted: bool) -> Part:
        self.at += 1
        body = self.match(_BACKQUOTE_BODY) or self.unclosed("`", self.at)
        text = re.sub(r'\\([$`\\"])' if quoted else r"\\([$`\\])", r"\1", body[1])
        return code.Substitution(Code([code.Evaluate(self.line, text), code.Finish()]))

    def arithmetic(self, stops: str = ")") -> list[Part]:
        return self._until(stops, ")", quoted=True, opener="(")

    def double_parentheses(self) -> list[Part] | None:
        """The inside of `((...))`; None, with nothing consumed, if it is nested subshells."""
        start = self.at
        if len(self.text) - start not in self._not_arithmetic and self.accept("(("):
            parts = self.arithmetic()
            if self.accept("))"):
                return parts
            self._not_arithmetic.add(len(self.text) - start)
        self.at = start
        return None

    def _dollar(self, quoted: bool, in_braces: bool) -> Part:
        self.at += 1
        if name := self.match(_SHORT_PARAMETER):
            return (
                code.Parameter(name[0], every=name[0])
                if name[0] in "@*"
                else code.Variable(name[0], bare=bool(NAME.match(name[0])))
            )
        if self.accept("{"):
            return self._braced(quoted)
        if (parts := self.double_parentheses()) is not None:
            return code.Arithmetic(parts)
        if self.accept("("):
            return code.Substitution(self.substitution())
        if self.text.startswith("[", self.at):
            return code.Arithmetic(self.subscript(quoted=True))
        if (not quoted or in_braces) and self.accept("'"):
            body = self.match(_ANSI_BODY) or self.unclosed("'", self.at)
            return Quoted(expand_escapes(body[1], "ansi")[0].partition("\0")[0])
        if not quoted and self.text.startswith('"', self.at):
            return self._double_quotes()
        return "$"

    def subscript(self, quoted: bool = False) -> list[Part]:
        self.at += 1
        parts = self._until("]", "]", quoted, opener="[")
        self.at += 1
        return parts

    def _braced(self, quoted: bool) -> Part:
        start = self.at - 2
        head = self.match(_BRACED_PARAMETER)
        if head:
            parameter = code.Parameter(head[2], head[1] or "")
            self._selection(parameter)
            if parameter.prefix != "#" and (operator := self.match(_OPERATOR)):
                parameter.operator = operator[0]
                parameter.operands = self._operands(operator[0], quoted)
            if self.accept("}") and (parameter.operator != ":" or parameter.operands != [[]]):
                plain = parameter == code.Parameter(head[2])
                return code.Variable(head[2]) if plain else parameter
            self.at = head.end()
        self._until("}", "}", quoted)
        self.at += 1
        return code.BadSubstitution(self.text[start : self.at])

    def _selection(self, parameter: code.Parameter) -> None:
        if parameter.name in "@*":
            parameter.every = parameter.name
        elif not NAME.match(parameter.name):
            return
        elif every := self.match(_EVERY):
            parameter.every = every[1]
        elif self.text.startswith("[", self.at):
            parameter.subscript = self.subscript()
        elif parameter.prefix == "!" and (every := self.match(_EVERY_NAME)):
            parameter.prefix, parameter.every = "names", every[0]

    def _operands(self, operator: str, quoted: bool) -> list[list[Part]]:
        if operator[0] == "@":
            return []
        if operator[-1] in "-=?+":
            parts = self._until("}", "}", quoted, '$`"\\}')
            return [parts if quoted else with_tildes(parts, False)]
        divider = operator[0] if operator[0] in ":/" else ""
        leading: list[Part] = ["/"] if operator == "//" and self.accept("/") else []
        operands = [leading + self._until("}" + divider, "}", quoted=False)]
        if divider and self.accept(divider):
            operands.append(self._until("}", "}", quoted=False))
        return [with_tildes(parts, False) for parts in operands] if divider != ":" else operands

    def assignment(self) -> Assignment | None:
        """The assignment that starts here, if one does."""
        start = self.at
        name = self.match(_ASSIGNED_NAME)
        if not name:
            return None
        subscript = self.subscript() if self.text[self.at] == "[" else None
        equals = self.match(_EQUALS)
        if not equals:
            self.at = start
            return None
        assignment = Assignment(name[1], subscript, equals[0] == "+=", [])
        if subscript is None and self.accept("("):
            assignment.elements = self.elements()
        else:
            assignment.value = self.word_parts(assigned=True)
        assignment.text = self.text[start : self.at]
        return assignment

    def elements(self) -> list[Element]:
        elements: list[Element] = []
        opened_at = self.at
        while True:
            self.newlines()
            if self.ended:
                self.unclosed(")", opened_at)
            if self.accept(")"):
                return elements
            start = self.at
            if _KEYED_ELEMENT.match(self.text, start):
                subscript = self.subscript()
                if equals := self.match(_EQUALS):
                    value = Compound(self.word_parts(assigned=True))
                    elements.append(Element(value, subscript, equals[0] == "+="))
                    continue
                self.at = start
            elements.append(Element(as_word(self.word()[0])))
