"""Loading and unloading modules, on a copy of the environment."""

from simcore.programs.environments.modules import Available, ModuleError, available, choose
from simcore.programs.environments.tools import prepended, without
from simcore.shell.fs import Files
from simcore.shell.kernel import Process

_LOADED = "LOADEDMODULES"
_IMPLIED = "__LMOD_DEPENDENCIES"
_MAX_DEPTH = 20


def unknown(names: list[str]) -> ModuleError:
    listed = " ".join(f'"{name}"' for name in names)
    return ModuleError(
        f"The following module(s) are unknown: {listed}\n\n"
        'Please check the spelling or version number. Also try "module spider ..."'
    )


class Loader:
    """`notes` tell of the changes that were not asked for. Nothing counts until `env` is used."""

    def __init__(self, proc: Process) -> None:
        self.env = dict(proc.env)
        self.notes: list[str] = []
        self.files = proc.files
        self.modules = available(self.files, self.env)
        self._proc = proc
        proc.charge(100 + 15 * len(self.modules))

    def _list(self, variable: str) -> list[str]:
        return [entry for entry in self.env.get(variable, "").split(":") if entry]

    def _set(self, variable: str, value: str) -> None:
        if value:
            self.env[variable] = value
        else:
            self.env.pop(variable, None)

    @property
    def loaded(self) -> list[Available]:
        known = {str(module): module for module in reversed(self.modules)}
        return [
            known.get(entry) or Available(*entry.partition("/")[::2], "", "", False)
            for entry in self._list(_LOADED)[:200]
        ]

    @property
    def asked_for(self) -> list[str]:
        return [entry for entry in self._list(_LOADED) if entry not in self._list(_IMPLIED)]

    def find_loaded(self, wanted: str) -> Available | None:
        return next((module for module in self.loaded if module.answers_to(wanted)), None)

    def _arguments(self, module: Available, *verbs: str) -> list[str]:
        self._proc.charge(30 if module.standard else 300)
        actions = module.actions(self.files) if module.path else []
        return [word for action in actions if action.verb in verbs for word in action.arguments]

    def load(self, wanted: str, depth: int = 0) -> None:
        module = choose(self.modules, wanted)
        if module is None:
            raise unknown([wanted])
        if depth > _MAX_DEPTH:
            raise ModuleError(f'"{module}" depends on itself.')
        self._set(_IMPLIED, without(self.env.get(_IMPLIED, ""), str(module)))
        if module in self.loaded:
            return
        self._make_room(module)
        for name in self._arguments(module, "depends_on", "load"):
            if not self.find_loaded(name):
                self.load(name, depth + 1)
        module.unpack(Files(self.files.fs))
        for verb, (variable, *values) in module.actions(self.files):
            old = self.env.get(variable, "")
            if verb == "setenv":
                self.env[variable] = values[0]
            elif verb == "prepend_path":
                self.env[variable] = prepended(old, values[0])
            elif verb == "append_path":
                self.env[variable] = ":".join(filter(None, [without(old, values[0]), values[0]]))
        self._set(_LOADED, ":".join([*self._list(_LOADED), str(module)]))
        if depth:
            self._set(_IMPLIED, prepended(self.env.get(_IMPLIED, ""), str(module)))

    def _make_room(self, module: Available) -> None:
        refusal = f'Cannot load module "{module}"'
        clashes = [name for name in self._arguments(module, "conflict") if self.find_loaded(name)]
        if clashes := [name for name in clashes if name != module.name]:
            raise ModuleError(
                f"{refusal} because these module(s) are loaded:\n   {' '.join(clashes)}"
            )
        if missing := [n for n in self._arguments(module, "prereq") if not self.find_loaded(n)]:
            raise ModuleError(f"{refusal} without these module(s) loaded:\n   {' '.join(missing)}")
        family = set(self._arguments(module, "family"))
        for other in self.loaded:
            if other.name == module.name:
                change = f"  1) {other} => {module}"
                self.notes.append(
                    f"The following have been reloaded with a version change:\n{change}"
                )
            elif family and family & set(self._arguments(other, "family")):
                self.notes.append(f'Lmod is automatically replacing "{other}" with "{module}".')
            else:
                continue
            self.unload(str(other))

    def unload(self, wanted: str) -> None:
        module = self.find_loaded(wanted)
        if module is None:
            return
        for variable in (_LOADED, _IMPLIED):
            self._set(variable, without(self.env.get(variable, ""), str(module)))
        for verb, (variable, *values) in module.actions(self.files) if module.path else []:
            if verb == "setenv":
                self.env.pop(variable, None)
            elif verb.endswith("_path"):
                self._set(variable, without(self.env.get(variable, ""), values[0]))
        for name in self._arguments(module, "depends_on", "load"):
            dependency = self.find_loaded(name)
            if (
                dependency
                and str(dependency) in self._list(_IMPLIED)
                and not self._is_needed(dependency)
            ):
                self.unload(name)

    def _is_needed(self, module: Available) -> bool:
        needs = (self._arguments(other, "depends_on", "load") for other in self.loaded)
        return any(module.answers_to(name) for names in needs for name in names)

    def purge(self) -> None:
        for module in reversed(self.loaded):
            self.unload(str(module))
