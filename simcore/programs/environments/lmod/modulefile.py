"""Running one modulefile."""

import posixpath
from collections.abc import Callable, Mapping
from typing import Final, NamedTuple

from simcore.programs.environments.lmod.catalogue import Catalogue, Facts
from simcore.programs.environments.lmod.lua_library import ACTIONS, run_lua
from simcore.programs.environments.lmod.scripts import Action, Budget, ScriptError, UnsupportedError
from simcore.programs.environments.lmod.tcl_library import run_tcl
from simcore.shell.fs import Files, FsError
from simcore.shell.text import decode

_MAX_FUEL: Final = 500_000
_RULES: Final = ("module_version", "module_alias", "hide_version", "hide_modulefile")


class Modulefile(NamedTuple):
    """`folder` is the one on MODULEPATH that it is under."""

    name: str
    version: str
    folder: str
    path: str

    def __str__(self) -> str:
        return f"{self.name}/{self.version}" if self.version else self.name


class Source:
    """The lab's files, if there is a lab, laid over the site's."""

    def __init__(self, catalogue: Catalogue, files: Files | None, budget: Budget) -> None:
        self.catalogue, self.files, self.budget = catalogue, files, budget

    @classmethod
    def of_site(cls, catalogue: Catalogue) -> "Source":
        return cls(catalogue, None, Budget(lambda _: None))

    def in_lab(self, path: str) -> bool:
        return bool(self.files and self.files.find(path))

    def is_file(self, path: str) -> bool:
        inode = self.files and self.files.find(path)
        return inode.is_file if inode else path in self.catalogue.files

    def is_folder(self, path: str) -> bool:
        inode = self.files and self.files.find(path)
        return inode.is_dir if inode else path.rstrip("/") in self.catalogue.folders

    def read(self, path: str) -> str:
        try:
            if self.files and (inode := self.files.find(path)):
                self.budget.allow(inode.size)
                text = decode(self.files.read(path))
            else:
                text = self.catalogue.files[path]
        except (FsError, KeyError):
            raise ScriptError(f"cannot read {path}") from None
        return text.removeprefix("\ufeff").replace("\r\n", "\n")


class Run:
    """One pass through a modulefile, which hands each action to `perform` as it comes.

    `mode` is what the file sees: load, unload, show, help, whatis or spider.
    """

    def __init__(
        self,
        source: Source,
        module: Modulefile,
        mode: str,
        env: Mapping[str, str],
        perform: Callable[[Action], None],
        is_loaded: Callable[[str], bool] = lambda _: False,
        is_available: Callable[[str], bool] = lambda _: True,
        asked_as: str = "",
    ) -> None:
        self.budget, self.mode = source.budget, mode
        self.name, self.version, self.path = module.name, module.version, module.path
        self.full_name, self.asked_as = str(module), asked_as or str(module)
        self._source, self._env, self._perform = source, env, perform
        self._is_loaded, self._is_available = is_loaded, is_available
        self._own: dict[str, str] = {}  # it reads back what it sets, whatever the mode

    def start(self) -> None:
        """Raises `ScriptError`."""
        self.budget.charge(200)
        with self.budget, self.budget, self.budget:  # a file takes more stack than a block
            (run_lua if self.path.endswith(".lua") else run_tcl)(self.read(self.path), self)

    def act(self, action: Action) -> None:
        texts = [*action.arguments, *(value for _, value in action.options)]
        self.budget.charge(10 + len(texts) + sum(map(len, texts)) // 4)
        if len(action.arguments) < ACTIONS.get(action.verb, 0):
            raise ScriptError(f'command "{action.verb}": too few arguments')
        if any("\0" in text for text in texts):
            raise ScriptError(f'command "{action.verb}": an argument holds a zero byte')
        if action.verb in ("setenv", "pushenv"):
            self._own[action.arguments[0]] = action.arguments[1]
        elif action.verb.endswith(("_path", "unsetenv")) and self.mode == "load":
            self._own.pop(action.arguments[0], None)
        self._perform(action)

    def getenv(self, name: str) -> str | None:
        return self._own.get(name, self._env.get(name))

    def is_loaded(self, name: str) -> bool:
        return self._is_loaded(name)

    def is_available(self, name: str) -> bool:
        return self._is_available(name)

    def is_file(self, path: str) -> bool:
        return self._source.is_file(path)

    def is_folder(self, path: str) -> bool:
        return self._source.is_folder(path)

    def read(self, path: str) -> str:
        return self._source.read(path)


def explain(error: ScriptError, path: str) -> str:
    return f"{path}: {f'line {error.line}: ' * bool(error.line)}{error}"


def note(facts: Facts, action: Action) -> None:
    """Add what an action says of its module."""
    verb, words = action.verb, action.arguments
    if verb == "whatis":
        facts.whatis.append(words[0])
    elif verb == "help":
        facts.help += "".join(words)
    elif verb in ("prepend_path", "append_path") and words[0] == "MODULEPATH":
        facts.opens += [posixpath.normpath(folder) for folder in words[1].split(":") if folder]
    elif verb in ("setenv", "pushenv"):
        facts.variables[words[0]] = words[1]
    elif verb == "add_property":
        facts.properties += words[1].split(":")
    elif verb == "extensions":
        facts.extensions += " ".join(words).replace(",", " ").split()
    elif verb == "family":
        facts.families.append(words[0])
    elif verb == "depends_on":
        facts.needs += [[name] for name in words]
    elif verb == "depends_on_any":
        facts.needs.append([*words])
    elif verb in _RULES:
        facts.rules.append([verb, *words])


def family_variables(family: str, module: Modulefile) -> dict[str, str]:
    name = f"LMOD_FAMILY_{family.upper()}"
    return {name: module.name, f"{name}_VERSION": module.version}


def facts_of(source: Source, module: Modulefile, env: Mapping[str, str]) -> Facts:
    known = source.catalogue.facts.get(module.path)
    if known and not source.in_lab(module.path):
        return known
    facts, spent = Facts(), 0

    def charge(fuel: int) -> None:
        """One file's endless loop must not end a search."""
        nonlocal spent
        source.budget.charge(fuel)
        if (spent := spent + fuel) > _MAX_FUEL:
            raise UnsupportedError("a file that computes this much")

    try:
        bounded = Source(source.catalogue, source.files, Budget(charge, source.budget.depth))
        Run(bounded, module, "spider", env, lambda action: note(facts, action)).start()
    except ScriptError as error:
        facts.problem = explain(error, module.path)
    if not facts.opens:  # only the modules below it in a hierarchy would read them
        facts.variables = {}
    return facts
