"""Expanding a recipe and running its commands one after another."""

import re
from typing import Final

from msgspec import Struct

from simcore.shell.commands.make import syntax
from simcore.shell.commands.make.database import Place, Recipe
from simcore.shell.commands.make.effects import NOT_FOUND
from simcore.shell.commands.make.expansion import Expander
from simcore.shell.commands.make.variables import environment
from simcore.shell.fs import FsError
from simcore.shell.signals import describe_signal

_PREFIXES: Final = re.compile(r"[-@+ \t]*")


class Line(Struct, frozen=True):
    text: str
    prefixes: str
    place: Place


class Job(Struct):
    """One run of a recipe. `lines` are those still to end, the current one last."""

    target: str
    lines: list[Line]
    shell: list[str]
    env: dict[str, str]
    only_prints: bool
    pid: int = 0
    failure: str = ""

    def advance(self, expander: Expander) -> bool:
        """Start or finish one command. False if it is still running."""
        proc, line = expander.proc, self.lines[-1]
        if self.pid:
            if not (ended := proc.reap(self.pid)):
                return False
            failure = describe_signal(ended.signal) if ended.signal else f"Error {ended.code}"
            self._end_line(expander, failure if ended.status else "")
            return True
        proc.charge(20 + len(line.text))
        if self.only_prints or "@" not in line.prefixes:
            proc.print(line.text)
        if self.only_prints and "+" not in line.prefixes:
            self._end_line(expander, "")
            return True
        argv = syntax.command_words(line.text, self.shell)
        try:
            self.pid = proc.spawn(argv, env=self.env)
        except FsError as error:
            expander.effects.warn(f"{argv[0]}: {error}")
            self._end_line(expander, f"Error {NOT_FOUND}")
        return True

    def describe(self, failure: str) -> str:
        return f"[{self.lines[-1].place}: {self.target}] {failure}"

    def _end_line(self, expander: Expander, failure: str) -> None:
        self.pid = 0
        if failure and "-" not in self.lines[-1].prefixes:
            self.failure, self.lines = self.describe(failure), []
            return
        if failure and not expander.settings.is_silent(expander.database):
            expander.effects.warn(f"{self.describe(failure)} (ignored)")
        self.lines.pop()


def prepare(expander: Expander, target: str, recipe: Recipe, only_prints: bool) -> Job:
    """Call this within the target's scopes."""
    database, flags = expander.database, expander.settings.flags
    common = "@" * ("silent" in flags or database.covers(".SILENT", target))
    common += "-" * ("ignore-errors" in flags or database.covers(".IGNORE", target))
    is_one_shell = ".ONESHELL" in database.special
    lines = []
    for index, written in enumerate(["\n".join(recipe.lines)] if is_one_shell else recipe.lines):
        expander.place = recipe.place_of(index)
        is_recursive = "$(MAKE)" in written or "${MAKE}" in written
        shared = common + "+" * is_recursive + _split_prefixes(written)[0]
        commands = [*map(_split_prefixes, _commands(expander.expand(_joined_inside(written))))]
        expander.proc.charge(5 * len(commands))
        if is_one_shell and commands:
            commands = [(commands[0][0], "\n".join(text for _, text in commands))]
        lines += [Line(text, shared + own, expander.place) for own, text in commands if text]
    return Job(target, lines[::-1], expander.shell_words(), environment(expander), only_prints)


def _split_prefixes(command: str) -> tuple[str, str]:
    text = _PREFIXES.sub("", command, count=1)
    return command[: len(command) - len(text)], text


def _commands(text: str) -> list[str]:
    commands, start = [], 0
    while start < len(text):
        end = syntax.line_end(text, start)
        commands.append(text[start:end])
        start = end + 1
    return commands


def _joined_inside(line: str) -> str:
    """A backslash and newline go to the shell, except inside a reference."""
    ends = [at - 1 for at in syntax.outside_references(line, "\n") if syntax.is_escaped(line, at)]
    starts = [0, *(end + 2 for end in ends)]
    pieces = (line[start:end] for start, end in zip(starts, [*ends, len(line)], strict=True))
    return "\\\n".join(map(syntax.joined, pieces))
