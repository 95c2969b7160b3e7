"""The runtimes that dynamic programs share. Each is built once, and kept in the cache:

python -m simcore.sandbox.wasm.runtimes OUTPUT NAME KIND
"""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Final

from msgspec import msgpack

from simcore.sandbox.guests import engine_version
from simcore.sandbox.toolchain import archives, contents, dynamic, instructions, symbols
from simcore.sandbox.toolchain.dynamic import MOST_POINTERS, Interface
from simcore.sandbox.toolchain.target import FIRST_POINTER, SCRATCH, STATIC_LINK, library_path
from simcore.sandbox.wasm import llvm, padding, sysroot
from simcore.sandbox.wasm.engine import RUNTIME, Module, translate

_COMMON: Final = ("mpi", "math", "musl-math", "threads", "libc", "musl")
_CXX: Final = ("cxx", "libcxx", "libcxx-small")
# OpenMP and C++ have work to do before main, which other programs should not pay for.
_LIBRARIES: Final = {
    "c": _COMMON,
    "openmp": ("openmp", *_COMMON),
    "cxx": (*_CXX, *_COMMON),
    "cxx-openmp": (*_CXX, "openmp", *_COMMON),
}
# A file of a library is left out if it names one of these. The host keeps a history of every
# program that can fork, and nothing defines the others.
_LEFT_OUT: Final = frozenset({"fork", "mknod", "statvfs"})
# A runtime would go on using its own if a program defined one of these.
_REPLACEABLE: Final = (
    "malloc", "calloc", "realloc", "free", "_Znwm", "_Znam", "_ZdlPv", "_ZdlPvm", "_ZdaPv",
    "environ", "optarg", "optind", "opterr", "optopt",
)  # fmt: skip
PROBES: Final = [f"--export-if-defined={name}" for name in _REPLACEABLE]
"""Options for the linker, with which `can_serve` sees what a program defines."""
_NAMES, _CODE = "names", "cwasm"
# The files, besides the libraries, that decide what a runtime is like.
_MAKERS: Final = (
    "wasm/runtimes.py wasm/padding.py wasm/cycles.py wasm/opcodes.py toolchain/dynamic.py "
    "toolchain/instructions.py toolchain/target.py"
)


def can_serve(program: bytes, libraries: Iterable[str]) -> bool:
    """Whether a program that was linked with these would do with a runtime what it does alone."""
    _size, pointers = dynamic.sizes(program) or (0, 0)
    exports = contents.exports(program)
    if pointers > MOST_POINTERS or not exports.keys().isdisjoint(_REPLACEABLE):
        return False
    found = find(program)
    return found is not None and found[1].issubset(libraries)


def find(program: bytes) -> tuple[str, set[str]] | None:
    """The first runtime that has all that a program needs, and the libraries that it is in."""
    for name in _LIBRARIES:
        if (used := dynamic.libraries_used(program, interface(name))) is not None:
            return name, used
    return None


@cache
def interface(name: str) -> Interface:
    return msgpack.decode(_file(name, _NAMES).read_bytes(), type=Interface)


@cache
def module(name: str) -> Module:
    return Module.from_translation(_file(name, _CODE), metered=True, is_runtime=True)


def build_runtimes() -> None:
    """Fill the cache, so that no student waits for that."""
    for name in _LIBRARIES:
        _file(name, _NAMES)
        _file(name, _CODE)


def _file(name: str, kind: str) -> Path:
    digest = blake2b(engine_version().encode(), digest_size=8)
    for library in ("layout", *_LIBRARIES[name]):
        digest.update(sysroot.version(library).encode())
    for path in _MAKERS.split():
        digest.update((Path(__file__).parents[1] / path).read_bytes())
    return sysroot.built(f"runtime-{name}-{digest.hexdigest()}.{kind}", __name__, name, kind)


def _offered(name: str) -> Iterator[tuple[str, str]]:
    """Each name that a runtime exports, and its library."""
    for library in reversed(_LIBRARIES[name]):
        for _file_name, member in archives.unpack(bytes(sysroot.library(library))):
            found = symbols.symbols_of(member)
            if _LEFT_OUT.isdisjoint(each.name for each in found):
                yield from ((each, library) for each in symbols.defined(found))


def _build(name: str, kind: str) -> bytes:
    offered, workspace, output = dict(_offered(name)), llvm.Workspace(), f"{SCRATCH}/{RUNTIME}"
    wanted = [*offered, "__heap_base"]
    outcome = llvm.run(
        [
            *STATIC_LINK, "--no-entry", f"--table-base={FIRST_POINTER + MOST_POINTERS}",
            *(f"--export={each}" for each in wanted), *map(library_path, _LIBRARIES[name]),
            "--export-if-defined=__cpp_exception", "--export-if-defined=__c_longjmp", "-o", output,
        ],
        workspace,
        sysroot.libraries(["layout", *_LIBRARIES[name]]),
    )  # fmt: skip
    if outcome.status:
        sys.exit(outcome.errors.decode(errors="replace"))
    wasm = instructions.with_checked_copies(bytes(workspace.files[output]))
    wasm = dynamic.with_all_pointers(instructions.without_waits(wasm))
    if kind == _NAMES:
        return msgpack.encode(dynamic.interface_of(wasm, offered))
    return bytes(translate(padding.padded(wasm)[0], metered=True))


if __name__ == "__main__":
    _, _output, _name, _kind = sys.argv
    Path(_output).write_bytes(_build(_name, _kind))
