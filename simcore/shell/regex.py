"""POSIX regular expressions with GNU's extensions, matched against UTF-8 bytes.

A pattern is translated to RE2's syntax, and RE2 finds the longest of the leftmost matches in
linear time. The few patterns that RE2 cannot match go to `backtracking`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, Final, Protocol, TypeAlias

import re2

from simcore.shell.backtracking import TOKEN, Backtracker
from simcore.shell.kernel.process import OverLimit
from simcore.shell.text import decode, encode

Charge: TypeAlias = Callable[[int], None]

_MAX_REPEAT: Final = 1000
_CLASSES: Final = {
    "alpha": r"\pL", "upper": r"\p{Lu}", "lower": r"\p{Ll}", "alnum": r"\pL0-9",
    **{
        name: f"[:{name}:]"
        for name in ("digit", "space", "blank", "punct", "print", "graph", "cntrl", "xdigit")
    },
}  # fmt: skip
_ESCAPES: Final = {
    "w": r"[\pL0-9_]", "W": r"[^\pL0-9_]", "s": "[[:space:]]", "S": "[^[:space:]]",
    "b": r"\b", "B": r"\B", "<": r"\<", ">": r"\>", "`": "^", "'": "$",
}  # fmt: skip
_ASCII_LETTERS: Final = {"L": "A-Za-z", "{Lu}": "A-Z", "{Ll}": "a-z"}
_LOOSER: Final = {r"\<": r"\b", r"\>": r"\b"}
# Next to a letter that must be there, the start or the end of a word is the same as \b.
_BEYOND_RE2: Final = re.compile(r"\\g|\\<(?!\w(?![*?{]))|(?<!\w)\\>")
_FIXED_TEXT: Final = re.compile(r"(?:\w|\\x\{\w+\})*+")
_WORD_START: Final = r"(?:^|[^\pL0-9_])"
_WORD_END: Final = r"(?:$|[^\pL0-9_])"


class RegexError(Exception):
    """`str(error)` is the C library's wording."""


class Match(Protocol):
    def span(self, group: int = 0, /) -> tuple[int, int]:
        """Offsets in bytes; (-1, -1) for a group that took no part."""


def group(data: bytes, found: Match, number: int = 0) -> bytes:
    start, end = found.span(number)
    return data[start:end]


def literal(text: str) -> str:
    return "".join(char if char.isalnum() else f"\\x{{{ord(char):x}}}" for char in text)


def whole_word(source: str) -> str:
    """Its first group is what `source` matches, with no letter or digit on either side."""
    return f"{_WORD_START}({source}){_WORD_END}"


def _bracket(pattern: str, at: int) -> tuple[str, int]:
    parts = ["["]
    if pattern.startswith("^", at):
        parts.append("^")
        at += 1
    first = at
    if first == len(pattern):
        raise RegexError("Invalid regular expression")
    while at < len(pattern):
        char = pattern[at]
        if char == "]" and at > first:
            return "".join(parts) + "]", at + 1
        if pattern[at : at + 2] in ("[:", "[=", "[."):
            end = pattern.find(pattern[at + 1] + "]", at + 2)
            if end < 0:
                break
            name = pattern[at + 2 : end]
            if pattern[at + 1] == ":" and name not in _CLASSES:
                raise RegexError("Invalid character class name")
            parts.append(_CLASSES[name] if pattern[at + 1] == ":" else literal(name))
            at = end + 2
        elif pattern[at + 1 : at + 2] == "-" and pattern[at + 2 : at + 3] not in ("", "]"):
            if pattern[at + 2] < char:
                raise RegexError("Invalid range end")
            parts.append(f"{literal(char)}-{literal(pattern[at + 2])}")
            at += 3
        else:
            parts.append(literal(char))
            at += 1
    raise RegexError("Unmatched [, [^, [:, [., or [=")


def _interval(pattern: str, at: int, extended: bool) -> tuple[str, int] | None:
    """The repeat count that follows a brace; None where an extended pattern means the brace."""
    closer = "}" if extended else "\\}"
    end = pattern.find(closer, at, at + 24)
    low, comma, high = pattern[at:end].partition(",")
    if end < 0 or not ((low + high).isascii() and (low + high or (comma and "0")).isdigit()):
        if extended:
            return None
        raise RegexError("Unmatched \\{" if end < 0 else "Invalid content of \\{\\}")
    if high and int(low or 0) > int(high):
        raise RegexError("Invalid content of \\{\\}")
    if max(int(low or 0), int(high or 0)) > _MAX_REPEAT:
        raise RegexError("Regular expression too big")
    return f"{{{int(low or 0)}{comma}{high and int(high)}}}", end + len(closer)


def translate(pattern: str, extended: bool, *, lines: bool = False, groups_before: int = 0) -> str:
    """A basic or extended POSIX pattern in RE2's syntax, plus \\<, \\> and \\g{N}.

    With `lines`, ^ and $ also match at newlines.
    """
    parts: list[str] = []
    groups: list[int] = []
    atom: int | None = None
    repeated = False
    at = opened = 0
    while at < len(pattern):
        char, escaped = pattern[at], pattern[at] == "\\"
        if escaped and at + 1 == len(pattern):
            raise RegexError("Trailing backslash")
        char = pattern[at + escaped]
        at += 1 + escaped
        special = escaped != extended if char in "(){|+?" else not escaped
        repeat = char if special and char in "*+?" else ""
        if special and char == "{" and (interval := _interval(pattern, at, extended)):
            repeat, at = interval
        if repeat and atom is not None:
            if repeated:
                parts[atom] = "(?:" + parts[atom]
                repeat = ")" + repeat
            parts.append(repeat)
            repeated = True
            continue
        if repeat and extended:
            continue
        atom, repeated = len(parts), False
        if special and char == "(":
            groups.append(len(parts))
            opened += 1
            text, atom = "(", None
        elif special and char == ")" and (groups or not extended):
            if not groups:
                raise RegexError("Unmatched ) or \\)")
            text, atom = ")", groups.pop()
        elif special and char == "|":
            text, atom = "|", None
        elif special and char == "^" and (extended or not parts or parts[-1] in ("(", "|")):
            text, atom = "(?m:^)" if lines else "^", None
        elif special and char == "$" and (extended or pattern[at : at + 2] in ("", "\\)", "\\|")):
            text = "(?m:$)" if lines else "$"
        elif special and char == "[":
            text, at = _bracket(pattern, at)
        elif special and char == ".":
            text = r"[^\x{a}]" if lines else "."
        elif escaped and char in "123456789":
            if int(char) > opened:
                raise RegexError("Invalid back reference")
            text = f"\\g{{{int(char) + groups_before}}}"
        else:
            text = _ESCAPES[char] if escaped and char in _ESCAPES else literal(char)
        parts.append(text)
    if groups:
        raise RegexError("Unmatched ( or \\(")
    return "".join(parts)


def _as_bytes(found: re.Match[str]) -> str:
    return "".join(f"\\x{{{byte:x}}}" for byte in encode(chr(int(found[1], 16))))


def _compile_re2(source: str, ignore_case: bool = False, of_bytes: bool = False) -> Any:
    options = re2.Options()
    if of_bytes:
        options.encoding = re2.Options.Encoding.LATIN1
        source = re.sub(r"\\x\{(\w+)\}", _as_bytes, source)
    options.longest_match = options.dot_nl = True
    options.log_errors = False
    options.case_sensitive = not ignore_case
    options.max_mem = 2 << 20
    try:
        return re2.compile(encode(source), options)
    except re2.error:
        raise RegexError("Regular expression too big") from None


def _plain_engine(tokens: list[str]) -> re.Pattern[bytes] | None:
    """Fixed text, perhaps anchored, cannot make Python's faster engine backtrack."""
    text = "".join(tokens[tokens[:1] == ["^"] : len(tokens) - (tokens[-1:] == ["$"])])
    if not _FIXED_TEXT.fullmatch(text):
        return None
    fixed = re.escape(encode(re.sub(r"\\x\{(\w+)\}", lambda code: chr(int(code[1], 16)), text)))
    return re.compile(b"^" * (tokens[:1] == ["^"]) + fixed + rb"\Z" * (tokens[-1:] == ["$"]))


class Regex:
    """A compiled pattern. Its searches pay their own fuel through `charge`."""

    def __init__(self, source: str, ignore_case: bool, of_bytes: bool = False) -> None:
        """With `of_bytes` a character is a byte, as in the C locale."""
        tokens = TOKEN.findall(source)
        self.groups = tokens.count("(")
        # Where RE2 falls short, it gets a looser pattern that rules out most texts quickly.
        loose = "".join("(?:.*)" if t[:2] == r"\g" else _LOOSER.get(t, t) for t in tokens)
        plain: Any = None if ignore_case else _plain_engine(tokens)
        # All the world's letters are slow to compile, and ASCII text does not need them.
        small = re.sub(r"\\p(L|\{L.\})", lambda name: _ASCII_LETTERS[name[1]], loose)
        self._engine: Any = plain or _compile_re2(small, ignore_case, of_bytes)
        has_letters = small != loose and not of_bytes
        self._for_any_text = has_letters and cache(partial(_compile_re2, loose, ignore_case))
        self._is_loose = loose != source and bool(_BEYOND_RE2.search(source))
        self._has_word_edges = any(token in (r"\b", r"\B", *_LOOSER) for token in tokens)
        self._backtracker = None
        if self._is_loose or self._has_word_edges:
            self._backtracker = Backtracker(source, ignore_case, partial(_one_of, ignore_case))
        self._overhead, self._fuel_per_kilobyte = 1 if plain else 4, 10
        core = loose.removeprefix(_WORD_START).removesuffix(_WORD_END)
        if not plain and (any(char in core for char in "[.*+?") or "}{" in core):
            self._fuel_per_kilobyte = 6 * int(self._engine.programsize)
        # Such a search can read far beyond its match, so finding every match is not linear.
        self._reads_ahead = bool(re.search(r"\||\)[*+?{]", loose) and re.search(r"[*+]|,\}", loose))

    def search(self, data: bytes, charge: Charge, at: int = 0) -> Match | None:
        unread = len(data) - at if self._reads_ahead or not at else 0
        charge(self._overhead + unread * self._fuel_per_kilobyte // (8000 if at else 1000))
        if self._backtracker and self._has_word_edges and not data.isascii():
            return self._backtracker.search(data, at, charge)
        engine = self._engine
        if self._for_any_text and not data.isascii():
            try:
                engine = self._for_any_text()
            except RegexError:
                raise OverLimit("a pattern with too many classes of letters") from None
        found: Match | None = engine.search(data, at)
        if found and self._backtracker and self._is_loose:
            return self._backtracker.search(data, found.span()[0], charge)
        return found

    def matches_whole(self, data: bytes, charge: Charge) -> bool:
        found = self.search(data, charge)
        return found is not None and found.span() == (0, len(data))

    def find_all(self, data: bytes, charge: Charge) -> Iterator[Match]:
        """Matches that do not overlap. An empty one cannot directly follow another match."""
        at, last_end = 0, -1
        while at <= len(data) and (found := self.search(data, charge, at)):
            start, end = found.span()
            if end > start or start > last_end:
                yield found
            at = last_end = end
            if end == start:
                at += len(encode(decode(data[end : end + 4])[:1])) or 1

    def split(self, data: bytes, charge: Charge) -> list[bytes]:
        """The pieces between the matches, with the matches at the odd places."""
        pieces, at = [], 0
        for found in self.find_all(data, charge):
            start, end = found.span()
            if end > start:
                pieces += [data[at:start], data[start:end]]
                at = end
        return [*pieces, data[at:]]


def _one_of(ignore_case: bool, token: str) -> Callable[[str], bool]:
    engine = _compile_re2(token, ignore_case)
    return lambda char: engine.fullmatch(encode(char)) is not None


@lru_cache(maxsize=64)
def compile_translated(source: str, ignore_case: bool = False, of_bytes: bool = False) -> Regex:
    return Regex(source, ignore_case, of_bytes)


def fuel_to_compile(pattern: str) -> int:
    """For a program that can compute a new pattern in each round of a loop."""
    classes = len(re.findall(r"\\[wW]|\[:(?:al|up|lo)", pattern))
    return 120 + 8 * len(pattern) + 1000 * classes


def compile_posix(pattern: str, *, extended: bool, ignore_case: bool = False) -> Regex:
    return compile_translated(translate(pattern, extended), ignore_case)
