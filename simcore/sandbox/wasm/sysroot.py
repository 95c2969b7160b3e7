"""The headers and libraries that programs are compiled against.

Each library is compiled once, by the clang guest, and kept in the cache:
python -m simcore.sandbox.wasm.sysroot NAME OUTPUT
"""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Final

from simcore.sandbox.guests import GUESTS, LIBRARY_SOURCES, cached
from simcore.sandbox.toolchain import archives
from simcore.sandbox.toolchain.patches import PATCHES
from simcore.sandbox.toolchain.recipes import GENERATED, SOURCE, Part, parts_of
from simcore.sandbox.toolchain.target import CC1, INCLUDE, LIB, include_flags, library_path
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
    return Overlay((LIB,), {library_path(name): _library(name) for name in names})


def _members(part: Part) -> list[str]:
    wanted, unwanted = re.compile(part.wanted), re.compile(part.unwanted)
    return [path for path in _sources() if wanted.fullmatch(path) and not unwanted.fullmatch(path)]


def _key(name: str) -> str:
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
def _library(name: str) -> bytes | memoryview:
    """A process of its own builds it, so that the time is not held against a student."""
    if not any(map(_members, parts_of(name))):
        return archives.pack([])
    builder = [sys.executable, "-m", "simcore.sandbox.wasm.sysroot", name]
    return mapped(
        cached(f"{name}-{_key(name)}.a", lambda path: _run_builder([*builder, str(path)]))
    )


class BuildError(Exception):
    """One of our own libraries does not compile. The argument is what the compiler said."""


def _run_builder(command: list[str]) -> None:
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if ended.returncode:
        raise BuildError(ended.stderr.decode(errors="replace"))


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
            outcome = llvm.run([*CC1, *flags, *batch], workspace, headers())
            sys.stderr.buffer.write(outcome.errors)
            if outcome.status:
                sys.exit(f"{name} could not be built")
            objects += [f"{posixpath.splitext(path)[0]}.o" for path in batch]
    return archives.pack((posixpath.basename(o), bytes(workspace.files[o])) for o in objects)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(_build(sys.argv[1]))
