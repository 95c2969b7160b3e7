"""Makes one catalogue of a site's modulefiles and listings."""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Final

from simcore.errors import InputError
from simcore.programs.environments.lmod.catalogue import Catalogue, Software
from simcore.programs.environments.lmod.loading import Loader
from simcore.programs.environments.lmod.modulefile import Modulefile, Run, Source
from simcore.programs.environments.lmod.scripts import Action, Budget, ScriptError
from simcore.programs.environments.lmod.spider import Spider, Version
from simcore.programs.environments.lmod.text import ModuleError
from simcore.programs.environments.lmod.tree import Tree
from simcore.sites.definition import Modules
from simcore.sites.listings import Listed
from simcore.sites.modulefiles import LISTED_FOLDER, Written
from simcore.sites.report import Report, counted, some
from simcore.sites.standins import commands_of, stand_in_for

MAX_MODULES: Final = 40_000
_MAX_FUEL: Final = 60_000_000
_USUAL_ROOT: Final = "/opt/site/modulefiles"
_ROLES: Final = {"compiler": "gcc", "mpi": "mpicc", "python": "python3", "conda": "conda"}
_TRIES: Final = 12


def _bounded(catalogue: Catalogue) -> Source:
    spent = 0

    def charge(fuel: int) -> None:
        nonlocal spent
        if (spent := spent + fuel) > _MAX_FUEL:
            raise InputError("the modulefiles take too long to read; leave some out")

    return Source(catalogue, None, Budget(charge))


def build_catalogue(
    modulefiles: Mapping[str, str], listed: Sequence[Listed], given: Modules,
    programs: Collection[str], variables: Mapping[str, str], report: Report,
) -> tuple[Catalogue, dict[str, str]]:  # fmt: skip
    """The catalogue, and for each role what to load. `modulefiles` are by their relative paths."""
    if len(modulefiles) + len(listed) > 2 * MAX_MODULES:
        raise InputError(f"a site can have {MAX_MODULES:,} modules")
    root = given.root or _guess_root(modulefiles)
    whole = {path.removesuffix(".lua") for path in modulefiles}
    whole |= {"/".join(path.split("/")[-2:]) for path in whole}
    written = Written([each for each in listed if each.full_name not in whole], given.add)
    tops = given.path or _login_folders(modulefiles)
    path = [*(posixpath.normpath(posixpath.join(root, top)) for top in tops), *written.path]
    own = {"MODULEPATH": ":".join(path or [LISTED_FOLDER])}
    own |= {"MODULEPATH_ROOT": root} if modulefiles else {}
    own |= {"LMOD_SYSTEM_DEFAULT_MODULES": ":".join(given.load)} if given.load else {}
    files = written.files | {f"{root}/{name}": text for name, text in modulefiles.items()}
    source, env = _bounded(Catalogue(files, own)), {**variables, **own}
    tree = Tree(source, env)
    spider = Spider(tree, env, hidden_too=True)
    software = {}
    for folder in dict.fromkeys(
        [*path, *(f for each in spider.facts.values() for f in each.opens)]
    ):
        for module in tree.within(folder):
            if found := _software(source, module, given, programs, env):
                software[module.path] = found
    catalogue = Catalogue(files, own, software, spider.facts)
    _tell(catalogue, spider, given, root, report)
    return catalogue, _roles(catalogue, spider, given, env)


def _login_folders(modulefiles: Mapping[str, str]) -> list[str]:
    tops = {path.partition("/")[0] for path in modulefiles if "/" in path}
    return sorted(tops & {"Core", "core", "all"})[:1] or ["."] * bool(modulefiles)


def _guess_root(modulefiles: Mapping[str, str]) -> str:
    """A hierarchy's files name its folders by their absolute paths."""
    tops = {path.partition("/")[0] for path in modulefiles if path.count("/") > 2}
    for text in modulefiles.values():
        for path in (
            re.findall(r"(?<![\w}])/[\w./+-]{1,300}", text)
            if "MODULEPATH" in text or "module use" in text
            else ()
        ):
            parts = path.split("/")
            if found := [at for at, part in enumerate(parts) if part in tops and at > 1]:
                return "/".join(parts[: found[0]])
    return _USUAL_ROOT


def _software(
    source: Source, module: Modulefile, given: Modules, programs: Collection[str],
    env: Mapping[str, str],
) -> Software | None:  # fmt: skip
    commands = commands_of(
        stand_in_for(module.name, str(module), given.stand_for, programs), programs
    )
    if not commands:
        return None
    folders: list[str] = []

    def note(action: Action) -> None:
        if action.verb in ("prepend_path", "append_path") and action.arguments[0] == "PATH":
            folders.extend(map(posixpath.normpath, action.arguments[1].split(":")))

    with suppress(ScriptError):
        Run(source, module, "spider", env, note).start()
    usable = (each for each in folders if each.endswith("/bin") and each.count("/") > 2)
    if (
        folder := next(
            (each for each in usable if each[:5] != "/usr/" or "local/" in each[:-4]), ""
        )
    ) in ("", "/usr/local/bin"):
        folder = f"/opt/apps/{module}/bin"
        line = (
            f'prepend_path("PATH","{folder}")'
            if module.path.endswith(".lua")
            else f"prepend-path PATH {folder}"
        )
        source.catalogue.files[module.path] += f"\n{line}\n"
    version = re.match(r"v?(\d+(?:\.\d+)*)", module.version)
    plain = tuple(name for name, ours in commands.items() if name == ours)
    renamed = {name: ours for name, ours in commands.items() if name != ours}
    return Software(folder.removesuffix("/bin"), plain, version[1] if version else "1", renamed)


def load_modules(source: Source, env: Mapping[str, str], names: Sequence[str]) -> Loader:
    """Raises InputError with Lmod's words."""
    loader = Loader(source, dict(env), 80)
    try:
        for name in names:
            loader.load(name)
        loader.finish()
    except ModuleError as error:
        raise InputError(" ".join(error.report(200).split())[:400]) from None
    return loader


def brings(catalogue: Catalogue, env: Mapping[str, str], names: Sequence[str]) -> set[str]:
    """The commands that are on the PATH once these modules are loaded."""
    loaded = load_modules(_bounded(catalogue), env, names).table.loaded
    software = filter(None, (catalogue.software.get(entry.module.path) for entry in loaded))
    return {name for each in software for name in (*each.commands, *each.renamed)}


def _roles(
    catalogue: Catalogue, spider: Spider, given: Modules, env: Mapping[str, str]
) -> dict[str, str]:
    view = Tree(_bounded(catalogue), env).view()

    def rank(version: Version) -> tuple[bool, bool, int, bool]:
        name = version.module.name.lower()
        is_usual = name in ("gcc", "openmpi", "python")
        is_default = view.choose(version.module.name) == version.module
        return (
            not view.is_hidden(version.module),
            is_usual,
            -min(map(len, version.routes), default=0),
            is_default,
        )

    def first_that(works: Callable[[set[str]], bool], command: str) -> str | None:
        offering = [
            version
            for versions in spider.packages.values()
            for version in reversed(versions)
            if (found := catalogue.software.get(version.module.path)) and command in found.commands
        ]
        for version in sorted(offering, key=rank, reverse=True)[:_TRIES]:
            names = [
                *max(
                    version.routes, default=(), key=lambda r: (-len(r), "gcc" in str(r).lower(), r)
                ),
                str(version.module),
            ]
            with suppress(InputError):
                if works(brings(catalogue, env, [*given.load, *names])):
                    return " ".join(names)
        return None

    found = {role: first_that({command}.issubset, command) for role, command in _ROLES.items()}
    return {role: names for role, names in found.items() if names}


def _tell(catalogue: Catalogue, spider: Spider, given: Modules, root: str, report: Report) -> None:
    modules = [
        v.module for versions in spider.packages.values() for v in versions if not v.is_extension
    ]
    standing = [module.name for module in modules if module.path in catalogue.software]
    report.understood.append(
        f"Modules: {counted(len(modules), 'module')}. "
        + (f"These bring programs: {some(standing)}" if standing else "None brings a program")
    )
    if problems := [
        facts.problem.removeprefix(f"{root}/") for facts in spider.facts.values() if facts.problem
    ]:
        report.warnings.append(
            f"{counted(len(problems), 'modulefile')} will not load: {some(problems, 5)}"
        )
    unseen = [
        path.removeprefix(f"{root}/")
        for path in catalogue.files
        if path not in spider.facts and not posixpath.basename(path).startswith(".")
    ]
    if unseen:
        advice = "Set `root` and `path` under `modules` in site.yaml"
        report.warnings.append(f"No module leads to the modulefiles {some(unseen, 5)}. {advice}")
    names = {name for module in modules for name in (module.name, str(module))}
    if unknown := [name for name in given.stand_for if name not in names and "*" not in name]:
        report.warnings.append(f"`stand_for` names no module of the site: {some(unknown)}")
