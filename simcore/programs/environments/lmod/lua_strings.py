"""Lua's `string` library, with the `trim` and `split` that Lmod adds."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Final

from simcore.programs.environments.lmod.lua import Table, is_true, to_text
from simcore.programs.environments.lmod.scripts import Budget, ScriptError, UnsupportedError

_CLASSES: Final = {
    "a": "alpha", "c": "cntrl", "d": "digit", "g": "graph", "l": "lower", "p": "punct",
    "s": "space", "u": "upper", "w": "alnum", "x": "xdigit",
}  # fmt: skip
_ITEM: Final = re.compile(r"%.|\[\^?+(?:%.|.)(?:%.|[^\]])*+\]|.", re.DOTALL)
_REPEATS: Final = {"*": "*", "+": "+", "?": "?", "-": "*?"}


def _member(item: str) -> str:
    """One character or class, as it is written between RE2's brackets."""
    letter = item[-1]
    if len(item) == 2 and letter.lower() in _CLASSES:
        return f"[:{'^' * letter.isupper()}{_CLASSES[letter.lower()]}:]"
    if len(item) == 2 and letter.isalnum():
        raise UnsupportedError(f"`{item}' in a pattern")
    return f"\\x{{{ord(letter):x}}}"


def _translate(pattern: str) -> str:
    if len(pattern) > 500 or "()" in pattern.replace("%(", ""):
        raise UnsupportedError(f"the pattern `{pattern[:60]}'")
    items, source, may_repeat = _ITEM.findall(pattern), "", False
    for at, item in enumerate(items):
        if item in _REPEATS and may_repeat:
            source, may_repeat = source + _REPEATS[item], False
        elif item in ("(", ")") or (item, at) in (("^", 0), ("$", len(items) - 1)):
            source, may_repeat = source + item, False
        elif item[0] == "[" and len(item) > 1:
            negated = item[1] == "^"
            members = re.findall("%.|.", item[1 + negated : -1], re.DOTALL)
            inside = "".join(member if member == "-" else _member(member) for member in members)
            source, may_repeat = f"{source}[{'^' * negated}{inside}]", True
        else:
            source, may_repeat = source + ("." if item == "." else f"[{_member(item)}]"), True
    return source


def _captures(found: Any) -> tuple[str, ...]:
    return tuple(found.groups()) or (found.group(),)


def _offset(text: str, position: int) -> int:
    return max(position - 1 if position >= 0 else len(text) + position, 0)


class Strings:
    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def functions(self) -> dict[str, Any]:
        return {
            "lower": str.lower, "upper": str.upper, "len": len, "trim": lambda text: text.strip(),
            "sub": self._sub, "rep": self._rep, "format": self._format, "find": self._find,
            "match": self._match, "gsub": self._gsub, "split": self._split,
            "gmatch": lambda text, pattern: iter([*map(_captures, self._matches(text, pattern))]),
        }  # fmt: skip

    def _matches(self, text: str, pattern: str, start: int = 1) -> Iterator[Any]:
        compiled, end = self._budget.pattern(_translate(pattern), pattern), -1
        cost = 30 + len(text) * (1 + len(pattern) // 8) // 16
        self._budget.charge(cost)
        for found in compiled.finditer(text, _offset(text, start or 1)):
            self._budget.charge(cost)
            if found.end() != end:
                yield found
            end = found.end()

    def _sub(self, text: str, first: int, last: int = -1) -> str:
        return text[_offset(text, first) : last if last >= 0 else max(len(text) + last + 1, 0)]

    def _rep(self, text: str, count: int) -> str:
        self._budget.allow(len(text) * max(count, 0))
        return text * count

    def _format(self, template: str, *values: Any) -> str:
        remaining = list(values)
        parts = re.split(r"(%[-+ #0]{0,5}\d{0,2}(?:\.\d{1,2})?.)", template)
        self._budget.charge(len(parts))
        for at in range(1, len(parts), 2):
            if parts[at] == "%%":
                parts[at] = "%"
            elif parts[at][-1] not in "sdifgex":
                raise UnsupportedError(f"`{parts[at]}' in a format")
            else:
                value = remaining.pop(0)
                parts[at] %= to_text(value) if parts[at][-1] == "s" else value
        return self._budget.join(parts)

    def _find(self, text: str, pattern: str, start: int = 1, plain: object = None) -> Any:
        if is_true(plain):
            pattern = re.sub(r"([^A-Za-z0-9])", r"%\1", pattern)
        found = next(self._matches(text, pattern, start), None)
        return found and (found.start() + 1, found.end(), *found.groups())

    def _match(self, text: str, pattern: str, start: int = 1) -> Any:
        return next(map(_captures, self._matches(text, pattern, start)), None)

    def _split(self, text: str, pattern: str) -> Iterator[tuple[str]]:
        edges = [0, *(edge for found in self._matches(text, pattern) for edge in found.span())]
        ends = [*edges[1::2], len(text)]
        return iter([(text[a:b],) for a, b in zip(edges[::2], ends, strict=True)])

    def _gsub(self, text: str, pattern: str, new: Any, limit: int | None = None) -> tuple[str, int]:
        parts, at = [], 0
        for found in islice(self._matches(text, pattern), limit):
            parts += [text[at : found.start()], self._replacement(found, new)]
            at = found.end()
        return self._budget.join([*parts, text[at:]]), len(parts) // 2

    def _replacement(self, found: Any, new: Any) -> str:
        captures = _captures(found)
        if isinstance(new, Table):
            value = new.entries.get(captures[0])
        elif callable(new):
            value = new(*captures)
            value = next(iter(value), None) if isinstance(value, tuple) else value
        else:
            known = {f"%{at}": text for at, text in enumerate((found.group(), *captures))}
            known["%%"] = "%"
            parts = re.split("(%.)", to_text(new))
            self._budget.charge(len(parts))
            if any(part not in known for part in parts[1::2]):
                raise ScriptError("invalid use of '%' in replacement string")
            value = self._budget.join([known.get(part, part) for part in parts])
        return to_text(value) if is_true(value) else str(found.group())
