"""Copies of the system's commands that modules and environments put on the PATH."""

import posixpath
from collections.abc import Iterable

from simcore.shell.command import Outcome, command
from simcore.shell.fs import Files
from simcore.shell.kernel import Process
from simcore.shell.options import Args

PYTHON_TOOLS = ("python", "python3", "pip", "pip3")
PYTHON_VERSION = "3.15.0"
"""Of the one Python that there is. A module or an environment may be labelled otherwise."""
_BANNERS = {
    "gcc": "gcc (GCC) {}", "g++": "g++ (GCC) {}",
    "gfortran": "GNU Fortran (GCC) {}", "mpirun": "mpirun (Open MPI) {}",
    "mpiexec": "mpiexec (Open MPI) {}", "nvcc": "Cuda compilation tools, release {}",
    "cmake": "cmake version {}",
}  # fmt: skip
_HYDRA = "HYDRA build details:\n    Version:                                 {}"


def install_tools(files: Files, prefix: str, names: Iterable[str], version: str) -> None:
    files.makedirs(f"{prefix}/bin")
    for name in names:
        files.install(f"{prefix}/bin/{name}", f".versioned {name} {version}")


def prepended(value: str, entry: str) -> str:
    """A list such as PATH, with `entry` first."""
    return ":".join(filter(None, [entry, without(value, entry)]))


def without(value: str, entry: str) -> str:
    return ":".join(part for part in value.split(":") if part != entry)


def _is_hydra(proc: Process, name: str) -> bool:
    """The launcher of MPICH is known by where it is installed."""
    return name in ("mpirun", "mpiexec") and "mpich" in proc.files.realpath(proc.executable).lower()


@command(".versioned", "one version of a system command", raw=True)
def versioned(proc: Process, args: Args) -> Outcome:
    _, name, version = proc.program.split()
    if name in ("python", "python3"):
        return proc.kernel.commands[name].start(proc)
    if name in _BANNERS and args.operands in (["--version"], ["-V"]):
        proc.print((_HYDRA if _is_hydra(proc, name) else _BANNERS[name]).format(version))
        return 0
    env = proc.env
    if name in PYTHON_TOOLS:
        prefix = posixpath.normpath(posixpath.join(proc.cwd, proc.executable, "../.."))
        env = env | {"_PYTHON_PREFIX": prefix}
    if f".{name}" in proc.kernel.commands:
        proc.argv = [name, *args.operands]  # A site's cc may be our mpicc, which goes by its name.
        return proc.kernel.commands[f".{name}"].start(proc)
    if name not in proc.kernel.commands:
        proc.error("this program is not simulated; only --version works")
        return 1
    implied = ["--hydra"] * _is_hydra(proc, name)
    return proc.exec([f"/usr/bin/{name}", *implied, *args.operands], env)
