"""The reports on modules that are loaded or can be: `list`, `avail`, `show` and their like."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Final

from simcore.programs.environments.lmod.loading import Loader
from simcore.programs.environments.lmod.modulefile import Modulefile, facts_of
from simcore.programs.environments.lmod.scripts import Action
from simcore.programs.environments.lmod.text import (
    ModuleError,
    banner,
    columns,
    numbered,
    rule,
    wrapped,
)
from simcore.programs.environments.lmod.tree import View

_MARKS: Final = {"sticky": "S", "gpu": "g", "experimental": "E", "testing": "T", "obsolete": "O"}
_LEGEND: Final = {
    "Aliases": 'Aliases exist: foo/1.2.3 (1.2) means that "module load foo/1.2" will load '
    "foo/1.2.3",
    "D": "Default Module", "E": "Experimental", "H": "Hidden Module", "L": "Module is loaded",
    "O": "Obsolete", "S": "Module is Sticky, requires --force to unload or purge", "T": "Testing",
    "g": "built for GPU",
}  # fmt: skip
_EXTENSIONS: Final = (
    'This is a list of module extensions. Use "module --nx avail ..." to not show extensions.'
)
_NOT_DIRECTLY: Final = """
These extensions cannot be loaded directly, use "module spider extension_name" for more information.
"""
_ADVICE: Final = """\
If the avail list is too long consider trying:

"module --default avail" or "ml -d av" to just list the default modules.
"module overview" or "ml ov" to display the number of modules for each name.

Use "module spider" to find all possible modules and extensions.
Use "module keyword key1 key2 ..." to search for all possible modules matching any of the "keys".


"""

Filter = Callable[[str], bool]


def _marks(view: View, module: Modulefile, properties: Iterable[str]) -> list[str]:
    return [_MARKS[name] for name in properties if name in _MARKS] + ["H"] * view.is_hidden(module)


def _legend(marks: set[str], meanings: dict[str, str] = _LEGEND) -> str:
    size = max(map(len, marks), default=0) + 1
    lines = "".join(f"   {mark + ':':{size}}  {meanings[mark]}\n" for mark in sorted(marks))
    return lines and f"\n  Where:\n{lines}"


def loaded(loader: Loader, words: list[str], wanted: Filter, terse: bool) -> str:
    entries, view, width = loader.table.entries, loader.tree.view(), loader.width
    active = [entry for entry in loader.table.loaded if wanted(str(entry.module))]
    if not entries:
        return "No modules loaded\n"
    if terse:
        return "".join(f"{entry.module}\n" for entry in active)
    cells, used = [], set()
    for number, entry in enumerate(active, 1):
        marks, name = _marks(view, entry.module, entry.properties), str(entry.module)
        used.update(marks)
        if any(entry.asked_as in index.synonyms for index in view.indexes):
            name = f"{entry.asked_as} -> {name}"
        cells.append((f"{number:3})", name, f"({','.join(marks)})" if marks else ""))
    matching = f" Matching: {' or '.join(words)}" if words else ":"
    text = f"\nCurrently Loaded Modules{matching}\n"
    text += columns(cells, width, 0, 1) + _legend(used) + "\n" if cells else "  None found.\n"
    if inactive := [e.asked_as for e in entries if not e.active and wanted(e.asked_as)]:
        text += f"Inactive Modules{matching}\n{numbered(inactive, width, 1)}\n"
    return text + " \n\n"


class Available:
    """The modules on MODULEPATH that pass a filter, by folder."""

    def __init__(self, loader: Loader, wanted: Filter, flags: Collection[str]) -> None:
        loader.tree.check_rules()
        if not any(map(loader.source.is_folder, loader.tree.folders)):
            raise ModuleError(
                "module avail is not possible. MODULEPATH is not set or not set with valid paths.\n"
            )
        self._loader, self._view = loader, loader.tree.view()
        self._defaults: dict[str, Modulefile | None] = {}
        self._wanted, self._flags = wanted, flags
        self._loaded = {entry.module for entry in loader.table.loaded}
        self._synonyms: dict[str, list[str]] = {}
        aliases: dict[str, str] = {}
        for index in reversed(self._view.indexes):
            aliases |= index.aliases
            for synonym, name in sorted(index.synonyms.items()):
                self._synonyms.setdefault(name, []).append(synonym)
        self._aliases = sorted(pair for pair in aliases.items() if any(map(wanted, pair)))
        self._folders: dict[str, list[Modulefile]] = {}
        self._counts: Counter[str] = Counter()
        for folder in loader.tree.folders:
            for module in loader.tree.within(folder):
                loader.source.budget.charge(30)
                if "show_hidden" in flags or not self._view.is_hidden(module):
                    self._counts[module.name] += 1
                    if wanted(str(module)) and ("default" not in flags or self._is_default(module)):
                        self._folders.setdefault(folder, []).append(module)

    def _is_default(self, module: Modulefile) -> bool:
        if module.name not in self._defaults:
            self._defaults[module.name] = self._view.choose(module.name)
        return self._defaults[module.name] == module

    def terse(self, with_names: bool) -> str:
        lines = [f"{alias}(@{name})" for alias, name in self._aliases]
        for folder, modules in self._folders.items():
            lines.append(f"{folder}:")
            name = ""
            for module in modules:
                if with_names and module.version and module.name != name:
                    lines.append(f"{module.name}/")
                lines += [f"{other}(@{module})" for other in self._synonyms.get(str(module), ())]
                lines.append(str(module))
                name = module.name
        return "".join(f"{line}\n" for line in lines)

    def overview(self) -> str:
        text, width = "", self._loader.width
        for folder, modules in self._folders.items():
            counts = Counter(module.name for module in modules)
            cells = [(name, f"({count})") for name, count in counts.items()]
            text += f"\n{banner(folder, width)}{columns(cells, width, 0, 3)}"
        return text

    def _cell(self, module: Modulefile, used: set[str]) -> tuple[str, str]:
        properties = facts_of(self._loader.source, module, self._loader.env).properties
        marks = _marks(self._view, module, properties) + ["L"] * (module in self._loaded)
        has_rivals = self._counts[module.name] > 1 and "default" not in self._flags
        names = ["D"] * (has_rivals and self._is_default(module))
        used.update(marks, names)
        if synonyms := self._synonyms.get(str(module)):
            names += [synonym.rpartition("/")[2] for synonym in synonyms]
            used.add("Aliases")
        text = ",".join(filter(None, [*marks, ":".join(names)]))
        return str(module), text and f"({text})"

    def _extensions(self) -> list[str]:
        if not {"nx", "no_extensions"}.isdisjoint(self._flags):
            return []
        tree, env = self._loader.tree, self._loader.env
        facts = (facts_of(tree.source, m, env) for f in tree.folders for m in tree.within(f))
        names = {name.partition("/")[0] for each in facts for name in each.extensions}
        return sorted(filter(self._wanted, names))

    def table(self) -> str:
        text, width, used = "", self._loader.width, set[str]()
        if self._aliases:
            cells = [(alias, f"-> {name}") for alias, name in self._aliases]
            text += f"\n{banner('Global Aliases', width)}{columns(cells, width, 3, 4)}"
        for folder, modules in self._folders.items():
            cells = [self._cell(module, used) for module in modules]
            text += f"\n{banner(folder, width)}{columns(cells, width, 3, 4)}"
        legend = _LEGEND
        if extensions := self._extensions():
            cells = [(name, "(E)") for name in extensions]
            text += f"\n{banner(_EXTENSIONS, width)}{columns(cells, width, 4, 5)}{_NOT_DIRECTLY}"
            used.add("E")
            legend = legend | {"E": "Extension that is provided by another module"}
        text += f"{_legend(used, legend)}\n" if text else "No module(s) or extension(s) found!\n"
        return text + wrapped(_ADVICE, width)


def describe(loader: Loader, mode: str, name: str, raw: bool) -> str:
    """For `show`, `help` and `whatis`. A bare name means the version that is loaded."""
    entry, width = loader.find(name, exactly=True), loader.width
    module = entry.module if entry else loader.choose(name)
    if module is None and mode == "show":
        raise ModuleError(
            f'Failed to find the following module(s): "{name}" in your MODULEPATH\nTry:\n\n'
            f"    $ module spider {name}\n\nto see if the module(s) are available across all "
            "compilers and MPI implementations.\n"
        )
    if module is None:
        return ""
    actions: list[Action] = []
    loader.run(module, mode, actions.append, name)
    if mode == "show":
        heading = f"{rule(width)}   {module.path}:\n{rule(width)}"
        if raw:
            return heading + loader.source.read(module.path)
        shown = (a for a in actions if a.verb != "write" and not a.verb.startswith("Lmod"))
        return heading + "".join(f"{action}\n" for action in shown) + "\n"
    texts = ["".join(action.arguments) for action in actions if action.verb == mode]
    if mode == "whatis":
        size = 20 if len(str(module)) < 20 else 2 * len(str(module)) + 2
        return "".join(f"{module!s:{size}}: {text}\n" for text in texts) + "\n"
    title = banner(f'Module Specific Help for "{module}"', width)
    return "\n" + title + "".join(f"{text}\n" for text in texts) + "\n"
