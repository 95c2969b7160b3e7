"""Collections: lists of modules that a user saves, to load them again in one step.

The file has a line for each module, with " implied" after one that only `depends_on` wanted,
and a line for each folder that was on MODULEPATH before any module changed it.
"""

from simcore.programs.environments.lmod.loading import Loader
from simcore.programs.environments.lmod.text import ModuleError, ModuleWarning, columns, numbered
from simcore.shell.fs import Files
from simcore.shell.text import decode, encode

_IMPLIED = " implied"
_FOLDER = "use "


class NoDefaultsError(Exception):
    """`module reset` has nothing to go back to."""


def reset(loader: Loader) -> None:
    first = loader.table.first_path
    defaults = loader.env.get("LMOD_SYSTEM_DEFAULT_MODULES", "").replace(",", ":").split(":")
    # The site's own default may be to load nothing, but it says nothing of other trees.
    site = loader.source.catalogue.variables["MODULEPATH"].split(":")
    if not any(defaults) and {*site}.isdisjoint(first.split(":")):
        raise NoDefaultsError
    loader.purge(force=True)
    removed = [folder for folder in loader.tree.folders if folder not in first.split(":")]
    loader.start_afresh(first)
    loader.said.append(
        'Running "module reset". Resetting modules to system default. The following $MODULEPATH '
        f"directories have been removed: {' '.join(removed) or 'None'}\n"
    )
    for name in filter(None, defaults):
        loader.load(name)


class Collections:
    def __init__(self, loader: Loader, files: Files) -> None:
        self._loader, self._files = loader, files
        self._folder = f"{loader.env.get('HOME', '')}/.config/lmod"

    def names(self) -> list[str]:
        found = self._files.listdir(self._folder) if self._files.find(self._folder) else []
        return [name for name in found if not name.endswith("~")]

    def _lines(self, name: str) -> list[str]:
        data = self._files.read(f"{self._folder}/{name}")
        self._loader.source.budget.charge(len(data))
        return [line for line in decode(data).splitlines() if line]

    def savelist(self, terse: bool) -> str:
        names = self.names()
        if terse:
            return "".join(f"{name}\n" for name in names)
        if not names:
            return "No named collections.\n"
        return f"Named collection list :\n{numbered(names, self._loader.width, 0)}"

    def save(self, name: str, force: bool) -> str:
        loader = self._loader
        if bad := next((character for character in "./" if character in name), None):
            raise ModuleWarning(
                f"It is illegal to have a `{bad}' in a collection name. Please choose another "
                f'name for: "{name}". '
            )
        if not loader.table.loaded and not force:
            raise ModuleWarning(
                f'You are trying to save an empty collection of modules in "{name}". If this is '
                f"what you want then enter:\n  $ module --force save {name}\n"
            )
        bare = Loader(loader.source, loader.env, loader.width)
        bare.purge(force=True)
        lines = [_FOLDER + folder for folder in bare.tree.folders]
        lines += [entry.asked_as + _IMPLIED * entry.implied for entry in loader.table.loaded]
        self._files.makedirs(self._folder)
        self._files.write(f"{self._folder}/{name}", encode("".join(f"{x}\n" for x in lines)))
        return f'Saved current collection of modules to: "{name}"\n\n'

    def restore(self, name: str | None) -> None:
        loader = self._loader
        if name == "system" or (name is None and "default" not in self.names()):
            reset(loader)
            return
        name = name or "default"
        if name not in self.names():
            raise ModuleError(
                f'User module collection: "{name}" does not exist.\n'
                '  Try "module savelist" for possible choices.\n'
            )
        lines = self._lines(name)
        folders = [line.removeprefix(_FOLDER) for line in lines if line.startswith(_FOLDER)]
        loader.start_afresh(":".join(folders) or loader.table.first_path)
        loader.said.append(f"Restoring modules from user's {name}\n")
        for line in lines:
            if not line.startswith(_FOLDER) and not loader.find(line.removesuffix(_IMPLIED)):
                loader.load(line.removesuffix(_IMPLIED), implied=line.endswith(_IMPLIED))

    def _require(self, name: str) -> None:
        if name not in self.names():
            raise ModuleWarning(f'No collection named "{name}" found. ')

    def describe(self, name: str) -> str:
        self._require(name)
        names = [x.removesuffix(_IMPLIED) for x in self._lines(name) if not x.startswith(_FOLDER)]
        cells = [(f"{number})", module) for number, module in enumerate(names, 1)]
        listed = columns(cells, self._loader.width, 3, 4) if cells else ""
        return f'Collection "{name}" contains: \n{listed}'

    def disable(self, name: str) -> str:
        self._require(name)
        self._files.rename(f"{self._folder}/{name}", f"{self._folder}/{name}~")
        return f'Disabling {name} collection by renaming with a "~"\n'
