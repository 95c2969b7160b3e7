"""Compiles the simulator's busiest modules with mypyc. Without a compiler they stay Python.

`python -m tools.compile_engine` compiles a checkout in place, if its source has changed.
"""

import contextlib
import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from mypyc.build import mypycify
from setuptools import Distribution, Extension
from setuptools.errors import CCompilerError, ExecError, PlatformError

ROOT = Path(__file__).resolve().parents[1]
RECORD = ROOT / "simcore/compiled.txt"

# What these may not contain is listed in docs/architecture.md.
MODULES = {
    "cluster": "jobs nodesets",
    "engine": "admission allocator clock controller dependencies fleet lifecycle outages planner "
    "preemptor queue site statuses submission table transitions victims view waiting",
    "hardware": "interface",
    "reports": "columns metrics",
    "sandbox/wasm": "addresses cycles engine lanes laps launch opcodes pace padding",
    "sandbox/wasm/mpi": "collectives links messages operations schedules world",
    "scheduling": "accounts backfill calendar conservative easy endings fairtree fcfs grain "
    "headcount outlook placement policy pool precedence preemption priority profile promises "
    "rooms slurm tres vacancies",
    "workloads": "replaying swf workload",
}
# The build's environment lacks the libraries that only other modules import.
MYPY_OPTIONS = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]


def sources() -> list[str]:
    return [f"simcore/{part}/{name}.py" for part in MODULES for name in MODULES[part].split()]


def _build(extensions: list[Extension], scratch: Path) -> dict[str, Path]:
    built = scratch / "built"
    build = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    build.build_lib, build.build_temp = str(built), str(scratch / "objects")
    build.ensure_finalized()
    build.run()
    return {path.relative_to(built).as_posix(): path for path in map(Path, build.get_outputs())}


def compile_into(scratch: Path) -> dict[str, Path]:
    """Return the libraries by their place in the package, or none if they cannot be built here."""
    probe = scratch / "probe.c"
    probe.write_text("#include <Python.h>\n")
    try:
        # mypyc takes a minute to write its C, so first see whether any C can be compiled.
        _build([Extension("probe", [str(probe)])], scratch)
        with contextlib.chdir(ROOT):
            extensions = mypycify(
                [*MYPY_OPTIONS, f"--cache-dir={scratch / 'types'}", *sources()],
                opt_level="2",
                debug_level="0",
                target_dir=str(scratch / "c"),
                group_name="simcore.engine",
            )
            return _build(extensions, scratch)
    except (CCompilerError, ExecError, PlatformError) as error:
        print(f"The engine is not compiled, and will be slower: {error}", file=sys.stderr)
        return {}


def compile_in_place() -> None:
    """Compile the checkout, and list the sources in RECORD, dated when compiling began.

    `simcore.compiled` runs the source instead if any listed file is newer than that.
    """
    began = time.time()
    # Compiled code also holds the constants and signatures of the modules around it.
    watched = [path for package in MODULES for path in ROOT.glob(f"simcore/{package}/*.py")]
    watched += [ROOT / "simcore/units.py", ROOT / "tools/compile_engine.py"]
    names = sorted(os.path.relpath(path, RECORD.parent) for path in watched)
    RECORD.write_text("".join(f"{name}\n" for name in names))
    os.utime(RECORD, (0, 0))
    for old in list(ROOT.glob("simcore/**/*.so")):
        old.unlink()
    with TemporaryDirectory() as scratch:
        for name, library in compile_into(Path(scratch)).items():
            shutil.move(library, ROOT / name)
    os.utime(RECORD, (began, began))


if __name__ == "__main__":
    from simcore.compiled import outdated

    if not RECORD.exists() or outdated(str(RECORD.parent)):
        compile_in_place()
