"""Where conda is installed: for the whole cluster, or by a student in a folder of their own."""

import posixpath
import re
import shlex
from typing import Final

from simcore.programs.environments.tools import PYTHON_TOOLS, PYTHON_VERSION, install_tools
from simcore.shell.fs import Files
from simcore.shell.kernel import Process
from simcore.shell.text import decode, encode

CONDA_BASE: Final = "/opt/apps/miniconda3/24.1.2"
_BEGIN, _END = "# >>> conda initialize >>>", "# <<< conda initialize <<<"


def base_of(proc: Process) -> str:
    """That of the conda which was called, or else of the one that has set up this shell."""
    for program in filter(None, (proc.executable, proc.env.get("CONDA_EXE"))):
        prefix = posixpath.normpath(posixpath.join(proc.cwd, program, "../.."))
        if proc.files.find(f"{prefix}/condabin"):
            return prefix
    return CONDA_BASE


def choosing(prefix: str) -> str:
    """The line by which a shell comes to use this installation."""
    return f"export CONDA_EXE={shlex.quote(f'{prefix}/bin/conda')}\n"


def _furnish(files: Files, prefix: str, preamble: str) -> None:
    install_tools(files, prefix, PYTHON_TOOLS, PYTHON_VERSION)
    _add_switches(files, f"{prefix}/bin", preamble)
    files.makedirs(f"{prefix}/etc/profile.d")
    for name in ("conda", "mamba"):
        files.install(f"{prefix}/bin/{name}", "conda")
        files.write(f"{prefix}/etc/profile.d/{name}.sh", encode(preamble))


def _add_switches(files: Files, folder: str, preamble: str = "") -> None:
    files.write(f"{folder}/activate", encode(f'{preamble}conda activate "$@"\n'))
    files.write(f"{folder}/deactivate", b"conda deactivate\n")


def install_conda(root: Files, prefix: str = CONDA_BASE) -> None:
    """The files that job scripts source. As `conda` needs no module here, nor does `activate`."""
    if not root.find(f"{prefix}/etc/profile.d/mamba.sh"):
        _furnish(root, prefix, "# conda is always set up here.\n")
        _add_switches(root, "/usr/bin")


def install_own(proc: Process, prefix: str) -> None:
    proc.charge(2000)
    _furnish(proc.files, prefix, choosing(prefix))
    for folder in ("conda-meta", "condabin", "envs"):
        proc.files.makedirs(f"{prefix}/{folder}")
    for name in ("conda", "mamba"):
        proc.files.install(f"{prefix}/condabin/{name}", "conda")


def initialize(proc: Process, reverse: bool) -> None:
    """`conda init`: have every new shell use this installation."""
    path = f"{proc.env.get('HOME', '')}/.bashrc"
    old = decode(proc.files.read(path)) if proc.files.find(path) else ""
    proc.charge(len(old) // 8)
    program = shlex.quote(f"{base_of(proc)}/bin/conda")
    block = "" if reverse else f'{_BEGIN}\neval "$({program} shell.bash hook)"\n{_END}\n'
    before, begin, rest = old.partition(f"{_BEGIN}\n")
    if begin and (end := re.search(f"{_END}\n?", rest)):
        new = before + block + rest[end.end() :]
    else:
        new = f"{old}\n{block}" if block else old
    if new == old:
        proc.print(f"no change     {path}\nNo action taken.")
        return
    proc.files.write(path, encode(new))
    proc.print(f"modified      {path}\n")
    proc.print("==> For changes to take effect, close and re-open your current shell. <==\n")
