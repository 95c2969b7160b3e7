"""Assigning to variables, and which of them a target and its commands see."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from simcore.shell.commands.make.database import ORIGINS, MakeError, Scope, Variable
from simcore.shell.commands.make.expansion import Expander
from simcore.shell.commands.make.functions import is_pattern, stem_of
from simcore.shell.commands.make.syntax import BLANKS, Assignment

_FROM_OUTSIDE = ("environment override", "command line")


def assign(expander: Expander, assignment: Assignment, origin: str = "file") -> None:
    database, name = expander.database, _name(expander, assignment)
    origin = "override" if "override" in assignment.modifiers else origin
    if "export" in assignment.modifiers:
        database.exports[name] = True
    new = _defined(expander, name, assignment, origin, expander.lookup(name))
    old = database.variables.get(name)
    if old and old.origin == "environment" and "environment-overrides" in expander.settings.flags:
        old = database.variables[name] = replace(old, origin="environment override")
    if old and ORIGINS.index(old.origin) > ORIGINS.index(origin):
        return
    if "undefine" in assignment.modifiers:
        database.variables.pop(name, None)
    elif new:
        database.variables[name] = new


def assign_for(expander: Expander, target: str, assignment: Assignment) -> None:
    """`target: NAME = value`, where the target may be a pattern."""
    database, name = expander.database, _name(expander, assignment)
    table = database.pattern_variables if is_pattern(target) else database.target_variables
    scope = table.get(target, {})
    origin = "override" if "override" in assignment.modifiers else "file"
    old, outer = scope.get(name), database.variables.get(name)
    with expander.within(scope):
        new = _defined(expander, name, assignment, origin, old)
    if new and outer and outer.origin in _FROM_OUTSIDE and origin != "override":
        new = outer
    elif new and assignment.operator == "+=":
        new = replace(new, appends=old is None or old.appends)
    if new:
        expander.proc.charge(5 + len(scope) // 16)
        is_exported = "export" in assignment.modifiers
        table[target] = {**scope, name: replace(new, is_exported=is_exported)}


def _name(expander: Expander, assignment: Assignment) -> str:
    if not (name := expander.expand(assignment.name).strip(BLANKS)):
        raise MakeError("empty variable name", expander.place)
    return name


def _defined(
    expander: Expander, name: str, assignment: Assignment, origin: str, old: Variable | None
) -> Variable | None:
    """None if the assignment changes nothing."""
    value, is_simple = assignment.value, False
    match assignment.operator:
        case ":=" | "::=":
            value, is_simple = expander.expand(value), True
        case "!=":
            value = expander.shell(expander.expand(value))
        case "?=" if expander.lookup(name):
            return None
        case "+=" if old:
            is_simple = old.is_simple
            added = expander.expand(value) if is_simple else value
            value = " ".join(filter(None, (old.value, added)))
    expander.proc.charge(5 + len(value) // 64)
    is_private = "private" in assignment.modifiers
    return Variable(value, origin, is_simple, expander.place, is_private=is_private)


def scopes_of(expander: Expander, lineage: Sequence[str]) -> list[Scope]:
    """The variables of a target, then those of each target on whose behalf it is made."""
    database, scopes = expander.database, []
    expander.proc.charge(len(lineage) * (1 + len(database.pattern_variables)))
    patterns = sorted(database.pattern_variables, key=len)[::-1]
    for generation, name in enumerate(lineage):
        matching = (database.pattern_variables[p] for p in patterns if stem_of(p, name))
        for scope in filter(None, (database.target_variables.get(name), *matching)):
            scopes.append({k: v for k, v in scope.items() if not (generation and v.is_private)})
    return scopes


def environment(expander: Expander) -> dict[str, str]:
    """For the commands of the target whose scopes are in force."""
    database, env = expander.database, {}
    exports_all = ".EXPORT_ALL_VARIABLES" in database.special
    seen = dict(database.variables)
    for scope in reversed(expander.scopes):
        seen |= scope
    expander.proc.charge(len(seen))
    for name, variable in seen.items():
        by_default = variable.origin == "command line" or (
            exports_all and variable.origin not in ("default", "automatic")
        )
        is_exported = variable.is_exported or database.exports.get(name, by_default)
        if is_exported and re.fullmatch(r"[A-Za-z_]\w*", name):
            is_inherited = variable.origin.startswith("environment")
            env[name] = variable.value if is_inherited else expander.value(name)
    if "SHELL" in expander.proc.env and not database.exports.get("SHELL"):
        env["SHELL"] = expander.proc.env["SHELL"]
    return env | {"MAKELEVEL": str(expander.settings.level + 1)}
