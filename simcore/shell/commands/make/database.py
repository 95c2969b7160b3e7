"""What the makefiles have said. This is a stored format."""

from copy import copy
from typing import Final, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

# Of two definitions of a variable, the one whose origin comes later here wins.
ORIGINS: Final = (
    "default", "environment", "file", "environment override", "command line", "override",
    "automatic",
)  # fmt: skip


class Place(Struct, frozen=True, array_like=True):
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file else "<builtin>"


NOWHERE: Final = Place()


class MakeError(Exception):
    """Ends make with `*** message.  Stop.`"""

    def __init__(self, message: str, place: Place = NOWHERE) -> None:
        super().__init__(message)
        self.place = place


def unsupported(what: str, place: Place) -> MakeError:
    return MakeError(f"the simulator does not support {what}", place)


class Variable(Struct, frozen=True, omit_defaults=True):
    value: str
    origin: str = "file"
    is_simple: bool = False
    place: Place = NOWHERE
    appends: bool = False
    """For a target's `+=`, which adds to whatever value the target inherits."""
    is_private: bool = False
    is_exported: bool = False


Scope: TypeAlias = dict[str, Variable]


class Recipe(Struct, frozen=True):
    place: Place
    lines: tuple[str, ...]

    def place_of(self, index: int) -> Place:
        return Place(self.place.file, self.place.line + index)


class Rule(Struct, frozen=True, omit_defaults=True):
    prerequisites: tuple[str, ...] = ()
    order_only: tuple[str, ...] = ()
    recipe: Recipe | None = None
    targets: tuple[str, ...] = ()
    """The patterns of a pattern rule, or the files that one run of a `&:` rule makes."""
    stem: str = ""
    is_double_colon: bool = False
    deferred: str = ""
    """Prerequisites that .SECONDEXPANSION expands again."""


class Database(Struct):
    """The values in its tables are replaced and never changed, so that `copy` is cheap."""

    variables: Scope = {}
    target_variables: dict[str, Scope] = {}
    pattern_variables: dict[str, Scope] = {}
    exports: dict[str, bool] = {}
    rules: dict[str, tuple[Rule, ...]] = {}
    """A target has several only if they are double-colon rules."""
    pattern_rules: list[Rule] = []
    special: dict[str, dict[str, bool]] = {}
    """The prerequisites of each special target, such as .PHONY, in order."""
    search_paths: list[tuple[str, str]] = []
    makefiles: dict[str, Place | None] = {}
    """Each with the line that needs it, or None if it may be missing."""

    def copy(self) -> Self:
        return type(self)(*map(copy, astuple(self)))

    @property
    def size(self) -> int:
        return sum(map(len, astuple(self)))

    def lists(self, special: str, name: str) -> bool:
        return name in self.special.get(special, ())

    def covers(self, special: str, name: str) -> bool:
        """Whether a special target lists `name`, or lists nothing and so applies to all."""
        return self.special.get(special) == {} or self.lists(special, name)


class Settings(Struct):
    """What the command line and MAKEFLAGS ask for."""

    flags: list[str] = []
    jobs: int = 1
    """0 for no limit."""
    include_folders: list[str] = []
    assignments: list[str] = []
    level: int = 0
    restarts: int = 0

    def is_silent(self, database: Database) -> bool:
        return "silent" in self.flags or database.special.get(".SILENT") == {}
