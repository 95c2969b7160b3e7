"""Compiles one source. Most take one run of clang, and some need their code or headers mended."""

import posixpath
import re
from contextlib import suppress
from functools import partial
from typing import Final

from msgspec.structs import replace

from simcore.sandbox.toolchain import casts, formats, threaded
from simcore.sandbox.toolchain.plans import Compile
from simcore.sandbox.toolchain.target import CC1, INCLUDE, SCRATCH
from simcore.sandbox.wasm import llvm, sysroot
from simcore.sandbox.wasm.launch import LabError

_UNDECLARED: Final = re.compile(rb"(?:undeclared|declaration of) function '(\w+)'")
_CONFLICTING: Final = re.compile(rb"conflicting types for '(\w+)'")
_PROFILING: Final = re.compile(rb"\bP(MPI_[A-Z][a-z_]+)\s*\(")
# clang would give each task of these a copy of the variables that the team shares.
_COMBINED_TASKLOOP: Final = re.compile(
    rb"omp\s+parallel\s+mas(ked|ter)\s+taskloop(\s+simd)?+(?!(.*\\\n)*.*default\s*\()"
)
_OFTEN_FORGOTTEN: Final = ("stdio.h", "stdlib.h", "string.h", "time.h", "unistd.h", "sys/time.h")


class Clang:
    def __init__(self, workspace: llvm.Workspace, folder: str, date: int) -> None:
        self._workspace, self._folder, self._date = workspace, folder, date

    def compile(self, step: Compile) -> llvm.Outcome:
        """Some slips are harmless on x86-64 but not here: a printf whose format does not fit, and
        a missing declaration. The first run warns of them whatever the user has asked for."""
        step = self._with_profiling_names(step)
        if "-emit-obj" not in step.flags:
            return self._run(step)
        if "-fopenmp" in step.flags and isinstance(source := self._source(step), bytearray):
            source[:] = _COMBINED_TASKLOOP.sub(rb"\g<0> default(shared)", source)
        flags = [flag for flag in step.flags if flag != "-w"]
        flags += ["-Wformat", "-Wimplicit-function-declaration"]
        probe = self._build(replace(step, flags=flags), has_bad_format=False)
        if not probe.errors:
            return probe
        has_bad_format, forgotten = b"-Wformat" in probe.errors, _headers_for(probe.errors)
        is_as_asked = not has_bad_format and not forgotten and "-w" not in step.flags
        if is_as_asked and b"-Wimplicit" not in probe.errors:
            return probe
        outcome = self._build(step, has_bad_format=has_bad_format)
        if outcome.status and (late := self._declare_late_procedures(step, outcome)):
            step, outcome = late
        if forgotten and not outcome.status:
            included = [word for header in forgotten for word in ("-include", header)]
            mended = replace(step, flags=[*step.flags, "-D_DEFAULT_SOURCE", *included])
            if self._build(mended, has_bad_format=True).status:
                return self._build(step, has_bad_format=has_bad_format)
        return outcome

    def _source(self, step: Compile) -> bytes | bytearray:
        with suppress(LabError):
            return self._workspace.find(posixpath.join(self._folder, step.source)) or b""
        return b""

    def _with_profiling_names(self, step: Compile) -> Compile:
        """PMPI_Send is the runtime's MPI_Send, even if the program has one of its own."""
        if not (names := sorted(set(_PROFILING.findall(self._source(step))))):
            return step
        line = b'extern __typeof__(%s) P%s __attribute__((import_name("%s")));\n'
        text = b"#include <mpi.h>\n" + b"".join(line % ((name,) * 3) for name in names)
        self._workspace.files[f"{SCRATCH}/pmpi.h"] = bytearray(text)
        return replace(step, flags=[*step.flags, "-isystem", SCRATCH, "-include", "pmpi.h"])

    def _declare_late_procedures(
        self, step: Compile, failure: llvm.Outcome
    ) -> tuple[Compile, llvm.Outcome] | None:
        """gcc before 14 only warns if a void function is called above its declaration."""
        names = set(_CONFLICTING.findall(failure.errors))
        if not names or "-Wno-error=implicit-function-declaration" not in step.flags:
            return None
        declarations = b"".join(b"void %s();" % name for name in sorted(names))
        self._workspace.files[f"{SCRATCH}/procedures.h"] = bytearray(declarations)
        step = replace(step, flags=[*step.flags, "-isystem", SCRATCH, "-include", "procedures.h"])
        outcome = self._build(step, has_bad_format=True)
        warnings = b"" if "-w" in step.flags else failure.errors.replace(b"error: ", b"warning: ")
        return None if outcome.status else (step, outcome._replace(errors=warnings))

    def _build(self, step: Compile, *, has_bad_format: bool) -> llvm.Outcome:
        source = self._source(step)
        is_threaded = threaded.is_threaded(step.flags, source)
        if not is_threaded and not has_bad_format:
            outcome = self._run(step)
            if outcome.status or not self._may_convert_otherwise(step, source):
                return outcome
        first, second = threaded.stages(step)
        if not is_threaded:
            flags = ["-emit-llvm" if flag == "-emit-obj" else flag for flag in step.flags]
            first = replace(step, flags=flags, output=first.output)
        outcome = self._run(first)
        if outcome.status:
            return outcome
        code = casts.rewrite(self._workspace.files[first.output].decode())
        # clang takes the passes of a loop with a dynamic schedule to be independent. They are not
        # if they update a thread's own array, such as a histogram, so that must not be vectorized.
        if "-vectorize-loops" in step.flags and "@__kmpc_dispatch" in code and "vectorized" in code:
            return self._build(_without_vectors(step), has_bad_format=has_bad_format)
        code = formats.rewrite(code) if has_bad_format else code
        code = threaded.rewrite(code) if is_threaded else code
        self._workspace.files[second.source] = bytearray(code.encode())
        ending = self._run(second)
        return ending._replace(errors=outcome.errors + ending.errors)

    def _may_convert_otherwise(self, step: Compile, source: bytes | bytearray) -> bool:
        is_cxx = "-fcxx-exceptions" in step.flags
        # Unoptimized C++ makes more text than clang can write in its time.
        if step.output not in self._workspace.files or (is_cxx and "-O0" in step.flags):
            return False
        with suppress(ValueError, LookupError):
            code = bytes(self._workspace.files[step.output])
            return casts.may_differ(code, source, is_cxx=is_cxx)
        return False

    def _run(self, step: Compile) -> llvm.Outcome:
        outcome = self._run_once(step)
        # This build of clang checks its two estimates of a vector loop's cost against each other,
        # and aborts for some ordinary loops.
        if outcome.has_crashed and "-vectorize-loops" in step.flags:
            return self._run_once(_without_vectors(step))
        return outcome

    def _run_once(self, step: Compile) -> llvm.Outcome:
        argv = [*CC1, *step.flags, "-working-directory", self._folder, "-o", step.output]
        run = partial(llvm.run, workspace=self._workspace, date=self._date)
        if step.header:
            overlay = sysroot.precompiled(tuple(step.header))
            outcome = run(
                [*argv, "-include-pch", sysroot.PRECOMPILED, step.source], overlay=overlay
            )
            # It declares more than the program asked for, which may be what an error is.
            if not outcome.status or outcome.has_crashed:
                return outcome
        return run([*argv, step.source], overlay=sysroot.headers())


def _without_vectors(step: Compile) -> Compile:
    return replace(step, flags=[flag for flag in step.flags if flag != "-vectorize-loops"])


def _headers_for(warnings: bytes) -> list[str]:
    """Those that declare a function that was called without a declaration."""
    names, files = b"|".join(_UNDECLARED.findall(warnings)), sysroot.headers().files
    declaration = re.compile(rb"[ *](%s) ?\(" % names)
    return [h for h in _OFTEN_FORGOTTEN if names and declaration.search(files[f"{INCLUDE}/{h}"])]
