"""How a builtin is declared."""

import re
from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple, TypeAlias

from simcore.shell.bash.state import Shell
from simcore.shell.options import Args, Option, OptionError, OptionParser

Run: TypeAlias = Callable[[Shell, list[str]], int | None]
"""Takes the words after the name. None means that a new frame or a child will set the status."""

_INTEGER: Final = re.compile(r"\s*[-+]?[0-9]{1,19}[ \t]*")


class BuiltinError(Exception):
    def __init__(self, message: str, status: int = 1, *, show_usage: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.show_usage = show_usage


class Builtin(NamedTuple):
    """A `literal` one takes `--help` as it takes any other word."""

    name: str
    usage: str
    summary: str
    run: Run
    literal: bool


BUILTINS: Final[dict[str, Builtin]] = {}


def builtin(usage: str, summary: str, literal: bool = False) -> Callable[[Run], Run]:
    """`usage` starts with the name."""

    def register(run: Run) -> Run:
        name = usage.partition(" ")[0]
        BUILTINS[name] = Builtin(name, usage, summary, run, literal)
        return run

    return register


@cache
def _parser(letters: str) -> OptionParser:
    specs = re.findall("(.)(:?)", letters)
    return OptionParser(
        [Option(f"-{c} VALUE" if colon else f"-{c}") for c, colon in specs], in_order=True
    )


def parse_flags(words: list[str], letters: str) -> Args:
    """`letters` are as for getopts."""
    if not words or not words[0].startswith("-"):
        return Args([], words)
    try:
        return _parser(letters).parse(words)
    except OptionError as error:
        cause = (
            "option requires an argument"
            if error.letter in letters.replace(":", "")
            else "invalid option"
        )
        raise BuiltinError(f"-{error.letter}: {cause}", 2, show_usage=True) from None


def as_integer(text: str) -> int | None:
    if _INTEGER.fullmatch(text) and -(1 << 63) <= (value := int(text)) < 1 << 63:
        return value
    return None


def number(text: str, complaint: str = "numeric argument required", status: int = 1) -> int:
    value = as_integer(text)
    if value is None:
        raise BuiltinError(f"{text}: {complaint}", status)
    return value


def each(sh: Shell, name: str, words: list[str], act: Callable[[str], object]) -> int:
    """Act on every word, going on after a `BuiltinError`."""
    status = 0
    for word in words:
        try:
            act(word)
        except BuiltinError as error:
            if str(error):
                sh.report(f"{name}: {error}")
            status = error.status
    return status
