"""Which of the simulator's compilers, Pythons and programs a site's module stands for."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Final, TypeAlias

from simcore.errors import InputError
from simcore.programs.catalogue import builtin_applications
from simcore.programs.environments.modules import COMPILERS, CONDA, INTEL, MPI
from simcore.programs.environments.tools import PYTHON_TOOLS

StandIn: TypeAlias = str | list[str] | dict[str, str]

KINDS: Final[dict[str, tuple[str, ...]]] = {
    "gcc": COMPILERS, "intel": INTEL, "mpi": MPI, "python": PYTHON_TOOLS,
    "conda": CONDA, "cuda": ("nvcc",), "cmake": ("cmake",), "nothing": (),
}  # fmt: skip
_SAME: Final = {"openmpi": "mpi", "mpich": "mpi"}
_BY_NAME: Final = {
    "gcc": r"gcc|gcccore|gcc-native|gnu\d*|prgenv-gnu",
    "intel": r"intel|intel-compilers|iccifort|intel-oneapi-compilers(-classic)?",
    "mpi": r"(open-?mpi|(cray-)?mpich|mvapich)\d*|impi|intel-?mpi|intel-oneapi-mpi|hpcx(-mpi)?",
    "python": r"python\d*|cray-python",
    "conda": r"(ana|mini|bio)?conda\d*|miniforge\d*|(micro)?mamba(forge)?",
    "cuda": r"cuda(toolkit|core)?",
    "cmake": r"cmake",
}
_PATTERN: Final = re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in _BY_NAME.items()))


def commands_of(stand_in: StandIn) -> dict[str, str]:
    """By the name that a user types, one of our commands or built-in programs."""
    ours = {*builtin_applications(), *(name for names in KINDS.values() for name in names)}
    if isinstance(stand_in, dict):
        commands = stand_in
    else:
        words = stand_in.split() if isinstance(stand_in, str) else stand_in
        commands = {n: n for word in words for n in KINDS.get(_SAME.get(word, word), (word,))}
    for unknown in sorted({*commands.values()} - ours):
        known = ", ".join([*KINDS, *builtin_applications()])
        raise InputError(f"a module cannot stand for {unknown}; choose from {known}")
    return commands


def stand_in_for(name: str, full_name: str, given: Mapping[str, StandIn]) -> StandIn:
    """What site.yaml says, or else what the module's name suggests."""
    if exact := given.get(full_name) or given.get(name):
        return exact
    for pattern, stand_in in given.items():
        if "*" in pattern and fnmatchcase(full_name, pattern):
            return stand_in
    parts = name.lower().split("/")
    found = _PATTERN.fullmatch(parts[-1]) or _PATTERN.fullmatch(parts[0])
    return next((kind for kind in _BY_NAME if found and found[kind]), "nothing")
