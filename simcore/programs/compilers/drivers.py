"""gcc, clang and the MPI wrappers. All are clang underneath."""

import re
from typing import Final

from msgspec import json

from simcore.programs.compilers.options import parse
from simcore.programs.compilers.planning import NO_CUDA, NO_FORTRAN, Compiler, Planner
from simcore.programs.guests.task import start_launch
from simcore.sandbox.toolchain.plans import PROGRAM
from simcore.sandbox.toolchain.target import LIB
from simcore.shell.command import CommandError, Outcome, command
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option

_SYSTEM_GCC: Final = "11.4.1"
_CLANG: Final = "22.1.6"
_MACHINE: Final = "x86_64-pc-linux-gnu"
_MANUAL: Final = (
    "Compiles C and C++ for this cluster. Example: gcc -O2 -Wall -o prog prog.c -lm\n\n"
    "Behind every compiler's name is clang, so warnings and errors have its wording. Programs take "
    "simulated time, and after a crash 'why' names the line."
)
_OPTIONS: Final = (
    Option("-o=FILE", "write the result here, not to a.out"),
    Option("-c", "compile to object files, and do not link"),
    Option("-E", "only preprocess"),
    Option("-O=LEVEL", "optimise: 0, 1, 2, 3, s or fast"),
    Option("-W=WARNING", "warn of more, as with -Wall"),
    Option("-D=NAME", "define a macro, or with NAME=VALUE"),
    Option("-I=DIR", "search this folder for headers"),
    Option("-L=DIR", "search this folder for libraries"),
    Option("-l=NAME", "link with libNAME.so or libNAME.a; -lm is mathematics"),
    Option("-f=FEATURE", "turn a feature on, as with -fopenmp"),
)


def _gcc_version(proc: Process) -> str:
    loaded = re.search(r"(?i)(?:^|:)gcc(?:core)?/(\d[\d.]*)", proc.env.get("LOADEDMODULES", ""))
    return loaded[1] if loaded else _SYSTEM_GCC


@command(
    "gcc", "compile C and C++", usage="[OPTION]... FILE...", options=_OPTIONS, manual=_MANUAL,
    aliases=("cc", "g++", "c++", "clang", "clang++", "cpp", ".icc", ".icx", ".icpc", ".icpx"),
    raw=True,
)  # fmt: skip
def gcc(proc: Process, args: Args) -> Outcome:
    is_cxx = proc.name.endswith("++") or proc.name.startswith("icp")
    version = "" if proc.name.startswith("clang") else _gcc_version(proc)
    implied = ["-E", "-xc", *["-"] * (not args.operands)] if proc.name == "cpp" else []
    return _drive(proc, Compiler(is_cxx, version), [*implied, *args.operands])


@command(
    ".mpicc", "compile C and C++ that use MPI", usage="[OPTION]... FILE...", options=_OPTIONS,
    aliases=(".mpicxx", ".mpic++", ".mpiCC", ".mpiicc", ".mpiicpc", ".mpiicx", ".mpiicpx"),
    manual="This is gcc with MPI. It comes with an MPI module, as after 'module load openmpi'.",
    raw=True,
)  # fmt: skip
def mpicc(proc: Process, args: Args) -> Outcome:
    is_cxx = not proc.name.endswith(("icc", "icx"))
    underlying, header = "g++" if is_cxx else "gcc", f"-I{LIB}/mpi/include"
    for word in args.operands:
        if asked := re.fullmatch(r"--?show(?:me)?(?::(compile|link|command))?", word):
            others = [each for each in args.operands if each != word]
            parts = {"compile": header, "link": "-lmpi", "command": underlying}
            proc.print(parts.get(asked[1]) or " ".join([underlying, *others, header, "-lmpi"]))
            return 0
    proc.argv = [underlying, *args.operands]
    return _drive(proc, Compiler(is_cxx, _gcc_version(proc), has_mpi=True), args.operands)


def _drive(proc: Process, compiler: Compiler, words: list[str]) -> Outcome:
    options, version = parse(words), compiler.gcc_version or _CLANG
    banner = f"{proc.name} (GCC) {version}" if compiler.gcc_version else f"clang version {version}"
    answers = {
        "--version": banner,
        "-dumpversion": version,
        "-dumpfullversion": version,
        "-dumpmachine": _MACHINE,
        "--help": proc.kernel.commands["gcc"].help_text().rstrip(),
    }
    for switch in sorted(options.switches & set(answers))[:1]:
        proc.print(answers[switch])
        return 0
    if "-v" in options.switches:
        last = f"gcc version {version} (GCC)" if compiler.gcc_version else banner
        proc.print(f"Target: {_MACHINE}\nThread model: posix\n{last}", fd=2)
        if not options.inputs:
            return 0
    planner = Planner(proc, compiler, options)
    plan = planner.plan()
    if planner.has_failed or not (plan.compiles or plan.link):
        return int(planner.has_failed)
    return start_launch(PROGRAM, [proc], [json.encode(plan).decode()])


@command(
    "gfortran", "not available in the simulator", raw=True,
    aliases=(".f77", ".f95", ".flang", ".ifort", ".ifx", ".mpif77", ".mpif90", ".mpifort"),
)  # fmt: skip
def gfortran(proc: Process, args: Args) -> int:
    if proc.name == "gfortran" and args.operands == ["--version"]:
        proc.print(f"GNU Fortran (GCC) {_gcc_version(proc)}")
        return 0
    raise CommandError(NO_FORTRAN)


@command(".nvcc", "not available in the simulator", aliases=(".nvc++", ".hipcc"), raw=True)
def nvcc(proc: Process, args: Args) -> int:
    raise CommandError(NO_CUDA)
