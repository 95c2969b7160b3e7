"""Finding modules: what is under each folder of MODULEPATH, and which one a name means."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Final

from simcore.programs.environments.lmod.modulefile import Modulefile, Source, facts_of
from simcore.programs.environments.lmod.scripts import ScriptError
from simcore.programs.environments.lmod.text import ModuleError
from simcore.programs.environments.lmod.versions import answers_to, version_order
from simcore.shell.fs import FsError

_RULE_FILES: Final = (".version", ".modulerc", ".modulerc.lua")  # the later ones win
_MAX_LEVELS: Final = 8


@dataclass
class Index:
    """The modules under one folder, by name and then by version, and the rules found there."""

    modules: dict[str, list[Modulefile]] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)  # a name's default, as a full name
    synonyms: dict[str, str] = field(default_factory=dict)  # other names for a version
    aliases: dict[str, str] = field(default_factory=dict)
    hidden: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)

    def follow(self, source: Source, path: str, name: str, marks_defaults: bool = True) -> None:
        """Read a file of rules. `name` is that of the modules beside it."""
        facts = facts_of(source, Modulefile(name, "", "", path), source.catalogue.variables)
        self.problems += [facts.problem] * bool(facts.problem)
        for verb, first, *others in facts.rules:
            relative = first.startswith(("/", "./")) and verb != "hide_modulefile"
            first = f"{name}/{first.partition('/')[2]}" if relative else first
            if verb == "module_alias":
                self.aliases[first] = others[0]
            elif verb != "module_version":
                self.hidden.add(first)
            for other in others if verb == "module_version" else ():
                if other != "default":
                    self.synonyms[f"{posixpath.dirname(first)}/{other}"] = first
                elif marks_defaults:
                    self.defaults[posixpath.dirname(first)] = first

    def add(self, other: "Index", name: str) -> None:
        self.modules[name] = other.modules[name]
        if name in other.defaults:
            self.defaults[name] = other.defaults[name]


def _entries(source: Source, path: str) -> list[str]:
    if source.files is None:
        return sorted(source.catalogue.folders.get(path, ()))
    try:
        return source.files.listdir(path)
    except FsError:
        return []


def _is_modulefile(source: Source, path: str) -> bool:
    try:
        return path.endswith(".lua") or source.read(path).startswith("#%Module")
    except ScriptError:
        return False


def _scan(source: Source, index: Index, folder: str, name: str = "") -> None:
    here = posixpath.join(folder, name).rstrip("/")
    entries = dict.fromkeys(_entries(source, here))
    for entry in _RULE_FILES:
        if entry in entries:
            index.follow(source, f"{here}/{entry}", name, marks_defaults=bool(name))
    for entry in entries:
        source.budget.charge(20)
        path, stem = f"{here}/{entry}", entry.removesuffix(".lua")
        if entry in (*_RULE_FILES, ".git") or entry.endswith("~") or f"{entry}.lua" in entries:
            continue
        link = source.files and source.files.find(path, follow=False)
        if stem == "default" and link and link.is_link:
            index.defaults[name] = f"{name}/{posixpath.basename(link.target)}".removesuffix(".lua")
        elif source.is_folder(path):
            if name.count("/") < _MAX_LEVELS:
                _scan(source, index, folder, posixpath.join(name, entry))
        elif _is_modulefile(source, path):
            module = Modulefile(name or stem, stem if name else "", folder, path)
            index.modules.setdefault(module.name, []).append(module)


def _index(source: Source, folder: str) -> Index:
    index = Index()
    _scan(source, index, folder)
    for versions in index.modules.values():
        versions.sort(key=lambda module: version_order(module.version))
    return index


class Tree:
    """The modules that `env` can reach, as its MODULEPATH changes."""

    def __init__(self, source: Source, env: Mapping[str, str]) -> None:
        self.source, self._env = source, env
        self._indexes: dict[str, Index] = {}
        self._personal = Index()
        home = env.get("HOME", "")
        for path in (
            *env.get("LMOD_MODULERCFILE", "").split(":"),
            *(f"{home}/{name}" for name in _RULE_FILES[1:]),
        ):
            if source.is_file(path):
                self._personal.follow(source, path, "")

    @property
    def folders(self) -> list[str]:
        listed = self._env.get("MODULEPATH", "").split(":")
        self.source.budget.charge(2 * len(listed))
        return [*dict.fromkeys(posixpath.normpath(folder) for folder in listed if folder)]

    def index(self, folder: str) -> Index:
        if folder not in self._indexes:
            index = self._shared(folder)
            if self.source.in_lab(folder):
                shared, index = index, _index(self.source, folder)
                self.source.budget.charge(len(shared.modules))
                for name in shared.modules.keys() - index.modules.keys():
                    index.add(shared, name)
                index.synonyms = shared.synonyms | index.synonyms
                index.aliases = shared.aliases | index.aliases
                index.hidden |= shared.hidden
                index.problems += shared.problems
            self._indexes[folder] = index
        return self._indexes[folder]

    def _shared(self, folder: str) -> Index:
        """The site's part. It costs no fuel, or a lab's course would depend on who came first."""
        catalogue = self.source.catalogue
        if folder not in catalogue.folders:
            return Index()
        if folder not in catalogue.indexes:
            catalogue.indexes[folder] = _index(Source.of_site(catalogue), folder)
        index: Index = catalogue.indexes[folder]
        return index

    def indexes(self) -> list[Index]:
        """The one whose rules win comes first."""
        return [self._personal, *map(self.index, self.folders)]

    def check_rules(self) -> None:
        """A rule that was not understood could make a name mean the wrong module."""
        for index in self.indexes():
            if index.problems:
                raise ModuleError(f"Unable to parse: {index.problems[0]}\n")

    def view(self) -> "View":
        return View(self.indexes())

    def within(self, folder: str) -> Iterator[Modulefile]:
        modules = self.index(folder).modules
        for name in sorted(modules, key=lambda name: f"{name}/"):
            self.source.budget.charge(10 * len(modules[name]))
            yield from modules[name]


class View:
    """What names mean under one MODULEPATH."""

    def __init__(self, indexes: list[Index]) -> None:
        self.indexes = indexes

    def is_hidden(self, module: Modulefile) -> bool:
        names = (str(module), module.name, module.path)
        return "/." in f"/{module}" or any(not i.hidden.isdisjoint(names) for i in self.indexes)

    def versions(self, name: str) -> list[Modulefile]:
        return [module for index in self.indexes for module in index.modules.get(name, ())]

    def meaning(self, wanted: str) -> str:
        """The name that is left when aliases have been followed."""
        wanted = wanted.rstrip("/").removesuffix(".lua").removesuffix("/default")
        for _ in range(_MAX_LEVELS):
            others = (i.aliases.get(wanted) or i.synonyms.get(wanted) for i in self.indexes)
            wanted = next(filter(None, others), wanted)
        return wanted

    def choose(self, wanted: str, latest: bool = False) -> Modulefile | None:
        """The exact version, or else the marked default, or else the highest that fits."""
        wanted = self.meaning(wanted)
        versions = (
            self.versions(wanted)
            or self.versions(wanted.rpartition("/")[0])
            or self.versions(wanted.rpartition("@")[0])
        )
        if exact := next((module for module in versions if str(module) == wanted), None):
            return exact
        fitting = [m for m in versions if answers_to(m.name, m.version, wanted)]
        for index in () if latest else self.indexes:
            for module in fitting:
                if index.defaults.get(module.name) == str(module):
                    return module
        visible = (module for module in fitting if not self.is_hidden(module))
        return max(visible, key=lambda module: version_order(module.version), default=None)
