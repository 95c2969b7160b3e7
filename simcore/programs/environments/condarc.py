"""`conda config`, and the settings that it keeps in ~/.condarc."""

import posixpath
from typing import Any, Final

import yaml

from simcore.datafiles import FileError, read_yaml
from simcore.programs.environments.conda_bases import CONDA_BASE, base_of
from simcore.shell.kernel import Process
from simcore.shell.text import encode

_LISTS: Final = ("channels", "default_channels", "envs_dirs", "pkgs_dirs", "pinned_packages")


class CondaError(Exception):
    pass


def _path(proc: Process) -> str:
    return f"{proc.env.get('HOME', '')}/.condarc"


def _read(proc: Process) -> dict[str, Any]:
    content = proc.files.read(_path(proc)) if proc.files.find(_path(proc)) else b""
    proc.charge(10 * len(content))
    try:
        settings = read_yaml(content, _path(proc)).data if content.strip() else None
    except FileError as error:
        raise CondaError(f"ConfigurationLoadError: {error}") from None
    settings = {} if settings is None else settings
    if not isinstance(settings, dict) or any(
        not isinstance(settings.get(key) or [], list) for key in _LISTS
    ):
        raise CondaError(f"ConfigurationLoadError: Unable to load {_path(proc)}")
    return settings


def _as_yaml(settings: dict[str, Any]) -> str:
    """Conda indents the items of a list."""
    text = yaml.safe_dump(settings, sort_keys=False, width=1000) if settings else ""
    return text.replace("\n- ", "\n  - ")


def activates_base(proc: Process) -> bool:
    settings = _read(proc)
    return bool(settings.get("auto_activate_base", settings.get("auto_activate", True)))


def environment_folders(proc: Process) -> list[str]:
    """Where environments are found by name. New ones go in the first."""
    home = proc.env.get("HOME", "")
    given = proc.env.get("CONDA_ENVS_PATH") or proc.env.get("CONDA_ENVS_DIRS", "")
    folders = []
    usual = [f"{base_of(proc)}/envs"] * (base_of(proc) != CONDA_BASE) + ["~/.conda/envs"]
    for folder in [*given.split(":"), *(_read(proc).get("envs_dirs") or []), *usual][-20:]:
        text = f"{home}{folder[1:]}" if str(folder).startswith("~") else str(folder)
        for name in ("USER", "HOME", "SCRATCH"):
            value = proc.env.get(name, "")[:200]
            text = text[:4096].replace(f"${{{name}}}", value).replace(f"${name}", value)
        folders += [posixpath.normpath(posixpath.join(proc.cwd, text))] * bool(text)
    return [*dict.fromkeys(folders)]


def _edit(proc: Process, settings: dict[str, Any], option: str, key: str, value: str) -> None:
    if (option == "--set") == (key in _LISTS):
        kind = "primitive" if option == "--set" else "sequence"
        raise CondaError(f"CondaValueError: Key '{key}' is not a known {kind} parameter.")
    if option == "--set":
        settings[key] = {"true": True, "false": False}.get(value.lower(), value)
        return
    old = settings.get(key) or ["defaults"] * (key == "channels")
    others = [item for item in old if item != value]
    if option == "--remove":
        if others == old:
            raise CondaError(
                f"CondaKeyError: '{key}': '{value}' is not in the '{key}' key of the config file"
            )
        settings[key] = others
        return
    if others != old:
        end = "bottom" if option == "--append" else "top"
        proc.warn(f"Warning: '{value}' already in '{key}' list, moving to the {end}\n")
    settings[key] = [*others, value] if option == "--append" else [value, *others]


def configure(proc: Process, words: list[str]) -> None:
    settings = _read(proc)
    before = dict(settings)
    while words:
        proc.charge(100 + len(words))
        match words:
            case ["--add" | "--prepend" | "--append" | "--remove" | "--set", key, value, *rest]:
                _edit(proc, settings, words[0], key, value)
            case ["--remove-key", key, *rest]:
                if settings.pop(key, None) is None:
                    raise CondaError(f"CondaKeyError: '{key}': undefined in config")
            case ["--show-sources", *rest]:
                proc.write(f"==> {_path(proc)} <==\n{_as_yaml(settings)}\n" * bool(settings))
            case ["--show", *keys]:
                known = {"channels": ["defaults"], **settings}
                known["envs_dirs"], rest = environment_folders(proc), []
                if unset := [key for key in keys if key not in known]:
                    raise CondaError(f"conda: the default of `{unset[0]}' is not simulated")
                proc.write(_as_yaml({key: known[key] for key in keys or sorted(known)}))
            case _:
                raise CondaError(
                    f"conda: `config {' '.join(words[:3])}' is not simulated; use --add, --append, "
                    "--remove or --set with a key and a value, --remove-key, or --show"
                )
        words = rest
    if settings != before:
        proc.files.write(_path(proc), encode(_as_yaml(settings)))
