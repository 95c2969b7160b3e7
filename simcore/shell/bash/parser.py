"""Parsing commands, one complete line at a time, so that earlier lines run before a bad one."""

import re
from collections.abc import Mapping
from typing import Final

from simcore.shell.bash import code, tree
from simcore.shell.bash.brackets import parse_brackets
from simcore.shell.bash.code import Code, Compound, Part, Quoted, Redirection
from simcore.shell.bash.compiler import compile_substitution
from simcore.shell.bash.scanner import ParseError
from simcore.shell.bash.tree import Node, Sequence
from simcore.shell.bash.words import WordParser, as_word

_CLOSERS: Final = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}", "in", "]]"))
KEYWORDS: Final = _CLOSERS | {
    "if", "while", "until", "for", "select", "case", "function", "time", "coproc", "{", "!", "[[",
}  # fmt: skip
_DECLARATIONS: Final = frozenset(("declare", "typeset", "local", "export", "readonly", "alias"))
_CASE_ENDS: Final = (";;", ";&", ";;&")
_REDIRECTION: Final = re.compile(
    r"(?:([0-9]{1,9})|\{([A-Za-z_]\w*)\})?(<<<|<<-|<<|<&|<>|>>|>&|>\||[<>](?!\())|(&>>?)"
)
_EMPTY_PARENTHESES: Final = re.compile(r"[ \t]*\([ \t]*\)")
_MAX_ALIAS_EXPANSIONS: Final = 1000


class Parser(WordParser):
    def __init__(
        self,
        text: str,
        at: int = 0,
        line: int = 1,
        more_may_come: bool = False,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(text, at, line, more_may_come)
        self.warnings: list[tuple[int, str]] = []
        self._aliases = aliases or {}
        # For each alias expanded: its name, and how much text follows its replacement.
        self._expanded: list[tuple[str, int]] = []
        self._documents: list[tuple[Redirection, int]] = []

    def next_line(self) -> Sequence | None:
        """The commands up to the next unnested newline; None at the end of the text."""
        self.newlines()
        if self.ended:
            return None
        items: list[Node] = []
        while self.operator() != "\n" and not self.ended:
            if not self._item(items) and self.operator() != "\n" and not self.ended:
                self.unexpected()
        if self.ended and self.more_may_come:
            self.unexpected()
        self.accept("\n")
        self._read_documents()
        return Sequence(items)

    def newlines(self) -> None:
        while self.operator() == "\n":
            self.at += 1
            self._read_documents()

    def _read_documents(self) -> None:
        documents, self._documents = self._documents, []
        for redirection, opened_on in documents:
            delimiter = re.sub(r"""\\(.)|['"]""", r"\1", redirection.text)
            first_line, lines = self.line, []
            while True:
                if self.ended:
                    self._document_ends_early(delimiter, opened_on)
                    break
                end = self.text.find("\n", self.at) + 1 or len(self.text)
                line, self.at = self.text[self.at : end], end
                if redirection.operator == "<<-":
                    line = line.lstrip("\t")
                if line.removesuffix("\n") == delimiter:
                    break
                lines.append(line)
            body = "".join(lines)
            if delimiter == redirection.text:
                inner = Parser(body, 0, first_line)
                inner.depth = self.depth + 1
                try:
                    redirection.target.parts = inner.rest_as_document()
                except ParseError:
                    redirection.target.parts = [code.BadSubstitution(body)]
            else:
                redirection.target.parts = [Quoted(body)]
            redirection.text += f"\n{body}{delimiter}\n"

    def _document_ends_early(self, delimiter: str, opened_on: int) -> None:
        if self.more_may_come:
            self.unexpected()
        message = f"here-document at line {opened_on} delimited by end-of-file"
        self.warnings.append((self.line - 1, f"warning: {message} (wanted `{delimiter}')"))

    def substitution(self) -> Code:
        try:
            body = self._sequence(may_be_empty=True)
            if not self.accept(")"):
                self.unexpected()
        except ParseError as error:
            if error.incomplete and "matching" not in str(error):
                self.unclosed(")", self.at)
            raise
        return compile_substitution(body)

    def _item(self, items: list[Node]) -> bool:
        """Add one and-or list, and say whether a `;` or `&` followed it."""
        node = self._and_or()
        separator = self.operator()
        items.append(tree.Background(self.line, node) if separator == "&" else node)
        return separator in (";", "&") and self.accept(separator)

    def _sequence(self, may_be_empty: bool = False) -> Sequence:
        items: list[Node] = []
        with self.nested():
            while True:
                self.newlines()
                if self.ended or self.operator() in (")", *_CASE_ENDS):
                    break
                if self.bare_word() in _CLOSERS:
                    break
                if not self._item(items) and self.operator() != "\n":
                    break
        if not items and not may_be_empty:
            self.unexpected()
        return Sequence(items)

    def _closed_by(self, keyword: str) -> Sequence:
        body = self._sequence()
        self._expect(keyword)
        return body

    def _expect(self, keyword: str) -> None:
        if not self.accept_keyword(keyword):
            self.unexpected()

    def _and_or(self) -> Node:
        first, rest = self._pipeline(), []
        while (operator := self.operator()) in ("&&", "||"):
            self.at += 2
            self.newlines()
            rest.append((operator, self._pipeline()))
        return tree.AndOr(first, rest) if rest else first

    def _pipeline(self) -> Node:
        self._expand_alias()
        keyword = self.bare_word()
        if keyword in ("!", "time") and self.accept(keyword):
            posix = keyword == "time" and self.accept_keyword("-p")
            with self.nested():
                body = Sequence([]) if self.operator() in ("\n", ";") else self._pipeline()
            return tree.Not(body) if keyword == "!" else tree.Timed(body, posix)
        stages = [self._command()]
        while (operator := self.operator()) in ("|", "|&"):
            self.accept(operator)
            if operator == "|&":
                merge = Redirection(2, ">&", Compound(["1"]), "1")
                if isinstance(stages[-1], tree.Command | tree.Redirected):
                    stages[-1].redirections.append(merge)
                else:
                    stages[-1] = tree.Redirected(self.line, stages[-1], [merge])
            self.newlines()
            self._expand_alias()
            stages.append(self._command())
        return tree.Pipeline(self.line, stages) if len(stages) > 1 else stages[0]

    def _expand_alias(self) -> None:
        while self._aliases and (name := self.bare_word()) in self._aliases:
            remaining = len(self.text) - self.at
            if any(name == active and remaining > after for active, after in self._expanded):
                return
            if len(self._expanded) > _MAX_ALIAS_EXPANSIONS or remaining > 1 << 20:
                raise ParseError("too many aliases (a limit of the simulator)", self.line)
            self._expanded.append((name, remaining - len(name)))
            rest = self.text[self.at + len(name) :]
            self.text = self.text[: self.at] + self._aliases[name] + rest

    def _command(self) -> Node:
        keyword = self.bare_word()
        if keyword in _CLOSERS:
            self.unexpected()
        if keyword == "function" and self.accept(keyword):
            name = self.word()[1]
            self.match(_EMPTY_PARENTHESES)
            return self._function(name)
        if keyword == "coproc":
            raise ParseError("coproc is not simulated: use a pipeline or a file", self.line)
        return self._compound() or self._simple()

    def _function(self, name: str) -> Node:
        self.newlines()
        return tree.Function(name, self._compound() or self.unexpected())

    def _redirection(self, redirections: list[Redirection]) -> bool:
        self.skip_blanks()
        found = self.match(_REDIRECTION)
        if not found:
            return False
        operator = found[3] or found[4]
        if _REDIRECTION.match(self.text, self.at) and operator not in (">&", "<&"):
            self.unexpected()
        parts, text = self.word()
        word = as_word(parts)
        target = word if isinstance(word, Compound) else Compound([Quoted(word)])
        fd = int(found[1]) if found[1] else int(operator[0] != "<")
        redirections.append(Redirection(fd, operator, target, text, found[2] or ""))
        if operator in ("<<", "<<-"):
            self._documents.append((redirections[-1], self.line))
        return True

    def _simple(self) -> Node:
        command = tree.Command(0, [], [], [], [])
        declares = False
        while True:
            if self._redirection(command.redirections):
                command.line = command.line or self.line
                continue
            if self.ended or self.operator():
                break
            if self._aliases and self._follows_alias(command):
                self._expand_alias()
            start = self.at
            assignment = self.assignment() if declares or not command.words else None
            if assignment and not command.words:
                command.assignments.append(assignment)
            else:
                command.words.append(assignment or as_word(self.word_parts()))
            command.texts.append(self.text[start : self.at])
            if len(command.words) == 1 and not assignment:
                declares = command.texts[-1] in _DECLARATIONS
            if not command.line and (assignment or len(command.texts) > 1):
                command.line = self.line
        if not command.texts and not command.redirections:
            if self._expanded and self.operator() in ("\n", ";"):
                return Sequence([])
            self.unexpected()
        if self.operator() == "(" and len(command.texts) == len(command.words) == 1:
            self.at += 1
            if self.operator() != ")":
                self.unexpected()
            self.at += 1
            return self._function(command.texts[0])
        command.line = command.line or self.line
        return command

    def _follows_alias(self, command: tree.Command) -> bool:
        """After assignments, or after an alias that ends in a blank, a word may be an alias."""
        if not command.words:
            return bool(command.assignments)
        remaining = len(self.text) - self.at
        return any(
            self._aliases[name].endswith(" ")
            and remaining <= after
            and self.text[len(self.text) - after : self.at].isspace()
            for name, after in self._expanded[-4:]
        )

    def _compound(self) -> Node | None:
        node = self._compound_body()
        if node is None:
            return None
        line = self.line
        redirections: list[Redirection] = []
        while self._redirection(redirections):
            pass
        return tree.Redirected(line, node, redirections) if redirections else node

    def _compound_body(self) -> Node | None:
        keyword, start = self.bare_word(), self.at
        if self.operator() == "(":
            if (parts := self.double_parentheses()) is not None:
                return tree.Calculation(self.line, parts, self.text[start + 2 : self.at - 2])
            self.at += 1
            body = self._sequence()
            return tree.Subshell(self.line, body) if self.accept(")") else self.unexpected()
        if keyword not in ("{", "if", "while", "until", "for", "select", "case", "[["):
            return None
        self.accept(keyword)
        match keyword:
            case "{":
                return tree.Group(self._closed_by("}"))
            case "if":
                return self._if()
            case "while" | "until":
                return tree.While(keyword, self._closed_by("do"), self._closed_by("done"))
            case "case":
                return self._case()
            case "[[":
                test = parse_brackets(self)
                return tree.Brackets(self.line, test, self.text[start : self.at])
        self.skip_blanks()
        return self._counting_for() if self.accept("((") else self._for(keyword)

    def _if(self) -> Node:
        branches = [(self._closed_by("then"), self._sequence())]
        while self.accept_keyword("elif"):
            branches.append((self._closed_by("then"), self._sequence()))
        otherwise = self._sequence() if self.accept_keyword("else") else None
        self._expect("fi")
        return tree.If(branches, otherwise)

    def _loop_body(self) -> Sequence:
        if self.operator() == ";":
            self.at += 1
        self.newlines()
        if self.accept_keyword("{"):
            return self._closed_by("}")
        self._expect("do")
        return self._closed_by("done")

    def _for(self, keyword: str) -> Node:
        line, name = self.line, self.word()[1]
        self.newlines()
        listed: list[tuple[list[Part], str]] = []
        if self.accept_keyword("in"):
            while self.operator() not in (";", "\n"):
                listed.append(self.word())
        else:
            listed.append(([code.DoubleQuoted([code.Parameter("@", every="@")])], '"$@"'))
        header = f"{keyword} {name} in {' '.join(text for _, text in listed)}"
        words = [as_word(parts) for parts, _ in listed]
        return tree.For(line, keyword, name, words, header, self._loop_body())

    def _counting_for(self) -> Node:
        steps = []
        for ending in (";", ";", "))"):
            start = self.at
            parts = self.arithmetic(";)")
            text = self.text[start : self.at].lstrip()
            if not self.accept(ending):
                self.fail("syntax error: arithmetic expression required")
            if text and isinstance(parts[0], str):
                parts[0] = parts[0].lstrip()
            steps.append(tree.Calculation(self.line, parts if text else ["1"], text or "1"))
        return tree.CountingFor(steps[0], steps[1], steps[2], self._loop_body())

    def _case(self) -> Node:
        node = tree.CaseOf(self.line, *self.word(), [])
        self.newlines()
        self._expect("in")
        self.newlines()
        while not self.accept_keyword("esac"):
            self.accept("(")
            patterns = [self.word()]
            while self.operator() == "|" and self.accept("|"):
                patterns.append(self.word())
            if not self.accept(")"):
                self.unexpected()
            body, terminator = self._sequence(may_be_empty=True), self.operator()
            if terminator in _CASE_ENDS:
                self.accept(terminator)
            elif self.bare_word() != "esac":
                self.unexpected()
            text = " | ".join(text for _, text in patterns)
            node.clauses.append(
                tree.Clause([p for p, _ in patterns], text, body, terminator or ";;")
            )
            self.newlines()
        return node
