"""A position in shell text, and the tokens that are not words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, NoReturn

MAX_NESTING: Final = 40
MAX_TOKENS: Final = 1_000_000

_BLANKS: Final = re.compile(r"(?:[ \t]+|\\\n|#[^\n]*)*")
_OPERATOR: Final = re.compile(
    r"&&|\|\||;;&|;;|;&|\|&|&>>|&>|<<<|<<-|<<|<&|<>|>>|>&|>\||[<>](?!\()|[;&|()\n]"
)
_BARE_WORD: Final = re.compile(r"[^\s;&|()<>'\"\\$`]+(?=[ \t\n;&|()<>]|\\\n\s|\Z)")
_ANY_WORD: Final = re.compile(r"""(?:[^ \t\n;&|()<>'"]|'[^']*'|"[^"]*")+|.""")


class ParseError(Exception):
    """`incomplete`: more input could mend it. `source_line` is shown after the message."""

    def __init__(
        self, message: str, line: int, *, incomplete: bool = False, source_line: str | None = None
    ) -> None:
        super().__init__(message)
        self.line = line
        self.incomplete = incomplete
        self.source_line = source_line


class Scanner:
    """`more_may_come` is for a terminal or a pipe, where the text's end is not the input's."""

    def __init__(self, text: str, at: int = 0, line: int = 1, more_may_come: bool = False) -> None:
        self.text = text
        self.at = at
        self.more_may_come = more_may_come
        self.depth = 0
        self.budget = MAX_TOKENS
        self._counted_to, self._line = at, line

    @property
    def line(self) -> int:
        if self.at >= self._counted_to:
            self._line += self.text.count("\n", self._counted_to, self.at)
        else:
            self._line -= self.text.count("\n", self.at, self._counted_to)
        self._counted_to = self.at
        return self._line

    @property
    def ended(self) -> bool:
        return self.at >= len(self.text)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consume `pattern` if it comes next."""
        self.budget -= 1
        if self.budget < 0:
            raise ParseError("the command is too long (a limit of the simulator)", self.line)
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def accept(self, literal: str) -> bool:
        found = self.text.startswith(literal, self.at)
        self.at += found * len(literal)
        return found

    def skip_blanks(self) -> None:
        self.match(_BLANKS)

    def operator(self) -> str:
        """The operator that comes next after blanks, not consumed, or ""."""
        self.skip_blanks()
        found = _OPERATOR.match(self.text, self.at)
        return found[0] if found else ""

    def bare_word(self) -> str:
        """The next word if nothing in it is quoted or expanded, not consumed, or ""."""
        self.skip_blanks()
        found = _BARE_WORD.match(self.text, self.at)
        return found[0] if found else ""

    def accept_keyword(self, keyword: str) -> bool:
        return self.bare_word() == keyword and self.accept(keyword)

    def next_token(self) -> str:
        token = self.operator()
        found = _ANY_WORD.match(self.text, self.at)
        return "newline" if token == "\n" or not found else token or found[0]

    def fail(self, message: str) -> NoReturn:
        start = self.text.rfind("\n", 0, self.at) + 1
        source_line = self.text[start:].partition("\n")[0]
        raise ParseError(message, self.line, source_line=source_line)

    def unexpected(self) -> NoReturn:
        token = self.next_token()
        if self.ended:
            raise ParseError("syntax error: unexpected end of file", self.line, incomplete=True)
        self.fail(f"syntax error near unexpected token `{token}'")

    def unclosed(self, closer: str, opened_at: int) -> NoReturn:
        self.at = opened_at
        message = f"unexpected EOF while looking for matching `{closer}'"
        raise ParseError(message, self.line, incomplete=True)

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self.depth >= MAX_NESTING:
            message = f"more than {MAX_NESTING} levels of nesting (a limit of the simulator)"
            raise ParseError(message, self.line)
        self.depth += 1
        yield
        self.depth -= 1
