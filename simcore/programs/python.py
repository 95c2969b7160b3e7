"""The python3 command. It is CPython, which reads its own command line inside the sandbox."""

import posixpath
import re
from contextlib import suppress

from simcore.programs.environments.tools import PYTHON_VERSION
from simcore.programs.guests.task import start_launch
from simcore.sandbox.launches import FORKING_PYTHON, LARGE_PYTHON
from simcore.shell.command import Outcome, command
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.text import decode

_COMMANDS = {"pip": "pip", "venv": "venv", "virtualenv": "venv"}
_HINTS = {
    LARGE_PYTHON: re.compile(r"(?:import|from) (?:pandas|matplotlib|pylab|seaborn)"),
    FORKING_PYTHON: re.compile(r"\bfork\("),
}
_MANUAL = f"""\
This is CPython {PYTHON_VERSION} with its standard library, numpy, pandas, scipy, matplotlib and \
mpi4py. `pip list` shows the rest. Its work takes simulated time and memory.

There is no network, and no compiled extension beyond the bundled ones."""


@command(
    "python3", "run a Python program", aliases=("python",), raw=True, manual=_MANUAL,
    usage="[OPTION]... [-c CODE | -m MODULE | SCRIPT | -] [ARGUMENT]...",
    options=[
        Option("-c CODE", "run this"),
        Option("-m MODULE", "run a module, such as pip, venv or one of your own"),
        Option("-u", "write output at once, without a buffer"),
        Option("-i", "show the prompt after the script"),
        Option("-W FILTER", "treat warnings so, such as `ignore` or `error`"),
        Option("-V --version", "print the version"),
    ],
)  # fmt: skip
def python3(proc: Process, args: Args) -> Outcome:
    match args.operands:
        case ["-V" | "-VV" | "--version", *_]:
            _print_version(proc)
            return 0
        case ["-h" | "-?", *_]:
            proc.write(proc.kernel.commands["python3"].help_text())
            return 0
        case ["-m", name, *words] if name in _COMMANDS:
            prefix = posixpath.normpath(posixpath.join(proc.cwd, proc.executable, "../.."))
            env = proc.env | {"_PYTHON_PREFIX": prefix}
            return proc.exec([f"/usr/bin/{_COMMANDS[name]}", *words], env)
    sources = "\n".join(_source(proc, word) for word in args.operands[:3])
    proc.env = proc.env | {hint: "" for hint, sign in _HINTS.items() if sign.search(sources)}
    return start_launch("python", [proc])


def _source(proc: Process, word: str) -> str:
    """The start of the script that a word may name, or else the word, which may be code."""
    with suppress(FsError):
        if (inode := proc.files.stat(word)).is_file:
            return decode(proc.files.fs.content(inode, 0, 32768))
    return word


def _print_version(proc: Process) -> None:
    proc.print("Python", PYTHON_VERSION)
    label = proc.program.split()[-1] if proc.program.startswith(".versioned") else PYTHON_VERSION
    if label != PYTHON_VERSION:
        proc.warn(f"batchlab: this stands in for {label}; every Python here is {PYTHON_VERSION}.\n")
