"""Expanding references to variables, and calling functions."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from simcore.shell.commands.make import syntax
from simcore.shell.commands.make.database import (
    NOWHERE,
    Database,
    MakeError,
    Scope,
    Settings,
    Variable,
    unsupported,
)
from simcore.shell.commands.make.effects import Effects
from simcore.shell.commands.make.functions import TEXT_FUNCTIONS, cost, is_pattern, patsubst
from simcore.shell.commands.make.syntax import BLANKS, words
from simcore.shell.commands.support.reading import afford
from simcore.shell.fs import FsError
from simcore.shell.text import encode

# In Python's frames, of which there are 1,000.
_MAX_DEPTH: Final = 750
_EXPANSION_FRAMES: Final = 4
_CALL: Final = re.compile(r"([a-z-]+)[ \t\n]+")
# The fewest and the most arguments of each. The last one takes any further commas.
_ARGUMENTS: Final = {
    **{name: (count, count) for name, (count, _) in TEXT_FUNCTIONS.items()},
    **dict.fromkeys(("wildcard", "abspath", "realpath", "shell", "eval", "guile"), (1, 1)),
    **dict.fromkeys(("value", "origin", "flavor", "info", "warning", "error"), (1, 1)),
    **dict.fromkeys(("and", "or", "call"), (1, 0)),
    "if": (2, 3),
    "foreach": (3, 3),
    "file": (1, 2),
}


def automatic(value: str) -> Variable:
    return Variable(value, "automatic", is_simple=True)


class Expander:
    """`read` takes the text of an $(eval) as lines of a makefile."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        effects: Effects,
        read: Callable[["Expander", str], None],
    ) -> None:
        self.database, self.settings, self.effects, self._read = database, settings, effects, read
        self.proc, self.place = effects.proc, NOWHERE
        self.scopes: list[Scope] = []
        """Those that hide the global variables, the innermost first."""
        self._open: list[str] = []
        self._depth = self._most_arguments = 0

    @contextmanager
    def within(self, *scopes: Scope) -> Iterator[None]:
        outer, self.scopes = self.scopes, [*scopes, *self.scopes]
        try:
            yield
        finally:
            self.scopes = outer

    def _definitions(self, name: str) -> list[Variable]:
        self.proc.charge(1 + len(self.scopes) // 8)
        return [scope[name] for scope in (*self.scopes, self.database.variables) if name in scope]

    def lookup(self, name: str) -> Variable | None:
        if name == ".VARIABLES":
            self.proc.charge(len(self.database.variables))
            return Variable(" ".join(self.database.variables), "default", is_simple=True)
        return next(iter(self._definitions(name)), None)

    def value(self, name: str) -> str:
        if not (variable := self.lookup(name)):
            if "warn-undefined-variables" in self.settings.flags:
                self.effects.warn(f"warning: undefined variable '{name}'", self.place)
            return ""
        if name in self._open and not variable.is_simple:
            message = f"Recursive variable '{name}' references itself (eventually)"
            raise MakeError(message, variable.place)
        self._open.append(name)
        value = ""
        for part in self._parts(name) if variable.appends else [variable]:
            value += " " * bool(value) + (part.value if part.is_simple else self.expand(part.value))
        self._open.pop()
        return value

    def _parts(self, name: str) -> list[Variable]:
        parts = self._definitions(name)
        count = next((n for n, part in enumerate(parts, 1) if not part.appends), len(parts))
        return parts[:count][::-1]

    def expand(self, text: str) -> str:
        self.proc.charge(2 + len(text) // 16)
        if "$" not in text:
            return text
        self._descend(_EXPANSION_FRAMES)
        pieces, at = [], 0
        while 0 <= (dollar := text.find("$", at)) < len(text) - 1:
            pieces.append(text[at:dollar])
            mark, at = text[dollar + 1], dollar + 2
            if mark in "({":
                if (end := syntax.closing(text, dollar + 1)) < 0:
                    raise self._unterminated(text[at:], mark)
                piece, at = self._reference(text[at:end], mark), end + 1
            else:
                piece = "$" if mark == "$" else self.value(mark)
            self.proc.charge(4 + len(piece) // 16)
            pieces.append(piece)
        self._depth -= _EXPANSION_FRAMES
        afford(self.proc, sum(map(len, pieces)))
        return "".join(pieces) + text[at:]

    def _descend(self, frames: int) -> None:
        self._depth += frames
        if self._depth > _MAX_DEPTH:
            raise MakeError("references are nested too deeply for the simulator", self.place)

    def _unterminated(self, body: str, opener: str) -> MakeError:
        if (call := _CALL.match(body)) and call[1] in _ARGUMENTS:
            missing = ")" if opener == "(" else "}"
            message = f"unterminated call to function '{call[1]}': missing '{missing}'"
            return MakeError(message, self.place)
        return MakeError("unterminated variable reference", self.place)

    def _reference(self, body: str, opener: str) -> str:
        if (call := _CALL.match(body)) and call[1] in _ARGUMENTS:
            self.proc.charge(5 + len(body) // 4)
            arguments = syntax.split_arguments(body[call.end() :], opener, _ARGUMENTS[call[1]][1])
            if call[1] not in ("if", "and", "or", "foreach"):
                arguments = list(map(self.expand, arguments))
            return self._function(call[1], arguments)
        body = self.expand(body)
        name, _, change = body.partition(":")
        old, equals, new = change.partition("=")
        if not equals:
            return self.value(body)
        patterns = [old, new] if is_pattern(old) else [f"%{old}", f"%{new}"]
        self.proc.charge(cost("patsubst", arguments := [*patterns, self.value(name)]))
        return patsubst(*arguments)

    def _function(self, name: str, arguments: list[str]) -> str:
        if len(arguments) < _ARGUMENTS[name][0]:
            message = f"insufficient number of arguments ({len(arguments)}) to function '{name}'"
            raise MakeError(message, self.place)
        if name in TEXT_FUNCTIONS:
            count, function = TEXT_FUNCTIONS[name]
            self.proc.charge(cost(name, arguments[:count]))
            try:
                return function(*arguments[:count])
            except MakeError as error:
                raise MakeError(str(error), self.place) from None
        first, *rest = arguments
        match name:
            case "if":
                branch = rest[:1] if self.expand(first.strip(BLANKS)) else rest[1:]
                return self.expand("".join(branch))
            case "and" | "or":
                for argument in arguments:
                    if bool(value := self.expand(argument.strip(BLANKS))) == (name == "or"):
                        break
                return value
            case "foreach":
                return self._foreach(self.expand(first).strip(BLANKS), rest[0], rest[1])
            case "call":
                return self._call(first.strip(BLANKS), rest)
            case "value" | "origin" | "flavor":
                return self._describe(first, name)
            case "shell":
                return self.shell(first)
            case "wildcard" | "abspath" | "realpath":
                self.proc.charge(len(first))
                found = (path for word in words(first) for path in self._paths(name, word))
                return " ".join(filter(None, found))
            case "file":
                return self._file(first.strip(BLANKS), rest)
        self._act(name, first)
        return ""

    def _act(self, function: str, text: str) -> None:
        match function:
            case "eval":
                self._descend(2 * _EXPANSION_FRAMES)
                self._read(self, text)
                self._depth -= 2 * _EXPANSION_FRAMES
            case "info":
                self.effects.say(text)
            case "warning":
                self.effects.warn(text, self.place)
            case "error":
                raise MakeError(text, self.place)
            case _:
                raise unsupported(f"the function '{function}'", self.place)

    def _foreach(self, name: str, items: str, body: str) -> str:
        results = []
        for word in words(self.expand(items)):
            self.proc.charge(5)
            with self.within({name: automatic(word)}):
                results.append(self.expand(body))
        return " ".join(results)

    def _call(self, name: str, arguments: Sequence[str]) -> str:
        if name in _ARGUMENTS:
            self._descend(2)
            result = self._function(name, list(arguments))
            self._depth -= 2
            return result
        variable = self.lookup(name)
        if not variable or variable.is_simple:
            return variable.value if variable else ""
        # Empty arguments hide those of the calls around this one.
        outer = self._most_arguments
        given = [name, *arguments, *[""] * (outer - len(arguments))]
        self._most_arguments = len(given) - 1
        self.proc.charge(5 + len(given))
        with self.within({str(number): automatic(each) for number, each in enumerate(given)}):
            result = self.expand(variable.value)
        self._most_arguments = outer
        return result

    def _describe(self, name: str, aspect: str) -> str:
        if not (variable := self.lookup(name)):
            return "" if aspect == "value" else "undefined"
        flavor = "simple" if variable.is_simple else "recursive"
        return {"value": variable.value, "origin": variable.origin, "flavor": flavor}[aspect]

    def _paths(self, function: str, word: str) -> list[str]:
        if function == "wildcard":
            return self.effects.wildcard(word)
        if function == "abspath":
            return [self.effects.absolute(word)]
        files = self.proc.files
        return [self.effects.once(lambda: files.realpath(word) if files.find(word) else "")]

    def _file(self, operation: str, texts: list[str]) -> str:
        path = operation.lstrip("<>").strip(BLANKS)
        if operation.startswith("<"):
            return (self.effects.read(path) or "").removesuffix("\n")
        if not operation.startswith(">"):
            raise MakeError(f"file: invalid file operation: {operation}", self.place)
        data = encode("".join(text.removesuffix("\n") + "\n" for text in texts))

        def write() -> None:
            files = self.proc.files
            (files.append if operation.startswith(">>") else files.write)(path, data)

        try:
            return self.effects.once(write)
        except FsError as error:
            raise MakeError(f"open: {path}: {error}", self.place) from None

    def shell_words(self) -> list[str]:
        return words(f"{self.value('SHELL')} {self.value('.SHELLFLAGS')}")

    def shell(self, command: str) -> str:
        self.proc.charge(len(command))
        status, output = self.effects.shell(syntax.command_words(command, self.shell_words()))
        self.database.variables[".SHELLSTATUS"] = Variable(str(status), "override", is_simple=True)
        return output.replace("\r\n", "\n").rstrip("\n").replace("\n", " ")
