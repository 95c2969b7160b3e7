"""The functions that a modulefile in Lua may call."""

import inspect
import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from simcore.programs.environments.lmod.lua import Lua, Table, is_true, kind_of, to_number, to_text
from simcore.programs.environments.lmod.lua_strings import Strings
from simcore.programs.environments.lmod.scripts import Action, Host, ScriptError, UnsupportedError
from simcore.programs.environments.lmod.versions import between, version_order

LMOD_VERSION: Final = "8.7.60"
# Each with the least number of arguments that it needs.
ACTIONS: Final = {
    "help": 0, "whatis": 1, "setenv": 2, "pushenv": 2, "unsetenv": 1, "prepend_path": 2,
    "append_path": 2, "remove_path": 2, "load": 1, "try_load": 1, "always_load": 1, "load_any": 1,
    "depends_on": 1, "depends_on_any": 1, "unload": 1, "always_unload": 1, "prereq": 1,
    "prereq_any": 1, "conflict": 1, "family": 1, "add_property": 2, "extensions": 1,
    "set_alias": 2, "unset_alias": 1, "set_shell_function": 2, "unset_shell_function": 1,
    "execute": 0, "LmodMessage": 0, "LmodWarning": 0, "LmodError": 0,
    "module_version": 2, "module_alias": 2, "hide_version": 1, "hide_modulefile": 1,
}  # fmt: skip


def run_lua(source: str, host: Host) -> None:
    Lua(_library(host), host.budget).run(source)


def _act(host: Host, verb: str, *values: Any) -> None:
    named = {}
    if values and isinstance(table := values[0], Table):
        named = {key: value for key, value in table.entries.items() if isinstance(key, str)}
        values = tuple(table.items(host.budget))
    if verb.endswith("_path") and len(values) > 2:
        values, named["delim"] = values[:2], values[2]
    if isinstance(modes := named.get("modeA"), Table):
        named["modeA"] = host.budget.join([*map(to_text, modes.items(host.budget))], ",")
    if verb == "pushenv" and values[1:] == (False,):
        raise UnsupportedError("`pushenv' with false")
    if not verb.startswith("Lmod") and {*map(kind_of, values[:2])} - {"string", "number"}:
        raise ScriptError(f'command "{verb}": one or more arguments are not strings')
    options = tuple(sorted((key, to_text(value)) for key, value in named.items()))
    host.act(Action(verb, tuple(map(to_text, values)), options))


def _path_join(host: Host, *parts: object) -> str:
    path = host.budget.join([to_text(part) for part in parts if part not in (None, "")], "/")
    return re.sub("//+", "/", posixpath.normpath(path)) if path else ""


def _hierarchy(host: Host, full_name: str, levels: int) -> Table:
    """The names above this modulefile's own in its path, the nearest first."""
    size = full_name.count("/") + 1
    parts = host.path.split("/")[:-size]
    ends = range(len(parts), size, -size)[:levels]
    return Table.of(["/".join(parts[end - size : end]) for end in ends])


def _fail(message: object = None, *_: object) -> None:
    raise ScriptError(to_text(message))


def _most_arguments(function: Callable[..., Any]) -> int | None:
    """Lua drops the others, such as the count that `gsub` gives with its text."""
    parameters = inspect.signature(function).parameters.values()
    return None if any(p.kind is p.VAR_POSITIONAL for p in parameters) else len(parameters)


def _guarded(host: Host, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*values: Any) -> Any:
        host.budget.charge(20 + sum(len(text) for text in values if isinstance(text, str)) // 32)
        try:
            return function(*values[: _most_arguments(function) if len(values) > 1 else 1])
        except (TypeError, AttributeError, IndexError, ValueError, OverflowError):
            raise ScriptError(f"bad argument to '{name}'") from None

    return call


def _library(host: Host) -> dict[str, Any]:
    budget = host.budget

    def say(*values: object) -> None:
        host.act(Action("write", (budget.join([*map(to_text, values)]),)))

    def insert(table: Table, *values: Any) -> None:
        items = table.items(budget)
        items.insert(values[0] - 1 if len(values) > 1 else len(items), values[-1])
        table.entries |= Table.of(items).entries

    def pairs(table: Table) -> Any:
        budget.charge(len(table.entries) // 4)
        return iter([*table.entries.items()])

    def concat(table: Table, separator: str = "") -> str:
        return budget.join([*map(to_text, table.items(budget))], separator)

    def guard(functions: dict[str, Any]) -> dict[str, Any]:
        return {name: _guarded(host, name, function) for name, function in functions.items()}

    functions = guard({
        "myModuleName": lambda: host.name, "myModuleVersion": lambda: host.version,
        "myModuleFullName": lambda: host.full_name, "myModuleUsrName": lambda: host.asked_as,
        "myFileName": lambda: host.path, "mode": lambda: host.mode,
        "myShellName": lambda: "bash", "myShellType": lambda: "sh",
        "LmodVersion": lambda: LMOD_VERSION,
        "convertToCanonical": lambda version: ".".join(version_order(version[:200])),
        "isloaded": host.is_loaded, "isAvail": host.is_available,
        "isFile": host.is_file, "isDir": host.is_folder,
        "pathJoin": partial(_path_join, host), "hierarchyA": partial(_hierarchy, host),
        "atleast": between, "between": between,
        "tostring": to_text, "tonumber": to_number, "type": kind_of, "error": _fail,
        "assert": lambda value, why="assertion failed!": value if is_true(value) else _fail(why),
        "pairs": pairs, "ipairs": lambda table: enumerate(table.items(budget), 1),
    })  # fmt: skip
    libraries: dict[str, dict[str, Any]] = {
        "string": Strings(budget).functions(), "os": {"getenv": host.getenv},
        "table": {"insert": insert, "concat": concat}, "io": {}, "posix": {}, "lfs": {},
        "math": {
            "floor": lambda number: int(number // 1),
            "max": lambda *numbers: max(numbers), "min": lambda *numbers: min(numbers),
        },
    }  # fmt: skip
    tables = {name: Table(guard(entries), name) for name, entries in libraries.items()}
    stream = Table(guard({"write": lambda _, *values: say(*values)}), "io.stderr")
    tables["io"].entries["stderr"] = stream
    return functions | tables | {verb: partial(_act, host, verb) for verb in ACTIONS}
