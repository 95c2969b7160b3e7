"""An uncaught exception as Python prints it, with a note where the simulator is to blame."""

import builtins
import re
import sys
from importlib import import_module
from typing import Final

from pydantic_monty import MontyRuntimeError, MontySyntaxError

CPU_SECONDS: Final = 3
MEMORY_MB: Final = 200
MAX_CALLS: Final = 30_000

_BUILT_IN_MODULES = frozenset({
    "sys", "os", "os.path", "math", "random", "time", "datetime", "json", "re", "csv",
    "collections", "itertools", "functools", "statistics", "pathlib", "typing", "dataclasses",
    "decimal", "bisect", "copy", "hashlib", "base64",
})  # fmt: skip
_POPULAR_PACKAGES = frozenset({
    "numpy", "scipy", "pandas", "matplotlib", "mpi4py", "torch", "tensorflow", "sklearn",
    "numba", "h5py", "psutil", "tqdm", "yaml", "jax", "dask", "joblib", "requests",
})  # fmt: skip
_NO_MODULE = re.compile(r"No module named '([\w]+)")
_NO_MEMBER = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")
_NO_IMPORT = re.compile(r"cannot import name '(\w+)' from '([\w.]+)'")
_NO_METHOD = re.compile(r"'([\w.]+)' object has no attribute '(\w+)'")
_NO_NAME = re.compile(r"name '(\w+)' is not defined")


def limit_note(what: str) -> str:
    return f"python3: {what}. This is a limit of the simulator; see 'man python3'.\n"


def too_costly() -> str:
    return limit_note(f"a script may use {CPU_SECONDS} s of real CPU time and {MEMORY_MB} MB")


def _real_python_has(message: str) -> bool:
    if found := _NO_MODULE.match(message):
        return found[1] in sys.stdlib_module_names or found[1] in _POPULAR_PACKAGES
    if found := _NO_MEMBER.match(message) or _NO_IMPORT.match(message):
        module, name = found.groups()[:: 1 if found.re is _NO_MEMBER else -1]
        return module in _BUILT_IN_MODULES and hasattr(import_module(module), name)
    if found := _NO_METHOD.match(message):
        kind = getattr(builtins, found[1], None)
        if isinstance(kind, type):
            return hasattr(kind, found[2])
        return "." in found[1] or found[1] in ("_SimModule", "ArgumentParser", "PosixPath")
    if found := _NO_NAME.match(message):
        return hasattr(builtins, found[1])
    return False


def _note(kind: str, message: str) -> str:
    if kind in ("TimeoutError", "MemoryError"):
        return too_costly()
    if "suspension" in message:
        return limit_note(f"a script may make {MAX_CALLS} file or clock calls without a pause")
    lacking = kind == "NotImplementedError" and message != ""
    if lacking or "monty" in message.lower() or _real_python_has(message):
        return limit_note("real Python has this, but the small one here does not")
    return ""


def describe(
    error: MontyRuntimeError | MontySyntaxError,
    sources: dict[str, str],
    origins: list[tuple[int, int]],
) -> tuple[int, str]:
    """The exit status, and what goes to standard error."""
    kind, _, message = error.display("type-msg").partition(": ")
    if kind == "SystemExit":
        if message.endswith("\n"):
            return 1, message
        return int(message[-8:]) % 256 if re.fullmatch("-?[0-9]+", message) else 0, ""
    files = list(sources.items())
    frames = []
    for frame in error.traceback():
        index, line = origins[min(frame.line, len(origins)) - 1]
        if line:
            filename, source = files[index]
            function = frame.function_name or "<module>"
            function = "<module>" if function.startswith("_sim_") else function
            text = "".join(source.split("\n")[line - 1 : line]).strip()
            shown = "" if filename.startswith("<") else f"    {text}\n"
            frames.append(f'  File "{filename}", line {line}, in {function}\n{shown}')
    # Real Python accepted the syntax before the script got here.
    note = _note("NotImplementedError" if isinstance(error, MontySyntaxError) else kind, message)
    if kind == "KeyError" and not re.fullmatch(r"-?[0-9.]+|\(.*\)|'.*'|None|True|False", message):
        message = repr(message)
    message = message.replace("'_SimModule' object", "module")
    message = re.sub("(The monty syntax parser|Monty)", "this Python", message)
    last = f"{kind}: {message}" if message else kind
    return 1, f"Traceback (most recent call last):\n{''.join(frames[-20:])}{last}\n{note}"
