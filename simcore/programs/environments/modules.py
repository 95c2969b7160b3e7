"""Modules as data, and the modulefiles that they become."""

import json
import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from msgspec import Struct, field

from simcore.programs.application import Application, Name
from simcore.programs.environments.tools import PYTHON_TOOLS, install_tools
from simcore.programs.service import Programs
from simcore.shell.fs import Files, FsError
from simcore.shell.text import decode, encode

SYSTEM_FOLDER: Final = "/opt/modulefiles"
CONDA_BASE: Final = "/opt/apps/miniconda3/24.1.2"

_STRING: Final = r'"(?:[^"\\\n]|\\.)*"|\'[^\'\n]*\'|\[\[.*?\]\]'
_LUA_CALL: Final = re.compile(rf"(\w+)\s*\(((?:\s*(?:{_STRING})\s*,?)*+)\s*\)", re.DOTALL)
_LUA_GAP: Final = re.compile(r"(?:[\s;]+|--[^\n]*)*+")
_MAX_MODULEFILE: Final = 20_000
# Each with the least number of arguments that it needs.
_ACTIONS: Final = {
    "help": 1, "whatis": 1, "setenv": 2, "prepend_path": 2, "append_path": 2, "depends_on": 1,
    "load": 1, "prereq": 1, "conflict": 1, "family": 1,
}  # fmt: skip


class Module(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`depends` are loaded with it; `requires` must be loaded first, and `conflicts` must not be.

    Loading one member of a `family` unloads the other. With no `default`, the highest version is.
    """

    name: Name
    version: Name
    summary: str = ""
    default: bool = False
    depends: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    family: str = ""
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def prefix(self) -> str:
        return f"/opt/apps/{self.name}/{self.version}"

    def actions(self) -> list["Action"]:
        named = {
            "whatis": [self.summary], "family": [self.family], "conflict": self.conflicts,
            "prereq": self.requires, "depends_on": self.depends,
        }  # fmt: skip
        return [
            *(
                Action(verb, (value,))
                for verb, values in named.items()
                for value in values
                if value
            ),
            *(Action("setenv", pair) for pair in self.variables.items()),
            Action("prepend_path", ("PATH", f"{self.prefix}/bin")),
        ]


class Action(NamedTuple):
    verb: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        quoted = (json.dumps(argument, ensure_ascii=False) for argument in self.arguments)
        return f"{self.verb}({','.join(quoted)})"


class ModuleError(Exception):
    """`str(error)` follows Lmod's "has detected the following error"."""


def add_module(programs: Programs, module: Module, applications: Mapping[str, Application]) -> None:
    """Install a module whose bin folder holds these applications, by file name.

    It hides every standard module of the same name. Raises `FsError`.
    """
    root, folder = Files(programs.kernel.fs), f"{SYSTEM_FOLDER}/{module.name}"
    root.makedirs(folder)
    root.makedirs(f"{module.prefix}/bin")
    root.write(
        f"{folder}/{module.version}.lua", encode("".join(f"{a}\n" for a in module.actions()))
    )
    if module.default and not root.find(f"{folder}/default"):
        root.symlink(f"{module.version}.lua", f"{folder}/default")
    for name, application in applications.items():
        programs.install(application, f"{module.prefix}/bin/{name}")


_COMPILERS: Final = ("gcc", "g++", "cc", "c++", "gfortran")
_MPI: Final = ("mpirun", "mpiexec", "mpicc", "mpicxx", "mpic++", "mpiCC", "mpif90", "mpifort")
_STANDARD: Final = (
    (Module("cmake", "3.27.7", "A build system generator"), ("cmake",)),
    (Module("cuda", "11.8.0", "NVIDIA's toolkit for GPU programs"), ("nvcc",)),
    (Module("cuda", "12.2.0", "NVIDIA's toolkit for GPU programs"), ("nvcc",)),
    (Module("fftw", "3.3.10", "Fast Fourier transforms", depends=("openmpi",)), ()),
    (Module("gcc", "11.4.0", "The GNU compilers", family="compiler"), _COMPILERS),
    (Module("gcc", "12.3.0", "The GNU compilers", True, family="compiler"), _COMPILERS),
    (Module("gcc", "13.2.0", "The GNU compilers", family="compiler"), _COMPILERS),
    (Module("hdf5", "1.14.3", "A file format for large data", depends=("openmpi",)), ()),
    (Module("intel", "2023.2.0", "Intel's compilers", family="compiler"), ("icc", "icpc", "ifort")),
    (Module("anaconda3", "2024.02", "Conda, with Python", conflicts=("miniconda3",)), PYTHON_TOOLS),
    (Module("miniconda3", "24.1.2", "Conda, with Python", conflicts=("anaconda3",)), PYTHON_TOOLS),
    (Module("mpich", "4.1.2", "An MPI library", depends=("gcc",), conflicts=("openmpi",)), _MPI),
    (Module("openblas", "0.3.24", "Linear algebra routines"), ()),
    (Module("openmpi", "4.1.5", "An MPI library", depends=("gcc",), conflicts=("mpich",)), _MPI),
    (Module("python", "3.10.13", "The Python language"), PYTHON_TOOLS),
    (Module("python", "3.11.7", "The Python language", True), PYTHON_TOOLS),
    (Module("python", "3.12.4", "The Python language"), PYTHON_TOOLS),
)


def install_conda(root: Files, prefix: str = CONDA_BASE) -> None:
    """The files that job scripts source before `conda activate`."""
    if root.find(f"{prefix}/bin/activate"):
        return
    install_tools(root, prefix, PYTHON_TOOLS, "3.11.7")
    root.write(f"{prefix}/bin/activate", b'conda activate "$@"\n')
    root.makedirs(f"{prefix}/etc/profile.d")
    root.write(f"{prefix}/etc/profile.d/conda.sh", b"# conda is always set up on this cluster.\n")


class Available(NamedTuple):
    """A module that can be loaded. `path` is its modulefile."""

    name: str
    version: str
    folder: str
    path: str
    default: bool
    standard: tuple[Module, tuple[str, ...]] | None = None

    def __str__(self) -> str:
        return f"{self.name}/{self.version}" if self.version else self.name

    def answers_to(self, wanted: str) -> bool:
        """`gcc`, `gcc/12` and `gcc/12.3.0` all mean gcc/12.3.0."""
        return wanted in (self.name, f"{self.name}/") or f"{self}.".startswith(wanted + ".")

    def actions(self, files: Files) -> list[Action]:
        if self.standard:
            return self.standard[0].actions()
        try:
            text = decode(files.read(self.path)[:_MAX_MODULEFILE]).replace("\0", "")
        except FsError as error:
            raise ModuleError(f"Unable to read {self.path}: {error}") from None
        actions = _parse_lua(text) if self.path.endswith(".lua") else _parse_tcl(text)
        for action in actions:
            if len(action.arguments) < _ACTIONS.get(action.verb, 99):
                raise ModuleError(
                    f"Unable to load {self}: the simulator cannot follow `{action.verb}' in "
                    f"{self.path}. It knows {', '.join(_ACTIONS)}, with plain text as arguments."
                )
        return actions

    def unpack(self, root: Files) -> None:
        """A standard module's programs appear when it is first loaded, which keeps labs small."""
        if self.standard and not root.find(f"{self.standard[0].prefix}/bin"):
            module, tools = self.standard
            if "conda" in module.name:
                install_conda(root, module.prefix)
            else:
                install_tools(root, module.prefix, tools, module.version)


def _parse_lua(text: str) -> list[Action]:
    actions, at = [], 0
    while (gap := _LUA_GAP.match(text, at)) and gap.end() < len(text):
        call = _LUA_CALL.match(text, gap.end())
        if not call:
            return [Action(text[gap.end() :].partition("\n")[0][:60], ())]
        strings = re.findall(_STRING, call[2], re.DOTALL)
        plain = (s[2:-2] if s[0] == "[" else re.sub(r'\\(["\\])', r"\1", s[1:-1]) for s in strings)
        actions.append(Action(call[1], tuple(plain)))
        at = call.end()
    return actions


def _parse_tcl(text: str) -> list[Action]:
    actions = []
    for line in text.splitlines():
        words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', line)]
        words = words[1:] if words[:1] == ["module"] else words
        if words and not words[0].startswith("#"):
            actions.append(
                Action(words[0].removeprefix("module-").replace("-", "_"), (*words[1:],))
            )
    return actions


def _in_folder(files: Files, folder: str) -> list[Available]:
    def entries(path: str) -> list[str]:
        inode = files.find(path)
        return [name for name in inode.entries if name[0] != "."][:200] if inode else []

    found = []
    for name in entries(folder):
        path = f"{folder}/{name}"
        chosen = files.find(f"{path}/default", follow=False)
        if name.endswith(".lua"):
            found.append(Available(name[:-4], "", folder, path, False))
        for file in entries(path):
            if file != "default":
                default = chosen is not None and chosen.target.rpartition("/")[2] == file
                found.append(
                    Available(name, file.removesuffix(".lua"), folder, f"{path}/{file}", default)
                )
    if folder == SYSTEM_FOLDER:
        taken = {module.name for module in found}
        found += [
            Available(
                m.name,
                m.version,
                folder,
                f"{folder}/{m.name}/{m.version}.lua",
                m.default,
                (m, tools),
            )
            for m, tools in _STANDARD
            if m.name not in taken
        ]
    return sorted(found, key=lambda module: (module.name.lower(), version_order(module.version)))


def version_order(version: str) -> list[str]:
    return [part.zfill(12) for part in re.findall("[0-9]+|[A-Za-z]+", version)]


def available(files: Files, env: Mapping[str, str]) -> list[Available]:
    folders = dict.fromkeys(filter(None, env.get("MODULEPATH", SYSTEM_FOLDER).split(":")[:20]))
    return [module for folder in folders for module in _in_folder(files, folder)]


def choose(modules: list[Available], wanted: str) -> Available | None:
    matching = [module for module in modules if module.answers_to(wanted)]
    return max(
        matching,
        key=lambda module: (str(module) == wanted, module.default, version_order(module.version)),
        default=None,
    )
