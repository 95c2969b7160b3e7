"""Loading and unloading modules, on a copy of the environment."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from simcore.programs.environments.lmod.actions import change_variable, shell_code
from simcore.programs.environments.lmod.catalogue import Facts, Software
from simcore.programs.environments.lmod.modulefile import (
    Modulefile,
    Run,
    Source,
    explain,
    facts_of,
    family_variables,
    note,
)
from simcore.programs.environments.lmod.scripts import Action, ScriptError
from simcore.programs.environments.lmod.state import Entry, Table, assign
from simcore.programs.environments.lmod.text import (
    ModuleError,
    ModuleWarning,
    UnknownModuleError,
    numbered,
)
from simcore.programs.environments.lmod.tree import Tree
from simcore.programs.environments.lmod.versions import answers_to

_MAX_PASSES: Final = 10
_FOR_THE_SHELL: Final = ("execute", "alias", "shell_function")


class Loader:
    """Nothing counts until the caller takes `env`, `shell_code` and `software`."""

    def __init__(self, source: Source, env: dict[str, str], width: int) -> None:
        self.source, self.env, self.width = source, dict(env), width
        if "MODULEPATH" not in env and Table.read(env) is None:
            self.env["MODULEPATH"] = source.catalogue.variables["MODULEPATH"]
        self.tree = Tree(source, self.env)
        self.table = Table.read(env) or self._adopt()
        self.said: list[str] = []
        self.shell_code: list[str] = []
        self.software: list[Software] = []
        self.latest = False
        self._before = {entry.module.name: entry for entry in self.table.entries}
        self._stack: list[Modulefile] = []
        self._settled_path = self.env.get("MODULEPATH")
        self._settling = False

    def _adopt(self) -> Table:
        """Without a table, as in a lab of 0.2.0, LOADEDMODULES says what is loaded."""
        table = Table(first_path=self.env.get("MODULEPATH", ""))
        implied = self.env.pop("__LMOD_DEPENDENCIES", "").split(":")
        for name in filter(None, self.env.get("LOADEDMODULES", "").split(":")):
            if module := self.tree.view().choose(name):
                facts = facts_of(self.source, module, self.env)
                table.entries.append(_entry(module, name, name in implied, facts))
        return table

    def find(self, wanted: str, exactly: bool = False) -> Entry | None:
        """The loaded module that answers to a name. Part of a version will do unless `exactly`."""
        wanted = self.tree.view().meaning(wanted)
        self.source.budget.charge(10 + 2 * len(self.table.entries))
        for entry in self.table.loaded:
            module = entry.module
            if wanted in (module.name, str(module), entry.asked_as) or (
                not exactly and answers_to(module.name, module.version, wanted)
            ):
                return entry
        return None

    def _find_to_unload(self, wanted: str, exactly: bool = False) -> Entry | None:
        """Unloading an inactive module keeps it from coming back, which settling must not do."""
        inactive = (e for e in self.table.entries if wanted in (e.asked_as, e.module.name))
        return self.find(wanted, exactly) or (None if self._settling else next(inactive, None))

    def choose(self, wanted: str) -> Modulefile | None:
        self.source.budget.charge(100)
        self.tree.check_rules()
        return self.tree.view().choose(wanted, self.latest)

    def run(
        self, module: Modulefile, mode: str, perform: Callable[[Action], None], asked_as: str = ""
    ) -> None:
        self._stack.append(module)
        try:
            Run(
                self.source, module, mode, self.env, perform,
                lambda name: bool(self.find(name)), lambda name: bool(self.choose(name)), asked_as,
            ).start()  # fmt: skip
        except ScriptError as error:
            raise ModuleError(
                "Unable to load module because of error when evaluating modulefile:\n"
                f"     {explain(error, module.path)}\n     Please check the modulefile and "
                "especially if there is a line number specified in the above message ",
                self._trail(),
            ) from None
        finally:
            self._stack.pop()

    def _trail(self) -> list[tuple[str, str]]:
        return [(str(module), module.path) for module in reversed(self._stack)]

    def load(self, wanted: str, implied: bool = False) -> None:
        """Another version is unloaded first, and so is this one: it then goes to the end."""
        module = self.choose(wanted)
        if module is None:
            raise UnknownModuleError(wanted)
        wanted = str(module) if self.latest else wanted
        if any(module.name == other.name for other in self._stack):
            return
        replaces = self.find(module.name)
        if replaces:
            self._unload(replaces)
            self.settle()
        self._forget(module.name)
        facts = Facts()
        self.run(module, "load", partial(self._do, module, facts), wanted)
        entry = _entry(module, wanted, implied, facts)
        self.table.entries.append(entry)
        if software := self.source.catalogue.software.get(module.path):
            self.software.append(software)
        if rivals := [e for e in self.table.loaded[:-1] if {*e.families} & {*entry.families}]:
            for rival in rivals:
                change = f'replacing "{rival.module}" with "{module}"'
                self.said.append(f"\nLmod is automatically {change}.\n\n")
            # Both are undone and the new one is done again, so that its variables survive.
            for other in (*rivals, entry):
                self._unload(other)
            self.load(wanted, implied)
        if replaces or rivals:
            self.settle()

    def _forget(self, name: str) -> None:
        self.table.entries = [entry for entry in self.table.entries if entry.module.name != name]

    def _unload(self, entry: Entry) -> None:
        module = entry.module
        if entry in self.table.entries:
            self._forget(module.name)
            if entry.active and self.source.is_file(module.path):
                self.run(module, "unload", partial(self._undo, module), entry.asked_as)

    def unload(self, names: Sequence[str], force: bool = False) -> None:
        """As the user asks for it. A sticky module stays unless it is forced."""
        entries = []
        for name in names:
            if entry := self._find_to_unload(name, exactly=True):
                entries.append(entry)
            else:
                reason = "cannot be unloaded because it was not loaded"
                self.said.append(f'\nNote: the module "{name}" {reason}.\n\n')
        self._unload_unless_sticky(entries, force)

    def purge(self, force: bool = False) -> None:
        self._unload_unless_sticky(self.table.entries[::-1], force)

    def _unload_unless_sticky(self, entries: list[Entry], force: bool) -> None:
        """Lmod unloads them all, and then loads again each sticky module that has gone."""
        sticky = [e for e in self.table.loaded if "sticky" in e.properties and not force]
        for entry in entries:
            self._unload(entry)
        if sticky:
            self.settle()
        gone = [entry.asked_as for entry in sticky if not self.find(entry.module.name)]
        lost = [name for name in gone if not self.choose(name)]
        for name in gone:
            if name not in lost:
                self.load(name)
        if lost != gone:
            self.said.append(
                "The following modules were not unloaded:\n"
                '  (Use "module --force purge" to unload all):\n\n'
                + numbered((str(entry.module) for entry in self.table.loaded), self.width, 1)
            )
        if lost:
            self.said.append(
                "\nThe following sticky modules could not be reloaded:\n\n"
                + numbered(lost, self.width, 1)
            )

    def settle(self) -> None:
        """After a change of MODULEPATH, load each name from where it now leads, if anywhere."""
        if self._stack or self._settling or self.env.get("MODULEPATH") == self._settled_path:
            return
        self._settling = True
        for _ in range(_MAX_PASSES):
            before = {(entry.module, entry.active) for entry in self.table.entries}
            for entry in [*self.table.entries]:
                if entry in self.table.entries:
                    self._follow_path(entry)
            if before == {(entry.module, entry.active) for entry in self.table.entries}:
                break
        self._settling, self._settled_path = False, self.env.get("MODULEPATH")

    def _follow_path(self, entry: Entry) -> None:
        if entry.active and self.choose(entry.asked_as) == entry.module:
            return
        self._unload(entry)
        if self.choose(entry.asked_as):
            self.load(entry.asked_as, entry.implied)
        else:
            self.table.entries.append(Entry(entry.module, entry.asked_as, False, entry.implied))

    def apply(self, action: Action, loading: bool = True) -> None:
        """Do or undo an action that names no other module."""
        if action.verb.endswith(("env", "_path")):
            change_variable(action, loading, self.env, self.table, self.source.budget)
        elif action.verb.endswith(_FOR_THE_SHELL):
            self.shell_code += filter(None, [shell_code(action, loading)])
        elif action.verb == "write":
            self.said.append(action.arguments[0])
        elif action.verb.startswith("Lmod"):
            text = "".join(action.arguments)
            is_plain = action.verb == "LmodMessage" and len(action.arguments) == 1
            text += "" if is_plain or text.endswith("\n") else " "
            if action.verb == "LmodMessage":
                self.said.append(f"{text}\n")
            elif action.verb == "LmodError" and loading:
                raise ModuleError(text, self._trail())
            else:
                self.said.append(ModuleWarning(text, self._trail()).report(self.width))

    def _do(self, module: Modulefile, facts: Facts, action: Action) -> None:
        note(facts, action)
        names = action.arguments
        match action.verb:
            case "load" | "always_load" | "try_load":
                for name in names:
                    if action.verb != "try_load" or self.choose(name):
                        self.load(name)
            case "depends_on":
                for name in names:
                    if not self.find(name):
                        self.load(name, implied=True)
            case "depends_on_any" | "load_any":
                if action.verb == "load_any" or not any(map(self.find, names)):
                    self.load(next(filter(self.choose, names), names[0]), action.verb != "load_any")
            case "unload" | "always_unload":
                self._release(names)
            case "prereq" | "prereq_any" | "conflict":
                self._require(module, action)
            case "family":
                self.env.update(family_variables(names[0], module))
            case _:
                self.apply(action)

    def _undo(self, module: Modulefile, action: Action) -> None:
        match action.verb:
            case "load" | "try_load" | "load_any" | "always_unload":
                self._release(action.arguments)
            case "depends_on" | "depends_on_any":
                for entry in filter(None, map(self._find_to_unload, action.arguments)):
                    needs = (n for e in self.table.loaded for names in e.needs for n in names)
                    if entry.implied and entry not in map(self._find_to_unload, needs):
                        self._unload(entry)
            case "family":
                for name in family_variables(action.arguments[0], module):
                    assign(self.env, name, None)
            case _:
                self.apply(action, loading=False)

    def _release(self, names: Sequence[str]) -> None:
        for entry in filter(None, map(self._find_to_unload, names)):
            self._unload(entry)

    def _require(self, module: Modulefile, action: Action) -> None:
        present = [name for name in action.arguments if self.find(name)]
        missing = [name for name in action.arguments if name not in present]
        reason, names = {
            "conflict": (" because these module(s) are loaded", present),
            "prereq": (" without these module(s) loaded", missing),
            "prereq_any": (
                ". At least one of these module(s) must be loaded", [] if present else missing
            ),
        }[action.verb]  # fmt: skip
        if names:
            message = f'Cannot load module "{module}"{reason}:\n   {" ".join(names)}\n'
            raise ModuleError(message, self._trail())

    def finish(self) -> None:
        """Settle, tell of the changes that were not asked for, and store the table in `env`."""
        self.settle()
        if unmet := [
            f"{names[0]} (required by: {entry.module})"
            for entry in self.table.loaded
            for names in entry.needs
            # Any version will do.
            if not any(self.find(name) or self.find(name.rpartition("/")[0]) for name in names)
        ]:
            line = "-" * (self.width - 1)
            text = f"The following dependent module(s) are not currently loaded: {', '.join(unmet)}"
            self.said.append(ModuleWarning(f"\n{line}\n{text}\n{line}\n").report(self.width))
        self.said.append(self._changes())
        self.table.write(self.env)

    def _changes(self) -> str:
        inactive, activated, moved, changed = [], [], [], []
        for entry in sorted(self.table.entries, key=lambda entry: entry.module.name):
            old, new = self._before.get(entry.module.name), entry.module
            if not entry.active:
                inactive += [entry.asked_as] * (old is None or old.active)
            elif old and not old.active:
                activated.append(str(new))
            elif old and str(old.module) != str(new):
                changed.append(f"{old.module} => {new}")
            elif old and old.module != new:
                moved.append(str(new))
        sections = {
            "Inactive Modules": inactive, "Activating Modules": activated,
            "Due to MODULEPATH changes, the following have been reloaded": moved,
            "The following have been reloaded with a version change": changed,
        }  # fmt: skip
        text = "".join(
            f"\n{title}:\n{numbered(names, self.width, 3)}"
            for title, names in sections.items()
            if names
        )
        return text and f"{text}\n"

    def start_afresh(self, folders: str) -> None:
        """Unload everything, and look in these folders. No change from before is reported."""
        self.purge(force=True)
        self.env["MODULEPATH"], self._before = folders, {}
        self.table.counts.pop("MODULEPATH", None)


def _entry(module: Modulefile, asked_as: str, implied: bool, facts: Facts) -> Entry:
    return Entry(module, asked_as, True, implied, facts.needs, facts.families, facts.properties)
