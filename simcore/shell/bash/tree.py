"""The syntax tree of commands, which lives only between the parser and the compiler."""

from __future__ import annotations

from typing import TypeAlias

from msgspec import Struct

from simcore.shell.bash.code import Assignment, Compound, Logic, Part, Redirection, Test, Word


class Command(Struct):
    line: int
    assignments: list[Assignment]
    words: list[str | Compound | Assignment]
    texts: list[str]
    redirections: list[Redirection]


class Pipeline(Struct):
    line: int
    stages: list[Node]


class Not(Struct):
    body: Node


class Timed(Struct):
    body: Node
    posix: bool


class AndOr(Struct):
    first: Node
    rest: list[tuple[str, Node]]


class Background(Struct):
    line: int
    body: Node


class Sequence(Struct):
    items: list[Node]


class Group(Struct):
    body: Sequence


class Subshell(Struct):
    line: int
    body: Sequence


class Redirected(Struct):
    line: int
    body: Node
    redirections: list[Redirection]


class If(Struct):
    branches: list[tuple[Sequence, Sequence]]
    otherwise: Sequence | None


class While(Struct):
    keyword: str
    condition: Sequence
    body: Sequence


class For(Struct):
    """`for` or `select`."""

    line: int
    keyword: str
    name: str
    words: list[Word]
    text: str
    body: Sequence


class Calculation(Struct):
    line: int
    parts: list[Part]
    text: str


class CountingFor(Struct):
    start: Calculation
    condition: Calculation
    advance: Calculation
    body: Sequence


class Clause(Struct):
    patterns: list[list[Part]]
    text: str
    body: Sequence
    terminator: str


class CaseOf(Struct):
    line: int
    subject: list[Part]
    text: str
    clauses: list[Clause]


class Brackets(Struct):
    line: int
    test: Test | Logic
    text: str


class Function(Struct):
    name: str
    body: Node


Node: TypeAlias = (
    Command | Pipeline | Not | Timed | AndOr | Background | Sequence | Group | Subshell
    | Redirected | If | While | For | Calculation | CountingFor | CaseOf | Brackets | Function
)  # fmt: skip
