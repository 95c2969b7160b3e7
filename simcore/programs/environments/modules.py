"""Modules as data: those that every lab has, and those that an exercise adds."""

from collections.abc import Mapping
from functools import cache
from typing import Final

from msgspec import Struct, field
from msgspec.structs import replace

from simcore.programs.application import Application, Name
from simcore.programs.catalogue import standing_in
from simcore.programs.environments.conda_bases import install_conda
from simcore.programs.environments.lmod.catalogue import SYSTEM_FOLDER, Catalogue, Software
from simcore.programs.environments.lmod.scripts import Action
from simcore.programs.environments.lmod.spider import survey
from simcore.programs.environments.packages import offered_programs
from simcore.programs.environments.tools import PYTHON_TOOLS, PYTHON_VERSION, install_tools
from simcore.programs.service import Programs
from simcore.shell.fs import Files
from simcore.shell.text import encode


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
        return f"/opt/apps/{self.name}/{self.version}".rstrip("/")

    @property
    def path(self) -> str:
        return f"{SYSTEM_FOLDER}/{self.name}/{self.version}.lua"

    def modulefile(self) -> str:
        named = {
            "help": [self.summary], "whatis": [self.summary and f"Description: {self.summary}"],
            "family": [self.family], "conflict": self.conflicts, "prereq": self.requires,
            "depends_on": self.depends,
        }  # fmt: skip
        actions = [
            *(Action(verb, (value,)) for verb in named for value in named[verb] if value),
            *(Action("setenv", pair) for pair in self.variables.items()),
            Action("prepend_path", ("PATH", f"{self.prefix}/bin")),
        ]
        return "".join(f"{action.as_lua()}\n" for action in actions)


def add_module(programs: Programs, module: Module, applications: Mapping[str, Application]) -> None:
    """Install a module whose bin folder holds these applications, by file name.

    It hides every standard module of the same name. Raises `FsError`.
    """
    root, folder = Files(programs.kernel.fs), f"{SYSTEM_FOLDER}/{module.name}"
    root.makedirs(folder)
    root.makedirs(f"{module.prefix}/bin")
    root.write(module.path, encode(module.modulefile()))
    if module.default and not root.find(f"{folder}/default"):
        root.symlink(f"{module.version}.lua", f"{folder}/default")
    for name, application in applications.items():
        programs.install(application, f"{module.prefix}/bin/{name}")


COMPILERS: Final = ("gcc", "g++", "cc", "c++", "gfortran")
INTEL: Final = ("icc", "icpc", "ifort")
MPI: Final = ("mpirun", "mpiexec", "mpicc", "mpicxx", "mpic++", "mpiCC", "mpif90", "mpifort")
CONDA: Final = (*PYTHON_TOOLS, "conda")
_TOOLS: Final = {*COMPILERS, *INTEL, *MPI, *CONDA, "cmake", "nvcc"}
_STANDARD: Final = (
    (Module("cmake", "3.27.7", "A build system generator"), ("cmake",)),
    (Module("cuda", "11.8.0", "NVIDIA's toolkit for GPU programs"), ("nvcc",)),
    (Module("cuda", "12.2.0", "NVIDIA's toolkit for GPU programs"), ("nvcc",)),
    (Module("fftw", "3.3.10", "Fast Fourier transforms", depends=("openmpi",)), ()),
    (Module("gcc", "11.4.0", "The GNU compilers", family="compiler"), COMPILERS),
    (Module("gcc", "12.3.0", "The GNU compilers", True, family="compiler"), COMPILERS),
    (Module("gcc", "13.2.0", "The GNU compilers", family="compiler"), COMPILERS),
    (Module("hdf5", "1.14.3", "A file format for large data", depends=("openmpi",)), ()),
    (Module("intel", "2023.2.0", "Intel's compilers", family="compiler"), INTEL),
    (Module("anaconda3", "2024.02", "Conda, with Python", conflicts=("miniconda3",)), CONDA),
    (Module("miniconda3", "24.1.2", "Conda, with Python", conflicts=("anaconda3",)), CONDA),
    (Module("mpich", "4.1.2", "An MPI library", conflicts=("openmpi",)), MPI),
    (Module("openblas", "0.3.24", "Linear algebra routines"), ()),
    (Module("openmpi", "4.1.5", "An MPI library", conflicts=("mpich",)), MPI),
    (Module("python", "3.10.13", "The Python language"), PYTHON_TOOLS),
    (Module("python", "3.11.7", "The Python language"), PYTHON_TOOLS),
    (Module("python", "3.12.4", "The Python language"), PYTHON_TOOLS),
    (Module("python", PYTHON_VERSION, "The Python language", True), PYTHON_TOOLS),
)


@cache
def standard_catalogue() -> Catalogue:
    files, software = {}, {}
    for module, tools in _STANDARD:
        needs_compiler = 'depends_on_any("gcc","intel")\n' * (tools is MPI)
        files[module.path] = needs_compiler + module.modulefile()
        software[module.path] = Software(module.prefix, tools, module.version)
        if module.default:
            rule = Action("module_version", (f"{module.name}/{module.version}", "default"))
            files[f"{SYSTEM_FOLDER}/{module.name}/.modulerc.lua"] = rule.as_lua()
    return survey(Catalogue(files, {"MODULEPATH": SYSTEM_FOLDER}, software))


def install_software(programs: Programs, software: Software) -> None:
    """A module's programs appear when it is first loaded, which keeps labs small."""
    root, folder = Files(programs.kernel.fs), f"{software.prefix}/bin"
    if "conda" in software.commands:
        install_conda(root, software.prefix)
    for name, ours in ({name: name for name in software.commands} | software.renamed).items():
        if not root.find(f"{folder}/{name}"):
            root.makedirs(folder)
            root.install(f"{folder}/{name}", _program(programs, ours, software.version))


def _program(programs: Programs, name: str, version: str) -> str:
    offered = offered_programs(Files(programs.kernel.fs), name).get(name, "")
    own = programs.application(offered.partition(" ")[2]) if offered else None
    if name not in _TOOLS and (application := own or standing_in().get(name)):
        return programs.binary(replace(application, version=version))
    return f".versioned {name} {version}"


def install_for_all(root: Files, name: str) -> None:
    """Put a standard module's commands on everyone's PATH, as a system's own packages are."""
    module, tools = next(each for each in reversed(_STANDARD) if each[0].name == name)
    install_tools(root, module.prefix, tools, module.version)
    root.makedirs("/usr/local/bin")
    for tool in tools:
        if not root.find(f"/usr/local/bin/{tool}"):
            root.symlink(f"{module.prefix}/bin/{tool}", f"/usr/local/bin/{tool}")
