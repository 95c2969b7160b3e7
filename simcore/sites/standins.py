"""Which of the simulator's compilers, Pythons and programs a site's module stands for."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import Final, TypeAlias

from simcore.errors import InputError
from simcore.programs.catalogue import standing_in
from simcore.programs.environments.modules import COMPILERS, CONDA, INTEL, MPI
from simcore.programs.environments.packages import belongs_to
from simcore.programs.environments.tools import PYTHON_TOOLS

StandIn: TypeAlias = str | list[str] | dict[str, str]

KINDS: Final[dict[str, tuple[str, ...]]] = {
    "gcc": COMPILERS, "intel": INTEL, "mpi": MPI, "python": PYTHON_TOOLS,
    "conda": CONDA, "cuda": ("nvcc",), "cmake": ("cmake",), "nothing": (),
    "cray": (), "bowtie2": ("bowtie2", "bowtie2-build"),
    # These only say that the simulator cannot run them.
    "matlab": ("matlab",), "r": ("R", "Rscript"), "julia": ("julia",), "java": ("java",),
    "apptainer": ("apptainer", "singularity"),
}  # fmt: skip
_CRAY: Final = {"cc": "mpicc", "CC": "mpicxx", "ftn": "mpif90"}
"""Cray's wrappers add MPI by themselves."""
_SAME: Final = {"openmpi": "mpi", "mpich": "mpi"}
_BY_NAME: Final = {
    "gcc": r"gcc|gcccore|gcc-native|gnu\d*",
    "cray": r"prgenv-\w+|craype",
    "intel": r"intel|intel-compilers|iccifort|intel-oneapi-compilers(-classic)?",
    "mpi": r"(open-?mpi|(cray-)?mpich|mvapich)\d*|impi|intel-?mpi|intel-oneapi-mpi|hpcx(-mpi)?",
    "python": r"python\d*|cray-python",
    "conda": r"(ana|mini|bio)?conda\d*|miniforge\d*|(micro)?mamba(forge)?",
    "cuda": r"cuda(toolkit|core)?",
    "apptainer": r"apptainer|singularity(ce)?",
    **{name: name for name in ("cmake", "bowtie2", "matlab", "r", "julia", "java")},
}
_PATTERN: Final = re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in _BY_NAME.items()))


def commands_of(stand_in: StandIn, own: Collection[str]) -> dict[str, str]:
    """By the name that a user types, one of our commands or programs, or of the site's `own`."""
    programs = [*standing_in(), *own]
    ours = {*programs, *(name for names in KINDS.values() for name in names)}
    if isinstance(stand_in, dict):
        commands = stand_in
    else:
        words = stand_in.split() if isinstance(stand_in, str) else stand_in
        kinds = {word: KINDS.get(_SAME.get(word, word), (word,)) for word in words}
        commands = {n: n for word in words for n in ((word,) if word in own else kinds[word])}
        commands |= _CRAY if "cray" in words else {}
    for unknown in sorted({*commands.values()} - ours):
        known = ", ".join(dict.fromkeys([*KINDS, *programs]))
        raise InputError(f"a module cannot stand for {unknown}; choose from {known}")
    return commands


def stand_in_for(
    name: str, full_name: str, given: Mapping[str, StandIn], own: Collection[str]
) -> StandIn:
    """What site.yaml says, or else what the module's name suggests."""
    if exact := given.get(full_name) or given.get(name):
        return exact
    for pattern, stand_in in given.items():
        if "*" in pattern and fnmatchcase(full_name, pattern):
            return stand_in
    parts = name.lower().split("/")
    if named := [program for program in own if belongs_to(program, parts[-1])]:
        return named
    if parts[-1] == "prgenv-gnu":
        return ["gcc", "cray"]
    found = _PATTERN.fullmatch(parts[-1]) or _PATTERN.fullmatch(parts[0])
    return next((kind for kind in _BY_NAME if found and found[kind]), "nothing")
