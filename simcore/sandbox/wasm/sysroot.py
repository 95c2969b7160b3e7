"""The headers and libraries that programs are compiled against.

Each library is compiled once, by the clang guest, and kept in the cache:
python -m simcore.sandbox.wasm.sysroot OUTPUT NAME
With the compiler's flags in place of NAME, that precompiles the C++ headers.
"""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Final

from simcore.sandbox.guests import GUESTS, LIBRARY_SOURCES, cached
from simcore.sandbox.toolchain import archives
from simcore.sandbox.toolchain.patches import PATCHES
from simcore.sandbox.toolchain.recipes import GENERATED, RECIPES, SOURCE, Part, parts_of
from simcore.sandbox.toolchain.target import CC1, INCLUDE, LIB, SCRATCH, include_flags, library_path
from simcore.sandbox.wasm import llvm
from simcore.sandbox.wasm.overlay import Overlay, mapped, members

Files = dict[str, bytes | memoryview]

_OWN: Final = Path(__file__).parents[1] / "c"
# musl's headers for RISC-V describe a plain 64-bit Linux whose long double is WebAssembly's.
_HEADERS: Final = {
    "libc/include/generic-musl/": f"{INCLUDE}/",
    "libc/include/riscv64-linux-musl/": f"{INCLUDE}/",
    "libcxx/include/": f"{INCLUDE}/c++/",
    "libcxxabi/include/": f"{INCLUDE}/c++/",
}
_FILES_AT_ONCE: Final = 100
PRECOMPILED: Final = f"{LIB}/cxx/precompiled.pch"


@cache
def _sources() -> Files:
    """Other makers' files and, below own/, ours."""
    files: Files = {**members(LIBRARY_SOURCES.path, ".")}
    for path, old, new in PATCHES:
        text = bytes(files[path]).decode()
        assert old in text, f"{path} lacks {old}"
        files[path] = text.replace(old, new).encode()
    files |= {path: text.encode() for path, text in GENERATED.items()}
    for file in sorted(_OWN.rglob("*")):
        if file.is_file():
            files[f"own/{file.relative_to(_OWN)}"] = file.read_bytes()
    return files


def _moved(files: Mapping[str, bytes | memoryview], old: str, new: str) -> Files:
    return {new + path[len(old) :]: data for path, data in files.items() if path.startswith(old)}


@cache
def headers() -> Overlay:
    resources = members(GUESTS["clang"].library.path, LIB)
    files: Files = {
        path: data
        for path, data in resources.items()
        if posixpath.dirname(path) == f"{LIB}/include"
    }
    for old, new in _HEADERS.items():
        files |= _moved(_sources(), old, new)
    own = _moved(_sources(), "own/", f"{LIB}/")
    files |= {path: data for path, data in own.items() if "/include/" in path}
    return Overlay((INCLUDE, LIB), files)


def libraries(names: Iterable[str]) -> Overlay:
    return Overlay((LIB,), {library_path(name): library(name) for name in names})


def _members(part: Part) -> list[str]:
    wanted, unwanted = re.compile(part.wanted), re.compile(part.unwanted)
    return [path for path in _sources() if wanted.fullmatch(path) and not unwanted.fullmatch(path)]


@cache
def version(name: str) -> str:
    """Changes with the library's flags and files, and with what those include of ours."""
    parts, sources = parts_of(name), _sources()
    paths = [path for part in parts for path in _members(part)]
    if paths[0].startswith("own/"):
        paths += [p for p in sources if re.fullmatch(rf"own/({name}/.*|(libc|threads)/.*\.h)", p)]
    elif name == "libcxx":
        paths += [patch.path for patch in PATCHES if re.search(r"/string$|\.cpp$", patch.path)]
    else:
        paths += [path for path in sources if path.startswith("own/libc/port/")]
    digest = blake2b(repr((CC1, parts, GUESTS["clang"], LIBRARY_SOURCES)).encode(), digest_size=8)
    for path in paths:
        digest.update(path.encode())
        digest.update(sources[path])
    return digest.hexdigest()


@cache
def library(name: str) -> bytes | memoryview:
    if not any(map(_members, parts_of(name))):
        return archives.pack([])
    return mapped(built(f"{name}-{version(name)}.a", __name__, name))


def build_libraries() -> None:
    """Fill the cache, so that no student waits for that."""
    for name in sorted({*RECIPES, *(folder.name for folder in _OWN.iterdir())}):
        library(name)


@cache
def precompiled(flags: tuple[str, ...]) -> Overlay:
    """The headers, with the usual ones of C++ as `PRECOMPILED`."""
    digest = blake2b(repr((version("cxx"), PATCHES, flags)).encode(), digest_size=8)
    path = built(f"headers-{digest.hexdigest()}.pch", __name__, *flags)
    return Overlay((INCLUDE, LIB), {**headers().files, PRECOMPILED: mapped(path)})


class BuildError(Exception):
    """One of our own libraries does not compile. The argument is what the compiler said."""


def built(name: str, builder: str, *arguments: str) -> Path:
    """The module `builder` makes it in its own process, so no student is charged for that."""

    def build(path: Path) -> None:
        command = [sys.executable, "-m", builder, str(path), *arguments]
        ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if ended.returncode:
            raise BuildError(ended.stderr.decode(errors="replace"))

    return cached(name, build, is_prepared=not name.endswith(".pch"))


def _compile(arguments: Sequence[str], workspace: llvm.Workspace) -> None:
    outcome = llvm.run([*CC1, *arguments], workspace, headers())
    if outcome.status:
        sys.exit(outcome.errors.decode(errors="replace"))


def _precompile(flags: Sequence[str]) -> bytes:
    workspace, output = llvm.Workspace(), f"{SCRATCH}/headers.pch"
    action = ["-emit-pch", "-fpch-instantiate-templates", "-x", "c++-header", "-o", output]
    _compile([*action, *flags, *include_flags(), f"{LIB}/cxx/include/__precompiled"], workspace)
    return bytes(workspace.files[output])


def _build(name: str) -> bytes:
    workspace = llvm.Workspace()
    files = _moved(_sources(), "", f"{SOURCE}/")
    # musl's private headers reach its public ones by a relative path.
    files |= _moved(headers().files, f"{INCLUDE}/", f"{SOURCE}/libc/musl/include/")
    workspace.files = {path: bytearray(data) for path, data in files.items()}
    workspace.folders |= set(Overlay((SOURCE,), files).folders)
    objects = []
    for part in parts_of(name):
        paths = [f"{SOURCE}/{path}" for path in _members(part)]
        for start in range(0, len(paths), _FILES_AT_ONCE):
            batch = paths[start : start + _FILES_AT_ONCE]
            flags = ["-emit-obj", "-fgnuc-version=4.2.1", *part.flags, *include_flags(name)]
            _compile([*flags, *batch], workspace)
            objects += [f"{posixpath.splitext(path)[0]}.o" for path in batch]
    return archives.pack((posixpath.basename(o), bytes(workspace.files[o])) for o in objects)


if __name__ == "__main__":
    _, _output, *_wanted = sys.argv
    Path(_output).write_bytes(_precompile(_wanted) if _wanted[1:] else _build(_wanted[0]))
