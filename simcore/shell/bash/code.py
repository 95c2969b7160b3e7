"""Compiled shell code. Snapshots hold it, so tags, fields and their meanings are a stored format.

Control flow is a flat list of instructions with relative jumps. Words stay trees.
"""

from __future__ import annotations

from typing import Self, TypeAlias

from msgspec import Struct, msgpack

from simcore.shell.kernel.stored import Shared


class Code(Shared):
    __slots__ = ("ops",)

    def __init__(self, ops: list[Op]) -> None:
        self.ops = ops

    def to_bytes(self) -> bytes:
        return msgpack.encode(self.ops, enc_hook=Code.to_bytes)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(
            msgpack.decode(data, type=list[Op], dec_hook=lambda _, nested: cls.from_bytes(nested))
        )


class _Node(Struct, tag=True, array_like=True):
    pass


# The parts of a word. A plain `str` is unquoted text.


class Quoted(_Node):
    text: str


class DoubleQuoted(_Node):
    parts: list[Part]


class Tilde(_Node):
    user: str


class Variable(_Node):
    """`$name`, `$1` or `$?`, but not `$@` or `$*`. A `bare` name has no braces around it."""

    name: str
    bare: bool = False


class Parameter(_Node):
    """`${...}`. `prefix` is "#" or "!"; `every` is the "@" or "*" that selects all elements."""

    name: str
    prefix: str = ""
    subscript: list[Part] | None = None
    every: str = ""
    operator: str = ""
    operands: list[list[Part]] = []


class BadSubstitution(_Node):
    text: str


class Arithmetic(_Node):
    parts: list[Part]


class Substitution(_Node):
    code: Code


class ProcessSubstitution(_Node):
    code: Code
    writes: bool


Part: TypeAlias = (
    str
    | Quoted
    | DoubleQuoted
    | Tilde
    | Variable
    | Parameter
    | BadSubstitution
    | Arithmetic
    | Substitution
    | ProcessSubstitution
)


class Compound(_Node):
    parts: list[Part]
    braces: bool = False
    globs: bool = False


Word: TypeAlias = str | Compound
"""A `str` needs no expansion at all."""


class Element(Struct, array_like=True):
    """In `name=(...)`: either a word, or `[subscript]=value`."""

    word: Word
    subscript: list[Part] | None = None
    append: bool = False


class Assignment(_Node):
    name: str
    subscript: list[Part] | None
    append: bool
    value: list[Part]
    elements: list[Element] | None = None
    text: str = ""


class Redirection(Struct, array_like=True):
    """`variable` is the name in `{name}>file`. A here-document's body is its `target`."""

    fd: int
    operator: str
    target: Compound
    text: str
    variable: str = ""


class Test(_Node):
    """One test in `[[ ]]`."""

    operator: str
    operands: list[list[Part]]


class Logic(_Node):
    """ "!", "&&" or "||" in `[[ ]]`."""

    operator: str
    terms: list[Test | Logic]


class Simple(_Node):
    """Expand the words and run them. With `last`, the process has nothing to do afterwards."""

    line: int
    text: str
    words: list[str | Compound | Assignment]
    last: bool = False


class Expand(_Node):
    """The first half of `Simple`, when assignments or redirections come between."""

    line: int
    text: str
    words: list[str | Compound | Assignment]


class Trace(_Node):
    """Show the expanded command under `set -x`, before its redirections apply."""


class Invoke(_Node):
    last: bool = False


class Assign(_Node):
    """Lasts until `Leave` if a command has been expanded. With `line`, a whole command."""

    assignment: Assignment
    line: int = 0


class Enter(_Node):
    """Redirections and assignments from here on are undone by `Leave`."""


class Leave(_Node):
    pass


class Redirect(_Node):
    """On failure: leave, set the status to 1 and jump by `skip`."""

    line: int
    redirection: Redirection
    skip: int


class Finish(_Node):
    """Wait for the foreground, then run due traps and apply `set -e`."""

    checked: bool = True


class Fork(_Node):
    """Start a pipeline, a subshell or a background job."""

    line: int
    text: str
    stages: list[Code]
    background: bool = False
    last_text: str = ""


class Jump(_Node):
    by: int


class JumpIf(_Node):
    succeeded: bool
    by: int


class Succeed(_Node):
    pass


class Negate(_Node):
    pass


class Testing(_Node):
    """Failures between +1 and -1 are expected, and do not count for `set -e`."""

    change: int


class Loop(_Node):
    """`continue` jumps by `repeat`, to a `Repeat`; `break` by `end`, to the `EndLoop`."""

    line: int
    repeat: int
    end: int
    words: list[Word] | None = None


class NextItem(_Node):
    line: int
    name: str
    text: str


class Choose(_Node):
    """One round of `select`."""

    name: str


class Repeat(_Node):
    by: int


class EndLoop(_Node):
    pass


class Case(_Node):
    """Expand the subject of a `case`, which is kept until `Leave`."""

    line: int
    text: str
    subject: list[Part]


class JumpUnlessMatch(_Node):
    patterns: list[list[Part]]
    by: int


class Calculate(_Node):
    line: int
    parts: list[Part]


class Conditional(_Node):
    line: int
    test: Test | Logic


class Define(_Node):
    name: str
    body: Code
    text: str


class StartTimer(_Node):
    """Kept until `Leave`."""


class ReportTime(_Node):
    posix: bool


class Evaluate(_Node):
    """Parse and run text, as backquotes do."""

    line: int
    text: str


class CopyInput(_Node):
    """The command of `$(< file)`."""


Op: TypeAlias = (
    Simple | Expand | Invoke | Assign | Enter | Leave | Redirect | Finish | Fork | Jump | JumpIf
    | Succeed | Negate | Testing | Loop | NextItem | Choose | Repeat | EndLoop | Case
    | JumpUnlessMatch | Calculate | Conditional | Define | StartTimer | ReportTime | Evaluate
    | CopyInput | Trace
)  # fmt: skip
