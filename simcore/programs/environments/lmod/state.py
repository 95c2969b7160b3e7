"""What Lmod remembers between commands. It is all in the environment, so a job inherits it."""

import base64
from typing import Final

from msgspec import DecodeError, Struct, json

from simcore.programs.environments.lmod.modulefile import Modulefile

_VARIABLE: Final = "_ModuleTable_"


class Entry(Struct, omit_defaults=True, eq=False):
    """A module that is loaded, or that is inactive: it was, until MODULEPATH changed."""

    module: Modulefile
    asked_as: str
    active: bool = True
    implied: bool = False  # only `depends_on` wanted it
    needs: list[list[str]] = []
    families: list[str] = []
    properties: list[str] = []


class Table(Struct, omit_defaults=True):
    entries: list[Entry] = []
    first_path: str = ""  # MODULEPATH at the first change, for `module reset`
    # By variable: the values that `pushenv` covered; how many modules want each part of a path,
    # where that is more than one; and the parts that have a priority.
    covered: dict[str, list[str | None]] = {}
    counts: dict[str, dict[str, int]] = {}
    priorities: dict[str, dict[str, int]] = {}

    @property
    def loaded(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.active]

    @classmethod
    def read(cls, env: dict[str, str]) -> "Table | None":
        try:
            return json.decode(base64.b64decode(env[_VARIABLE]), type=cls)
        except (KeyError, ValueError, DecodeError, RecursionError):
            return None

    def write(self, env: dict[str, str]) -> None:
        env[_VARIABLE] = base64.b64encode(json.encode(self)).decode()
        assign(env, "LOADEDMODULES", ":".join(str(entry.module) for entry in self.loaded) or None)
        assign(env, "_LMFILES_", ":".join(entry.module.path for entry in self.loaded) or None)

    def push(self, env: dict[str, str], name: str, value: str) -> None:
        self.covered.setdefault(name, []).append(env.get(name))
        env[name] = value

    def pop(self, env: dict[str, str], name: str) -> None:
        values = self.covered.get(name)
        assign(env, name, values.pop() if values else None)

    def add_part(self, name: str, parts: list[str], part: str, first: bool, priority: int) -> None:
        if part in parts:
            counts = self.counts.setdefault(name, {})
            counts[part] = counts.get(part, 1) + 1
        if first:
            parts[:] = [part, *(other for other in parts if other != part)]
        elif part not in parts or name != "MODULEPATH":
            parts[:] = [*(other for other in parts if other != part), part]
        if priority:
            self.priorities.setdefault(name, {})[part] = priority if first else -priority
        parts.sort(key=lambda other: -self.priorities.get(name, {}).get(other, 0))

    def drop_part(self, name: str, parts: list[str], part: str, for_all: bool = False) -> None:
        count = self.counts.get(name, {}).pop(part, 1) - 1
        if for_all or count < 1:
            parts[:] = [other for other in parts if other != part]
            self.priorities.get(name, {}).pop(part, None)
        elif count > 1:
            self.counts[name][part] = count


def assign(env: dict[str, str], name: str, value: str | None) -> None:
    if value is None:
        env.pop(name, None)
    else:
        env[name] = value
