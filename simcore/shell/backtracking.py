"""Matching what RE2 cannot: back-references, and the edges of words in any alphabet.

It reads the syntax that `regex.translate` writes, and pays fuel for every move.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, Final, TypeAlias

from simcore.shell.text import decode, encode

TOKEN: Final = re.compile(
    r"\[\^?(?:\[:\w+:\]|[^\]])*\]|\\[xg]\{\w+\}|\(\?m:[$^]\)|\(\?:|\{[0-9,]+\}|\\.|.", re.DOTALL
)
_Code: TypeAlias = list[tuple[str, Any]]
"""Operations and their arguments. Those of "fork" and "jump" are distances."""

_REPEATS: Final = {"*": "{0,}", "+": "{1,}", "?": "{0,1}"}
_EDGES: Final[dict[str, Callable[[str, str], bool]]] = {
    "^": lambda before, after: not before,
    "$": lambda before, after: not after,
    "(?m:^)": lambda before, after: before in "\n",
    "(?m:$)": lambda before, after: after in "\n",
    r"\b": lambda before, after: _is_word(before) != _is_word(after),
    r"\B": lambda before, after: _is_word(before) == _is_word(after),
    r"\<": lambda before, after: _is_word(after) and not _is_word(before),
    r"\>": lambda before, after: _is_word(before) and not _is_word(after),
}


def _is_word(char: str) -> bool:
    return char.isalnum() or char == "_"


class Spans(list[int]):
    """The start and end of each group in bytes, or -1."""

    def span(self, group: int = 0) -> tuple[int, int]:
        return self[2 * group], self[2 * group + 1]


def _repeated(body: _Code, repeat: str) -> _Code:
    least, comma, most = _REPEATS.get(repeat, repeat)[1:-1].partition(",")
    code = body * int(least)
    if comma and not most:
        return [*code, ("fork", len(body) + 2), *body, ("jump", -len(body) - 1)]
    return code + [("fork", len(body) + 1), *body] * (int(most or least) - int(least))


def _either(branches: list[list[_Code]]) -> _Code:
    *others, code = [[step for atom in atoms for step in atom] for atoms in branches]
    for branch in reversed(others):
        code = [("fork", len(branch) + 2), *branch, ("jump", len(code) + 1), *code]
    return code


class Backtracker:
    """`one_of(token)` gives the test of whether a character is one that the token stands for."""

    def __init__(
        self, source: str, ignore_case: bool, one_of: Callable[[str], Callable[[str], bool]]
    ) -> None:
        self._fold: Callable[[str], str] = str.lower if ignore_case else str
        self._recalls = r"\g" in source
        self._groups = 0
        stack: list[tuple[int, list[list[_Code]]]] = [(0, [[]])]
        for token in TOKEN.findall(source):
            atoms = stack[-1][1][-1]
            if token in ("(", "(?:"):
                self._groups += token == "("
                stack.append((self._groups if token == "(" else 0, [[]]))
            elif token == ")":
                group, branches = stack.pop()
                code = _either(branches)
                saves = [("save", 2 * group), *code, ("save", 2 * group + 1)]
                stack[-1][1][-1].append(saves if group else code)
            elif token == "|":
                stack[-1][1].append([])
            elif token in _REPEATS or token[0] == "{":
                atoms[-1] = _repeated(atoms[-1], token)
            elif token in _EDGES:
                atoms.append([("edge", _EDGES[token])])
            elif token.startswith(r"\g"):
                atoms.append([("recall", 2 * int(token[3:-1]))])
            else:
                atoms.append([("char", cache(one_of(token)))])
        self._code: _Code = [*_either(stack[0][1]), ("done", None)]

    def search(self, data: bytes, at: int, charge: Callable[[int], None]) -> Spans | None:
        charge(5 + len(data) // 64)
        text, seen = decode(data), set[object]()
        for start in range(len(decode(data[:at])), len(text) + 1):
            if found := self._longest(text, start, seen, charge):
                return Spans(len(encode(text[:end])) if end > 0 else end for end in found)
        return None

    def _longest(
        self, text: str, start: int, seen: set[object], charge: Callable[[int], None]
    ) -> tuple[int, ...]:
        best: tuple[int, ...] = ()
        pending = [(0, start, (-1,) * (2 * self._groups + 2))]
        while pending:
            (step, at, saved), moves, alive = pending.pop(), 1, True
            while alive:
                operation, argument = self._code[step]
                step, moves = step + 1, moves + 1
                if operation == "char":
                    alive, at = at < len(text) and argument(text[at]), at + 1
                elif operation == "fork":
                    charge(2)
                    state = step, at, self._recalls and saved
                    if alive := state not in seen:
                        seen.add(state)
                        pending.append((step - 1 + argument, at, saved))
                elif operation == "jump":
                    step += argument - 1
                elif operation == "save":
                    saved = (*saved[:argument], at, *saved[argument + 1 :])
                elif operation == "edge":
                    alive = argument(text[max(at - 1, 0) : at], text[at : at + 1])
                elif operation == "recall":
                    wanted = text[saved[argument] : saved[argument + 1]]
                    found, at = text[at : at + len(wanted)], at + len(wanted)
                    alive = saved[argument + 1] >= 0 and self._fold(found) == self._fold(wanted)
                    moves += len(wanted) // 64
                else:
                    alive = False
                    if not best or at > best[1]:
                        best = (start, at, *saved[2:])
            charge(moves // 2)
        return best
