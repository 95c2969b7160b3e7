"""Word expansion.

An instruction that meets an unfinished `$(...)` is suspended and later run again. Every
expansion that it had finished is remembered in the frame, so none takes effect twice.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from simcore.shell.bash import code
from simcore.shell.bash.braces import expand_braces
from simcore.shell.bash.code import Assignment, Compound, Element, Part
from simcore.shell.bash.errors import ShellError
from simcore.shell.bash.fields import EXPANDED, LITERAL, QUOTED, add_fields, as_pattern, as_text
from simcore.shell.bash.parameters import expand_parameter, require, value_of
from simcore.shell.bash.state import Piece, Shell
from simcore.shell.bash.subshell import substitute, substitute_process
from simcore.shell.bash.variables import MAX_VALUE, Elements, pack_elements
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel.process import BYTES_PER_FUEL, OverLimit


class Expander:
    """Make one for each instruction, and let it do all of that instruction's expanding."""

    __slots__ = ("_count", "_size", "memo", "sh")

    def __init__(self, sh: Shell) -> None:
        self.sh = sh
        self.memo = sh.frames[-1].memo
        self._count = self._size = 0

    def pieces(self, parts: Sequence[Part], quoted: bool = False) -> list[Piece]:
        pieces: list[Piece] = []
        for part in parts:
            if isinstance(part, str):
                pieces.append((part, QUOTED if quoted else LITERAL))
            elif isinstance(part, code.Quoted):
                pieces.append((part.text, QUOTED))
            elif isinstance(part, code.DoubleQuoted):
                pieces += self.pieces(part.parts, True)
            else:
                slot = self._count
                self._count += 1
                if slot in self.memo:
                    self._count, result = self.memo[slot]
                else:
                    result = self._expand(part, quoted)
                    self.memo[slot] = self._count, result
                pieces += result
        return pieces

    def _expand(self, part: Part, quoted: bool) -> list[Piece]:
        sh = self.sh
        if isinstance(part, code.Variable):
            text = value_of(sh, part.name)
            if text is None:
                text = require(sh, part.name)
        elif isinstance(part, code.Parameter):
            pieces = expand_parameter(self, part, quoted)
            self._measure(sum([len(text) + 24 for text, _ in pieces]) + 400)
            return pieces
        elif isinstance(part, code.Arithmetic):
            text = str(sh.calculate(self.text(part.parts)))
        elif isinstance(part, code.Substitution):
            text = substitute(sh, part.code)
        elif isinstance(part, code.Tilde):
            return [(self._home(part.user), QUOTED)]
        elif isinstance(part, code.ProcessSubstitution):
            return [(substitute_process(sh, part.code, part.writes), QUOTED)]
        else:
            assert isinstance(part, code.BadSubstitution)
            raise ShellError(f"{part.text}: bad substitution")
        self._measure(len(text) + 128)
        return [(text, QUOTED if quoted else EXPANDED)]

    def _measure(self, size: int) -> None:
        self._size += size
        self.sh.proc.charge(size // BYTES_PER_FUEL)
        if self._size > 2 * MAX_VALUE:
            raise OverLimit(f"a command of more than {2 * MAX_VALUE >> 20} MB")

    def _home(self, user: str) -> str:
        sh = self.sh
        if user in ("+", "-"):
            return sh.get("PWD" if user == "+" else "OLDPWD") or "~" + user
        if not user:
            home = sh.get("HOME")
            return f"/home/{sh.proc.user}" if home is None else home
        if user not in user_ids(sh.proc.kernel.fs, sh.proc.host):
            return "~" + user
        return "/root" if user == "root" else f"/home/{user}"

    def text(self, parts: Sequence[Part]) -> str:
        if len(parts) == 1 and isinstance(parts[0], str):
            return parts[0]
        return as_text(self.pieces(parts))

    def pattern(self, parts: Sequence[Part]) -> str:
        return as_pattern(self.pieces(parts))

    def fields(self, words: Sequence[str | Compound | Assignment]) -> list[str]:
        fields: list[str] = []
        for word in words:
            if isinstance(word, str):
                fields.append(word)
            elif isinstance(word, Assignment):
                fields += map(self._declaration, self._alternatives(word))
            elif word.braces and "braceexpand" in self.sh.options:
                self._add_alternatives(word, fields)
            else:
                add_fields(self.sh, self.pieces(word.parts), fields)
        return fields

    def _add_alternatives(self, word: Compound, fields: list[str]) -> None:
        for parts in expand_braces(word.parts, self.sh.charge):
            if not isinstance(parts, str) or word.globs:
                self.sh.charge(4)
                add_fields(
                    self.sh, self.pieces([parts] if isinstance(parts, str) else parts), fields
                )
            elif parts:
                fields.append(parts)

    def elements(self, elements: list[Element]) -> Elements:
        expanded: Elements = []
        for element in elements:
            if element.subscript is not None and isinstance(element.word, Compound):
                subscript = self.text(element.subscript)
                expanded.append((subscript, element.append, self.text(element.word.parts)))
            else:
                expanded += [(None, False, field) for field in self.fields([element.word])]
        return expanded

    def _alternatives(self, word: Assignment) -> list[Assignment]:
        """Unlike a plain assignment, an argument of `declare` has its braces expanded."""
        has_braces = any(isinstance(part, str) and "{" in part for part in word.value)
        if not has_braces or "braceexpand" not in self.sh.options:
            return [word]
        values = expand_braces(word.value, self.sh.charge)
        self.sh.charge(2 * len(values))
        return [replace(word, value=[each] if isinstance(each, str) else each) for each in values]

    def _declaration(self, word: Assignment) -> str:
        """An argument of `declare` or its kin, which is not split."""
        subscript = "" if word.subscript is None else f"[{self.text(word.subscript)}]"
        if word.elements is None:
            value = self.text(word.value)
        else:
            value = pack_elements(self.elements(word.elements))
        return f"{word.name}{subscript}{'+' * word.append}={value}"
