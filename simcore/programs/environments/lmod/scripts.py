"""What the two interpreters share: their errors, their limits and their view of the world."""

import re
from collections.abc import Callable
from typing import Any, Final, NamedTuple, Protocol

import re2

MAX_TEXT: Final = 200_000
_MAX_DEPTH: Final = 200
_RANGE: Final = re.compile(r'"([^"@]+)@([^":]+):([^"]*)"')  # as `versions.between` writes it
_TAKE_RANGES: Final = ("load", "depends_on", "prereq", "conflict", "_any")


class ScriptError(Exception):
    """A mistake in a modulefile, which the real interpreter would report too."""

    line = 0


class UnsupportedError(ScriptError):
    """Something that the real interpreter would do. A modulefile cannot catch this."""

    def __init__(self, what: str) -> None:
        super().__init__(f"the simulator cannot follow {what}")


class Budget:
    """Bounds the work of one command. `with budget:` counts one level of nesting."""

    def __init__(self, charge: Callable[[int], None], depth: int = 0) -> None:
        self.charge, self.depth = charge, depth

    def __enter__(self) -> None:
        if self.depth >= _MAX_DEPTH:
            raise UnsupportedError("code that is nested this deeply")
        self.charge(2)
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1

    def allow(self, length: int) -> None:
        """Pay for a text that is about to be made."""
        if length > MAX_TEXT:
            raise UnsupportedError(f"a text of more than {MAX_TEXT:,} characters")
        self.charge(1 + length // 16)

    def join(self, parts: list[str], separator: str = "") -> str:
        self.allow(sum(map(len, parts)) + (len(separator) + 1) * len(parts))
        return separator.join(parts)

    def pattern(self, source: str, written: str) -> Any:
        """A compiled RE2 pattern, whose time is linear in the text."""
        self.charge(200 + 20 * len(source))
        options = re2.Options()
        options.log_errors, options.dot_nl, options.max_mem = False, True, 1 << 18
        try:
            return re2.compile(source, options)
        except (re2.error, UnicodeError):
            raise UnsupportedError(f"the pattern `{written}'") from None


class Action(NamedTuple):
    """A call such as `setenv`, by its name in Lua. `options` are its named arguments."""

    verb: str
    arguments: tuple[str, ...]
    options: tuple[tuple[str, str], ...] = ()
    braces: bool = False

    def option(self, name: str, default: str = "") -> str:
        return dict(self.options).get(name, default)

    def __str__(self) -> str:
        """As `module show` writes it."""
        if self.verb == "help":
            return "help([[" + "]],[[\n".join(self.arguments) + "]])"
        text = self.as_lua(newline="\n")
        return _RANGE.sub(_range_call, text) if self.verb.endswith(_TAKE_RANGES) else text

    def as_lua(self, newline: str = "\\n") -> str:
        words = [*map(_quoted, self.arguments), *(f"{k}={_quoted(v)}" for k, v in self.options)]
        opening, closing = "{}" if self.options or self.braces else "()"
        return f"{self.verb}{opening}{','.join(words)}{closing}".replace("\n", newline)


def _range_call(found: re.Match[str]) -> str:
    arguments = ",".join(map(_quoted, filter(None, found.groups())))
    return f"{'between' if found[3] else 'atleast'}({arguments})"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Host(Protocol):
    """What a running modulefile may ask and do."""

    budget: Budget
    mode: str
    name: str
    version: str
    full_name: str
    asked_as: str
    path: str

    def act(self, action: Action) -> None: ...
    def getenv(self, name: str) -> str | None: ...
    def is_loaded(self, name: str) -> bool: ...
    def is_available(self, name: str) -> bool: ...
    def is_file(self, path: str) -> bool: ...
    def is_folder(self, path: str) -> bool: ...
    def read(self, path: str) -> str: ...
