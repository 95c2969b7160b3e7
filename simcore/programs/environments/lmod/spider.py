"""`module spider` and `module keyword`, which search every level of the hierarchy."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from msgspec.structs import replace

from simcore.programs.environments.lmod.catalogue import Catalogue, Facts
from simcore.programs.environments.lmod.modulefile import (
    Modulefile,
    Source,
    facts_of,
    family_variables,
)
from simcore.programs.environments.lmod.text import ModuleError, paragraph, rule
from simcore.programs.environments.lmod.tree import Tree, View
from simcore.programs.environments.lmod.versions import version_order

_MAX_LEVELS: Final = 6
_EXTENSIONS: Final = "Names marked by a trailing (E) are extensions provided by another module.\n"
_LEARN_MORE: Final = """
To learn more about a package execute:

   $ module spider Foo

where "Foo" is the name of a module.

To find detailed information about a particular package you
must specify the version if there is more than one version:

   $ module spider Foo/11.1

"""

Search = Callable[[str, str], bool]  # whether a word that the user gave is in a text


@dataclass
class Version:
    """One full name, wherever it is. Each of its `routes` is what to load first."""

    module: Modulefile
    facts: Facts
    routes: set[tuple[str, ...]] = field(default_factory=set)
    is_extension: bool = False

    def __str__(self) -> str:
        return f"{self.module}{' (E)' * self.is_extension}"


class Spider:
    def __init__(self, tree: Tree, env: Mapping[str, str], hidden_too: bool = False) -> None:
        self._tree, self._hidden_too = tree, hidden_too
        self._found: dict[str, dict[str, Version]] = {}
        self._seen: set[str] = set()
        self.facts: dict[str, Facts] = {}
        # The folders that loaded modules have opened come first, and are not roots.
        for folder in reversed(tree.folders):
            if folder not in self._seen:
                self._walk(folder, (), env)
        opened = {folder for facts in self.facts.values() for folder in facts.opens}
        for versions in self._found.values():
            for version in versions.values():
                if version.module.folder in opened and len(version.routes) > 1:
                    version.routes.discard(())

    def _walk(self, folder: str, route: tuple[str, ...], env: Mapping[str, str]) -> None:
        self._seen.add(folder)
        tree = self._tree
        view = View([tree.index(folder), *tree.indexes()])
        for module in tree.within(folder):
            if module.path not in self.facts:
                self.facts[module.path] = facts_of(tree.source, module, env)
            facts = self.facts[module.path]
            if view.is_hidden(module) and not self._hidden_too:
                continue
            found = self._add(module, facts)
            if not route:
                found.module, found.facts = module, facts
            found.routes.add(route)
            tree.source.budget.charge(5 * len(facts.extensions))
            for name, _, version in (extension.partition("/") for extension in facts.extensions):
                extension = self._add(Modulefile(name, version, "", ""), Facts(), True)
                if extension.is_extension:
                    extension.routes.add((str(module), *route))
            if facts.opens and str(module) not in route and len(route) < _MAX_LEVELS:
                families = (family_variables(family, module) for family in facts.families)
                below = ChainMap(facts.variables, *families, dict(env))
                for opened in facts.opens:
                    tree.source.budget.charge(100 + len(env))
                    if opened != folder:
                        self._walk(opened, (*route, str(module)), below)

    def _add(self, module: Modulefile, facts: Facts, is_extension: bool = False) -> Version:
        versions = self._found.setdefault(module.name, {})
        known = versions.get(module.version)
        if known is None or (known.is_extension and not is_extension):
            versions[module.version] = Version(module, facts, is_extension=is_extension)
        return versions[module.version]

    @cached_property
    def packages(self) -> dict[str, list[Version]]:
        return {
            name: [versions[key] for key in sorted(versions, key=version_order)]
            for name, versions in sorted(self._found.items())
        }

    def knows(self, wanted: str) -> bool:
        name, _, version = wanted.rpartition("/")
        return wanted in self._found or version in self._found.get(name, ())

    def everything(self, terse: bool, width: int) -> str:
        if terse:
            return _terse(self.packages) + "\n"
        title = "The following is a list of the modules and extensions currently available:\n"
        return f"\n{rule(width)}{title}{rule(width)}{_summary(self.packages, width)}\n \n\n"

    def keyword(self, words: list[str], has: Search, terse: bool, width: int) -> str:
        def matches(version: Version) -> bool:
            text = "\n".join([str(version.module), *version.facts.whatis, version.facts.help])
            return any(has(word, text) for word in words)

        found = {name: [*filter(matches, versions)] for name, versions in self.packages.items()}
        found = {name: versions for name, versions in found.items() if versions}
        if terse:
            return _terse(found)
        quoted = '", "'.join(words)
        title = f'The following modules match your search criteria: "{quoted}"\n'
        return f"{rule(width)}\n{title}{rule(width)}\n{_summary(found, width)}"

    def _search(self, word: str, has: Search, exact: bool) -> tuple[list[list[Version]], list[str]]:
        """The versions that match, by name, and the other names that might have been meant."""
        found = {
            name: [version for version in versions if has(word, str(version.module))]
            for name, versions in self.packages.items()
        }
        found = {name: versions for name, versions in found.items() if versions}
        if exact and word in found:
            return [found[word]], [name for name in found if name != word and has(word, name)]
        same = [[v] for versions in found.values() for v in versions if str(v.module) == word]
        return (exact and same) or [*found.values()], []

    def search(self, words: list[str], has: Search, exact: bool, terse: bool, width: int) -> str:
        parts: list[str] = []
        advice, advice_at = "", 0  # it follows the last list of versions
        for word in words:
            groups, others = self._search(word, has, exact)
            if not groups:
                raise ModuleError(f'Unable to find: "{word}".\n')
            for versions in groups:
                is_single = len(versions) == 1
                if terse and not (is_single and len(groups) == 1):
                    parts += [f"{version.module}\n" for version in versions]
                    advice, advice_at = "\n", len(parts)
                elif terse and () not in versions[0].routes:
                    parts.append(f"\n{_routes(versions[0], '')}")
                elif is_single:
                    parts.append(_details(versions[0], others, width))
                    parts.append(_others_advice(word, others, width)[1:])
                    parts.append("\n" * bool(others or terse))
                else:
                    parts += [
                        _versions(versions, others, width),
                        _others_advice(word, others, width),
                    ]
                    advice, advice_at = _versions_advice(versions[-1].module, width), len(parts)
        parts.insert(advice_at, advice)
        return "".join(parts) + ("" if terse else "\n \n\n")


def survey(catalogue: Catalogue) -> Catalogue:
    """The catalogue with its `facts`. Those with a `problem` name the files that cannot be read."""
    env = catalogue.variables
    spider = Spider(Tree(Source.of_site(catalogue), env), env, hidden_too=True)
    return replace(catalogue, facts=spider.facts)


def _terse(packages: dict[str, list[Version]]) -> str:
    return "".join(
        f"{name}/\n" * bool(versions[0].module.version) + "".join(f"{v.module}\n" for v in versions)
        for name, versions in packages.items()
    )


def _summary(packages: dict[str, list[Version]], width: int) -> str:
    text = []
    for name, (first, *rest) in packages.items():
        line = f"  {name}: {first}"
        for version in rest:
            if len(f"{line}, {version}") > width - 4:
                line += ", ..."
                break
            line += f", {version}"
        description = next(filter(None, (v.facts.description for v in [first, *rest][::-1])), "")
        text.append(f"{line}\n{description and paragraph(description, 4, width)}\n")
    if any(version.is_extension for versions in packages.values() for version in versions):
        text.append(f"{_EXTENSIONS}\n")
    return f"{''.join(text)}{rule(width)}{_LEARN_MORE}{rule(width)}"


def _heading(title: str, facts: Facts, width: int) -> str:
    text = f"\n{rule(width)}  {title}\n{rule(width)}"
    if facts.description:
        text += f"    Description:\n{paragraph(facts.description, 6, width)}\n"
    return text


def _others(names: list[str], width: int) -> str:
    listed = paragraph(" ".join(names), 8, width).rstrip()
    listed = "\n".join(" " * 8 + "  ".join(line.split()) for line in listed.split("\n"))
    return f"     Other possible modules matches:\n{listed}\n" if names else ""


def _others_advice(word: str, names: list[str], width: int) -> str:
    advice = "  To find other possible module matches execute:\n\n      $ module -r spider "
    return f"\n{rule(width)}{advice}'.*{word}.*'\n" if names else ""


def _versions(versions: list[Version], others: list[str], width: int) -> str:
    listed = "".join(f"        {version}\n" for version in versions)
    heading = _heading(f"{versions[0].module.name}:", versions[0].facts, width)
    return f"{heading}     Versions:\n{listed}{_others(others, width)}"


def _versions_advice(module: Modulefile, width: int) -> str:
    return (
        f'\n{rule(width)}  For detailed information about a specific "{module.name}" package '
        "(including how to load the modules) use the module's full name.\n"
        "  Note that names that have a trailing (E) are extensions provided by other modules.\n"
        f"  For example:\n\n     $ module spider {module}\n{rule(width)}"
    )


def _routes(version: Version, margin: str) -> str:
    return "".join(sorted(f"{margin}{'  '.join(route)}\n" for route in version.routes if route))


def _details(version: Version, others: list[str], width: int) -> str:
    module, facts = version.module, version.facts
    text = _heading(f"{module.name}: {version}", facts, width)
    if version.is_extension:
        return (
            f"{text}    This extension is provided by the following modules. To access the "
            "extension you must load one of the following modules. Note that any module names in "
            "parentheses show the module location in the software hierarchy.\n\n\n"
            + "".join(
                f"       {first}" + f" ({' '.join(rest)})" * bool(rest) + "\n"
                for first, *rest in sorted(version.routes, reverse=True)
            )
            + f"\n\n{_EXTENSIONS}\n\n"
        )
    if others:
        text += f"\n{_others(others, width)}"
    if () in version.routes:
        text += f"\n    This module can be loaded directly: module load {module}\n\n"
        if routes := _routes(version, " " * 6):
            text += (
                "    Additional variants of this module can also be loaded after loading the "
                f"following modules:\n\n{routes} \n"
            )
    else:
        text += (
            "\n    You will need to load all module(s) on any one of the lines below before the "
            f'"{module}" module is available to load.\n\n{_routes(version, " " * 6)} \n'
        )
    if facts.extensions:
        listed = paragraph(", ".join(f"{name} (E)" for name in facts.extensions), 7, width)
        text += f"    This module provides the following extensions:\n\n{listed}\n"
    if facts.help:
        text += "    Help:\n" + "".join(f"      {line}\n" for line in facts.help.split("\n")) + "\n"
    if facts.problem:
        text += f"    This module cannot be read: {facts.problem}\n\n"
    return text
