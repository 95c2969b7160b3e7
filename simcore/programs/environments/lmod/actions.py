"""What the actions that name no other module do to a shell, and how each is undone."""

import posixpath
import re
import shlex

from simcore.programs.environments.lmod.scripts import Action, Budget, ScriptError
from simcore.programs.environments.lmod.state import Table, assign


def change_variable(
    action: Action, loading: bool, env: dict[str, str], table: Table, budget: Budget
) -> None:
    verb, (name, *values) = action.verb, action.arguments
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ScriptError(f'"{name[:60]}" cannot be the name of a variable')
    if verb == "setenv":
        assign(env, name, values[0] if loading else None)
    elif verb == "pushenv" and loading:
        table.push(env, name, values[0])
    elif verb == "pushenv":
        table.pop(env, name)
    elif verb == "unsetenv":
        assign(env, name, None if loading else env.get(name))
    elif loading or verb != "remove_path":
        delimiter, priority = action.option("delim") or ":", action.option("priority", "0")
        if not re.fullmatch("[0-9]{1,9}", priority):
            raise ScriptError(f'"{priority[:60]}" cannot be a priority')
        parts = env[name].split(delimiter) if env.get(name) else []
        given = [_tidy(part) for part in values[0].split(delimiter)]
        for part in reversed(given) if verb == "prepend_path" else given:
            budget.charge(5 + len(parts) // 2)
            if loading and verb != "remove_path":
                table.add_part(name, parts, part, verb == "prepend_path", int(priority))
            else:
                table.drop_part(name, parts, part, for_all=verb == "remove_path")
        assign(env, name, budget.join(parts, delimiter) or None)


def _tidy(part: str) -> str:
    return posixpath.normpath(part) if part.startswith("/") and ".." not in part else part


def shell_code(action: Action, loading: bool) -> str:
    """For an alias, a function or `execute`."""
    if action.verb == "execute":
        if not action.option("cmd"):
            raise ScriptError('"execute" needs cmd and modeA')
        modes = action.option("modeA").split(",")
        return action.option("cmd") if {"all", "load" if loading else "unload"} & {*modes} else ""
    name, *body = map(str.strip, action.arguments)
    sets, name = action.verb.startswith("set"), shlex.quote(name)
    if not sets and not loading:
        return ""
    if action.verb.endswith("alias"):
        defined = sets and loading
        return f"alias {name}={shlex.quote(body[0])}" if defined else f"unalias {name} 2>/dev/null"
    return f"{name}() {{ {body[0]}\n}}" if sets and loading else f"unset -f {name}"
