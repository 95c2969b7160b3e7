"""Writes modulefiles for the modules that a site only lists."""

import re
from collections.abc import Iterable, Sequence
from typing import Final

from msgspec.structs import replace

from simcore.programs.environments.lmod.catalogue import SYSTEM_FOLDER
from simcore.programs.environments.lmod.scripts import Action
from simcore.programs.environments.modules import Module
from simcore.sites.listings import Listed

LISTED_FOLDER: Final = "/opt/apps/modulefiles"
# EasyBuild names a module after the toolchain that it loads: OpenMPI/4.1.5-GCC-12.3.0.
_TOOLCHAIN: Final = re.compile(r"(?=-([A-Za-z][A-Za-z-]*)-(\d[\w.]*))")
_TOOLCHAIN_PARTS: Final = {"foss": "OpenMPI", "gompi": "OpenMPI", "GCC": "GCCcore"}


class Written:
    """Modulefiles by path, and the folders that are on MODULEPATH at login."""

    def __init__(self, listed: Sequence[Listed], added: Iterable[Module]) -> None:
        self.files: dict[str, str] = {}
        self._modules: dict[str, Module] = {}
        self._opens: dict[tuple[str, str], dict[str, None]] = {}  # by folder and full name
        self._places: dict[str, dict[str, None]] = {}  # each full name's folders
        for each in sorted(listed, key=lambda each: (not each.folder, not each.routes)):
            self._note(each)
        for module in added:
            name = f"{module.name}/{module.version}"
            self._modules[name] = module
            self._places.setdefault(name, {LISTED_FOLDER: None})
        # In a terse listing a name may stand alone above its versions.
        for name in {name.rpartition("/")[0] for name in self._places} & self._places.keys():
            del self._places[name]
        folders = dict.fromkeys(folder for places in self._places.values() for folder in places)
        for folder in folders:
            self._find_opener(folder)
        opened = {folder for each in self._opens.values() for folder in each}
        self.path = [folder for folder in folders if folder not in opened]
        for name, places in self._places.items():
            for folder in places:
                self._write(folder, name)

    def _note(self, listed: Listed) -> None:
        name, _, version = listed.full_name.rpartition("/")
        known = self._modules.get(listed.full_name, Module(name or version, name and version))
        self._modules[listed.full_name] = replace(
            known, summary=known.summary or listed.summary, default=known.default or listed.default
        )
        if listed.folder:
            self._places.setdefault(listed.full_name, {})[listed.folder] = None
        elif listed.full_name not in self._places or listed.routes:
            for route in listed.routes or [()]:
                self._place_after(route, listed.full_name)

    def _place_after(self, route: tuple[str, ...], full_name: str) -> None:
        folder = LISTED_FOLDER
        for number, step in enumerate(route):
            self._note(Listed(step, routes=[route[:number]]))
            opened = f"{SYSTEM_FOLDER}-{'-'.join(route[: number + 1]).replace('/', '_')}"
            for place in self._places[step] if not number else (folder,):
                self._opens.setdefault((place, step), {})[opened] = None
            folder = opened
        if route or full_name not in self._places:
            self._places.setdefault(full_name, {})[folder] = None

    def _find_opener(self, folder: str) -> None:
        """In a hierarchy, .../Compiler/gcc/13.2.0 comes with the module gcc/13.2.0."""
        opener = "/".join(folder.split("/")[-2:])
        for place in self._places.get(opener, ()):
            if place != folder:
                self._opens.setdefault((place, opener), {})[folder] = None

    def _toolchain(self, module: Module) -> list[str]:
        named = [f"{name}/{version}" for name, version in _TOOLCHAIN.findall(module.version)]
        if part := _TOOLCHAIN_PARTS.get(module.name):
            named.append(self._part_of(module, part))
        return [name for name in named if name in self._places]

    def _part_of(self, toolchain: Module, part: str) -> str:
        """A listing does not say which MPI a toolchain has, but their versions rise together."""
        if f"{part}/{toolchain.version}" in self._places or part == "GCCcore":
            return f"{part}/{toolchain.version}"
        own, parts = (
            sorted((m for m in self._modules.values() if m.name == name), key=_age)
            for name in (toolchain.name, part)
        )
        chosen = parts[max(0, len(parts) - len(own) + own.index(toolchain))] if parts else toolchain
        return f"{part}/{chosen.version}"

    def _write(self, folder: str, full_name: str) -> None:
        module = self._modules[full_name]
        module = replace(module, depends=module.depends or tuple(self._toolchain(module)))
        if module.name.startswith("PrgEnv-"):  # Cray's environments replace each other.
            module = replace(module, family=module.family or "PrgEnv")
        opens = self._opens.get((folder, full_name), ())
        actions = [Action("prepend_path", ("MODULEPATH", each)) for each in opens]
        text = module.modulefile() + "".join(f"{action.as_lua()}\n" for action in actions)
        self.files[f"{folder}/{full_name}.lua"] = text
        if module.default and module.version:
            rule = Action("module_version", (full_name, "default"))
            self.files[f"{folder}/{module.name}/.modulerc.lua"] = rule.as_lua()


def _age(module: Module) -> list[int]:
    return [int(digits[:9]) for digits in re.findall(r"\d+", module.version)]
